"""The commands that make admin logins."""
