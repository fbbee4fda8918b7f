"""Compares what reached people with what Amaya was given. It reads only a `Record`, so tests can plant faults."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

TITLE = re.compile(r"(?:item|dose|nag|snooze|watched)_(\d+)_\d+")  # The first number is its owner's chat.
TELL_CONTACTS_AFTER_MINUTES = 5
CHAT, CONTACT = "telegram", "contact"
DONE, SKIP, SNOOZE = "☑️ Done", "Skip", "Snooze 10 min"
ALERT, ALL_CLEAR = "has not confirmed", "All clear"

# The standard ladder with push on, written from the manual so that it does not share a mistake with the product.
_LADDERS = {
    "high": [{CHAT}, *[{CHAT, "email", "ntfy"}] * 4],
    "medium": [{CHAT}, {"email", "ntfy"}],
    "low": [{CHAT}],
}
_CROSSING_SECONDS = 2  # A press and an alarm this close together were both on their way.


@dataclass(frozen=True)
class Arrival:
    """A message that a loopback server took."""

    channel: str
    owner: int
    text: str
    at: float
    key: str = ""  # The send that it names, in its buttons, links or Message-ID. Only reminders have one.
    is_unconfirmed: bool = False  # Amaya could not learn that it arrived, so it may send it again.
    clock_was_ahead: bool = False

    @property
    def titles(self) -> set[str]:
        return {title[0] for title in TITLE.finditer(self.text)}


@dataclass(frozen=True)
class Send:
    """What Amaya has stored about one step on one channel."""

    step: int
    channel: str
    state: str
    key: str
    had_trouble: bool = False


@dataclass(frozen=True)
class Ring:
    """One climb of a ladder. A snooze, a nag and each dose begin another."""

    title: str
    priority: str
    sends: list[Send]
    occurrence: str = ""
    outcome: str = ""  # Empty for a plain reminder.


@dataclass(frozen=True)
class Press:
    title: str
    key: str
    label: str
    at: float


@dataclass
class Record:
    due: dict[str, list[float]]  # For each title, the earliest that each of its rings may come.
    arrivals: list[Arrival]
    rings: list[Ring]  # In the order that they began.
    presses: list[Press] = field(default_factory=list)
    # Counted from a wrong time, such a snooze ends as soon as the clock is put right.
    snoozed_with_clock_behind: set[str] = field(default_factory=set)


class Audit:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.copies: dict[tuple[str, str], list[Arrival]] = defaultdict(list)
        self.rings: dict[str, list[Ring]] = defaultdict(list)
        self.presses = {(press.title, press.key): press for press in record.presses}
        for arrival in record.arrivals:
            if arrival.key:
                self.copies[arrival.channel, arrival.key].append(arrival)
        for ring in record.rings:
            self.rings[ring.title].append(ring)

    def problems(self) -> dict[str, list[str]]:
        return {
            "lost": [*self.unheard(), *self._lost_steps(), *self._untold_contacts()],
            "sent twice or without cause": [*self._doubled(), *self._beyond_the_ladder()],
            "early": [*self._early()],
            "wrong outcome": [*self._wrong_outcomes()],
            "false alarm": [*self._false_alarms()],
            "crossed between users": [
                title[0]
                for one in self.record.arrivals
                for title in TITLE.finditer(one.text)
                if int(title[1]) != one.owner
            ],
        }

    def unheard(self, *, before: float = float("inf")) -> list[str]:
        """The titles of which fewer rings have reached their owner than were due."""
        heard = Counter(title for title, _due, _first in self._firsts())
        return [title for title, times in self.record.due.items() if heard[title] < sum(at < before for at in times)]

    def repeats(self) -> int:
        return sum(len(copies) - 1 for copies in self.copies.values() if copies)

    def lateness(self) -> list[float]:
        return [first.at - due for title, due, first in self._firsts() if due]

    def _firsts(self) -> Iterator[tuple[str, float, Arrival]]:
        for title, times in self.record.due.items():
            for due, ring in zip(times, self.rings[title], strict=False):
                if arrivals := [one for send in ring.sends for one in self.copies[send.channel, send.key]]:
                    yield title, due, min(arrivals, key=lambda one: one.at)

    def _early(self) -> Iterator[str]:
        for title, due, first in self._firsts():
            was_misread = title in self.record.snoozed_with_clock_behind and due > self.record.due[title][0]
            if first.at < due and not (first.clock_was_ahead or was_misread):
                yield title

    def _presses_on(self, ring: Ring) -> list[Press]:
        return [press for send in ring.sends if (press := self.presses.get((ring.title, send.key)))]

    def _lost_steps(self) -> Iterator[str]:
        """A send may be dropped only for an answer, a later ring, or a later step on the same channel."""
        for ring in self.record.rings:
            may_stop = bool(self._presses_on(ring)) or ring is not self.rings[ring.title][-1]
            sends = {(send.step, send.channel): send for send in ring.sends}
            ladder = _LADDERS[ring.priority][: max(sends)[0] + 1 if may_stop else None]
            wanted = {(step, channel) for step, channels in enumerate(ladder) for channel in channels}
            for step, channel in sorted(wanted | {place for place, send in sends.items() if send.state == "sent"}):
                send = sends.get((step, channel))
                is_overtaken = may_stop or any(one.channel == channel and one.step > step for one in ring.sends)
                has_arrived = send and send.state == "sent" and self.copies[channel, send.key]
                if not (has_arrived or (send and send.state == "dropped" and is_overtaken)):
                    yield f"{ring.title} step {step} by {channel}"

    def _doubled(self) -> Iterator[str]:
        sent = {(send.channel, send.key) for ring in self.record.rings for send in ring.sends if send.state == "sent"}
        for (channel, key), copies in self.copies.items():
            if sum(not one.is_unconfirmed for one in copies) > ((channel, key) in sent):
                yield f"{min(copies[0].titles, default=key)} by {channel}"
        for title, rings in self.rings.items():
            if len(rings) > len(self.record.due.get(title, [])):
                yield f"{title} rang {len(rings)} times"
        told = (one for one in self.record.arrivals if one.channel == CONTACT and not one.is_unconfirmed)
        counts = Counter((title, ALERT in one.text) for one in told for title in one.titles)
        yield from (f"{title} to a contact" for (title, _is_alert), count in counts.items() if count > 1)

    def _beyond_the_ladder(self) -> Iterator[str]:
        """Another channel may stand in only at a step that had trouble."""
        for ring in self.record.rings:
            ladder, troubled = _LADDERS[ring.priority], {send.step for send in ring.sends if send.had_trouble}
            for send in ring.sends:
                if send.step >= len(ladder) or not (send.channel in ladder[send.step] or send.step in troubled):
                    yield f"{ring.title} step {send.step} by {send.channel}"

    def _wrong_outcomes(self) -> Iterator[str]:
        for ring in (ring for ring in self.record.rings if ring.outcome):
            same = (one for one in self.rings[ring.title] if one.occurrence == ring.occurrence)
            labels = {press.label for one in same for press in self._presses_on(one)}
            unanswered = "open" if ring.title.startswith("nag") else "missed"
            expected = "done" if DONE in labels else "skipped" if SKIP in labels else unanswered
            if ring.outcome != expected:
                yield f"{ring.title} {ring.occurrence} is {ring.outcome}, not {expected}"

    def _told(self, title: str, words: str) -> list[Arrival]:
        told = (one for one in self.record.arrivals if one.channel == CONTACT)
        return [one for one in told if words in one.text and title in one.titles]

    def _answered_at(self, title: str) -> float:
        answers = (press.at for press in self.record.presses if press.title == title and press.label in (DONE, SKIP))
        return min(answers, default=float("inf"))

    def _untold_contacts(self) -> Iterator[str]:
        for title in (title for title in self.record.due if title.startswith("watched")):
            was_alerted, is_answered = bool(self._told(title, ALERT)), self._answered_at(title) < float("inf")
            if not (was_alerted or is_answered):
                yield f"{title} alert"
            if was_alerted and is_answered and not self._told(title, ALL_CLEAR):
                yield f"{title} all-clear"

    def _false_alarms(self) -> Iterator[str]:
        for one in (one for one in self.record.arrivals if one.channel == CONTACT):
            for title in one.titles:
                answered_at = self._answered_at(title)
                deadline = self.record.due[title][0] + TELL_CONTACTS_AFTER_MINUTES * 60
                is_owed = title.startswith("watched") and deadline <= min(one.at, answered_at)
                is_still_owed = is_owed and one.at < answered_at + _CROSSING_SECONDS
                if not (is_still_owed if ALERT in one.text else answered_at < one.at):
                    yield f"{title}: {one.text}"
