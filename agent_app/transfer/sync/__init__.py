"""CalDAV, with Amaya as the client. Start at `calendars`; `running` has the order of one sync."""
