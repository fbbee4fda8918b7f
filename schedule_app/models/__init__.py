from schedule_app.models.day_scan import DayScan
from schedule_app.models.outbox import OutboxMessage
from schedule_app.models.reminders import Answer, Channel, Delivery, Origin, ScheduleItem

__all__ = ["Answer", "Channel", "DayScan", "Delivery", "Origin", "OutboxMessage", "ScheduleItem"]
