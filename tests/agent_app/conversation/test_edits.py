"""Editing a message that has already been answered."""

import pytest
from django.utils import timezone

from schedule_app.reminders.selectors import reminders_open
from tasks_app.models import Task
from tests.agent_app.conversation.helpers import results, texts, titles
from tests.support.model import call

STANDS = "I could not follow that edit, so what I did before it stands."


def due():
    return [f"{timezone.localtime(item.due_at):%d %H:%M}" for item in reminders_open()]


@pytest.mark.parametrize(
    ("first", "minutes", "edited", "expected"),
    [
        ("remind me tomorrow at 9pm to call Ann", 1440, "remind me tomorrow at 9pm to call Anne", "04 21:00"),
        ("remind me tomorrow at 9pm to call Ann", 1440, "remind me tomorrow at 10pm to call Ann", "04 22:00"),
        ("明天晚上9点提醒我找老王", 1440, "明天晚上9点提醒我找老李", "04 21:00"),
        ("remind me in 10 minutes to strech", 5, "remind me in 10 minutes to stretch", "03 10:10"),
        ("remind me in 10 minutes to stretch", 5, "remind me in 20 minutes to stretch", "03 10:25"),
        ("remind me in 10 minutes to strech", 12, "remind me in 10 minutes to stretch", "03 10:22"),
        ("remind me on Friday at 9pm to call Ann", 1440, "remind me tomorrow at 9pm to call Ann", "05 21:00"),
    ],
)
def test_time_that_an_edit_keeps_counts_from_the_first_message(phone, first, minutes, edited, expected):
    phone.say(first)
    phone.wait(minutes=minutes)
    phone.say(edited, edit_of=phone.last_id)
    assert due() == [expected]


def test_models_time_counts_from_the_first_message_too(phone, model):
    phone.say("I want a nudge tomorrow at 9pm about Ann")
    phone.wait(days=1)
    model.queue(call("add_schedule_item", title="Anne", when="tomorrow at 9pm"))
    phone.say("I want a nudge tomorrow at 9pm about Anne", edit_of=phone.last_id)
    assert due() == ["04 21:00"]


@pytest.mark.parametrize("first", ["I land in Tokyo today and am back on the 12th", "I'm in Tokyo now"])
def test_edit_that_is_not_followed_leaves_the_zone(phone, user, first):
    phone.say(first)
    phone.wait(hours=3)
    assert texts(phone.say("hmm", edit_of=phone.last_id)) == STANDS
    assert user.timezone == "Asia/Tokyo"


def test_edit_of_an_arrival_takes_the_first_zone_back(phone, user):
    phone.say("I'm in Tokyo now")
    phone.say("I'm in London now", edit_of=phone.last_id)
    assert user.timezone == "Europe/London"
    phone.say("undo")
    assert user.timezone == "Asia/Shanghai"


def test_edit_that_loses_the_time_says_that_the_reminder_stands(phone):
    phone.say("remind me at 4pm to call Tom")
    assert texts(phone.say("remind me to call Tom", edit_of=phone.last_id)).startswith(STANDS)
    assert due() == ["03 16:00"]


def test_editing_undo_takes_nothing_more_back(phone):
    for text in ("remind me at 4pm to call Tom", "remind me at 5pm to leave", "undo"):
        phone.say(text)
    phone.say("undo that", edit_of=phone.last_id)
    assert titles() == ["call Tom"]


def test_model_cannot_double_what_the_message_made(phone, model):
    model.queue(call("create_task", title="Essay", when="Friday"))
    phone.say("the essay is for Friday")
    model.queue(call("create_task", title="essay", when="Thursday"), call("create_task", title="Slides"))
    phone.say("the essay is for Thursday, and slides too", edit_of=phone.last_id)
    assert "Change the one that exists" in results(model.requests[-1])[-2]["error"]
    assert sorted(Task.objects.values_list("title", flat=True)) == ["Essay", "Slides"]
