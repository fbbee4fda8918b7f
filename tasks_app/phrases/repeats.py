"""From parts to a repeat rule and its first occurrence."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from tasks_app.phrases.days import matching_days, moved, stretch
from tasks_app.phrases.doubts import Impossible, UnknownRepeat, UnknownZone
from tasks_app.phrases.hours import times_of_day
from tasks_app.phrases.parts import Clock, Length, Parts
from tasks_app.phrases.resolver import Moment, later, named_day, on_first_day, resolve, resolve_end
from tasks_app.phrases.zones import keeps_same_time
from tasks_app.recurrence import expand, parse_rule
from tasks_app.recurrence.rules import WEEKDAY_CODES
from tasks_app.times import DAY, last_instant, local_day

_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_HOUR = timedelta(hours=1)
_FIRST_OCCURRENCE_WITHIN = timedelta(days=9 * 366)

Fields = dict[str, object]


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
    pattern = _day_pattern(parts)
    first = _first_occurrence(parts, pattern, times, now)
    fields = {**pattern, **_hour_pattern(times), **_ending(parts, first.at, now)}
    if parts.interval and parts.interval > 1:
        fields = {"FREQ": fields.pop("FREQ"), "INTERVAL": parts.interval, **fields}
    return replace(first, rule=_text(fields), end_at=_end_of_occurrence(parts, first.at, now))


def _text(fields: Fields) -> str:
    joined = {name: ",".join(map(str, value)) if isinstance(value, tuple) else value for name, value in fields.items()}
    return parse_rule(";".join(f"{name}={value}" for name, value in joined.items() if value)).text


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


def _day_pattern(parts: Parts) -> Fields:
    unit = parts.every or "day"
    if parts.official_workdays:
        if parts.interval or parts.days:
            raise UnknownRepeat
        return {"FREQ": "DAILY", "X-WORKDAYS": "CN"}
    if unit == "day" and parts.weekdays and len(parts.weekdays) > 1 and not parts.interval:
        unit = "week"
    if unit == "week" and parts.nth:
        unit = "month"
    _require_fit(parts, unit)
    weekdays = tuple(WEEKDAY_CODES[day] for day in parts.weekdays or ())
    is_one_weekday = len(weekdays) == 1
    return {
        "RSCALE": "CHINESE" if parts.lunar else None,
        "FREQ": _FREQUENCIES[unit],
        "BYMONTH": f"{parts.month}L" if parts.leap_month else parts.month,
        "BYMONTHDAY": parts.days,
        "BYDAY": f"{parts.nth}{weekdays[0]}" if parts.nth and is_one_weekday else weekdays,
        "BYSETPOS": None if is_one_weekday else parts.nth,
    }


def _require_fit(parts: Parts, unit: str) -> None:
    """A day of the month says nothing about a daily repeat, and a yearly one needs a whole date or none."""
    picks_day = bool(parts.days or parts.nth)
    fits = {
        "day": not picks_day and not parts.weekdays,
        "week": not picks_day,
        "month": picks_day or not parts.weekdays,
        "year": bool(parts.month) == picks_day and (picks_day or not parts.weekdays),
    }
    if not fits[unit]:
        raise UnknownRepeat
    if not parts.lunar and parts.days and not any(matching_days(Parts(month=parts.month, days=parts.days), date.min)):
        raise Impossible


def _times(parts: Parts) -> list[timedelta]:
    """Every time of day at which the series occurs."""
    times = times_of_day(parts)[:1]
    for other in parts.also or ():
        if other.names_day or not times or not (more := times_of_day(other)):
            raise UnknownRepeat
        times.append(next((time for time in more if time > times[-1]), more[0]))
    if parts.step and parts.until and times:
        step = timedelta(seconds=parts.step.seconds)
        last = min((time for time in times_of_day(parts.until) if time > times[0]), default=None)
        if last is None or not step or (step % _HOUR and _HOUR % step):
            raise UnknownRepeat
        count = (last - times[0]) // step + 1 if step >= _HOUR else -((times[0] - last) // step)
        times = [times[0] + step * index for index in range(count)]
    return times


def _hour_pattern(times: list[timedelta]) -> Fields:
    """A rule crosses its hours with its minutes, so it cannot say "8:00 and 20:30"."""
    if len(times) < 2:
        return {}
    hours = sorted({time // _HOUR for time in times})
    minutes = sorted({time.seconds // 60 % 60 for time in times})
    if len(hours) * len(minutes) != len(times) or hours[-1] > 23:
        raise UnknownRepeat
    return {"BYHOUR": tuple(hours), "BYMINUTE": tuple(minutes)}


def _first_occurrence(parts: Parts, pattern: Fields, times: list[timedelta], now: datetime) -> Moment:
    start = max(_first_day(parts, now.date()), now.date())
    rule = parse_rule(_text(pattern))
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
    if parts.official_workdays or parts.interval or (parts.until and parts.until.period and not parts.until.clock):
        raise UnknownRepeat
    if seconds or not minutes or parts.weekdays or parts.days or parts.also or (parts.period and not parts.clock):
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
    return Moment(first, rule=_text(fields))


def _ending(parts: Parts, first: date, now: datetime) -> Fields:
    zone = now.tzinfo or UTC
    first_day = local_day(first, zone)
    if parts.count is not None:
        if not parts.count or parts.length or (parts.until and parts.until.names_day):
            raise UnknownRepeat
        return {"COUNT": parts.count}
    if parts.step and (parts.length or (parts.until and parts.until.clock)) and not (parts.clock and parts.until):
        last: date | None = resolve_end(parts, first if parts.clock else now, now)
    elif parts.length and not parts.length.seconds:
        last = moved(first_day, parts.length) - DAY
    elif parts.until and parts.until.names_day:
        last = named_day(parts.until, first_day, now.date())
    else:
        last = None
    if last is None:
        return {}
    if last_instant(last, zone) < last_instant(first, zone):
        raise Impossible
    # RFC 5545 wants the end in UTC for a timed series, and as a date for one of whole days.
    return {"UNTIL": f"{last_instant(last, zone):%Y%m%dT%H%M%SZ}" if isinstance(first, datetime) else f"{last:%Y%m%d}"}


def _end_of_occurrence(parts: Parts, first: date, now: datetime) -> datetime | None:
    """The end of "every Monday from 3 to 5", as opposed to the end of the series."""
    is_within_day = (parts.length and parts.length.seconds) or (parts.until and not parts.until.names_day)
    return resolve_end(parts, first, now) if is_within_day and not parts.step else None
