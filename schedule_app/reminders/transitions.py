"""Applies the state table to stored items. Call these inside a user transaction."""

from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _

from amaya_site.errors import Conflict
from amaya_site.events.services import event_record
from amaya_site.jobs.wakeups import wake
from schedule_app.models import Answer, ScheduleItem
from schedule_app.reminders.steps import seconds_to_answer
from schedule_app.states import Status, Trigger, next_status

JOB = "reminders"


def transition(item: ScheduleItem, trigger: Trigger, **changes: Any) -> None:
    """Raises `Conflict` when the item's state does not allow `trigger`."""
    status = next_status(item.acknowledgment_status, trigger)
    if status is None:
        state = str(Status(item.acknowledgment_status).label)
        if item.acknowledgment_status == Status.IGNORED:
            state = str(Answer(item.answer).label) if item.answer else _("Unanswered")
        raise Conflict(
            _("“%(title)s” cannot do that in its present state: %(state)s.") % {"title": item.title, "state": state}
        )
    item.store(acknowledgment_status=status, **{"next_action_at_utc": None} | changes)
    wake(JOB)


def record(event_type: str, item: ScheduleItem, *, now: datetime, **details: Any) -> None:
    event_record(event_type, at=now, subject_id=item.pk, title=item.title, **details)


def new_round(item: ScheduleItem, *, at: datetime) -> dict[str, Any]:
    """The changes that restart the ladder at `at`."""
    fresh = {"step": 0, "retry_count": 0, "was_missed": False, "answer": "", "answered_at_utc": None}
    return fresh | {"round": item.round + 1, "next_action_at_utc": at}


def start_waiting_for_answer(item: ScheduleItem, *, now: datetime) -> None:
    """Starts the clock of the current step, which runs from delivery and not from the due time."""
    deadline = now + timedelta(seconds=seconds_to_answer(item))
    if item.acknowledgment_status in (Status.PENDING, Status.FAILED):
        transition(item, Trigger.DELIVER, is_sent=True, next_action_at_utc=deadline)
    elif item.acknowledgment_status in (Status.SENT, Status.ESCALATED) and item.next_action_at_utc is None:
        item.store(next_action_at_utc=deadline)
        wake(JOB)
