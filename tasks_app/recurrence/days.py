"""Which days of one year a rule picks, before its interval and positions thin them out.

Working a year at a time bounds every search. Left to itself, dateutil hunts until the year 9999 for a day that
never comes, and replays a series from its first day.
"""

import calendar
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil import rrule

from amaya_site.times import DAY
from tasks_app.lunar import LunarMonth, lunar_months, solar_to_lunar
from tasks_app.recurrence.rules import Frequency, Month, Rule, Weekday
from tasks_app.workdays import is_workday

_ONE_PERIOD_ONLY = 10_000  # An interval whose second period lies beyond the last year that Python knows.
_SHORTEST_MONTH = 28


class Pattern(NamedTuple):
    """The day-picking parts of a rule, with whatever it leaves unsaid taken from its first day."""

    months: tuple[Month, ...]
    month_days: tuple[int, ...]
    weekdays: tuple[Weekday, ...]
    year_days: tuple[int, ...]
    week_numbers: tuple[int, ...]
    week_start: int
    is_lunar: bool
    skip: str
    workdays: str


class Pick(NamedTuple):
    day: date  # Decides which month or year the pick belongs to.
    falls_on: date  # Later than `day` only when SKIP=FORWARD pushes it over the end of a month.


@lru_cache(maxsize=1024)
def pattern_of(rule: Rule, start: date) -> Pattern:
    own_month, own_day = Month(start.month), start.day
    if rule.is_lunar:
        lunar = solar_to_lunar(start)
        own_month, own_day = Month(lunar.month, lunar.leap), lunar.day
    months, month_days, weekdays = rule.months, rule.month_days, rule.weekdays
    names_days = bool(month_days or weekdays or rule.year_days or (rule.workdays and rule.positions))
    if not names_days and (rule.frequency == Frequency.WEEKLY or rule.week_numbers):
        weekdays = (Weekday(start.weekday()),)
    elif not names_days and rule.frequency in (Frequency.MONTHLY, Frequency.YEARLY):
        month_days = (own_day,)
    if rule.frequency == Frequency.YEARLY and month_days and not (weekdays or rule.year_days or rule.week_numbers):
        months = months or (own_month,)
    if rule.frequency == Frequency.MONTHLY and any(weekday.nth for weekday in weekdays):
        months = months or tuple(Month(number) for number in range(1, 13))  # So that dateutil counts within each.
    skip = rule.skip or ("BACKWARD" if _means_every_period(rule) else "OMIT")
    return Pattern(
        months, month_days, weekdays, rule.year_days, rule.week_numbers, rule.week_start, rule.is_lunar, skip,
        rule.workdays,
    )  # fmt: skip


def _means_every_period(rule: Rule) -> bool:
    """Rent on the 31st is due in February too, and a birthday in a leap month comes every year."""
    if rule.frequency not in (Frequency.MONTHLY, Frequency.YEARLY) or rule.weekdays or rule.year_days:
        return False
    if rule.is_lunar or not rule.month_days:
        return True
    return rule.frequency == Frequency.MONTHLY and len(rule.month_days) == 1 and not rule.months


@lru_cache(maxsize=512)
def picks_in_year(pattern: Pattern, year: int) -> tuple[Pick, ...]:
    """In order. For a lunar pattern, `year` is the lunar year."""
    picks = _lunar_picks(pattern, year) if pattern.is_lunar else _gregorian_picks(pattern, year)
    return tuple(
        sorted({pick for pick in picks if not pattern.workdays or is_workday(pick.falls_on, pattern.workdays)})
    )


def week_of(day: date, week_start: int) -> tuple[int, int, int]:
    """The year that holds most of this day's week, and the week's number from that year's start and from its end."""
    middle = day + timedelta(days=3 - (day.weekday() - week_start) % 7)
    days_gone, days_left = (middle - date(middle.year, 1, 1)).days, (date(middle.year, 12, 31) - middle).days
    return middle.year, days_gone // 7 + 1, -(days_left // 7 + 1)


def _gregorian_picks(pattern: Pattern, year: int) -> Iterator[Pick]:
    for day in _dateutil_days(pattern, year):
        if not pattern.week_numbers or set(week_of(day, pattern.week_start)[1:]) & set(pattern.week_numbers):
            yield Pick(day, day)
    if pattern.skip != "OMIT" and max(pattern.month_days, default=0) > _SHORTEST_MONTH and not pattern.weekdays:
        for number in [month.number for month in pattern.months] or range(1, 13):
            length = calendar.monthrange(year, number)[1]
            if max(pattern.month_days) > length:
                yield _in_place_of_missing_day(date(year, number, length), pattern.skip)


def _dateutil_days(pattern: Pattern, year: int) -> Iterator[date]:
    weekdays = pattern.weekdays or [Weekday(number) for number in range(7)]
    most_in_a_period = 5 if pattern.months else 53
    # dateutil intersects plain and numbered weekdays where the standard unites them, so each kind is asked apart.
    plain = [rrule.weekday(day.number) for day in weekdays if not day.nth]
    numbered = [rrule.weekday(day.number, day.nth) for day in weekdays if 0 < abs(day.nth) <= most_in_a_period]
    for kind in filter(None, (plain, numbered)):
        found = rrule.rrule(
            rrule.YEARLY,
            dtstart=datetime(year, 1, 1),  # noqa: DTZ001
            interval=_ONE_PERIOD_ONLY,
            bymonth=[month.number for month in pattern.months] or None,
            bymonthday=pattern.month_days or None,
            byyearday=pattern.year_days or None,
            byweekday=kind,
        )
        yield from (moment.date() for moment in found)


def _lunar_picks(pattern: Pattern, year: int) -> Iterator[Pick]:
    weekdays = {weekday.number for weekday in pattern.weekdays}
    for month in _lunar_months(pattern, year):
        for wanted in pattern.month_days or range(1, month.length + 1):
            number = wanted if wanted > 0 else month.length + 1 + wanted
            if 1 <= number <= month.length:
                if not weekdays or month.day(number).weekday() in weekdays:
                    yield Pick(month.day(number), month.day(number))
            elif number == month.length + 1 <= 30 and pattern.skip != "OMIT":
                yield _in_place_of_missing_day(month.day(month.length), pattern.skip)


def _lunar_months(pattern: Pattern, year: int) -> list[LunarMonth]:
    months = {Month(month.number, month.leap): month for month in lunar_months(year)}
    if not pattern.months:
        return list(months.values())
    stand_in = {"BACKWARD": 0, "FORWARD": 1}.get(pattern.skip)
    wanted = (
        month if month in months or stand_in is None else Month(min(month.number + stand_in, 12))
        for month in pattern.months
    )
    return [months[month] for month in wanted if month in months]


def _in_place_of_missing_day(last_day: date, skip: str) -> Pick:
    return Pick(last_day, last_day + DAY if skip == "FORWARD" else last_day)
