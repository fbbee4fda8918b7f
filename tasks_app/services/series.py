"""What the user says about one occurrence, or one of its rings, which leaves the rest of its task alone.

`key` names the occurrence: take it from an Occurrence, or make it with `times.to_key(planned_time, task.zone)`.
"""

from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.events.services import event_record
from amaya_site.times import When, from_key, last_instant, to_key
from tasks_app.models import STATUS_OF, Outcome, Task, TaskOccurrence, TaskStatus
from tasks_app.occurrences import Occurrence, occurrence_build, occurrence_get, upcoming_occurrences
from tasks_app.overrides import Override
from tasks_app.pauses import pause_ahead
from tasks_app.selectors import task_get
from tasks_app.series import is_planned
from tasks_app.services.closing import task_cancel, task_complete, task_reopen
from tasks_app.services.completion import series_follow_outcome
from tasks_app.services.fields import checked_title
from tasks_app.services.records import check_done_at, record_ensure, record_reschedule, record_set_outcome
from tasks_app.services.timing import check_year, checked_span
from tasks_app.signals import task_catch_up, task_changed


@user_transaction
def occurrence_complete(*, task: Task, key: str, now: datetime, done_at: datetime | None = None) -> list[Task]:
    """Finishing the last one finishes the task, as does the empty key of a one-off. Returns the tasks set free."""
    check_done_at(done_at, now)
    if not key and not task.is_series:
        return task_complete(task=task, now=now, completed_at=done_at)
    occurrence = _existing(task, key, now)
    if occurrence.record and occurrence.record.status == TaskStatus.DONE and not done_at:
        raise Conflict(_("“%(title)s” is already done.") % {"title": occurrence.title})
    _decide(occurrence, Outcome.DONE, now=now, done_at=done_at)
    fresh = occurrence.task
    is_owed = fresh.exceptions.filter(status=TaskStatus.TODO, due_at_utc__isnull=False).exists()
    is_owed = is_owed or fresh.is_as_needed or bool(pause_ahead(fresh, now))  # It may yet be cut short.
    if fresh.repeats_after_completion:
        is_owed = is_planned(fresh, fresh.series_start)
    is_last = fresh.is_open and not is_owed and not any(upcoming_occurrences(fresh, since=now))
    return task_complete(task=task, now=now) if is_last else []


@user_transaction
def dose_log(*, task: Task, at: datetime, now: datetime) -> Occurrence:
    """Records a dose of something that is taken as needed."""
    check_done_at(at, now)
    check_year(at)
    key = to_key(at, task.zone)
    # Undo must delete the row. A blank one would be an open dose, and would ring.
    row = task.exceptions.filter(key=key).first() or TaskOccurrence(task=task, key=key)
    if row.status == TaskStatus.DONE:
        raise Conflict(_("“%(title)s” is already done.") % {"title": task.title})
    row.due_at_utc = at
    record_set_outcome(row, Outcome.DONE, now=now, done_at=at)
    _save(row, task, "occurrence_done", now)
    return occurrence_build(task, row.key, row)


@user_transaction
def occurrence_skip(*, task: Task, key: str, now: datetime) -> Occurrence:
    return _decide(_existing(task, key, now), Outcome.SKIPPED, now=now)


@user_transaction
def occurrence_set_outcome(
    *, task: Task, key: str, outcome: str, now: datetime, done_at: datetime | None = None
) -> list[Task]:
    """Records or corrects any outcome. Returns the tasks set free."""
    if key and not task.is_series and (row := task.exceptions.filter(key=key).first()):
        check_done_at(done_at, now)  # It is history, from when the task still repeated.
        record_set_outcome(row, Outcome(outcome), now=now, done_at=done_at)
        row.raised_at_utc = now
        _save(row, task, f"occurrence_{outcome}", now)
        return []
    if outcome == Outcome.DONE:
        if not key and done_at and task_get(task.pk).status == TaskStatus.DONE:
            task_reopen(task=task, now=now)  # Only the time is being corrected.
        return occurrence_complete(task=task, key=key, now=now, done_at=done_at)
    if not key and not task.is_reminder_only:
        return _set_status(task, Outcome(outcome), now)
    occurrence = _existing(task, key, now)
    if outcome == Outcome.MISSED and occurrence.at_utc > now:
        raise InvalidInput(_("That has not come due yet, so it cannot have been missed."))
    if not key and not occurrence.task.is_open:
        task.store(status=TaskStatus.TODO, completed_at_utc=None, closed_by="", updated_at_utc=now)
    elif outcome == Outcome.OPEN:
        _reopen_task(task, now)
    _decide(occurrence, Outcome(outcome), now=now)
    return []


@user_transaction
def occurrence_move(
    *, task: Task, key: str, now: datetime, to: When, end: When | None = None, title: str = ""
) -> Occurrence:
    """With no `end` it keeps its length. The key need not be one that the rule picks: calendars send such strays."""
    if not task_get(task.pk).is_series:
        raise InvalidInput(_("“%(title)s” does not repeat.") % {"title": task.title})
    for when in filter(None, (to, end)):
        check_year(when)
    if end:
        start, end = checked_span(to, end, task.zone)
        to = start or to
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    row = record_ensure(task, key, now=now)
    moved_to, moved_end = to_key(to, task.zone), to_key(end, task.zone) if end else ""
    title = checked_title(title) if title else row.title
    if (row.moved_to, row.moved_end, row.title, row.status) != (moved_to, moved_end, title, TaskStatus.TODO):
        only_retitled = moved_to == (row.moved_to or key) and title != row.title
        if not only_retitled:
            _reopen_task(task, now)
            record_reschedule(row, now=now)
        row.moved_to, row.moved_end, row.title = moved_to, moved_end, title
        _save(row, task, "occurrence_moved", now)
    return _existing(task, key, now)


@user_transaction
def occurrence_restore(*, task: Task, key: str, now: datetime) -> None:
    """Puts it back as the series plans it: open, in its place, under the series' title."""
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    if not (row := task.exceptions.filter(key=key).first()):
        return
    _reopen_task(task, now)
    due_at = None if row.moved_to else row.due_at_utc
    if row.moved_to and not is_planned(task_get(task.pk), key):
        planned_at = last_instant(from_key(key), task.zone)
        due_at = planned_at if planned_at <= now else None  # Its day is history, which a new hour has left alone.
    record_reschedule(row, now=now)
    row.due_at_utc, row.moved_to, row.moved_end, row.title = due_at, "", "", ""
    row.ring_overrides = {ring: said for ring, said in row.ring_overrides.items() if said.get("snoozed_at")}
    row.save()
    series_follow_outcome(task_get(task.pk), row, now=now)
    _save(row, task, "occurrence_restored", now)


@user_transaction
def ring_override(*, task: Task, key: str, ring_key: str, now: datetime, **said: Any) -> None:
    """Adds `said`, some fields of an Override, to what the user has said about one ring.

    Giving a ring a new time, or taking back its cancellation, reopens an occurrence that Amaya had closed.
    """
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    row = record_ensure(task, key, now=now)
    override = replace(Override.from_json(row.ring_overrides.get(ring_key, {})), **said)
    others = {other: stored for other, stored in row.ring_overrides.items() if other != ring_key}
    row.ring_overrides = others | ({ring_key: override.to_json()} if override.to_json() else {})
    if override.at:
        row.rings_until_utc = max(override.at, row.rings_until_utc or now)
    if said.get("at") and row.status in (STATUS_OF[Outcome.MISSED], TaskStatus.CANCELLED):
        record_set_outcome(row, Outcome.OPEN, now=now)
        row.raised_at_utc = None
    _save(row, task, "", now)


@user_transaction
def occurrence_seen(*, task: Task, key: str, now: datetime) -> None:
    """That the user has seen a ring says nothing of the outcome, and is nothing to undo."""
    row = record_ensure(task, key, now=now)
    TaskOccurrence.objects.filter(pk=row.pk).update(seen_at_utc=now, updated_at_utc=now)
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)


def _existing(task: Task, key: str, now: datetime) -> Occurrence:
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    if occurrence := occurrence_get(task_get(task.pk), key):
        return occurrence
    raise NotFound(_("“%(title)s” no longer has that occurrence.") % {"title": task.title})


def _decide(occurrence: Occurrence, outcome: Outcome, *, now: datetime, done_at: datetime | None = None) -> Occurrence:
    task, row = occurrence.task, record_ensure(occurrence.task, occurrence.key, now=now)
    if row.status != STATUS_OF[outcome] or done_at or not occurrence.key:
        record_set_outcome(row, outcome, now=now, done_at=done_at)
        if outcome == Outcome.OPEN:
            row.arm(now)
        elif occurrence.over_at_utc <= now and task.needs_outcome:
            row.due_at_utc = row.due_at_utc or occurrence.over_at_utc
        row.raised_at_utc = now if outcome == Outcome.MISSED else row.raised_at_utc  # They know: they said so.
        if task.repeats_after_completion:
            row.save()
            series_follow_outcome(task, row, now=now)
        _save(row, task, f"occurrence_{outcome}", now)
    return occurrence_build(task, occurrence.key, row)


def _set_status(task: Task, outcome: Outcome, now: datetime) -> list[Task]:
    """A one-off event or deadline has no outcome apart from its task's status."""
    if outcome == Outcome.SKIPPED:
        return task_cancel(task=task, now=now)
    if outcome != Outcome.OPEN:
        raise InvalidInput(_("“%(title)s” can only be open, done or skipped.") % {"title": task.title})
    task_reopen(task=task, now=now)
    return []


def _reopen_task(task: Task, now: datetime) -> None:
    """Finishing the last occurrence finished the task, so an occurrence that is open again needs it open too."""
    if task_get(task.pk).status == TaskStatus.DONE:
        task_reopen(task=task, now=now)


def _save(row: TaskOccurrence, task: Task, event: str, now: datetime) -> None:
    row.updated_at_utc = now
    row.save()
    if event:
        event_record(event, at=now, subject_id=task.pk, title=task.title, occurrence=row.key)
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)
