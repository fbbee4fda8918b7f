"""What the user was promised, as a plain model. It imports nothing of Amaya's.

Amaya derives rings from rules whenever it needs them. This lists every occurrence and steps through time, so the two
are unlikely to share a mistake. A new kind of commitment is a subclass that overrides what it does differently.
"""

from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
RECENT = 12 * HOUR
FIRST_WAIT, LATER_WAIT = 5 * MINUTE, 3 * MINUTE
REPEATS = {"low": 0, "medium": 1, "high": 4}  # With no email set up, they all go to the chat.
DAYS_LISTED_AHEAD = 8
NAG_EVERY, CHORE_EVERY = 170 * MINUTE, 2 * DAY
MORNING, NIGHT = time(8), time(22)
FOR_EVER = datetime.combine(date.max, time())


def instant(wall, zone):
    return wall.replace(tzinfo=zone).astimezone(UTC)


def end_of_day(at, zone):
    return instant(datetime.combine(at.astimezone(zone).date() + DAY, time()), zone)


@dataclass(eq=False)
class Ring:
    at: datetime
    snoozed_at: datetime | None = None
    is_again: bool = False  # It follows from the ring before, for want of an answer.
    is_sent: bool = False
    repeats: int = 0
    asks_again_at: datetime | None = None  # Or gives up then. None once it has stopped asking.
    sent_at: datetime | None = None
    is_seen: bool = False
    message: str = ""  # Whatever the caller needs in order to press its buttons.

    @property
    def is_snoozed(self):
        return bool(self.snoozed_at)


@dataclass(eq=False)
class Occurrence:
    at: datetime
    day: date | None = None  # With `slot`, its place in a series.
    slot: int = 0
    clock: time | None = None  # The series' hour, as it was until this became history.
    moved_to: datetime | None = None  # On the wall clock.
    outcome: str = "open"
    is_promised: bool = True  # False if it had passed before the series was set.
    has_come_due: bool = False
    seen_at: datetime | None = None
    seen_until: datetime | None = None
    rang_at: datetime | None = None
    rang_as_of: datetime | None = None  # When its last ring was meant to go out.
    is_history: bool = False  # An event that was attended stays where it was, even if that is taken back later.
    used: int = 0  # Of the stock, since that was counted.
    rings: list[Ring] = field(default_factory=list)
    rang_for: set = field(default_factory=set)  # The places in the calendar at which it has been announced.

    @property
    def is_open(self):
        return self.is_promised and self.outcome == "open"

    @property
    def is_answered(self):
        return self.outcome in ("done", "skipped")

    @property
    def is_asked_for(self):
        """Not if it was answered, or paused, before it could ring."""
        has_rung_here = self.rang_at and self.rang_at >= self.at
        return self.is_promised and (self.outcome in ("open", "missed") or has_rung_here)

    @property
    def waiting(self):
        return [ring for ring in self.rings if not ring.is_sent]

    @property
    def asking(self):
        return [ring for ring in self.rings if ring.asks_again_at]


@dataclass(eq=False)
class Commitment:
    """A one-off if it has no `times`, else a daily series."""

    title: str
    priority: str
    zone: ZoneInfo
    times: tuple[time, ...] = ()
    is_pinned: bool = False
    first_day: date | None = None
    occurrences: list[Occurrence] = field(default_factory=list)
    pauses: list[tuple[datetime, datetime]] = field(default_factory=list)  # On the wall clock.
    stock: int | None = None
    each_time: int = 1
    counted_at: datetime | None = None

    user_zone = None
    lead = timedelta(0)
    can_move = True
    needs_outcome = True

    def begin(self, now, at=None):
        if self.times:
            self.first_day = now.astimezone(self.zone).date()
            self._list_ahead(now, since=now)
        else:
            self.occurrences.append(Occurrence(at))
            self._arm(self.occurrences[0], now)

    # What the user does.

    def answer(self, one, outcome):
        self._put_back(one)
        one.outcome = outcome
        if outcome == "done" and self.stock is not None and self._uses_stock(one):
            self.stock, one.used = self.stock - self.each_time, self.each_time

    def finish(self, one, outcome, now):
        self.answer(one, outcome)

    def count(self, stock, each_time, now):
        self.stock, self.each_time, self.counted_at = stock, each_time, now
        for one in self.occurrences:
            one.used = 0

    def buy(self, more):
        self.stock = max(self.stock, 0) + more

    def pause(self, since, until):
        self.pauses.append((self._wall(since), self._wall(until) if until else FOR_EVER))

    def resume(self, now):
        wall = self._wall(now)
        self.pauses = [(since, min(until, wall)) for since, until in self.pauses if since < wall]

    def reopen(self, one, now):
        """Done or Skip is taken back. A ladder that was cut short goes on."""
        self._put_back(one)
        one.outcome = "open"
        for ring in one.asking:
            ring.asks_again_at = now + FIRST_WAIT if now - ring.sent_at <= RECENT else None
        for ring in one.waiting:
            ring.at = max(ring.at, now)
        self._arm(one, now)
        if any(not ring.is_snoozed for ring in one.waiting):  # It was given a new time meanwhile.
            one.rings = [ring for ring in one.rings if ring.is_snoozed or not ring.asks_again_at]

    def snooze(self, one, ring, now, until):
        one.outcome, one.seen_until = "open", None
        one.rings[one.rings.index(ring)] = snoozed = Ring(until, snoozed_at=now, is_again=ring.is_again)
        return snoozed

    def see(self, one, ring, now, zone):
        ring.asks_again_at, ring.is_seen, one.seen_at, one.seen_until = None, True, now, end_of_day(now, zone)

    def move(self, one, to, now):
        """With no `to`, an occurrence of a series goes back to its place."""
        if self.times:
            one.moved_to = to and to.astimezone(self.zone).replace(tzinfo=None)
        self._reschedule(one, self._planned(one) if self.times else to, now)

    def retime(self, times, now):
        """What was said about a day stays with it. What is unanswered and now lies ahead is asked for again."""
        before, self.times, today = self.times, times, now.astimezone(self.zone).date()
        for one in self.occurrences:
            is_history = one.day < today and (one.has_come_due or one.clock != before[one.slot])
            if is_history or before[one.slot] == times[one.slot]:
                continue
            one.clock = times[one.slot]
            if one.moved_to:
                continue
            at = self._planned(one)
            if one.is_answered:
                one.is_history = one.has_come_due and one.outcome == "done"
                one.at = one.at if one.has_come_due and (self.needs_outcome or one.outcome == "done") else at
            elif at > now or (one.is_promised and not one.has_come_due):
                self._reschedule(one, at, now)
            elif not one.is_promised:
                one.at = at

    def fly(self, zone, now):
        """An unpinned series keeps its wall-clock times. What the flight jumps over is sent late."""
        if self.is_pinned or zone == self.zone:
            return
        self.zone = zone
        for one in self.occurrences if self.times else ():
            one.seen_until = one.seen_until and end_of_day(one.seen_at, zone)
            if one.day >= now.astimezone(zone).date():
                one.clock = self.times[one.slot]
            if one.has_come_due:
                self._follow_flight(one, now)
            if one.has_come_due:
                continue
            has_fallen_back = any(ring.at == one.at and not ring.is_snoozed for ring in one.waiting)
            has_fallen_back = has_fallen_back or not one.is_promised  # Its notice was never ahead, to be jumped over.
            one.at = self._planned(one)
            one.is_promised = one.is_promised or one.at > now
            if one.is_promised and self._place(one) not in one.rang_for:
                one.rings = [ring for ring in one.rings if ring.is_sent or ring.is_snoozed]
                usual = one.at - self.lead
                one.rings.append(Ring(one.at if has_fallen_back and usual <= now else usual))

    # What time does.

    def next_change(self):
        times = [one.at for one in self.occurrences if one.is_promised and not one.has_come_due]
        for one in self._open():
            times += [*(ring.at for ring in one.waiting), *(ring.asks_again_at for ring in one.asking), one.seen_until]
        return min(filter(None, times), default=None)

    def tick(self, now):
        """Catches up with `now`. Returns each ring that is sent, with how many times it has been repeated."""
        self._list_ahead(now)
        self._follow_pauses(now)
        for one in sorted(self.occurrences, key=lambda one: one.at):
            if one.is_promised and not one.has_come_due and one.at <= now:
                self._come_due(one)
        for one in self._open():
            self._give_way(one)
        sent = [*self._repeat(now), *self._send(now)]
        for one in self._open():
            if one.seen_until and one.seen_until <= now:
                one.seen_until = None
            self._plan_again(one, now)
            self._give_way(one)
            self._settle(one)
        return sent

    # What the user is shown.

    def is_named_by_its_time(self, one):
        return True

    def has_pause_ahead(self, now):
        return any(instant(until, self.zone) > now for _, until in self.pauses)

    def lasts_until(self):
        """The day of the last dose that the stock covers."""
        to_take = sorted(one.at for one in self._open() if self._uses_stock(one))
        covered = to_take[: max(self.stock, 0) // self.each_time]
        return covered[-1].astimezone(self.zone).date() if covered else None

    def will_ring(self):
        return sorted((ring for one in self._open() for ring in one.waiting), key=lambda ring: ring.at)

    def _open(self):
        return [one for one in self.occurrences if one.is_open]

    def _wall(self, at):
        return at.astimezone(self.zone).replace(tzinfo=None)

    def _is_paused(self, at):
        """An hour that the clock shows twice does not bring back a pause that ended in it."""
        return any(instant(since, self.zone) <= at < instant(until, self.zone) for since, until in self.pauses)

    def _follow_pauses(self, now):
        """What falls in a pause is silent. If the pause is cut short, it rings after all."""
        for one in self.occurrences:
            if one.is_open and self._is_paused(self._planned(one)):
                one.outcome = "paused"
                for ring in one.asking:
                    ring.asks_again_at = None
            elif one.outcome == "paused" and not one.has_come_due and not self._is_paused(one.at):
                self.reopen(one, now)

    def _uses_stock(self, one):
        """An older dose had been taken, or not, before the count."""
        return one.at >= self.counted_at - RECENT

    def _put_back(self, one):
        if one.used:
            self.stock, one.used = self.stock + one.used, 0

    def _plan_again(self, one, now):
        pass

    def _planned(self, one):
        return instant(self._place(one), self.zone)

    def _place(self, one):
        return one.moved_to or (datetime.combine(one.day, one.clock) if self.times else one.at)

    def _list_ahead(self, now, since=None):
        while self.times:
            day = self.occurrences[-1].day + DAY if self.occurrences else self.first_day
            if day > now.date() + DAYS_LISTED_AHEAD * DAY:
                return
            for slot, clock in enumerate(self.times):
                one = Occurrence(instant(datetime.combine(day, clock), self.zone), day, slot, clock)
                one.is_promised = not since or one.at > since
                self.occurrences.append(one)
                if one.is_promised:
                    self._arm(one, since or one.at - DAY)

    def _reschedule(self, one, at, now):
        one.at, one.outcome, one.is_promised, one.has_come_due = at, "open", True, False
        one.is_history = False
        self._arm(one, now)
        if any(not ring.is_snoozed for ring in one.waiting):  # The new ring takes over from the old.
            one.rings = [ring for ring in one.rings if ring.is_snoozed or not ring.is_sent]

    def _arm(self, one, now):
        """It rings at the usual time, or failing that at its own, or failing that at once if there is still a point."""
        one.rings = [ring for ring in one.rings if ring.is_sent or ring.is_snoozed]
        if self._place(one) in one.rang_for:
            return
        if at := next((at for at in (one.at - self.lead, one.at) if at > now), None):
            one.rings.append(Ring(at))
        elif self._is_worth_ringing_late(one, now):
            one.rings.append(Ring(now))

    def _follow_flight(self, one, now):
        pass

    def _is_worth_ringing_late(self, one, now):
        return False

    def _is_recent(self, one, now):
        return now - one.at <= RECENT or self._wall(now).date() == self._wall(one.at).date()

    def _come_due(self, one):
        one.has_come_due = True

    def _give_way(self, one):
        pass

    def _settle(self, one):
        pass

    def _repeat(self, now):
        for ring in (ring for one in self._open() for ring in one.asking if ring.asks_again_at <= now):
            ring.asks_again_at = None
            if ring.repeats < REPEATS[self.priority] and not self._is_paused(now):
                ring.repeats, ring.asks_again_at, ring.sent_at = ring.repeats + 1, now + LATER_WAIT, now
                yield ring, ring.repeats

    def _send(self, now):
        """After downtime, a series' unsent rings collapse into the last."""
        due = sorted(((one, ring) for one in self._open() for ring in one.waiting if ring.at <= now), key=_ring_time)
        usual = [pair for pair in due if not pair[1].is_snoozed]
        for one, ring in usual[:-1]:
            one.rings.remove(ring)
        for one, _ in usual:
            one.rang_for.add(self._place(one))
        for one, ring in [*(pair for pair in due if pair[1].is_snoozed), *usual[-1:]]:
            one.seen_until, one.rang_at, one.rang_as_of = None, now, ring.at
            ring.is_sent, ring.sent_at, ring.asks_again_at = True, now, now + FIRST_WAIT
            yield ring, 0


class Event(Commitment):
    """Once it has passed it needs no outcome."""

    lead = 15 * MINUTE
    needs_outcome = False

    def retime(self, times, now):
        """An earlier day's that is still snoozed takes the new hour too, and is silent if that falls in a pause."""
        super().retime(times, now)
        for one in self._open():
            if any(ring.is_snoozed for ring in one.waiting):
                one.clock = times[one.slot]

    def _follow_flight(self, one, now):
        """One that has passed unattended keeps its wall-clock time too, and so can lie ahead again."""
        one.is_history = one.is_history or one.outcome == "done"
        if not one.is_history:
            one.at = self._planned(one)
            one.has_come_due = one.at <= now

    def is_named_by_its_time(self, one):
        """One that passed unanswered is no part of history, so it is shown wherever its series now stands."""
        if not self.times or (one.outcome == "done" and one.has_come_due):
            return True
        return one.at == self._planned(one) and (one.moved_to or one.clock == self.times[one.slot])


class Deadline(Commitment):
    """It is never missed: it stays open until it is answered."""

    lead = HOUR


class Dose(Commitment):
    """It has only reminder times. It is missed when Amaya stops asking, or the next one comes due."""

    def will_ring(self):
        """A snooze to or past the next dose is merged with it."""
        ahead = [one for one in self._open() if not one.has_come_due]
        merged = [
            ring
            for one in self._open()
            for ring in one.waiting
            if ring.is_snoozed and any(one.at < other.at <= ring.at for other in ahead)
        ]
        return [ring for ring in super().will_ring() if ring not in merged]

    def move(self, one, to, now):
        """Put back to before another that has come due, it has been overtaken, unless a snooze is still to ring."""
        super().move(one, to, now)
        later = (other for other in self.occurrences if one.at < other.at and other.has_come_due)
        is_overtaken = any(other.rang_for or other.outcome == "missed" for other in later)
        if is_overtaken and not one.waiting:
            one.has_come_due = True
            self._miss(one)

    def _is_worth_ringing_late(self, one, now):
        is_overtaken = any(
            other.is_promised and one.at < other.at <= now and (other.rang_for or other.outcome in ("open", "missed"))
            for other in self.occurrences
            # After a flight east, yesterday's can lie later than today's.
            if one.moved_to or other.moved_to or self._place(other) > self._place(one)
        )
        return self._is_recent(one, now) and not is_overtaken and not one.rang_for

    def _come_due(self, one):
        if one.is_open:
            for earlier in self._open():
                is_put_off = any(ring.is_snoozed and ring.snoozed_at >= one.at for ring in earlier.rings)
                has_rung_since = earlier.rang_at and earlier.rang_at > one.at
                if earlier.has_come_due and earlier.at < one.at and not (is_put_off or has_rung_since):
                    self._miss(earlier)
        one.has_come_due = True

    def _give_way(self, one):
        """To a later one that has rung since it did, unless it was snoozed after that one's time."""
        if not one.has_come_due or not one.rang_at or any(not ring.is_snoozed for ring in one.waiting):
            return
        since = max([one.at, *(ring.snoozed_at for ring in one.waiting)])
        later = (other for other in self.occurrences if other.at > since and other.has_come_due)
        if any(other.is_asked_for and other.rang_at and other.rang_at > one.rang_at for other in later):
            self._miss(one)

    def _settle(self, one):
        if one.has_come_due and not (one.waiting or one.asking or one.seen_until):
            self._miss(one)

    def _miss(self, one):
        one.outcome, one.rings = "missed", [ring for ring in one.rings if ring.is_sent]
        for ring in one.rings:
            ring.asks_again_at = None


class AsksAgain:
    """For a kind of commitment whose open occurrence rings on, at each `_turn_after` the last."""

    can_move = False

    def _plan_again(self, one, now):
        self._forget_next_turn(one)
        if (one.rang_as_of or one.has_come_due) and not one.waiting and (at := self._turn_after(one, now)):
            one.rings.append(Ring(at, is_again=True))

    def reopen(self, one, now):
        self._forget_next_turn(one)
        super().reopen(one, now)

    def snooze(self, one, ring, now, until):
        self._forget_next_turn(one)
        return super().snooze(one, ring, now, until)

    def _forget_next_turn(self, one):
        one.rings = [ring for ring in one.rings if ring.is_sent or ring.is_snoozed or not ring.is_again]

    def _repeat(self, now):
        for one in self._open():
            if any(ring.at <= now and self._brings_a_new_turn(one, ring, now) for ring in one.waiting):
                one.rings = [ring for ring in one.rings if not ring.is_sent or self._stays(ring)]
        return super()._repeat(now)

    def _brings_a_new_turn(self, one, ring, now):
        """A snooze does only if the turn after it has passed too, in downtime."""
        later = self._turn_after(replace(one, rang_as_of=ring.at), ring.at) if ring.is_snoozed else ring.at
        return later and later <= now

    def _stays(self, ring):
        return self.priority == "high" and ring.asks_again_at and not ring.is_again

    def _send(self, now):
        """After downtime it rings once, for the last turn that has passed. The chat keeps only that ring."""
        for ring, repeats in super()._send(now):
            one = next(one for one in self.occurrences if ring in one.rings)
            while (later := self._turn_after(one, one.rang_as_of)) and later <= now:
                one.rang_as_of = later
                ring.is_again = True
            yield ring, repeats


class Nag(AsksAgain, Dose):
    """Being seen is not enough. It asks until the next one is due, and sleeps at night unless it is High."""

    def _turn_after(self, one, now):
        last = one.rang_as_of or one.at
        at = self._awake(last + NAG_EVERY)
        if at <= now and not self._is_paused(at):  # A pause ends it, even one that passed in downtime.
            at = self._awake(now + NAG_EVERY - (now - last) % NAG_EVERY)
        is_overtaken = any(one.at < other.at <= at and other.is_asked_for for other in self.occurrences)
        return None if is_overtaken or self._is_paused(at) else at

    def _awake(self, at):
        wall = at.astimezone(self.user_zone)
        if self.priority == "high" or MORNING <= wall.time() < NIGHT:
            return at
        return instant(datetime.combine(wall.date() + DAY * (wall.time() >= NIGHT), MORNING), self.user_zone)


class Chore(AsksAgain, Commitment):
    """It comes round some days after it was last done. Until then it is open, and rings each day at its hour."""

    def begin(self, now, at=None):
        today = now.astimezone(self.zone).date()
        self.first_day = today + DAY * (instant(datetime.combine(today, self.times[0]), self.zone) <= now)
        self._add(self.first_day, now)

    def day_after(self, one, outcome, now):
        """Skip counts from its own day, unless that has passed."""
        today = self._wall(now).date()
        return (today if outcome == "done" else max(today, one.day)) + CHORE_EVERY

    def finish(self, one, outcome, now):
        self.answer(one, outcome)
        self._add(self.day_after(one, outcome, now), now)

    def reopen(self, one, now):
        self.occurrences.pop()
        one.at = one.at if one.has_come_due else self._planned(one)
        super().reopen(one, now)

    def fly(self, zone, now):
        """One that was answered early is history already."""
        answered = {one: one.at for one in self.occurrences if one.is_answered}
        super().fly(zone, now)
        for one, at in answered.items():
            one.at = at

    def _add(self, day, now):
        clock = self.times[0]
        self.occurrences.append(Occurrence(instant(datetime.combine(day, clock), self.zone), day, clock=clock))
        self._arm(self.occurrences[-1], now)

    def _list_ahead(self, now, since=None):
        pass

    def _is_worth_ringing_late(self, one, now):
        return self._is_recent(one, now) and not one.rang_for

    def _turn_after(self, one, now):
        today = self._wall(now).date()
        turns = (instant(datetime.combine(day, one.clock), self.zone) for day in (today, today + DAY))
        return next(at for at in turns if at > now)


class Oracle:
    def __init__(self, now, zone):
        self.now, self.zone, self.commitments = now, zone, []
        self.sent = []  # Each is when, the title, how many times it had been repeated, and the ring.

    @property
    def today(self):
        return self.now.astimezone(self.zone).date()

    def midnight(self, days_ahead=0):
        return instant(datetime.combine(self.today + days_ahead * DAY, time()), self.zone)

    def fly(self, zone):
        self.zone = zone
        for commitment in self.commitments:
            commitment.fly(zone, self.now)

    def move_house(self):
        """An import does not ask again about what was sent from the old account, so an unanswered dose is missed."""
        for commitment in self.commitments:
            for ring in (ring for one in commitment.occurrences if one.is_open for ring in one.asking):
                ring.asks_again_at = None

    def run_until(self, end):
        """From `now`, which the caller has moved on if Amaya was stopped."""
        while True:
            for commitment in self.commitments:
                commitment.user_zone = self.zone
                self.sent += [(self.now, commitment.title, step, ring) for ring, step in commitment.tick(self.now)]
            if self.now == end:
                return
            self.now = min([end, *filter(None, (commitment.next_change() for commitment in self.commitments))])


def _ring_time(pair):
    return pair[1].at
