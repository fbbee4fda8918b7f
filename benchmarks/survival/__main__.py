import argparse
import random
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from statistics import median

from benchmarks import rig
from benchmarks.survival import evidence
from benchmarks.survival.audit import SNOOZE, Audit, Record
from benchmarks.survival.faults import Faults
from benchmarks.survival.people import LAP_SECONDS, People, set_the_reminder
from tests.support.push import FakeNtfy
from tests.support.runbot import Installation

PATIENCE_SECONDS = 60
SETTINGS = {"ESCALATE_AFTER_SECONDS": 4, "REPEAT_EVERY_SECONDS": 1, "LLM_TIMEOUT_SECONDS": 3}


def main() -> None:
    parser = argparse.ArgumentParser(description="Breaks everything in turn, then audits what reached people.")
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--each", type=int, default=40, help="plain reminders for each user")
    parser.add_argument("--rounds", type=int, default=5, help="how often each fault strikes")
    parser.add_argument("--fault-seconds", type=float, default=2.5)
    parser.add_argument("--kill-each-process", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--patience", type=float, default=PATIENCE_SECONDS, help="seconds to wait without progress")
    options = parser.parse_args()
    with FakeNtfy() as ntfy, rig.installation(env={"NTFY_URL": ntfy.url}, latency=0.02) as amaya:
        sys.exit(run(amaya, ntfy, options))


def run(amaya: Installation, ntfy: FakeNtfy, options: argparse.Namespace) -> int:
    """The faults are spread over laps. Between two laps the clock leaps, so that ten minutes need not be waited."""
    dice, users = random.Random(options.seed), rig.add_users(options.users)
    faults = Faults(amaya, ntfy, users, dice, seconds=options.fault_seconds)
    plan = faults.all() * options.rounds
    if options.kill_each_process:
        plan += [lambda position=position: faults.kill_process(position) for position in range(11)]
    dice.shuffle(plan)
    laps, start = options.rounds + 1, (time.time() // 60 + 3 + options.users // 10) * 60
    people = People(amaya.telegram, random.Random(options.seed), start=start, laps=laps)
    for user in users:
        people.move_in(user, reminders=options.each, seconds_a_lap=len(plan) / laps * options.fault_seconds * 1.7)
    amaya.model.default, amaya.mail.inbox = set_the_reminder, evidence.StampedInbox()
    amaya.start(**SETTINGS, PUBLIC_URL=f"http://{amaya.env['ADMIN_BIND']}")

    def audit() -> Audit:
        rings = [ring for user in users for ring in evidence.rings(user)]
        with people.lock:
            due = {title: list(times) for title, times in people.due.items()}
            snoozes = (press for press in people.presses if press.label == SNOOZE)
            misread = {press.title for press in snoozes if faults.clock_was_behind(press.at, press.at + 15)}
            return Audit(
                Record(due, list(evidence.arrivals(faults, people.topics)), rings, list(people.presses), misread)
            )

    def owed_in_lap(ends_at: float) -> int:
        """A dose that had not rung, or a snooze not yet read, would be put off by the leap."""
        snoozes = {press.title for press in people.presses if press.label == SNOOZE}
        unread = snoozes.difference(*(evidence.owed_work(user)[1] for user in users))
        return len(unread) + sum(not title.startswith("item") for title in audit().unheard(before=ends_at))

    def owed_at_the_end() -> int:
        problems = audit().problems()
        return len(problems["lost"] + problems["wrong outcome"]) + sum(evidence.owed_work(user)[0] for user in users)

    asked_enough, over = threading.Event(), threading.Event()
    chats = [user.telegram_user_id for user in users]
    threading.Thread(target=people.ask, args=(chats, asked_enough), daemon=True).start()
    threading.Thread(target=people.answer, args=(over,), daemon=True).start()
    for lap in range(laps):
        faults.leap_to(start + lap * LAP_SECONDS - options.fault_seconds)
        for fault in plan[lap::laps]:
            fault()
            time.sleep(options.fault_seconds / 2)
        if lap < laps - 1:
            _wait_for_recovery(lambda lap=lap: owed_in_lap(start + (lap + 0.8) * LAP_SECONDS), options.patience)
    asked_enough.set()
    faults.leap_to(start + (laps - 0.6) * LAP_SECONDS)
    _wait_for_recovery(owed_at_the_end, options.patience)
    time.sleep(options.fault_seconds * 4)  # Time for a wrongful repeat to show itself.
    over.set()
    return _report(amaya, audit(), faults=len(plan))


def _report(amaya: Installation, audit: Audit, *, faults: int) -> int:
    record, problems = audit.record, audit.problems()
    print(f"{len(record.due)} reminders and tasks, {len(record.rings)} rings, {faults} faults")
    print("rings:", _tally([ring.title.partition("_")[0] for ring in record.rings]))
    print("outcomes:", _tally([*{(r.title, r.occurrence): r.outcome for r in record.rings if r.outcome}.values()]))
    messages = [one.channel for one in record.arrivals if one.key or (one.channel == "contact" and one.titles)]
    print(f"messages: {_tally(messages)}; {audit.repeats()} repeated")
    print(f"lateness of stored rings, leaps included: median {median(audit.lateness() or [0]):.1f} s")
    for name, found in problems.items():
        print(f"{name}: {len(found)}", *found[:10], sep="\n  ")
    if failed := any(problems.values()):
        kept = tempfile.mkdtemp()
        shutil.copytree(amaya.data_dir, kept, dirs_exist_ok=True, ignore=shutil.ignore_patterns("run"))
        print("The data folder is kept in", kept)
    return failed


def _tally(names: list[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in sorted(Counter(names).items()))


def _wait_for_recovery(count_missing: Callable[[], int], patience: float) -> None:
    """Waits for as long as the backlog keeps changing, so that a slow machine is not taken for a loss."""
    missing, changed_at = -1, time.monotonic()
    while missing and time.monotonic() - changed_at < patience:
        time.sleep(1)
        before, missing = missing, count_missing()
        if missing != before:
            changed_at = time.monotonic()


if __name__ == "__main__":
    main()
