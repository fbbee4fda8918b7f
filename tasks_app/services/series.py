"""Finishing, skipping or moving one occurrence, which leaves its series alone.

`key` names the occurrence: take it from an Occurrence, or make it with `times.to_key(planned_time, task.zone)`.
"""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.events.services import event_record
from tasks_app.models import Task, TaskOccurrence, TaskStatus
from tasks_app.occurrences import Occurrence, occurrence_get, upcoming_occurrences
from tasks_app.selectors import task_get
from tasks_app.services.closing import task_complete
from tasks_app.services.fields import checked_title
from tasks_app.services.timing import check_year, checked_span
from tasks_app.signals import task_changed
from tasks_app.times import When, to_key


@user_transaction
def occurrence_complete(*, task: Task, key: str, now: datetime) -> list[Task]:
    """Finishing the last one finishes the task, as does the empty key of a one-off. Returns the tasks set free."""
    if not key and not task.is_series:
        return task_complete(task=task, now=now)
    occurrence = _existing(task, key)
    if occurrence.status == TaskStatus.DONE:
        raise Conflict(_("“%(title)s” is already done.") % {"title": occurrence.title})
    _store(task, key, "occurrence_done", now=now, status=TaskStatus.DONE, completed_at_utc=now)
    is_last = task.is_open and not any(upcoming_occurrences(task, since=min(now, occurrence.at_utc)))
    return task_complete(task=task, now=now) if is_last else []


@user_transaction
def occurrence_skip(*, task: Task, key: str, now: datetime) -> Occurrence:
    _existing(task, key)
    return _store(task, key, "occurrence_skipped", now=now, status=TaskStatus.CANCELLED, completed_at_utc=None)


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
    changes = {"moved_to": to_key(to, task.zone), "moved_end": to_key(end, task.zone) if end else ""}
    if title:
        changes["title"] = checked_title(title)
    return _store(task, key, "occurrence_moved", now=now, status=TaskStatus.TODO, completed_at_utc=None, **changes)


@user_transaction
def occurrence_restore(*, task: Task, key: str, now: datetime) -> None:
    """Puts it back as the series plans it: open, in its place, under the series' title."""
    if task.exceptions.filter(key=key).delete()[0]:
        event_record("occurrence_restored", at=now, subject_id=task.pk, title=task.title, occurrence=key)
        task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)


def _existing(task: Task, key: str) -> Occurrence:
    if key and (occurrence := occurrence_get(task_get(task.pk), key)):
        return occurrence
    raise NotFound(_("“%(title)s” no longer has that occurrence.") % {"title": task.title})


def _store(task: Task, key: str, event: str, *, now: datetime, **changes: Any) -> Occurrence:
    row = task.exceptions.filter(key=key).first()
    if row is None or any(getattr(row, field) != value for field, value in changes.items()):
        TaskOccurrence.objects.update_or_create(task=task, key=key, defaults=changes | {"updated_at_utc": now})
        event_record(event, at=now, subject_id=task.pk, title=task.title, occurrence=key)
        task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)
    return _existing(task, key)
