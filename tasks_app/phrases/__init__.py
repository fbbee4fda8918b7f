"""Finds the time in a Chinese or English sentence, with no model."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal


@dataclass(frozen=True)
class Reading:
    at: date | datetime | None  # None when the sentence holds no time, or when the parser is unsure.
    rest: str  # The sentence less its time and its "remind me to": the title.
    recurrence_rule: str | None = None
    end_at: datetime | None = None
    alternative: datetime | None = None  # The other reading of a bare hour.
    intent: Literal["reminder", "event", "deadline"] | None = None
    declined: str = ""  # Why a time that was there has not been read, in the active language.


def read_time(text: str, *, now: datetime) -> Reading:
    """`now` is in the user's zone. Never raises."""
    return Reading(at=None, rest=text)
