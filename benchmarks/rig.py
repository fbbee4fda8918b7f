"""The real `runbot` on a scratch data folder, with loopback servers around it. Linux only, as it reads /proc."""

import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import django

from tests.support.mail import FakeMail
from tests.support.model import FakeModel
from tests.support.runbot import Installation
from tests.support.telegram import FakeTelegram

FIRST_CHAT = 2001


@contextmanager
def installation(*, env: dict[str, str] | None = None, **telegram_options: Any) -> Iterator[Installation]:
    """Also sets up Django in this process on the same folder, to fill it quickly. So it works once per process."""
    with (
        tempfile.TemporaryDirectory(prefix="amaya-benchmark-") as folder,
        FakeTelegram(**telegram_options) as telegram,
        FakeModel() as model,
        FakeMail() as mail,
    ):
        amaya = Installation(Path(folder) / "data", telegram=telegram, model=model, mail=mail)
        amaya.env |= {"MAX_MESSAGES_PER_MINUTE": "10000", **(env or {})}
        os.environ.update(amaya.env, LOG_LEVEL="error")
        django.setup()
        del os.environ["LOG_LEVEL"]
        from amaya_site.accounts.storage import ensure_ready

        ensure_ready()
        try:
            yield amaya
        finally:
            amaya.kill()


def add_users(count: int) -> list[Any]:
    from amaya_site.accounts.services import user_create

    chats = range(FIRST_CHAT, FIRST_CHAT + count)
    return [user_create(telegram_user_id=chat, email=f"{chat}@example.com") for chat in chats]


def add_reminders(user: Any, due: dict[str, float], priority: str = "low") -> None:
    """`due` gives each title's time as a Unix timestamp."""
    from amaya_site.accounts.scope import user_atomic, user_scope
    from schedule_app.reminders.services import reminder_create

    with user_scope(user), user_atomic():
        for title, at in due.items():
            reminder_create(title=title, at=datetime.fromtimestamp(at, UTC), now=datetime.now(UTC), priority=priority)


def arrivals(amaya: Installation) -> dict[str, float]:
    """When each reminder titled like `item-…` first reached Telegram."""
    return {
        title: message.at
        for message in reversed(amaya.telegram.messages)
        if message.params.get("text", "").removeprefix("<b>").startswith("⏰")
        for title in re.findall(r"item-[\d-]+", message.params["text"])
    }


def sleep_until(timestamp: float) -> None:
    time.sleep(max(0, timestamp - time.time()))


def percentile(values: Sequence[float], rank: float) -> float:
    return sorted(values)[min(len(values) - 1, max(0, round(len(values) * rank / 100) - 1))]


def memory_mib(amaya: Installation) -> float:
    """Proportional set size, which counts a page shared by several processes once."""
    total = 0
    for pid in amaya.pids():
        with suppress(OSError):
            total += sum(map(int, re.findall(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)))
    return total / 1024


def cpu_seconds(amaya: Installation) -> float:
    """Including the children that have already ended."""
    ticks = 0
    for pid in amaya.pids():
        with suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def ask(amaya: Installation, chat: int, text: str) -> float:
    """Returns the seconds until the reply."""
    seen, asked = len(amaya.telegram.messages), time.time()
    amaya.telegram.say(chat, text)
    while not (replies := [message for message in amaya.telegram.messages[seen:] if message.chat_id == chat]):
        assert time.time() < asked + 60, "no reply came"
        time.sleep(0.1)  # The server has noted the time, and fifty people looking often would slow it.
    return replies[0].at - asked
