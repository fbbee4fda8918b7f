"""Finds the past dates that a question names, such as "in March", "7 May 2031" or "上周"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dateutil.relativedelta import relativedelta

from amaya_site.times import instant

YEARS_BACK = 10  # A date with no year may mean any of these.

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_CHINESE_MONTHS = "一 二 三 四 五 六 七 八 九 十 十一 十二".split()  # noqa: SIM905
_MONTH_NUMBERS = {name: n for names in (_MONTHS, _CHINESE_MONTHS) for n, name in enumerate(names, start=1)}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12, "春": 3, "夏": 6, "秋": 9, "冬": 12}
_YEARS_AGO = {"this": 0, "今": 0, "last": 1, "去": 1, "前": 2}

_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b"
_AND_YEAR = rf"(?:,? ?(?:of )?(?:{_YEAR}|(?P<ago>this|last) year))?"
_CHINESE_YEAR = rf"(?:{_YEAR}|(?P<ago>[今去前]))年"
_CALENDAR = [
    rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
    rf"\b{_DAY} (?:of )?{_MONTH}{_AND_YEAR}",
    rf"\b{_MONTH} {_DAY}{_AND_YEAR}",
    rf"\b(?!may (?:i|we|you|he|she|they|be|have)\b){_MONTH}{_AND_YEAR}",
    rf"\b(?:in|last|this|the|during) (?P<season>spring|summer|autumn|fall|winter)\b{_AND_YEAR}",
    rf"(?:{_CHINESE_YEAR})?(?P<month>1[0-2]|\d|十[一二]|[一二三四五六七八九十])月份?(?:(?P<day>\d\d?)[日号])?",
    rf"(?:{_CHINESE_YEAR})?(?P<season>[春夏秋冬])[天季]",
    rf"\b(?:in|of|during) {_YEAR}|\b(?P<ago>this|last) year\b",
    _CHINESE_YEAR,
]


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime  # The first instant after it.

    @classmethod
    def of_days(cls, first: date | None, last: date | None) -> "Period":
        """Both of the user's days are included. A missing one leaves that side open."""
        return cls(instant(first or date(1900, 1, 1)), instant((last or date(2999, 1, 1)) + timedelta(1)))


def read_periods(question: str, today: date) -> tuple[list[Period], str]:
    """The periods that the question may mean, and its other words."""
    periods: list[Period] = []
    rest = question.lower()
    for pattern in _CALENDAR:
        for match in re.finditer(pattern, rest, re.ASCII):
            periods += _on_the_calendar(match.groupdict(), today)
        rest = re.sub(pattern, " ", rest, flags=re.ASCII)
    for pattern, (first, last) in _near(today).items():
        rest, found = re.subn(pattern, " ", rest)
        periods += [Period.of_days(first, last)] if found else []
    return periods, rest


def _on_the_calendar(parts: dict[str, str | None], today: date) -> Iterator[Period]:
    year, ago, month, day, season = map(parts.get, ("year", "ago", "month", "day", "season"))
    named_year = today.year - _YEARS_AGO[ago] if ago else None
    if year:
        named_year = int(year)
    first_month, months = 1, 12
    if season:
        first_month, months = _SEASONS[season], 3
    elif month:
        first_month, months = int(_MONTH_NUMBERS.get(month, month)), 1
    length = relativedelta(days=1) if day else relativedelta(months=months)
    for each_year in [named_year] if named_year else range(today.year, today.year - YEARS_BACK, -1):
        with suppress(ValueError):  # There is no such day in this year.
            first = date(each_year, first_month, int(day or 1))
            if named_year or first <= today:
                yield Period(instant(first), instant(first + length))


def _near(today: date) -> dict[str, tuple[date, date]]:
    day = timedelta(days=1)
    monday, first = today - today.weekday() * day, today.replace(day=1)
    return {
        "day before yesterday|前天": (today - 2 * day, today - 2 * day),
        "yesterday|last night|昨天|昨晚": (today - day, today - day),
        "today|this morning|今天|今早": (today, today),
        "last week(?:end)?|上个?(?:周|星期)": (monday - 7 * day, monday - day),
        "this week|[这本]个?(?:周|星期)": (monday, today),
        "last month|上个?月": ((first - day).replace(day=1), first - day),
        "this month|[这本]个?月": (first, today),
    }
