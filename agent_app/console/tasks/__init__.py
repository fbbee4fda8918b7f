"""The admin's pages for tasks, lists and groups."""

from agent_app.console.tasks import lists, tasks

__all__ = ["lists", "tasks"]
