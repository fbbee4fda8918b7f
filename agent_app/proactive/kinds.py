"""The four conversations, and the part of the day that each belongs to."""

from dataclasses import dataclass
from datetime import time
from enum import StrEnum

from amaya_site.accounts.scope import current_user


class Kind(StrEnum):
    MORNING = "morning"
    FOLLOW_UP = "follow_up"
    NUDGE = "nudge"
    EVENING = "evening"

    @property
    def setting_name(self) -> str:
        return f"{self}_time"

    @property
    def is_off(self) -> bool:
        return self._setting == "off"

    @property
    def chosen_time(self) -> time | None:
        """The time that the user has set, if they have not left it to Amaya."""
        return None if self._setting in ("auto", "off") else time.fromisoformat(self._setting)

    @property
    def asks_for_an_answer(self) -> bool:
        """A greeting or a review has done its job when it is read."""
        return self in (Kind.FOLLOW_UP, Kind.NUDGE)

    @property
    def raises_misses(self) -> bool:
        return self != Kind.FOLLOW_UP

    @property
    def _setting(self) -> str:
        return getattr(current_user(), self.setting_name)


@dataclass(frozen=True)
class Window:
    earliest: time
    default: time
    latest: time


WINDOWS = {
    Kind.MORNING: Window(time(6), time(8), time(11)),
    Kind.FOLLOW_UP: Window(time(13), time(14), time(15)),
    Kind.NUDGE: Window(time(16, 30), time(17), time(18)),
    Kind.EVENING: Window(time(19, 30), time(21), time(23)),
}
