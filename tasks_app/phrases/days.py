"""From parts to days. Some parts say where to look ("next month"), and others what to look for ("the 5th")."""

from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from dateutil.relativedelta import relativedelta

from amaya_site.times import DAY
from tasks_app.lunar import lunar_months, solar_to_lunar
from tasks_app.phrases.ambiguity import Impossible, NeedsDay, WrongWeekday
from tasks_app.phrases.parts import LAST, Length, Parts

YEARS_SEARCHED = 9  # Reaches the next 29 February from any day.


def moved(day: date, length: Length) -> date:
    return day + relativedelta(months=length.months, days=length.days)


def matching_days(parts: Parts, today: date) -> Iterator[date]:
    """The days that fit, in order. They start from today unless the parts name a stretch of their own."""
    first, last = stretch(parts, today) or (today, today + relativedelta(years=YEARS_SEARCHED))
    if parts.feast:
        days: Iterator[date] = filter(None, map(parts.feast, range(first.year, last.year + 1)))
    elif year := _lunar_year(parts, today):
        return _lunar_days(parts, range(year, year + 1))
    elif parts.lunar:
        days = _lunar_days(parts, range(first.year - 1, last.year + 1))
    else:
        days = _solar_days(parts, first, last)
    days = (day for day in days if first <= day <= last)
    if parts.weekdays and not parts.nth and (parts.days or parts.days_ahead is not None):
        return _on_stated_weekday(parts, days)
    return (day for day in days if _has_weekday(parts, day))


def stretch(parts: Parts, today: date) -> tuple[date, date] | None:
    """The first and last day of the week, month or year named, or of the overlap if there are several."""
    found = list(_stretches(parts, today))
    return (max(first for first, _ in found), min(last for _, last in found)) if found else None


def require_one_day(parts: Parts) -> None:
    """Raises `NeedsDay` for "next week", "in March" or "Monday and Friday"."""
    if (len(parts.weekdays or ()) > 1 and not parts.nth) or len(parts.days or ()) > 1:
        raise NeedsDay
    if parts.days_ahead is not None or parts.offset or parts.feast:
        return
    if parts.month is not None and not 1 <= parts.month <= 12:
        raise Impossible
    is_year = parts.year or parts.years_ahead is not None
    is_month = parts.month or parts.months_ahead is not None
    if is_year and not is_month:
        raise NeedsDay
    if is_month and not (parts.days or parts.nth):
        raise NeedsDay
    if parts.weeks_ahead is not None and not (parts.weekdays or parts.days):
        raise NeedsDay


def _stretches(parts: Parts, today: date) -> Iterator[tuple[date, date]]:
    if parts.days_ahead is not None:
        day = today + parts.days_ahead * DAY
        yield day, day
    if parts.offset:
        day = moved(today, parts.offset)
        if parts.weekdays:  # "Monday, two weeks from now".
            yield _week_of(day)
        else:
            yield _month_of(day) if parts.days and parts.offset.months else (day, day)
    if parts.weeks_ahead is not None:
        yield _week_of(today + timedelta(weeks=parts.weeks_ahead))
    if parts.months_ahead is not None:
        yield _month_of(today + relativedelta(months=parts.months_ahead))
    if parts.years_ahead is not None:
        yield date(today.year + parts.years_ahead, 1, 1), date(today.year + parts.years_ahead, 12, 31)
    if parts.year is not None:
        yield date(parts.year, 1, 1), date(parts.year, 12, 31)


def _week_of(day: date) -> tuple[date, date]:
    monday = day - day.weekday() * DAY
    return monday, monday + 6 * DAY


def _month_of(day: date) -> tuple[date, date]:
    return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])


def _solar_days(parts: Parts, first: date, last: date) -> Iterator[date]:
    for months in range(first.year * 12 + first.month - 1, last.year * 12 + last.month):
        year, month = months // 12, months % 12 + 1
        if parts.month in (None, month):
            yield from _days_of_month(parts, year, month)


def _days_of_month(parts: Parts, year: int, month: int) -> list[date]:
    length = monthrange(year, month)[1]
    numbers = sorted(length if day == LAST else day for day in parts.days) if parts.days else range(1, length + 1)
    days = [date(year, month, number) for number in numbers if 1 <= number <= length]
    if not parts.nth:
        return days
    days = [day for day in days if _has_weekday(parts, day)]
    return days[-1:] if parts.nth == LAST else days[parts.nth - 1 : parts.nth]


def _lunar_year(parts: Parts, today: date) -> int | None:
    """The last lunar months run into the next solar year. 2027年除夕, though, is the eve of 2027's New Year."""
    if not parts.lunar or (parts.month or 0) < 11 or (parts.days == (LAST,) and parts.years_ahead != 0):
        return None
    return parts.year if parts.years_ahead is None else solar_to_lunar(today).year + parts.years_ahead


def _lunar_days(parts: Parts, years: range) -> Iterator[date]:
    for month in (month for year in years for month in lunar_months(year)):
        if parts.month is None or (month.number, month.leap) == (parts.month, bool(parts.leap_month)):
            numbers = (month.length if day == LAST else day for day in parts.days or ())
            yield from (month.day(number) for number in numbers if 1 <= number <= month.length)


def _on_stated_weekday(parts: Parts, days: Iterator[date]) -> Iterator[date]:
    """A weekday beside a date checks it. Searching on until they agree would turn a slip into a far-off day."""
    near = list(islice(days, 1 if parts.month else 2))
    agreeing = [day for day in near if _has_weekday(parts, day)]
    if near and not agreeing:
        raise WrongWeekday
    return iter(agreeing)


def _has_weekday(parts: Parts, day: date) -> bool:
    return not parts.weekdays or day.weekday() in parts.weekdays
