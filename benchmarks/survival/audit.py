"""Compares what reached people with what Amaya was given. It reads only a `Record`, so tests can plant faults."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from benchmarks.survival.record import (
    ALERT,
    ALL_CLEAR,
    CHAT,
    CONTACT,
    CONTACTS,
    DONE,
    GOT_IT,
    SEEN,
    SKIP,
    SNOOZE,
    TELL_CONTACTS_AFTER_MINUTES,
    TITLE,
    Arrival,
    Attempt,
    Emergency,
    Press,
    Record,
    Ring,
    Send,
    kind_of,
    titles_in,
)

# The standard ladder with push on, written from the manual so that it does not share a mistake with the product.
_LADDERS = {
    "high": [{CHAT}, *[{CHAT, "email", "ntfy"}] * 4],
    "medium": [{CHAT}, {"email", "ntfy"}],
    "low": [{CHAT}],
}
_ANSWERED = {DONE: "done", SKIP: "skipped", GOT_IT: "acked", SEEN: "seen"}
# Any other kind is missed.
_UNANSWERED = {"item": "ignored", "api": "ignored", "alarm": "ignored", "nag": "open", "phone": "open"}


class Audit:
    def __init__(self, record: Record) -> None:
        self.record = record
        self._arrivals: dict[tuple[str, str, str], list[Arrival]] = defaultdict(list)
        # By the kind of contact, the title, and whether it is an alert.
        self._told: dict[tuple[str, str, bool], list[Arrival]] = defaultdict(list)
        self._emergencies: dict[str, list[Emergency]] = defaultdict(list)
        self._rings: dict[str, list[Ring]] = defaultdict(list)
        self._presses: dict[str, list[Press]] = defaultdict(list)
        for arrival in record.arrivals:
            for title in titles_in(arrival.text):
                if arrival.key:
                    self._arrivals[arrival.channel, arrival.key, title].append(arrival)
                if arrival.channel in CONTACTS:
                    self._told[arrival.channel, title, ALERT in arrival.text].append(arrival)
        for emergency in record.emergencies:
            self._emergencies[emergency.key].append(emergency)
        for ring in record.rings:
            self._rings[ring.title].append(ring)
        for press in record.presses:
            self._presses[press.title].append(press)

    def problems(self) -> dict[str, list[str]]:
        return {
            "lost": [*self.unheard(), *self.lost_steps(), *self._untold_contacts(), *self._silenced()],
            "sent twice or without cause": [*self._doubled(), *self._without_cause(), *self._beyond_the_ladder()],
            "early": [*self._early()],
            "wrong outcome": [*self._wrong_outcomes()],
            "false alarm": [*self._false_alarms()],
            "left ringing": [*self._left_ringing()],
            "sent after an acknowledgment": [*self._after_acknowledgment()],
            "crossed between users": [*self._crossed()],
            "API call not answered alike": [one.title for one in self.record.calls if not _is_alike(one.answers)],
            "out of sync": [*self._out_of_sync()],
        }

    def unheard(self, *, before: float = float("inf")) -> list[str]:
        """The titles of which fewer rings have reached their owner than were due."""
        heard = Counter(ring.title for ring, _due, _first in self._firsts())
        return [title for title, times in self.record.due.items() if heard[title] < sum(at < before for at in times)]

    def lost_steps(self) -> Iterator[str]:
        """A send may be dropped only for an answer, or for a later step on the same channel."""
        for ring in self.record.rings:
            is_answered = bool(self._labels(ring))
            sends = {(send.step, send.channel): send for send in ring.sends}
            ladder = self._ladder(ring)[: max(sends)[0] + 1 if is_answered else None]
            wanted = {(step, channel) for step, channels in enumerate(ladder) for channel in channels}
            for step, channel in sorted(wanted | {place for place, send in sends.items() if send.state == "sent"}):
                send = sends.get((step, channel))
                is_overtaken = is_answered or any(one.channel == channel and one.step > step for one in ring.sends)
                has_arrived = send and send.state == "sent" and self._copies(ring, send)
                if not (has_arrived or (send and send.state == "dropped" and is_overtaken)):
                    yield f"{ring.title} step {step} by {channel}"

    def repeats(self) -> int:
        return sum(len(self._copies(ring, send)[1:]) for ring in self.record.rings for send in ring.sends)

    def lateness(self) -> list[float]:
        return [first.at - due for _ring, due, first in self._firsts() if due]

    def _extras(self, title: str) -> set[str]:
        return self.record.extras.get(int(title.split("_")[1]), set())

    def _ladder(self, ring: Ring) -> list[set[str]]:
        """Every push service that is set up is used."""
        others = self._extras(ring.title).difference(CONTACTS)
        return [channels | others if "ntfy" in channels else channels for channels in _LADDERS[ring.priority]]

    def _emergencies_of(self, *sends: Send) -> list[Emergency]:
        keys = {attempt.key for send in sends if send.channel == "pushover" for attempt in send.attempts}
        return [one for key in keys for one in self._emergencies[key]]

    def _copies(self, ring: Ring, send: Send) -> list[Arrival]:
        """Each try may have been in a different digest, and so have had a different key."""
        keys = {attempt.key for attempt in send.attempts}
        return [one for key in keys for one in self._arrivals[send.channel, key, ring.title]]

    def _labels(self, ring: Ring) -> set[str]:
        keys = {attempt.key for send in ring.sends for attempt in send.attempts}
        seen = {SEEN for one in self._emergencies_of(*ring.sends) if one.was_reported}
        return seen | {press.label for press in self._presses[ring.title] if press.key in keys}

    def _rings_on(self, ring: Ring, send: Send) -> bool:
        """Whether it went by Pushover, and nothing has answered or replaced it."""
        if (send.channel, send.state) != ("pushover", "sent"):
            return False
        later = (one for one in ring.sends if one.channel == send.channel and one.step > send.step)
        *_earlier, latest = (one for one in self._rings[ring.title] if one.occurrence == ring.occurrence)
        is_replaced = ring is not latest or any(one.state == "sent" for one in later)
        return not (is_replaced or self._labels(ring))

    def _wanted_keys(self) -> set[str]:
        """A digest is wanted while any of it is."""
        sends = (send for ring in self.record.rings for send in ring.sends if self._rings_on(ring, send))
        return {attempt.key for send in sends for attempt in send.attempts}

    def _left_ringing(self) -> Iterator[str]:
        """Also a copy whose receipt never reached Amaya, though an acknowledgment of that one cannot be heard."""
        wanted = self._wanted_keys()
        for ring in self.record.rings:
            for send in ring.sends:
                for one in self._emergencies_of(send):
                    is_over = one.was_cancelled or one.was_reported
                    has_receipt = any((tried.key, tried.ending) == (one.key, "sent") for tried in send.attempts)
                    if not is_over and ((one.was_acknowledged and has_receipt) or one.key not in wanted):
                        yield f"{ring.title} step {send.step}"

    def _silenced(self) -> Iterator[str]:
        """A High reminder that nobody has answered must be ringing in Pushover."""
        for ring in self.record.rings:
            for send in (one for one in ring.sends if ring.priority == "high" and self._rings_on(ring, one)):
                if self._copies(ring, send) and all(one.was_cancelled for one in self._emergencies_of(send)):
                    yield f"{ring.title} step {send.step} does not ring in Pushover"

    def _after_acknowledgment(self) -> Iterator[str]:
        for ring in self.record.rings:
            times = [one.stored_at for one in self._emergencies_of(*ring.sends) if one.stored_at]
            for send in ring.sends if times else ():
                if any(attempt.began > min(times) for attempt in send.attempts):
                    yield f"{ring.title} step {send.step} by {send.channel}"

    def _firsts(self) -> Iterator[tuple[Ring, float, Arrival]]:
        for title, times in self.record.due.items():
            for due, ring in zip(times, self._rings[title], strict=False):
                if arrivals := [one for send in ring.sends for one in self._copies(ring, send)]:
                    yield ring, due, min(arrivals, key=lambda one: one.at)

    def _early(self) -> Iterator[str]:
        for ring, due, first in self._firsts():
            if first.at < due and not (first.clock_was_ahead or self._was_snoozed_by_a_slow_clock(ring)):
                yield ring.title

    def _was_snoozed_by_a_slow_clock(self, ring: Ring) -> bool:
        """Such a snooze is stored as ending before it was asked for, and rings when the clock is put right."""
        if ring.snoozed_until is None or ring is self._rings[ring.title][0]:
            return False
        asked = [press.at for press in self._presses[ring.title] if press.label == SNOOZE]
        return any(ring.snoozed_until < at <= end for at in asked for _start, end in self.record.clock_behind)

    def _doubled(self) -> Iterator[str]:
        for ring in self.record.rings:
            for send in ring.sends:
                if self._is_too_many(self._copies(ring, send), send.attempts, owed=int(send.state == "sent")):
                    yield f"{ring.title} step {send.step} by {send.channel}"
        for title, rings in self._rings.items():
            if len(rings) > len(self.record.due.get(title, [])):
                yield f"{title} rang {len(rings)} times"
        for (contact, title, is_alert), copies in self._told.items():
            if copies and self._is_too_many(copies, self._tries_to_tell(contact, title, is_alert), owed=1):
                yield f"{title} to a {contact}"

    def _tries_to_tell(self, contact: str, title: str, is_alert: bool) -> list[Attempt]:
        alike = (one for one in self.record.contact_attempts if (one.contact, ALERT in one.key) == (contact, is_alert))
        return [one for one in alike if title in titles_in(one.key)]

    def _is_too_many(self, copies: list[Arrival], attempts: list[Attempt], *, owed: int) -> bool:
        """One more copy is allowed for each try of which Amaya could not know that it had arrived."""
        unknown = sum(one.was_cut_off for one in copies) + sum(map(self._was_interrupted, attempts))
        return len(copies) > owed + unknown or sum(one.ending == "sent" for one in attempts) > owed

    def _was_interrupted(self, attempt: Attempt) -> bool:
        was_killed = not attempt.ending and attempt.process in self.record.killed
        return was_killed or attempt.ending == "timed out"

    def _without_cause(self) -> Iterator[str]:
        sends = ((ring.title, send) for ring in self.record.rings for send in ring.sends)
        tried = {(send.channel, attempt.key, title) for title, send in sends for attempt in send.attempts}
        for (channel, key, title), copies in self._arrivals.items():
            if copies and (channel, key, title) not in tried:
                yield f"{title} by {channel}, with no send on record"

    def _beyond_the_ladder(self) -> Iterator[str]:
        """Another channel may stand in only at a step that had trouble."""
        for ring in self.record.rings:
            ladder, troubled = self._ladder(ring), {send.step for send in ring.sends if send.had_trouble}
            for send in ring.sends:
                if send.step >= len(ladder) or not (send.channel in ladder[send.step] or send.step in troubled):
                    yield f"{ring.title} step {send.step} by {send.channel}, off its ladder"

    def _wrong_outcomes(self) -> Iterator[str]:
        for ring in self.record.rings:
            same = (one for one in self._rings[ring.title] if one.occurrence == ring.occurrence)
            labels = {label for one in same for label in self._labels(one)}
            unanswered = _UNANSWERED.get(kind_of(ring.title), "missed")
            expected = next((outcome for label, outcome in _ANSWERED.items() if label in labels), unanswered)
            if ring.outcome != expected:
                yield f"{ring.title} {ring.occurrence} is {ring.outcome}, not {expected}"

    def _crossed(self) -> Iterator[str]:
        for one in self.record.arrivals:
            yield from (title[0] for title in TITLE.finditer(one.text) if int(title[1]) != one.owner)

    def _out_of_sync(self) -> Iterator[str]:
        for one in self.record.synced:
            is_done = one.was_ticked or self._answer(one.title) is not None
            if not one.here == one.there == [is_done]:
                yield f"{one.title} is done {one.here} here and {one.there} there, not {[is_done]}"

    def _answer(self, title: str) -> Press | None:
        return next((press for press in self._presses[title] if press.label in (DONE, SKIP)), None)

    def _untold_contacts(self) -> Iterator[str]:
        for title in (title for title in self.record.due if kind_of(title) == "watched"):
            for contact in sorted({CONTACT} | self._extras(title).intersection(CONTACTS)):
                was_alerted, answer = bool(self._told[contact, title, True]), self._answer(title)
                was_cleared = any(ALL_CLEAR in one.text for one in self._told[contact, title, False])
                was_sent = any(one.ending == "sent" for one in self._tries_to_tell(contact, title, True))
                if not was_alerted and (was_sent or not answer):
                    yield f"{title} alert to a {contact}"
                if was_alerted and answer and not was_cleared:
                    yield f"{title} all-clear to a {contact}"

    def _false_alarms(self) -> Iterator[str]:
        for (_contact, title, is_alert), copies in self._told.items():
            answer = self._answer(title)
            answered_at = answer.at if answer else float("inf")
            for one in copies:
                deadline = self.record.due[title][0] + TELL_CONTACTS_AFTER_MINUTES * 60
                was_owed = kind_of(title) == "watched" and deadline <= min(one.at, answered_at)
                if not (was_owed if is_alert else answered_at < one.at):
                    yield f"{title}: {one.text}"
        # An alert may cross an answer, but must not set out once Amaya has fetched that answer.
        for attempt in (one for one in self.record.contact_attempts if ALERT in one.key):
            for title in titles_in(attempt.key):
                answer = self._answer(title)
                if answer and answer.fetched and answer.fetched < attempt.began:
                    yield f"{title}: an alert after the answer"


def _is_alike(answers: list[str]) -> bool:
    return len(answers) > 1 and len(set(answers)) == 1
