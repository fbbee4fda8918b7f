"""Public holidays and official working days, from the `holidays` package, which is imported on first use.

A `country` is an ISO 3166 code, with or without a subdivision: CN, GB-SCT, CA-ON.
"""

import re
from datetime import date
from functools import lru_cache
from importlib.resources import files
from typing import TYPE_CHECKING

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput

if TYPE_CHECKING:
    from holidays import HolidayBase

# By itself, a country's table has only the days that all its regions and all its employers share.
_USUAL_SUBDIVISION = {"GB": "ENG", "UK": "ENG"}
_OFFICE_CATEGORIES = {
    "CA": ("public", "government"),
    "CH": ("public", "de_facto"),
    "HK": ("public", "optional"),
    "MO": ("public", "optional"),
}


@lru_cache(maxsize=64)
def country_of_zone(zone: str) -> str:
    """Where a time zone is, or nothing for one such as UTC."""
    rows = (line.split("\t") for line in files("tzdata.zoneinfo").joinpath("zone.tab").read_text("utf-8").splitlines())
    return next((row[0] for row in rows if row[2:3] == [zone]), "")


def holidays_in(country: str, year: int, *, language: str = "en") -> dict[date, str]:
    """Days off by name, in Chinese or English where the country's table has that language."""
    table = _table(country, year, "zh_CN" if language.startswith("zh") else "en_US")
    return {day: name for day, name in sorted(table.items()) if day.year == year}


def make_up_days(country: str, year: int) -> list[date]:
    """Weekend days that are worked, to pay for a longer holiday."""
    return sorted(day for day in _table(country, year).weekend_workdays if day.year == year)


def is_workday(day: date, country: str) -> bool:
    table = _table(country, day.year)
    if day.weekday() in table.weekend:
        return day in table.weekend_workdays
    return day not in table


def has_official_table(country: str, year: int) -> bool:
    """China announces each year's days off and make-up days late in the year before; until then they are a guess."""
    return bool(make_up_days(country, year) if country == "CN" else _table(country, year))


def missing_table_note(country: str, years: range) -> str:
    """A warning for the first of `years` with no official table, or nothing."""
    year = next((year for year in years if not has_official_table(country, year)), None)
    if year is None:
        return ""
    return _(
        "There is no official holiday table for %(country)s in %(year)d yet, so only weekends and statutory "
        "holidays count as days off."
    ) % {"country": country, "year": year}


@lru_cache(maxsize=64)
def _table(country: str, year: int, language: str = "en_US") -> "HolidayBase":
    import holidays

    unknown = InvalidInput(
        _("No holidays are known for “%(country)s”. Use a code such as CN or GB-SCT.") % {"country": country}
    )
    # The package looks the code up among all of its attributes, countries or not.
    if not (code := re.fullmatch(r"([A-Z]{2,3})(?:-([A-Z0-9]{1,6}))?", country)):
        raise unknown
    try:
        # The next year's table can name days off and make-up days in this December.
        return holidays.country_holidays(
            code[1],
            subdiv=code[2] or _USUAL_SUBDIVISION.get(code[1]),
            categories=_OFFICE_CATEGORIES.get(country),
            years=(year, year + 1),
            expand=False,
            language=language,
        )
    except (NotImplementedError, TypeError):
        raise unknown from None
