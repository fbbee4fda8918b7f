"""Schedule items and their deliveries, the outbox, and the reconciler's cursors."""

from schedule_app.models.contacts import Contact, ContactMessage
from schedule_app.models.cursor import RingCursor
from schedule_app.models.outbox import OutboxMessage
from schedule_app.models.reminders import Answer, Channel, Delivery, Ending, Origin, ScheduleItem

__all__ = [
    "Answer",
    "Channel",
    "Contact",
    "ContactMessage",
    "Delivery",
    "Ending",
    "Origin",
    "OutboxMessage",
    "RingCursor",
    "ScheduleItem",
]
