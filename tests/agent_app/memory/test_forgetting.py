import pytest
from django.utils import timezone

from agent_app.memory.actions.forgetting import forget_mentions, forgettings_undoable, traces_left
from agent_app.memory.notices import notice_record
from agent_app.memory.search.index import index_rebuild
from agent_app.memory.working import WorkingMemory
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import current_user, user_database
from tests.agent_app.memory.helpers import as_text, said_long_ago
from tests.support.model import call


def remove_every_mention():
    receipt = forgettings_undoable().first()
    if mentions := traces_left(receipt, timezone.now()).mentions:
        forget_mentions(Action(timezone.now()), receipt, [mention.key for mention in mentions])


@pytest.fixture
def secret(phone, model, tool):
    """A fact that has spread through every layer. Returns its id."""
    said_long_ago("2030-04-02 Ann: I have been taking sertraline for a month")
    fact = call("remember_fact", text="I take sertraline", subject="I", relation="takes", value="sertraline")
    model.queue(fact, "Noted.")
    phone.say("They put me on sertraline")
    fact_id = tool("list_facts")["facts"][0]["fact_id"]
    tool("promote_task_to_l2", task_id=fact_id)
    tool("create_task_summary", summary="Ann saw the doctor. She started on sertraline.", tags=["sertraline"])
    tool("update_conversation_summary", summary="Ann is on Sertraline now. She plans a trip to Oslo.")
    tool("update_memory_plan", content="- Refill sertraline")
    tool("update_memory_plan", content="- Refill sertraline\n- Paint the shed")
    return fact_id


@pytest.mark.usefixtures("secret")
def test_choosing_every_mention_clears_every_layer_and_keeps_the_rest(phone, model, recall, tool):
    [page] = phone.say("/memory")
    assert "1. I take sertraline" in page.text
    [receipt] = phone.press(page, "Forget 1")
    [choice] = phone.press(receipt, "Choose what to remove")
    phone.press(choice, "Remove all of these")
    assert choice.text == "I find it in no other note."
    phone.say("hello")
    prompt = as_text(model.requests[-1])
    assert "sertraline" not in prompt.lower()
    assert "Oslo" in prompt
    assert "Paint the shed" in prompt
    assert (recall("sertraline"), recall("doctor")) == ([], ["Ann saw the doctor."])
    records = [tool(name) for name in ("query_l1_memory", "query_recent_events", "query_thinking_process")]
    assert "sertraline" not in as_text([*records, tool("read_memory_file", file="plan.md")])


def test_the_turn_that_asks_to_forget_is_forgotten_too(secret, phone, model, recall):
    model.queue(call("forget_fact", fact_id=secret), "I no longer know about the sertraline.")
    phone.say("forget about my pills")
    remove_every_mention()
    phone.say("hello")
    assert "sertraline" not in as_text(model.requests[-1])
    index_rebuild()
    assert recall("sertraline") == []


def test_forgetting_can_be_undone_at_first(secret, tool, recall):
    before = sorted(recall("sertraline")), WorkingMemory().load("plan.md")
    tool("forget_fact", fact_id=secret)
    remove_every_mention()
    tool("undo")
    tool("undo")
    assert (sorted(recall("sertraline")), WorkingMemory().load("plan.md")) == before


def test_forgetting_again_after_an_undo_leaves_nothing_in_the_prompt(secret, phone, model, tool):
    tool("forget_fact", fact_id=secret)
    tool("undo")
    tool("forget_fact", fact_id=secret)
    remove_every_mention()
    phone.say("hello")
    assert "sertraline" not in as_text(model.requests[-1]).lower()


def test_a_common_value_does_not_take_every_mention_with_it(clock, tool, recall):
    said_long_ago(
        *(f"2030-04-02 Ann: Rain in Leeds, day {n}" for n in range(40)), "2030-05-02 Ann: I live in Leeds now"
    )
    fact = tool("remember_fact", text="I live in Leeds", subject="I", relation="home", value="Leeds")
    tool("forget_fact", fact_id=fact["fact_id"])
    remove_every_mention()
    assert len(recall("live in Leeds", limit=50)) == 40


def test_after_a_day_neither_undo_nor_the_index_holds_a_copy(secret, phone, tool):
    tool("forget_fact", fact_id=secret)
    remove_every_mention()
    phone.wait(hours=25)
    assert "nothing to undo" in tool.error("undo")
    with user_database().cursor() as cursor:
        kept = [cursor.execute(f"SELECT * FROM {t}").fetchall() for t in ("memory_search_data", "agent_app_receipt")]
    assert "ertralin" not in str(kept)


def test_forgetting_one_allergy_keeps_the_other(clock, tool, recall):
    peanut = tool("remember_fact", text="我对花生过敏")
    tool("remember_fact", text="我对芒果过敏")
    tool("update_conversation_summary", summary="用户对花生过敏。用户对芒果过敏。")
    tool("forget_fact", fact_id=peanut["fact_id"])
    remove_every_mention()
    assert recall("过敏") == ["我对芒果过敏"]
    assert WorkingMemory().load("conversation.md") == "- 2031-03-03: 用户对芒果过敏。"


def test_a_second_tap_on_forget_changes_nothing(phone, tool):
    tool("remember_fact", text="I like plums")
    tool("remember_fact", text="I like figs")
    [page] = phone.say("/memory")
    forget = f"forget:{tool('list_facts')['facts'][0]['fact_id']}:1"
    phone.press(page, data=forget)
    phone.press(page, data=forget)
    assert tool("list_facts")["total"] == 1


def test_memory_pages_and_searches(phone, tool):
    for number in range(10):
        tool("remember_fact", text=f"Locker <{number}> & more")
    [page] = phone.say("/memory")
    phone.press(page, "▶")
    assert "10. Locker <0> & more" in page.text
    [found] = phone.say("/memory 7")
    assert found.text.startswith("1. Locker <7>")


def test_memory_shows_the_notes(phone, tool):
    tool("update_memory_plan", content="Run a <half> marathon")
    [page] = phone.say("/memory")
    phone.press(page, "Notes")
    assert page.text == "Plans\nRun a <half> marathon"


@pytest.mark.parametrize(
    ("fact", "repeat", "other"),
    [
        ({"text": "My locker code is 4471"}, "Ann opens it with 4471.", "Her locker is blue."),
        ({"text": "I am vegetarian", "value": "yes"}, "Ann is a vegetarian.", "Bo said yes."),
        ({"text": "I divorced in 2019"}, "Ann divorced in 2019.", "She graduated in 2019."),
        ({"text": "Art"}, "Ann studies art.", "She threw a party."),
    ],
)
def test_a_reworded_repeat_is_offered_and_a_look_alike_is_not(clock, tool, fact, repeat, other):
    tool("create_task_summary", summary=f"{repeat} {other}")
    tool("forget_fact", fact_id=tool("remember_fact", **fact)["fact_id"])
    remove_every_mention()
    assert [summary["text"] for summary in tool("query_l3_memory")["memories"]] == [other]


def test_the_nights_tidying_is_not_shown_a_briefing_that_repeats_it(secret, phone, model, tool):
    notice_record("Good morning! Is the sertraline helping?", now=timezone.now())
    phone.say("/new")
    phone.say("hello")
    tool("forget_fact", fact_id=secret)
    remove_every_mention()
    phone.wait(days=1)
    assert "You tidy" in as_text(model.requests[-1])
    assert "sertraline" not in as_text(model.requests[-1]).lower()


@pytest.mark.parametrize(
    ("text", "city", "other"),
    [("Lives in London", "London", "Training for the London Marathon."), ("住在伦敦", "伦敦", "在准备伦敦马拉松。")],
)
def test_forgetting_takes_only_the_fact_and_shows_the_rest(clock, tool, recall, text, city, other):
    said_long_ago(f"2030-04-02 Ann: {other}")
    tool("create_task_summary", summary=other, tags=[city])
    tool("promote_task_to_l2", task_id=tool("remember_fact", text=other)["fact_id"])
    tool("update_memory_context", content=f"- {other}")
    tool("update_memory_context", content=f"- {other}\n- {text}")
    fact = tool("remember_fact", text=text, subject="user", relation="home", value=city)
    kept = tool("forget_fact", fact_id=fact["fact_id"])["kept_but_may_hold_it"]
    assert kept == [
        f"{other} (context.md, Marked as important, summary, earlier version, conversation)",
        f"{text} (context.md)",
    ]
    assert WorkingMemory().load("context.md") == f"- {other}\n- {text}"
    assert recall(city) == [other] * 3
    assert Receipt.objects.filter(undo_step="revert_memory").count() == 5


def test_only_the_chosen_sentence_goes_and_a_stale_tap_removes_nothing(phone, tool):
    tool("update_memory_context", content="- Lives in London. Likes <tea>.\n- Training for the London Marathon.")
    tool("update_memory_context", content="- Lives in London.\n- Training for the London Marathon.")
    tool("remember_fact", text="Lives in London", value="London")
    [receipt] = phone.press(phone.say("/memory")[0], "Forget 1")
    assert "Remove any?\n• Lives in London. (context.md, earlier version)\n• Training" in receipt.text
    [choice] = phone.press(receipt, "Choose what to remove")
    [stale] = phone.press(receipt, "Choose what to remove")
    [removed] = phone.press(choice, "Remove 1")
    phone.press(stale, "Remove 1")
    phone.press(stale, "Remove all of these")
    assert WorkingMemory().load("context.md") == "- Training for the London Marathon."
    assert WorkingMemory().versions("context.md").get().text == "- Likes <tea>.\n- Training for the London Marathon."
    phone.press(removed, "Undo")
    assert WorkingMemory().load("context.md") == "- Lives in London.\n- Training for the London Marathon."


def test_a_message_that_says_only_the_fact_goes_with_it(clock, tool, recall):
    said_long_ago("2030-04-02 Ann: I live in London", "2030-05-02 Ann: My sister lives in London")
    tool("forget_fact", fact_id=tool("remember_fact", text="Lives in London")["fact_id"])
    assert recall("London") == ["My sister lives in London"]


def test_a_skill_that_may_hold_it_is_named_and_left_alone(clock, tool):
    file = current_user().folder / "skills" / "commute" / "SKILL.md"
    file.parent.mkdir(parents=True)
    file.write_text(text := "---\ndescription: Plan a commute\n---\nI live in London.")
    result = tool("forget_fact", fact_id=tool("remember_fact", text="Lives in London")["fact_id"])
    assert (result["kept_but_may_hold_it"], file.read_text()) == (["The skill commute"], text)
