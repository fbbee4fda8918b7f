import pytest

from schedule_app.models import ScheduleItem
from tests.support.model import call
from tests.support.telegram import DISCONNECT


@pytest.fixture
def reminder(phone):
    """A high-priority reminder that has just arrived."""
    phone.say("remind me in 5 minutes to turn off the stove")
    [message] = phone.wait(minutes=5)
    return message


def state():
    return ScheduleItem.objects.order_by("created_at_utc").first().acknowledgment_status


def test_a_reminder_shows_its_title_time_and_buttons(reminder):
    assert reminder.text == "⏰ turn off the stove\nToday 10:05"
    assert list(reminder.buttons) == ["✅ Got it", "💤 Snooze…", "Skip"]


def test_a_title_that_looks_like_markup_stays_as_typed(phone):
    title = "mail <li@example.com> & a_b_c *now*"
    [receipt] = phone.say(f"remind me in 5 minutes to {title}")
    [reminder] = phone.wait(minutes=5)
    assert title in receipt.text
    assert reminder.text.startswith(f"⏰ {title}\n")
    phone.press(reminder, "Got it")
    assert "Acknowledged" in reminder.text
    assert title in reminder.text


def test_nothing_is_sent_early(phone):
    phone.say("remind me in 5 minutes to turn off the stove")
    assert phone.wait(minutes=4, seconds=59) == []


@pytest.mark.parametrize(
    ("label", "status", "shown"), [("Got it", "acked", "Acknowledged"), ("Skip", "ignored", "Skipped")]
)
def test_an_answer_ends_the_reminding_and_updates_the_message(phone, reminder, label, status, shown):
    phone.press(reminder, label)
    assert (state(), reminder.buttons) == (status, {})
    assert shown in reminder.text
    assert phone.wait(hours=1) == []


@pytest.mark.parametrize(("label", "minutes"), [("10 min", 10), ("1 h", 60), ("tomorrow", 1440)])
def test_a_snoozed_reminder_returns_once(phone, reminder, label, minutes):
    phone.press(reminder, label)
    assert state() == "snoozed"
    assert phone.wait(minutes=minutes, seconds=-1) == []
    [again] = phone.wait(minutes=1)
    assert "stove" in again.text
    assert "Late" not in again.text


def test_a_second_tap_changes_nothing(phone, reminder):
    answers = [reminder.buttons["✅ Got it"], reminder.buttons["Skip"]]
    phone.press(reminder, "Snooze…")
    answers += [data for label, data in reminder.buttons.items() if "Snooze" in label]
    phone.press(reminder, "10 min")
    for data in answers:
        phone.press(reminder, data=data)
        assert "already" in phone.flash
    assert len(phone.wait(minutes=11)) == 1


def test_an_old_message_cannot_answer_the_snoozed_return(phone, reminder):
    got_it = reminder.buttons["✅ Got it"]
    phone.press(reminder, "10 min")
    phone.wait(minutes=10)
    phone.press(reminder, data=got_it)
    assert state() == "sent"


def test_answering_a_repeat_closes_every_copy(phone, reminder):
    [repeat] = phone.wait(minutes=5)
    assert state() == "escalated"
    phone.press(repeat, "Got it")
    assert (state(), reminder.deleted, repeat.buttons) == ("acked", True, {})


def test_snoozing_restarts_the_ladder(phone, reminder):
    phone.wait(minutes=9)
    phone.press(phone.reminders()[-1], "10 min")
    assert len(phone.wait(hours=1)) == 5


def test_got_it_is_recorded_after_amaya_gave_up(phone, reminder):
    phone.wait(hours=1)
    reminder = phone.reminders()[-1]
    phone.press(reminder, "Got it")
    item = ScheduleItem.objects.get()
    assert (item.acknowledgment_status, item.answer, reminder.buttons) == ("ignored", "acknowledge", {})


def test_snooze_after_amaya_gave_up_makes_one_new_reminder(phone, reminder):
    phone.wait(hours=1)
    reminder = phone.reminders()[-1]
    phone.press(reminder, "Snooze…")
    snooze = reminder.buttons["Snooze 10 min"]
    for _ in range(2):
        phone.press(reminder, data=snooze)
    assert ScheduleItem.objects.count() == 2
    assert len(phone.wait(minutes=10)) == 1


def test_buttons_act_only_for_their_owner(phone, reminder, settings):
    settings.TELEGRAM_ALLOWED_USER_IDS = [1002]
    chat = {"message": reminder.as_json() | {"chat": {"id": 1002, "type": "private"}}}
    sender = {"id": 1002, "is_bot": False, "first_name": "Ben"}
    press = {"id": "p", "from": sender, "chat_instance": "1", "data": reminder.buttons["✅ Got it"]}
    phone.telegram.push({"callback_query": press | chat})
    phone.deliver()
    assert state() == "sent"


def test_a_press_counts_even_if_the_send_was_never_confirmed(phone):
    phone.say("remind me in 1 minute to turn off the stove")
    phone.telegram.fault = lambda method, params: DISCONNECT if method == "sendMessage" else None
    [arrived] = phone.wait(minutes=1)
    phone.press(arrived, "Got it")
    assert (state(), arrived.buttons) == ("acked", {})
    assert phone.wait(hours=1) == []


@pytest.mark.parametrize("word", ["ok", "收到", "OK!", "👍"])
def test_a_bare_ok_acknowledges_the_latest_message(phone, reminder, model, word):
    phone.say(word)
    assert (state(), model.requests) == ("acked", [])


def test_ok_means_something_else_once_amaya_has_spoken_again(phone, reminder):
    phone.say("/help")
    phone.say("ok")
    assert state() == "sent"


def test_other_messages_do_not_acknowledge(phone, reminder):
    phone.say("what a day")
    assert state() == "sent"


def test_a_reply_acknowledges_and_the_model_can_move_the_reminder(phone, reminder, model):
    item = ScheduleItem.objects.get()
    model.queue(call("update_schedule_item", schedule_item_id=item.pk, at="2031-03-04T10:00"), "Moved.")
    phone.say("move it to tomorrow", reply_to=reminder)
    assert state() == "acked"
    assert item.pk in model.requests[0]["messages"][-1]["content"].partition("[USER INPUT]")[2]
    assert phone.wait(hours=23) == []
    assert "stove" in phone.wait(minutes=56)[0].text
