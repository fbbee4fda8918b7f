"""From parts to times of day, each given as the time since the day's midnight."""

from datetime import timedelta

from tasks_app.phrases.ambiguity import Impossible, NeedsHour
from tasks_app.phrases.parts import Clock, Parts, Period

FIRST_WAKING_HOUR = 7


def times_of_day(parts: Parts) -> list[timedelta]:
    """Empty for a bare day, one for a clear time, and two for a bare hour, with the likelier first."""
    clock, period = parts.clock, parts.period
    if clock is None:
        if parts.needs_hour or (period and period.usual_hour is None):
            raise NeedsHour
        return [timedelta(hours=period.usual_hour)] if period and period.usual_hour else []
    if not (0 <= clock.hour <= 24 and abs(clock.minute) < 60 and clock.second < 60):
        raise Impossible
    hours = [_hour_within(clock, period)] if period else _possible_hours(clock, parts.likely_period)
    return [timedelta(hours=hour, minutes=clock.minute, seconds=clock.second) for hour in hours]


def suggested_hour(clock: Clock, likely: Period | None) -> int | None:
    """People wake between 5 and 11 in the morning, and dine between 5 and 8 in the evening."""
    if likely is Period.MORNING and 5 <= clock.hour <= 11:
        return clock.hour
    return clock.hour + 12 if likely is Period.DUSK and 5 <= clock.hour <= 8 else None


def _possible_hours(clock: Clock, likely: Period | None) -> list[int]:
    if clock.exact or clock.padded or not 1 <= clock.hour <= 12:
        return [clock.hour]
    if clock.hour == 12:
        return [12, 24]
    usual = clock.hour if clock.hour >= FIRST_WAKING_HOUR else clock.hour + 12
    first = suggested_hour(clock, likely) or usual
    return [first, (first + 12) % 24]


def _hour_within(clock: Clock, period: Period) -> int:
    """One o'clock tonight is hour 25, and 8am in the evening is no time at all."""
    if clock.hour == 12 and period is Period.MORNING and not clock.exact:
        return 12
    if clock.hour == 24 and period in (Period.SMALL_HOURS, Period.MORNING):
        return 0
    if period is Period.AFTERNOON and clock.hour % 12 >= 8 and (clock.hour > 12 or not clock.exact):
        return clock.hour % 12 + 12  # 下午 also stands for "pm", as on a phone's clock.
    readings = [clock.hour, clock.hour + 24] if clock.exact else [clock.hour % 12 + half for half in (0, 12, 24)]
    if clock.hour > 12:
        readings = [clock.hour]
    for hour in readings:
        if hour in period.hours:
            return hour
    raise Impossible
