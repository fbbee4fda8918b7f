"""Where a service differs from what its protocol suggests."""

import pytest

from agent_app.llm.base import ContextOverflowError
from agent_app.llm.factory import embedding_provider
from agent_app.llm.gateway import transcribe
from tests.agent_app.llm.talk import VOICE, answer_to
from tests.agent_app.llm.test_doctor import doctor
from tests.support.http import LoopbackServer, Reply
from tests.support.model import FakeModel, completion, error


@pytest.fixture
def whisper(settings, serve):
    with FakeModel() as server:
        server.key, server.transcript = "whisper-key", "buy milk"
        settings.TRANSCRIBE_BASE_URL, settings.TRANSCRIBE_API_KEY = server.url, server.key
        yield server


def test_a_speech_service_works_without_a_chat_model(whisper):
    assert transcribe(VOICE) == "buy milk"


def test_a_speech_service_comes_first_and_never_gets_the_chat_key(whisper, chat, settings):
    chat.transcript = "from the chat service"
    assert (transcribe(VOICE), chat.uploads) == ("buy milk", [])
    whisper.key, settings.TRANSCRIBE_API_KEY = chat.key, ""
    assert transcribe(VOICE) == "from the chat service"


def test_doctor_sends_a_clip_like_telegrams(whisper):
    assert "it heard “buy milk”" in doctor()
    [clip] = whisper.uploads
    assert clip.name == "speech.ogg"
    whisper.transcript = error(404)
    assert "Check the name in TRANSCRIBE_MODEL" in doctor(fails=True)


def test_doctor_says_what_to_add_for_a_service_that_cannot_transcribe(chat):
    chat.transcript = error(404)
    assert "Point TRANSCRIBE_BASE_URL" in doctor()


def test_gemini_takes_a_latest_alias(serve, settings):
    serve("gemini")
    settings.GEMINI_FAST_MODEL = "gemini-flash-latest"
    assert answer_to().content == "OK."


@pytest.mark.parametrize(
    "refusal",
    [
        error(403, "Country, region, or territory not supported", code="unsupported_country_region_territory"),
        error(400, "User location is not supported for the API use.", status="FAILED_PRECONDITION"),
    ],
)
def test_a_refused_region_calls_for_a_proxy(spare, refusal):
    spare.default = refusal
    assert "Set HTTPS_PROXY" in doctor(fails=True)


def test_ollama_is_told_how_to_sample_and_not_to_think(chat):
    chat.check = lambda body: None  # Unlike OpenAI's reasoning models, it takes a temperature.
    chat.default = Reply(200, completion({"role": "assistant", "content": "Hi"}) | {"system_fingerprint": "fp_ollama"})
    answer_to()
    answer_to()
    assert [chat.requests[-1][name] for name in ("temperature", "top_p", "reasoning_effort")] == [0.6, 0.95, "none"]


def test_ollamas_overflow_is_recognised(chat):
    chat.default = error(400, "the prompt is longer than the context length currently available to the model")
    with pytest.raises(ContextOverflowError):
        answer_to()


def test_llama_cpps_500_for_a_long_passage_is_no_outage(chat, settings, monkeypatch):
    settings.EMBEDDING_MODEL, settings.EMBEDDING_BASE_URL = "small", chat.url
    refusal = error(500, "input (900 tokens) is too large to process. increase the physical batch size")
    monkeypatch.setattr(chat, "respond", lambda request: refusal)
    with pytest.raises(ContextOverflowError):
        embedding_provider().client.embed(["long"])


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        (Reply(429, "Too Many Requests"), "server.limiter"),
        (Reply(200, {"results": [], "unresponsive_engines": [["bing", "timeout"]]}), "cannot reach its engines"),
    ],
)
def test_doctor_sees_through_searxng(data_dir, settings, reply, fix):
    with LoopbackServer() as server:
        server.respond, settings.SEARXNG_URL = lambda request: reply, server.url
        assert fix in doctor()
