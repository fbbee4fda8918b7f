"""What holds for each provider, through its real SDK."""

import itertools
import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from agent_app.llm.base import ContextOverflowError, FunctionCall, LLMRequest, LLMUnavailableError, Message
from agent_app.llm.factory import providers
from agent_app.llm.gateway import ask
from agent_app.toolkit.registry import all_tools
from tests.agent_app.llm.conftest import SERVERS
from tests.agent_app.llm.talk import PHOTO, REMIND, answer_to, said, with_results
from tests.support.http import HANG, Reply
from tests.support.model import Call, call, error


def test_a_tool_call_goes_out_and_its_result_comes_back(any_server):
    any_server.queue([call(REMIND.name, title="关火", in_minutes=5), call(REMIND.name, title="tea")], "好的")

    first = answer_to(said("五分钟后提醒我关火"))
    second = answer_to(said("五分钟后提醒我关火"), *with_results(first))

    assert [json.loads(made.arguments) for made in first.calls] == [
        {"title": "关火", "in_minutes": 5},
        {"title": "tea"},
    ]
    assert (second.content, second.calls, any_server.rejected) == ("好的", (), [])
    assert all(words in str(any_server.requests[1]) for words in ("Be kind.", "Sets a reminder.", "in_minutes", "done"))


def test_each_of_amayas_own_tools_is_acceptable(any_server):
    assert answer_to(tools=[tool.spec for tool in all_tools().values()]).content == "OK."


def test_the_response_names_the_model_and_its_tokens(any_server):
    responses = [ask(LLMRequest("", [said()], smart=smart)) for smart in (False, True)]

    assert [request["model"] for request in any_server.requests] == ["quick", "deep"]
    assert [(r.model, r.input_tokens, r.output_tokens) for r in responses] == [("quick", 100, 10), ("deep", 100, 10)]


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(SERVERS, 2)))
def test_any_provider_carries_on_a_turn_that_another_began(serve, first, second):
    serve(first).queue(["One moment.", call(REMIND.name, title="a"), call(REMIND.name, title="b")])
    begun = with_results(answer_to(said("look", PHOTO)))
    successor = serve(second)

    assert answer_to(said("look", PHOTO), *begun).content == "OK."
    assert successor.rejected == []
    assert "One moment." in str(successor.requests[0])


def test_empty_and_repeated_call_ids_are_replaced(any_server):
    any_server.default = [Call(REMIND.name, "{}", id=given) for given in ("", "same", "same", "x" * 90)]

    first = answer_to()
    second = answer_to(said(), *with_results(first))

    ids = [made.id for made in (*first.calls, *second.calls)]
    assert len(set(filter(None, ids))) == 8
    assert any_server.rejected == []


def made(call_id, arguments="{}", name=REMIND.name):
    return Message("assistant", calls=[FunctionCall(call_id, name, arguments)])


def result(call_id, content="{}"):
    return Message("tool", content, call_id=call_id)


DAMAGED_HISTORIES = {
    "a crash before the result": [said(), made("a"), said()],
    "a cut before the result": [result("a"), said()],
    "a cut before the call": [made("a"), result("a"), said()],
    "a reminder between call and result": [said(), made("a"), Message("assistant", "Tea!"), result("a"), said()],
    "a reminder before the call": [said(), Message("assistant", "Tea!"), made("a"), result("a")],
    "a result given twice": [said(), made("a"), result("a"), result("a")],
    "one id in two turns": [said(), made("a"), result("a"), made("a"), result("a")],
    "arguments cut short": [said(), made("a", '{"title": "te'), result("a")],
    "arguments that are a list": [said(), made("a", "[1]"), result("a")],
    "arguments with NaN": [said(), made("a", '{"in_minutes": NaN}'), result("a")],
    "an impossible tool name": [said(), made("a", name="提醒 me!"), result("a")],
    "an empty answer": [said(), Message("assistant"), said()],
    "an empty result": [said(), made("a"), result("a", "")],
    "half an emoji": [said("\ud83d hi")],
}


def test_a_damaged_history_is_mended_before_it_is_sent(any_server):
    answers = {damage: answer_to(*history).content for damage, history in DAMAGED_HISTORIES.items()}

    assert answers == dict.fromkeys(DAMAGED_HISTORIES, "OK.")
    assert any_server.rejected == []


def test_an_answer_that_amaya_corrected_is_replayed_as_corrected(any_server):
    any_server.queue("It is set!")

    answer_to(said(), replace(answer_to(), content="Nothing was set."), said())

    assert "It is set!" not in str(any_server.requests[1])
    assert "Nothing was set." in str(any_server.requests[1])


def test_an_empty_answer_is_returned_as_empty(any_server):
    any_server.queue("")
    assert answer_to().content == ""


def test_a_bad_200_is_a_failure_and_not_a_crash(any_server):
    bodies = ["<html>Sign in</html>", b"", b" \n", {}, [], 7, {"choices": None}, {"choices": []}, {"output": [3]}]
    for body in [*bodies, {"choices": [{"message": {"content": 5}}]}, {"candidates": 1}, {"error": "boom"}]:
        any_server.queue(Reply(200, body))
        with pytest.raises(LLMUnavailableError, match=r"unreadable answer|boom"):
            answer_to()


def test_a_server_error_is_not_retried(any_server):
    any_server.status = 500
    with pytest.raises(LLMUnavailableError, match="service error"):
        answer_to()
    assert len(any_server.requests) == 1


def test_a_wrong_key_is_named(any_server):
    any_server.key = "another"
    with pytest.raises(LLMUnavailableError, match="key refused"):
        answer_to()


def test_a_server_that_is_gone_is_named(any_server):
    any_server.stop()
    with pytest.raises(LLMUnavailableError, match="no connection"):
        answer_to()


def blank_lines():
    while True:
        time.sleep(0.01)
        yield b"\n"


@pytest.mark.parametrize("stall", [HANG, lambda body: Reply(200, blank_lines())], ids=["silent", "trickling"])
def test_a_stalled_server_times_out(any_server, stall):
    any_server.queue(stall)
    with pytest.raises(LLMUnavailableError, match="no answer in time"):
        answer_to(timeout_seconds=0.1)


def test_each_wording_of_overflow_is_recognised(any_server):
    for refusal in [
        error(400, "Too long.", code="context_length_exceeded"),
        error(400, "This model's maximum context length is 65536 tokens."),
        error(400, "Your input exceeds the context window of this model."),
        error(400, "the request exceeds the available context size"),
        error(400, "Range of input length should be [1, 30720]"),
        Reply(400, [{"error": {"code": 400, "message": "The input token count (9) exceeds the maximum."}}]),
    ]:
        any_server.queue(refusal)
        with pytest.raises(ContextOverflowError):
            answer_to()


def test_threads_share_one_client_and_get_their_own_answers(any_server):
    any_server.default = lambda body: str(body).partition("number ")[2][:2]
    client = providers()[0].client

    with ThreadPoolExecutor(8) as pool:
        responses = pool.map(lambda n: client.complete(LLMRequest("", [said(f"number {n}")])), range(10, 26))

    assert [int(response.message.content) for response in responses] == list(range(10, 26))
    assert providers()[0].client is client
