"""Where the parser is sure of the time that the user asked for, a model's arithmetic does not overrule it."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from agent_app.conversation.offline.creating import read_request
from agent_app.toolkit.arguments import parse_moment
from amaya_site.times import When, instant

_CREATIONS = ("add_schedule_item", "create_task")
_UPDATES = ("update_schedule_item", "update_task")
_TOLERANCE = timedelta(minutes=2)
# With one of these left over, the time that was read may not be the time that is meant.
_QUALIFIES = re.compile(
    r"\d|\b(?:before|after|ahead|earl\w+|later?|prior|again|then|not|unless|if|time|utc|gmt|[ecmp][sd]?t)\b|"
    r"[前后再不点\n]|时间|时区|如果",
    re.IGNORECASE | re.ASCII,
)

# With one of these left over, the time that was read may be the old one: "put off by a week my call on Friday at 4".
_OTHER_TIME = re.compile(
    r"day\b|tomorrow|tonight|week|month|hour|minute|\bfrom\b|[天周月从]|星期|礼拜|分钟", re.IGNORECASE
)


def drops_the_repeat(name: str, given: Mapping[str, Any], *, said: str, sent_at: datetime) -> bool:
    """Whether a reminder that was asked for "every day" would ring once."""
    if name not in _CREATIONS or "\n" in said or given.get("recurrence_rule") or given.get("nag_every_minutes"):
        return False
    reading = read_request(said, sent_at)
    return reading.intent == "reminder" and bool(reading.at and reading.recurrence_rule)


def corrected_time(name: str, given: Mapping[str, Any], *, said: str, sent_at: datetime) -> dict[str, Any] | None:
    """The arguments with the user's own time, if the model gave another for the one thing that was asked for."""
    if name not in _CREATIONS + _UPDATES or "\n" in said or given.get("timezone"):
        return None
    if name in _UPDATES:
        return _corrected_move(given, said, sent_at)
    reading = read_request(said, sent_at)
    if not (reading.intent and reading.at) or _QUALIFIES.search(reading.rest):
        return None
    if reading.recurrence_rule and name == "add_schedule_item":  # It may be for the first time only.
        return None
    try:
        times = _times(given)
    except (ValueError, TypeError, OverflowError):
        return None
    meant = list(filter(None, [reading.at, reading.alternative]))
    repeats = bool(reading.recurrence_rule)
    if not times or any(_agrees(at, one, repeats) for _field, at in times for one in meant):
        return None
    field, wrong = times[-1] if reading.intent == "reminder" else times[0]
    if reading.intent == "reminder" and field in ("due_at", "start_at"):  # The time read may be a notice before it.
        return None
    right = reading.at
    if isinstance(wrong, datetime) and not isinstance(right, datetime):
        right = datetime.combine(right, timezone.localtime(wrong).time())
    changes: dict[str, Any] = {field: right.isoformat()} | ({"in_minutes": None} if field == "at" else {})
    if field == "start_at" and given.get("end_at"):
        end = reading.end_at or instant(right) + (instant(parse_moment(given["end_at"])) - instant(wrong))
        changes["end_at"] = end.isoformat()
    return dict(given) | changes


def _corrected_move(given: Mapping[str, Any], said: str, sent_at: datetime) -> dict[str, Any] | None:
    """Only where the message ends in a day and an hour, and the model wrote that hour with another day or zone."""
    reading = read_request(said, sent_at)
    fields = [field for field in ("at", "start_at", "due_at") if given.get(field)]
    if len(fields) != 1 or given.get("end_at") or not isinstance(reading.at, datetime):
        return None
    is_last = reading.rest[-2:] not in said.rstrip(" .。!！?？")[-2:]
    if reading.alternative or reading.recurrence_rule or _QUALIFIES.search(reading.rest) or not is_last:
        return None
    if _OTHER_TIME.search(reading.rest) or not _OTHER_TIME.search(said):  # An hour alone keeps the old day.
        return None
    written, right = str(given[fields[0]]), reading.at.isoformat()
    if written[11:16] != right[11:16] or written in (right, right[:16], right[:19]):
        return None
    return dict(given) | {fields[0]: right}


def _times(given: Mapping[str, Any]) -> list[tuple[str, When]]:
    times: list[tuple[str, When]] = []
    if given.get("in_minutes") and not given.get("at"):
        times.append(("at", timezone.now() + timedelta(minutes=float(given["in_minutes"]))))
    if given.get("end_at"):
        parse_moment(given["end_at"])
    for field in ("at", "start_at", "due_at", "remind_at"):
        values = value if isinstance(value := given.get(field), list) else [value]
        times += [(field, parse_moment(one)) for one in values if one]
    return times


def _agrees(at: When, meant: When, repeats: bool) -> bool:
    first, second = timezone.localtime(instant(at)), timezone.localtime(instant(meant))
    if not isinstance(meant, datetime):
        return repeats or first.date() == second.date()
    return first.time() == second.time() if repeats else abs(first - second) <= _TOLERANCE
