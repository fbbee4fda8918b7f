"""No model is set up, and it is 10:00 on Monday 3 March 2031."""

import pytest
from django.utils import timezone

from schedule_app.reminders.selectors import reminders_open
from tasks_app.models import Task, TaskKind


@pytest.fixture
def reminder(phone):
    phone.say("remind me in 5 minutes to feed the cat")
    [message] = phone.wait(minutes=5)
    return message


def pending():
    return [(item.title, f"{timezone.localtime(item.due_at):%m-%d %H:%M}") for item in reminders_open()]


@pytest.mark.parametrize(
    ("words", "kind", "title", "rule"),
    [
        ("明天下午三点有个会议", TaskKind.EVENT, "会议", ""),
        ("下周五之前要完成项目报告", TaskKind.DUE, "完成项目报告", ""),
        ("每天八点提醒我吃药", TaskKind.REMINDER, "吃药", "FREQ=DAILY"),
    ],
)
def test_a_sentence_becomes_the_kind_of_task_that_it_describes(phone, words, kind, title, rule):
    phone.say(words)
    task = Task.objects.get()
    assert (task.kind, task.title, task.recurrence_rule) == (kind, title, rule)


@pytest.mark.parametrize(
    ("words", "title", "at"),
    [
        ("20分钟后关火", "关火", "03-03 10:20"),
        ("in 20 minutes check the oven", "check the oven", "03-03 10:20"),
        ("tomorrow at 9 call the bank", "call the bank", "03-04 09:00"),
        ("/remind Friday water the ferns", "water the ferns", "03-07 09:00"),
    ],
)
def test_a_time_and_then_an_errand_sets_a_reminder(phone, words, title, at):
    phone.say(words)
    assert pending() == [(title, at)]


@pytest.mark.parametrize("words", ["tomorrow at 9 works for me", "at 6 it gets dark", "三点可以", "明天下雨", "3pm"])
def test_a_remark_that_opens_with_a_time_sets_nothing(phone, words):
    assert len(phone.say(words)) == 1
    assert (pending(), Task.objects.count()) == ([], 0)


@pytest.mark.parametrize("as_reply", [True, False])
@pytest.mark.parametrize(
    ("words", "at"),
    [
        ("snooze until 3", "03-03 15:00"),
        ("snooze", "03-03 10:15"),
        ("snooze it for 2 hours", "03-03 12:05"),
        ("remind me again in 20 minutes", "03-03 10:25"),
        ("move it to tomorrow", "03-04 09:00"),
        ("10分钟后再提醒我", "03-03 10:15"),
        ("推迟半小时", "03-03 10:35"),
        ("推迟到下午三点", "03-03 15:00"),
        ("改到明天", "03-04 09:00"),
    ],
)
def test_words_put_off_the_reminder_that_has_just_come(phone, reminder, words, at, as_reply):
    phone.say(words, **({"reply_to": reminder} if as_reply else {}))
    assert pending() == [("feed the cat", at)]


def test_a_time_alone_in_a_reply_brings_the_reminder_back_once(phone, reminder):
    phone.say("at 11", reply_to=reminder)
    assert phone.wait(minutes=54) == []
    [again] = phone.wait(minutes=1)
    assert "feed the cat" in again.text


def test_a_reply_that_names_something_else_is_a_new_reminder(phone, reminder):
    phone.say("remind me at 11 to move the car", reply_to=reminder)
    assert pending() == [("move the car", "03-03 11:00")]


@pytest.mark.parametrize("words", ["snooze until Feb 30", "snooze until later"])
def test_an_unclear_snooze_says_that_nothing_moved(phone, reminder, words):
    assert "not moved anything" in phone.say(words)[-1].text
    assert pending() == [("feed the cat", "03-03 10:05")]


def test_a_reply_with_rival_times_says_that_nothing_moved(phone, reminder):
    assert "not moved anything" in phone.say("snooze until 3pm or 4pm", reply_to=reminder)[-1].text


def test_after_another_receipt_it_asks_which_reminder_to_move(phone, reminder):
    phone.wait(seconds=5)
    phone.say("/add buy milk")
    [question] = phone.say("move it to tomorrow")
    assert pending() == [("feed the cat", "03-03 10:05")]
    assert any("buy milk" in label for label in question.buttons)
    phone.press(question, "feed the cat")
    assert pending() == [("feed the cat", "03-04 10:05")]


def test_the_other_reading_of_a_bare_hour_is_one_tap_away(phone):
    [receipt] = phone.say("remind me tomorrow at 8 to run")
    phone.press(receipt, "I meant")
    assert pending() == [("run", "03-04 20:00")]


def test_today_needs_an_hour_once_the_default_one_has_gone(phone):
    assert "with a time of day" in phone.say("remind me today to run")[0].text
    assert pending() == []


def test_a_daily_reminder_whose_default_hour_has_gone_starts_tomorrow(phone):
    phone.say("remind me every day to stretch")
    phone.wait(hours=22)
    assert phone.reminders() == []
    phone.wait(hours=1)
    assert len(phone.reminders("stretch")) == 1


def test_add_keeps_a_deadline_that_has_passed(phone):
    phone.say("/add pay the rent yesterday")
    task = Task.objects.get()
    assert (task.title, str(task.due)) == ("pay the rent", "2031-03-02")
