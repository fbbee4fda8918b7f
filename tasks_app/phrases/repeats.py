"""Resolves a repeat: its rule, its first occurrence and its end."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from math import ceil

from amaya_site.times import DAY, last_instant, local_day
from tasks_app.phrases.ambiguity import Impossible, UnknownRepeat, UnknownZone
from tasks_app.phrases.days import YEARS_SEARCHED, moved, stretch
from tasks_app.phrases.hours import times_of_day
from tasks_app.phrases.parts import Clock, Length, Parts
from tasks_app.phrases.resolver import Moment, later, named_day, on_first_day, resolve, resolve_end
from tasks_app.phrases.rrules import HOUR, Fields, day_fields, hour_fields, rule_text
from tasks_app.phrases.zones import keeps_same_time
from tasks_app.recurrence import expand, parse_rule

_FIRST_OCCURRENCE_WITHIN = timedelta(days=YEARS_SEARCHED * 366)


def resolve_repeat(parts: Parts, now: datetime) -> Moment:
    """Raises `Unsure`, or the `InvalidInput` of a rule that cannot be."""
    if parts.zone and not keeps_same_time(parts.zone, now):
        raise UnknownZone  # A rule repeats on the user's wall clock, which would drift from the other zone's.
    if parts.shift or parts.feast or parts.interval == 0:
        raise UnknownRepeat
    parts = _with_day_it_falls_on(_with_bounds(parts, now.date()))
    if parts.step and not (parts.clock and parts.until and parts.until.clock):
        return _around_the_clock(parts, parts.step, now)
    times = _times(parts)
    pattern = day_fields(parts)
    first = _first_occurrence(parts, pattern, times, now)
    is_daily = pattern["FREQ"] == "DAILY" and not parts.official_workdays
    fields = {**pattern, **hour_fields(times, is_daily=is_daily), **_ending(parts, first.at, now)}
    if parts.interval and parts.interval > 1:
        fields = {"FREQ": fields.pop("FREQ"), "INTERVAL": parts.interval, **fields}
    return replace(first, rule=rule_text(fields), end_at=_end_of_occurrence(parts, first.at, now))


def _with_bounds(parts: Parts, today: date) -> Parts:
    """Sorts out the parts that say when the series runs: "every day next week", "to Friday at 9"."""
    if (until := parts.until) and until.names_day and not (parts.clock or parts.step):
        parts = replace(parts, clock=until.clock, period=parts.period or until.period)
    if any(piece and piece.offset and piece.offset.seconds for piece in (parts, parts.since, parts.until)):
        raise UnknownRepeat
    if span := stretch(parts, today):
        first, last = span
        is_bounded = first < last and not parts.until
        return replace(
            parts, since=parts.since or _on(max(first, today)), until=_on(last) if is_bounded else parts.until
        )
    return parts


def _with_day_it_falls_on(parts: Parts) -> Parts:
    """Midnight on Friday falls on Saturday, which is the day that the rule must name."""
    times = times_of_day(parts)
    if not (parts.clock and times[0] >= DAY):
        return parts
    if parts.days or parts.nth or parts.official_workdays:
        raise UnknownRepeat
    minutes, second = divmod(times[0].seconds, 60)
    weekdays = tuple(sorted((day + 1) % 7 for day in parts.weekdays or ()))
    return replace(parts, clock=Clock(*divmod(minutes, 60), second, exact=True), period=None, weekdays=weekdays or None)


def _on(day: date) -> Parts:
    return Parts(year=day.year, month=day.month, days=(day.day,))


def _times(parts: Parts) -> list[timedelta]:
    """Every time of day at which the series occurs."""
    times = times_of_day(parts)[:1]
    for other in parts.also or ():
        if other.names_day or not times or not (more := times_of_day(other)):
            raise UnknownRepeat
        times.append(next((time for time in more if time > times[-1]), more[0]))
    if parts.step and parts.until and times:
        return _stepped(times[0], times_of_day(parts.until), timedelta(seconds=parts.step.seconds))
    return times


def _stepped(first: timedelta, ends: list[timedelta], step: timedelta) -> list[timedelta]:
    """Steps shorter than an hour stop before the end, since a rule cannot take only part of its last hour."""
    last = min((end for end in ends if end > first), default=None)
    if last is None or not step or (step % HOUR and HOUR % step):
        raise UnknownRepeat
    count = (last - first) // step + 1 if step >= HOUR else ceil((last - first) / step)
    return [first + step * index for index in range(count)]


def _first_occurrence(parts: Parts, pattern: Fields, times: list[timedelta], now: datetime) -> Moment:
    start = max(_first_day(parts, now.date()), now.date())
    rule = parse_rule(rule_text(pattern))
    if len(times) < 2:
        readings = times + times_of_day(parts)[1:]
        return on_first_day(parts, expand(rule, start, until=start + _FIRST_OCCURRENCE_WITHIN), readings, now)
    firsts = (on_first_day(parts, expand(rule, start), [time], now) for time in times)
    return min(firsts, key=lambda moment: moment.at)


def _first_day(parts: Parts, today: date) -> date:
    if not parts.since:
        return today
    if not (parts.since.days or parts.since.weekdays) and (span := stretch(parts.since, today)):
        return span[0]
    return named_day(parts.since, today, today)


def _around_the_clock(parts: Parts, step: Length, now: datetime) -> Moment:
    """Every so many minutes or hours, from the time given or else one step from now."""
    minutes, seconds = divmod(step.seconds, 60)
    only_some_days = parts.weekdays or parts.days or parts.official_workdays or parts.interval
    vague_hours = any(piece and piece.period and not piece.clock for piece in (parts, parts.until))
    if seconds or not minutes or only_some_days or vague_hours or parts.also:
        raise UnknownRepeat
    if parts.clock:
        first = resolve(replace(parts.since or Parts(), clock=parts.clock, period=parts.period), now).at
    elif _first_day(parts, now.date()) == now.date():
        first = later(now.replace(microsecond=0), step)
    else:
        raise UnknownRepeat
    frequency, interval = ("MINUTELY", minutes) if minutes % 60 else ("HOURLY", minutes // 60)
    if parts.days_ahead is not None and not parts.until:  # "Every hour today".
        parts = replace(parts, until=Parts(days_ahead=parts.days_ahead))
    fields = {"FREQ": frequency, "INTERVAL": interval if interval > 1 else None, **_ending(parts, first, now)}
    return Moment(first, rule=rule_text(fields))


def _ending(parts: Parts, first: date, now: datetime) -> Fields:
    zone = now.tzinfo or UTC
    if parts.count is not None:
        if not parts.count or parts.length or (parts.until and parts.until.names_day):
            raise UnknownRepeat
        return {"COUNT": parts.count}
    if (last := _end_of_series(parts, first, now)) is None:
        return {}
    if last_instant(last, zone) < last_instant(first, zone):
        raise Impossible
    # RFC 5545 wants the end in UTC for a timed series, and as a date for one of whole days.
    return {"UNTIL": f"{last_instant(last, zone):%Y%m%dT%H%M%SZ}" if isinstance(first, datetime) else f"{last:%Y%m%d}"}


def _end_of_series(parts: Parts, first: date, now: datetime) -> date | None:
    first_day, until = local_day(first, now.tzinfo or UTC), parts.until
    if parts.step and (parts.length or (until and until.clock)) and not (parts.clock and until):
        return resolve_end(parts, first if parts.clock else now, now)
    if parts.length and not parts.length.seconds:
        return moved(first_day, parts.length) - DAY
    return named_day(until, first_day, now.date()) if until and until.names_day else None


def _end_of_occurrence(parts: Parts, first: date, now: datetime) -> datetime | None:
    """The end of "every Monday from 3 to 5", as opposed to the end of the series."""
    is_within_day = (parts.length and parts.length.seconds) or (parts.until and not parts.until.names_day)
    return resolve_end(parts, first, now) if is_within_day and not parts.step else None
