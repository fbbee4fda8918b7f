import re

import pytest
from django.utils import timezone

from agent_app.actions.receipts import receipts_undoable
from agent_app.memory.models import Fact, Highlight, Summary, Tidying
from agent_app.memory.search.recall import memory_search
from agent_app.memory.working import WorkingMemory
from agent_app.models import Receipt
from tests.support.model import call

PLAN = "memory-files/?file=plan.md"


def recalled(query):
    return [memory.text for memory in memory_search(query, now=timezone.now())]


def undo_latest(console):
    return console.post("changes/", receipt=receipts_undoable().first().pk)


@pytest.fixture
def written_by_model(tool):
    fact_id = tool("remember_fact", text="Plays the cello")["fact_id"]
    tool("promote_task_to_l2", task_id=fact_id)
    tool("create_task_summary", summary="Went to Oslo")


def test_each_change_to_a_fact_offers_undo(console):
    assert "You can take this back" in console.submit("memory/fact/add/", text="Allergic to peanuts")
    fact = Fact.objects.get()
    assert "You can take this back" in console.submit(fact, text="Allergic to walnuts")
    assert "You can take this back" in console.press(fact, "retire")
    assert "Corrected: Allergic to walnuts" in console.read("changes/")
    undo_latest(console)
    assert Fact.objects.get().valid_until_utc is None
    undo_latest(console)
    assert (recalled("peanuts"), recalled("walnuts")) == (["Allergic to peanuts"], [])
    undo_latest(console)
    assert not Fact.objects.exists()


def test_forgetting_leaves_no_copy_in_the_receipts_of_earlier_edits(console, tool):
    console.submit("memory/fact/add/", text="Allergic to peanuts")
    fact = Fact.objects.get()
    tool("promote_task_to_l2", task_id=fact.pk)
    console.submit(Highlight.objects.get(), text="No peanuts")
    console.submit(fact, text="Allergic to walnuts")
    console.post(f"memory/fact/{fact.pk}/delete/", post="yes")
    assert "peanuts" not in str(list(Receipt.objects.values()))


@pytest.mark.usefixtures("written_by_model")
@pytest.mark.parametrize("kind", [Summary, Highlight])
def test_what_the_model_wrote_is_corrected_and_deleted_with_undo(console, kind):
    row = kind.objects.get()
    console.submit(row, text="Went to\r\n# Bergen")
    assert kind.objects.get().text == "Went to # Bergen"
    assert "You can take this back" in console.post(console.url(row).replace("change", "delete"), post="yes")
    assert not kind.objects.exists()
    undo_latest(console)
    undo_latest(console)
    assert kind.objects.get().text == row.text
    assert (recalled("Oslo"), recalled("Bergen")) == (["Went to Oslo"], [])


@pytest.mark.usefixtures("written_by_model")
@pytest.mark.parametrize(("kind", "most"), [(Summary, 2000), (Highlight, 200)])
def test_a_correction_has_the_limits_that_the_model_has(console, kind, most):
    row = kind.objects.get()
    assert f"the most is {most}" in console.submit(row, text="x" * (most + 1))
    assert kind.objects.get().text == row.text


def test_saving_and_restoring_a_file_have_receipts_in_the_users_language(console, tool):
    tool("update_settings", language="zh-hans")
    WorkingMemory().save("plan.md", "Learn the piano")
    console.submit(PLAN, text="Learn the cello")
    console.submit(PLAN, restore=WorkingMemory().versions("plan.md").get().pk)
    assert "Noted in" not in receipts_undoable().first().html
    undo_latest(console)
    assert WorkingMemory().load("plan.md") == "Learn the cello"
    undo_latest(console)
    assert WorkingMemory().load("plan.md") == "Learn the piano"


def test_a_fact_is_added_corrected_and_forgotten_in_the_index_too(console):
    console.submit("memory/fact/add/", text="Allergic to peanuts")
    fact = Fact.objects.get()
    console.submit(fact, text="Allergic to walnuts")
    assert recalled("walnuts") == ["Allergic to walnuts"]
    assert "No longer true" in console.press(fact, "retire")
    console.post(f"memory/fact/{fact.pk}/delete/", post="yes")
    assert recalled("walnuts") == []


def test_forgetting_warns_then_asks_about_notes_and_can_be_undone(console):
    notes = "Lives in London.\nTraining for the <London> Marathon."
    WorkingMemory().save("context.md", notes)
    console.submit("memory/fact/add/", text="Lives in London", value="London")
    delete = f"memory/fact/{Fact.objects.get().pk}/delete/"
    assert "You can undo this for a day" in console.read(delete)
    assert "Undo, or see which notes" in console.post(delete, post="yes")
    assert (Fact.objects.count(), WorkingMemory().load("context.md")) == (0, notes)
    assert "Training for the <London> Marathon. (context.md)" in console.read("forgotten/")
    receipt, first, _ = re.findall(r'name="(?:receipt|mention)" value="(\w+)"', console.get("forgotten/").text)
    assert "Tick the notes" in console.post("forgotten/", receipt=receipt)
    console.post("forgotten/", receipt=receipt, mention=first)
    assert WorkingMemory().load("context.md") == "Training for the <London> Marathon."
    console.post("forgotten/", receipt=receipt, undo="yes")
    assert recalled("London") == ["Lives in London"]
    assert "was taken back" in console.post("forgotten/", receipt=receipt, undo="yes")


def test_a_tidying_that_is_only_partly_taken_back_says_so(console, phone, model, tool):
    fact_id = tool("remember_fact", text="I am in Oslo this week")["fact_id"]
    phone.say("I am back from Oslo")
    model.queue([call("retire_fact", fact_id=fact_id), call("update_memory_plan", content="Rest")], "done")
    phone.wait(days=1)
    tool("update_memory_plan", content="Run a marathon")
    page = console.press(Tidying.objects.get(), "undo")
    assert "Taken back, except for what has changed since" in page
    assert "1 done" not in page


def test_a_memory_file_is_edited_and_an_earlier_version_brought_back(console):
    WorkingMemory().save("plan.md", "Learn the piano")
    console.submit(PLAN, text="Learn the cello\r\nSlowly")
    assert WorkingMemory().load("plan.md") == "Learn the cello\nSlowly"
    console.submit(PLAN, restore=WorkingMemory().versions("plan.md").get().pk)
    assert WorkingMemory().load("plan.md") == "Learn the piano"


def test_a_file_that_is_too_long_is_refused_with_the_text_still_there(console):
    page = console.submit(PLAN, text="word " * 1000)
    assert "Write a shorter version" in page
    assert "word word" in page


def test_what_amaya_wrote_meanwhile_is_not_replaced_unawares(console):
    form = console.form(PLAN)
    WorkingMemory().save("plan.md", "Written by Amaya")
    assert "has changed since you opened it" in console.post(PLAN, **form | {"text": "Mine"})
    assert WorkingMemory().load("plan.md") == "Written by Amaya"


def test_only_the_three_files_can_be_opened(console):
    assert console.get("memory-files/?file=notes.md").status_code == 404


def test_a_conversation_shows_its_tool_calls_and_can_be_searched(console, phone, model):
    model.queue(call("add_schedule_item", title="Stretch", in_minutes=5), "Will do.")
    phone.say("nudge me to <stretch> soon")
    page = console.read("conversation/")
    story = ["nudge me to <stretch> soon", "add_schedule_item", '"in_minutes": 5', '"ok": true', "Will do."]
    assert sorted(story, key=page.index) == story
    assert "Will do." not in console.read("conversation/?q=nudge")
    assert "Reminder · Added Stretch In chat" in console.read("events/event/?q=stretch")
