"""Which occurrences are still owed: the overdue ones, and the one that "done" means."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from amaya_site.errors import Conflict
from amaya_site.prepared import prepared
from amaya_site.times import DAY, instant, local_day, start_of_day
from tasks_app.models import COMPLETION_RULE, Outcome, Task, TaskOccurrence, TaskStatus
from tasks_app.occurrence_queries import exceptions_of
from tasks_app.occurrences import (
    Occurrence,
    length_of,
    occurrence_build,
    occurrence_get,
    occurrences_touching,
    shown_occurrence,
    silent_from,
    upcoming_occurrences,
)
from tasks_app.pauses import pause_at
from tasks_app.recurrence import parse_rule
from tasks_app.series import isolated
from tasks_app.signals import task_catch_up

# For this long, a miss is still what "done" means, and a ring that was held back is still worth sending.
RECENT = timedelta(hours=12)
# One that was only seen is not marked missed until midnight, which must not make it count as recent next morning.
_LONGEST_ASKING = timedelta(hours=1)
_SAID_TWICE = timedelta(minutes=10)


def overdue_records() -> QuerySet[TaskOccurrence]:
    """The rows of repeating deadlines that have passed unanswered, oldest first."""
    is_deadline = Q(task__due_at_utc__isnull=False, task__is_fixed_time_event=False, task__series_start__gt="")
    never_lapses = is_deadline | Q(task__recurrence_rule__contains=COMPLETION_RULE, task__is_fixed_time_event=False)
    rows = TaskOccurrence.objects.filter(never_lapses, status=TaskStatus.TODO, due_at_utc__isnull=False, key__gt="")
    return rows.filter(task__status=TaskStatus.TODO).order_by("due_at_utc")


@prepared
def _overdue_rows(task_ids: list[str]) -> QuerySet[TaskOccurrence]:
    return overdue_records().filter(task__in=task_ids)


def overdue_occurrences(tasks: Iterable[Task], *, now: datetime) -> dict[str, list[Occurrence]]:
    """By task id, oldest first. A deadline is never missed: it stays open until it is answered."""
    owing = (task for task in tasks if task.is_open and (task.due_at_utc or task.repeats_after_completion))
    by_id = {task.pk: task for task in owing if not pause_at(task, now)}
    found = {
        pk: [only] for pk, task in by_id.items() if task.is_overdue(now) and (only := shown_occurrence(task, now=now))
    }
    series = [pk for pk, task in by_id.items() if task.is_series]
    for row in _overdue_rows(series) if series else ():
        with isolated(by_id[row.task_id]):
            occurrence = occurrence_build(by_id[row.task_id], row.key, row)
            found.setdefault(row.task_id, []).append(occurrence)
    return found


def next_due_after(occurrence: Occurrence, after: datetime) -> datetime | None:
    """When another occurrence of the series next comes due, leaving out those that were answered beforehand."""
    task = occurrence.task
    if not (task.is_series and task.is_open):
        return None
    # In widening windows, so that few rows are read.
    for until in (after + (timedelta(minutes=10) if task.is_dense else 2 * DAY), after + 8 * DAY, silent_from(task)):
        exceptions = exceptions_of([task], since=after, until=until)[task.pk]
        for other in occurrences_touching(task, exceptions, since=after, until=until):
            is_later = other.key != occurrence.key and other.at_utc > after
            if is_later and _was_asked_for(other) and not _was_flown_over(occurrence, by=other):
                return other.at_utc
    return None


def _was_flown_over(occurrence: Occurrence, *, by: Occurrence) -> bool:
    """After a flight east, one that came due before the flight can lie later than the one that follows it."""
    is_moved = any(one.record and one.record.moved_to for one in (occurrence, by))
    return by.key < occurrence.key and not is_moved


def current_occurrence(task: Task, *, now: datetime) -> Occurrence:
    """The one that "done" means: the one that last rang if it is still owed, else an overdue one, else the next."""
    none_left = Conflict(_("“%(title)s” has no occurrence left.") % {"title": task.title})
    if not task.is_open:
        raise none_left
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    if task.repeats_after_completion:
        task = Task.objects.get(pk=task.pk)
        if only := occurrence_get(task, task.series_start):
            _refuse_second_done(only, now)
            return only
    if (last := _last_rung(task)) and _is_still_owed(last, now):
        return last
    if row := overdue_records().filter(task=task).first():
        return occurrence_build(task, row.key, row)
    upcoming = next(upcoming_occurrences(task, since=now), None)
    todays = _nearest_today(task, now, upcoming)
    if waiting := [one for one in todays if one.is_open]:
        return min(waiting, key=lambda one: abs(one.at_utc - now))
    if todays and all(one.is_answered for one in todays):  # Or saying it twice would take tomorrow's dose too.
        raise Conflict(_("“%(title)s” is already done or skipped for today.") % {"title": task.title})
    if upcoming:
        return upcoming
    if last and not last.is_answered:
        return last
    raise none_left


def owed_occurrence(task: Task, *, now: datetime) -> Occurrence | None:
    """What a Done button beside the task stands for."""
    with isolated(task):
        with suppress(Conflict):
            if task.is_series:
                return current_occurrence(task, now=now)
        return shown_occurrence(task, now=now) if task.is_series else occurrence_get(task, "")
    return None


def _refuse_second_done(following: Occurrence, now: datetime) -> None:
    """Saying "done" twice must not also finish the occurrence that the first time made."""
    task = following.task
    is_hourly = parse_rule(task.recurrence_rule).is_within_a_day
    since = now - _SAID_TWICE if is_hourly else start_of_day(now, task.zone)
    if following.at_utc > now and task.exceptions.filter(completed_at_utc__gte=since).exists():
        raise Conflict(_("“%(title)s” is already done.") % {"title": task.title})


def _last_rung(task: Task) -> Occurrence | None:
    row = task.exceptions.filter(rang_at_utc__isnull=False).order_by("-rang_at_utc").first()
    return occurrence_get(task, row.key) if row else None


def _is_still_owed(occurrence: Occurrence, now: datetime) -> bool:
    record = occurrence.record
    if occurrence.outcome == Outcome.MISSED and record and record.rang_at_utc:
        missed_at = min(record.decided_at_utc or now, record.rang_at_utc + _LONGEST_ASKING)
        return now - missed_at <= RECENT
    return occurrence.is_open and (occurrence.task.needs_outcome or now - occurrence.over_at_utc <= RECENT)


def _nearest_today(task: Task, now: datetime, upcoming: Occurrence | None) -> list[Occurrence]:
    """Today's occurrences. Where the next is very soon, only those that are as near as it is."""
    today = local_day(now, task.zone)
    since, until = instant(today, task.zone), instant(today + DAY, task.zone)
    if upcoming and upcoming.at_utc < until:
        since = max(since, now - abs(upcoming.at_utc - now))
    exceptions = exceptions_of([task], since=since - length_of(task), until=until)[task.pk]
    found = occurrences_touching(task, exceptions, since=since, until=until)
    return list(takewhile(lambda one: not upcoming or one.at_utc <= upcoming.at_utc, found))


def _was_asked_for(occurrence: Occurrence) -> bool:
    if occurrence.outcome in (Outcome.OPEN, Outcome.MISSED):
        return True
    rang_at = occurrence.record and occurrence.record.rang_at_utc
    return bool(rang_at and rang_at >= occurrence.at_utc)  # Not if it rang only in a place that it has since left.
