"""Trips, and what a change of zone does to doses. The clock starts on Monday 3 March 2031, in Shanghai."""

import pytest

from agent_app.models import Trip
from schedule_app.models import Delivery
from tasks_app.models import Task
from tests.schedule_app.living import until
from tests.support.model import call

NEW_YORK = "I land in New York on the 5th and am back on the 12th"


@pytest.fixture
def pills(tool, phone):
    def add(title, *times, **fields):
        at = [f"2031-03-03T{time}" for time in times]
        task = tool("create_task", title=title, remind_at=at, recurrence_rule="FREQ=DAILY", priority="low", **fields)
        Task.objects.filter(pk=task["task_id"]).update(is_medicine=True)

    return add


def trips(tool):
    found = tool("list_trips")["trips"]
    return [(one["timezone"], one["arrive_at"][5:16], (one["return_at"] or "")[5:16]) for one in found]


def test_a_trip_changes_the_zone_there_and_back(phone, user, tool, pills):
    pills("Statin", "21:00")
    pills("Insulin", "22:00", timezone="Asia/Shanghai")
    tool("create_task", title="Call", start_at="2031-03-07T09:00")
    [receipt] = phone.say(NEW_YORK)
    assert "at the same time on the clock: Statin\nStays pinned to its own zone: Insulin" in receipt.text
    assert "Stays at the same moment: Call" in receipt.text
    assert "comes 37 h after the one before, not 24 h" in receipt.text
    assert "comes only 12 h after the one before, not 24 h" in receipt.text
    assert "“Insulin”" not in receipt.text
    assert user.timezone == "Asia/Shanghai"
    [notice] = [one for one in phone.wait(days=3) if one.text.startswith("✈️")]
    assert user.timezone == "America/New_York"
    assert "37 h" in notice.text
    phone.wait(days=1, minutes=1)
    rang = Delivery.objects.filter(item__title="Statin", step=0, state="sent").order_by("sent_at_utc")
    *_, before, after = (one.sent_at_utc for one in rang)
    assert round((after - before).total_seconds() / 3600) == 37
    phone.wait(days=6)
    assert (user.timezone, trips(tool)) == ("Asia/Shanghai", [])


@pytest.mark.parametrize(
    ("words", "arrives", "returns"),
    [
        (NEW_YORK, "03-06T01:00", "03-12T12:00"),
        ("I'm flying to NYC on March 5 at 6pm, back March 12 at 9am.", "03-06T07:00", "03-12T09:00"),
        ("On Friday I arrive in New York", "03-08T01:00", ""),
        ("I'm in New York from the 28th until the 4th", "03-29T00:00", "04-04T12:00"),
        ("我5号到纽约，12号回来", "03-06T01:00", "03-12T12:00"),
        ("3月5日下午6点落地纽约，3月12日回国。", "03-06T07:00", "03-12T12:00"),
        ("我周五去纽约出差，下周三回", "03-08T01:00", "03-12T12:00"),
    ],
)
def test_a_trip_is_read_without_a_model(phone, tool, words, arrives, returns):
    phone.say(words)
    assert trips(tool) == [("America/New_York", arrives, returns)]


@pytest.mark.parametrize(
    "words",
    [
        "remind me to fly to New York on the 5th",
        "meeting in London on Friday at 3pm",
        "I land in Beijing on the 5th",
        "I land in Atlantis on the 5th and am back on the 12th",
        "提醒我5号飞纽约",
        "明天3点到公司，5点回家",
    ],
)
def test_other_words_schedule_no_trip(phone, words):
    phone.say(words)
    assert not Trip.objects.exists()


def test_undo_takes_back_a_change_of_dates_and_then_the_trip(phone, user, tool):
    [first] = phone.say(NEW_YORK)
    [second] = phone.say(NEW_YORK.replace("12th", "14th"))
    assert trips(tool) == [("America/New_York", "03-06T01:00", "03-14T12:00")]
    phone.press(second, "Undo")
    assert trips(tool) == [("America/New_York", "03-06T01:00", "03-12T12:00")]
    phone.wait(days=3)
    phone.press(first, "Undo")
    assert (user.timezone, trips(tool)) == ("Asia/Shanghai", [])


def test_a_trip_under_way_can_be_extended_or_cancelled(phone, user, tool):
    tool("schedule_trip", timezone="Europe/London", return_at="2031-03-05")
    tool("schedule_trip", timezone="Europe/London", return_at="2031-03-08")
    phone.wait(days=3)
    assert user.timezone == "Europe/London"
    [receipt] = phone.say("cancel my trip")
    assert trips(tool) == []
    phone.press(receipt, "Undo")
    phone.wait(days=3)
    assert user.timezone == "Asia/Shanghai"


def test_impossible_trips_are_refused(phone, tool):
    def error(zone, arrives, returns=None):
        return tool.error("schedule_trip", timezone=zone, arrive_at=arrives, return_at=returns)

    phone.say(NEW_YORK)
    assert "not a time zone" in error("Mars", "2031-04-01")
    assert "already passed" in error("Asia/Tokyo", "2031-03-01")
    assert "after the arrival" in error("Asia/Tokyo", "2031-04-05", "2031-04-01")
    assert "overlaps your trip to America/New_York" in error("Asia/Tokyo", "2031-03-08")
    assert len(trips(tool)) == 1


def test_a_plain_change_of_zone_warns_of_a_dose_that_it_jumps_over(phone, pills):
    pills("Keppra", "08:00", "20:00")
    Task.objects.update(is_medicine=False)  # Any repeating reminder may be one.
    until(phone, "2031-03-04T17:30")
    [receipt] = [one for one in phone.say("/settings timezone Australia/Sydney") if "Settings" in one.text]
    assert "today 20:30 comes only 9.5 h after the one before, not 12 h" in receipt.text


@pytest.mark.parametrize(
    "text",
    ["I'm in New York now", "Just landed in New York!", "I've arrived in New York", "我到纽约了", "我现在在纽约"],
)
def test_arriving_changes_the_zone_with_undo(phone, user, text):
    [receipt] = phone.say(text)
    assert user.timezone == "America/New_York"
    phone.press(receipt, data=next(iter(receipt.buttons.values())))
    assert user.timezone == "Asia/Shanghai"


@pytest.mark.parametrize(
    "text",
    [
        "I'm in a meeting now",
        "我到家了",
        "我到北京了",
        "Am I in New York now?",
        "Bob is in New York now",
        "我到纽约了吗",
        "I'm in bed now",
        "I'm in Paris next week",
        "I'm in French now",
        "I'm in Jersey",
        "回日本",
        "到巴黎",
        "我现在回日本",
        "我在太平洋",
    ],
)
def test_other_whereabouts_leave_the_zone(phone, user, text):
    phone.say(text)
    assert user.timezone == "Asia/Shanghai"


@pytest.mark.parametrize("text", ["I'm in New York now", "I land in New York today at 9:00"])
def test_trying_out_its_own_reading_changes_no_setting(phone, user, model, text):
    phone.wait(hours=12, minutes=30)
    model.queue(call("create_task", title="New York"))
    phone.say(text)
    assert user.timezone == "Asia/Shanghai"
