from tasks_app.admin import lists, tasks

__all__ = ["lists", "tasks"]
