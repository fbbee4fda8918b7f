from tests.agent_app.llm.talk import PHOTO, REMIND, answer_to, said, with_results
from tests.support.model import Call, call, error


def test_every_output_item_is_replayed_before_the_results(serve):
    server = serve("responses")
    server.queue(["One moment.", call(REMIND.name, title="tea")])

    answer_to(said(), *with_results(answer_to()))

    _, reasoning, message, made, output = server.requests[1]["input"]
    assert reasoning["encrypted_content"].startswith("sealed")
    assert message["phase"] == "final_answer"
    assert output == {"type": "function_call_output", "call_id": made["call_id"], "output": '{"done": 0}'}
    assert server.requests[1]["instructions"] == "Be kind."


def test_bad_arguments_are_mended_without_losing_the_reasoning(serve):
    server = serve("responses")
    server.queue(Call(REMIND.name, "{oops"))

    answer_to(said(), *with_results(answer_to()))

    _, reasoning, made, _ = server.requests[1]["input"]
    assert (reasoning["type"], made["arguments"], server.rejected) == ("reasoning", "{}", [])


def test_reasoning_that_can_no_longer_be_opened_is_left_out(serve):
    server = serve("responses")
    server.queue(call(REMIND.name))
    turn = [said(), *with_results(answer_to())]
    turn[1].replay["data"][0]["encrypted_content"] = "sealed under another key"

    assert answer_to(*turn).content == "OK."
    assert "sealed" not in str(server.requests[-1])


def test_the_smart_model_gets_effort_beside_tools_and_photos(serve, settings):
    server, settings.OPENAI_REASONING_EFFORT = serve("responses"), "high"

    answer_to(said("look", PHOTO), smart=True)

    [request] = server.requests
    assert (request["reasoning"], request["tools"][0]["strict"]) == ({"effort": "high"}, False)
    assert [part["type"] for part in request["input"][0]["content"]] == ["input_text", "input_image"]


def test_a_current_model_is_told_where_the_stable_prefix_ends(serve, settings):
    server, settings.OPENAI_FAST_MODEL = serve("responses"), "gpt-6-luna"

    answer_to()

    [stable] = server.requests[0]["input"][0]["content"]
    assert (stable["text"], stable["prompt_cache_breakpoint"]) == ("Be kind.", {"mode": "explicit"})


def test_a_relay_that_refuses_the_cache_mark_goes_without(serve, settings):
    server, settings.OPENAI_FAST_MODEL = serve("responses"), "gpt-6-luna"
    server.queue(error(400, "Unknown parameter: 'input[0].content[0].prompt_cache_breakpoint'."))

    answer_to()

    assert server.requests[1]["instructions"] == "Be kind."
