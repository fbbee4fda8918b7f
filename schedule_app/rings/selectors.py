"""Finds rings. The sender, receipts and every view read them here, so they cannot disagree."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import chain, islice

from django.db.models import QuerySet

from amaya_site.times import DAY, instant
from schedule_app.models import RingCursor
from schedule_app.rings.derive import DEADLINE_LEAD, DEFAULT_NAMES, Ring, ring_leads, rings_of, rung_out
from tasks_app.models import Task, TaskStatus, reminders_preload
from tasks_app.occurrence_queries import Exceptions, exceptions_of, near
from tasks_app.occurrences import Occurrence, is_occurrence, occurrence_build, series_occurrences
from tasks_app.outcomes import next_due_after
from tasks_app.pauses import unpaused
from tasks_app.series import isolated

_CLOCK_CHANGE = timedelta(hours=2)
# Once so many occurrences in a row lack a ring of some name, the rest of the series does too.
_MOST_WITHOUT = 8


def occurrence_rings(occurrence: Occurrence) -> list[Ring]:
    """All of them, in order, whatever the occurrence's outcome."""
    return rings_of(occurrence, next_due_after)


def rings_between(
    since: datetime, until: datetime, *, tasks: QuerySet[Task] | None = None, most_per_series: int | None = None
) -> list[Ring]:
    """The rings in [since, until) of open occurrences, in order. Only the armed ones are sent."""
    tasks = (Task.objects.all() if tasks is None else tasks).filter(status=TaskStatus.TODO)
    nearby = tasks.filter(near(since - 2 * DAY, until + DAY))  # A default ring is within a day of its task.
    return rings_among(list(nearby), since, until, most_per_series=most_per_series)


def rings_among(
    tasks: Sequence[Task], since: datetime, until: datetime, *, most_per_series: int | None = None
) -> list[Ring]:
    """Like `rings_between`, for tasks that are already at hand."""
    records = ring_records(tasks, since=since, until=until)
    found: list[Ring] = []
    for task in tasks:
        with isolated(task):
            found += islice(task_rings(task, records[task.pk], since=since, until=until), most_per_series)
    return sorted(found, key=lambda ring: (ring.at, ring.occurrence.task.pk))


def next_rings(tasks: Sequence[Task], *, now: datetime) -> dict[str, Ring]:
    """By task id, the ring that will be sent next. A task that will not ring again is left out."""
    records, found = ring_records(tasks, since=now), {}
    for task in tasks:
        with isolated(task):
            if ring := next(rings_to_come(task, records[task.pk], now=now), None):
                found[task.pk] = ring
    return found


def next_ring_times(task: Task, *, now: datetime) -> list[datetime]:
    """The task's next ring, and those of the same occurrence that follow it."""
    if not (first := next_rings([task], now=now).get(task.pk)):
        return []
    rings = occurrence_rings(first.occurrence)
    return [ring.at for ring in rings if ring.is_armed and ring.at >= first.at]


def rings_to_come(task: Task, records: Exceptions, *, now: datetime) -> Iterator[Ring]:
    return (ring for ring in task_rings(task, records, since=now) if ring.is_armed and not ring.has_rung)


def faulty_tasks() -> QuerySet[Task]:
    """Those that cannot be expanded, and so do not ring."""
    return Task.objects.filter(pk__in=RingCursor.objects.exclude(fault="").values("task"), status=TaskStatus.TODO)


def ring_records(tasks: Iterable[Task], *, since: datetime, until: datetime | None = None) -> dict[str, Exceptions]:
    """By task id, the rows of the occurrences that could ring in a window."""
    tasks = list(tasks)
    reminders_preload(task for task in tasks if task.is_series)
    reaches = [(timedelta(0), timedelta(0))]
    for task in (task for task in tasks if task.is_series):
        with isolated(task):
            reaches += _reaches(task).values()
    low, high = min(low for low, _ in reaches), max(high for _, high in reaches)
    # An occurrence that was moved to or from a whole day rings up to a day from where its series would.
    return exceptions_of(tasks, since=since + low, until=until and until + high + DAY)


def task_rings(
    task: Task,
    records: Exceptions,
    *,
    since: datetime,
    until: datetime | None = None,
    closed_too: bool = False,
    defaults_too: bool = True,
) -> Iterator[Ring]:
    """Lazily and in order, the task's rings in [since, until).

    `closed_too` adds those of occurrences with an outcome. Without `defaults_too`, default rings may be left out.
    """
    if task.is_series:
        silent = {"", *rung_out(task, records.values(), before=since)}
        rows = (row for key, row in records.items() if key not in silent and (closed_too or row.is_open))
        own = [occurrence_build(task, row.key, row) for row in rows if is_occurrence(task, row)]
    else:
        row = records.get("")
        own = [occurrence_build(task, "", row)] if task.anchor or (row and row.rings_until_utc) else []
    wanted = (occurrence for occurrence in own if closed_too or occurrence.is_open)
    rings = (ring for occurrence in wanted for ring in occurrence_rings(occurrence))
    recorded = sorted((ring for ring in rings if since <= ring.at and (not until or ring.at < until)), key=_time_of)
    if not (task.is_series and task.is_open):
        return iter(recorded)
    # One stream for each of an occurrence's rings, so that a notice a year ahead costs no more than any other.
    streams = (
        _usual_rings(task, records, name, since=since, until=until, reach=reach)
        for name, reach in _reaches(task).items()
        if defaults_too or name not in DEFAULT_NAMES
    )
    return iter(heapq.merge(recorded, *streams, key=_time_of))


def _usual_rings(
    task: Task,
    records: Exceptions,
    name: str,
    *,
    since: datetime,
    until: datetime | None,
    reach: tuple[timedelta, timedelta],
) -> Iterator[Ring]:
    """The rings of one name, of the occurrences that have no row."""
    without = 0
    spans = unpaused(task, since + reach[0], until and until + reach[1])
    found = (series_occurrences(task, {}, since=low, until=high, leave_out=records) for low, high in spans)
    for occurrence in chain.from_iterable(found):
        ring = next((ring for ring in rings_of(occurrence) if ring.name == name), None)
        without = 0 if ring or occurrence.at_utc <= task.armed_at else without + 1
        if without > _MOST_WITHOUT:
            return
        if ring and since <= ring.at and (not until or ring.at < until):
            yield ring


def _reaches(task: Task) -> dict[str, tuple[timedelta, timedelta]]:
    """By name, the least and the most by which a ring of the series can come before its occurrence."""
    assert task.anchor
    zero = timedelta(0)
    has_dates = any(when and not isinstance(when, datetime) for when in (task.start, task.due))
    slack = DAY + _CLOCK_CHANGE if has_dates else zero
    reaches = {}
    for name, lead in ring_leads(task).items():
        margin = slack if zero <= lead <= _CLOCK_CHANGE else max(slack, _CLOCK_CHANGE)
        reaches[name] = lead - margin, lead + margin
    if task.start:
        reaches["start"] = -slack, DEADLINE_LEAD
    if task.due:
        lead = instant(task.anchor, task.zone) - instant(task.due, task.zone)
        margin = max(slack, _CLOCK_CHANGE) if lead else slack
        reaches["due"] = lead - margin, lead + margin + DEADLINE_LEAD
    return reaches


def _time_of(ring: Ring) -> datetime:
    return ring.at
