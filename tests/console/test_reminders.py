import re
from datetime import timedelta

import pytest
from django.utils import timezone

from agent_app.actions.receipts import receipts_undoable
from schedule_app.models import ScheduleItem
from schedule_app.reminders.services import reminder_cancel, reminder_create, reminder_update
from schedule_app.states import Status
from tests.support.telegram import error

ITEMS = "schedule_app/scheduleitem/"


@pytest.fixture
def stove(phone):
    now = timezone.now()
    return reminder_create(title="Turn off the stove", at=now + timedelta(minutes=5), now=now)


def state(item):
    item.refresh_from_db()
    return item.acknowledgment_status


def test_a_changed_time_really_moves_the_reminder(console, phone, stove):
    console.submit(stove, reminder_time_utc_1="10:30")
    phone.wait(minutes=10)
    assert state(stove) == "pending"
    phone.wait(minutes=20)
    assert state(stove) == "sent"


def test_a_time_in_the_past_is_refused_with_the_reason(console, phone):
    page = console.submit(f"{ITEMS}add/", title="Late", reminder_time_utc_0="2031-03-03", reminder_time_utc_1="09:00")
    assert "has already passed" in page
    assert not ScheduleItem.objects.exists()


def test_the_buttons_are_those_that_the_state_allows(console, phone, stove):
    assert console.operations(stove) == ["cancel"]
    assert "does not apply" in console.press(stove, "acknowledge")
    phone.wait(minutes=5)
    snoozes = ["snooze_minutes", "snooze_hour", "snooze_tomorrow"]
    assert console.operations(stove) == ["acknowledge", *snoozes, "skip", "cancel"]
    console.press(stove, "acknowledge")
    assert (state(stove), console.operations(stove)) == ("acked", [])


def test_following_a_link_changes_nothing(console, stove):
    assert console.get(f"{ITEMS}{stove.pk}/do/cancel/").status_code == 405
    assert state(stove) == "pending"


def test_a_reminder_that_closed_under_an_open_form_says_so(console, stove):
    form = console.form(stove)
    reminder_cancel(item=stove, now=timezone.now())
    assert "is over" in console.post(stove, **form | {"title": "Check the stove"})


def test_a_form_left_open_does_not_quietly_take_back_a_move(console, stove):
    form = console.form(stove) | {"title": "Check the stove"}
    reminder_update(item=stove, at=timezone.now() + timedelta(hours=5), now=timezone.now())
    assert "Saved" in console.post(stove, **form)
    stove.refresh_from_db()
    assert (stove.title, f"{timezone.localtime(stove.due_at):%H:%M}") == ("Check the stove", "15:00")


def test_the_timeline_tells_each_send_escalation_and_answer(console, phone, mail, stove):
    phone.wait(minutes=5)
    assert "10:10:00 With no answer, it will be escalated" in console.read(stove)
    phone.wait(minutes=5)
    page = console.press(stove, "snooze_hour")
    story = ["Set for", "Sent by Telegram", "escalated (step 1)", "Sent by Email", "Snoozed until", "It will be sent"]
    assert sorted(story, key=page.index) == story


def test_the_timeline_says_when_nothing_is_running(console, clock, stove):
    clock.shift(3600)
    assert "Check that runbot is running." in console.read(stove)


def test_a_reminder_that_no_channel_could_carry_says_why_and_can_be_sent_again(console, phone, telegram, stove):
    telegram.fault = lambda method, params: error(403, "Forbidden: bot was blocked by the user")
    phone.wait(minutes=6)
    assert "Turn off the stove" in console.read(f"{ITEMS}?progress=trouble")
    assert re.search("Could not be sent by Telegram.*blocked.*No channel could carry it", console.read(stove))
    telegram.fault = lambda method, params: None
    console.press(stove, "retry")
    phone.wait(seconds=5)
    assert phone.reminders("Turn off the stove")


@pytest.mark.parametrize("words", ["in 2 hours stretch", "every day at 6pm stretch"])
def test_reopening_a_cancelled_reminder_can_be_undone(console, phone, words):
    phone.say(f"/remind {words}")
    item = ScheduleItem.objects.get()
    console.press(item, "cancel")
    assert "You can take this back" in console.press(item, "reopen")
    assert ScheduleItem.objects.get().acknowledgment_status == Status.PENDING
    console.post("changes/", receipt=receipts_undoable().first().pk)
    phone.wait(hours=12)
    assert not phone.reminders("stretch")
