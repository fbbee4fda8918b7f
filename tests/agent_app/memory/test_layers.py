import pytest

from agent_app.memory.layers import MOST_HIGHLIGHTS
from tests.agent_app.memory.helpers import talked

pytestmark = pytest.mark.usefixtures("clock")


def test_a_promoted_task_is_in_the_prompt_until_it_is_summarised(phone, model, tool, recall):
    task_id = tool("create_task", title="Renew the visa")["task_id"]
    tool("promote_task_to_l2", task_id=task_id, reason="cannot travel without it")
    phone.say("hello")
    assert "Renew the visa: cannot travel without it" in model.requests[0]["messages"][-1]["content"]
    tool("create_task_summary", task_id=task_id, summary="Renewed until 2036", tags=["Visa"])
    assert tool("query_l2_memory")["memories"] == []
    assert recall("visa") == ["Renewed until 2036"]


def test_a_recent_turn_can_be_promoted_and_released(tool):
    talked("The landlord agreed to fix the roof")
    turn_id = tool("query_l1_memory")["memories"][-1]["turn_id"]
    assert tool("promote_task_to_l2", task_id=turn_id)["text"] == "The landlord agreed to fix the roof"
    tool("release_from_l2", task_id=turn_id)
    assert tool("query_l2_memory")["memories"] == []


def test_a_full_l2_asks_the_model_to_choose(tool):
    *ids, extra = [tool("remember_fact", text=f"fact {n}")["fact_id"] for n in range(MOST_HIGHLIGHTS + 1)]
    for fact_id in ids:
        tool("promote_task_to_l2", task_id=fact_id)
    assert "Release one first" in tool.error("promote_task_to_l2", task_id=extra)


def test_an_unknown_id_cannot_be_promoted(tool):
    assert "has that id" in tool.error("promote_task_to_l2", task_id="nothing")


def test_summaries_are_filtered_by_tag_importance_and_date(tool):
    tool("create_task_summary", summary="Moved house", importance=0.9, tags=["home"], day="2030-09-01")
    tool("create_task_summary", summary="Fixed a tap", importance=0.2, tags=["Home"], day="2031-01-10")
    tool("create_task_summary", summary="Ran 10 km", importance=0.6)

    def found(**filters):
        return [summary["text"] for summary in tool("query_l3_memory", **filters)["memories"]]

    assert found(tag="HOME") == ["Fixed a tap", "Moved house"]
    assert found(min_importance=0.5) == ["Ran 10 km", "Moved house"]
    assert found(since="2031-01-10", until="2031-01-10") == ["Fixed a tap"]
