"""Compares what reached people with what Amaya was given."""

import re
from collections import Counter, defaultdict
from typing import Any

from benchmarks.survival.faults import Faults
from tests.support.runbot import Installation

TITLE = re.compile(r"item_(\d+)_\d+")  # The first number is its owner's chat.
_KILL_WINDOW_SECONDS = (-1.5, 2)  # A killed worker's cluster lives on for a moment before it is replaced.


class Audit:
    """`due` holds the reminders stored beforehand, and `asked` those requested by message during the run."""

    def __init__(self, amaya: Installation, faults: Faults, due: dict[str, float], asked: list[str]) -> None:
        self.amaya, self.faults, self.due, self.asked = amaya, faults, due, asked
        self.copies: dict[str, list[Any]] = defaultdict(list)
        for message in list(amaya.telegram.messages):
            if (text := message.params["text"]).removeprefix("<b>").startswith("⏰"):
                for title in TITLE.finditer(text):
                    self.copies[title[0]].append(message)

    def lost(self) -> list[str]:
        mailed = {title[0] for mail in list(self.amaya.mail.inbox) for title in TITLE.finditer(mail.get_content())}
        return sorted({*self.due, *self.asked} - set(self.copies) - mailed)

    def repeats(self, *, excuse_unknown: bool = False) -> list[str]:
        """The titles that came more often than their ladder allows, or came twice as a first send."""
        titles = []
        for title, messages in self.copies.items():
            counted = [m for m in messages if not (excuse_unknown and self._was_unknown(m))]
            first_sends = [m for m in counted if m.params["text"].startswith("⏰") and "again" not in m.params["text"]]
            if len(first_sends) > 1 or len(counted) > self._ladder_length(title):
                titles.append(title)
        return titles

    def _ladder_length(self, title: str) -> int:
        """One asked for by message may be High. Of those stored, the even are Medium, whose email may fall back."""
        return 2 - int(title.rpartition("_")[2]) % 2 if title in self.due else 5

    def lateness(self) -> list[float]:
        return [messages[0].at - self.due[title] for title, messages in self.copies.items() if title in self.due]

    def problems(self, users: list[Any]) -> dict[str, list[str]]:
        return {
            "lost": self.lost(),
            "repeated without cause": self.repeats(excuse_unknown=True),
            "early": [title for title, messages in self.copies.items() if self._was_early(title, messages[0].at)],
            "handled twice": [title for user in users for title, count in _stored(user).items() if count > 1],
            "crossed between users": self._crossed(users),
        }

    def _was_unknown(self, message: Any) -> bool:
        before, after = _KILL_WINDOW_SECONDS
        near_a_kill = any(before < message.at - kill < after for kill in self.faults.kills)
        return near_a_kill or message.params["text"] in self.faults.cut_off

    def _was_early(self, title: str, at: float) -> bool:
        clock_was_ahead = any(start <= at <= end for start, end in self.faults.clock_ahead)
        return at < self.due.get(title, 0) and not clock_was_ahead

    def _crossed(self, users: list[Any]) -> list[str]:
        places = [(message.chat_id, message.params["text"]) for message in self.amaya.telegram.messages]
        places += [(int(mail["To"].partition("@")[0]), mail.get_content()) for mail in self.amaya.mail.inbox]
        places += [(user.telegram_user_id, " ".join(_stored(user))) for user in users]
        return [title[0] for chat, text in places for title in TITLE.finditer(text) if int(title[1]) != chat]


def _stored(user: Any) -> Counter[str]:
    from amaya_site.accounts.scope import user_scope
    from schedule_app.models import ScheduleItem

    with user_scope(user):
        titles = " ".join(ScheduleItem.objects.values_list("title", flat=True))
    return Counter(title[0] for title in TITLE.finditer(titles))
