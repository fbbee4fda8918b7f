"""The terminal at which a person, or a script, answers as the model."""

import json
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from django.utils.translation import gettext as _

from agent_app.llm.base import Json
from agent_app.llm.manual import POLL_SECONDS, next_question
from amaya_site.text import storable


class Console:
    def __init__(self, keyboard: Iterable[str], show: Callable[[str], None]) -> None:
        self._show = show
        self._previous: Json = {}
        # Reading in a thread lets the end of input be noticed while no request is waiting.
        self._lines: deque[str] = deque()
        self._reader = threading.Thread(target=self._lines.extend, args=(keyboard,), daemon=True)

    def run(self) -> None:
        """Answers requests, oldest first, until the input ends."""
        self._show(_("Waiting for requests from an Amaya that runs with LLM_PROVIDER=manual."))
        self._show(
            _(
                "Type a reply, or /call TOOL {JSON}, or /fail to act as a broken service. "
                "End a line with \\ to add another line or call."
            )
        )
        self._reader.start()
        while self._reader.is_alive() or self._lines:
            if not (found := next_question()):
                time.sleep(POLL_SECONDS)
                continue
            question, request = found
            self._show(storable("\n".join(self._describe(request))))
            self._previous = request
            if (answer := self._read_answer()) is None:
                return
            if not question.answer(answer):
                self._show(_("Too late: Amaya has stopped waiting for that answer."))

    def _describe(self, request: Json) -> Iterator[str]:
        """Whatever is the same as in the last request is named rather than repeated."""
        yield f"\n=== {request['heading']} ==="
        same_system = request["system"] == self._previous.get("system")
        yield "--- system (as before) ---" if same_system else f"--- system ---\n{request['system']}"
        yield f"--- tools: {', '.join(tool['name'] for tool in request['tools']) or 'none'} ---"
        for tool in request["tools"]:
            if tool not in self._previous.get("tools", []):
                yield f"{tool['name']}: {tool['description']}\n    {json.dumps(tool['parameters'], ensure_ascii=False)}"
        for message in request["messages"]:
            yield f"--- {message['role']} ---"
            yield from filter(None, [message["content"], *(f"[{media}]" for media in message["media"])])
            yield from (f"/call {name} {arguments}" for name, arguments in message["calls"])
        yield "=== your answer ==="

    def _read_answer(self) -> Json | None:
        """Arguments go to Amaya as typed, so that its handling of bad ones can be tried too."""
        text: list[str] = []
        calls: list[list[str]] = []
        while (typed := self._read_line()) is not None:
            line = typed.removesuffix("\\").rstrip()
            command, _space, rest = line.partition(" ")
            if command == "/fail":
                return {"fail": True}
            if command == "/call":
                name, brace, arguments = rest.partition("{")
                calls.append([name.strip(), brace + arguments])
            else:
                text.append(line)
            if not typed.endswith("\\"):
                return {"text": "\n".join(text), "calls": calls}
        return None

    def _read_line(self) -> str | None:
        while not self._lines and self._reader.is_alive():
            time.sleep(POLL_SECONDS)
        return self._lines.popleft().rstrip() if self._lines else None
