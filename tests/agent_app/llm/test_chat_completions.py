"""The habits of the many services that call themselves OpenAI-compatible."""

import pytest

from agent_app.llm.base import FunctionCall, LLMUnavailableError, Message
from tests.agent_app.llm.talk import PHOTO, REMIND, VOICE, answer_to, said, with_results
from tests.support.http import Reply
from tests.support.model import Call, call, completion, error

FOREIGN_TURN = [said(), *with_results(Message("assistant", calls=[FunctionCall("elsewhere", REMIND.name, "{}")]))]


def raw(**message):
    return Reply(200, completion({"role": "assistant", **message}))


def raw_call(**fields):
    return {"id": "c1", "type": "function", "function": {"name": REMIND.name, "arguments": "{}"}, **fields}


def assistants(body):
    return [message for message in body["messages"] if message["role"] == "assistant"]


def test_a_plain_request_holds_nothing_that_a_service_could_refuse(chat):
    answer_to(tools=[])
    assert chat.requests == [
        {
            "model": "quick",
            "messages": [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "hello"}],
        }
    ]


def test_effort_is_for_the_smart_model_only(chat, settings):
    settings.OPENAI_REASONING_EFFORT = "high"
    answer_to()
    answer_to(smart=True)
    assert [request.get("reasoning_effort") for request in chat.requests] == [None, "high"]


def test_a_model_that_refuses_tools_with_effort_gets_none_from_then_on(chat, settings):
    settings.OPENAI_REASONING_EFFORT = "high"
    refusal = error(400, "Function tools with reasoning_effort are not supported. Please use /v1/responses.")
    chat.rule = lambda body: "tools" in body and body.get("reasoning_effort") != "none" and refusal

    for tools in ([REMIND], [REMIND], []):
        answer_to(smart=True, tools=tools)

    assert [request["reasoning_effort"] for request in chat.requests] == ["high", "none", "none", "high"]


def test_an_effort_that_the_model_lacks_is_dropped(chat, settings):
    settings.OPENAI_REASONING_EFFORT = "max"
    chat.rule = lambda body: "reasoning_effort" in body and error(400, "'reasoning_effort' does not support 'max'.")
    assert answer_to(smart=True).content == "OK."


def test_a_complaint_with_no_remedy_is_not_asked_again(chat):
    chat.default = error(400, "Your image or signature is wrong.")
    with pytest.raises(LLMUnavailableError, match="Your image or signature is wrong"):
        answer_to()
    assert len(chat.requests) == 1


def test_reasoning_goes_back_to_the_service_that_wrote_it_and_to_no_other(chat, serve):
    details = [{"type": "reasoning.encrypted", "data": "sealed"}]
    chat.queue(raw(content=None, reasoning_content="Hmm.", reasoning_details=details, tool_calls=[raw_call()]))
    turn = [said(), *with_results(answer_to())]

    answer_to(*turn)
    other = serve("chat")
    answer_to(*turn)

    [at_home], [abroad] = assistants(chat.requests[1]), assistants(other.requests[0])
    assert (turn[1].reasoning, at_home["reasoning_content"], at_home["reasoning_details"]) == ("Hmm.", "Hmm.", details)
    assert abroad.keys() == {"role", "content", "tool_calls"}


@pytest.mark.parametrize(("model", "requests"), [("deepseek-flash", 1), ("renamed-by-a-relay", 2)])
def test_deepseek_gets_reasoning_on_every_earlier_turn(chat, settings, model, requests):
    settings.OPENAI_FAST_MODEL = model
    refusal = error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    chat.rule = lambda body: any("reasoning_content" not in message for message in assistants(body)) and refusal

    assert answer_to(Message("assistant", "Tea!"), *FOREIGN_TURN).content == "OK."
    assert len(chat.requests) == requests


def test_gemini_gets_its_own_signature_back_and_a_placeholder_for_foreign_calls(chat):
    signed = {"google": {"thought_signature": "abc"}}
    refusal = Reply(400, [{"error": {"code": 400, "message": "Function call is missing a thought_signature."}}])
    chat.rule = lambda body: any("extra_content" not in m["tool_calls"][0] for m in assistants(body)) and refusal
    chat.queue(raw(tool_calls=[raw_call(id="", extra_content=signed)]))

    answer_to(*FOREIGN_TURN, *with_results(answer_to(*FOREIGN_TURN)))

    foreign, own = (message["tool_calls"][0]["extra_content"] for message in assistants(chat.requests[-1]))
    assert (foreign, own) == ({"google": {"thought_signature": "skip_thought_signature_validator"}}, signed)


def test_thinking_is_turned_off_only_for_a_model_that_demands_it(chat):
    refusal = error(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    chat.rule = lambda body: body["model"] == "quick" and "enable_thinking" not in body and refusal

    answer_to()
    answer_to(smart=True)

    assert [request.get("enable_thinking") for request in chat.requests] == [None, False, None]


def test_repeated_calls_are_folded_when_the_service_objects(chat):
    chat.rule = lambda body: len(assistants(body)) > 1 and error(400, "Repetitive tool calls detected in the history.")

    assert answer_to(*FOREIGN_TURN, *FOREIGN_TURN[1:], *FOREIGN_TURN[1:]).content == "OK."
    assert [message["role"] for message in chat.requests[-1]["messages"]] == ["system", "user", "assistant", "tool"]


def test_a_photo_is_sent_inline_and_a_recording_is_not(chat):
    answer_to(said("look", PHOTO, VOICE))

    text, image = chat.requests[0]["messages"][-1]["content"]
    assert text["text"] == "look\n[An attachment (audio/ogg) that you cannot open.]"
    assert image["image_url"]["url"].startswith("data:image/jpeg;base64,/9gg")


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "unknown variant `image_url`, expected `text`"),
        error(404, "No endpoints found that support image input"),
        error(500, "image input is not supported"),
        error(400, "<400> InternalError.Algo.InvalidParameter: Unexpected item type in content."),
    ],
)
def test_a_text_model_is_told_of_the_photo_that_it_cannot_see(chat, refusal):
    chat.queue(refusal)

    answer_to(said("look", PHOTO))
    answer_to(said("and this", PHOTO))

    _, retried, later = (request["messages"][-1]["content"] for request in chat.requests)
    assert retried == "look\n[An attachment (image/jpeg) that you cannot open.]"
    assert later[1]["type"] == "image_url"  # It may have been that one picture.


@pytest.mark.parametrize(
    ("message", "content", "reasoning"),
    [
        ({"content": "<think>Hmm.</think>\n\nYes."}, "Yes.", "Hmm."),
        ({"content": "Hmm.\n</think>Yes."}, "Yes.", "Hmm."),
        ({"content": "<think>Hmm, cut o"}, "", "Hmm, cut o"),
        ({"content": "<think>a</think>Yes<thinking>b</thinking>."}, "Yes.", "a\nb"),
        ({"content": "Qwen writes a `<think>` tag first."}, "Qwen writes a `<think>` tag first.", ""),
        ({"content": "Yes.", "reasoning": "Hmm."}, "Yes.", "Hmm."),
        ({"content": [{"type": "thinking", "thinking": []}, {"type": "text", "text": "Yes."}]}, "Yes.", ""),
        ({"content": None, "refusal": "No."}, "No.", ""),
        ({"content": "Y\ud83des\x00."}, "Yes.", ""),
    ],
)
def test_only_the_answer_itself_is_content(chat, message, content, reasoning):
    chat.queue(raw(**message))
    answer = answer_to()
    assert (answer.content, answer.reasoning) == (content, reasoning)


def test_bad_arguments_reach_the_tool_as_written_and_are_replayed_as_an_empty_object(chat):
    chat.queue(Call(REMIND.name, '{"title": '))

    answer = answer_to()
    answer_to(said(), *with_results(answer))

    assert answer.calls[0].arguments == '{"title":'
    assert assistants(chat.requests[1])[0]["tool_calls"][0]["function"]["arguments"] == "{}"


def test_calls_count_whatever_their_shape_and_the_finish_reason(chat):
    calls = [{"function": {"name": "a", "arguments": {"title": "茶"}}}, {"id": 7, "function": {"name": "b"}}]
    chat.queue(Reply(200, {"choices": [{"finish_reason": "stop", "message": {"tool_calls": calls}}]}))
    assert [(made.name, made.arguments) for made in answer_to().calls] == [("a", '{"title": "茶"}'), ("b", "{}")]


def test_a_sound_call_id_is_kept(chat):
    chat.queue(call(REMIND.name))
    assert answer_to().calls[0].id == "call_1"


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (error(429, "Quota.", type="insufficient_quota", code="credit_balance_exhausted"), "out of credit"),
        (error(402, "Insufficient Balance"), "out of credit"),
        (error(400, "Access denied.", code="Arrearage"), "out of credit"),
        (error(200, "Buy more.", code=402), "out of credit"),
        (Reply(200, {"choices": [{"error": {"code": 500}, "message": {"content": "Half an"}}]}), "service error"),
        (error(404, "The model `quick` does not exist."), "unknown model"),
        (Reply(500, "<h1>Oops</h1>"), "service error"),
    ],
)
def test_a_failure_is_named_and_not_retried(chat, refusal, cause):
    chat.queue(refusal)
    with pytest.raises(LLMUnavailableError, match=cause):
        answer_to()
    assert len(chat.requests) == 1
