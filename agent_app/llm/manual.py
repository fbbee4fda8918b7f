"""A person plays the model, at `manage.py manual`.

Requests and answers pass as files in the data folder, so that any of Amaya's processes can ask.
"""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from agent_app.llm.base import FunctionCall, Json, LLMClient, LLMRequest, LLMResponse, Media, Message
from agent_app.llm.failures import Cause, ServiceError
from agent_app.llm.history import assistant_message, mended
from agent_app.llm.remote import Service
from amaya_site.accounts.base import new_id
from amaya_site.files import file_lock, is_locked, write_atomically

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.03


class ManualClient(LLMClient):
    def __init__(self, service: Service) -> None:
        self.service = service

    def complete(self, request: LLMRequest) -> LLMResponse:
        try:
            with _posted(request) as question:
                answer = self._wait(question, request)
        except OSError as error:
            raise ServiceError(Cause.UNREACHABLE, str(error)) from error
        if answer.get("fail"):
            raise ServiceError(Cause.OUTAGE, "failed by hand")
        calls = [FunctionCall("", name, arguments) for name, arguments in answer["calls"]]
        return LLMResponse(assistant_message(answer["text"], calls, history=request.messages), model="manual")

    def transcribe(self, audio: Media) -> LLMResponse:
        return self.complete(
            LLMRequest("Type what is said.", [Message("user", media=[audio])], purpose="transcription")
        )

    def _wait(self, question: "Question", request: LLMRequest) -> Json:
        """People type slowly, so the usual timeout runs only while no console is open."""
        if not console_is_open():
            logger.warning("A request is waiting. Answer it in a second terminal with: python manage.py manual")
        deadline = time.monotonic() + (request.timeout_seconds or self.service.timeout_seconds)
        while not question.answer_file.exists():
            if time.monotonic() > deadline and (request.timeout_seconds or not console_is_open()):
                raise ServiceError(Cause.TIMEOUT, "nobody answered at manage.py manual")
            time.sleep(POLL_SECONDS)
        return json.loads(question.answer_file.read_bytes())


@dataclass(frozen=True)
class Question:
    """Its asker holds the lock, so a request from a process that has died is never shown."""

    file: Path

    @property
    def answer_file(self) -> Path:
        return self.file.with_suffix(".answer")

    @property
    def lock_file(self) -> Path:
        return self.file.with_suffix(".lock")

    def answer(self, content: Json) -> bool:
        """False when the asker has stopped waiting."""
        if waiting := self.file.exists():
            write_atomically(self.answer_file, json.dumps(content).encode(), durable=False)
        return waiting

    def withdraw(self) -> None:
        for file in (self.file, self.answer_file, self.lock_file):
            file.unlink(missing_ok=True)


def next_question() -> tuple[Question, Json] | None:
    """The oldest unanswered request, and what it holds."""
    for question in map(Question, sorted(_folder().glob("*.request"))):
        if not is_locked(question.lock_file):
            question.withdraw()
        elif not question.answer_file.exists():
            with suppress(FileNotFoundError):
                return question, json.loads(question.file.read_bytes())
    return None


def console_lock() -> AbstractContextManager[bool]:
    return file_lock(_folder() / "console", wait_seconds=0.2)


def console_is_open() -> bool:
    return is_locked(_folder() / "console")


@contextmanager
def _posted(request: LLMRequest) -> Iterator[Question]:
    question = Question(_folder() / f"{new_id()}.request")
    with file_lock(question.lock_file):
        try:
            write_atomically(question.file, json.dumps(_as_json(request)).encode(), durable=False)
            yield question
        finally:
            question.withdraw()


def _as_json(request: LLMRequest) -> Json:
    messages = [
        {
            "role": message.role,
            "content": message.content,
            "calls": [[call.name, call.arguments] for call in message.calls],
            "media": [f"{media.mime_type}, {len(media.data)} bytes" for media in message.media],
        }
        for message in mended(request.messages)
    ]
    heading = f"{request.purpose}, {'smart' if request.smart else 'fast'} model"
    return {"heading": heading, "system": request.system, "tools": list(map(vars, request.tools)), "messages": messages}


def _folder() -> Path:
    return settings.DATA_DIR / "run" / "manual"
