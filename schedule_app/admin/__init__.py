from schedule_app.admin import deliveries, history, items, tasks, upcoming

__all__ = ["deliveries", "history", "items", "tasks", "upcoming"]
