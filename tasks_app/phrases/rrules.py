"""From parts to the fields of an RFC 5545 rule."""

from datetime import date, timedelta
from itertools import product

from tasks_app.phrases.ambiguity import Impossible, UnknownRepeat
from tasks_app.phrases.days import matching_days
from tasks_app.phrases.parts import Parts
from tasks_app.recurrence import parse_rule
from tasks_app.recurrence.rules import WEEKDAY_CODES

HOUR = timedelta(hours=1)
_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}

Fields = dict[str, object]


def rule_text(fields: Fields) -> str:
    """Leaves out empty fields. Raises `InvalidInput` for a rule that cannot be."""
    joined = {name: ",".join(map(str, value)) if isinstance(value, tuple) else value for name, value in fields.items()}
    return parse_rule(";".join(f"{name}={value}" for name, value in joined.items() if value)).text


def day_fields(parts: Parts) -> Fields:
    unit = parts.every or "day"
    if parts.official_workdays:
        if parts.interval or parts.days:
            raise UnknownRepeat
        return {"FREQ": "DAILY", "X-WORKDAYS": "CN"}
    if unit == "day" and parts.weekdays and len(parts.weekdays) > 1 and not parts.interval:
        unit = "week"
    if unit == "week" and parts.nth:
        unit = "month"
    _require_fit(parts, unit)
    weekdays = tuple(WEEKDAY_CODES[day] for day in parts.weekdays or ())
    is_one_weekday = len(weekdays) == 1
    nths = (parts.nth, *(parts.other_nths or ())) if parts.nth else ()
    return {
        "RSCALE": "CHINESE" if parts.lunar else None,
        "FREQ": _FREQUENCIES[unit],
        "BYMONTH": f"{parts.month}L" if parts.leap_month else parts.month,
        "BYMONTHDAY": parts.days,
        "BYDAY": tuple(f"{nth}{weekdays[0]}" for nth in nths) if nths and is_one_weekday else weekdays,
        "BYSETPOS": None if is_one_weekday else nths,
    }


def _require_fit(parts: Parts, unit: str) -> None:
    """A day of the month says nothing about a daily repeat, and a yearly one needs a whole date or none."""
    picks_day = bool(parts.days or parts.nth)
    fits = {
        "day": not picks_day and not parts.weekdays,
        "week": not picks_day,
        "month": picks_day or not parts.weekdays,
        "year": bool(parts.month) == picks_day and (picks_day or not parts.weekdays),
    }
    if not fits[unit]:
        raise UnknownRepeat
    if not parts.lunar and parts.days and not any(matching_days(Parts(month=parts.month, days=parts.days), date.min)):
        raise Impossible


def hour_fields(times: list[timedelta], *, is_daily: bool = False) -> Fields:
    """A rule crosses its hours with its minutes. Only a daily one can then pick "8:00 and 20:30" from the four."""
    if len(times) < 2:
        return {}
    hours = sorted({time // HOUR for time in times})
    minutes = sorted({time.seconds // 60 % 60 for time in times})
    wanted = {divmod(time.seconds // 60, 60) for time in times}
    picks = tuple(position for position, clock in enumerate(product(hours, minutes), 1) if clock in wanted)
    is_whole = len(picks) == len(hours) * len(minutes)
    if len(picks) != len(times) or hours[-1] > 23 or not (is_whole or is_daily):
        raise UnknownRepeat
    return {"BYHOUR": tuple(hours), "BYMINUTE": tuple(minutes)} | ({} if is_whole else {"BYSETPOS": picks})
