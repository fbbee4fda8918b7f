import argparse
import itertools
import random
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from statistics import median
from typing import Any

from benchmarks import rig
from benchmarks.survival.audit import TITLE, Audit
from benchmarks.survival.faults import Faults
from tests.support.model import call
from tests.support.runbot import Installation

PATIENCE_SECONDS = 60
SETTINGS = {"ESCALATE_AFTER_SECONDS": 8, "REPEAT_EVERY_SECONDS": 5, "LLM_TIMEOUT_SECONDS": 3}


def main() -> None:
    parser = argparse.ArgumentParser(description="Breaks everything in turn, then audits what reached people.")
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--each", type=int, default=40, help="reminders for each user")
    parser.add_argument("--rounds", type=int, default=5, help="how often each fault strikes")
    parser.add_argument("--fault-seconds", type=float, default=2.5)
    parser.add_argument("--kill-each-process", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with rig.installation(latency=0.02) as amaya:
        sys.exit(run(amaya, options))


def run(amaya: Installation, options: argparse.Namespace) -> int:
    dice, users = random.Random(options.seed), rig.add_users(options.users)
    faults = Faults(amaya, users, dice, seconds=options.fault_seconds)
    plan = faults.all() * options.rounds
    if options.kill_each_process:
        plan += [lambda position=position: faults.kill_process(position) for position in range(11)]
    dice.shuffle(plan)
    due = _store_reminders(users, dice, each=options.each, seconds=len(plan) * options.fault_seconds * 1.7)
    amaya.model.default = _set_the_reminder
    amaya.start(**SETTINGS)
    asked: list[str] = []
    done = threading.Event()
    people = threading.Thread(target=_behave_like_people, args=(amaya, users, options.seed, asked, done), daemon=True)
    people.start()
    rig.sleep_until(min(due.values()))
    for fault in plan:
        fault()
        time.sleep(options.fault_seconds / 2)
    done.set()
    people.join()
    _wait_for_recovery(lambda: len(Audit(amaya, faults, due, asked).lost()), after=max(due.values()))
    time.sleep(options.fault_seconds * 4)  # Time for a wrongful repeat to show itself.
    audit = Audit(amaya, faults, due, asked)
    problems = audit.problems(users)
    print(
        f"{len(due)} stored reminders and {len(asked)} asked for, {len(plan)} faults, {len(audit.repeats())} repeated"
    )
    print(f"lateness: median {median(audit.lateness()):.1f} s, worst {max(audit.lateness()):.0f} s")
    for name, titles in problems.items():
        print(f"{name}: {len(titles)}", *titles[:10])
    if failed := any(problems.values()):
        print(
            "The data folder is kept in",
            shutil.copytree(
                amaya.data_dir, tempfile.mkdtemp(), dirs_exist_ok=True, ignore=shutil.ignore_patterns("run")
            ),
        )
    return failed


def _wait_for_recovery(count_missing: Callable[[], int], *, after: float) -> None:
    """Waits for as long as the backlog keeps shrinking, so that a slow machine is not taken for a loss."""
    rig.sleep_until(after)
    fewest, improved_at = count_missing(), time.monotonic()
    while fewest and time.monotonic() - improved_at < PATIENCE_SECONDS:
        time.sleep(2)
        if (missing := count_missing()) < fewest:
            fewest, improved_at = missing, time.monotonic()


def _store_reminders(users: list[Any], dice: random.Random, *, each: int, seconds: float) -> dict[str, float]:
    start, due = time.time() + 5 + len(users) * each * 0.01, {}
    for user in users:
        titles = [f"item_{user.telegram_user_id}_{number}" for number in range(each)]
        for priority, share in (("medium", titles[::2]), ("low", titles[1::2])):
            times = {title: start + dice.uniform(0, seconds) for title in share}
            rig.add_reminders(user, times, priority)
            due |= times
    return due


def _set_the_reminder(request: dict[str, Any]) -> Any:
    newest = request["messages"][-1]
    title = TITLE.search(newest["content"].rpartition("[USER INPUT]")[2])
    if request.get("tools") and newest["role"] == "user" and title:
        return call("add_schedule_item", title=title[0], in_minutes=0.05, priority="low")
    return "OK."


def _behave_like_people(
    amaya: Installation, users: list[Any], seed: int, asked: list[str], done: threading.Event
) -> None:
    """Asks for reminders, by command and in words, and answers some of those that arrive."""
    dice, numbers = random.Random(seed), itertools.count(100_000)
    while not done.wait(0.7):
        chat = dice.choice(users).telegram_user_id
        asked.append(f"item_{chat}_{next(numbers)}")
        amaya.telegram.say(chat, f"{dice.choice(['/remind', 'remind me'])} in 3 seconds to {asked[-1]}")
        for message in amaya.telegram.messages[-3:]:
            if got_it := message.buttons.get("✅ Got it"):
                amaya.telegram.press(message, data=got_it)


if __name__ == "__main__":
    main()
