"""What the rest of Amaya knows about language models, whoever provides them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Json = dict[str, Any]


class LLMError(Exception):
    """The model gave no usable answer. The message names the cause and holds no secret."""


class LLMUnavailableError(LLMError):
    """No model can be asked just now: none is set up, or each is down, out of credit or refusing."""


class ContextOverflowError(LLMError):
    """The request is too long for the model. A shorter one may succeed."""


class TokenLimitError(LLMUnavailableError):
    """The user has spent today's tokens."""


@dataclass(frozen=True)
class Media:
    mime_type: str
    data: bytes = field(repr=False)
    name: str = ""


@dataclass(frozen=True)
class FunctionCall:
    id: str
    name: str
    arguments: str  # As the model wrote them, which may not be valid JSON.


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    content: str = ""
    calls: Sequence[FunctionCall] = ()
    call_id: str = ""  # On a tool message, the call that it answers.
    media: Sequence[Media] = ()
    reasoning: str = ""  # The model's readable thinking, where the provider shows it.
    replay: Json = field(default_factory=dict)  # JSON that a provider wants back, opaque to all others.


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json


@dataclass(frozen=True)
class LLMRequest:
    system: str
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    smart: bool = False
    purpose: str = "chat"  # What the tokens are booked under: chat, wording, memory, project…
    timeout_seconds: float | None = None


@dataclass(frozen=True)
class LLMResponse:
    message: Message
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


class LLMClient(ABC):
    """One way to reach a model. Threads share a client."""

    @abstractmethod
    def complete(self, request: LLMRequest) -> LLMResponse:
        """Makes one model call. Raises `LLMError` and nothing else."""

    def transcribe(self, audio: Media) -> LLMResponse:
        """The transcript is the content of the response's message."""
        raise LLMUnavailableError("This provider cannot transcribe audio.")

    def embed(self, texts: Sequence[str], *, timeout_seconds: float | None = None) -> list[list[float]]:
        """One vector for each text, in order."""
        raise LLMUnavailableError("This provider cannot embed text.")
