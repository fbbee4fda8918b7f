import pytest

from agent_app.memory.tidying import A_FEW_FACTS, MOST_ROUNDS
from agent_app.memory.working import WorkingMemory
from tests.agent_app.memory.helpers import as_text, said_long_ago, tool_names
from tests.support.model import call, error


@pytest.fixture
def untidy(phone, model, tool, settings):
    """A day's talk, and the calls with which the model will tidy up after it."""
    settings.OPENAI_SMART_MODEL = "the-smart-one"
    texts = ("I like plums", "Plums are my favourite", "I am in Oslo this week")
    one, same, stale = (tool("remember_fact", text=text)["fact_id"] for text in texts)
    tool("update_memory_context", content="Packing for Oslo")
    phone.say("I am back from Oslo")
    return [
        call("merge_facts", fact_ids=[one, same]),
        call("retire_fact", fact_id=stale),
        call("update_memory_context", content=""),
        call("create_task_summary", summary="Ann came home.", day="2031-03-03", tags=["day"]),
    ]


def everything(tool):
    return tool("list_facts")["facts"], tool("query_l3_memory")["memories"], WorkingMemory().load("context.md")


def test_the_smart_model_tidies_silently_and_only_after_a_day_with_talk(untidy, phone, model, tool):
    model.queue(untidy, "done")
    assert phone.wait(days=30) == []
    assert [request["model"] for request in model.requests[1:]] == ["the-smart-one"] * 2
    assert "back from Oslo" in as_text(model.requests[1])
    facts, summaries, context = everything(tool)
    assert ([f["text"] for f in facts], [s["text"] for s in summaries], context) == (
        ["I like plums"],
        ["Ann came home."],
        "",
    )


def test_the_model_is_given_the_users_own_date_for_what_is_important(phone, model, tool, clock):
    clock.move_to("2031-03-04T07:00+08:00")
    tool("promote_task_to_l2", task_id=tool("create_task", title="Visa")["task_id"], reason="It expires")
    phone.say("Good morning")
    phone.wait(days=1)
    assert "2031-03-04 Visa (It expires)" in as_text(model.requests[-1])


def test_a_nights_tidying_is_undone_with_one_tap(untidy, phone, model, tool):
    before = everything(tool)
    model.queue(untidy, "done")
    phone.wait(days=1)
    [page] = phone.say("/memory")
    phone.press(page, "Last tidying")
    assert "Merged 2 facts" in page.text
    phone.press(page, "Undo")
    assert everything(tool) == before


def test_a_tidying_cut_short_can_still_be_undone(untidy, phone, model, tool):
    before = everything(tool)
    model.queue(untidy, error(400))
    phone.wait(days=1)
    tool("undo_tidying")
    assert everything(tool) == before


def test_a_dry_run_has_no_tools_and_writes_nothing(untidy, phone, model, tool, settings):
    settings.TIDYING_DRY_RUN = True
    before = everything(tool)
    model.queue(untidy)
    phone.wait(days=3)
    assert [tool_names(request) for request in model.requests[1:]] == [[]]
    assert everything(tool) == before


@pytest.mark.usefixtures("untidy")
def test_tidying_cannot_reach_other_tools_or_go_on_for_ever(phone, model, tool):
    model.default = call("create_task", title="Planted")
    phone.wait(days=1)
    assert len(model.requests) == 1 + MOST_ROUNDS
    assert tool("list_tasks")["total"] == 0


def test_an_import_is_no_reason_to_tidy(phone, model):
    said_long_ago("2031-03-02 Ann: hello")
    phone.wait(days=2)
    assert model.requests == []


def test_a_night_cannot_wipe_the_facts(phone, model, tool):
    ids = [tool("remember_fact", text=f"Fact {number}")["fact_id"] for number in range(20)]
    phone.say("hello")
    model.queue([call("merge_facts", fact_ids=ids), *(call("retire_fact", fact_id=one) for one in ids)], "done")
    phone.wait(days=1)
    assert tool("list_facts")["total"] == 20 - A_FEW_FACTS
    tool("undo_tidying")
    assert tool("list_facts")["total"] == 20


def test_undo_brings_back_the_rest_when_one_part_has_changed_since(untidy, phone, model, tool):
    facts = tool("list_facts")["facts"]
    model.queue([*untidy, call("update_memory_plan", content="Rest")], "done")
    phone.wait(days=1)
    tool("update_memory_plan", content="Run a marathon")
    assert "except for what has changed" in tool("undo_tidying")["outcome"]
    assert (tool("list_facts")["facts"], WorkingMemory().load("plan.md")) == (facts, "Run a marathon")
