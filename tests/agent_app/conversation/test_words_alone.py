"""Making, listing, changing, finishing and undoing in words, with no model."""

import pytest

from benchmarks.chat import case_from, cases, furnish, play
from tasks_app.models import Task

# The benchmark has many more. These are kinds that it lacks, and words that must change nothing.
MORE = [
    "remind me to email the landlord >> 3pm >> make it 5pm >> undo >> 取消 landlord 的提醒 =>",
    "I need a reminder to defrost the chicken >> in 2 hours => chicken 03-03T12:00",
    "/remind call the vet >> tomorrow 9am => vet 03-04T09:00",
    "remind me to call the vet >> how are you >> 3pm =>",
    "remind me at 4pm to buy flowers >> edit: lovely weather => flowers 03-03T16:00",
    "remind me at 4pm to buy flowers >> edit: remind me at 5pm to buy flowers >> edit: remind me at 6pm to buy roses"
    " => roses 03-03T18:00",
    "remind me at 4pm to cancel the gym => cancel gym 03-03T16:00",
    "remind me to move the dentist tomorrow at 9am => move dentist 03-04T09:00",
    "明天上午九点提醒我取消看牙医 => 取消 03-04T09:00",
    "remind me at 4pm to post it >> add sweep up >> reply: done => post 03-03T16:00; sweep done",
    "add sweep up >> undo >> delete it =>",
    "add sweep up >> thanks >> never mind => sweep",
    "buy nails\nbuy glue >> undo =>",
    "milk\ncheese >> yes => milk; cheese",
    "Buy milk >> no >> yes =>",
    "Buy milk >> tomorrow 5pm => milk 03-04T17:00",
    "cancel tomorrow's plants => plants skipped:03-04",
    "stop reminding me about the dentist => says dentist",
    "move stamps to the shopping list => stamps #shopping",
    "make the bins every Friday at 8pm => bins 03-07T20:00 weekly",
    "remind me to stretch at 2pm and to rest at 4pm => stretch 03-03T14:00; rest 03-03T16:00",
    "tomorrow at 3pm remind me to do the washing and drying => washing drying 03-04T15:00",
    "move the dentist to the moon at some point =>",
    "change the dentist to sometime later =>",
    "牙医改成过几天 =>",
    "cancel the party tomorrow =>",
    "the tax return is nearly done =>",
    "报税还没完成 =>",
    "when is the dentist? => says 15:00",
    "/today tomorrow => says plumber",
    "/reminders plumber => says plumber",
    "/edit stamps to buy envelopes => envelopes",
    "cancel the dentist reminder => says dentist",
    "make eggs tomorrow =>",
    "Mum called =>",
    "/tasks >> done 1 >> done 2 => dentist done; tax done",
    "/tasks >> how are you >> done 1 =>",
    "cancel the dentist and the unicorn =>",
    "/done call >> tap: Mum => mum done",
]


CASES = [case_from(line, "en" if line[0].isascii() else "zh") for line in MORE]
CASES += [case for case in cases() if case.part in ("tuning", "more")][9::25]


@pytest.mark.parametrize("case", CASES, ids=lambda case: " >> ".join(case.turns)[:60])
def test_a_request_stores_what_it_asks_for(phone, case):
    verdict, changed = play(case, phone)
    assert verdict == "right", (changed, phone.messages[-1].text)


def test_a_choice_is_made_once(phone):
    furnish("en")
    [question] = phone.say("cancel the call")
    data = next(data for label, data in question.buttons.items() if "Mum" in label)
    phone.press(question, data=data)
    assert not phone.press(question, data=data)
    assert phone.flash == "You have already answered that."


def test_a_list_is_ticked_off_in_place(phone):
    furnish("en")
    [listing] = phone.say("/tasks shopping")
    assert "Dentist" not in listing.text
    phone.press(listing, "Eggs")
    assert not Task.objects.get(title="Eggs").is_open
    assert "Bread" in listing.text
    assert "Eggs" not in listing.text
    assert "Dentist" not in listing.text


def test_tasks_lead_with_what_is_overdue_or_due_soon(phone, tool):
    tool("create_task", title="Gala", start_at="2031-04-20T19:00", priority="high")
    tool("create_task", title="Essay", due_at="2031-03-04", priority="low")
    tool("create_task", title="Fine", due_at="2031-03-01", priority="low")
    [listing] = phone.say("/tasks")
    assert listing.text.index("Fine") < listing.text.index("Essay") < listing.text.index("Gala")


def test_skip_in_reply_to_a_ring_skips_that_day(phone):
    furnish("en")
    phone.wait(hours=9, minutes=1)
    phone.say("skip", reply_to=phone.reminders("plants")[-1])
    [skipped] = Task.objects.get(title="Water the plants").exceptions.exclude(status="todo")
    assert skipped.key.startswith("2031-03-03")


def listed():
    return [(task.task_list.name, task.title) for task in Task.objects.order_by("pk")]


@pytest.mark.parametrize("text", ["露营清单：\n帐篷\n炉子", "加到露营清单：\n帐篷\n炉子", "露营清单：帐篷\n炉子"])
def test_lines_for_a_new_list_are_a_task_each(phone, text):
    phone.say(text)
    assert listed() == [("露营", "帐篷"), ("露营", "炉子")]


def test_a_checklists_title_is_its_list_and_what_is_ticked_is_left_out(phone):
    tasks = [{"id": 1, "text": "Tent"}, {"id": 2, "text": "Stove", "completion_date": 1930000000}]
    [offer] = phone.say(checklist={"title": "Camping", "tasks": tasks})
    phone.press(offer, "Add")
    assert not phone.say(checklist_tasks_done={"marked_as_done_task_ids": [1]})
    assert "ticked off already" in phone.say("- [x] stamps\n- [x] glue")[0].text
    assert listed() == [("Camping", "Tent")]


@pytest.mark.parametrize("text", ["I'm driving now. Remind me to call Tom", "我现在在开会，提醒我给老王打电话"])
def test_being_busy_now_is_no_reason_to_ring_now(phone, text):
    [question] = phone.say(text)
    assert not question.buttons
    assert not phone.reminders()


@pytest.fixture
def days_tasks(phone, tool):
    tool("create_tasks", titles=[f"Chore {letter}" for letter in "abcdefghijklmnopqrstuv"], due_at="2031-03-04")


def test_all_done_finishes_every_task_of_the_days_message(phone, days_tasks):
    phone.wait(hours=23, minutes=1)
    assert phone.say("all done")
    assert not Task.objects.filter(status="todo").exists()


def test_done_after_the_days_message_asks_which(phone, days_tasks):
    phone.wait(hours=23, minutes=1)
    [question] = phone.say("done")
    phone.press(question, "Chore b")
    assert Task.objects.get(status="done").title == "Chore b"


def test_took_them_is_about_the_dose_and_not_the_days_tasks(phone, tool, days_tasks):
    phone.say("remind me every day at 8:58am to take my pills")
    phone.wait(hours=23, minutes=1)
    [receipt] = phone.say("took them")
    assert "take my pills" in receipt.text
    assert not Task.objects.filter(status="done").exists()
