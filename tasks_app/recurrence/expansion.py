"""Lists a rule's occurrences in wall-clock time. The cost follows the window asked for, not the series' age."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import groupby, islice, product
from typing import TypeVar

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from amaya_site.times import When, wall_clock
from tasks_app.lunar import solar_to_lunar
from tasks_app.recurrence.days import Pattern, Pick, pattern_of, picks_in_year, week_of
from tasks_app.recurrence.rules import Frequency, Rule

T = TypeVar("T")

# Nothing is looked for after this, which is what makes "never occurs" quick to find out.
END_OF_TIME = datetime(2200, 1, 1)  # noqa: DTZ001
_MEAN_LUNAR_MONTH_DAYS = 29.530589
_LONGEST_PERIOD_DAYS = {Frequency.YEARLY: 386, Frequency.MONTHLY: 32, Frequency.WEEKLY: 7}


def expand(
    rule: Rule, start: When, *, zone: tzinfo = UTC, since: When | None = None, until: When | None = None
) -> Iterator[When]:
    """The occurrences in [since, until), in order: dates if `start` is a date, else naive wall-clock times.

    `start` counts only if the rule picks it. `zone` is the wall's, for reading any aware datetime.
    """
    first, is_timed = wall_clock(start, zone), isinstance(start, datetime)
    low = max(first, wall_clock(since, zone)) if since else first
    high = min(wall_clock(until, zone) if until else END_OF_TIME, end_of(rule, start, zone=zone))
    for moment in _moments(rule, first, is_timed, low, high):
        yield moment if is_timed else moment.date()


def first_occurrence(rule: Rule, start: When, *, zone: tzinfo = UTC) -> When:
    """Raises InvalidInput for a rule that never occurs."""
    if rule.is_within_a_day and not isinstance(start, datetime):
        raise InvalidInput(_("A rule that repeats within a day needs a time of day to start from."))
    if (first := next(expand(rule, start, zone=zone), None)) is None:
        raise InvalidInput(_("The repeat rule never occurs: no date fits it between its start and its end."))
    return first


def end_of(rule: Rule, start: When, *, zone: tzinfo = UTC) -> datetime:
    """A wall-clock time that every occurrence comes before. For a rule with no end, it is END_OF_TIME."""
    is_timed, lasts = isinstance(start, datetime), []
    if rule.count:
        lasts.append(_last_counted(rule, wall_clock(start, zone), is_timed))
    if rule.until and rule.until.year < END_OF_TIME.year:
        is_exact = is_timed and isinstance(rule.until, datetime) and rule.until.year > date.min.year
        lasts.append(wall_clock(rule.until, zone) if is_exact else datetime.combine(rule.until, time.max))
    return min(lasts) + timedelta.resolution if lasts else END_OF_TIME


@lru_cache(maxsize=1024)
def _last_counted(rule: Rule, first: datetime, is_timed: bool) -> datetime:
    last = deque(islice(_moments(rule, first, is_timed, first, END_OF_TIME), rule.count), maxlen=1)
    return last[0] if last else first


def _moments(rule: Rule, first: datetime, is_timed: bool, low: datetime, high: datetime) -> Iterator[datetime]:
    if low >= high:
        return
    pattern = pattern_of(rule, first.date())
    origin = _first_period(rule, pattern, first.date())
    # Positions count within a whole period, so the periods that the window cuts are read in full.
    margin = timedelta(days=_LONGEST_PERIOD_DAYS.get(rule.frequency, 0) if rule.positions else 1)
    picks = _picks(pattern, low.date() - margin, high.date() + margin)
    previous = None
    for period, group in groupby(picks, key=lambda pick: _period(rule, pick.day, first.date())):
        if not rule.is_within_a_day and (period - origin) % rule.interval:
            continue
        for moment in _moments_of_period(rule, first, is_timed, [pick.falls_on for pick in group], low):
            if moment >= high:
                return
            is_on = not rule.cycle or rule.cycle.is_on(moment.date(), start=first.date())
            if is_on and moment >= low and moment != previous:
                yield (previous := moment)


def _picks(pattern: Pattern, first_day: date, last_day: date) -> Iterator[Pick]:
    for year in range(first_day.year - pattern.is_lunar, last_day.year + 1):
        picks = picks_in_year(pattern, year)
        for pick in picks[bisect_left(picks, (first_day,)) :]:
            if pick.day > last_day:
                return
            yield pick


def _period(rule: Rule, day: date, first_day: date) -> int:
    """Numbers the rule's years, months, weeks or days consecutively."""
    match rule.frequency:
        case Frequency.YEARLY if rule.is_lunar:
            return solar_to_lunar(day).year
        case Frequency.YEARLY:
            return week_of(day, rule.week_start)[0] if rule.week_numbers else day.year
        case Frequency.MONTHLY if rule.is_lunar:
            between_new_moons = (day - first_day).days - solar_to_lunar(day).day + solar_to_lunar(first_day).day
            return round(between_new_moons / _MEAN_LUNAR_MONTH_DAYS)
        case Frequency.MONTHLY:
            return day.year * 12 + day.month
        case Frequency.WEEKLY:
            return (day.toordinal() - 1 - rule.week_start) // 7
    return day.toordinal()


def _first_period(rule: Rule, pattern: Pattern, first_day: date) -> int:
    """A day near New Year can lie in a week of the neighbouring year, which counts only if the rule picks that day."""
    by_week = rule.week_numbers and rule.frequency == Frequency.YEARLY
    if by_week and Pick(first_day, first_day) not in picks_in_year(pattern, first_day.year):
        return first_day.year
    return _period(rule, first_day, first_day)


def _moments_of_period(
    rule: Rule, first: datetime, is_timed: bool, days: list[date], low: datetime
) -> Iterator[datetime]:
    if not is_timed:
        clock: Sequence[time] = [time.min]
    elif rule.is_within_a_day:
        clock = _times_within_day(rule, first.time(), _steps_to_first(rule, first, days[0]))
    else:
        clock = _times_of_day(rule, first.time())
    indexes: Sequence[int] = range(len(days) * len(clock))
    if rule.is_within_a_day and days[-1] <= low.date():  # Rather than step through a day's minutes to reach `low`.
        indexes = indexes[bisect_left(clock, low.time()) :] if days[-1] == low.date() else ()
    for index in indexes if rule.is_within_a_day else _at_positions(indexes, rule.positions):
        yield datetime.combine(days[index // len(clock)], clock[index % len(clock)])


@lru_cache(maxsize=256)
def _times_of_day(rule: Rule, own: time) -> list[time]:
    parts = product(rule.hours or [own.hour], rule.minutes or [own.minute], rule.seconds or [own.second])
    return [time(*part) for part in parts]


def _steps_to_first(rule: Rule, first: datetime, day: date) -> int:
    """How many hours or minutes after this day's midnight the rule's interval first lands."""
    step = timedelta(hours=1) if rule.frequency == Frequency.HOURLY else timedelta(minutes=1)
    return (first - datetime.combine(day, time.min)) // step % rule.interval


@lru_cache(maxsize=256)
def _times_within_day(rule: Rule, own: time, first_step: int) -> list[time]:
    if rule.frequency == Frequency.HOURLY:
        minutes = _at_positions(rule.minutes or [own.minute], rule.positions)
        landings = list(product(range(first_step, 24, rule.interval), minutes))
    else:
        steps = range(first_step, 24 * 60, rule.interval) if _at_positions([own], rule.positions) else ()
        landings = [divmod(step, 60) for step in steps if not rule.minutes or step % 60 in rule.minutes]
    second = rule.seconds[0] if rule.seconds else own.second
    return [time(hour, minute, second) for hour, minute in landings if not rule.hours or hour in rule.hours]


def _at_positions(candidates: Sequence[T], positions: tuple[int, ...]) -> Sequence[T]:
    if not positions:
        return candidates
    size = len(candidates)
    indexes = {position - 1 if position > 0 else size + position for position in positions if abs(position) <= size}
    return [candidates[index] for index in sorted(indexes)]
