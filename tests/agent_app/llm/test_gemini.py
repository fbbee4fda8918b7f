import pytest

from agent_app.llm.base import LLMUnavailableError, Media
from agent_app.llm.gateway import hears_audio, transcribe
from tests.agent_app.llm.talk import PHOTO, REMIND, VOICE, answer_to, said, with_results
from tests.support.gemini import decoded
from tests.support.http import Reply
from tests.support.model import Call, call


@pytest.fixture
def gemini(serve):
    return serve("gemini")


def media_in(request):
    inline = [part["inlineData"] for part in request["contents"][-1]["parts"] if "inlineData" in part]
    return [(part.get("mimeType") or part["mime_type"], decoded(part["data"])) for part in inline]


def test_photos_and_recordings_go_as_they_are(gemini):
    answer_to(said("both", PHOTO, VOICE))

    assert hears_audio()
    assert media_in(gemini.requests[0]) == [("image/jpeg", PHOTO.data), ("audio/ogg", VOICE.data)]


def test_it_transcribes_with_no_tools_to_obey_the_recording_with(gemini):
    gemini.queue("提醒我买牛奶\n")

    assert transcribe(VOICE) == "提醒我买牛奶"
    assert media_in(gemini.requests[0]) == [("audio/ogg", VOICE.data)]
    assert "tools" not in gemini.requests[0]


def test_the_signature_and_ids_come_back_unchanged(gemini):
    gemini.queue([Call(REMIND.name, '{"in_minutes": 5}', id="gemini/1"), call("no_such_tool")])

    answer_to(said(), *with_results(answer_to()))

    _, calls, results = gemini.requests[1]["contents"]
    assert decoded(calls["parts"][0]["thoughtSignature"]) == decoded(gemini.signatures[0])
    assert calls["parts"][0]["functionCall"]["args"] == {"in_minutes": 5}
    assert [part["functionResponse"] for part in results["parts"]] == [
        {"id": "gemini/1", "name": REMIND.name, "response": {"done": 0}},
        {"name": "no_such_tool", "response": {"done": 1}},
    ]


def test_a_signature_that_is_no_longer_valid_gives_way_to_the_placeholder(gemini):
    gemini.queue(call(REMIND.name))
    turn = [said(), *with_results(answer_to())]
    gemini.signatures.clear()

    assert answer_to(*turn).content == "OK."


def test_thoughts_are_not_part_of_the_answer(gemini):
    parts = [{"text": "Hmm.", "thought": True}, {"text": "Yes."}]
    gemini.queue(Reply(200, {"candidates": [{"content": {"role": "model", "parts": parts}}]}))
    answer = answer_to()
    assert (answer.content, answer.reasoning) == ("Yes.", "Hmm.")


@pytest.mark.parametrize(
    "body", [{"promptFeedback": {"blockReason": "SAFETY"}}, {"candidates": [{"finishReason": "SAFETY"}]}]
)
def test_a_blocked_request_says_why(gemini, body):
    gemini.queue(Reply(200, body))
    with pytest.raises(LLMUnavailableError, match="SAFETY"):
        answer_to()


def test_too_large_a_recording_is_not_uploaded(gemini):
    with pytest.raises(LLMUnavailableError, match="20 MB"):
        transcribe(Media("audio/ogg", bytes(15_000_000)))
    assert gemini.requests == []
