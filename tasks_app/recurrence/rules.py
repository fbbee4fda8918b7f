"""Reads a repeat rule as calendars write it, and refuses one that cannot be right."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from amaya_site.text import one_line, shorten

MAX_RULE_CHARS = 2000
MAX_COUNT = 10_000
WEEKDAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")

# Each numeric part's range. Where it runs below zero, it counts from the end and has no zero.
_RANGES = {
    "INTERVAL": (1, 100_000),
    "COUNT": (1, MAX_COUNT),
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
}
_OWN_PARTS = ("X-WORKDAYS", "X-FROM", "X-AS-NEEDED", "X-CYCLE", "X-CYCLE-START")
_PARTS = {*_RANGES, *_OWN_PARTS, "FREQ", "UNTIL", "BYDAY", "BYMONTH", "WKST", "RSCALE", "SKIP"}


class Frequency(StrEnum):
    YEARLY = "YEARLY"
    MONTHLY = "MONTHLY"
    WEEKLY = "WEEKLY"
    DAILY = "DAILY"
    HOURLY = "HOURLY"
    MINUTELY = "MINUTELY"


class Weekday(NamedTuple):
    number: int  # Monday is 0.
    nth: int = 0  # 0 is every one, and -1 the last.


class Month(NamedTuple):
    number: int
    leap: bool = False


class Cycle(NamedTuple):
    days_on: int
    days_off: int
    first_day: date | None  # Else the series' own.

    def is_on(self, day: date, *, start: date) -> bool:
        return (day - (self.first_day or start)).days % (self.days_on + self.days_off) < self.days_on


@dataclass(frozen=True)
class Rule:
    text: str
    frequency: Frequency
    interval: int
    count: int | None
    until: date | datetime | None
    months: tuple[Month, ...]
    week_numbers: tuple[int, ...]
    year_days: tuple[int, ...]
    month_days: tuple[int, ...]
    weekdays: tuple[Weekday, ...]
    hours: tuple[int, ...]
    minutes: tuple[int, ...]
    seconds: tuple[int, ...]
    positions: tuple[int, ...]
    week_start: int
    is_lunar: bool
    skip: str  # What a day that a month lacks becomes: OMIT, BACKWARD, FORWARD, or empty for the usual.
    workdays: str  # A country code.
    from_completion: bool = False
    as_needed: bool = False
    cycle: Cycle | None = None

    @property
    def is_within_a_day(self) -> bool:
        return self.frequency in (Frequency.HOURLY, Frequency.MINUTELY)


@lru_cache(maxsize=1024)
def parse_rule(text: str) -> Rule:
    """Raises InvalidInput with the reason. `Rule.text` is the rule tidied: upper case, with no prefix or spaces."""
    parts = _split(text)
    if parts.get("FREQ") == "SECONDLY" or len(_numbers(parts, "BYSECOND")) > 1:
        raise InvalidInput(_("A task cannot repeat more often than once a minute."))
    if "FREQ" not in parts:
        raise InvalidInput(_("The repeat rule needs a FREQ, as in FREQ=WEEKLY;BYDAY=MO."))
    rule = Rule(
        text=";".join(f"{name}={value}" for name, value in parts.items()),
        frequency=Frequency(_choice(parts, "FREQ", tuple(Frequency))),
        interval=_number(parts, "INTERVAL") or 1,
        count=_number(parts, "COUNT"),
        until=_until(parts["UNTIL"]) if "UNTIL" in parts else None,
        months=tuple(sorted({_month(value) for value in _values(parts, "BYMONTH")})),
        week_numbers=_numbers(parts, "BYWEEKNO"),
        year_days=_numbers(parts, "BYYEARDAY"),
        month_days=_numbers(parts, "BYMONTHDAY"),
        weekdays=tuple(sorted({_weekday(value) for value in _values(parts, "BYDAY")})),
        hours=_numbers(parts, "BYHOUR"),
        minutes=_numbers(parts, "BYMINUTE"),
        seconds=_numbers(parts, "BYSECOND"),
        positions=_numbers(parts, "BYSETPOS"),
        week_start=WEEKDAY_CODES.index(_choice(parts, "WKST", WEEKDAY_CODES) or "MO"),
        is_lunar=_choice(parts, "RSCALE", ("GREGORIAN", "CHINESE")) == "CHINESE",
        skip=_choice(parts, "SKIP", ("OMIT", "BACKWARD", "FORWARD")),
        workdays=parts.get("X-WORKDAYS", ""),
        from_completion=bool(_choice(parts, "X-FROM", ("COMPLETION",))),
        as_needed=bool(_choice(parts, "X-AS-NEEDED", ("TRUE",))),
        cycle=_cycle(parts),
    )
    _check_combination(rule)
    return rule


def calendar_rule(text: str, *, start: date) -> str:
    """A rule from another calendar, marked so that it skips a month without its day, as it did there."""
    rule = parse_rule(text)
    could_miss = rule.frequency in (Frequency.MONTHLY, Frequency.YEARLY) and max(rule.month_days or [start.day]) > 28
    could_miss = could_miss and not rule.from_completion
    return f"{rule.text};SKIP=OMIT" if could_miss and not rule.skip and not rule.is_lunar else rule.text


def _split(text: str) -> dict[str, str]:
    if len(text) > MAX_RULE_CHARS:
        raise InvalidInput(_("The repeat rule is longer than %(limit)d characters.") % {"limit": MAX_RULE_CHARS})
    tidy = "".join(unicodedata.normalize("NFKC", text).split()).upper().removeprefix("RRULE:")
    parts: dict[str, str] = {}
    for part in filter(None, tidy.split(";")):
        name, _equals, value = part.partition("=")
        if name.startswith("X-") and not name.startswith("X-WORK") and name not in _OWN_PARTS:
            continue  # Another program's private extension.
        if name not in _PARTS or not value or parts.setdefault(name, value) != value:
            raise _malformed(part)
    return parts


def _values(parts: dict[str, str], name: str) -> list[str]:
    return parts[name].strip(",").split(",") if name in parts else []


def _choice(parts: dict[str, str], name: str, allowed: tuple[str, ...]) -> str:
    if name in parts and parts[name] not in allowed:
        raise InvalidInput(_("%(part)s must be one of %(choices)s.") % {"part": name, "choices": ", ".join(allowed)})
    return parts.get(name, "")


def _numbers(parts: dict[str, str], name: str) -> tuple[int, ...]:
    low, high = _RANGES[name]
    values = _values(parts, name)
    if not all(re.fullmatch(r"[+-]?[0-9]{1,9}", value) for value in values):
        raise _malformed(f"{name}={parts[name]}")
    numbers = sorted({int(value) for value in values})
    for number in numbers:
        if not low <= number <= high or (low < 0 and number == 0):
            raise InvalidInput(
                _("%(part)s cannot be %(value)d: it runs from %(low)d to %(high)d.")
                % {"part": name, "value": number, "low": 1 if number == 0 else low, "high": high}
            )
    return tuple(numbers)


def _number(parts: dict[str, str], name: str) -> int | None:
    numbers = _numbers(parts, name)
    if len(numbers) > 1:
        raise _malformed(f"{name}={parts[name]}")
    return numbers[0] if numbers else None


def _weekday(value: str) -> Weekday:
    found = re.fullmatch(rf"([+-]?[0-9]{{1,2}})?({'|'.join(WEEKDAY_CODES)})", value)
    if not found or (found[1] and not 1 <= abs(int(found[1])) <= 53):
        raise _malformed(f"BYDAY={value}")
    return Weekday(WEEKDAY_CODES.index(found[2]), int(found[1] or 0))


def _month(value: str) -> Month:
    if not (found := re.fullmatch(r"(0?[1-9]|1[0-2])(L)?", value)):
        raise _malformed(f"BYMONTH={value}")
    return Month(int(found[1]), leap=bool(found[2]))


def _until(value: str) -> date | datetime:
    try:
        return datetime.fromisoformat(value) if "T" in value else date.fromisoformat(value.removesuffix("Z"))
    except ValueError:
        raise _malformed(f"UNTIL={value}") from None


def _cycle(parts: dict[str, str]) -> Cycle | None:
    if "X-CYCLE" not in parts:
        return None
    if not (found := re.fullmatch(r"([1-9][0-9]{0,2})[/,]([1-9][0-9]{0,2})", parts["X-CYCLE"])):
        raise InvalidInput(_("A cycle gives its days on and its days off, as in X-CYCLE=21/7."))
    try:
        first_day = date.fromisoformat(parts["X-CYCLE-START"]) if "X-CYCLE-START" in parts else None
    except ValueError:
        raise _malformed(f"X-CYCLE-START={parts['X-CYCLE-START']}") from None
    return Cycle(int(found[1]), int(found[2]), first_day)


def _check_combination(rule: Rule) -> None:
    picks_days = rule.months or rule.week_numbers or rule.year_days or rule.month_days or rule.weekdays
    is_more_than_interval = picks_days or rule.count or rule.cycle or rule.workdays or rule.is_lunar
    is_more_than_interval = is_more_than_interval or len(rule.hours) > 1 or len(rule.minutes) > 1
    if (rule.from_completion or rule.as_needed) and is_more_than_interval:
        raise InvalidInput(_("A rule that counts from the last time takes an interval, but no fixed days or count."))
    if rule.as_needed and (rule.from_completion or rule.frequency not in (Frequency.HOURLY, Frequency.DAILY)):
        raise InvalidInput(_("Give the gap between doses that are taken as needed in hours or days."))
    counts_weekdays = any(weekday.nth for weekday in rule.weekdays)
    if rule.is_lunar and (rule.week_numbers or rule.year_days or counts_weekdays):
        raise InvalidInput(_("A lunar rule takes months and days of the month, but not numbered weeks or weekdays."))
    if not rule.is_lunar and any(month.leap for month in rule.months):
        raise InvalidInput(_("A leap month needs RSCALE=CHINESE."))
    if counts_weekdays and rule.frequency not in (Frequency.MONTHLY, Frequency.YEARLY):
        raise InvalidInput(_("A numbered weekday, such as 2MO, needs FREQ=MONTHLY or FREQ=YEARLY."))


def _malformed(part: str) -> InvalidInput:
    return InvalidInput(
        _("“%(part)s” is not valid in a repeat rule. A rule looks like FREQ=WEEKLY;BYDAY=MO.")
        % {"part": shorten(one_line(part), 60)}
    )
