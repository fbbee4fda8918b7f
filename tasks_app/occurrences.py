"""Where tasks fall in the calendar. A one-off task has one occurrence, and a series has many."""

import heapq
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import islice

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import when_text
from amaya_site.times import (
    DAY,
    LONG_AGO,
    When,
    clock_change,
    from_key,
    instant,
    last_instant,
    local_day,
    placed,
    shifted,
    start_of_day,
    to_key,
    wall_clock,
)
from tasks_app.models import (
    OUTCOME_OF,
    STATUS_OF,
    Outcome,
    Task,
    TaskKind,
    TaskOccurrence,
    TaskStatus,
)
from tasks_app.occurrence_queries import Exceptions, exceptions_of, near, open_tasks_near
from tasks_app.overrides import Override
from tasks_app.pauses import is_paused_for_good, pause_at, pauses_of
from tasks_app.series import is_planned, isolated, occurrence_keys, occurrence_times


@dataclass(frozen=True, slots=True)
class Occurrence:
    """Times are instants, or dates where no time was given."""

    task: Task
    key: str  # Its planned wall-clock time, whatever it was moved to. Empty for a one-off task.
    title: str
    status: str
    at: When
    start: When | None
    end: When | None
    due: When | None
    record: TaskOccurrence | None = field(default=None, compare=False)

    @property
    def kind(self) -> TaskKind:
        return self.task.kind

    @property
    def outcome(self) -> Outcome:
        return OUTCOME_OF[self.status]

    @property
    def is_open(self) -> bool:
        return self.status == TaskStatus.TODO

    @property
    def is_answered(self) -> bool:
        return self.outcome in (Outcome.DONE, Outcome.SKIPPED)

    @property
    def is_all_day(self) -> bool:
        return not isinstance(self.at, datetime)

    @property
    def at_utc(self) -> datetime:
        return instant(self.at, self.task.zone)

    @property
    def over_at_utc(self) -> datetime:
        """When an event has ended, or anything else has passed."""
        return last_instant((self.kind == TaskKind.EVENT and self.end) or self.at, self.task.zone)

    @property
    def has_come_due(self) -> bool:
        return bool(self.record and self.record.due_at_utc)

    @property
    def overrides(self) -> dict[str, Override]:
        stored = self.record.ring_overrides if self.record else {}
        return {ring_key: Override.from_json(said) for ring_key, said in stored.items()}


def occurrences_between(
    since: datetime,
    until: datetime,
    *,
    tasks: QuerySet[Task] | None = None,
    closed_too: bool = False,
    most_per_series: int | None = None,
) -> list[Occurrence]:
    """Those that touch [since, until), in order, from `tasks` or all open ones. It takes three queries at most.

    `closed_too` adds the occurrences that have an outcome.
    """
    nearby = open_tasks_near(since, until) if tasks is None else list(tasks.filter(near(since, until)))
    found = occurrences_among(nearby, since, until, most_per_series=most_per_series)
    return [one for one in found if closed_too or one.is_open]


def occurrences_among(
    tasks: Sequence[Task], since: datetime, until: datetime, *, most_per_series: int | None = None
) -> list[Occurrence]:
    """Like `occurrences_between`, for tasks that are already at hand, and whatever their status."""
    longest = max(map(length_of, (task for task in tasks if task.is_series)), default=timedelta(0))
    exceptions = exceptions_of(tasks, since=since - longest, until=until)
    found: list[Occurrence] = []
    for task in tasks:
        with isolated(task):
            found += islice(occurrences_touching(task, exceptions[task.pk], since=since, until=until), most_per_series)
    return sorted(found, key=lambda one: (one.at_utc, one.task.pk))


def occurrences_touching(
    task: Task, exceptions: Exceptions, *, since: datetime, until: datetime | None = None
) -> Iterator[Occurrence]:
    """Lazily and in order, those that begin before `until` and are not over by `since`, whatever their status."""
    if task.is_series:
        found = series_occurrences(task, exceptions, since=since - length_of(task), until=until)
    else:
        only = occurrence_build(task, "", exceptions.get("")) if task.anchor else None
        found = iter([only] if only and (until is None or only.at_utc < until) else [])
    return (one for one in found if one.at_utc >= since or one.over_at_utc > since)


def series_occurrences(
    task: Task,
    exceptions: Exceptions,
    *,
    since: datetime,
    until: datetime | None = None,
    leave_out: Container[str] = (),
) -> Iterator[Occurrence]:
    """Lazily and in order, those whose anchor is in [since, until), whatever their status. `leave_out` has keys."""
    zone = task.zone
    apart = {key: row for key, row in exceptions.items() if key and _stands_alone(row)}
    near_enough = (row for row in apart.values() if not (row.due_at_utc and row.due_at_utc < since))
    stored = sorted((occurrence_build(task, row.key, row) for row in near_enough), key=_start_of)
    times = occurrence_times(
        task, since=since - clock_change(since, zone), until=until and until + clock_change(until, zone)
    )
    keys = (key for when in times if (key := to_key(when, zone)) not in apart and key not in leave_out)
    in_place = (one for key in keys if not _never_was(one := occurrence_build(task, key, exceptions.get(key))))
    for occurrence in heapq.merge(in_place, stored, key=_start_of) if stored else in_place:
        at = occurrence.at_utc
        if since <= at and (until is None or at < until):
            yield occurrence


def upcoming_occurrences(task: Task, *, since: datetime, exceptions: Exceptions | None = None) -> Iterator[Occurrence]:
    """Lazily, a task's open occurrences that are not over by `since`. A series may go on for ever."""
    if not task.is_open:
        return iter(())  # Or the search for an open one would run to the end of time.
    if exceptions is None:
        exceptions = exceptions_of([task], since=since - length_of(task))[task.pk] if task.is_series else {}
    return (one for one in occurrences_touching(task, exceptions, since=since, until=silent_from(task)) if one.is_open)


def silent_from(task: Task) -> datetime | None:
    """The start of a pause with no end, past which a search for an open occurrence would never stop."""
    return pauses_of(task)[-1].since if task.keeps_to_calendar and is_paused_for_good(task) else None


def recurring_between(series: list[Task], *, since: datetime | None, until: datetime | None) -> list[str]:
    """The ids of those with an occurrence in [since, until), moved there or not, that has not been skipped."""
    since = since or LONG_AGO
    exceptions = exceptions_of(series, since=since, until=until)
    ids = []
    for task in series:
        with isolated(task):
            found = series_occurrences(task, exceptions[task.pk], since=since, until=until)
            # Every occurrence of a cancelled series reads as skipped.
            if any(one.outcome != Outcome.SKIPPED or not task.is_open for one in found):
                ids.append(task.pk)
    return ids


def next_occurrences(tasks: Iterable[Task], *, now: datetime) -> dict[str, Occurrence]:
    """By task id, each open series' next open occurrence. A deadline missed today is still next."""
    series = [task for task in tasks if task.is_series and task.is_open]
    reaches = (length_of(task) + (DAY if task.kind == TaskKind.DUE else timedelta(0)) for task in series)
    exceptions = exceptions_of(series, since=now - max(reaches, default=DAY))
    found = {}
    for task in series:
        with isolated(task):
            since = start_of_day(now, task.zone) if task.kind == TaskKind.DUE else now
            if upcoming := next(upcoming_occurrences(task, since=since, exceptions=exceptions[task.pk]), None):
                found[task.pk] = upcoming
    return found


def shown_occurrence(task: Task, *, now: datetime) -> Occurrence | None:
    """What stands for a task: a series' next occurrence, else its own times."""
    own = (
        Occurrence(task, "", task.title, task.status, task.anchor, task.start, task.end, task.due)
        if task.anchor
        else None
    )
    return next_occurrences([task], now=now).get(task.pk) or own


def occurrence_get(task: Task, key: str) -> Occurrence | None:
    """The occurrence with this key, or None if the task no longer has it."""
    if bool(key) != task.is_series:
        return None
    row = task.exceptions.filter(key=key).first()
    if not key:
        return occurrence_build(task, key, row) if task.anchor or (row and row.rings_until_utc) else None
    exists = is_occurrence(task, row) if row else is_planned(task, key)
    return occurrence_build(task, key, row) if exists else None


def is_occurrence(task: Task, row: TaskOccurrence) -> bool:
    """False for a series' row that an edit has left behind, unless it had rung and passed by then."""
    if _stands_alone(row) or is_planned(task, row.key):
        return True
    return bool(row.rung) and last_instant(from_key(row.key), task.zone) <= task.armed_at


def occurrence_find(task: Task, when: When) -> Occurrence:
    """The occurrence at that time or on that day, going by where it is now and then by where it was planned."""
    if not task.is_series:
        raise InvalidInput(_("“%(title)s” does not repeat.") % {"title": task.title})
    zone, wanted = task.zone, placed(when, task.zone)
    if isinstance(wanted, datetime):
        if at_that_time := _window(task, wanted, wanted + timedelta(seconds=1)):
            # A new hour can put a past day's slot at the very time of the one on record.
            return max(at_that_time, key=lambda one: one.has_come_due)
        if planned_then := occurrence_get(task, to_key(wanted, zone)):
            return planned_then
    midnight = wall_clock(local_day(when, zone), zone)
    since, until = instant(midnight, zone), instant(midnight + DAY, zone)
    moved_away = (occurrence_get(task, key) for key in islice(occurrence_keys(task, since=since, until=until), 2))
    that_day = _window(task, since, until) or list(filter(None, moved_away))
    candidates = [one for one in that_day if not one.is_answered] or that_day
    details = {"title": task.title, "when": when_text(wanted)}
    if not candidates:
        raise NotFound(_("“%(title)s” does not occur on %(when)s.") % details)
    if len(candidates) > 1:
        raise InvalidInput(_("“%(title)s” occurs several times on %(when)s. Give the exact time.") % details)
    return candidates[0]


def occurrence_build(task: Task, key: str, row: TaskOccurrence | None) -> Occurrence:
    """From the task, and the occurrence's row if it has one. It does not check that the series has that key."""
    zone, anchor = task.zone, task.anchor
    if not key:
        # A task that has lost its dates while a ring was snoozed still owes that ring.
        at = anchor or (row and row.rings_until_utc)
        assert at
        status = row.status if row and task.is_open else task.status
        return Occurrence(task, "", task.title, status, at, task.start, task.end, task.due, row)
    assert anchor
    at = on_the_clock = placed(from_key(row.moved_to if row and row.moved_to else key), zone)
    if row and row.due_at_utc and isinstance(at, datetime):
        at = row.due_at_utc
    start, end, due = (
        at if own == anchor else own and shifted(own, old=anchor, new=at, zone=zone)
        for own in (task.start, task.end, task.due)
    )
    if row and row.moved_end:
        end = placed(from_key(row.moved_end), zone)
    elif isinstance(end, datetime) != isinstance(start, datetime):
        end = None  # Moved from a time to a whole day, or the other way round.
    status = row.status if row and row.status != TaskStatus.TODO else task.status
    if (
        task.pauses
        and status == TaskStatus.TODO
        and task.keeps_to_calendar
        and pause_at(task, instant(on_the_clock, zone))
    ):
        status = STATUS_OF[Outcome.PAUSED]
    return Occurrence(task, key, (row and row.title) or task.title, status, at, start, end, due, row)


def length_of(task: Task) -> timedelta:
    """How long after its anchor an occurrence can still be going on, clock changes allowed for."""
    if task.end_at_utc and task.start_at_utc:
        return task.end_at_utc - task.start_at_utc + timedelta(hours=2)
    return timedelta(0) if isinstance(task.anchor, datetime) else DAY + timedelta(hours=2)


def _window(task: Task, since: datetime, until: datetime) -> list[Occurrence]:
    exceptions = exceptions_of([task], since=since, until=until)[task.pk]
    return list(series_occurrences(task, exceptions, since=since, until=until))


def _stands_alone(row: TaskOccurrence) -> bool:
    """Whether it is an occurrence whatever the rule now says: it was moved, has come due, or was done."""
    return bool(row.moved_to or row.due_at_utc or row.status == TaskStatus.DONE)


def _never_was(occurrence: Occurrence) -> bool:
    """An edited rule also describes a past that did not happen. What did come due then has a row."""
    task = occurrence.task
    if task.repeats_after_completion:
        return False
    if occurrence.record or not task.recorded_since_utc or task.armed_at <= task.recorded_since_utc:
        return False
    return task.needs_outcome and task.recorded_since_utc < occurrence.over_at_utc < task.armed_at


def _start_of(occurrence: Occurrence) -> datetime:
    return occurrence.at_utc
