import pytest

from agent_app.context.memory import MOST_FACTS
from tests.agent_app.memory.helpers import as_text
from tests.support.model import call

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def moved(tool):
    old = tool("remember_fact", text="I live in Leeds", subject="I", relation="home", value="Leeds", since="2029-01-01")
    edge = {"subject": "me", "relation": "home", "value": "York"}
    return tool("remember_fact", text="I live in York", **edge, since="2030-09-01", replaces=old["fact_id"])


@pytest.mark.usefixtures("moved")
def test_the_current_fact_comes_first_and_the_old_one_answers_for_its_time(recall):
    assert recall("where do I live?") == ["I live in York", "I live in Leeds"]
    assert recall("where did I live in March 2030?")[0] == "I live in Leeds"
    assert recall("where did I live in June?")[0] == "I live in Leeds"
    assert recall("live", since="2030-03-01", until="2030-03-31") == ["I live in Leeds"]


@pytest.mark.usefixtures("moved")
def test_undoing_a_move_reopens_the_old_fact(tool, recall):
    tool("undo")
    assert [(fact["text"], fact["until"]) for fact in tool("list_facts")["facts"]] == [("I live in Leeds", None)]
    assert recall("York") == []


def test_two_allergies_both_hold_and_are_pointed_out(tool):
    first = tool("remember_fact", text="我对花生过敏", subject="我", relation="过敏", value="花生")
    tool("remember_fact", text="我喜欢爬山")
    second = tool("remember_fact", text="我对芒果过敏", subject="用户", relation="过敏", value="芒果")
    assert second["may_conflict"] == [{"fact_id": first["fact_id"], "text": "我对花生过敏"}]
    assert tool("list_facts")["total"] == 3


def test_repeating_a_fact_with_replaces_closes_the_old_one_and_adds_no_copy(tool):
    old = tool("remember_fact", text="I live in Leeds")
    new = tool("remember_fact", text="I live in York")
    assert tool("remember_fact", text="I live in York", replaces=old["fact_id"]) == new | {"may_conflict": []}
    assert tool("list_facts")["total"] == 1


@pytest.mark.parametrize("arguments", [{"text": " \n"}, {"text": "x" * 1001}, {"text": "x", "replaces": "nothing"}])
def test_a_bad_fact_is_refused_and_nothing_is_stored(tool, arguments):
    tool.error("remember_fact", **arguments)
    assert tool("list_facts")["total"] == 0


def test_a_correction_leaves_no_trace_of_the_mistake(tool, recall):
    fact = tool("remember_fact", text="My cat is Mochi", subject="cat", relation="name", value="Mochi")
    tool("correct_fact", fact_id=fact["fact_id"], text="My cat is Miso")
    assert (recall("cat"), recall("Mochi")) == (["My cat is Miso"], [])


def test_undo_refuses_to_overwrite_a_later_change(phone, model, tool, recall):
    model.queue(call("remember_fact", text="My cat is <Mochi>"), "Noted.")
    [receipt] = phone.say("my cat is <Mochi>")
    assert "Remembered: My cat is <Mochi>" in receipt.text
    tool("correct_fact", fact_id=tool("list_facts")["facts"][0]["fact_id"], text="My cat is Miso")
    phone.press(receipt, "Undo")
    assert tool("list_facts")["facts"][0]["text"] == "My cat is Miso"


@pytest.mark.usefixtures("moved")
def test_the_graph_is_walked_both_ways_and_by_date(tool):
    for subject, relation, value in [("I", "sister", "Mei"), ("Tom", "wife", "mei"), ("Tom", "employer", "Siemens")]:
        tool("remember_fact", text=f"{subject} {relation} {value}", subject=subject, relation=relation, value=value)

    def reached(**options):
        return {edge["value"]: edge["hops"] for edge in tool("query_fact_graph", entity="我", **options)["relations"]}

    assert reached(hops=3) == {"Mei": 1, "York": 1, "mei": 2, "Siemens": 3}
    assert reached(hops=1) == {"Mei": 1, "York": 1}
    assert reached(on="2030-03-01") == {"Leeds": 1}


def test_standing_preferences_and_the_latest_facts_ride_in_the_prompt(phone, model, tool):
    tool("remember_fact", text="Give distances in kilometres", standing=True)
    for text in ("My shoe size is 39", *(f"Fact {n}" for n in range(MOST_FACTS)), "I am allergic to peanuts"):
        tool("remember_fact", text=text)
    phone.say("hello")
    world = model.requests[0]["messages"][-1]["content"]
    assert [word in world for word in ("kilometres", "peanuts", "shoe")] == [True, True, False]


def test_the_prompt_holds_no_fact_that_was_corrected_or_replaced(phone, model, tool):
    cat, home = (tool("remember_fact", text=text)["fact_id"] for text in ("My cat is Mochi", "I live in Leeds"))
    for fact_id in (cat, home):
        tool("promote_task_to_l2", task_id=fact_id)
    tool("correct_fact", fact_id=cat, text="My cat is Miso")
    tool("remember_fact", text="I live in York", replaces=home)
    phone.say("hello")
    prompt = as_text(model.requests[0])
    assert [word in prompt for word in ("Miso", "York", "Mochi", "Leeds")] == [True, True, False, False]


@pytest.mark.usefixtures("moved")
def test_a_month_with_no_year_means_the_latest_one(recall):
    assert recall("where did I live in January?")[0] == "I live in York"


def test_a_move_that_is_still_ahead_does_not_come_first(tool, recall):
    old = tool("remember_fact", text="I live in Leeds")
    tool("remember_fact", text="I live in York", since="2031-06-01", replaces=old["fact_id"])
    assert recall("where do I live?") == ["I live in Leeds", "I live in York"]
