"""The admin's pages for reminders, deliveries and outcomes."""

from agent_app.console.schedule import deliveries, history, items, upcoming

__all__ = ["deliveries", "history", "items", "upcoming"]
