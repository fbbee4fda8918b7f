"""The first CalDAV sync of a large calendar on Radicale, and what it costs afterwards.

python -m benchmarks.sync [ITEMS]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.rig import add_users, installation
from tests.support import caldav

ITEMS = 5000
EDITS = 20


def sample(number: int) -> list[str]:
    """Half are events with an alarm and half are to-dos, within a year of today. One in fifty repeats."""
    start = datetime.now(UTC) + timedelta(hours=number * 7919 % 17520 - 8760)
    at, end = (f"{when:%Y%m%dT%H}0000Z" for when in (start, start + timedelta(hours=1)))
    if number % 2:
        kind, lines = "VTODO", [f"DUE:{at}", f"PRIORITY:{number % 10}", f"DESCRIPTION:备注 {number}"]
    else:
        alarm = ["BEGIN:VALARM", "ACTION:DISPLAY", "DESCRIPTION:Soon", "TRIGGER:-PT15M", "END:VALARM"]
        kind, lines = "VEVENT", [f"DTSTART:{at}", f"DTEND:{end}", *alarm]
    if number % 100 < 2:
        lines[:0] = ["RRULE:FREQ=WEEKLY", *([f"DTSTART:{at}"] if kind == "VTODO" else [])]
    own = [f"BEGIN:{kind}", f"UID:{number}@phone.example", f"DTSTAMP:{at}", f"SUMMARY:Item {number}", *lines]
    return ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Phone//EN", *own, f"END:{kind}", "END:VCALENDAR", ""]


@contextmanager
def lock_times() -> Iterator[list[float]]:
    """How long each transaction, or write outside one, held the user's file."""
    from amaya_site.accounts.scope import user_database

    database, held, began = user_database(), [0.0], [0.0]
    commit = database.commit

    def timed_execute(execute: Callable[..., object], sql: str, *arguments: Any) -> object:
        started = time.perf_counter()
        result = execute(sql, *arguments)
        if sql.startswith("BEGIN"):
            began[0] = time.perf_counter()
        elif not database.in_atomic_block and not sql.startswith("SELECT"):
            held.append(time.perf_counter() - started)
        return result

    def timed_commit() -> None:
        commit()
        held.append(time.perf_counter() - began[0])

    database.commit = timed_commit  # type: ignore[method-assign]
    with database.execute_wrapper(timed_execute):
        yield held
    del database.commit


def run(remote: caldav.Calendar, network: caldav.Network, count: int) -> None:
    from agent_app.transfer.sync import calendars
    from agent_app.transfer.sync.accounts import account_add
    from agent_app.transfer.sync.running import calendar_sync
    from tasks_app.models import Task
    from tasks_app.services import task_update

    login = {"username": caldav.USERNAME, "password": caldav.PASSWORD}
    [calendar] = account_add(url=network.url + remote.path, now=datetime.now(UTC), **login)
    calendars.calendar_map(calendar=calendar, mode="two_way", now=datetime.now(UTC))

    def measure(label: str) -> None:
        network.requests.clear()
        started, cpu = time.perf_counter(), time.thread_time()
        with lock_times() as held:
            calendar_sync(calendar=calendar, now=datetime.now(UTC))
        seconds, cpu = time.perf_counter() - started, time.thread_time() - cpu
        costs = f"{seconds:5.1f} s   CPU {cpu:5.1f} s   {len(network.requests):4} requests"
        print(
            f"{label:<22} {costs}   longest lock {max(held) * 1000:4.0f} ms   load {os.getloadavg()[0]:.1f}", flush=True
        )

    measure("First sync")
    assert Task.objects.count() == count
    measure("Unchanged")
    for number in range(EDITS):
        task_update(task=Task.objects.get(title=f"Item {number}"), now=datetime.now(UTC), content="Edited here")
        remote.edit(str(number), SUMMARY=f"Edited there {number}")
    measure(f"{EDITS} edited on both sides")
    assert Task.objects.filter(title__startswith="Edited there", content="Edited here").count() == EDITS


def _let_it_index(remote: caldav.Calendar) -> None:
    """Radicale does this for each entry when it is PUT."""
    question = b'<propfind xmlns="DAV:"><prop><sync-token/></prop></propfind>'
    assert remote.server.ask("PROPFIND", remote.path, question).status == 207


def main(count: int) -> None:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name, caldav.radicale(Path(name)) as server, installation():
        from amaya_site.accounts.scope import user_scope

        remote = server.new_calendar("Life")
        folder = Path(name, "collections/collection-root", remote.path.strip("/"))
        for number in range(count):  # Straight into its folder, since each PUT makes Radicale look at every item.
            (folder / f"{number}.ics").write_text("\r\n".join(sample(number)))
        _let_it_index(remote)
        [user] = add_users(1)
        user.is_owner = True
        with user_scope(user), caldav.Network(server) as network:
            run(remote, network, count)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else ITEMS)
