"""Runs the reconciler for the tasks that need it, and keeps one that cannot be expanded from holding up the rest."""

import logging
import time
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import DatabaseError
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from amaya_site import health
from amaya_site.accounts.batches import let_other_writers_in
from amaya_site.accounts.scope import current_user, user_atomic, user_transaction
from amaya_site.events.services import event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import among, first, prepared
from amaya_site.text import one_line, shorten
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.models import RingCursor
from schedule_app.rings.reconcile import reconcile
from schedule_app.rings.upgrade import task_upgrade
from tasks_app.models import Task
from tasks_app.services import tasks_follow_zone

logger = logging.getLogger(__name__)

JOB = "day_scan"
# A change to more tasks than this is reconciled by the job, so that it holds the write lock only briefly.
MOST_AT_ONCE = 5
MOST_DENSE_AT_ONCE = 2
_BATCH_SECONDS = 0.04
_RETRY_AFTER = timedelta(hours=1)


def next_due(now: datetime) -> datetime | None:
    return first(_soonest())


@prepared
def _soonest() -> QuerySet[RingCursor, datetime | None]:
    waiting = RingCursor.objects.filter(next_at_utc__isnull=False).order_by("next_at_utc")
    return waiting.values_list("next_at_utc", flat=True)[:1]


def reconcile_due(
    now: datetime, *, task_ids: Sequence[str] | QuerySet | None = None, seconds: float | None = None
) -> None:
    """Catches up with the present, in short transactions, for at most about `seconds`."""
    if not (soonest := next_due(now)) or soonest > now:  # As is usual, and quicker to find out this way.
        return
    started, due = time.monotonic(), _due(now, task_ids)
    while due.exists():
        _reconcile_batch(due, now)
        if seconds is not None and time.monotonic() - started > seconds:
            return
        if due.exists():
            let_other_writers_in()


@user_transaction
def tasks_catch_up(task_ids: Sequence[str], *, now: datetime) -> None:
    """One pass each, for those that are behind. Only a dense series after long downtime needs more."""
    for cursor in _behind(list(task_ids), now):
        _advance(cursor, cursor.task, now)


@prepared
def _behind(task_ids: list[str], now: datetime) -> QuerySet[RingCursor]:
    return _due(now, task_ids).select_related("task")


@prepared
def _with_cursors(task_ids: list[str]) -> QuerySet[Task]:
    return Task.objects.filter(pk__in=task_ids).select_related("cursor")


def task_reconcile_new(task: Task, *, now: datetime) -> None:
    if task.anchor:
        _advance(RingCursor(task=task, reconciled_at_utc=now), task, now, is_new=True)


def tasks_reconcile(task_ids: Sequence[str], *, now: datetime, jumped: timedelta = timedelta(0)) -> None:
    """For tasks that have just changed. What fell in the hours that a flight `jumped` over goes out late."""
    cursors = RingCursor.objects.filter(task__in=among(task_ids))
    if jumped:
        cursors.update(reconciled_at_utc=F("reconciled_at_utc") - jumped)
    few = _with_cursors(list(task_ids)) if len(task_ids) <= MOST_AT_ONCE else None
    if few is None or sum(task.is_dense for task in few) > MOST_DENSE_AT_ONCE:
        new = Task.objects.filter(pk__in=among(task_ids), cursor=None).values_list("pk", flat=True)
        RingCursor.objects.bulk_create([RingCursor(task_id=pk, reconciled_at_utc=now) for pk in new])
        cursors.update(next_at_utc=now)
        wake(JOB)
        return
    for task in few:
        if cursor := getattr(task, "cursor", None) or (task.anchor and RingCursor(task=task, reconciled_at_utc=now)):
            _advance(cursor, task, now)


def _due(now: datetime, task_ids: Sequence[str] | QuerySet | None) -> QuerySet[RingCursor]:
    due = RingCursor.objects.filter(next_at_utc__lte=now).order_by("next_at_utc")
    return due if task_ids is None else due.filter(task__in=task_ids)


@user_transaction
def _reconcile_batch(due: QuerySet[RingCursor], now: datetime) -> None:
    deadline = time.monotonic() + _BATCH_SECONDS
    for cursor in due.select_related("task")[:50]:
        task = cursor.task
        if not task.is_zone_pinned and task.timezone != current_user().timezone and not cursor.fault:
            # A crash cut a change of zone short.
            tasks_follow_zone(now=now)
            return
        _advance(cursor, task, now)
        if time.monotonic() > deadline:
            return


def _advance(cursor: RingCursor, task: Task, now: datetime, *, is_new: bool = False) -> None:
    try:
        with user_atomic():
            since = min(cursor.reconciled_at_utc, now)
            if cursor.needs_upgrade:
                task_upgrade(task, since=since, now=now)
            progress = reconcile(task, since=since, now=now, is_new=is_new)
    except DatabaseError:
        raise
    except Exception as error:
        _isolate(cursor, task, error, now)
    else:
        if cursor.fault:
            health.fault_clear(task.pk)
        cursor.reconciled_at_utc = max(progress.reconciled_at, cursor.reconciled_at_utc)
        cursor.next_at_utc, cursor.fault, cursor.needs_upgrade = progress.next_at, "", False
    cursor.save(force_insert=is_new)
    if cursor.next_at_utc:
        wake(JOB)


def _isolate(cursor: RingCursor, task: Task, error: Exception, now: datetime) -> None:
    """The cursor stays where it was, so that what falls due meanwhile is made up for once the task is mended."""
    cause = shorten(one_line(f"{type(error).__name__}: {error}"), 200)
    if not cursor.fault:
        logger.error("Task %s cannot be expanded", task.pk, exc_info=error)
        event_record("task_unreadable", at=now, subject_id=task.pk, title=task.title, error=cause)
        text = _(
            "⚠️ I cannot work out when “%(title)s” comes round, so it will not ring. Please set its time and repeat "
            "again. Your other reminders are not affected."
        )
        outbox.post(Outgoing.plain(text % {"title": task.title}))
    cursor.fault, cursor.next_at_utc = cause, now + _RETRY_AFTER
    health.fault_note(task.pk, until=now + 1.5 * _RETRY_AFTER if task.is_open else now)
