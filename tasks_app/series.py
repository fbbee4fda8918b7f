"""The times that a series calls for, before anything was moved, finished or skipped.

A key is the wall-clock time as text (see `times.to_key`), so it names the same occurrence in every zone.
"""

import heapq
import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import groupby, islice

from django.db import DatabaseError

from amaya_site.times import DAY, When, from_key, instant, to_key, wall_clock
from tasks_app.models import Task
from tasks_app.recurrence import expand, parse_rule

logger = logging.getLogger(__name__)


def planned_keys(task: Task, *, since: When, until: When | None = None) -> Iterator[str]:
    """The turns that the rule and the extra dates call for in [since, until)."""
    return (to_key(when, task.zone) for when in _until_the_end(task, _turns(task, since, until)))


def occurrence_keys(task: Task, *, since: When, until: When | None = None) -> Iterator[str]:
    """One for each turn, unless the series has only reminder times: "08:00 and 20:00 daily" is two doses."""
    zone = task.zone
    return (to_key(when, zone) for when in occurrence_times(task, since=since, until=until))


def is_planned(task: Task, key: str) -> bool:
    planned = wall_clock(from_key(key), task.zone)
    return key in occurrence_keys(task, since=planned, until=planned + timedelta(seconds=1))


def occurrence_times(task: Task, *, since: When, until: When | None = None) -> Iterator[When]:
    """Like `occurrence_keys`, as dates or wall-clock times."""
    leads = dose_leads(task)
    if len(leads) < 2:
        return _until_the_end(task, _turns(task, since, until))
    zone = task.zone
    low = max(wall_clock(since, zone), wall_clock(from_key(task.series_start), zone))
    high = until and wall_clock(until, zone)

    def doses(lead: timedelta) -> Iterator[datetime]:
        return (wall_clock(turn, zone) - lead for turn in _turns(task, low + lead, high and high + lead))

    return _until_the_end(task, (when for when, _alike in groupby(heapq.merge(*map(doses, leads)))))


def dose_leads(task: Task) -> list[timedelta]:
    """How long before each turn the times of a reminder-only series come. Its other reminders are notices of them."""
    if not (task.is_series and task.is_reminder_only and task.reminder_time_utc):
        return []
    return [one.lead for one in task.asked_reminders if one.at_utc >= task.reminder_time_utc]


def _turns(task: Task, since: When, until: When | None) -> Iterator[When]:
    zone, first = task.zone, from_key(task.series_start)
    low, high = wall_clock(since, zone), until and wall_clock(until, zone)
    listed = [from_key(key) for key in sorted(task.extra_dates)]
    if task.is_as_needed:
        return iter(())
    if task.repeats_after_completion:  # What follows is not known until this one is done.
        only = islice(expand(parse_rule(task.recurrence_rule), first, zone=zone), 1)
        return (
            first for _one in only if low <= wall_clock(first, zone) and (not high or wall_clock(first, zone) < high)
        )
    if task.recurrence_rule:
        ruled = expand(parse_rule(task.recurrence_rule), first, zone=zone, since=low, until=high)
    else:
        ruled, listed = iter(()), sorted([first, *listed], key=lambda when: wall_clock(when, zone))
    listed = [when for when in listed if low <= wall_clock(when, zone) and (not high or wall_clock(when, zone) < high)]
    return iter(heapq.merge(ruled, listed, key=lambda when: wall_clock(when, zone))) if listed else ruled


def _until_the_end(task: Task, times: Iterator[When]) -> Iterator[When]:
    # The hour that a clock change skips lands on the next one, which must not then occur twice.
    recent: deque[datetime] = deque(maxlen=120)
    zone, latest = task.zone, None
    for when in times:
        at = instant(when, zone)
        if task.recurrence_end_at_utc and at > task.recurrence_end_at_utc:
            return
        if latest is None or at > latest or at not in recent:
            latest = max(at, latest or at)
            recent.append(at)
            yield when


@contextmanager
def isolated(task: Task) -> Iterator[None]:
    """Leaves out a task that cannot be expanded, so that it hides no other. The reconciler tells its owner."""
    try:
        yield
    except DatabaseError:
        raise
    except Exception as error:
        logger.warning("Task %s cannot be expanded: %s", task.pk, type(error).__name__)


def can_expand(task: Task) -> bool:
    """False if its stored zone, rule or dates cannot be read."""
    with isolated(task):
        since = wall_clock(task.armed_at, task.zone)
        if task.is_series:
            next(occurrence_keys(task, since=since, until=since + DAY), None)
        return True
    return False
