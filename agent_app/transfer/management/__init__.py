"""The commands for import, export, calendars and backups."""
