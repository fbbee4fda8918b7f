"""Schedule items and their deliveries, the outbox, and the reconciler's cursors."""

from schedule_app.models.cursor import RingCursor
from schedule_app.models.outbox import OutboxMessage
from schedule_app.models.reminders import Answer, Channel, Delivery, Ending, Origin, ScheduleItem

__all__ = ["Answer", "Channel", "Delivery", "Ending", "Origin", "OutboxMessage", "RingCursor", "ScheduleItem"]
