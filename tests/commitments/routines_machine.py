"""Mixes medicines, courses, refills and habits into the steps of `Commitments`."""

import re
from datetime import time
from zoneinfo import ZoneInfo

from hypothesis import strategies as st
from hypothesis.stateful import initialize

from tests.commitments.machine import MOST_TASKS, SECOND, TIME_ARGUMENT, Commitments
from tests.commitments.oracle import DAY, MINUTE, NAG_EVERY, Nag
from tests.commitments.routines_comparisons import RoutinesComparisons
from tests.commitments.routines_oracle import (
    AsNeeded,
    Habit,
    Medicine,
    NaggingDeadline,
    NaggingMedicine,
    RoutinesOracle,
)
from tests.commitments.routines_product import RoutinesProduct
from tests.commitments.steps import (
    Undo,
    can,
    evenings,
    minutes_ahead,
    mornings,
    pick_from,
    picks,
    priorities,
    rarely,
    read_clocks,
    read_instant,
    scripted,
    starts,
    step,
    zones,
)

TIME_ARGUMENT |= {Medicine: "remind_at", NaggingMedicine: "remind_at"}
PLANS = {
    "daily": {},
    "short course": {"course_days": 2},
    "long course": {"course_days": 5},
    "cycle": {"cycle": (2, 1)},
    "slow cycle": {"cycle": (1, 3)},
    "taper in tablets": {"taper": ((3, "tablets", 1), (2, "tablets", 2))},
    "taper in mg": {"taper": ((40, "mg", 2), (20, "mg", 1))},
}

medicines = {
    "plan": st.sampled_from(list(PLANS)),
    "priority": st.none() | priorities,
    "first": mornings,
    "second": st.none() | evenings,
    "pin": st.none() | st.none() | zones,
    "nags": st.sampled_from([False, False, True]),
}
counts = {
    "count": st.sampled_from([5, 0, 1, 3, 12]),
    "each_time": st.sampled_from([1, 2]),
    "days": st.sampled_from([1, 0, 3, None]),
}
targets = st.sampled_from([(1, "day"), (2, "day"), (1, "week"), (2, "week"), (3, "week")])
minutes_ago = st.sampled_from([0, 0, 0, 200, 400, 1440, 2880, 9000])


def has_room(machine):
    return len(machine.tasks()) < MOST_TASKS


def has_room_for(kind):
    """One of each, with a place kept for a medicine, to which most steps are done."""
    return can(
        lambda machine: not machine.all(kind) and len(machine.tasks()) < MOST_TASKS - (not machine.all(Medicine))
    )


class Routines(RoutinesComparisons, Commitments):
    # Each repeating dose must know of refills, and the other kinds have their share in the first machine.
    create_series = create_one_off = create_chore = None
    # These would crowd out the new steps.
    edit = rarely("edit", apart=15)(Commitments.edit)
    change_hour = rarely("change hour", apart=12)(Commitments.change_hour)
    move_occurrence = rarely("move", apart=10)(Commitments.move_occurrence)
    restore = rarely("restore", apart=10)(Commitments.restore)
    undo = rarely("undo", apart=5)(Commitments.undo)

    @initialize(now=starts, zone=zones, medicine=st.fixed_dictionaries(medicines), stock=st.fixed_dictionaries(counts))
    def start(self, now, zone, medicine, stock):
        """Left to chance, too few lives would have a stock early enough to see it run out."""
        self.begin(now=now, zone=zone)
        self.create_medicine(**medicine)
        self.stock_up(pick=0, **stock)

    @scripted
    def begin(self, now, zone):
        self.oracle = RoutinesOracle(read_instant(now), ZoneInfo(zone))
        self.product = RoutinesProduct(read_instant(now), zone)

    # What a step can be done to.

    def all(self, kind):
        return [task for task in self.tasks() if isinstance(task, kind)]

    def doses(self):
        return self.all(Medicine | AsNeeded)

    def retimable(self):
        """A new hour could as well leave a course that is over alone as have its last dose asked for again."""
        return [task for task in self.series() if not (isinstance(task, Medicine) and task.is_over())]

    def stocked(self):
        return [task for task in self.all(Medicine) if task.stock is not None]

    def pausable(self):
        running = [task for task in self.all(Medicine) if not task.is_over()]
        return [task for task in [*running, *self.all(Habit)] if task not in self.paused()]

    def logs(self):
        """Leaving out two in one minute, since the tools name a time by its minute."""
        found = [(habit, one, one.at.replace(second=0)) for habit in self.all(Habit) for one in habit.occurrences]
        minutes = [(habit, minute) for habit, _, minute in found]
        return [(habit, one) for habit, one, minute in found if minutes.count((habit, minute)) == 1]

    def nagging(self):
        nags = [*self.all(Nag), *(task for task in self.all(NaggingDeadline) if task.is_nagging)]
        asking = ([(task, one) for one in task.occurrences if one.is_open and one.rang_at] for task in nags)
        return [pairs[0] for pairs in asking if len(pairs) == 1]

    def is_nagging(self):
        light = [task for task, _ in self.nagging() if task.priority != "high"]
        return bool(light) or super().is_nagging()

    # Steps.

    @can(has_room)
    @step(**medicines)
    def create_medicine(self, plan, priority, first, second, pin, nags):
        times, zone = read_clocks(*filter(None, [first, second])), ZoneInfo(pin) if pin else self.oracle.zone
        kind = NaggingMedicine if nags else Medicine
        task = kind(self._new_title(), priority or "high", zone, times, bool(pin), **PLANS[plan])
        task.begin(self.oracle.now)
        arguments = {
            "recurrence_rule": "FREQ=DAILY" + (";X-CYCLE={}/{}".format(*task.cycle) if task.cycle else ""),
            "priority": priority,
            "course_days": task.course_days,
            "taper": "; ".join("{} {} x {}".format(*one) for one in task.taper),
            "nag_every_minutes": nags and NAG_EVERY // MINUTE,
        }
        self._add("create medicine", "create_task", task, medicine=True, **_some(**arguments), **self._times_of(task))

    @has_room_for(AsNeeded)
    @step()
    @rarely("create as needed", apart=25)
    def create_as_needed(self):
        task, rule = AsNeeded(self._new_title(), "high", self.oracle.zone), "FREQ=HOURLY;INTERVAL=6;X-AS-NEEDED=TRUE"
        self._add("create as needed", "create_task", task, medicine=True, recurrence_rule=rule)

    @has_room_for(NaggingDeadline)
    @step(priority=priorities, minutes=minutes_ahead)
    @rarely("create", apart=25)
    def create_nagging_deadline(self, priority, minutes):
        task, at = NaggingDeadline(self._new_title(), priority, self.oracle.zone), self._in(minutes)
        task.begin(self.oracle.now, at)
        arguments = {"priority": priority, "due_at": at.isoformat(), "nag_every_minutes": NAG_EVERY // MINUTE}
        self._add("create", "create_task", task, **arguments)

    @has_room_for(Habit)
    @step(aim=targets)
    def create_habit(self, aim):
        times, per = aim
        task = Habit(self._new_title(), "medium", self.oracle.zone, target=times, per=per, made_at=self.oracle.now)
        self._add("create habit", "create_habit", task, times=times, per=per, unit="km")

    @can(lambda self: self.all(Medicine))
    @step(pick=picks)
    @rarely("mark", apart=15)
    def change_mark(self, pick):
        task = pick_from(self.all(Medicine), pick)
        before = {"is_medicine": task.is_medicine, "priority": task.priority}
        task.is_medicine, task.priority = (False, task.priority) if task.is_medicine else (True, "high")
        self._tell("update_task", task, medicine=task.is_medicine)
        self._end_step("mark", task, undo=Undo(lambda: vars(task).update(before)))

    @can(doses)
    @step(pick=picks, **counts)
    @rarely("count", apart=8)
    def stock_up(self, pick, count, each_time, days):
        task = pick_from(self.doses(), pick)
        undo, chosen = self._as_it_was(task), {} if days is None else {"refill_days": days}
        self._tell("set_stock", task, count=count, per_occurrence=each_time, **chosen)
        task.count(count, each_time, self.oracle.now)
        vars(task).update(chosen)
        self._end_stock_step("count", task, undo)

    @can(lambda self: any(task.stock is not None and task.stock < 10 for task in self.doses()))
    @step(pick=picks, more=st.sampled_from([2, 6]))
    @rarely("buy", apart=10)
    def buy(self, pick, more):
        task = pick_from([task for task in self.doses() if task.stock is not None and task.stock < 10], pick)
        undo = self._as_it_was(task)
        self._tell("set_stock", task, bought=more)
        task.buy(more)
        self._end_stock_step("buy", task, undo)

    @can(stocked)
    @step(pick=picks, days=st.integers(0, 3))
    @rarely("refill days", apart=15)
    def choose_refill_days(self, pick, days):
        """It is a request for a reminder, so one comes even if this count has had its own."""
        task = pick_from(self.stocked(), pick)
        undo = self._as_it_was(task)
        self._tell("set_stock", task, refill_days=days)
        task.refill_days = days
        self._end_stock_step("refill days", task, undo)

    @can(lambda self: self.all(AsNeeded))
    @step(ago=minutes_ago)
    @rarely("take as needed", apart=2)
    def take_as_needed(self, ago):
        [task] = self.all(AsNeeded)
        at = self._free_time(task, ago)
        self._tell("mark_task_done", task, **({"done_at": at.isoformat()} if at < self.oracle.now else {}))
        self._agree("too soon", [("⚠" in self.product.last_receipt().html,)], [(task.is_too_soon(at),)])
        one = task.log(at)
        self._end_step("take as needed", task, undo=Undo(lambda: task.take_out(one)))

    @can(lambda self: self.all(Habit))
    @step(ago=minutes_ago, amount=st.sampled_from([0, 5, 2.5]))
    def log_habit(self, ago, amount):
        [task] = self.all(Habit)
        at = self._free_time(task, ago)
        when = {"done_at": at.isoformat()} if at < self.oracle.now else {}
        self._tell("log_habit" if amount else "mark_task_done", task, **when, **_some(amount=amount))
        one = task.log(at, amount)
        self._end_step("log habit", task, undo=Undo(lambda: task.take_out(one)))

    @can(logs)
    @step(pick=picks, outcome=st.sampled_from(["missed", "skipped", "open"]))
    @rarely("take out", apart=6)
    def take_out(self, pick, outcome):
        task, one = pick_from(self.logs(), pick)
        self._tell("set_outcome", task, occurrence=one.at.isoformat(), outcome=outcome)
        task.take_out(one)
        self._end_step("take out", task, undo=Undo(lambda: task.occurrences.append(one)))

    @can(lambda self: self.all(Habit))
    @step(aim=targets)
    @rarely("target", apart=10)
    def change_target(self, aim):
        [task] = self.all(Habit)
        before, (task.target, task.per) = {"target": task.target, "per": task.per}, aim
        self._tell("update_habit", task, times=task.target, per=task.per)
        self._end_step("target", task, undo=Undo(lambda: vars(task).update(before)))

    @can(nagging)
    @step(pick=picks)
    def stop_asking(self, pick):
        task, one = pick_from(self.nagging(), pick)
        self._tell("stop_nagging", task)
        if isinstance(task, NaggingDeadline):
            task.is_nagging, undo = False, Undo(lambda: setattr(task, "is_nagging", True))
        else:
            undo = Undo(lambda: task.reopen(one, self.oracle.now))
            task.answer(one, "missed")
            for ring in one.asking:  # Undo brings back the nag, but not the ladder of the ring that was stopped.
                ring.asks_again_at = None
        self._end_step("stop asking", task, undo=undo)

    @can(lambda self: self.tasks())
    @step(
        change=st.sampled_from(
            [
                *({"language": language} for language in ("zh-hans", "en")),
                *({"default_hour": hour} for hour in (7, 19)),
                *({"dnd_start": start, "dnd_end": end} for start, end in [("17:00", "19:30"), ("17:30", "07:00")]),
                {"dnd_start": "off"},
            ]
        )
    )
    @rarely("setting", apart=10)
    def change_setting(self, change):
        self._call("update_settings", **change)
        self.oracle.default_hour = change.get("default_hour", self.oracle.default_hour)
        if "dnd_start" in change:
            self.oracle.quiet_hours = "dnd_end" in change and tuple(map(time.fromisoformat, change.values()))
        self._end_step("setting")

    @can(lambda self: any(at < self.oracle.now + 3 * DAY for at in self.oracle.notices_ahead()))
    @step(minutes=st.sampled_from([0, 10]))
    @rarely("wait for a notice", apart=6)  # Each miss puts a refill off, so a life could chase one for months.
    def wait_for_a_refill_or_nudge(self, minutes):
        at = min(self.oracle.notices_ahead()) + minutes * MINUTE
        self._note(f"wait until {at}")
        self._end_step("wait for a notice", lasting=at - self.oracle.now + SECOND)

    def _free_time(self, task, minutes):
        """Nobody does one thing twice in a second."""
        at = self._in(-minutes)
        while any(one.at == at for one in task.occurrences):
            at -= SECOND
        return at

    def _end_stock_step(self, name, task, undo):
        task.stocked_at = self.oracle.now
        at = self.oracle.refill_at(task) if isinstance(task, Medicine) else None
        named = re.findall(r"🔔.*(\d{4}-\d\d-\d\d)\D+(\d\d:\d\d)", self.product.last_receipt().html)
        promised = [tuple(f"{at.astimezone(self.oracle.zone):%Y-%m-%d %H:%M}".split())] if at else []
        self._agree("refill in the receipt", named, promised)
        self._end_step(name, task, undo=undo, names_next_ring=False)

    def _end_step(self, name, task=None, **how):
        super()._end_step(name, task, **how)
        if self.checks_views:
            self._check_record()


def _some(**arguments):
    return {name: value for name, value in arguments.items() if value}
