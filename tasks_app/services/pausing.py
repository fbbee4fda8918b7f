"""Pausing a task and resuming it."""

from datetime import datetime

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.events.services import event_record
from amaya_site.times import DAY, When, instant
from tasks_app.habits import habit_of
from tasks_app.models import STATUS_OF, Outcome, Task, TaskStatus
from tasks_app.pauses import Pause, next_notice, pause_ahead, pauses_of
from tasks_app.selectors import task_get
from tasks_app.services.records import outcome_columns
from tasks_app.services.timing import check_year
from tasks_app.signals import task_catch_up, task_changed


def pause_between(since: When | None, until: When | None, *, now: datetime) -> Pause:
    """A bare `until` is the last day of the pause."""
    for when in filter(None, (since, until)):
        check_year(when)
    start = instant(since) if since else now.replace(microsecond=0)
    end = instant(until if isinstance(until, datetime) else until + DAY) if until else None
    if end and end <= start:
        raise InvalidInput(_("The pause would end before it starts."))
    return Pause(start, end)


def can_pause(task: Task) -> bool:
    return task.is_open and bool(task.is_series or task.needs_outcome or habit_of(task)) and not task.is_as_needed


@user_transaction
def task_pause(*, task: Task, pause: Pause, now: datetime) -> Task:
    """It replaces the end of a pause that it overlaps. One that starts in the past excuses the misses in it."""
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    task = task_get(task.pk)
    if not can_pause(task):
        raise InvalidInput(_("“%(title)s” has nothing that could be paused.") % {"title": task.title})
    kept, since, until = [], pause.since, pause.until
    for other in pauses_of(task):
        if (other.until and other.until < pause.since) or (pause.until and pause.until < other.since):
            kept.append(other)
            continue
        since = min(since, other.since)
        if until and until <= now:  # Speaking of the past says nothing of when a running pause ends.
            until = other.until and max(until, other.until)
    if task.keeps_to_calendar:
        unanswered = task.exceptions.filter(status__in=(TaskStatus.TODO, STATUS_OF[Outcome.MISSED]))
        for row in unanswered.filter(due_at_utc__gte=pause.since, due_at_utc__lt=pause.until or now):
            row.store(updated_at_utc=now, **outcome_columns(Outcome.PAUSED, now=now))
    return _store(task, [*kept, Pause(since, until)], "task_paused", now)


@user_transaction
def task_resume(*, task: Task, now: datetime, on: When | None = None) -> Task:
    """From now, or from `on`. A pause that would not have begun by then is called off."""
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    task = task_get(task.pk)
    if not pause_ahead(task, now):
        raise Conflict(_("“%(title)s” is not paused.") % {"title": task.title})
    if on:
        check_year(on)
    end = max(instant(on) if on else now, now).replace(microsecond=0)
    kept = [Pause(one.since, min(one.until or end, end)) for one in pauses_of(task) if one.since < end]
    return _store(task, kept, "task_resumed", now)


def _store(task: Task, pauses: list[Pause], event: str, now: datetime) -> Task:
    task.pauses = sorted(pause.to_json(task) for pause in pauses)
    # A ring that passed during the pause then falls back, if its occurrence is wanted after all.
    armed = {"armed_at_utc": now} if task.keeps_to_calendar else {}
    task.store(pauses=task.pauses, pause_notice_at_utc=next_notice(task, now), updated_at_utc=now, **armed)
    event_record(event, at=now, subject_id=task.pk, title=task.title)
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)
    return task
