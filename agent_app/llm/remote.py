"""What all clients of a networked service share. A subclass only translates to and from its protocol."""

import logging
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from agent_app.llm import history, logs
from agent_app.llm.base import Json, LLMClient, LLMRequest, LLMResponse
from agent_app.llm.failures import Cause, ServiceError
from agent_app.llm.workarounds import LASTING, Workaround, known_in_advance, suggested_by

logger = logging.getLogger(__name__)

Workarounds = frozenset[Workaround]

# Gemini's own placeholder for a call that it did not make, and so never signed.
UNSIGNED = "skip_thought_signature_validator"


@dataclass(frozen=True)
class Service:
    """Where a model lives and how to ask for it."""

    protocol: str
    base_url: str = ""
    api_key: str = field(default="", repr=False)
    fast_model: str = ""
    smart_model: str = ""
    transcribe_model: str = ""
    reasoning_effort: str = ""  # For the smart model only.
    timeout_seconds: float = 60
    hears_audio: bool = False

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""


class RemoteClient(LLMClient):
    media_types: tuple[str, ...] = ("image/",)

    def __init__(self, service: Service) -> None:
        self.service = service
        self.origin = f"{service.protocol} {urlsplit(service.base_url).netloc.rpartition('@')[2]}"
        self._learned: dict[str, Workarounds] = {}

    @abstractmethod
    def encode(self, request: LLMRequest, model: str, workarounds: Workarounds) -> Json: ...

    @abstractmethod
    def send(self, payload: Json, timeout_seconds: float) -> Json:
        """Raises `LLMError` for every failure."""

    @abstractmethod
    def decode(self, answer: Json, request: LLMRequest) -> LLMResponse:
        """May trust the answer's shape: a surprise is reported as an unreadable answer."""

    def complete(self, request: LLMRequest) -> LLMResponse:
        model = self.service.smart_model if request.smart else self.service.fast_model
        workarounds = self._learned.get(model, known_in_advance(model))
        while True:
            try:
                response = self._exchange(request, model, workarounds)
            except ServiceError as error:
                if not (remedy := self._remedy(error, request, model, workarounds)):
                    raise
                logger.warning("%s: %s. Asking again with %s.", model, error, remedy.name)
                workarounds |= {remedy}
            else:
                self._learned[model] = workarounds & LASTING
                return replace(response, model=model)

    def effort_for(self, request: LLMRequest, workarounds: Workarounds) -> str:
        return self.service.reasoning_effort if request.smart and Workaround.NO_EFFORT not in workarounds else ""

    def _exchange(self, request: LLMRequest, model: str, workarounds: Workarounds) -> LLMResponse:
        payload = self._payload(request, model, workarounds)
        logs.trace("Request", payload)
        answer = self.send(payload, request.timeout_seconds or self.service.timeout_seconds)
        logs.trace("Response", answer)
        with reading_answer():
            return self.decode(answer, request)

    def _payload(self, request: LLMRequest, model: str, workarounds: Workarounds) -> Json:
        messages = history.mended(request.messages)
        messages = history.without_media(messages, keep=() if Workaround.NO_MEDIA in workarounds else self.media_types)
        if Workaround.NO_REPEATED_CALLS in workarounds:
            messages = history.without_repeated_calls(messages)
        if Workaround.FORGET_REPLAY in workarounds:
            messages = [replace(message, replay={}) for message in messages]
        return self.encode(replace(request, messages=messages), model, workarounds)

    def _remedy(self, error: ServiceError, request: LLMRequest, model: str, tried: Workarounds) -> Workaround | None:
        """The first workaround that fits the complaint and would change what is sent."""
        for workaround in suggested_by(error.detail):
            if self._payload(request, model, tried | {workaround}) != self._payload(request, model, tried):
                return workaround
        return None


@contextmanager
def reading_answer() -> Iterator[None]:
    """A 200 promises nothing about the body: proxies send HTML, and servers send null where a list belongs."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError, RecursionError) as error:
        raise ServiceError(Cause.UNREADABLE, f"{type(error).__name__}: {error}") from error


def token_count(usage: Json | None, name: str) -> int:
    """0 when the service does not say; a good answer is not thrown away over its bookkeeping."""
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) and 0 < count < 2**31 else 0
