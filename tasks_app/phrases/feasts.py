"""Festivals that both languages name, and those whose day must be worked out each year."""

from datetime import timedelta
from functools import cache

from dateutil.easter import easter

from tasks_app.lunar import solar_term
from tasks_app.phrases.parts import LAST, SUNDAY, THURSDAY, Length, Parts


def solar(month: int, day: int) -> Parts:
    return Parts(month=month, days=(day,))


def lunar(month: int, day: int) -> Parts:
    return Parts(month=month, days=(day,), lunar=True)


def nth_weekday(month: int, nth: int, weekday: int) -> Parts:
    return Parts(month=month, nth=nth, weekdays=(weekday,))


def from_easter(days: int) -> Parts:
    return Parts(feast=lambda year: easter(year) + timedelta(days=days))


@cache
def term(name: str) -> Parts:
    return Parts(feast=lambda year: solar_term(year, name))


EASTER = from_easter(0)
MOTHERS_DAY = nth_weekday(5, 2, SUNDAY)
FATHERS_DAY = nth_weekday(6, 3, SUNDAY)
THANKSGIVING = nth_weekday(11, 4, THURSDAY)
BLACK_FRIDAY = Parts(**THANKSGIVING.given, shift=Length(days=1))
CYBER_MONDAY = Parts(**THANKSGIVING.given, shift=Length(days=4))
LUNAR_NEW_YEARS_EVE = lunar(12, LAST)
