"""Programs that call the HTTP API, and do not trust an answer to have been the last word."""

import threading
from collections import deque
from datetime import UTC, datetime
from typing import Any

import httpx

from benchmarks.survival.record import Call


class Programs:
    """A call is tried until it is answered. After the next kill it is made again, as if that answer had been lost."""

    def __init__(self, url: str, killed: set[int]) -> None:
        self.calls: list[Call] = []
        self._url, self._killed = url, killed
        self._tokens: dict[int, str] = {}
        self._waiting: deque[tuple[Call, str, dict[str, Any]]] = deque()
        self._answered: list[tuple[Call, str, dict[str, Any]]] = []

    def move_in(self, user: Any) -> None:
        from agent_app.actions.tokens import token_create
        from amaya_site.accounts.scope import user_scope

        with user_scope(user):
            self._tokens[user.telegram_user_id] = token_create(name="script", now=datetime.now(UTC))

    def call(self, tool: str, title: str, **arguments: Any) -> None:
        self.calls.append(Call(title))
        self._waiting.append((self.calls[-1], tool, {"title": title, **arguments}))

    def unanswered(self) -> int:
        return sum(len(call.answers) < 2 for call in self.calls)

    def run(self, last_fault_over: threading.Event, over: threading.Event) -> None:
        kills = 0
        with httpx.Client(base_url=self._url, timeout=10, trust_env=False) as client:
            while not over.wait(0.05):
                if kills < len(self._killed) or last_fault_over.is_set():
                    kills = len(self._killed)
                    self._waiting += self._answered
                    self._answered.clear()
                if self._waiting:
                    self._try(client, *self._waiting.popleft())

    def _try(self, client: httpx.Client, call: Call, tool: str, arguments: dict[str, Any]) -> None:
        token = self._tokens[int(call.title.split("_")[1])]
        headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": call.title}
        try:
            answer = client.post(f"/api/v1/tools/{tool}", json=arguments, headers=headers).raise_for_status()
        except httpx.HTTPError:
            call.failures += 1
            self._waiting.append((call, tool, arguments))
            return
        call.answers.append(answer.text)
        if len(call.answers) == 1:
            self._answered.append((call, tool, arguments))
