"""Setting, changing, snoozing, answering and cancelling reminders, each with its receipt and Undo."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _

from agent_app.actions import tasks
from agent_app.actions.blocks import block_done
from agent_app.actions.occurrences import issue_skipped
from agent_app.actions.receipts import receipt_issue, receipt_rewrite
from agent_app.actions.reminder_receipts import (
    cancel_reminder,
    correction_buttons,
    created_text,
    issue_changed,
    issue_created,
    issue_ring_changed,
    reported,
    snapshot,
)
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.errors import NotFound
from amaya_site.times import same_time_tomorrow
from schedule_app.channels.base import Button
from schedule_app.models import Answer, Delivery, ScheduleItem
from schedule_app.reminders import services
from schedule_app.reminders.answers import deliveries_answer
from schedule_app.reminders.selectors import reminder_get
from schedule_app.states import Status
from tasks_app.models import Priority, Task
from tasks_app.occurrences import occurrence_get
from tasks_app.outcomes import current_occurrence
from tasks_app.services import recording
from tasks_app.signals import task_catch_up

DEFAULT_SNOOZE = timedelta(minutes=10)
# What the buttons on a reminder's message can say. The numbers are minutes to snooze for.
BUTTON_ANSWERS = ("ack", "skip", "10", "60", "day")


def create(
    action: Action,
    *,
    at: datetime,
    asked_at: datetime | None = None,
    alternative: datetime | None = None,
    **fields: Any,
) -> ScheduleItem:
    """`asked_at` is for a request that waited out downtime. `alternative` is another reading of its time."""
    item = services.reminder_create(at=at, now=asked_at or action.now, **fields)
    issue_created(action, item, alternative=alternative)
    return item


def amend_priority(action: Action, receipt: Receipt, priority: str) -> None:
    """Corrects a new reminder from its own receipt, which is redrawn."""
    item = reminder_get(receipt.subject_id)
    services.reminder_update(item=item, now=action.now, priority=Priority(priority))
    others = [Button(label, data) for label, data in receipt.buttons[1:]]
    receipt_rewrite(receipt, created_text(item), buttons=[*correction_buttons(item.priority, None), *others])


def amend_time(action: Action, receipt: Receipt, meant: datetime) -> None:
    """The receipt then offers the time that it had."""
    item = reminder_get(receipt.subject_id)
    first_reading = item.due_at
    if meant != first_reading:
        services.reminder_update(item=item, now=action.now, at=meant)
        receipt_rewrite(receipt, created_text(item), buttons=correction_buttons(item.priority, first_reading))


def update(action: Action, item: ScheduleItem, *, at: datetime | None = None, **changes: Any) -> ScheduleItem:
    """Returns the item that will ring, which is a new one if this one was over."""
    if at and _is_over(item):
        return _set_again(action, item, at=at, **changes)
    change(action, item, at=at, **changes)
    return item


def change(action: Action, item: ScheduleItem, *, at: datetime | None = None, **changes: Any) -> None:
    """Refuses a reminder that is over."""
    with reported(action, _("✏️ Reminder changed:"), item):
        services.reminder_update(item=item, now=action.now, at=at, **changes)


def snooze(action: Action, item: ScheduleItem, *, until: datetime | None = None) -> ScheduleItem:
    """Returns the item that will ring. One that has yet to ring is simply moved."""
    until = until or action.now + DEFAULT_SNOOZE
    if _is_over(item) or item.acknowledgment_status in (Status.PENDING, Status.SNOOZED):
        return update(action, item, at=until)
    with reported(action, _("💤 Reminder snoozed:"), item):
        services.reminder_snooze(item=item, until=until, now=action.now)
    return item


def cancel(action: Action, item: ScheduleItem) -> None:
    heading = _("🚫 Cancelled, this time only:") if item.occurrence_key else _("🚫 Reminder cancelled:")
    with reported(action, heading, item):
        services.reminder_cancel(item=item, now=action.now)


def reopen(action: Action, item: ScheduleItem) -> None:
    """For one that was cancelled, so Undo cancels it again."""
    services.reminder_reopen(item=item, now=action.now)
    receipt_issue(action, created_text(item), undo=cancel_reminder, undo_data={"id": item.pk}, subject_id=item.pk)


def acknowledge(action: Action, item: ScheduleItem) -> None:
    if item.answer not in (Answer.ACKNOWLEDGE, Answer.DONE):
        before = snapshot(item)
        services.reminder_acknowledge(item=item, now=action.now)
        issue_changed(action, _("✅ Reminder acknowledged:"), item, before=before)


def finish(action: Action, item: ScheduleItem) -> None:
    """Done, on the reminder of a task or on a block of the plan."""
    if item.task is None:
        raise NotFound(_("That task has already been dealt with."))
    task_catch_up.send(sender=Task, task_ids=[item.task.pk], now=action.now)
    item.refresh_from_db()
    if item.is_block and item.task.is_open and bool(item.source_key) == item.task.is_series:
        block_done(action, item)
        return
    task, key = item.task, item.occurrence_key if item.is_ring else item.source_key
    if task.is_series:
        key = key or current_occurrence(task, now=item.due_at).key  # It was made before its task began to repeat.
    tasks.finish(action, task, key if task.is_series else "")
    item.refresh_from_db()
    if item.wants_answer and item.is_sent:  # Such as a block of the plan that Amaya had given up on.
        services.reminder_acknowledge(item=item, now=action.now)


def skip(action: Action, item: ScheduleItem) -> None:
    """It has a receipt when it skips an occurrence, rather than only dismissing a message."""
    with recording() as change:
        services.reminder_skip(item=item, now=action.now)
    if change and item.task and (skipped := occurrence_get(item.task, item.occurrence_key)):
        issue_skipped(action, skipped, change)


def answer_message(action: Action, deliveries: Sequence[Delivery], choice: str) -> int:
    """Applies a button to each reminder of a message, and counts them. The redrawn message is the receipt."""
    now = action.now

    def apply(item: ScheduleItem) -> None:
        if choice == "ack":
            services.reminder_acknowledge(item=item, now=now)
        elif choice == "skip":
            skip(action, item)
        else:
            until = same_time_tomorrow(now) if choice == "day" else now + timedelta(minutes=int(choice))
            services.reminder_snooze(item=item, until=until, now=now)

    return deliveries_answer(deliveries, apply)


def _is_over(item: ScheduleItem) -> bool:
    return item.acknowledgment_status in (Status.ACKED, Status.IGNORED)


def _set_again(action: Action, item: ScheduleItem, *, at: datetime, **changes: Any) -> ScheduleItem:
    """Replying "move it to tomorrow" acknowledges the reminder first, so what moves is a copy."""
    with recording() as change:
        again = services.reminder_copy(item=item, at=at, now=action.now, **changes)
    if again.is_ring:
        issue_ring_changed(action, _("💤 Reminder snoozed:"), again, change)
    else:
        issue_created(action, again)
    return again
