"""Answering a reminder's message, which may be stale, or a digest of several reminders."""

from collections.abc import Callable, Sequence
from datetime import datetime

from amaya_site.accounts.scope import user_transaction
from schedule_app.models import Delivery, ScheduleItem
from schedule_app.reminders.messages import can_be_answered
from schedule_app.reminders.services import reminder_acknowledge


@user_transaction
def deliveries_answer(deliveries: Sequence[Delivery], answer: Callable[[ScheduleItem], object]) -> int:
    """Applies `answer` to each reminder that still wants one, and counts them. So a second tap changes nothing."""
    answered = 0
    for delivery in deliveries:
        delivery.item.refresh_from_db()
        if can_be_answered(delivery):
            answer(delivery.item)
            answered += 1
    return answered


def deliveries_acknowledge(deliveries: Sequence[Delivery], *, now: datetime, only_seen: bool = False) -> int:
    return deliveries_answer(deliveries, lambda item: reminder_acknowledge(item=item, now=now, only_seen=only_seen))
