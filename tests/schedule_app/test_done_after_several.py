"""A typed "done" never leaves a dose open in silence, and never ticks off one that was not meant."""

import pytest

from tests.schedule_app.living import outcomes, until


@pytest.fixture
def rung(phone, tool):
    for title in ("Aspirin", "Statin", "Warfarin"):
        tool("create_task", title=title, remind_at=["2031-03-03T11:00"], recurrence_rule="FREQ=DAILY", priority="low")
    until(phone, "2031-03-03 11:01")


def done(tool):
    return sorted(line.split()[2] for line in outcomes(tool) if line.endswith("done"))


@pytest.mark.parametrize("words", [["done"], ["/today", "吃了"]])
def test_it_asks_which(phone, tool, rung, words):
    question = [phone.say(word) for word in words][-1][-1]
    assert (len(question.buttons), done(tool)) == (5, [])
    phone.press(question, "Statin")
    assert (len(question.buttons), done(tool)) == (4, ["Statin"])


def test_all_done_leaves_a_dose_that_rang_after_the_question(phone, tool):
    for title, at in [("Aspirin", "11:00:00"), ("Statin", "11:00:00"), ("Zinc", "11:00:40")]:
        tool("create_task", title=title, remind_at=f"2031-03-03T{at}", priority="low")
    until(phone, "2031-03-03 11:00:10")
    question = phone.say("done")[-1]
    phone.wait(seconds=40)
    assert phone.reminders("Zinc")
    phone.press(question, "All done")
    assert done(tool) == ["Aspirin", "Statin"]


@pytest.mark.parametrize("words", [["took them all"], ["都吃了"], ["done", "all done"]])
def test_words_that_mean_all_finish_all(phone, tool, rung, words):
    for word in words:
        phone.say(word)
    assert done(tool) == ["Aspirin", "Statin", "Warfarin"]


def test_a_reply_finishes_only_its_own(phone, tool, rung):
    phone.say("done", reply_to=phone.reminders("Aspirin")[0])
    assert done(tool) == ["Aspirin"]


def test_one_that_was_snoozed_is_not_in_question(phone, tool, rung):
    for title in ("Aspirin", "Statin"):
        phone.say("snooze 30 minutes", reply_to=phone.reminders(title)[0])
    phone.say("done")
    assert done(tool) == ["Warfarin"]
