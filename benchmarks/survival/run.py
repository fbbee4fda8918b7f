"""The order of a run. Faults are spread over laps, and between laps the clock leaps to spare ten minutes' wait."""

import argparse
import random
import threading
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle

from benchmarks import rig
from benchmarks.survival import email_contacts, evidence
from benchmarks.survival.audit import Audit
from benchmarks.survival.faults import Faults
from benchmarks.survival.people import EXTRAS, LAP_SECONDS, People, set_the_reminder
from benchmarks.survival.phone import Phone
from benchmarks.survival.programs import Programs
from benchmarks.survival.push import PushServices
from benchmarks.survival.record import EMAIL_CONTACT, Record, kind_of
from tests.support import caldav
from tests.support.runbot import Installation

_SETTINGS = {"ESCALATE_AFTER_SECONDS": 4, "REPEAT_EVERY_SECONDS": 1, "LLM_TIMEOUT_SECONDS": 3}
_MOST_PROCESSES = 8


class Run:
    def __init__(
        self, amaya: Installation, push: PushServices, calendars: caldav.Server, options: argparse.Namespace
    ) -> None:
        self.amaya, self.options, self.users = amaya, options, rig.add_users(options.users)
        self.faults = Faults(amaya, push, self.users, random.Random(options.seed), seconds=options.fault_seconds)
        self.plan = [(fault.__name__, fault) for fault in self.faults.all() * options.rounds]
        if options.kill_each_process:
            self.plan += [("kill_process", partial(self.faults.kill_process, n)) for n in range(_MOST_PROCESSES)]
        self.faults.dice.shuffle(self.plan)
        self.struck: list[str] = []
        self.laps, self.start = options.rounds + 1, (time.time() // 60 + 5 + options.users // 2) * 60
        seconds_a_lap = len(self.plan) / self.laps * options.fault_seconds * 1.7
        dice, attempts = random.Random(options.seed), self.faults.attempts
        self.people = People(amaya, push, attempts, dice, start=self.start, laps=self.laps, seconds_a_lap=seconds_a_lap)
        self.url = f"http://{amaya.env['ADMIN_BIND']}"
        self.programs, self.phone = Programs(self.url, self.faults.killed), Phone(calendars, self.users[0])
        for user, extras in zip(self.users, cycle(EXTRAS)):
            self.people.move_in(user, reminders=options.each, extras=extras)
            if EMAIL_CONTACT in extras:
                email_contacts.invite(user, public_url=self.url)
            self.programs.move_in(user)
        self.people.fill(self.phone, alarms=max(2, options.each // 4))
        amaya.model.default, amaya.mail.inbox = set_the_reminder, evidence.StampedInbox()

    def play(self) -> None:
        self.amaya.start(**_SETTINGS, PUBLIC_URL=self.url)
        last_fault_over, over = threading.Event(), threading.Event()
        chats = [user.telegram_user_id for user in self.users]
        for chat in (chat for chat in chats if EMAIL_CONTACT in self.people.extras[chat]):
            email_contacts.agree(self.amaya.mail.inbox, chat)
        _in_background(self.people.answer, over)
        _in_background(self.programs.run, last_fault_over, over)
        for lap in range(self.laps):
            self.faults.leap_to(self.start + lap * LAP_SECONDS - self.options.fault_seconds)
            for name, fault in self.plan[lap :: self.laps]:
                for _ in range(1 + len(chats) // 10):  # Just before, so that the fault meets them half done.
                    self.people.ask(chats, self.programs, self.phone)
                self.struck.append(name)
                fault()
                time.sleep(self.options.fault_seconds / 2)
            if lap == self.laps - 1:
                last_fault_over.set()
            self._wait_for(f"lap {lap + 1}", partial(self._owed_in_lap, self.start + (lap + 0.8) * LAP_SECONDS))
        self.faults.leap_to(time.time() + LAP_SECONDS)  # Brings round a sync, and any ring that should not come.
        self._wait_for("the backlog", lambda: self._backlog(time.time() + LAP_SECONDS / 2, only_tasks=False))
        self._wait_for("the audit", self._owed_at_the_end)
        time.sleep(self.options.fault_seconds * 2)  # Time for a wrongful repeat to show itself.
        over.set()

    def record(self, *, only_tasks: bool = False) -> Record:
        attempts = self.faults.attempts.by_delivery()
        rings = [ring for user in self.users for ring in evidence.rings(user, attempts, only_tasks=only_tasks)]
        with self.people.lock:
            due = {title: list(times) for title, times in self.people.due.items()}
            presses = list(self.people.presses)
        return Record(
            due=due,
            arrivals=list(evidence.arrivals(self.faults)),
            rings=rings,
            presses=presses,
            contact_attempts=attempts[""],
            calls=self.programs.calls,
            synced=[] if only_tasks else self.phone.synced(),
            faults=self.struck,
            killed=self.faults.killed,
            clock_behind=self.faults.clock_behind,
            extras=self.people.extras,
            emergencies=self.faults.push.emergencies_now(self.faults.attempts.acknowledged_at),
        )

    def _owed_in_lap(self, ends_at: float) -> int:
        """A leap would let the next dose or nag overtake a ladder, and would put off a snooze that was not yet read."""
        if backlog := self._backlog(ends_at, only_tasks=True):
            return backlog
        unheard = Audit(self.record(only_tasks=True)).unheard(before=ends_at)
        owed = sum(kind_of(title) not in ("item", "api", "alarm") for title in unheard)
        return owed or self._backlog(ends_at, only_tasks=True)  # The last may have rung since the first look.

    def _backlog(self, before: float, *, only_tasks: bool) -> int:
        """Telegram is asked first, so that a press on its way to an inbox is not missed in both places."""
        unsettled = self.people.unsettled()
        return unsettled + sum(evidence.backlog(user, before=before, only_tasks=only_tasks) for user in self.users)

    def _owed_at_the_end(self) -> int:
        problems = Audit(self.record()).problems()
        owed = problems["lost"] + problems["wrong outcome"] + problems["out of sync"] + problems["left ringing"]
        return len(owed) + self.programs.unanswered() + self._backlog(time.time(), only_tasks=False)

    def _wait_for(self, name: str, count_missing: Callable[[], int]) -> None:
        """Waits for as long as Amaya sends or the count falls, so that a slow machine is not taken for a loss."""
        began = progress_at = time.monotonic()
        missing, fewest, tries = -1, float("inf"), 0
        while missing and time.monotonic() - progress_at < self.options.patience:
            looked_at, missing = time.monotonic(), count_missing()
            if missing < fewest or tries < len(self.faults.attempts):
                fewest, tries, progress_at = min(missing, fewest), len(self.faults.attempts), time.monotonic()
            if missing:
                time.sleep(max(0.3, 4 * (time.monotonic() - looked_at)))  # The servers share this process.
        print(f"Waited {time.monotonic() - began:.0f} s for {name}, with {missing} left", flush=True)


def _in_background(function: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()
