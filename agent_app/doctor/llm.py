"""Each model, asked to call a tool and to read its result, as in a real turn."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding
from agent_app.llm.base import ContextOverflowError, FunctionCall, LLMError, LLMRequest, Media, Message, ToolSpec
from agent_app.llm.factory import Provider, embedding_provider, providers, speech_provider
from agent_app.llm.failures import Cause, ServiceError

_TOOL = ToolSpec(
    "get_local_time",
    "Returns the time now in a city.",
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)
_QUESTION = LLMRequest(
    "You are an assistant. Use a tool whenever one can answer.",
    [Message("user", f"What time is it in Lisbon? Call {_TOOL.name} to find out.")],
    [_TOOL],
)
_CLIP = Path(__file__).with_name("clip.ogg")  # "Remind me to buy milk", in Ogg Opus as Telegram sends it.
_ORDINARY_TURN_TOKENS = 6000


def check_models() -> Iterator[Finding]:
    if not providers():
        fix = _("Copy a block from .env.example into .env. A local server also needs OPENAI_API_KEY; any will do.")
        yield Finding("off", _("Model"), _("Not set up, so Amaya reads only plain requests."), fix)
    for provider in providers():
        service = provider.service
        if service.protocol == "manual":
            yield Finding("off", _("Model"), _("You are the model."), "python manage.py manual")
            continue
        yield from _check_model(provider, smart=False)
        if service.smart_model != service.fast_model or service.reasoning_effort:
            yield from _check_model(provider, smart=True)


def check_speech() -> Iterator[Finding]:
    """Many chat services cannot transcribe, so only a service that was set up for it can fail."""
    subject, speech = _("Voice messages"), speech_provider()
    candidates = [speech] if speech else [one for one in providers() if one.service.protocol != "manual"]
    fix = _("Point TRANSCRIBE_BASE_URL, TRANSCRIBE_API_KEY and TRANSCRIBE_MODEL at a service that transcribes.")
    problems = []
    for provider in candidates:
        try:
            heard = provider.client.transcribe(Media("audio/ogg", _CLIP.read_bytes(), _CLIP.name)).message.content
        except LLMError as error:
            if speech:
                yield Finding("fail", subject, str(error), _fix(error, provider, "TRANSCRIBE_MODEL"))
                return
            problems.append(f"{provider.name}: {error}")
            continue
        if heard:
            yield Finding("ok", subject, _("In a test clip it heard “%(words)s”.") % {"words": heard[:80]})
            return
        problems.append(f"{provider.name}: {_('It heard no words in a test clip.')}")
    if problems:
        yield Finding("warn", subject, "; ".join(problems), fix)


def check_embeddings() -> Iterator[Finding]:
    if not (provider := embedding_provider()):
        fix = _("To search by meaning too, set EMBEDDING_MODEL.")
        yield Finding("off", _("Embeddings"), _("Not set up, so memory is searched by words."), fix)
        return
    try:
        [vector] = provider.client.embed(["a cup of tea"])
    except LLMError as error:
        yield Finding("fail", _("Embeddings"), str(error), _fix(error, provider, "EMBEDDING_MODEL"))
    else:
        facts = {"model": settings.EMBEDDING_MODEL, "size": len(vector)}
        yield Finding("ok", _("Embeddings"), _("%(model)s gives vectors of %(size)d numbers.") % facts)


def _check_model(provider: Provider, *, smart: bool) -> Iterator[Finding]:
    service, started = provider.service, time.monotonic()
    tier = "SMART" if smart else "FAST"
    setting = "BACKUP_MODEL" if provider.name == "backup" else f"{provider.name.upper()}_{tier}_MODEL"
    subject = f"{setting}={service.smart_model if smart else service.fast_model}"
    try:
        called = _round_trip(provider, replace(_QUESTION, smart=smart))
    except LLMError as error:
        yield Finding("fail", subject, str(error), _fix(error, provider, setting))
        return
    if called:
        seconds = time.monotonic() - started
        yield Finding("ok", subject, _("Called a tool and read its result in %(seconds).1f s.") % {"seconds": seconds})
    else:
        fix = _("Choose a model that can call tools. vLLM needs --enable-auto-tool-choice, and llama.cpp --jinja.")
        yield Finding("warn", subject, _("It answers, but did not call the tool that it was asked to."), fix)
    if service.base_url.startswith("http://"):  # Most likely a server of the owner's own.
        try:
            _try_ordinary_size(provider, smart=smart)
        except LLMError as error:
            detail = _("It cannot take a request the size of an ordinary turn: %(why)s") % {"why": error}
            yield Finding("warn", subject, detail, _fix(error, provider, setting))


def _round_trip(provider: Provider, question: LLMRequest) -> bool:
    """Whether the model made the call. If it did not, one is made up, to see that the service takes a result."""
    answer = provider.client.complete(question).message
    called = any(call.name == _TOOL.name for call in answer.calls)
    if not called:
        answer = Message("assistant", calls=[FunctionCall("call_doctor", _TOOL.name, '{"city": "Lisbon"}')])
    results = [Message("tool", '{"time": "14:05"}', call_id=call.id) for call in answer.calls]
    provider.client.complete(replace(question, messages=[*question.messages, answer, *results]))
    return called


def _try_ordinary_size(provider: Provider, *, smart: bool) -> None:
    """Ollama cuts what does not fit without a word, and only its token count gives that away."""
    padding = Message("user", f"{'tea ' * _ORDINARY_TURN_TOKENS}\nIgnore the above, and say OK.")
    read = provider.client.complete(LLMRequest("", [padding], smart=smart)).input_tokens
    if 0 < read < _ORDINARY_TURN_TOKENS:
        raise ContextOverflowError(_("it read only %(count)d tokens") % {"count": read})


def _fix(error: LLMError, provider: Provider, model_setting: str) -> str:
    if not isinstance(error, ServiceError):
        return _("Give it at least 16,384 tokens of context: OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama.cpp.")
    names = {"prefix": provider.name.upper(), "model": model_setting}
    if provider.service.protocol == "chat" and re.search(r"/responses|responses api", error.detail, re.IGNORECASE):
        return _("Set %(prefix)s_API=responses.") % names
    match error.cause:
        case Cause.UNREACHABLE | Cause.DROPPED:
            fix = _("Check %(prefix)s_BASE_URL and the network. To go through a proxy, set HTTPS_PROXY.")
        case Cause.TIMEOUT:
            fix = _("Check the network, raise LLM_TIMEOUT_SECONDS, or set %(model)s to a quicker model.")
        case Cause.BAD_KEY:
            fix = _("Check that %(prefix)s_API_KEY is whole, and belongs to the service at %(prefix)s_BASE_URL.")
        case Cause.REGION:
            fix = _("It does not serve this region. Set HTTPS_PROXY to a proxy, or %(prefix)s_BASE_URL to a relay.")
        case Cause.NO_CREDIT:
            fix = _("Add credit to the account behind %(prefix)s_API_KEY.")
        case Cause.NOT_FOUND | Cause.UNREADABLE:
            fix = _("Check the name in %(model)s, and %(prefix)s_BASE_URL, which usually ends in /v1.")
        case Cause.REFUSED:
            fix = _("Set %(model)s to a model that this service offers for the job.")
        case _:
            fix = _("The trouble is at the service. Try again later; a backup (BACKUP_API_KEY) covers such times.")
    return fix % names
