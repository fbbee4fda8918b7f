"""The backup, resting a failing provider, transcription and embeddings."""

import os
import subprocess
import sys
from contextlib import suppress

import pytest

from agent_app.llm.base import ContextOverflowError, LLMUnavailableError, Media
from agent_app.llm.factory import embedding_provider, providers
from agent_app.llm.failures import Cause, error_from
from agent_app.llm.gateway import hears_audio, model_is_configured, transcribe
from amaya_site import health
from tests.agent_app.llm.talk import VOICE, answer_to
from tests.support.http import DISCONNECT, HANG, Reply
from tests.support.model import error


def try_asking(times, **options):
    for _ in range(times):
        with suppress(LLMUnavailableError):
            answer_to(**options)


def test_with_no_key_there_is_no_model(user):
    assert not model_is_configured()
    with pytest.raises(LLMUnavailableError, match="No model is set up"):
        answer_to()


def test_a_backup_alone_is_a_model(spare):
    assert answer_to().content == "OK."


def test_the_backup_answers_when_the_first_fails(chat, spare):
    chat.status = 503

    assert answer_to(smart=True).content == "OK."
    assert (len(chat.requests), spare.requests[0]["model"]) == (1, "spare")
    assert (health.latest("model").ok, health.latest("model").detail) == (True, "backup: spare")


def test_when_both_fail_each_cause_is_reported(chat, spare):
    chat.status, spare.status = 500, 402

    with pytest.raises(LLMUnavailableError, match=r"openai: service error.*backup: out of credit"):
        answer_to()
    assert not health.latest("model").ok


def test_an_overflow_goes_to_the_caller_and_not_to_the_backup(chat, spare):
    chat.queue(error(400, "Too long.", code="context_length_exceeded"))
    with pytest.raises(ContextOverflowError):
        answer_to()
    assert spare.requests == []


@pytest.mark.parametrize("hiccup", [DISCONNECT, error(429), error(503)], ids=["dropped", "429", "503"])
def test_the_only_provider_gets_one_more_try_after_a_passing_fault(chat, hiccup):
    chat.queue(hiccup)
    assert answer_to().content == "OK."


def test_nobody_waits_out_a_long_retry_after(chat):
    chat.queue(Reply(429, {"error": {"message": "Slow down."}}, {"Retry-After": "30"}))
    with pytest.raises(LLMUnavailableError, match="rate limit"):
        answer_to()


@pytest.mark.parametrize(
    ("host", "cause"), [("api.openai.com", Cause.NO_CREDIT), ("dashscope.aliyuncs.com", Cause.RATE_LIMIT)]
)
def test_insufficient_quota_passes_only_at_dashscope(host, cause):
    assert error_from(429, {"error": {"type": "insufficient_quota"}}, host=host).cause is cause


def test_a_provider_that_keeps_failing_rests_for_longer_each_time(chat, spare, clock):
    chat.status = 500
    asked = []
    for seconds in (0, 31, 31, 31):
        clock.shift(seconds)
        try_asking(5)
        asked.append(len(chat.requests))

    assert asked == [3, 4, 4, 5]
    assert len(spare.requests) == 20


def test_a_provider_that_has_recovered_is_first_again(chat, spare, clock):
    chat.queue(error(402))
    try_asking(2)
    clock.shift(31)
    try_asking(2)

    assert (len(chat.requests), len(spare.requests)) == (3, 2)


def test_one_timeout_is_enough_to_put_the_backup_first(settings, chat, spare):
    settings.LLM_TIMEOUT_SECONDS, chat.default = 0.2, HANG
    try_asking(3)
    assert providers()[0].standing.timeouts == 1


def test_the_only_provider_is_skipped_once_it_has_hung_twice(settings, chat, clock):
    settings.LLM_TIMEOUT_SECONDS, chat.default = 0.1, HANG
    try_asking(2)

    with pytest.raises(LLMUnavailableError, match="left alone for a while"):
        answer_to()
    clock.shift(31)
    chat.default = "Back."
    assert answer_to(timeout_seconds=10).content == "Back."


def test_the_only_provider_is_still_tried_while_it_fails_quickly(chat, clock):
    chat.status = 500
    try_asking(5)
    chat.status = 200
    assert answer_to().content == "OK."


def test_hurried_and_refused_requests_are_not_held_against_a_provider(chat):
    chat.queue(HANG, HANG, *[error(400, "Flagged content.")] * 3)
    try_asking(2, timeout_seconds=0.1)
    try_asking(3)
    assert providers()[0].standing.failures == 0


def test_a_forked_worker_does_not_share_its_parents_connections(chat, monkeypatch):
    parents = providers()[0].client
    monkeypatch.setattr(os, "getpid", lambda: 1)
    assert providers()[0].client is not parents


def test_a_bad_proxy_variable_is_a_failure_and_not_a_crash(chat, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "gopher://127.0.0.1:9")
    monkeypatch.delenv("https_proxy", raising=False)
    with pytest.raises(LLMUnavailableError, match="proxy"):
        answer_to()


def test_no_sdk_is_loaded_until_a_model_is_asked():
    script = "import django, sys; django.setup(); import agent_app.llm.gateway; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "agent_app.llm.gateway" in loaded
    assert not {"openai", "google.genai", "httpx2"} & set(loaded)


@pytest.mark.parametrize(
    ("media", "name"),
    [
        (VOICE, "speech.ogg"),
        (Media("audio/x-m4a", b"a"), "speech.m4a"),
        (Media("audio/x", b"a", "A.MP3"), "speech.mp3"),
    ],
)
def test_a_recording_is_uploaded_under_a_name_that_the_service_knows(chat, media, name):
    chat.transcript = " 买牛奶 "

    assert transcribe(media) == "买牛奶"
    assert chat.uploads == [(name, media.data)]
    assert not hears_audio()


def test_the_backup_transcribes_for_a_service_that_cannot(chat, spare):
    chat.transcript, spare.transcript = error(404), "milk"

    assert [transcribe(VOICE) for _ in range(3)] == ["milk"] * 3
    answer_to()
    assert len(chat.requests) == 1


def test_a_failed_transcription_says_why(chat):
    chat.transcript = Reply(200, {"text": None})
    with pytest.raises(LLMUnavailableError, match="unreadable"):
        transcribe(VOICE)
    with pytest.raises(LLMUnavailableError, match="25 MB"):
        transcribe(Media("audio/ogg", bytes(25_000_001)))


def test_each_text_gets_its_own_vector(chat, settings):
    assert embedding_provider() is None
    settings.EMBEDDING_MODEL, settings.EMBEDDING_BASE_URL, settings.EMBEDDING_API_KEY = "small", chat.url, chat.key
    assert embedding_provider().client.embed(["a", "bcd"]) == [[1, 1], [1, 3]]
