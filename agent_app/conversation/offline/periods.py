"""Finds a span of past days in a few words: "last month", "2031-01-01 2031-03-01", 上周."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta
from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput

_YEARS = range(1900, 2201)
_UNITS = {"day": "[天日]", "week": "个?(?:周|星期|礼拜)", "month": "个?月", "year": "年"}
_STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "year": relativedelta(years=1),
}
# A unit of the calendar, and how many of them ago.
_NAMED = {
    r"\b(?:the )?day before yesterday\b|前天": ("day", 2),
    r"\btoday\b|今[天日]": ("day", 0),
    r"\byesterday\b|昨[天日]": ("day", 1),
    rf"\bthis week\b|[这本]{_UNITS['week']}": ("week", 0),
    rf"\blast week\b|上{_UNITS['week']}": ("week", 1),
    r"\bthis month\b|[这本]个?月": ("month", 0),
    r"\blast month\b|上个?月": ("month", 1),
    r"\bthis year\b|今年": ("year", 0),
    r"\blast year\b|去年": ("year", 1),
}
_CHINESE_COUNTS = dict(zip("一二三四五六七八九十", range(1, 11), strict=True)) | {"两": 2, "三十": 30}
_COUNT = rf"\d{{1,4}}|三十|[{''.join(_CHINESE_COUNTS)}]"
_DATE = re.compile(
    r"(?:(?P<since>\bsince )|\b(?:from|to|until|between|and|on|in) |[从到至~–]|\.\.|- )?\s*(?<![\d/-])"
    r"(?:(?P<year>\d{4})(?:[-/]|年)(?P<month>\d\d?)(?:[-/月](?P<day>\d\d?)[日号]?|月)?"
    r"|(?P<bare_month>\d\d?)月(?:(?P<bare_day>\d\d?)[日号]?)?)(?!\d)(?P<onwards>以来|至今)?",
    re.IGNORECASE,
)
_EVER = re.compile(r"(?:^|\s)(?:all(?: time)?|ever)$|全部$", re.IGNORECASE)


@dataclass(frozen=True)
class Period:
    first: date | None  # None for as far back as there are records.
    last: date  # Included.


def read_period(text: str, *, today: date) -> tuple[Period | None, str]:
    """The period, if the text names one, and the rest of the text."""
    if dates := list(_DATE.finditer(text)):
        first, last = _days_of(dates[0], today)[0], _days_of(dates[-1], today)[1]
        if dates[-1]["since"] or dates[-1]["onwards"]:
            last = today
        if last < first:
            raise InvalidInput(_("The end comes before the start."))
        return Period(first, last), _DATE.sub(" ", text).strip()
    for pattern, (unit, ago) in _NAMED.items():
        if match := re.search(pattern, text, re.IGNORECASE):
            first = _start_of(unit, today) - _STEPS[unit] * ago
            return Period(first, min(first + _STEPS[unit] - _STEPS["day"], today)), _without(match)
    for unit, chinese in _UNITS.items():
        pattern = rf"\b(?:the )?(?:last|past) (?:(\d{{1,4}}) )?{unit}s?\b|(?:最近|过去|近)\s*({_COUNT})\s*{chinese}"
        if match := re.search(pattern, text, re.IGNORECASE):
            word = match[1] or match[2] or "1"
            count = max(_CHINESE_COUNTS.get(word) or int(word), 1)
            is_too_far = unit == "year" and today.year - count not in _YEARS
            first_day = None if is_too_far else today - _STEPS[unit] * count + _STEPS["day"]
            return Period(first_day if first_day and first_day.year in _YEARS else None, today), _without(match)
    if match := _EVER.search(text):
        return Period(None, today), _without(match)
    return None, text


def _days_of(match: re.Match[str], today: date) -> tuple[date, date]:
    """The first and last of a day or a month. With no year, it is the latest that has begun."""
    month, day = int(match["month"] or match["bare_month"]), match["day"] or match["bare_day"]
    year = int(match["year"] or today.year - (month > today.month))
    with suppress(ValueError):
        if year in _YEARS:
            first = date(year, month, int(day or 1))
            return first, first if day else first + _STEPS["month"] - _STEPS["day"]
    raise InvalidInput(_("I cannot read “%(text)s” as a date.") % {"text": match[0].strip()})


def _start_of(unit: str, day: date) -> date:
    monday = day - _STEPS["day"] * day.weekday()
    return {"day": day, "week": monday, "month": day.replace(day=1), "year": day.replace(month=1, day=1)}[unit]


def _without(match: re.Match[str]) -> str:
    return f"{match.string[: match.start()]} {match.string[match.end() :]}".strip()
