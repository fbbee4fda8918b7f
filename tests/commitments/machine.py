"""Does the same things to Amaya and to the oracle. After every step, `comparisons` checks that they agree.

Where two answers would be equally right, the step is not taken. docs/benchmarks.md lists those, and each has a
comment beside the condition that leaves it out.
"""

from collections import Counter
from copy import deepcopy
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize

from tests.commitments.comparisons import Comparisons
from tests.commitments.oracle import (
    CHORE_EVERY,
    DAY,
    HOUR,
    MINUTE,
    NAG_EVERY,
    Chore,
    Deadline,
    Dose,
    Event,
    Nag,
    Oracle,
)
from tests.commitments.product import Product
from tests.commitments.steps import (
    Life,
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

MOST_TASKS = 3
SECOND = timedelta(seconds=1)
KINDS = {"dose": Dose, "deadline": Deadline, "event": Event, "nag": Nag}
TIME_ARGUMENT = {Nag: "remind_at", Chore: "remind_at", Dose: "remind_at", Deadline: "due_at", Event: "start_at"}

kinds = st.sampled_from([*KINDS, "dose"])


class Commitments(Comparisons, RuleBasedStateMachine):
    def __init__(self, operations):
        super().__init__()
        self.operations, self.oracle, self.product = operations, None, None
        self.task_ids, self.undoable, self.life, self.steps = {}, None, Life(), []
        self.checks_views = True

    @initialize(now=starts, zone=zones)
    @scripted
    def begin(self, now, zone):
        self.oracle, self.product = Oracle(read_instant(now), ZoneInfo(zone)), Product(read_instant(now), zone)

    def teardown(self):
        if self.product:
            self.product.close()

    # What a step can be done to.

    def tasks(self):
        return self.oracle.commitments

    def one_offs(self):
        return [
            task for task in self.tasks() if task.can_move and not task.times and not task.occurrences[0].is_answered
        ]

    def series(self):
        return [task for task in self.tasks() if task.times and task.can_move]

    def retimable(self):
        return self.series()

    def doses(self):
        return [task for task in self.tasks() if task.times and isinstance(task, Dose)]

    def paused(self):
        return [task for task in self.tasks() if task.has_pause_ahead(self.oracle.now)]

    def pausable(self):
        return [task for task in self.tasks() if task.times and task not in self.paused() and type(task) is not Chore]

    def nearby(self):
        """Nearest first, leaving out two that share a time, since the tools name an occurrence by it."""
        now, found = self.oracle.now, []
        for task in self.tasks():
            times = Counter(one.at for one in task.occurrences)
            wanted = (one for one in task.occurrences if one.is_promised and one.outcome != "paused")
            found += [(task, one) for one in wanted if times[one.at] == 1]
        return sorted((pair for pair in found if abs(pair[1].at - now) < 2 * DAY), key=lambda p: abs(p[1].at - now))

    def nameable(self):
        return [(task, one) for task, one in self.nearby() if task.is_named_by_its_time(one)]

    def unanswered(self):
        return [(task, one) for task, one in self.nameable() if not one.is_answered][:4]

    def movable(self):
        return [(task, one) for task, one in self.unanswered() if task in self.series()]

    def answerable(self):
        """Not a chore whose next day would be one that is already on record."""
        return [
            (task, one, outcome)
            for task, one in self.unanswered()
            for outcome in ("done", "skipped")
            if type(task) is not Chore
            or all(other.day < task.day_after(one, outcome, self.oracle.now) for other in task.occurrences)
        ]

    def restorable(self):
        changed = ((task, one) for task, one in self.nameable() if one.is_answered or one.moved_to)
        return [(task, one) for task, one in changed if task.times and type(task) is not Chore]

    def messages(self):
        """The rings in the chat whose buttons still work."""
        return [
            (task, one, ring)
            for task, one in [(task, one) for task, one in self.nearby() if not one.is_answered][:4]
            for ring in one.rings
            if ring.message and not ring.is_seen
        ]

    def is_waiting_for_midnight(self):
        """Whether a dose that does not follow the user was only seen. After a flight, either midnight would do."""
        staying = [task for task in self.tasks() if isinstance(task, Dose) and (task.is_pinned or not task.times)]
        return any(one.is_open and one.seen_until for task in staying for one in task.occurrences)

    def is_nagging(self):
        """A nag that a flight wakes could as well ring at once as at its next turn."""
        light = [task for task in self.tasks() if isinstance(task, Nag) and task.priority != "high"]
        return any(one.is_open and one.rang_at for task in light for one in task.occurrences)

    # Steps.

    @can(lambda self: len(self.tasks()) < MOST_TASKS)
    @step(kind=kinds, priority=priorities, minutes=minutes_ahead)
    @can(lambda self: all(task.times for task in self.tasks()))
    def create_one_off(self, kind, priority, minutes):
        task, at = KINDS[kind](self._new_title(), priority, self.oracle.zone), self._in(minutes)
        task.begin(self.oracle.now, at)
        self._create(task, **{TIME_ARGUMENT[type(task)]: at.isoformat()})

    @can(lambda self: len(self.tasks()) < MOST_TASKS)
    @step(
        kind=kinds, priority=priorities, first=mornings | evenings, second=st.none() | evenings, pin=st.none() | zones
    )
    def create_series(self, kind, priority, first, second, pin):
        is_twice_a_day = kind in ("dose", "nag") and second and first < "12:00"
        times = read_clocks(first, second) if is_twice_a_day else read_clocks(first)
        task = KINDS[kind](self._new_title(), priority, ZoneInfo(pin) if pin else self.oracle.zone, times, bool(pin))
        task.begin(self.oracle.now)
        self._create(task, recurrence_rule="FREQ=DAILY", **self._times_of(task))

    @can(lambda self: len(self.tasks()) < MOST_TASKS)
    @step(priority=priorities, clock=mornings | evenings)
    @rarely("create", apart=3)
    def create_chore(self, priority, clock):
        task = Chore(self._new_title(), priority, self.oracle.zone, read_clocks(clock))
        task.begin(self.oracle.now)
        rule = f"FREQ=DAILY;INTERVAL={CHORE_EVERY.days};X-FROM=COMPLETION"
        self._create(task, recurrence_rule=rule, **self._times_of(task))

    @can(lambda self: self.pausable())
    @step(pick=picks, after=st.sampled_from([0, 0, 60, 720]), minutes=minutes_ahead | st.none())
    @rarely("pause", apart=6)
    def pause(self, pick, after, minutes):
        task, since, until = pick_from(self.pausable(), pick), self._in(after), minutes and self._in(after + minutes)
        span = {name: at.isoformat() for name, at in [("since", after and since), ("until", until)] if at}
        self._tell_about("pause_tasks", task, **span)
        undo = self._as_it_was(task)
        task.pause(since, until)
        self._end_step("pause", task, undo=undo)

    @can(paused)
    @step(pick=picks)
    def resume(self, pick):
        task = pick_from(self.paused(), pick)
        self._tell_about("resume_tasks", task)
        undo = self._as_it_was(task)
        task.resume(self.oracle.now)
        self._end_step("resume", task, undo=undo)

    @can(doses)
    @step(pick=picks, count=st.sampled_from([5, 0, 1, 3]), each_time=st.sampled_from([1, 2]), is_bought=st.booleans())
    @rarely("stock", apart=10)
    def stock_up(self, pick, count, each_time, is_bought):
        task = pick_from(self.doses(), pick)
        undo = self._as_it_was(task)
        if is_bought and task.stock is not None and task.stock < 2:  # The oracle lists only so many doses ahead.
            self._tell("set_stock", task, bought=2)
            task.buy(2)
        else:
            self._tell("set_stock", task, count=count, per_occurrence=each_time)
            task.count(count, each_time, self.oracle.now)
        self._end_step("stock", task, undo=undo, names_next_ring=False)

    @can(tasks)
    @step(pick=picks, priority=priorities)
    @rarely("edit", apart=5)
    def edit(self, pick, priority):
        task = pick_from(self.tasks(), pick)
        before, task.priority = task.priority, priority
        self._tell("update_task", task, priority=priority, content=f"Note {len(self.life.story)}")
        self._end_step("edit", task, undo=Undo(lambda: setattr(task, "priority", before)))

    @can(one_offs)
    @step(pick=picks, minutes=minutes_ahead)
    def move_one_off(self, pick, minutes):
        task, to = pick_from(self.one_offs(), pick), self._in(minutes)
        undo = self._as_it_was(task)
        task.move(task.occurrences[0], to, self.oracle.now)
        self._tell("update_task", task, **{TIME_ARGUMENT[type(task)]: to.isoformat()})
        self._end_step("move", task, undo=undo)

    @can(lambda self: self.retimable())
    @step(pick=picks, morning=mornings, evening=evenings)
    def change_hour(self, pick, morning, evening):
        task = pick_from(self.retimable(), pick)
        undo = self._as_it_was(task)
        times = read_clocks(morning, evening)
        task.retime(times if len(task.times) > 1 else (times[pick % 2],), self.oracle.now)
        self._tell("update_task", task, **self._times_of(task))
        self._end_step("change hour", task, undo=undo)

    @can(movable)
    @step(pick=picks, minutes=minutes_ahead)
    def move_occurrence(self, pick, minutes):
        (task, one), to = pick_from(self.movable(), pick), self._in(minutes)
        if to.astimezone(task.zone).fold:  # A series goes by the wall clock, which shows that hour twice.
            to += HOUR
        self._tell("move_occurrence", task, one, to=to.isoformat())
        undo = self._as_it_was(task)
        task.move(one, to, self.oracle.now)
        self._end_step("move", task, undo=undo)

    @can(answerable)
    @step(pick=picks)
    def answer(self, pick):
        task, one, outcome = pick_from(self.answerable(), pick)
        if outcome == "done":
            self._tell("mark_task_done", task, one)
        else:
            self._tell("skip_occurrence" if task.times else "cancel_task", task, one)
        before = one.outcome
        task.finish(one, outcome, self.oracle.now)

        def undo():
            return task.reopen(one, self.oracle.now) if before == "open" else task.answer(one, before)

        self._end_step(outcome, task, undo=Undo(undo))

    @can(restorable)
    @step(pick=picks)
    def restore(self, pick):
        task, one = pick_from(self.restorable(), pick)
        self._tell("restore_occurrence", task, one)
        undo = self._as_it_was(task)
        if one.is_answered:
            task.reopen(one, self.oracle.now)
        if one.moved_to:
            task.move(one, None, self.oracle.now)
        self._end_step("restore", task, undo=undo)

    @can(messages)
    @step(pick=picks, minutes=minutes_ahead)
    def snooze(self, pick, minutes):
        task, one, ring = pick_from(self.messages(), pick)
        self._press("snooze_reminder", task, one, ring, in_minutes=minutes)
        was_asking, snoozed = ring.asks_again_at, task.snooze(one, ring, self.oracle.now, self._in(minutes))
        undo = Undo(lambda: setattr(snoozed, "at", self.oracle.now), is_brief=True)
        self._end_step("snooze", task, snoozed=snoozed, undo=undo if was_asking else None)

    @can(lambda self: [message for message in self.messages() if message[2].asks_again_at])
    @step(pick=picks)
    def see(self, pick):
        task, one, ring = pick_from([message for message in self.messages() if message[2].asks_again_at], pick)
        self._press("acknowledge_reminder", task, one, ring)
        task.see(one, ring, self.oracle.now, self.oracle.zone)
        self.undoable = None
        self._end_step("see")

    @can(lambda self: len(self.tasks()) == MOST_TASKS)
    @step(pick=picks)
    @rarely("delete", apart=8)
    def delete(self, pick):
        task = pick_from(self.tasks(), pick)
        self._tell("delete_task", task)
        self.tasks().remove(task)
        # Undo rings again for what rang in the last half hour, not knowing whether that had stopped asking.
        just_rang = any(one.is_open and one.rang_at and one.rang_at > self._in(-31) for one in task.occurrences)
        undo = None if just_rang else self._as_it_was(task)
        task.occurrences, task.times = [], ()
        self._end_step("delete", task, undo=undo)

    @can(lambda self: self.undoable and not (self.undoable.until and self.undoable.until <= self.oracle.now))
    @step()
    def undo(self):
        undo, self.undoable = self.undoable, None
        self._note(f"undo the last change to {undo.task.title}")
        said = self.product.undo(undo.receipt)
        undo.apply()
        self.oracle.run_until(self.oracle.now)
        self._check_receipt(undo.task, said)
        self._end_step("undo")

    @can(tasks)
    @step()
    @rarely("import", apart=40)
    def export_and_import(self):
        self._note("export and import")
        self.product.move_house()
        self.oracle.move_house()
        self.undoable = None
        self._end_step("import")

    @can(tasks)
    @step(
        change=st.sampled_from([{"language": "zh-hans"}, {"language": "en"}, {"day_end": "21:00"}, {"default_hour": 7}])
    )
    @rarely("setting", apart=15)
    def change_setting(self, change):
        self._call("update_settings", **change)
        self._end_step("setting")

    @can(lambda self: self.tasks() and not self.is_waiting_for_midnight() and not self.is_nagging())
    @step(zone=zones)
    @rarely("zone", apart=8)
    def fly(self, zone):
        self._call("update_settings", timezone=zone)
        self.oracle.fly(ZoneInfo(zone))
        if self.undoable and self.undoable.is_brief:
            self.undoable = None
        self._end_step("zone")

    @can(tasks)
    @step(minutes=minutes_ahead)
    def wait(self, minutes):
        self._note(f"wait {minutes} minutes")
        self._end_step("wait", lasting=minutes * MINUTE)

    @can(lambda self: any(task.will_ring() for task in self.tasks()))
    @step(minutes=st.sampled_from([0, 1, 6, 20]))
    def wait_for_a_ring(self, minutes):
        at = min(ring.at for task in self.tasks() for ring in task.will_ring()) + minutes * MINUTE
        self._note(f"wait until {at}")
        self._end_step("wait", lasting=at - self.oracle.now + SECOND)

    @can(tasks)
    @step(minutes=minutes_ahead | st.just(4000))
    @rarely("downtime", apart=5)
    def stop(self, minutes):
        self._note(f"stop for {minutes} minutes")
        self.oracle.now += minutes * MINUTE
        self.product.clock.move_to(self.oracle.now)
        self._end_step("downtime")

    def _as_it_was(self, task):
        """None while a ring is still asking, since a ladder is not put back to the second."""
        if any(one.asking for one in task.occurrences):
            return None
        before = deepcopy(task)

        def put_back():
            vars(task).update(vars(before))
            if task not in self.tasks():
                self.tasks().append(task)

        return Undo(put_back, is_brief=True, until=before.next_change())

    def _new_title(self):
        return f"Task {len(self.task_ids)}"

    def _in(self, minutes):
        return self.oracle.now + minutes * MINUTE

    def _times_of(self, task):
        times = [datetime.combine(task.first_day, clock).isoformat() for clock in task.times]
        arguments = {TIME_ARGUMENT[type(task)]: times if isinstance(task, Dose | Chore) else times[0]}
        return arguments | ({"timezone": task.zone.key} if task.is_pinned else {})

    def _create(self, task, **arguments):
        if isinstance(task, Nag):
            arguments["nag_every_minutes"] = NAG_EVERY // MINUTE
        self._add("create", "create_task", task, priority=task.priority, **arguments)

    def _add(self, name, tool, task, **arguments):
        self.task_ids[task] = self._call(tool, title=task.title, **arguments)["task_id"]
        self.tasks().append(task)
        self._end_step(name, task, undo=Undo(lambda: self.tasks().remove(task)))

    def _tell(self, name, task, one=None, **arguments):
        which = {"occurrence": one.at.isoformat()} if one and task.times else {}
        self._note(f"{name} {task.title} {which | arguments}")
        self.product.tool(name, task_id=self.task_ids[task], **which, **arguments)

    def _tell_about(self, name, task, **arguments):
        self._note(f"{name} {task.title} {arguments}")
        self.product.tool(name, task_ids=[self.task_ids[task]], **arguments)

    def _press(self, name, task, one, ring, **arguments):
        self._note(f"{name} {task.title} of {one.at:%m-%d %H:%M} {arguments}")
        self.product.tool(name, schedule_item_id=ring.message, **arguments)

    def _call(self, name, **arguments):
        self._note(f"{name} {arguments}")
        return self.product.tool(name, **arguments)

    def _note(self, step):
        self.life.story.append(f"{self.oracle.now:%m-%d %H:%M:%S} UTC, in {self.oracle.zone}: {step}")

    def _end_step(self, name, task=None, *, undo=None, snoozed=None, lasting=SECOND, names_next_ring=True):
        """`task` is the one that the step's receipt is about."""
        self.operations[name] += 1
        self.steps.append(name)
        end = self.oracle.now + lasting
        if task:
            receipt = self.product.last_receipt()
            self.undoable = undo if receipt.undo_step else None  # An edit that changed nothing has no Undo.
            if undo:
                undo.receipt, undo.task = receipt, task
                if undo.is_brief:
                    undo.until = min(filter(None, [undo.until, task.next_change()]), default=None)
            self.oracle.run_until(self.oracle.now)
            if names_next_ring:
                self._check_receipt(task, receipt.html.partition("\n")[2], snoozed)
        self.oracle.run_until(end)
        self.product.run_until(end)
        self._check_sent()
        if not self.checks_views:
            return
        self._check_pending()
        self._check_history()
        self._check_agenda()
        if self.tasks():
            self._check_detail(task if task in self.tasks() else pick_from(self.tasks(), len(self.life.story)))
