"""Users, their settings, and the routing that gives each their own database file."""
