"""From a schedule item to an answered reminder."""
