"""The clock starts on Monday 2031-03-03 at 10:00."""

import pytest

from tasks_app.models import Task, TaskOccurrence
from tests.agent_app.proactive.test_conversations import ALL_AUTOMATIC, sent, unasked, wait_until
from tests.tasks_app.helpers import make


@pytest.fixture(autouse=True)
def started(phone):
    phone.say("/start")


def daily(tool, title="Pills", at="03T19:00", rule="FREQ=DAILY"):
    tool("create_task", title=title, remind_at=[f"2031-03-{at}"], recurrence_rule=rule)


def last(phone):
    return unasked(phone)[-1]


def test_a_miss_is_in_the_next_review_greeting_and_nudge_with_no_model(phone, tool, model):
    tool("update_settings", morning_time="08:00", nudge_time="17:00", evening_time="21:00")
    daily(tool)
    wait_until(phone, "04 18:00")
    assert sent(phone) == ["03 21:00 evening", "04 08:00 morning", "04 17:00 nudge"]
    for message, day in zip(unasked(phone), ["today", "yesterday", "yesterday"], strict=True):
        assert f"“Pills” was missed {day}, Mon 2031-03-03 19:00" in message.text
    assert unasked(phone)[0].text.startswith("Here is how today went.")


def test_a_tap_answers_one_miss_and_the_message_follows_it_and_its_undo(phone, tool):
    tool("update_settings", evening_time="21:00")
    daily(tool, rule="FREQ=DAILY;BYHOUR=12,19", at="03T12:00")
    tool("add_schedule_item", title="Bank <b>", in_minutes=5)
    wait_until(phone, "03 21:01")
    assert "“Pills” was missed 2 times, most recently today, Mon 2031-03-03 19:00" in last(phone).text
    stale = last(phone).buttons["☑️ I did it · Pills"]
    phone.press(last(phone), "I did it · Pills")
    assert "“Pills” was missed today, Mon 2031-03-03 12:00" in last(phone).text
    assert stale not in last(phone).buttons.values()
    [receipt] = phone.press(last(phone), "Skip · Bank")
    assert "• Bank <b> · today, Mon 2031-03-03 10:05 · Skipped" in last(phone).text
    phone.press(receipt, "Undo")
    assert "“Bank <b>” was missed" in last(phone).text
    assert "Skip · Bank <b>" in last(phone).buttons
    assert list(TaskOccurrence.objects.order_by("key").values_list("status", flat=True))[:2] == ["missed", "done"]


@pytest.mark.parametrize("rule", ["", "FREQ=DAILY"])
def test_a_miss_is_raised_in_chinese(phone, tool, rule):
    tool("update_settings", evening_time="21:00", language="zh-hans")
    daily(tool, "吃药", rule=rule)
    wait_until(phone, "03 21:01")
    assert "“吃药”错过了，原定今天 2031-03-03（周一）19:00。" in last(phone).text
    phone.press(last(phone), "我做了")
    assert "错过" not in last(phone).text


def test_someone_who_never_answers_hears_of_each_days_miss_once(phone, tool):
    tool("update_settings", **ALL_AUTOMATIC)
    daily(tool)
    wait_until(phone, "15 23:00")
    assert sent(phone)[-5:] == [f"{day} 21:00 evening" for day in range(11, 16)]
    assert sum("stop checking in" in message.text for message in unasked(phone)) == 1


@pytest.mark.parametrize("is_plain", [True, False])
def test_a_new_miss_wakes_amaya_after_it_has_given_up(phone, tool, is_plain):
    tool("update_settings", evening_time="21:00")
    if is_plain:
        tool("add_schedule_item", title="Injection", in_minutes=40 * 24 * 60)
    else:
        tool("create_task", title="Injection", remind_at=["2031-04-12T10:00"])
    phone.wait(days=39)
    before = len(sent(phone))
    phone.wait(days=4)
    assert sent(phone)[before:] == ["12 21:00 evening"]
    assert "“Injection” was missed" in last(phone).text


def test_with_all_three_off_nothing_is_raised(phone, tool):
    tool("update_settings", follow_up_time="14:00")
    daily(tool)
    phone.wait(days=2)
    assert sent(phone) == []


def test_the_review_counts_routines_and_plain_reminders_as_done(phone, tool):
    tool("update_settings", evening_time="21:00")
    daily(tool, at="03T11:00")
    tool("add_schedule_item", title="Bank", in_minutes=5)
    for when in ("03 10:06", "03 11:01"):
        wait_until(phone, when)
        phone.say("done")
    wait_until(phone, "03 21:01")
    assert "Done today\n☑️ Bank\n☑️ Pills\n" in last(phone).text


def test_an_overdue_occurrence_stays_until_it_is_answered(phone, tool):
    tool("update_settings", morning_time="08:00", evening_time="21:00")
    make("Timesheet", due="2031-02-24", recurrence_rule="FREQ=WEEKLY")
    wait_until(phone, "04 21:01")
    assert all("Overdue\n• “Timesheet” was due yesterday." in one.text for one in unasked(phone)[-2:])
    phone.press(last(phone), "Done")
    assert (TaskOccurrence.objects.get(status="done").key, Task.objects.get().status) == ("2031-03-03", "todo")


def test_a_dense_series_takes_one_line(phone, tool):
    tool("update_settings", evening_time="10:30")
    daily(tool, "Sip", at="04T00:00", rule="FREQ=MINUTELY;INTERVAL=10")
    make("Dentist", start="2031-03-04T15:00")
    wait_until(phone, "03 10:31")
    assert last(phone).text.splitlines()[-2:] == ["⏰ 00:00 Sip · repeats through the day", "📅 15:00 Dentist"]


def test_tasks_that_cannot_be_expanded_hide_no_miss(phone, tool):
    tool("update_settings", morning_time="08:00", follow_up_time="14:00", nudge_time="17:00", evening_time="21:00")
    daily(tool)
    daily(tool, "Bad dose", at="03T11:00")
    make("Bad series", due="2031-03-03T11:00", recurrence_rule="FREQ=DAILY")
    make("Bad deadline", due="2031-03-03")
    make("Bad event", start="2031-03-04")
    wait_until(phone, "03 12:00")
    Task.objects.filter(title__startswith="Bad").update(timezone="Mars/Olympus", is_zone_pinned=True)
    wait_until(phone, "03 22:00")
    phone.say("/help")  # Or the messages would thin out.
    wait_until(phone, "04 18:00")
    assert sum("“Pills” was missed" in message.text for message in unasked(phone)) == 3
    assert "“Bad dose” was missed" in unasked(phone)[0].text


@pytest.mark.parametrize(("answer", "outcome"), [("I did it", "done"), ("Skip", "skipped")])
def test_the_last_dose_of_a_course_does_not_hide_the_miss_before_it(phone, tool, answer, outcome):
    tool("update_settings", evening_time="21:00")
    daily(tool, rule="FREQ=DAILY;BYHOUR=12,19;COUNT=2", at="03T12:00")
    wait_until(phone, "03 19:01")
    phone.say("done")
    wait_until(phone, "03 21:01")
    assert "“Pills” was missed today, Mon 2031-03-03 12:00" in last(phone).text
    phone.press(last(phone), answer)
    assert [one["outcome"] for one in tool("get_history")["occurrences"]] == [outcome, "done"]
    assert Task.objects.get().status == "done"
