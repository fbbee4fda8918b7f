"""Random sequences of what people and machines do, checked against a plain model of what should arrive."""

import itertools
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone
from django_q.models import Schedule
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from agent_app.toolkit.runner import run_tool
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create, user_delete
from amaya_site.jobs.sweep import Sweep
from tests.conftest import NO_GREETINGS
from tests.support.phone import Phone
from tests.support.telegram import error

MINUTES = st.sampled_from([2, 7, 40, 900])
PRIORITIES = st.sampled_from(["high", "medium", "low"])
ANY = st.integers(0, 5)
CHATS = itertools.count(3000)


@dataclass
class Promise:
    title: str
    reference: dict
    due: datetime | None  # None once it has arrived, or should no longer.

    @property
    def is_task(self):
        return "task_id" in self.reference


class Life(RuleBasedStateMachine):
    def __init__(self, telegram, clock):
        super().__init__()
        self.phone, self.clock, self.exit = Phone(telegram, clock, next(CHATS)), clock, ExitStack()
        self.user = user_create(telegram_user_id=self.phone.user_id, **NO_GREETINGS)
        self.exit.enter_context(user_scope(self.user))
        self.promises, self.seen = [], 0

    def teardown(self):
        self.exit.close()
        user_delete(user=self.user)
        Schedule.objects.all().delete()

    def write(self, tool, **arguments):
        """What Amaya says it did, it did: a write leaves a receipt, and a refusal none."""
        before = Receipt.objects.count()
        outcome = run_tool(tool, arguments, Action(timezone.now()))
        assert (Receipt.objects.count() > before) == outcome.ok, outcome
        return outcome

    def waiting(self, position):
        waiting = [promise for promise in self.promises if promise.due]
        return waiting[position % len(waiting)] if waiting else None

    def later(self, minutes):
        """On a whole minute, which no rule's stopping point comes near."""
        return (timezone.now() + timedelta(minutes=minutes)).replace(second=0, microsecond=0)

    @initialize()
    def start_half_way_through_a_minute(self):
        self.clock.move_to(self.later(1) + timedelta(seconds=30))

    @rule(minutes=MINUTES, priority=PRIORITIES, as_task=st.booleans())
    def ask_for_a_reminder(self, minutes, priority, as_task):
        title, due = f"<promise {len(self.promises)}>", self.later(minutes)
        if as_task:
            made, key = (
                self.write("create_task", title=title, remind_at=[due.isoformat()], priority=priority),
                "task_id",
            )
        else:
            made = self.write("add_schedule_item", title=title, at=due.isoformat(), priority=priority)
            key = "schedule_item_id"
        self.promises.append(Promise(title, {key: made.result[key]}, due))

    @rule(position=ANY, minutes=MINUTES, undo=st.booleans())
    def move(self, position, minutes, undo):
        if (promise := self.waiting(position)) and (due := self.later(minutes)) != promise.due:
            when = {"remind_at": [due.isoformat()]} if promise.is_task else {"at": due.isoformat()}
            assert self.write(
                "update_task" if promise.is_task else "update_schedule_item", **promise.reference, **when
            ).ok
            self.keep_or_undo(promise, due, undo)

    @rule(position=ANY, how=st.sampled_from(["mark_task_done", "cancel_task", "delete_task"]), undo=st.booleans())
    def end(self, position, how, undo):
        if promise := self.waiting(position):
            assert self.write(how if promise.is_task else "cancel_schedule_item", **promise.reference).ok
            self.keep_or_undo(promise, None, undo)

    def keep_or_undo(self, promise, due, undo):
        if undo:
            assert run_tool("undo", {}, Action(timezone.now())).ok
        else:
            promise.due = due

    @rule(position=ANY, label=st.sampled_from(["Got it", "Skip", "Snooze 1 h"]))
    def answer(self, position, label):
        answerable = [one for one in self.phone.reminders() if "Skip" in one.buttons and not one.deleted]
        if answerable:
            message = answerable[position % len(answerable)]
            self.phone.press(message, "Done" if label == "Got it" and "☑️ Done" in message.buttons else label)
            for promise in self.promises:
                if promise.title in message.text and "Snooze" in label and "Snoozed" in message.text:
                    self.promises.append(
                        Promise(promise.title, self.snoozed(promise), timezone.now() + timedelta(hours=1))
                    )
                    break

    def snoozed(self, promise):
        items = run_tool("get_upcoming_schedule", {"days": 2}, Action(timezone.now())).result["items"]
        [item] = [i for i in items if i["title"] == promise.title and i["status"] in ("snoozed", "pending")]
        return {"schedule_item_id": item["schedule_item_id"]}

    @rule(minutes=MINUTES)
    def time_passes(self, minutes):
        self.phone.wait(minutes=minutes)

    @rule(minutes=MINUTES)
    def the_machine_is_off_and_its_wake_ups_are_lost(self, minutes):
        Schedule.objects.all().delete()
        self.clock.shift(minutes * 60)
        Sweep().run()
        self.phone.wait(minutes=1)

    @rule()
    def telegram_is_down(self):
        self.phone.telegram.fault = lambda method, params: error(502)
        self.phone.wait(minutes=3)
        self.phone.telegram.fault = lambda method, params: None
        self.phone.wait(minutes=1)

    @invariant()
    def each_reminder_arrives_once_and_never_early(self):
        arrived, self.seen = self.phone.reminders()[self.seen :], len(self.phone.reminders())
        for message in arrived:
            text = message.params["text"]
            if "again" in text or "unanswered" in text:
                continue
            named = [p for p in self.promises if p.due and p.title.strip("<>") + "&gt;" in text]
            assert named, f"nobody asked for {text}"
            for promise in named:
                lateness = message.at - promise.due.timestamp()
                assert lateness > -0.01
                assert lateness < 15 or "late" in text.lower()
                promise.due = None
        overdue = [p for p in self.promises if p.due and p.due < timezone.now() - timedelta(seconds=15)]
        assert not overdue


def test_the_promises_hold_whatever_happens(data_dir, telegram, clock):
    quick = settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=10,
        phases=[Phase.generate],  # Shrinking a failure takes minutes.
        stateful_step_count=25,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Life(telegram, clock), settings=quick)
    assert len(telegram.messages) > 20
    assert not any(b"<promise" in file.read_bytes() for file in data_dir.glob("control.sqlite3*"))


def test_an_answer_does_not_wait_behind_a_message_that_is_backing_off(phone):
    phone.telegram.fault = lambda method, params: error(502) if method == "sendMessage" else None
    assert phone.say("/today") == phone.wait(minutes=3) == []
    phone.telegram.fault = lambda method, params: None
    assert len(phone.say("/tasks")) == 2
