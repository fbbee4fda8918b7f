from schedule_app.admin import deliveries, items

__all__ = ["deliveries", "items"]
