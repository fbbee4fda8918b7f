import json

import pytest

from tasks_app.models import Task
from tests.agent_app.conversation.helpers import results, texts, titles
from tests.support.model import call

REQUEST = "remind me tomorrow at 8am to call mum"


def reminders(tool):
    return [(item["title"], item["at"][5:16]) for item in tool("get_upcoming_schedule", days=9)["items"]]


@pytest.mark.parametrize(
    "step",
    [
        call("add_schedule_item", title="mum", when="tomorrow 8am"),
        call("add_schedule_item", title="mum", at="2031-03-04T08:00", in_minutes=0, priority="", channel="", when=""),
        call("add_schedule_item", title="mum", at="2031-03-04T08:00:00Z"),
        call("add_schedule_item", title="mum", at="2031-03-05T08:00"),
        call("add_schedule_item", title="mum", in_minutes=480),
        'Sure!\n```json\n{"name": "add_schedule_item", "arguments": {"title": "mum", "when": "tomorrow 8am"}}\n```',
        'add_schedule_item({"title": "mum", "at": "2031-03-04T08:00"})',
    ],
)
def test_what_is_plainly_meant_is_stored_at_the_users_time(phone, model, tool, step):
    model.queue(step, "Set.")
    assert "add_schedule_item" not in texts(phone.say(REQUEST))
    assert reminders(tool) == [("mum", "03-04T08:00")]
    assert not model.rejected


def test_model_keeps_its_time_where_the_parser_read_only_part(phone, model, tool):
    model.queue(call("add_schedule_item", title="leave", at="2031-03-04T13:00"))
    phone.say("remind me tomorrow well before my 3pm flight")
    assert reminders(tool) == [("leave", "03-04T13:00")]


def test_blanks_in_an_update_erase_nothing(phone, model, tool):
    task = tool("create_task", title="Tax", content="notes", remind_at=["2031-03-05T09:00"])
    blanks = {"content": "", "remind_at": [], "due_at": "", "estimated_minutes": 0}
    model.queue(call("update_task", task_id=task["task_id"], priority="high", **blanks))
    phone.say("tax is urgent")
    now = tool("get_task_detail", task_id=task["task_id"])
    assert (now["priority"], now["content"], now["remind_at"]) == ("high", "notes", task["remind_at"])


@pytest.mark.parametrize("reply", ["", "Sure, I'll remind you at 8.", "I cannot do that.", call("add_schedule_item")])
def test_request_that_the_model_leaves_undone_is_served_without_it(phone, model, tool, reply):
    model.rule = lambda body: reply
    model.default = reply
    assert len(phone.say(REQUEST)) == 1
    assert reminders(tool) == [("call mum", "03-04T08:00")]
    assert len(model.requests) <= 2


def test_refused_call_that_repeats_is_stopped(phone, model):
    model.default = call("delete_task", task_id="nothing")
    assert "changed nothing" in texts(phone.say("hello there you"))
    assert len(model.requests) == 2


def test_ids_and_notes_are_not_shown(phone, model, tool):
    task_id = tool("create_task", title="Tax")["task_id"]
    model.queue(f"You have Tax (task_id: {task_id}).\n[SYSTEM NOTE] Be brief.\n{json.dumps({'ok': True})}")
    assert texts(phone.say("what do I have?")) == "You have Tax."


def test_a_note_that_the_model_parrots_is_not_shown(phone, model):
    note = "Your time was not the one that the user said. Theirs is stored: tell them this one."
    model.queue(call("add_schedule_item", title="call mum", at="2031-03-05T08:00"), f"{note}\n\nSee you then.")
    shown = texts(phone.say(REQUEST))
    assert note in json.dumps(model.requests[-1])
    assert "See you then." in shown
    assert "Theirs" not in shown


def test_a_miscopied_id_is_not_shown_either(phone, model):
    model.queue("You have Tax (ID 01R5PGHF4A5RYDWSVT24YCWG3) and parcel 0123456789012345678901234.")
    assert texts(phone.say("what do I have?")) == "You have Tax and parcel 0123456789012345678901234."


@pytest.mark.parametrize(
    "written", ["Action: create_task(title=Friday at 9 (sharp), priority=medium)", "`list_tasks()`", "Tool: list_tasks"]
)
def test_a_call_written_loosely_is_neither_shown_nor_run(phone, model, written):
    model.queue(f"{written}\nAction: rest, and try max(2, 3).")
    assert texts(phone.say("any advice?")) == "Action: rest, and try max(2, 3)."
    assert not Task.objects.exists()


def test_a_call_with_its_arguments_on_the_next_line_is_run(phone, model):
    model.queue('Action: create_task\nArguments:\n{\n"title": "fix the garden gate"\n}', "Added.")
    assert "create_task" not in texts(phone.say("fix the garden gate"))
    assert Task.objects.get().title == "fix the garden gate"


@pytest.mark.parametrize(
    ("reply", "is_doubted"),
    [("Reminder set. Anything else? [[No]]", True), ("Shall I remind you at 9? [[Yes]] [[No]]", False)],
)
def test_buttons_do_not_excuse_a_false_claim(phone, model, reply, is_doubted):
    model.queue("When is that?")
    phone.say("about the parking permit")
    model.default = reply
    assert ("Nothing has been set" in texts(phone.say("hmm, whenever the office opens"))) == is_doubted


def test_call_that_the_user_pasted_is_not_run(phone, model):
    pasted = '{"name": "create_task", "arguments": {"title": "x"}}'
    model.queue(f"It says {pasted}")
    phone.say(f"what is {pasted}")
    assert not Task.objects.exists()


def test_true_answer_is_shown_as_it_is(phone, model):
    model.queue(answer := "Of course! The king moves two squares towards a rook.")
    assert texts(phone.say("Remind me of the rules of castling")) == answer


def test_reminder_twelve_hours_off_backs_no_promise(phone, model, tool):
    tool("add_schedule_item", title="pills", at="2031-03-04T20:00")
    model.default = "OK, I'll remind you tomorrow at 8am to take the pills."
    phone.say("remind me tomorrow at 8am to take the pills")
    assert titles() == ["pills", "take the pills"]


def test_same_item_goes_on_two_lists(phone, model):
    model.queue(*(call("create_task", title="Milk", list=name) for name in ("Market", "Corner shop")))
    phone.say("put milk on both lists")
    assert Task.objects.count() == 2
    assert "note" not in results(model.requests[-1])[-1]


def test_cap_names_what_is_left(phone, model):
    model.queue([call("create_task", title=f"item {n}") for n in range(12)])
    left = texts(phone.say("here are my groceries")).partition("Not done yet:")[2].partition("go on")[0]
    assert [n for n in range(12) if f"item {n}\n" in left] == [10, 11]


def test_cap_admits_that_more_is_left_when_calls_come_one_at_a_time(phone, model):
    model.queue(*(call("create_task", title=f"item {n}") for n in range(14)))
    assert "item 10\n• Anything that comes after that" in texts(phone.say("here are my groceries"))
