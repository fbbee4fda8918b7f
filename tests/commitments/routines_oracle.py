"""What docs/routines.md promises of medicines, stock and habits, as a plain model. It imports nothing of Amaya's."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import groupby

from tests.commitments.oracle import (
    DAY,
    DAYS_LISTED_AHEAD,
    HOUR,
    AsksAgain,
    Commitment,
    Deadline,
    Dose,
    Nag,
    Occurrence,
    Oracle,
    Ring,
    instant,
)

NUDGE_TIME = time(18)
LEAST_GAP = 6 * HOUR
DAYS_FORESEEN = 60  # More than any stock here lasts.


class Told(set):
    """What has been sent stays sent, so the copy of a task that is kept for Undo shares it."""

    def __deepcopy__(self, memo):
        return self


@dataclass(eq=False)
class Log(Occurrence):
    """One time of a habit, or a dose taken as needed. Its `day` is by the clock of the place where it was logged."""

    amount: float = 0


@dataclass(eq=False)
class Medicine(Dose):
    """A daily dose with what it may have besides: the mark, a course, a cycle, a taper and a refill reminder."""

    is_medicine: bool = True
    course_days: int | None = None
    cycle: tuple[int, int] | None = None  # Days on, and days off.
    taper: tuple[tuple[int, str, int], ...] = ()  # Each step's amount, unit and days.
    refill_days: int = 7
    stocked_at: datetime | None = None
    reminded_for: Told = field(default_factory=Told)  # Values of `stocked_at`.
    taken_at: dict = field(default_factory=dict)
    days_listed: int = 0
    passed_over: int = 0  # How many of the first day's times had gone by when it was set.

    def begin(self, now, at=None):
        self.passed_over = self._gone_by(now.astimezone(self.zone).date(), now)
        super().begin(now)

    def retime(self, times, now):
        """A course that has not begun is counted afresh, from its new first dose."""
        has_begun = any(one.has_come_due or one.is_answered for one in self.occurrences)
        super().retime(times, now)
        if has_begun or not self._length():
            return
        self.passed_over = self._gone_by(self.first_day, now)
        known = {(one.day, one.slot): one for one in self.occurrences}
        doses = [one for number in range(self.days_listed) for one in self._doses_on(number)]
        self.occurrences = [known.get((one.day, one.slot), one) for one in doses]
        for one in set(self.occurrences) - set(known.values()):
            self._arm(one, now)

    def _gone_by(self, day, now):
        times = (datetime.combine(day + later * DAY, clock) for later in range(3) for clock in self.times)
        return sum(instant(wall, self.zone) <= now for wall in times)

    def finish(self, one, outcome, now):
        self.taken_at[one] = now
        super().finish(one, outcome, now)

    def answer(self, one, outcome):
        usual, self.each_time = self.each_time, self._uses(one)
        super().answer(one, outcome)
        self.each_time = usual

    def dose(self, one):
        step = self._step(one)
        return f"{step[0]} {step[1]}" if step else ""

    def is_last(self, one):
        return self.is_medicine and 0 <= self._number(one) == self._length() - 1

    def is_over(self):
        return bool(self._length()) and all(one.has_come_due or not one.is_open for one in self.occurrences)

    def lasts_until(self):
        return self._supply()[0]

    def refill_at(self, zone, hour):
        """None if it has been sent, or if the stock sees the course out. It never comes before the count."""
        if self.stock is None or self.stocked_at in self.reminded_for:
            return None
        last_covered, first_short = self._supply()
        if not first_short:
            return None
        day = max((last_covered or first_short) - self.refill_days * DAY, self.stocked_at.astimezone(zone).date())
        times = (instant(datetime.combine(day + later, time(hour)), zone) for later in (0 * DAY, DAY))
        return next(at for at in times if at > self.stocked_at)

    def _supply(self):
        """The days of the last dose that the stock covers and of the first that it does not."""
        left, covered = max(self.stock, 0), None
        for one in self._to_take():
            left -= self._uses(one)
            if left < 0:
                return covered, self._wall(one.at).date()
            covered = self._wall(one.at).date()
        return covered, None

    def _to_take(self):
        yield from sorted((one for one in self._open() if self._uses_stock(one)), key=lambda one: one.at)
        for number in range(self.days_listed, self.days_listed + DAYS_FORESEEN):
            yield from (one for one in self._doses_on(number) if not self._is_paused(one.at))

    def _length(self):
        """In doses. Days count from the next dose, so none is lost by starting in the evening."""
        return (self.course_days or sum(days for *_, days in self.taper)) * len(self.times)

    def _number(self, one):
        """Below zero for a time that had gone by, which is no part of a course."""
        return (one.day - self.first_day).days * len(self.times) + one.slot - self.passed_over

    def _step(self, one):
        by_dose = [step for step in self.taper for _ in range(step[2] * len(self.times))]
        return by_dose[self._number(one)] if by_dose else None

    def _uses(self, one):
        step = self._step(one)
        return step[0] if step and step[1] == "tablets" else self.each_time

    def _doses_on(self, number):
        if self.cycle and number % sum(self.cycle) >= self.cycle[0]:
            return []
        day = self.first_day + number * DAY
        doses = [
            Occurrence(instant(datetime.combine(day, clock), self.zone), day, slot, clock)
            for slot, clock in enumerate(self.times)
        ]
        return [one for one in doses if not self._length() or 0 <= self._number(one) < self._length()]

    def _list_ahead(self, now, since=None):
        while self.first_day + self.days_listed * DAY <= now.date() + DAYS_LISTED_AHEAD * DAY:
            for one in self._doses_on(self.days_listed):
                one.is_promised = not since or one.at > since
                self.occurrences.append(one)
                if one.is_promised:
                    self._arm(one, since or one.at - DAY)
            self.days_listed += 1


class NaggingMedicine(Nag, Medicine):
    def _turn_after(self, one, now):
        """After a flight east, yesterday's dose can lie later than today's. It does not take over from it."""
        later = copy(self)
        later.occurrences = [other for other in self.occurrences if self._place(other) > self._place(one)]
        return Nag._turn_after(later, one, now)


class NaggingDeadline(AsksAgain, Deadline):
    """It asks like any nag. Told to stop, it stays open."""

    is_nagging = True
    _awake = Nag._awake

    def _turn_after(self, one, now):
        return Nag._turn_after(self, one, now) if self.is_nagging else None


class Logged(Commitment):
    """It has no times and never rings. Each occurrence is one that the user logged."""

    can_move = False

    def log(self, at, amount=0):
        self.occurrences.append(Log(at, self._wall(at).date(), outcome="done", has_come_due=True, amount=amount))
        return self.occurrences[-1]

    def take_out(self, one):
        self._put_back(one)
        self.occurrences.remove(one)

    def fly(self, zone, now):
        self.zone = zone


class AsNeeded(Logged):
    is_medicine = True

    def log(self, at, amount=0):
        one = super().log(at)
        self.answer(one, "done")
        return one

    def is_too_soon(self, at):
        return any(abs(one.at - at) < LEAST_GAP for one in self.occurrences)

    def _uses_stock(self, one):
        return one.at >= self.counted_at


@dataclass(eq=False)
class Habit(Logged):
    target: int = 1
    per: str = "day"
    made_at: datetime | None = None
    nudged_on: Told = field(default_factory=Told)

    def period(self, day):
        return [day] if self.per == "day" else [day + (number - day.weekday()) * DAY for number in range(7)]

    def logs_in(self, period):
        return [one for one in self.occurrences if one.day in period]

    def streaks(self, today):
        """The current one and the best. A period that is under way, or that had a pause, breaks nothing."""
        period, met = self.period(min([today, *(one.day for one in self.occurrences)])), []
        while period[0] <= today:
            is_met = len(self.logs_in(period)) >= self.target
            if is_met or not (today in period or self._has_pause(period)):
                met.append(is_met)
            period = self.period(period[-1] + DAY)
        runs = [len(list(run)) if is_met else 0 for is_met, run in groupby(met)] or [0]
        return runs[-1], max(runs)

    def nudge_at(self, today):
        """On the last day that leaves enough time, at a week's pace of one a day. It may have passed."""
        period = self.period(today)
        owed = self.target - len(self.logs_in(period))
        if owed <= 0 or self.nudged_on & set(period) or self._has_pause(period):
            return None
        day = today
        if self.per == "week":
            free = [day for day in period if day > today or (day == today and not self.logs_in([today]))]
            if len(free) < owed:
                return None
            day = free[-owed]
        at = instant(datetime.combine(day, NUDGE_TIME), self.zone)
        return at if at > self.made_at else None

    def _has_pause(self, period):
        begins, ends = (datetime.combine(day, time()) for day in (period[0], period[-1] + DAY))
        return any(since < ends and until > begins for since, until in self.pauses)


class RoutinesOracle(Oracle):
    def __init__(self, now, zone):
        super().__init__(now, zone)
        self.default_hour, self.quiet_hours = 9, (time(23), time(7))
        self.refills = []  # Each is an ordinary reminder, which outlives its medicine.
        self.zones_left = []  # Each is when, and the zone.

    def fly(self, zone):
        self.zones_left.append((self.now, self.zone))
        super().fly(zone)

    def move_house(self):
        super().move_house()
        for ring in (ring for refill in self.refills for ring in refill.occurrences[0].asking):
            ring.asks_again_at = None

    def run_until(self, end):
        while True:
            super().run_until(self.now)
            self._nudge()
            self._remind_to_refill()
            if self.now == end:
                return
            changes = [one.next_change() for one in [*self.commitments, *self.refills]]
            self.now = min([end, self.midnight(1), *filter(None, changes), *self.notices_ahead()])

    def notices_ahead(self):
        """When refill reminders and nudges will come, if nothing changes."""
        times = [*map(self.refill_at, self._all(Medicine)), *map(self._nudge_at, self._all(Habit))]
        return [at for at in times if at]

    def refill_at(self, medicine):
        return medicine.refill_at(self.zone, self.default_hour)

    def record(self):
        """For the doctor: each dose's medicine, planned time, outcome and real time. One still to come is left out."""
        return [
            (task.title, self._by_the_clock(one.at), one.outcome, self._taken(task, one))
            for task in self._all(Medicine | AsNeeded)
            for one in task.occurrences
            if task.is_medicine and one.is_promised and (one.at <= self.now or one.outcome == "done")
        ]

    def totals(self):
        return Counter((title, outcome) for title, _, outcome, _ in self.record())

    def _taken(self, task, one):
        if one.outcome != "done":
            return ""
        return self._by_the_clock(one.at if isinstance(one, Log) else task.taken_at[one])

    def _by_the_clock(self, at):
        return at.astimezone(next((zone for left_at, zone in self.zones_left if at < left_at), self.zone)).isoformat()

    def _all(self, kind):
        return [task for task in self.commitments if isinstance(task, kind)]

    def _nudge_at(self, habit):
        """It waits out quiet hours."""
        if not (at := habit.nudge_at(self.today)):
            return None
        at = max(at, self.now)
        if not self.quiet_hours:
            return at
        (begins, ends), wall = self.quiet_hours, at.astimezone(self.zone)
        is_quiet = begins <= wall.time() < ends if begins < ends else not ends <= wall.time() < begins
        return instant(datetime.combine(wall.date() + DAY * (wall.time() >= ends), ends), self.zone) if is_quiet else at

    def _nudge(self):
        for habit in self._all(Habit):
            if self._nudge_at(habit) == self.now:
                habit.nudged_on.add(self.today)
                self.sent.append((self.now, f"Nudge {habit.title}", 0, Ring(self.now)))

    def _remind_to_refill(self):
        for medicine in self._all(Medicine):
            if (at := self.refill_at(medicine)) and at <= self.now:
                medicine.reminded_for.add(medicine.stocked_at)
                refill = Dose(f"Refill {medicine.title}, {max(medicine.stock, 0)} left", "medium", self.zone)
                refill.begin(self.now, self.now)
                self.refills.append(refill)
        for refill in self.refills:
            self.sent += [(self.now, refill.title, step, ring) for ring, step in refill.tick(self.now)]
