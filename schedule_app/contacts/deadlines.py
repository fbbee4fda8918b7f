"""Whether an occurrence has been confirmed, and when its contacts are to be told if not. It stores nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q

from schedule_app.contacts.selectors import watched_tasks
from schedule_app.models import Answer, Delivery, Ending, ScheduleItem
from schedule_app.states import Status
from tasks_app.models import Outcome, Task, TaskKind, TaskStatus
from tasks_app.occurrences import Occurrence, occurrence_get
from tasks_app.pauses import pauses_of
from tasks_app.series import isolated

_LOOK_BACK = timedelta(days=8)  # Enough for a notice given a week ahead, and the longest wait after it.


@dataclass(frozen=True)
class Confirmation:
    """With neither flag set, the occurrence has been skipped, paused or deleted."""

    is_done: bool = False
    is_owed: bool = False
    title: str = ""
    due_at: datetime | None = None
    deadline: datetime | None = None  # None while no reminder has reached the user, or if nobody is to be told.


def watched_occurrences(now: datetime) -> set[tuple[str, str]]:
    """The task id and key of each occurrence that has rung and may still come to an alert."""
    items = ScheduleItem.objects.filter(
        Q(occurrence_key="", last_reminded_at_utc__isnull=False) | Q(last_reminded_at_utc__gt=now - _LOOK_BACK),
        task__in=watched_tasks(),
    ).exclude(ending__in=[Ending.DONE, Ending.SKIPPED])
    return set(items.values_list("task", "occurrence_key"))


def confirmation_of(task_id: str, key: str, *, now: datetime) -> Confirmation:
    if (task := Task.objects.filter(pk=task_id).first()) is None:
        return Confirmation()
    with isolated(task):
        occurrence = occurrence_get(task, key)
        return _confirmation(occurrence, now) if occurrence else Confirmation(is_done=task.status == TaskStatus.DONE)
    return Confirmation(is_owed=True)  # It cannot be read, which is grounds for neither an alert nor an all-clear.


def _confirmation(occurrence: Occurrence, now: datetime) -> Confirmation:
    task = occurrence.task
    items = [item for item in task.schedule_items.filter(occurrence_key=occurrence.key) if item.is_ring]
    # An event has no Done, so any answer to its reminder confirms it.
    is_acknowledged = not task.needs_outcome and any(item.answer in (Answer.ACKNOWLEDGE, Answer.SEEN) for item in items)
    if occurrence.outcome == Outcome.DONE or is_acknowledged:
        return Confirmation(is_done=True)
    is_dismissed = not task.needs_outcome and any(item.answer == Answer.SKIP for item in items)
    if is_dismissed or not task.is_open or occurrence.outcome in (Outcome.SKIPPED, Outcome.PAUSED):
        return Confirmation()
    due_at = occurrence.over_at_utc if occurrence.kind == TaskKind.DUE else occurrence.at_utc
    start, deadline = _waiting_since(task, items, due_at, now), None
    if start and task.tell_contacts_after_minutes and start >= (task.tell_contacts_from_utc or start):
        deadline = start + timedelta(minutes=task.tell_contacts_after_minutes)
    return Confirmation(is_owed=True, title=occurrence.title, due_at=due_at, deadline=deadline)


def _waiting_since(task: Task, items: list[ScheduleItem], due_at: datetime, now: datetime) -> datetime | None:
    """The wait starts once it is due and the user has been reached. A pause stops it, but snoozes do not."""
    first_sends = Delivery.objects.filter(item__in=items, step=0, state=Delivery.State.SENT)
    arrivals = [at for at in first_sends.values_list("sent_at_utc", flat=True) if at]
    if pause_ends := [one.until for one in pauses_of(task) if one.since <= now and (one.until or now) >= due_at]:
        resumed_at = pause_ends[-1]
        return min((at for at in arrivals if resumed_at and at >= resumed_at), default=None)
    if since_due := [at for at in arrivals if at >= due_at]:
        return min(since_due)
    is_reminded_ahead = bool(arrivals) and not any(_never_arrived(item, now) for item in items)
    return due_at if is_reminded_ahead else None


def _never_arrived(item: ScheduleItem, now: datetime) -> bool:
    is_stuck = item.acknowledgment_status in (Status.PENDING, Status.FAILED) and item.due_at <= now
    return is_stuck or (item.ending == Ending.MERGED and not item.last_reminded_at_utc)
