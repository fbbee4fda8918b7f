"""The loopback push services, and what they took."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from benchmarks.survival.record import Arrival, Emergency
from tests.support.http import DISCONNECT, Reply, Request
from tests.support.push import FakeNtfy, FakePush, FakePushover


class _Webhook(FakePush):
    """What an Apprise json:// address calls."""

    def __init__(self, on_message: Callable[[Request], Any]) -> None:
        super().__init__()
        self._on_message = on_message

    def respond(self, request: Request) -> Any:
        return self.fault or self._on_message(request) or Reply(200, {})


class PushServices:
    def __init__(self) -> None:
        self.ntfy, self.pushover, self._apprise = FakeNtfy(), FakePushover(), _Webhook(self._take_from_apprise)
        self.pushover.on_message = self._take_from_pushover
        self.servers = [self.ntfy, self.pushover, self._apprise]
        self.topics: dict[str, int] = {}
        self.emergencies: list[tuple[str, Arrival]] = []  # Each with its receipt.
        self.on_emergency: Callable[[str, Arrival], None] = lambda receipt, arrival: None
        self.before_answering: Callable[[str], None] | None = None  # Given the key of a message that was taken.
        self.cuts_off = False
        self._taken: list[Arrival] = []

    @contextmanager
    def running(self) -> Iterator["PushServices"]:
        with ExitStack() as stack:
            for server in self.servers:
                stack.enter_context(server)
            yield self

    def settings(self, *, with_pushover: bool) -> dict[str, str]:
        """A service that is set up brings workers, even if nobody uses it."""
        token = self.pushover.token if with_pushover else ""
        return {"NTFY_URL": self.ntfy.url, "PUSHOVER_API_URL": self.pushover.url, "PUSHOVER_TOKEN": token}

    def sign_up(self, channel: str, chat: int) -> str:
        """Returns their address, from which the service can tell whose a message is."""
        if channel == "apprise":
            return f"json://127.0.0.1:{self._apprise.port}/{chat}"
        self.pushover.user_keys.add(key := f"{chat:030}")
        return key

    def arrivals(self) -> Iterator[Arrival]:
        for at, push in list(self.ntfy.published):
            key = re.findall(r"(\w{26})-10\.", str(push["actions"]))[0]
            yield Arrival("ntfy", self.topics[push["topic"]], f"{push['title']}\n{push['message']}", at, key)
        yield from list(self._taken)

    def emergencies_now(self, stored_at: dict[str, float]) -> list[Emergency]:
        states = self.pushover.cancelled, self.pushover.acknowledged, self.pushover.reported
        return [
            Emergency(one.key, *(receipt in receipts for receipts in states), stored_at.get(one.key))
            for receipt, one in list(self.emergencies)
        ]

    def _take_from_apprise(self, request: Request) -> Any:
        return self._answer(self._take("apprise", int(request.path.strip("/")), request.params))

    def _take_from_pushover(self, receipt: str, fields: dict[str, str]) -> Any:
        arrival = self._take("pushover", int(fields["user"]), fields)
        if receipt:
            self.emergencies.append((receipt, arrival))
            self.on_emergency(receipt, arrival)
        return self._answer(arrival)

    def _take(self, channel: str, owner: int, fields: dict[str, str]) -> Arrival:
        key = re.findall(r"/ack/\w{26}-(\w{26})", str(fields))[0]
        arrival = Arrival(channel, owner, f"{fields['title']}\n{fields['message']}", time.time(), key, self.cuts_off)
        self._taken.append(arrival)
        return arrival

    def _answer(self, arrival: Arrival) -> Any:
        if hook := self.before_answering:
            hook(arrival.key)
        return DISCONNECT if arrival.was_cut_off else None
