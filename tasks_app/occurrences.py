"""Where tasks fall in the calendar. A one-off task has one occurrence, and a series has many."""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.text import when_text
from tasks_app.models import Task, TaskKind, TaskOccurrence, TaskReminder, TaskStatus
from tasks_app.recurrence import expand, parse_rule
from tasks_app.times import DAY, When, from_key, instant, last_instant, local_day, placed, shifted, to_key, wall_clock

# A window of instants is widened by this before it is read on the wall clock, which can jump.
_CLOCK_CHANGE = timedelta(hours=2)
_LONG_AGO = datetime(1600, 1, 1, tzinfo=UTC)
_LOOK_BACK_STEPS = (timedelta(days=2), timedelta(days=32), timedelta(days=400))

Exceptions = dict[str, TaskOccurrence]


@dataclass(frozen=True)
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

    @property
    def kind(self) -> TaskKind:
        return self.task.kind

    @property
    def is_open(self) -> bool:
        return self.status == TaskStatus.TODO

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


def occurrences_between(
    since: datetime,
    until: datetime,
    *,
    tasks: QuerySet[Task] | None = None,
    closed_too: bool = False,
    most_per_series: int | None = None,
) -> list[Occurrence]:
    """Those that touch [since, until), in order, from `tasks` or all open ones. It takes two queries at most.

    `closed_too` adds the occurrences that were done or skipped.
    """
    tasks = Task.objects.filter(status=TaskStatus.TODO) if tasks is None else tasks
    found = occurrences_among(list(tasks.filter(near(since, until))), since, until, most_per_series=most_per_series)
    return [one for one in found if closed_too or one.is_open]


def near(since: datetime, until: datetime) -> Q:
    """Matches, by indexes alone, every task that may occur, be due or remind in a window, and a few that do not."""
    reminding = TaskReminder.objects.filter(at_utc__range=(since, until)).values("task")
    return Q(
        Q(series_start__gt="") & ~ran_out_before(since),
        Q(start_at_utc__lt=until, end_at_utc__gt=since),
        start_at_utc__range=(since, until),
        due_at_utc__range=(since, until + DAY),  # A deadline with no time is stored at the end of its day.
        pk__in=reminding,
        _connector=Q.OR,
    )


def occurrences_among(
    tasks: Sequence[Task], since: datetime, until: datetime, *, most_per_series: int | None = None
) -> list[Occurrence]:
    """Like `occurrences_between`, for tasks that are already at hand, and whatever their status."""
    found = [_only_occurrence(task) for task in tasks if task.anchor and not task.is_series]
    series = [task for task in tasks if task.is_series]
    longest = max(map(_length, series), default=timedelta(0))
    exceptions = exceptions_of(series, since=since - longest, until=until)
    for task in series:
        occurrences = series_occurrences(task, exceptions[task.pk], since=since - _length(task), until=until)
        found += islice(occurrences, most_per_series)
    touching = (one for one in found if one.at_utc < until and (one.at_utc >= since or one.over_at_utc > since))
    return sorted(touching, key=lambda one: (one.at_utc, one.task.pk))


def ran_out_before(since: datetime) -> Q:
    """Matches a series that has nothing left from `since` on, not even an occurrence moved past its end."""
    moved_later = TaskOccurrence.objects.filter(moved_to__gte=str((since - 2 * DAY).date()))
    return Q(series_over_at_utc__lt=since) & ~Q(pk__in=moved_later.values("task"))


def exceptions_of(series: Iterable[Task], *, since: datetime, until: datetime | None = None) -> dict[str, Exceptions]:
    """By task id: the rows that can bear on a window, which leaves out the years of history before it."""
    found: dict[str, Exceptions] = defaultdict(dict)
    if not (ids := [task.pk for task in series]):
        return found
    days = str((since - 2 * DAY).date()), str((until + 2 * DAY).date()) if until else "9999"
    rows = TaskOccurrence.objects.filter(Q(key__range=days) | Q(moved_to__range=days)).order_by()
    # A window holds few rows, so for several series it is quicker to take them all than to name each series.
    for row in rows.filter(task=ids[0]) if len(ids) == 1 else rows:
        found[row.task_id][row.key] = row
    return found


def series_occurrences(
    task: Task, exceptions: Exceptions, *, since: datetime, until: datetime | None = None
) -> Iterator[Occurrence]:
    """Lazily and in order, those whose anchor is in [since, until), whatever their status."""
    keys = planned_keys(task, since=since - _CLOCK_CHANGE, until=until and until + _CLOCK_CHANGE)
    in_place = (_build(task, key, exceptions.get(key)) for key in keys if not _is_moved(exceptions.get(key)))
    moved = sorted((_build(task, key, row) for key, row in exceptions.items() if row.moved_to), key=_start_of)
    for occurrence in heapq.merge(in_place, moved, key=_start_of) if moved else in_place:
        if since <= occurrence.at_utc and (until is None or occurrence.at_utc < until):
            yield occurrence


def planned_keys(task: Task, *, since: When, until: When | None = None) -> Iterator[str]:
    """What the rule and the extra dates call for in [since, until), before anything was moved."""
    zone, first = task.zone, from_key(task.series_start)
    low, high = wall_clock(since, zone), until and wall_clock(until, zone)
    listed = [from_key(key) for key in sorted(task.extra_dates)]
    if task.recurrence_rule:
        ruled = expand(parse_rule(task.recurrence_rule), first, zone=zone, since=low, until=high)
    else:
        ruled, listed = iter(()), sorted([first, *listed], key=lambda when: wall_clock(when, zone))
    listed = [when for when in listed if low <= wall_clock(when, zone) and (not high or wall_clock(when, zone) < high)]
    # The hour that a clock change skips lands on the next one, which must not then occur twice.
    recent: deque[datetime] = deque(maxlen=120)
    for when in heapq.merge(ruled, listed, key=lambda when: wall_clock(when, zone)) if listed else ruled:
        at = instant(when, zone)
        if task.recurrence_end_at_utc and at > task.recurrence_end_at_utc:
            return
        if at not in recent:
            recent.append(at)
            yield to_key(when, zone)


def upcoming_occurrences(task: Task, *, since: datetime, exceptions: Exceptions | None = None) -> Iterator[Occurrence]:
    """Lazily, a task's open occurrences that are not over by `since`. A series may go on for ever."""
    if not task.is_open:
        return iter(())  # Or the search for an open one would run to the end of time.
    if task.is_series:
        earliest = since - _length(task)
        exceptions = exceptions_of([task], since=earliest)[task.pk] if exceptions is None else exceptions
        found = series_occurrences(task, exceptions, since=earliest)
    else:
        found = iter([_only_occurrence(task)] if task.anchor else [])
    return (occurrence for occurrence in found if occurrence.is_open and occurrence.over_at_utc >= since)


def recurring_between(series: list[Task], *, since: datetime | None, until: datetime | None) -> list[str]:
    """The ids of those with an occurrence in [since, until), moved there or not, that has not been skipped."""
    since = since or _LONG_AGO
    exceptions = exceptions_of(series, since=since, until=until)

    def occurs(task: Task) -> bool:
        found = series_occurrences(task, exceptions[task.pk], since=since, until=until)
        # Every occurrence of a cancelled series reads as skipped.
        return any(one.status != TaskStatus.CANCELLED or not task.is_open for one in found)

    return [task.pk for task in series if occurs(task)]


def next_occurrences(tasks: Iterable[Task], *, now: datetime) -> dict[str, Occurrence]:
    """By task id, each open series' next open occurrence. A deadline missed today is still next. One query."""
    series = [task for task in tasks if task.is_series and task.is_open]
    exceptions = exceptions_of(series, since=now - DAY - max(map(_length, series), default=DAY))
    found = {}
    for task in series:
        since = instant(local_day(now, task.zone), task.zone) if task.kind == TaskKind.DUE else now
        if upcoming := next(upcoming_occurrences(task, since=since, exceptions=exceptions[task.pk]), None):
            found[task.pk] = upcoming
    return found


def shown_occurrence(task: Task, *, now: datetime) -> Occurrence | None:
    """What stands for a task: a series' next occurrence, else its own times."""
    return next_occurrences([task], now=now).get(task.pk) or (_only_occurrence(task) if task.anchor else None)


def occurrence_get(task: Task, key: str) -> Occurrence | None:
    """The occurrence with this key, or None if the task no longer has it."""
    if not task.is_series:
        return _only_occurrence(task) if task.anchor and not key else None
    if not key:
        return None
    row, planned = task.exceptions.filter(key=key).first(), wall_clock(from_key(key), task.zone)
    if row or key in planned_keys(task, since=planned, until=planned + timedelta(seconds=1)):
        return _build(task, key, row)
    return None


def occurrence_find(task: Task, when: When) -> Occurrence:
    """The occurrence at that time or on that day, going by where it is now and then by where it was planned."""
    if not task.is_series:
        raise InvalidInput(_("“%(title)s” does not repeat.") % {"title": task.title})
    zone = task.zone
    midnight = wall_clock(local_day(when, zone), zone)
    since, until = instant(midnight, zone), instant(midnight + DAY, zone)
    moved_away = (occurrence_get(task, key) for key in planned_keys(task, since=since, until=until))
    that_day = _window(task, since, until) or list(filter(None, moved_away))
    exact = [one for one in that_day if placed(when, zone) in (one.at, placed(from_key(one.key), zone))]
    candidates = exact or [one for one in that_day if one.is_open] or that_day
    details = {"title": task.title, "when": when_text(placed(when, zone))}
    if not candidates:
        raise NotFound(_("“%(title)s” does not occur on %(when)s.") % details)
    if len(candidates) > 1 and not exact:
        raise InvalidInput(_("“%(title)s” occurs several times on %(when)s. Give the exact time.") % details)
    return candidates[0]


def current_occurrence(task: Task, *, now: datetime) -> Occurrence:
    """The one that "done" means: today's, else a missed one that is still owed, else the next."""
    if not task.is_open:
        raise Conflict(_("“%(title)s” has no occurrence left.") % {"title": task.title})
    zone = task.zone
    today = local_day(now, zone)
    since, until = instant(today, zone), instant(today + DAY, zone)
    if todays := _window(task, since, until):
        if not (waiting := [one for one in todays if one.is_open]):
            raise Conflict(_("“%(title)s” is already done or skipped for today.") % {"title": task.title})
        return min(waiting, key=lambda one: abs(one.at_utc - now))
    earlier = next(filter(None, (_window(task, since - reach, since) for reach in _LOOK_BACK_STEPS)), [])
    upcoming = next(upcoming_occurrences(task, since=until), None)
    if earlier and (last := earlier[-1]).is_open and (not upcoming or last.over_at_utc >= task.created_at_utc):
        is_nearer = not upcoming or now - last.at_utc <= upcoming.at_utc - now
        if is_nearer or last.kind == TaskKind.DUE:
            return last
    if not upcoming:
        raise Conflict(_("“%(title)s” has no occurrence left.") % {"title": task.title})
    return upcoming


def owed_occurrence(task: Task, *, now: datetime) -> Occurrence | None:
    """What a Done button beside the task stands for."""
    with suppress(Conflict):
        if task.is_series:
            return current_occurrence(task, now=now)
    return shown_occurrence(task, now=now)


def _window(task: Task, since: datetime, until: datetime) -> list[Occurrence]:
    exceptions = exceptions_of([task], since=since, until=until)[task.pk]
    return list(series_occurrences(task, exceptions, since=since, until=until))


def _only_occurrence(task: Task) -> Occurrence:
    assert task.anchor
    return Occurrence(task, "", task.title, task.status, task.anchor, task.start, task.end, task.due)


def _build(task: Task, key: str, row: TaskOccurrence | None) -> Occurrence:
    zone, anchor = task.zone, task.anchor
    assert anchor
    at = placed(from_key(row.moved_to if row and row.moved_to else key), zone)
    start, end, due = (
        at if own == anchor else own and shifted(own, old=anchor, new=at, zone=zone)
        for own in (task.start, task.end, task.due)
    )
    if row and row.moved_end:
        end = placed(from_key(row.moved_end), zone)
    elif isinstance(end, datetime) != isinstance(start, datetime):
        end = None  # Moved from a time to a whole day, or the other way round.
    status = row.status if row and row.status != TaskStatus.TODO else task.status
    return Occurrence(task, key, (row and row.title) or task.title, status, at, start, end, due)


def _is_moved(row: TaskOccurrence | None) -> bool:
    return bool(row and row.moved_to)


def _start_of(occurrence: Occurrence) -> datetime:
    return occurrence.at_utc


def _length(task: Task) -> timedelta:
    """How long after its anchor an occurrence can still be going on. A date with no time lasts all day."""
    event = task.end_at_utc - task.start_at_utc if task.end_at_utc and task.start_at_utc else timedelta(0)
    return max(event, timedelta(0) if isinstance(task.anchor, datetime) else DAY) + _CLOCK_CHANGE
