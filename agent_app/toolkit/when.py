"""`when` is a time in the user's own words. Code reads it, and fills in the tool's own time arguments."""

import re
from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from amaya_site.errors import InvalidInput
from amaya_site.text import shorten
from amaya_site.times import When, instant, local_day
from tasks_app.phrases import Reading, read_time

# Takes the words, the call's other arguments and the time. Returns the arguments that the words stand for.
WhenReader = Callable[[str, Mapping[str, Any], datetime], dict[str, Any]]

_RANGES = (("since", "until"), ("from_date", "to_date"))
_POINTS = ("at", "to", "arrive_at", "done_at", "ended", "occurrence", "start", "date", "day", "since")
_BEHIND = ("done_at", "ended", "day")
_OPEN_START = re.compile(r"^(?:until|till|through|for|直?到)\s*", re.IGNORECASE)
_OPEN_END = re.compile(r"^(?:since|from|自?从)\s*|(?:以来|开始|起)$", re.IGNORECASE)
_TO = re.compile(r" (?:to|until|till|through|-) |[到至–]", re.IGNORECASE)
_STEPS = {"last": -1, "this": 0, "next": 1, "上": -1, "这": 0, "本": 0, "下": 1}
_PERIOD = re.compile(rf"({'|'.join(_STEPS)})[ 个]?(?:week|周|星期|(month|月))")


def reader_for(names: Collection[str]) -> WhenReader | None:
    """Goes by the names of a tool's arguments. None if it takes no time."""
    for first, last in _RANGES:
        if first in names and last in names:
            return partial(_as_range, first, last)
    point = next((name for name in _POINTS if name in names), None)
    return partial(_as_point, point, "days" in names) if point else None


def read_when(words: str, now: datetime) -> tuple[When, Reading]:
    """The time may have passed: it is for the tool to refuse that."""
    reading = read_time(words, now=timezone.localtime(now))
    if not (at := reading.at or reading.passed):
        cause = f"I cannot read {shorten(words, 80)!r} as a time. {reading.declined}".strip()
        raise InvalidInput(f"{cause} Give an ISO 8601 time in place of `when`, or ask the user.")
    return at, reading


def at_its_clock(at: When, given: object) -> str:
    """As an argument. Words that name only a day keep the time of day that `given` has."""
    clock = re.search(r"[T ](\d\d:\d\d)", str(given))
    return f"{at}T{clock[1]}" if clock and not isinstance(at, datetime) else at.isoformat()


def _as_point(name: str, takes_days: bool, words: str, given: Mapping[str, Any], now: datetime) -> dict[str, Any]:
    if takes_days and (period := _period(words, now)):
        return {name: period[0].isoformat(), "days": (period[1] - period[0]).days + 1}
    at, reading = read_when(words, now)
    if reading.recurrence_rule:
        raise InvalidInput("That repeats, and this tool takes one time. For a series, use create_task.")
    if name in _BEHIND and instant(at) > now:  # "At nine" is this morning's.
        at = read_when(words, instant(timezone.localdate(now)))[0]
        if instant(at) > now:
            raise InvalidInput(f"I cannot place that in the past. Give `{name}` in ISO 8601.")
    if name == "arrive_at" and isinstance(at, datetime):  # The clock is the destination's.
        at = at.replace(tzinfo=None)
    return {name: at_its_clock(at, given.get(name))} | ({"in_minutes": None} if "in_minutes" in given else {})


def _as_range(first: str, last: str, words: str, given: Mapping[str, Any], now: datetime) -> dict[str, Any]:
    if period := _period(words, now):
        return {first: period[0].isoformat(), last: period[1].isoformat()}
    if _OPEN_START.match(words):
        return {last: read_when(_OPEN_START.sub("", words), now)[0].isoformat()}
    ends = [read_when(part, now)[0] for part in _TO.split(_OPEN_END.sub("", words), maxsplit=1)]
    zone = timezone.get_current_timezone()
    if local_day(ends[0], zone) > local_day(ends[-1], zone):
        raise InvalidInput(f"That ends before it starts. Give `{first}` and `{last}` in ISO 8601.")
    is_open = len(ends) == 1 and _OPEN_END.search(words)
    return {first: ends[0].isoformat()} | ({} if is_open else {last: ends[-1].isoformat()})


def _period(words: str, now: datetime) -> tuple[date, date] | None:
    if not (match := _PERIOD.fullmatch(words.lower())):
        return None
    today, step = timezone.localdate(now), _STEPS[match[1]]
    if match[2]:
        return today + relativedelta(months=step, day=1), today + relativedelta(months=step, day=31)
    monday = today + timedelta(days=7 * step - today.weekday())
    return monday, monday + timedelta(days=6)
