from datetime import timedelta

import pytest
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django_q.models import Schedule

from agent_app.memory import compaction
from agent_app.memory.notices import notice_record
from agent_app.memory.recent_turns import MAX_TURNS, SUPERSEDED, recent_history
from agent_app.memory.working import WorkingMemory
from amaya_site.accounts.scope import user_database
from tests.agent_app.memory.helpers import as_text, talked, tool_names
from tests.support.model import call, error


@pytest.fixture
def long_talk(phone):
    talked("the spare key is under the flowerpot", *(f"chatter {number}" for number in range(MAX_TURNS - 1)))


@pytest.mark.usefixtures("long_talk")
def test_old_turns_give_way_to_the_models_summary_and_stay_searchable(phone, model, recall):
    model.queue("Hi.", call("update_conversation_summary", summary="Ann hid a key."))
    assert [message.text for message in phone.say("hello")] == ["Hi."]
    assert tool_names(model.requests[1]) == ["update_conversation_summary"]
    assert "flowerpot" in as_text(model.requests[1])
    phone.say("hello again")
    assert len(model.requests) == 3
    assert model.requests[2]["messages"][0]["content"].endswith("Ann hid a key.")
    assert "flowerpot" not in as_text(model.requests[2])
    assert recall("spare key")[0] == "the spare key is under the flowerpot"


@pytest.mark.usefixtures("long_talk")
@pytest.mark.parametrize(
    "failure",
    ["No tool.", error(400), call("update_conversation_summary", summary=" "), call("remember_fact", text="planted")],
)
def test_code_compacts_when_the_model_does_not(phone, model, tool, failure):
    model.queue("Hi.", failure)
    phone.say("hello")
    assert "the spare key is under the flowerpot" in WorkingMemory().load("conversation.md")
    stats = tool("get_memory_stats")
    assert (stats["l1_turns"]["used"], stats["current_facts"]) == (MAX_TURNS // 2, 0)


def test_a_few_long_turns_are_compacted_too(phone, model, tool):
    talked(*["很长的话" * 500] * 5)
    phone.say("hello")
    assert tool("get_memory_stats")["l1_turns"]["used"] == 2


def test_turns_that_aged_out_are_summarised_when_the_user_returns(phone, model):
    talked("the boiler is leaking", ago=timedelta(days=9))
    assert compaction.next_due(timezone.now()) is None
    phone.say("hello")
    assert "boiler" in WorkingMemory().load("conversation.md")


def test_neither_a_short_chat_nor_reminders_start_a_compaction(phone, model):
    for number in range(MAX_TURNS + 5):
        notice_record(f"Reminder {number}", now=timezone.now())
    phone.say("hello")
    assert len(model.requests) == 1
    assert not Schedule.objects.filter(name__startswith="compaction").exists()


@pytest.mark.usefixtures("long_talk")
def test_a_fact_forgotten_during_a_compaction_is_not_written_back(phone, model, tool, monkeypatch):
    fact = tool("remember_fact", text="The spare key is under the flowerpot")
    ask = compaction.gateway.ask

    def forget_meanwhile(request):
        if request.purpose == "memory" and tool("list_facts")["total"]:
            tool("forget_fact", fact_id=fact["fact_id"])
        return ask(request)

    monkeypatch.setattr(compaction.gateway, "ask", forget_meanwhile)
    model.queue("Hi.", call("update_conversation_summary", summary="The key is under the flowerpot."))
    phone.say("hello")
    assert "flowerpot" not in WorkingMemory().load("conversation.md")


def test_only_the_newest_output_of_a_read_only_tool_is_kept(phone, model):
    for title in ("Buy figs", "Buy plums"):
        model.queue([call("create_task", title=title), call("list_tasks")], "Here.")
        phone.say(f"add {title}, and show my tasks")
    phone.say("thanks")
    outputs = [message["content"] for message in model.requests[-1]["messages"] if message["role"] == "tool"]
    assert [output == SUPERSEDED for output in outputs] == [False, True, False, False]
    assert not model.rejected


def test_a_turn_too_long_for_the_prompt_is_cut_rather_than_dropped(clock, user):
    talked("长" * 20_000)
    asked, answered = recent_history(timezone.now(), max_bytes=5000)
    assert len(asked.content.encode()) < 5000
    assert answered.content == "Noted."


def test_what_runs_at_every_message_reads_only_the_turns_in_the_prompt(clock, user):
    talked("hello")
    with CaptureQueriesContext(user_database()) as captured:
        recent_history(timezone.now())
        compaction.next_due(timezone.now())
    with user_database().cursor() as cursor:
        plans = [str(cursor.execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall()) for query in captured]
    assert plans
    assert [plan for plan in plans if "SCAN" in plan or "in_prompt=?" not in plan] == []
