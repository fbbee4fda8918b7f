"""Ties parts to the calendar. Both languages share it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from amaya_site.times import DAY
from tasks_app.phrases.ambiguity import Impossible, NeedsDay, NeedsHour, Passed, SeveralTimes, UnknownRepeat
from tasks_app.phrases.days import matching_days, moved, require_one_day, stretch
from tasks_app.phrases.hours import FIRST_WAKING_HOUR, suggested_hour, times_of_day
from tasks_app.phrases.parts import Length, Parts

BEDTIME_HOUR = 23
EVENING_HOUR = 18  # Someone who writes after this may well be up until midnight.
LONGEST_RANGE = timedelta(days=180)  # Beyond it, "the 8th to the 5th" is a slip rather than next year.


@dataclass(frozen=True)
class Moment:
    at: date | datetime
    alternative: datetime | None = None
    end_at: datetime | None = None
    rule: str | None = None


def resolve(parts: Parts, now: datetime) -> Moment:
    """The next moment that the parts name, in the zone of `now`. Raises `Unsure`."""
    if parts.count or parts.since or parts.also or parts.other_nths:
        raise UnknownRepeat
    start = _start(parts, now)
    return replace(start, end_at=resolve_end(parts, start.at, now))


def _start(parts: Parts, now: datetime) -> Moment:
    if parts.offset and (parts.offset.seconds or parts.offset == Length()):
        return _after_offset(parts, parts.offset, now)
    require_one_day(parts)
    if parts.names_day:
        return on_first_day(parts, matching_days(parts, now.date()), times_of_day(parts), now)
    if parts.clock or parts.period:
        return _at_next_hour(parts, now)
    raise NeedsDay


def resolve_end(parts: Parts, start: date, now: datetime) -> datetime | None:
    """When a range or a stated length ends. A range of whole days ends at the midnight after its last."""
    begins = start if isinstance(start, datetime) else datetime.combine(start, time(), now.tzinfo)
    if parts.length:
        return later(begins, parts.length) if isinstance(start, datetime) or not parts.length.seconds else None
    if not (until := parts.until):
        return None
    if until.clock and not isinstance(start, datetime):
        raise NeedsHour
    there = begins.astimezone(parts.zone or now.tzinfo)
    day = named_day(until, there.date(), now.date())
    times = times_of_day(until) or [DAY]
    days = [day] if until.names_day else [day, day + DAY]
    ends = [end for day in days for since in times if (end := _instant(day, since, parts, now)) > begins]
    is_year_assumed = day.year > there.year and not stretch(until, now.date())
    if not ends or (is_year_assumed and min(ends) - begins > LONGEST_RANGE):
        raise Impossible
    return ends[0] if day > there.date() else min(ends)


def named_day(bound: Parts, earliest: date, today: date) -> date:
    """The day that "from…" or "until…" names. "Tomorrow" counts from today, and "Friday" from `earliest`."""
    require_one_day(bound)
    for day in matching_days(bound, today if stretch(bound, today) else earliest):
        return moved(day, bound.shift) if bound.shift else day
    raise Impossible


def later(instant: datetime, length: Length) -> datetime:
    on_the_day = datetime.combine(moved(instant.date(), length), instant.timetz())
    return (on_the_day.astimezone(UTC) + timedelta(seconds=length.seconds)).astimezone(instant.tzinfo)


def on_first_day(parts: Parts, days: Iterator[date], times: list[timedelta], now: datetime) -> Moment:
    """The first of the days on which the likeliest of the times is still to come."""
    if not times and parts.shift and parts.shift.seconds:
        raise NeedsHour
    if parts.days_ahead == 0 and times and not parts.repeats:
        return _today(parts, times, days, now)
    missed: date | None = None
    for day in days:
        if times:
            first, *others = (_instant(day, since, parts, now) for since in times)
            if _is_ahead(first, now):
                return Moment(first, next((other for other in others if _is_ahead(other, now)), None))
            missed = first
        else:
            missed = moved(day, parts.shift) if parts.shift else day
            if missed > now.date() or (missed == now.date() and _may_be_today(parts, now)):
                return Moment(missed)
    raise Passed(missed) if missed else Impossible


def _today(parts: Parts, times: list[timedelta], days: Iterator[date], now: datetime) -> Moment:
    """Today has no later date to move to, so a bare hour that has passed takes its other reading."""
    if (day := next(days, None)) is None:
        raise Impossible
    if parts.period and times[0] > DAY and now.hour < FIRST_WAKING_HOUR:  # "Tonight at 3", said at 1.
        times = [times[0] - DAY, times[0]]
    instants = [_instant(day, since, parts, now) for since in times]
    if ahead := [instant for instant in instants if _is_ahead(instant, now)]:
        return Moment(ahead[0], ahead[1] if len(ahead) > 1 and not parts.period else None)
    raise NeedsHour if _is_under_way(parts, now) else Passed(instants[0])


def _at_next_hour(parts: Parts, now: datetime) -> Moment:
    """A time with no day. A bare hour takes its next reading within waking hours."""
    there = now.astimezone(parts.zone or now.tzinfo)
    readings = [_next_instant(since, there.date(), parts, now) for since in times_of_day(parts)]
    if len(readings) == 1:
        if readings[0].date() > now.date() and _is_under_way(parts, now):
            raise NeedsHour
        return Moment(readings[0])
    if not (parts.clock and suggested_hour(parts.clock, parts.likely_period)):
        readings.sort(key=lambda reading: (not _is_waking(reading.astimezone(there.tzinfo), there), reading))
    return Moment(readings[0], alternative=readings[1])


def _after_offset(parts: Parts, offset: Length, now: datetime) -> Moment:
    if parts.clock or parts.shift or replace(parts, offset=None, days_ahead=parts.days_ahead or None).names_day:
        raise SeveralTimes
    at = later(now, offset)
    if offset.seconds < 0:
        raise Passed(at)
    return Moment(at)


def _next_instant(since_midnight: timedelta, today: date, parts: Parts, now: datetime) -> datetime:
    for days in range(-1, 3):
        if _is_ahead(instant := _instant(today + days * DAY, since_midnight, parts, now), now):
            return instant
    raise NeedsDay


def _instant(day: date, since_midnight: timedelta, parts: Parts, now: datetime) -> datetime:
    """Going through UTC turns a time that a clock change skips into one that exists."""
    instant = datetime.combine(day, time(), parts.zone or now.tzinfo) + since_midnight
    if parts.repeats and not parts.zone:
        return instant  # Later occurrences copy this one's wall clock, so it must not move.
    if parts.shift:
        instant = later(instant, parts.shift)
    return instant.astimezone(UTC).astimezone(now.tzinfo)


def _is_ahead(instant: datetime, now: datetime) -> bool:
    """Datetimes of one zone compare by wall clock, which is wrong in the hour that a clock change repeats."""
    return instant.timestamp() > now.timestamp()


def _is_waking(instant: datetime, now: datetime) -> bool:
    is_late_tonight = now.hour >= EVENING_HOUR and instant.hour in (23, 0)
    return FIRST_WAKING_HOUR <= instant.hour < BEDTIME_HOUR or is_late_tonight


def _is_under_way(parts: Parts, now: datetime) -> bool:
    """Whether the parts say only "this evening", and it is evening."""
    return parts.clock is None and parts.period is not None and now.hour in parts.period.hours


def _may_be_today(parts: Parts, now: datetime) -> bool:
    """Said during a Friday, "on Friday" means the next one."""
    only_weekday = parts.weekdays and not replace(parts, weekdays=None).names_day and not parts.nth
    return not only_weekday or bool(parts.today_counts or parts.repeats) or now.hour < FIRST_WAKING_HOUR
