"""Data in and out: import, export, calendars and backups."""
