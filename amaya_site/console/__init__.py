"""The admin's frame: the login, the per-user prefix, and the base classes of every app's pages."""
