"""Turns the settings into providers, each built once in a process and only when it is first needed."""

import os
import threading
from dataclasses import dataclass, field
from functools import lru_cache

from django.conf import settings
from django.utils.module_loading import import_string

from agent_app.llm.base import LLMClient
from agent_app.llm.circuit_breaker import CircuitBreaker
from agent_app.llm.failures import Cause, ServiceError
from agent_app.llm.remote import Service

# Named rather than imported: each SDK costs tens of megabytes, and most installations need only one.
CLIENTS = {
    "chat": "agent_app.llm.chat_completions.ChatCompletionsClient",
    "responses": "agent_app.llm.responses.ResponsesClient",
    "gemini": "agent_app.llm.gemini.GeminiClient",
    "manual": "agent_app.llm.manual.ManualClient",
}


@dataclass
class Provider:
    name: str  # Upper-cased, it begins the names of the provider's settings.
    service: Service
    standing: CircuitBreaker = field(default_factory=CircuitBreaker)
    _client: LLMClient | None = None
    _building: threading.Lock = field(default_factory=threading.Lock)

    @property
    def client(self) -> LLMClient:
        with self._building:
            try:
                self._client = self._client or import_string(CLIENTS[self.service.protocol])(self.service)
            except (
                ImportError,
                ValueError,
                OSError,
            ) as error:  # A missing SDK, or a bad proxy or certificate variable.
                raise ServiceError(Cause.UNREACHABLE, str(error)) from error
            return self._client


def providers() -> list[Provider]:
    """The first choice, then the backup; either is left out if it has no key."""
    services = {settings.LLM_PROVIDER: _first_choice(), "backup": _backup()}
    return [_provider(name, service, os.getpid()) for name, service in services.items() if service]


def embedding_provider() -> Provider | None:
    if not settings.EMBEDDING_MODEL:
        return None
    service = Service(
        "chat",
        settings.EMBEDDING_BASE_URL,
        settings.EMBEDDING_API_KEY or "none",  # A local server needs no key, but the SDK refuses an empty one.
        fast_model=settings.EMBEDDING_MODEL,
        timeout_seconds=settings.LLM_TIMEOUT_SECONDS,
    )
    return _provider("embedding", service, os.getpid())


def speech_provider() -> Provider | None:
    """The service for speech alone, if there is one."""
    if not (settings.TRANSCRIBE_BASE_URL or settings.TRANSCRIBE_API_KEY):
        return None
    base_url = settings.TRANSCRIBE_BASE_URL or settings.OPENAI_BASE_URL
    # One service's key is never offered to another.
    shared_key = settings.OPENAI_API_KEY if base_url == settings.OPENAI_BASE_URL else ""
    service = Service(
        "chat",
        base_url,
        settings.TRANSCRIBE_API_KEY or shared_key or "none",
        transcribe_model=settings.TRANSCRIBE_MODEL or settings.OPENAI_TRANSCRIBE_MODEL,
        timeout_seconds=settings.LLM_TIMEOUT_SECONDS,
    )
    return _provider("transcribe", service, os.getpid())


def _chat_services_transcriber() -> str:
    """TRANSCRIBE_MODEL belongs to the speech service, when that is a separate one."""
    return (not settings.TRANSCRIBE_BASE_URL and settings.TRANSCRIBE_MODEL) or settings.OPENAI_TRANSCRIBE_MODEL


@lru_cache(maxsize=8)
def _provider(name: str, service: Service, process_id: int) -> Provider:
    """Keyed by process too, because a forked worker must not share its parent's connections."""
    return Provider(name, service)


def _first_choice() -> Service | None:
    if settings.LLM_PROVIDER == "manual":
        return Service(
            "manual", fast_model="manual", smart_model="manual", timeout_seconds=settings.LLM_TIMEOUT_SECONDS
        )
    service = _gemini() if settings.LLM_PROVIDER == "gemini" else _openai()
    return service if service.api_key else None


def _openai() -> Service:
    return Service(
        settings.OPENAI_API,
        settings.OPENAI_BASE_URL,
        settings.OPENAI_API_KEY,
        fast_model=settings.OPENAI_FAST_MODEL,
        smart_model=settings.OPENAI_SMART_MODEL,
        transcribe_model=_chat_services_transcriber(),
        reasoning_effort=settings.OPENAI_REASONING_EFFORT,
        timeout_seconds=settings.LLM_TIMEOUT_SECONDS,
    )


def _gemini() -> Service:
    return Service(
        "gemini",
        settings.GEMINI_BASE_URL,
        settings.GEMINI_API_KEY,
        fast_model=settings.GEMINI_FAST_MODEL,
        smart_model=settings.GEMINI_SMART_MODEL,
        hears_audio=True,
        timeout_seconds=settings.LLM_TIMEOUT_SECONDS,
    )


def _backup() -> Service | None:
    if not settings.BACKUP_API_KEY:
        return None
    return Service(
        settings.BACKUP_API,
        settings.BACKUP_BASE_URL,
        settings.BACKUP_API_KEY,
        fast_model=settings.BACKUP_MODEL,
        smart_model=settings.BACKUP_MODEL,
        transcribe_model=_chat_services_transcriber(),
        timeout_seconds=settings.LLM_TIMEOUT_SECONDS,
    )
