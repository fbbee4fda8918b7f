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
