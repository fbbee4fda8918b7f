"""Changes to stored items, with their messages and events. Call these inside a user transaction, on a fresh row.

They do not ask whose wish a change is. What people do goes through `services`, which also keeps it as an override.
"""

from datetime import datetime
from typing import Any

from django.utils import timezone

from amaya_site.accounts.scope import current_actor
from amaya_site.jobs.wakeups import wake
from schedule_app import outbox
from schedule_app.models import Answer, Channel, Delivery, ScheduleItem
from schedule_app.reminders.messages import bundle_message
from schedule_app.reminders.selectors import bundle_deliveries
from schedule_app.reminders.transitions import JOB, new_round, record, start_waiting_for_answer, transition
from schedule_app.states import OPEN, Status, Trigger

_TRIGGERS = {Answer.SNOOZE: Trigger.SNOOZE, Answer.SKIP: Trigger.SKIP}


def item_create(*, at: datetime, now: datetime, **fields: Any) -> ScheduleItem:
    item = ScheduleItem.objects.create(reminder_time_utc=at, next_action_at_utc=at, created_at_utc=now, **fields)
    record("reminder_created", item, now=now, due=at, priority=item.priority)
    wake(JOB)
    return item


def item_change(item: ScheduleItem, *, now: datetime, at: datetime | None = None, **changes: Any) -> None:
    """A new time restarts the ladder."""
    changes = {name: value for name, value in changes.items() if getattr(item, name) != value}
    moved = at is not None and at != item.due_at
    if not changes and not moved:
        return
    if moved or changes.keys() & {"title", "reminder_prompt"}:  # The model's line may speak of the old time or title.
        item.store(wording="", worded_at_utc=None)
    if at is not None and moved:
        if item.end_at_utc:
            changes = {"end_at_utc": at + (item.end_at_utc - item.reminder_time_utc)} | changes
        transition(item, Trigger.MOVE, reminder_time_utc=at, snoozed_until_utc=None, **new_round(item, at=at))
    item.store(**changes)
    if moved:
        messages_close(item, round=item.round - 1)
    record("reminder_changed", item, now=now, due=item.due_at, priority=item.priority)
    wake(JOB)


def item_cancel(item: ScheduleItem, *, now: datetime, reason: str = "", ending: str = "") -> None:
    transition(item, Trigger.CANCEL, ending=ending)
    messages_close(item)
    if item.snoozed_until_utc and item.round:  # Its last message still promises that it will return.
        messages_close(item, round=item.round - 1)
    record("reminder_cancelled", item, now=now, reason=reason)


def item_reopen(item: ScheduleItem, *, now: datetime, **changes: Any) -> None:
    """If its time has passed, it goes out again at once."""
    item.store(acknowledgment_status=Status.PENDING, ending="", **changes)
    item.store(**new_round(item, at=item.due_at))
    if item.snoozed_until_utc and item.round > 1:
        messages_close(item, round=item.round - 2)
    record("reminder_reopened", item, now=now, due=item.due_at)
    wake(JOB)


def item_answer(item: ScheduleItem, answer: Answer, *, now: datetime) -> None:
    """Raises `Conflict` if it has not been sent, or has had its answer."""
    if may_have_arrived(item):
        start_waiting_for_answer(item, now=now)  # The answer proves that a send of unknown outcome did arrive.
    if item.acknowledgment_status in OPEN or not item.wants_answer:  # Else it is a late answer, which still counts.
        transition(item, _TRIGGERS.get(answer, Trigger.ACKNOWLEDGE))
    item.store(answer=answer, answered_at_utc=now, answered_by=current_actor())


def item_give_up(item: ScheduleItem, *, now: datetime) -> None:
    transition(item, Trigger.GIVE_UP)
    item.deliveries.filter(state=Delivery.State.PENDING, channel=Channel.TELEGRAM).update(state=Delivery.State.DROPPED)
    record("reminder_unanswered", item, now=now)


def may_have_arrived(item: ScheduleItem) -> bool:
    """Whether a send of it was tried, with unknown outcome."""
    is_unconfirmed = item.acknowledgment_status in (Status.PENDING, Status.FAILED)
    return is_unconfirmed and item.deliveries.filter(round=item.round, attempts__gt=0).exists()


def messages_close(item: ScheduleItem, *, round: int | None = None) -> None:
    """Drops the sends still to come, redraws those already in the chat, and has pushes withdrawn."""
    deliveries = list(item.deliveries.filter(round=item.round if round is None else round).order_by("-step"))
    for delivery in deliveries:
        if delivery.state == Delivery.State.PENDING:
            delivery.store(state=Delivery.State.DROPPED)
        elif delivery.receipt:
            delivery.store(follow_up_at_utc=timezone.now())
            wake(delivery.channel)
    for delivery in deliveries:
        if delivery.channel == Channel.TELEGRAM and delivery.message_id:
            outbox.edit(delivery.message_id, bundle_message(bundle_deliveries(delivery.bundle_id)))
