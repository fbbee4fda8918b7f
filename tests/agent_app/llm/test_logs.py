import base64
import logging

import pytest

from agent_app.llm.base import LLMUnavailableError
from amaya_site import health
from amaya_site.logs import TRACE
from tests.agent_app.llm.talk import PHOTO, REMIND, answer_to, said, with_results
from tests.support.model import call, error

LONG = "[WORLD CONTEXT]\nallergic to nuts\n[USER INPUT]\nmail ann@example.com " + "please " * 100 + "finally"


def converse(server):
    server.queue(call(REMIND.name, title="tea", email="ann@example.com"), "word " * 100 + "lastly")
    answer_to(said(LONG, PHOTO), *with_results(answer_to(said(LONG, PHOTO))))


def test_info_holds_no_words_of_the_conversation(chat, caplog):
    caplog.set_level(logging.INFO, "agent_app")
    converse(chat)

    assert "quick answered (chat)" in caplog.text
    assert f"tools called: {REMIND.name}" in caplog.text
    assert not [word for word in ("please", "tea", "word") if word in caplog.text]


def test_debug_holds_previews_names_and_redacted_arguments(chat, caplog):
    caplog.set_level(logging.DEBUG, "agent_app")
    converse(chat)

    shown = ["please", "media: image/jpeg", f"tools: {REMIND.name}", '"title": "tea"', '{"done": 0}', "Answer: word"]
    assert [words for words in shown if words not in caplog.text] == []
    assert [words for words in ("nuts", "finally", "lastly", "ann@example.com") if words in caplog.text] == []


def test_trace_holds_whole_bodies_but_no_media(any_server, caplog):
    caplog.set_level(TRACE, "agent_app")
    converse(any_server)

    assert [words for words in ("nuts", "finally", "lastly", "Be kind.") if words not in caplog.text] == []
    assert base64.b64encode(PHOTO.data).decode()[4:24] not in caplog.text
    assert "a poster" not in caplog.text


def test_a_key_that_the_service_echoes_goes_no_further(chat, settings, caplog):
    settings.SECRETS = [chat.key]
    chat.queue(error(401, f"{'x ' * 90}Wrong: {chat.key}"))

    with pytest.raises(LLMUnavailableError) as failure:
        answer_to()

    assert chat.key[:4] not in f"{failure.value} {health.latest('model').detail} {caplog.messages}"


def test_media_that_is_echoed_in_an_error_or_wrapped_in_lines_stays_out(chat, caplog):
    caplog.set_level(TRACE, "agent_app")
    encoded = base64.encodebytes(bytes(range(228))).decode()
    chat.queue(error(400, f"Cannot decode {encoded}"))

    with pytest.raises(LLMUnavailableError):
        answer_to(said(encoded))

    assert [line for line in encoded.split() if line[:20] in caplog.text] == []
