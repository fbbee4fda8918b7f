import pytest
from django.utils import timezone

from tests.schedule_app.test_escalation import minutes_of


@pytest.mark.parametrize(
    ("choice", "by_telegram", "by_email"),
    [
        ({"ladder": "gentle"}, [1, 16], [16]),
        ({"ladder": "must_wake"}, list(range(1, 30, 2)), [3]),
        ({"ladder_high": "0 email, 10 chat x2, 60 Chat + Email"}, [11, 21, 81], [1, 81]),
        ({"ladder_high": "0 push"}, [1], []),
    ],
)
def test_silence_climbs_the_users_own_ladder(phone, mail, tool, choice, by_telegram, by_email):
    start = timezone.now()
    tool("update_settings", **choice)
    tool("add_schedule_item", title="pills", in_minutes=1)
    phone.wait(hours=3)
    assert minutes_of("reminder_sent", start, channel="telegram") == by_telegram
    assert minutes_of("reminder_sent", start, channel="email") == by_email


def test_a_ringing_reminder_keeps_its_ladder_until_it_is_snoozed(phone, tool):
    start = timezone.now()
    tool("add_schedule_item", title="pills", in_minutes=1)
    phone.wait(minutes=2)
    phone.say("/settings ladder gentle")
    phone.wait(minutes=8)
    phone.press(phone.reminders()[-1], "Snooze 10 min")
    phone.wait(hours=1)
    assert minutes_of("reminder_sent", start) == [1, 6, 9, 20, 35]


def test_a_repeat_removes_the_message_before_it(phone, tool):
    tool("add_schedule_item", title="pills", in_minutes=1)
    phone.wait(hours=1)
    assert [message.deleted for message in phone.reminders()] == [True] * 4 + [False]


@pytest.mark.parametrize(
    ("steps", "why"),
    [("soon", "Write each"), ("0 fax", "these channels"), ("5 chat", "waits 0"), ("0 chat, 1 chat x99", "up to 30")],
)
def test_bad_steps_are_refused(tool, steps, why):
    assert why in tool.error("update_settings", ladder_high=steps)


def test_settings_shows_the_steps_in_plain_words(phone, mail):
    [page] = phone.say("/settings")
    assert "High: Chat at once → Chat + Email 5 min later → Chat + Email every 3 min, 3 times" in page.text
    phone.press(page, "Gentle")
    phone.press(page, "简体中文")
    assert "到点发聊天消息 → 15 分钟后发聊天消息 + " in page.text


@pytest.mark.parametrize("words", ["must wake me", "Must wake", "must_wake", "务必叫醒我"])
def test_a_preset_is_chosen_by_the_words_that_it_is_shown_in(phone, user, words):
    phone.say(f"/settings ladder {words}")
    assert user.ladder == "must_wake"


def test_switches_are_set_by_the_words_that_they_are_shown_in(phone, user):
    for words in ("push 开", "morning_time automatic", "nudge_time 自动", "nudge_time 关闭", "dnd_start 关闭"):
        phone.say(f"/settings {words}")
    assert (user.push, user.morning_time, user.nudge_time, user.dnd_start) == (True, "auto", "off", None)
