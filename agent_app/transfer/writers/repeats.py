"""A series in RFC 5545's terms."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice

from amaya_site.times import When, from_key, last_instant, local_day, wall_clock
from tasks_app.models import Task
from tasks_app.recurrence import Rule, calendar_rule, expand, parse_rule
from tasks_app.series import planned_keys

_SPELLED_OUT_FOR = timedelta(days=10 * 366)
_MOST_SPELLED_OUT = 750  # Of the past, and again of the future.


@dataclass(frozen=True)
class Repeats:
    """Times are on the task's wall clock."""

    first: When
    rule: str = ""
    dates: tuple[When, ...] = ()  # What `first` and `rule` leave out.
    own_rule: str = ""  # One that other programs would misread. `dates` then spells it out.
    listed: tuple[When, ...] = ()  # In place of `dates`, where they cannot be entries of their own.


def repeats_of(task: Task, *, now: datetime, since: datetime | None = None) -> Repeats:
    start, extra = from_key(task.series_start), tuple(map(from_key, task.extra_dates))
    if not task.recurrence_rule:
        return Repeats(start, dates=tuple(when for when in extra if when != start))
    rule = parse_rule(task.recurrence_rule)
    # Other programs count the start as an occurrence, whether or not the rule picks it.
    first = next(expand(rule, start, zone=task.zone), start)
    text = _with_end(rule, task, is_timed=isinstance(first, datetime))
    if _is_standard(rule, task, start):
        added = (one for one in extra if next(expand(rule, start, zone=task.zone, since=one), None) != one)
        return Repeats(first, rule=re.sub(r";?(SKIP|RSCALE)=\w+", "", text).lstrip(";"), dates=tuple(added))
    dates = tuple(when for when in spelled_out(task, planned_keys, now=now, since=since) if when != first)
    return Repeats(first, dates=dates, own_rule=text)


def moved_on(repeats: Repeats, task: Task, *, to: When) -> Repeats:
    """What is left of the series from that turn on."""
    turn, rule = wall_clock(to, task.zone), repeats.rule
    if rule and to in repeats.dates:  # The rule would count from an added date.
        return repeats
    if count := re.search(r"COUNT=(\d+)", rule):
        passed = sum(1 for _turn in expand(parse_rule(rule), repeats.first, zone=task.zone, until=turn))
        rule = rule.replace(count[0], f"COUNT={max(int(count[1]) - passed, 1)}")
    later = tuple(when for when in repeats.dates if wall_clock(when, task.zone) > turn)
    return replace(repeats, first=to, rule=rule, dates=later)


def spelled_out(
    task: Task, keys: Callable[..., Iterator[str]], *, now: datetime, since: datetime | None = None
) -> list[When]:
    """The nearest of a series' `keys` on each side of now, so that a long past does not crowd out the future."""
    first = from_key(min([task.series_start, *task.extra_dates]))
    past = deque(keys(task, since=since or first, until=now), maxlen=_MOST_SPELLED_OUT)
    future = islice(keys(task, since=now, until=now + _SPELLED_OUT_FOR), _MOST_SPELLED_OUT)
    return [from_key(key) for key in (*past, *future)]


def _is_standard(rule: Rule, task: Task, start: When) -> bool:
    """Unless a rule says otherwise, Amaya takes the last day of a month that lacks the 31st, and others skip it."""
    moves_days = rule.skip in ("BACKWARD", "FORWARD") or calendar_rule(rule.text, start=start) != rule.text
    has_two_ends = rule.count and (rule.until or task.recurrence_end_at_utc)
    is_our_own = rule.is_lunar or rule.workdays or rule.cycle or not task.keeps_to_calendar
    # RFC 5545 has these, but Outlook's patterns cannot hold them.
    is_exotic = rule.is_within_a_day or rule.hours or rule.minutes or rule.year_days or rule.week_numbers
    return not (is_our_own or is_exotic or moves_days or has_two_ends)


def _with_end(rule: Rule, task: Task, *, is_timed: bool) -> str:
    """UNTIL has to be in UTC for a time, and a date for a date."""
    until = rule.until if rule.until and 1 < rule.until.year < 9999 else None
    if isinstance(until, datetime) and not is_timed:
        until = until.date()
    ends = [last_instant(end, task.zone) for end in (until, task.recurrence_end_at_utc) if end]
    text = ";".join(part for part in rule.text.split(";") if not part.startswith("UNTIL="))
    if not ends:
        return text
    if is_timed:
        return f"{text};UNTIL={min(ends):%Y%m%dT%H%M%SZ}"
    return f"{text};UNTIL={local_day(min(ends), task.zone):%Y%m%d}"
