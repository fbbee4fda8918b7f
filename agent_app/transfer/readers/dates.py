"""Reads a date with its year in any usual spelling, and never guesses whether 03/04 is in March."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from amaya_site.errors import InvalidInput
from amaya_site.times import When
from tasks_app.services.timing import check_year

_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,2})(?: ?[日号])?")
_CHINESE_CLOCK = re.compile(r"(上午|下午) ?([\d:]+)")
_SERIAL = re.compile(r"[2-7]\d{4}([.,]\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001
# Whatever differs between the readings with these two defaults was not in the text.
_DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))  # noqa: DTZ001


class DateOrder(models.TextChoices):
    DAY_FIRST = "day-first", gettext_lazy("Day first (31/12)")
    MONTH_FIRST = "month-first", gettext_lazy("Month first (12/31)")


class AmbiguousDate(InvalidInput):
    """The file can be read once the user names a DateOrder."""


def date_order_of(cells: Iterable[tuple[int, str]], *, given: str) -> str:
    """The order that a file's dates are in, from (line, text) pairs. One date that can only be read one way decides."""
    if given:
        return given
    orders, doubt = set(), None
    for line, text in cells:
        if found := _YEAR_LAST.search(_YEAR_FIRST.sub("", _tidy(text))):
            first, second = int(found[1]), int(found[3])
            if first > 12 >= second or (found[2] == "." and second <= 12):
                orders.add(DateOrder.DAY_FIRST)
            elif second > 12 >= first:
                orders.add(DateOrder.MONTH_FIRST)
            elif first != second and first <= 12:
                doubt = doubt or {"number": line, "text": found[0]}
    if doubt and len(orders) != 1:
        raise AmbiguousDate(
            _("“%(text)s” on line %(number)d could be day first or month first. Say which, or write it year first.")
            % doubt
        )
    return orders.pop() if len(orders) == 1 else ""


def read_date(text: str, order: str = "") -> When | None:
    """None if the text is not a whole date. A time with no offset is naive. Raises InvalidInput for a wild year."""
    text = _tidy(text)
    if _SERIAL.fullmatch(text):
        moment = _SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        return moment.date() if text.isdigit() else moment
    if when := _parse(_year_first(text, order)) if text else None:
        check_year(when)
    return when


def require_date(text: str, order: str = "") -> When | None:
    """Like `read_date`, but only an empty text is no date."""
    if (when := read_date(text, order)) or not text:
        return when
    raise InvalidInput(_("“%(text)s” is not a date.") % {"text": text[:60]})


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).strip().lstrip("'")
    return _CHINESE_CLOCK.sub(lambda found: f" {found[2]} {'AM' if found[1] == '上午' else 'PM'}", text)


def _year_first(text: str, order: str) -> str:
    if found := _YEAR_FIRST.search(text):
        year, month, day = map(int, found.groups())
    elif found := _YEAR_LAST.search(text):
        month, day, year = int(found[1]), int(found[3]), int(found[4])
        if order == DateOrder.DAY_FIRST or (not order and month > 12):
            day, month = month, day
        year += 2000 if year < 100 else 0
    else:
        return text
    rest = re.sub(r"^(?=\d)", " ", text[found.end() :])
    return f"{text[: found.start()]}{year:04}-{month:02}-{day:02}{rest}"


def _parse(text: str) -> When | None:
    from dateutil import parser

    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if len(text) > len("2031-12-31") else moment.date()
    if _YEAR_FIRST.search(text) and not _is_real_day(text):
        return None  # dateutil would swap the day and the month to make it fit.
    # dateutil reads "GMT+8" as POSIX does, eight hours behind, and passes over a zone's name that it does not know.
    text = re.sub(r"(?:GMT|UTC) ?(?=[+-])", "", text)
    try:
        one, other = (parser.parse(text, default=default, tzinfos=_zone_by_offset) for default in _DEFAULTS)
    except (ValueError, OverflowError, TypeError):
        return None
    if one.date() != other.date():
        return None
    return one if one.hour == other.hour else one.date()


def _is_real_day(text: str) -> bool:
    return all(int(month) <= 12 for _year, month, _day in _YEAR_FIRST.findall(text))


def _zone_by_offset(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(name)
    return offset
