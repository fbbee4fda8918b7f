"""The longest agenda, and how long each user action holds the write lock in accounts of awkward shapes.

python -m benchmarks.size [agenda] [minutely] [fifteen] [notice] [dated]
"""

import gc
import os
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any
from unittest.mock import patch

import django
import time_machine
from django.utils import timezone

START = datetime(2031, 3, 3, 2, 0, 20, tzinfo=UTC)
AGE = timedelta(days=3)
AGENDA_SECONDS, AGENDA_MIB, LOCK_SECONDS = 0.5, 30, 0.2
MINUTELY = "FREQ=MINUTELY"


def tool(name: str, **arguments: Any) -> Any:
    from agent_app.toolkit.action import Action
    from agent_app.toolkit.runner import run_tool

    outcome = run_tool(name, arguments, Action(timezone.now()))
    assert outcome.ok, f"{name}: {outcome.error}"
    return outcome.result


def make(title: str, **fields: Any) -> Any:
    from tasks_app.services import task_create

    return task_create(title=title, now=timezone.now(), **fields)


def soon(**span: float) -> datetime:
    return timezone.now().replace(second=0, microsecond=0) + timedelta(**span)


def minutely() -> Any:
    return make("Stretch", reminders=[soon(minutes=1)], recurrence_rule=MINUTELY)


def fifteen() -> Any:
    for _ in range(14):
        minutely()
    return minutely()


def notice() -> Any:
    """The longest notice that a minutely event can have."""
    return make("Tick", start=soon(minutes=1), notice=[timedelta(minutes=400)], recurrence_rule=MINUTELY)


def dated() -> Any:
    for number in range(2000):
        make(f"Task {number}", due=soon(days=4 + number % 365).date())
    return make("Medicine", reminders=[soon(minutes=1)], recurrence_rule="FREQ=HOURLY")


def note_every_notice(task: Any) -> None:
    """Catching up records only the last notice. A bot that ran throughout would have a row for each."""
    from schedule_app.rings.selectors import ring_records, task_rings
    from schedule_app.rings.settle import note_rung

    records = ring_records([task], since=START)[task.pk]
    for ring in list(task_rings(task, records, since=START, until=timezone.now())):
        note_rung(ring, records)


# Each fills an account, and returns the series that is acted on.
ACCOUNTS: dict[str, Callable[[], Any]] = {one.__name__: one for one in (minutely, fifteen, notice, dated)}


@contextmanager
def lock_holds() -> Iterator[list[tuple[float, float]]]:
    """The wall and CPU seconds of each transaction on the user's file, from BEGIN to the end of COMMIT."""
    from amaya_site.accounts.scope import user_database

    database, holds, began = user_database(), [], []
    begin, commit = database._start_transaction_under_autocommit, database.commit  # type: ignore[attr-defined]

    def timed_begin() -> None:
        begin()
        began[:] = time.perf_counter(), time.process_time()

    def timed_commit() -> None:
        commit()
        holds.append((time.perf_counter() - began[0], time.process_time() - began[1]))

    with patch.multiple(database, _start_transaction_under_autocommit=timed_begin, commit=timed_commit):
        yield holds


def actions(task: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    from schedule_app.states import Status
    from tasks_app.occurrences import upcoming_occurrences

    def next_time() -> str:
        task.refresh_from_db()
        return next(upcoming_occurrences(task, since=soon(minutes=5))).at.isoformat()

    def undone(label: str, name: str, **arguments: Any) -> Iterator[tuple[str, Callable[[], object]]]:
        yield label, lambda: tool(name, **arguments)
        yield f"Undo of {label}", lambda: tool("undo")

    rang = task.schedule_items.filter(reminder_time_utc__lte=timezone.now()).latest("reminder_time_utc")
    rang.store(acknowledgment_status=Status.SENT)  # Nothing is really sent here.
    moved = "start_at" if task.start else "remind_at"
    yield from undone("snooze", "snooze_reminder", schedule_item_id=rang.pk, in_minutes=10)
    yield from undone("create", "create_task", title="Another", recurrence_rule=MINUTELY)
    yield from undone("new title", "update_task", task_id=task.pk, title="Renamed")
    yield from undone("new rule", "update_task", task_id=task.pk, recurrence_rule=f"{MINUTELY};INTERVAL=2")
    yield from undone("new time", "update_task", task_id=task.pk, **{moved: soon(minutes=30).isoformat()})
    yield from undone("Done", "set_outcome", task_id=task.pk, outcome="done")
    yield from undone("Skip", "skip_occurrence", task_id=task.pk, occurrence=next_time())
    yield from undone("ending it", "update_task", task_id=task.pk, status="done")
    yield from undone("delete", "delete_task", task_id=task.pk)
    yield from undone("settings", "update_settings", default_hour=7)
    yield from undone("zone change", "update_settings", timezone="America/New_York")
    yield "ordinary reminder", lambda: tool("add_schedule_item", title="Tea", in_minutes=5)


def report_locks(name: str, clock: Any) -> bool:
    from amaya_site.accounts.scope import user_atomic
    from schedule_app.rings.cursors import reconcile_due

    with user_atomic():
        task = ACCOUNTS[name]()
        clock.shift(AGE)
        reconcile_due(timezone.now())
        if name == "notice":
            note_every_notice(task)
    longest: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for label, action in actions(task):
        with lock_holds() as holds:
            action()
        longest[label] += holds
        with lock_holds() as holds:
            reconcile_due(timezone.now())
        longest["the job, afterwards"] += holds
        clock.shift(1)
    print(name)
    for label, holds in longest.items():
        wall, cpu = map(max, zip(*holds, (0, 0), strict=True))
        print(f"  {label:<22} {wall * 1000:7.0f} ms   CPU {cpu * 1000:7.0f} ms{'   OVER' * (wall > LOCK_SECONDS)}")
    return all(wall <= LOCK_SECONDS for holds in longest.values() for wall, _cpu in holds)


def report_agenda() -> bool:
    for number in range(100):
        start = soon(minutes=5 * number + 30)
        make(f"Event {number}", start=start, end=start + timedelta(minutes=30), recurrence_rule="FREQ=DAILY")
    runs = []
    for _ in range(5):
        wall, cpu = time.perf_counter(), time.process_time()
        tool("get_upcoming_schedule", days=3660)
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    tracemalloc.start()
    result = tool("get_upcoming_schedule", days=3660)
    mib = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    wall, cpu = map(max, zip(*runs, strict=True))
    print(f"agenda: slowest {wall * 1000:.0f} ms, CPU {cpu * 1000:.0f} ms, {mib:.1f} MiB,", end=" ")
    print(f"truncated: {result['truncated']}")
    return wall <= AGENDA_SECONDS and mib <= AGENDA_MIB and result["truncated"]


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()

    from agent_app.toolkit.registry import all_tools
    from amaya_site.accounts.scope import user_scope
    from amaya_site.accounts.services import user_create
    from amaya_site.accounts.storage import ensure_ready
    from amaya_site.logs import quiet_console

    quiet_console()
    ensure_ready()
    # As in `runbot`, the code is loaded beforehand and left out of garbage collection.
    all_tools()
    gc.set_threshold(20_000)
    gc.freeze()
    verdicts = []
    for name in sys.argv[1:] or ["agenda", *ACCOUNTS]:
        with time_machine.travel(START, tick=False) as clock, user_scope(user_create()):
            verdicts.append(report_agenda() if name == "agenda" else report_locks(name, clock))
    sys.exit(0 if all(verdicts) else "Over the limit.")


if __name__ == "__main__":
    main()
