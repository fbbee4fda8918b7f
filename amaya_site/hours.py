"""Hours by weekday, as stored and as typed: {"tue": ["09:00-12:00", "13:00-17:00"]}. A day left out is off."""

import json
import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import groupby, pairwise

from django.core.exceptions import ValidationError
from django.utils.dates import WEEKDAYS, WEEKDAYS_ABBR
from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from amaya_site.text import one_line

WeeklyHours = dict[str, list[str]]

DAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_FULL_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = (
    {name[:size]: number for number, name in enumerate(_FULL_NAMES) for size in range(3, len(name) + 1)}
    | {word + day: number for word in ("周", "星期", "礼拜") for number, day in enumerate("一二三四五六日")}
    | dict.fromkeys(("周天", "星期天", "礼拜天"), 6)
)
_GROUPS = {
    **dict.fromkeys(("weekdays", "工作日"), "mon-fri"),
    **dict.fromkeys(("weekend", "weekends", "周末"), "sat-sun"),
    **dict.fromkeys(("daily", "每天"), "mon-sun"),
}
_TO = r"\s*(?:[-–—~～到至]|\bto\b)\s*"
_COMMA = r"\s*[,，、]\s*"
_CLOCK = r"(\d{1,2})(?:[:：点]([0-5]\d)分?|点(半)?)? ?(am|pm)?"


def hours_read(value: object) -> WeeklyHours:
    """In the stored form, from a mapping or from text such as "mon-fri 9-12, 13-17; sat 10-14"."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if isinstance(value, str):
        parts = [part for part in re.split(r"[;；\n]", value) if part.strip()]
        pairs = [(days := re.split(r"\d", part)[0], part.removeprefix(days)) for part in parts]
        if not all(stretches for _days, stretches in pairs):
            raise _unreadable(value)
    elif isinstance(value, dict):
        pairs = list(value.items())
    else:
        raise _unreadable(value)
    found: dict[int, list[tuple[int, int]]] = {}
    for days, stretches in pairs:
        listed = stretches if isinstance(stretches, list) else re.split(_COMMA, str(stretches or "").strip())
        for day in _days(str(days)):
            found.setdefault(day, []).extend(_minutes(str(text)) for text in listed if text)
    for day, own in found.items():
        for one, other in pairwise(sorted(own)):
            if other[0] < one[1]:
                details = {"day": WEEKDAYS[day], "one": _text(one), "other": _text(other)}
                raise InvalidInput(_("On %(day)s, %(one)s overlaps %(other)s.") % details)
    return {DAYS[day]: [_text(one) for one in sorted(own)] for day, own in sorted(found.items()) if own}


def validate_hours(value: object) -> None:
    try:
        if hours_read(value) != value:
            raise _unreadable(value)
    except InvalidInput as error:
        raise ValidationError(str(error)) from None


def hours_on(hours: WeeklyHours, day: date) -> list[tuple[datetime, datetime]]:
    """As wall-clock times."""
    midnight = datetime(day.year, day.month, day.day)  # noqa: DTZ001
    stretches = map(_minutes, hours.get(DAYS[day.weekday()], []))
    return [(midnight + timedelta(minutes=start), midnight + timedelta(minutes=end)) for start, end in stretches]


def hours_between(hours: WeeklyHours, start: time | None, end: time | None) -> WeeklyHours:
    """The same days and breaks, with each day starting or ending at another time."""
    moved = {}
    for day, texts in hours.items():
        own = list(map(_minutes, texts))
        first = own[0][0] if start is None else start.hour * 60 + start.minute
        last = own[-1][1] if end is None else end.hour * 60 + end.minute
        inside = [one for one in own if one[1] > first and one[0] < last] or [(first, last)]
        edges = [first, *[edge for one in inside for edge in one][1:-1], last]
        moved[day] = [_text(one) for one in zip(edges[::2], edges[1::2], strict=True)]
    return hours_read(moved)


def hours_text(hours: WeeklyHours) -> str:
    """In the user's language, and in a form that `hours_read` takes back."""
    parts = []
    for stretches, run in groupby(range(len(DAYS)), key=lambda day: hours.get(DAYS[day])):
        if stretches:
            first, *others = (str(WEEKDAYS_ABBR[day]) for day in run)
            parts.append(f"{'–'.join([first, *others[-1:]])} {', '.join(stretches).replace('-', '–')}")
    return "; ".join(parts)


def _days(text: str) -> list[int]:
    days: list[int] = []
    for part in re.split(_COMMA, text.strip(" :：\r").lower()):
        names = re.split(_TO, _GROUPS.get(part, part))
        if len(names) > 2 or not all(name in _NUMBERS for name in names):
            raise InvalidInput(_("“%(text)s” is not a weekday such as mon, or mon-fri.") % {"text": _shown(part)})
        first, last = _NUMBERS[names[0]], _NUMBERS[names[-1]]
        days += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    return days


def _minutes(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(_CLOCK + _TO + _CLOCK, text.strip().lower())):
        raise _unreadable(text)
    start, end = _clock_minutes(*match.groups()[:4]), _clock_minutes(*match.groups()[4:])
    if match[8] == "pm" and not match[4] and start + 12 * 60 < end:  # In "1-5pm", both are in the afternoon.
        start += 12 * 60
    if start and not end:
        end = 24 * 60
    if max(start, end) > 24 * 60:
        raise _unreadable(text)
    if start >= end:
        problem = _("%(hours)s must start before it ends. Use the 24-hour clock, and split a night at 24:00.")
        raise InvalidInput(problem % {"hours": _text((start, end))})
    return start, end


def _clock_minutes(hour: str, minute: str | None, half: str | None, half_day: str | None) -> int:
    hours = int(hour)
    if half_day and hours <= 12:
        hours = hours % 12 + (12 if half_day == "pm" else 0)
    return hours * 60 + (30 if half else int(minute or 0))


def _text(stretch: tuple[int, int]) -> str:
    return "-".join(f"{minutes // 60:02}:{minutes % 60:02}" for minutes in stretch)


def _shown(value: object) -> str:
    return one_line(str(value))[:60]


def _unreadable(value: object) -> InvalidInput:
    problem = _("I cannot read “%(text)s” as hours. Write them like mon-fri 09:00-12:00, 13:00-17:00.")
    return InvalidInput(problem % {"text": _shown(value)})
