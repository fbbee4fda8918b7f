"""iCalendar (RFC 5545). Importing this package loads `icalendar`, so do it only when there is a calendar to read."""

from agent_app.transfer.readers.ical.calendars import Calendar, read_calendar

__all__ = ["Calendar", "read_calendar"]
