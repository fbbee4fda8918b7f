"""What rules yield: pieces of a time, in no language and not yet tied to the calendar."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, tzinfo
from enum import Enum
from typing import Any, Literal

from tasks_app.phrases.ambiguity import SeveralTimes

Unit = Literal["second", "minute", "hour", "day", "week", "month", "year"]

LAST = -1
MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)
WORKING_WEEK = (MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY)
WEEKEND = (SATURDAY, SUNDAY)


class Period(Enum):
    """A part of the day. Hours from 24 on are those after midnight."""

    SMALL_HOURS = (0, 7, None)
    MORNING = (0, 12, 9)
    NOON = (10, 15, 12)
    AFTERNOON = (12, 19, 15)
    DUSK = (15, 21, 18)
    EVENING = (16, 27, 20)
    NIGHT = (18, 29, 21)
    LATE_NIGHT = (21, 29, None)

    def __init__(self, first_hour: int, last_hour: int, usual_hour: int | None) -> None:
        self.hours = range(first_hour, last_hour + 1)
        self.usual_hour = usual_hour


@dataclass(frozen=True)
class Clock:
    hour: int
    minute: int = 0  # Negative in "ten to six".
    second: int = 0
    exact: bool = False  # "3pm" is; "3" and "3:00" may be in either half of the day.
    padded: bool = False  # "03:00" is in the morning, unless the sentence says otherwise.


END_OF_DAY = Clock(23, 59, 59, exact=True)


@dataclass(frozen=True)
class Length:
    """Months and days move the calendar; seconds pass whatever the clocks do."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    @classmethod
    def of(cls, amount: float, unit: Unit) -> "Length":
        if unit in ("year", "month"):
            months, fraction = divmod(amount * (12 if unit == "year" else 1), 1)
            return cls(months=int(months), days=round(fraction * 30))
        seconds = round(amount * {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}[unit])
        if unit in ("week", "day") and seconds % 86400 == 0:
            return cls(days=seconds // 86400)
        return cls(seconds=seconds)

    def __add__(self, other: "Length") -> "Length":
        return Length(self.months + other.months, self.days + other.days, self.seconds + other.seconds)

    def __neg__(self) -> "Length":
        return Length(-self.months, -self.days, -self.seconds)


@dataclass(frozen=True)
class Parts:
    """Everything that a phrase says. Each rule fills in a field or two, and `merge` puts them together."""

    # Where to look: "tomorrow", "next week", "in 2027".
    days_ahead: int | None = None
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    years_ahead: int | None = None
    year: int | None = None
    # What to look for.
    month: int | None = None
    days: tuple[int, ...] | None = None  # Of the month.
    weekdays: tuple[int, ...] | None = None
    nth: int | None = None  # "The second Tuesday".
    lunar: bool | None = None
    leap_month: bool | None = None
    feast: Callable[[int], date | None] | None = None  # A day that must be worked out for each year, such as Easter.
    official_workdays: bool | None = None
    today_counts: bool | None = None  # "This Friday" or "by Friday", said on a Friday.
    # The time of day.
    clock: Clock | None = None
    clock_as_now: bool | None = None  # "This time tomorrow".
    period: Period | None = None
    likely_period: Period | None = None  # Suggested by the activity: "dinner", "wake me".
    needs_hour: bool | None = None  # "After lunch" is a time that only the user knows.
    zone: tzinfo | None = None
    # Distances.
    offset: Length | None = None  # From now.
    shift: Length | None = None  # From the time that the other parts name: "two days before Easter".
    length: Length | None = None
    # Repeats and ranges.
    every: Unit | None = None
    interval: int | None = None
    step: Length | None = None  # A repeat within the day, which may go with another: "hourly on weekdays".
    count: int | None = None
    since: "Parts | None" = None
    until: "Parts | None" = None
    also: "tuple[Parts, ...] | None" = None  # "At 8am and at 8pm".
    # Time words that were recognised as such, but not understood.
    unclear: str | None = None
    unknown_zone: bool | None = None
    # More about weekdays.
    other_nths: tuple[int, ...] | None = None  # The fourth of "the second and fourth Friday".
    skips_weekend: bool | None = None  # "Next weekday".
    may_be_range: bool | None = None  # "Monday to Friday" is one week's range, or every week's.

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    @property
    def repeats(self) -> bool:
        return bool(self.every or self.step)

    @property
    def names_day(self) -> bool:
        return not _DAY_FIELDS.isdisjoint(self.given)


_DAY_FIELDS = frozenset(
    {"days_ahead", "weeks_ahead", "months_ahead", "years_ahead", "year", "month", "days", "weekdays", "feast", "offset"}
)


def repeat(interval: int, unit: Unit) -> Parts:
    if unit in ("second", "minute", "hour"):
        return Parts(step=Length.of(interval, unit))
    return Parts(every=unit, interval=None if interval == 1 else interval)


def weekday_range(first: int, last: int) -> tuple[int, ...]:
    return tuple(sorted((first + step) % 7 for step in range((last - first) % 7 + 1)))


def merge(pieces: Iterable[Parts]) -> Parts:
    """Raises `SeveralTimes` if two pieces disagree."""
    merged: dict[str, Any] = {}
    for piece in pieces:
        for name, value in piece.given.items():
            if name == "also":
                merged[name] = merged.get(name, ()) + value
            elif merged.setdefault(name, value) != value and name != "unclear":
                raise SeveralTimes
    return Parts(**merged)
