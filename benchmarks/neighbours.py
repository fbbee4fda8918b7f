"""How much slower one person's replies get while another has Amaya do something large."""

import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import rig
from benchmarks.sync import sample
from tests.support import caldav
from tests.support.http import wait_for
from tests.support.model import call
from tests.support.runbot import Installation

ITEMS = 3000
AGENDAS = 15


def beside_import() -> str:
    with rig.installation() as amaya:
        busy, other = rig.add_users(2)
        entries = (line for number in range(ITEMS) for line in sample(number)[3:-2])
        content = "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *entries, "END:VCALENDAR"]).encode()

        def begin() -> None:
            amaya.telegram.say(busy.telegram_user_id, document=amaya.telegram.upload(content, file_name="life.ics"))

        def accept() -> None:
            for message in amaya.telegram.messages:
                if data := next((data for data in message.buttons.values() if data.startswith("import:")), None):
                    amaya.telegram.press(message, data=data)

        return _compare(amaya, other, begin, is_over=lambda: accept() or _task_count(busy) >= ITEMS)


def beside_sync() -> str:
    with tempfile.TemporaryDirectory() as name, caldav.radicale(Path(name)) as server, rig.installation() as amaya:
        from agent_app.transfer.sync.accounts import account_add
        from agent_app.transfer.sync.calendars import calendar_map
        from amaya_site.accounts.scope import user_scope

        remote = server.new_calendar("Life")
        for number in range(ITEMS):
            file = Path(name, "collections/collection-root", remote.path.strip("/"), f"{number}.ics")
            file.write_text("\r\n".join(sample(number)))
        assert len(remote.entries()) == ITEMS
        busy, other = rig.add_users(2)
        busy.is_owner = True
        busy.save()

        def begin() -> None:
            with user_scope(busy):
                login = {"username": caldav.USERNAME, "password": caldav.PASSWORD}
                [calendar] = account_add(url=server.url + remote.path, now=datetime.now(UTC), **login)
                calendar_map(calendar=calendar, mode="two_way", now=datetime.now(UTC))

        return _compare(amaya, other, begin, is_over=lambda: _task_count(busy) >= ITEMS)


def beside_agenda() -> str:
    """The model asks for ten years of 100 daily events, again and again."""
    with rig.installation() as amaya:
        from amaya_site.accounts.scope import user_scope
        from tasks_app.services import task_create

        busy, other = rig.add_users(2)
        now, agendas = datetime.now(UTC), count()
        with user_scope(busy):
            for n in range(100):
                task_create(
                    title=f"Event {n}", start=now + timedelta(minutes=60 + n), recurrence_rule="FREQ=DAILY", now=now
                )

        def model(body: dict[str, Any]) -> Any:
            last = body["messages"][-1]
            wants_agenda = last["role"] == "user" and last["content"].rstrip().endswith("the decade")
            return call("get_upcoming_schedule", days=3660) if wants_agenda else "OK."

        def answers() -> int:
            return sum(message.chat_id == busy.telegram_user_id for message in amaya.telegram.messages)

        def ask_again() -> bool:
            asked = next(agendas)
            wait_for(lambda: answers() >= asked)
            amaya.telegram.say(busy.telegram_user_id, "walk me through the decade")
            time.sleep(0.08)  # So that the other's message comes while the agenda is being worked out.
            return asked == AGENDAS

        amaya.model.default = model
        return _compare(amaya, other, lambda: None, is_over=ask_again)


def _task_count(user: Any) -> int:
    from amaya_site.accounts.scope import user_scope
    from tasks_app.models import Task

    with user_scope(user):
        return Task.objects.count()


def _compare(amaya: Installation, other: Any, begin: Callable[[], None], *, is_over: Callable[[], bool]) -> str:
    def reply() -> float:
        waited = rig.ask(amaya, other.telegram_user_id, "hello")
        time.sleep(1)
        return waited * 1000

    amaya.start()
    time.sleep(12)
    alone = [reply() for _ in range(20)][10:]
    begin()
    beside, deadline = [], time.monotonic() + 600
    while not is_over():
        assert time.monotonic() < deadline, "the large job did not end"
        beside.append(reply())
    slower = f"{median(beside) / median(alone):.2f} times {median(alone):.0f} ms"
    return f"median {median(beside):.0f} ms, {slower}; the slowest of {len(beside)}, {max(beside):.0f} ms"
