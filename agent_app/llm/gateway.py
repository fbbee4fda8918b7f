"""Every request to a model goes through here. Call it in a user's scope, outside any transaction."""

import logging
import time
from contextlib import suppress
from dataclasses import replace

from django.utils import timezone

from agent_app.llm import logs
from agent_app.llm.base import LLMError, LLMRequest, LLMResponse, LLMUnavailableError, Media, TokenLimitError
from agent_app.llm.factory import Provider, providers, speech_provider
from agent_app.llm.failures import Cause, ServiceError
from agent_app.llm.usage import over_daily_limit, usage_record, with_estimated_tokens
from amaya_site import health
from amaya_site.text import storable

logger = logging.getLogger(__name__)

_TRANSIENT_CAUSES = (Cause.DROPPED, Cause.RATE_LIMIT, Cause.BUSY)
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.2, 2


def model_is_configured() -> bool:
    return bool(providers())


def hears_audio() -> bool:
    """Whether the provider that is next in line takes a recording as part of a message."""
    return any(provider.service.hears_audio for provider in _available_providers()[:1])


def warm_up() -> None:
    """Imports the first provider's SDK, so that the first question does not wait for it."""
    for provider in providers()[:1]:
        with suppress(LLMError):  # The first question will report it.
            provider.client  # noqa: B018


def ask(request: LLMRequest) -> LLMResponse:
    """One answer, from the first provider that gives one.

    Raises `ContextOverflowError` when a shorter request may do, and `LLMUnavailableError` otherwise.
    """
    candidates, problems = _providers_to_ask(), []
    request = replace(request, system=storable(request.system))
    logs.request_sent(request)
    for provider in candidates:
        started = time.monotonic()
        try:
            response = _complete(provider, request, retry=provider is candidates[-1])
        except ServiceError as error:
            problems.append(f"{provider.name}: {error}")
            _note_failure(provider, request, error)
        else:
            provider.standing.note_success()
            health.report_unless_fresh("model", detail=f"{provider.name}: {response.model}")
            return _record_usage(with_estimated_tokens(response, request), request.purpose, started)
    health.report("model", ok=False, detail="; ".join(problems))
    raise LLMUnavailableError("; ".join(problems))


def transcribe(media: Media) -> str:
    """What is said in a recording, which may be nothing. Raises `LLMUnavailableError`.

    A failure is not held against a provider: many that chat well cannot transcribe at all.
    """
    problems = []
    for provider in _transcribers():
        started = time.monotonic()
        try:
            return _record_usage(provider.client.transcribe(media), "transcription", started).message.content
        except LLMError as error:
            logger.warning("Transcription by %s failed: %s", provider.name, error)
            problems.append(f"{provider.name}: {error}")
    raise LLMUnavailableError("; ".join(problems))


def _transcribers() -> list[Provider]:
    """A service for speech alone works without any chat model."""
    if not (speech := speech_provider()):
        return _providers_to_ask()
    if over_daily_limit(now=timezone.now()):
        raise TokenLimitError("Today's tokens are spent.")
    return [speech, *_available_providers()]


def _providers_to_ask() -> list[Provider]:
    if not model_is_configured():
        raise LLMUnavailableError("No model is set up.")
    if over_daily_limit(now=timezone.now()):
        raise TokenLimitError("Today's tokens are spent.")
    if not (candidates := _available_providers()):
        raise LLMUnavailableError("The model keeps timing out, and is left alone for a while.")
    return candidates


def _available_providers() -> list[Provider]:
    now = timezone.now()
    available = [provider for provider in providers() if not provider.standing.is_skipped(now)]
    return sorted(available, key=lambda provider: provider.standing.is_resting(now))


def _complete(provider: Provider, request: LLMRequest, *, retry: bool) -> LLMResponse:
    """The last provider gets one retry after a transient error, if the wait is short."""
    try:
        return provider.client.complete(request)
    except ServiceError as error:
        if not retry or error.cause not in _TRANSIENT_CAUSES or error.retry_after > _LONGEST_PAUSE_SECONDS:
            raise
        logger.warning("%s: %s. Trying once more.", provider.name, error)
        time.sleep(max(error.retry_after, _SHORTEST_PAUSE_SECONDS))
    return provider.client.complete(request)


def _note_failure(provider: Provider, request: LLMRequest, error: ServiceError) -> None:
    logger.warning("%s failed (%s): %s", provider.name, request.purpose, error)
    had_short_timeout = (
        request.timeout_seconds is not None and request.timeout_seconds < provider.service.timeout_seconds
    )
    if not (had_short_timeout and error.cause is Cause.TIMEOUT):  # A slow model is not a dead one.
        provider.standing.note_failure(error.cause, timezone.now())


def _record_usage(response: LLMResponse, purpose: str, started: float) -> LLMResponse:
    seconds = time.monotonic() - started
    logs.response_received(response, purpose=purpose, seconds=seconds)
    usage_record(response=response, purpose=purpose, seconds=seconds, now=timezone.now())
    return response
