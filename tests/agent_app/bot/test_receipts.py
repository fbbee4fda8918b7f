from datetime import UTC, datetime

import pytest

from schedule_app.models import ScheduleItem
from tests.support.model import HANG, call


def test_a_receipt_shows_what_was_stored_whatever_the_model_says(phone, model):
    model.queue(call("add_schedule_item", title="dentist", at="2031-03-04T15:00", priority="LOW"), "Set for five.")
    [message] = phone.say("remind me of the dentist tomorrow at three")
    assert message.text == "Set for five.\n\n🔔 Reminder set: dentist\nTomorrow 15:00 · Priority: Low"
    assert message.params["disable_notification"]


def test_the_receipts_of_one_turn_share_a_message_and_undo_apart(phone, model):
    model.queue(
        *(call("add_schedule_item", title=title, in_minutes=5, priority="low") for title in ("tea", "cake")), "OK"
    )
    [receipt] = phone.say("two things")
    phone.press(receipt, "1. ↩️ Undo")
    assert [message.text.split()[1] for message in phone.wait(hours=1)] == ["cake"]


def test_undo_twice_is_refused(phone):
    [receipt] = phone.say("remind me in 5 minutes to pay")
    undo = receipt.buttons["↩️ Undo"]
    for _ in range(2):
        phone.press(receipt, data=undo)
    assert "already been undone" in phone.flash


def test_the_priority_button_changes_the_ladder(phone):
    [receipt] = phone.say("remind me in 5 minutes to pay")
    for _ in range(2):
        phone.press(receipt, "Priority")
    assert "Priority: Low" in receipt.text
    assert len(phone.wait(hours=1)) == 1


def test_a_bare_hour_offers_the_other_reading(phone):
    [receipt] = phone.say("remind me tomorrow at 8 to call mum")
    phone.press(receipt, "I meant 20:00")
    assert "Tomorrow 20:00" in receipt.text
    assert ScheduleItem.objects.get().due_at == datetime(2031, 3, 4, 12, tzinfo=UTC)


def test_tomorrow_just_after_midnight_is_spelled_out(phone, clock):
    clock.move_to(datetime(2031, 3, 3, 16, 5, tzinfo=UTC))
    assert "2031-03-05（周三）09:00" in phone.say("明天九点提醒我开会")[0].text


def test_seven_minutes_is_right_to_the_second(phone):
    phone.say("七分钟后叫我")
    assert phone.wait(minutes=6, seconds=59) == []
    assert len(phone.wait(seconds=1)) == 1


def test_a_request_that_waited_out_downtime_counts_from_when_it_was_sent(phone, clock):
    phone.telegram.say(1001, "remind me in 10 minutes to turn off the stove")
    clock.shift(3600)
    _, reminder = phone.deliver()
    assert "Late: this was due today 10:10" in reminder.text


def test_a_past_time_is_refused_with_the_reason(clock, tool):
    assert "has already passed" in tool.error("add_schedule_item", title="x", at="2031-03-03T09:59")
    assert not ScheduleItem.objects.exists()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"title": "x"}, "needs a time"),
        ({"title": " ", "in_minutes": 1}, "title"),
        ({"title": "x" * 501, "in_minutes": 1}, "500"),
        ({"title": "x", "in_minutes": -1}, "in_minutes"),
        ({"title": "x", "at": "2031-02-30T09:00"}, "ISO 8601"),
        ({"title": "x", "in_minutes": 1, "priority": "urgent"}, "'high'"),
        ({"title": "x", "moment": "soon"}, "takes title, at"),
    ],
)
def test_bad_arguments_name_the_fix(tool, arguments, named):
    assert named in tool.error("add_schedule_item", **arguments)


def test_moving_cancelling_and_undoing_take_effect(phone, tool):
    item = {"schedule_item_id": tool("add_schedule_item", title="x", in_minutes=5, priority="low")["schedule_item_id"]}
    tool("update_schedule_item", **item, in_minutes=10)
    tool("cancel_schedule_item", **item)
    tool("undo")
    assert phone.wait(minutes=9) == []
    assert len(phone.wait(minutes=2)) == 1


def test_undo_does_not_overwrite_a_later_edit(phone, model, tool):
    item = {"schedule_item_id": tool("add_schedule_item", title="a", in_minutes=5)["schedule_item_id"]}
    model.queue(call("update_schedule_item", **item, title="b"), "OK")
    [receipt] = phone.say("rename it")
    tool("update_schedule_item", **item, title="c")
    phone.press(receipt, "Undo")
    assert "has changed since" in phone.flash
    assert ScheduleItem.objects.get().title == "c"


class TestTheModelsLine:
    def test_it_is_written_ahead_without_tools_and_stays_text(self, phone, model, tool):
        model.default = "Up you get <3"
        tool("add_schedule_item", title="一分钟后提醒我站起来", in_minutes=30, priority="low")
        phone.wait(minutes=27)
        assert model.requests == []
        [reminder] = phone.wait(hours=1)
        assert reminder.text.endswith("\nUp you get <3")
        assert [request.get("tools") for request in model.requests] == [None]
        assert ScheduleItem.objects.count() == 1

    @pytest.mark.parametrize("answer", ["", HANG])
    def test_without_it_the_template_goes_out_on_time(self, phone, model, tool, settings, monkeypatch, answer):
        monkeypatch.setattr("agent_app.jobs.wording.TIMEOUT_SECONDS", 0.2)
        model.queue(answer)
        tool("add_schedule_item", title="pills", in_minutes=5)
        assert phone.wait(minutes=5)[0].text == "⏰ pills\nToday 10:05"

    def test_it_stops_for_someone_who_never_answers(self, phone, model, tool):
        for day in range(1, 16):
            tool("add_schedule_item", title="pills", in_minutes=day * 1440, priority="low")
        assert len(phone.wait(days=16)) == 15
        assert len(model.requests) == 10


def test_a_receipt_promises_email_only_when_it_can_be_sent(phone, model):
    model.queue(call("add_schedule_item", title="x", in_minutes=5, channel="email"), "OK")
    assert "until email is set up" in phone.say("email me")[0].text


def test_undoing_a_rename_does_not_revive_a_finished_reminder(phone, tool):
    item = tool("add_schedule_item", title="a", in_minutes=1, priority="low")
    tool("update_schedule_item", schedule_item_id=item["schedule_item_id"], title="b")
    phone.wait(hours=1)
    assert "is over" in tool.error("undo")
    assert phone.wait(hours=1) == []


def test_the_model_cannot_undo_a_change_of_email_address(phone, model, user):
    phone.say("/settings email ann@example.com")
    model.queue(call("undo"), "I could not.")
    phone.say("I want my old settings back")
    assert user.email == "ann@example.com"
