"""Measures the real `runbot`: `python -m benchmarks.runbot [MEASURE…]`. With no name it takes every measure."""

import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from statistics import median
from typing import Any

from benchmarks import neighbours, rig
from tests.support.http import wait_for
from tests.support.runbot import Installation

PROCESSES_AT_REST = 4
SETTLE_SECONDS = 20  # Long enough for the first sweep to finish and the slow cluster to stop.


def lateness(*, model_hangs: bool = False, together: bool = False) -> str:
    """200 reminders for 20 people over 40 s. With the model hanging, its lines and 20 turns fill the slow side."""
    with rig.installation() as amaya:
        users, start = rig.add_users(20), int(time.time()) + 25
        due = {}
        for n, user in enumerate(users):
            offset = n % 3 if together else n * 0.2
            times = {f"item-{n}-{k}": start + k * 4 + offset for k in range(10)}
            rig.add_reminders(user, times)
            due |= times
        amaya.model.delay = 600 if model_hangs else 0
        amaya.start()
        if model_hangs:
            _saturate_slow_queue(amaya, users)
        rig.sleep_until(max(due.values()))
        wait_for(lambda: len(rig.arrivals(amaya)) == len(due), 120)
        late = [(at - due[title]) * 1000 for title, at in rig.arrivals(amaya).items()]
        return f"earliest {min(late):+.0f} ms, p50 {median(late):.0f} ms, p99 {rig.percentile(late, 99):.0f} ms"


def _saturate_slow_queue(amaya: Installation, users: list[Any]) -> None:
    from django_q.tasks import async_task

    for user in users:
        amaya.telegram.say(user.telegram_user_id, "are you there")
        async_task("time.sleep", 600, cluster="slow")


def reply(*, tasks: int = 0, messages: int = 0, years: int = 0) -> str:
    """From a message reaching Telegram to the reply reaching it, with an instant model.

    An empty account takes turns with the filled one, so that both meet the same noise.
    """
    with rig.installation() as amaya:
        from amaya_site.accounts.scope import user_scope
        from benchmarks import accounts

        empty, filled = rig.add_users(2)
        with user_scope(filled):
            accounts.add_tasks(tasks, datetime.now(UTC))
            accounts.add_messages(messages, datetime.now(UTC))
            accounts.add_history(years, datetime.now(UTC))
        amaya.start()
        rig.ask(amaya, filled.telegram_user_id, "hello")
        time.sleep(12)
        # The slow workers index the new messages, as they would have over the years, and then end.
        wait_for(lambda: time.sleep(1) or len(amaya.pids()) <= PROCESSES_AT_REST, 3600)
        waits: dict[Any, list[float]] = {empty: [], filled: []}
        for number in range(20):
            for user, own in waits.items():
                own.append(rig.ask(amaya, user.telegram_user_id, f"hello {number}") * 1000)
                time.sleep(0.5)
        small, large = map(median, waits.values())
        return f"median {large:.0f} ms, {large / small:.2f} times an empty account's {small:.0f} ms"


def memory() -> str:
    """All processes after a chat, and after a reminder too."""
    with rig.installation() as amaya:
        [user] = rig.add_users(1)
        amaya.start()
        rig.ask(amaya, user.telegram_user_id, "hello")
        time.sleep(SETTLE_SECONDS)
        after_chat = rig.memory_mib(amaya)
        rig.add_reminders(user, {"item-1": time.time() + 10})
        time.sleep(7)
        peak = rig.memory_mib(amaya)
        return f"{after_chat:.0f} MiB PSS after a chat, {peak:.0f} MiB while the slow cluster runs"


def memory_over_time() -> str:
    """10,000 reminders for 100 people, at 25 a second, with no model."""
    with rig.installation() as amaya:
        users, start = rig.add_users(100), time.time() + 90
        for n, user in enumerate(users):
            rig.add_reminders(user, {f"item-{n}-{k}": start + k * 4 + n * 0.04 for k in range(100)})
        amaya.start(OPENAI_API_KEY="")
        readings = []
        for count in (1000, 2500, 5000, 7500, 10_000):
            while len(amaya.telegram.messages) < count and time.time() < start + 600:
                time.sleep(1)
            readings.append(f"{rig.memory_mib(amaya):.0f} MiB at {len(rig.arrivals(amaya)):,}")
        return ", ".join(readings)


def at_rest(*, users: int) -> str:
    """Restart to first poll, then CPU over an idle minute. Everyone has a reminder for tomorrow."""
    with rig.installation() as amaya:
        for user in rig.add_users(users):
            rig.add_reminders(user, {"item-1": time.time() + 86_400})
        amaya.start()
        restarts = []
        for _ in range(5):
            amaya.kill()
            started = time.monotonic()
            amaya.start()
            restarts.append(time.monotonic() - started)
        time.sleep(SETTLE_SECONDS + users / 25)
        before = rig.cpu_seconds(amaya)
        time.sleep(60)
        return f"restart {median(restarts):.2f} s, idle {(rig.cpu_seconds(amaya) - before) / 60:.1%} of a core"


def crowd() -> str:
    """1,000 people due at one instant, a tenth of them High. Telegram takes 150 ms and allows 30 a second."""
    with rig.installation(latency=0.15, rate_limit=30) as amaya:
        users, due = rig.add_users(1000), time.time() + 70
        for n, user in enumerate(users):
            rig.add_reminders(user, {f"item-{n}": due}, "high" if n % 10 == 9 else "low")
        amaya.start()
        rig.sleep_until(due + 30)
        wait_for(lambda: time.sleep(1) or len(rig.arrivals(amaya)) == len(users), 120)
        times = rig.arrivals(amaya)
        last_high = max(at for title, at in times.items() if title.endswith("9"))
        refused = len(amaya.telegram.calls_to("sendMessage")) - len(amaya.telegram.messages)
        return f"all in {max(times.values()) - due:.1f} s, High in {last_high - due:.1f} s, {refused} refused with 429"


def chatting() -> str:
    """50 people send five messages each, all starting at once. The model takes 2 s."""
    with rig.installation() as amaya, ThreadPoolExecutor(50) as pool:
        chats = [user.telegram_user_id for user in rig.add_users(50)]
        amaya.start()
        rig.ask(amaya, chats[0], "hello")
        amaya.model.delay = 2
        rounds = pool.map(lambda chat: [rig.ask(amaya, chat, f"hello {n}") for n in range(5)], chats)
        waits = [wait for one_person in rounds for wait in one_person]
        return f"median {median(waits):.2f} s, p95 {rig.percentile(waits, 95):.2f} s"


MEASURES: dict[str, Callable[[], str]] = {
    "lateness": lateness,
    "lateness-together": partial(lateness, together=True),
    "lateness-busy": partial(lateness, model_hangs=True),
    "reply": reply,
    "reply-large": partial(reply, tasks=10_000, messages=100_000),
    "reply-history": partial(reply, tasks=10_000, messages=100_000, years=5),
    "reply-tenfold": partial(reply, tasks=100_000, messages=1_000_000, years=50),
    "beside-import": neighbours.beside_import,
    "beside-sync": neighbours.beside_sync,
    "beside-agenda": neighbours.beside_agenda,
    "memory": memory,
    "memory-over-time": memory_over_time,
    "rest-1": partial(at_rest, users=1),
    "rest-1000": partial(at_rest, users=1000),
    "crowd": crowd,
    "chatting": chatting,
}


def main(names: list[str]) -> None:
    if unknown := set(names) - set(MEASURES):
        sys.exit(f"No such measure: {', '.join(unknown)}. Choose from {', '.join(MEASURES)}.")
    if len(names) == 1:
        print(f"{names[0]}: {MEASURES[names[0]]()}", flush=True)
        return
    for name in names or MEASURES:
        subprocess.run([sys.executable, "-m", "benchmarks.runbot", name], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
