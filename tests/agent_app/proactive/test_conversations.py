"""The clock starts on Monday 2031-03-03 at 10:00. Do-not-disturb is 23:00 to 07:00 unless a test changes it."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone
from django_q.models import Schedule

from agent_app.proactive import sending
from agent_app.proactive.active_hours import times_suiting
from agent_app.proactive.kinds import Kind
from amaya_site.events.models import Event
from tasks_app.models import Task
from tests.support.http import Reply
from tests.support.model import call, error
from tests.support.telegram import error as telegram_error
from tests.tasks_app.helpers import local, make

ALL_AUTOMATIC = {kind.setting_name: "auto" for kind in Kind}


@pytest.fixture
def begin(phone, tool):
    """The user says /start, with these settings."""

    def start(**settings):
        phone.say("/start")
        tool("update_settings", **settings)

    return start


def unasked(phone):
    return [message for message in phone.messages if any(data.startswith("mute:") for data in message.buttons.values())]


def sent(phone):
    """When each went out, with automatic times rounded down to the half hour that they are spread over."""
    found = []
    for message in unasked(phone):
        at = timezone.localtime(datetime.fromtimestamp(message.at, UTC))
        found.append(f"{at:%d %H}:{at.minute // 30 * 30:02} {list(message.buttons.values())[-1].removeprefix('mute:')}")
    return found


def wait_until(phone, when):
    phone.wait(seconds=(local(f"2031-03-{when}") - timezone.now()).total_seconds())


def test_the_morning_greeting_has_the_weather_the_day_and_a_plan_to_accept(phone, begin, weather, model):
    begin(morning_time="auto", city="Shanghai")
    make("Dentist <3", start="2031-03-04T09:00")
    make("Report", due="2031-03-07", estimated_duration_minutes=60)
    model.default = "Morning! Take an umbrella."
    wait_until(phone, "04 08:30")
    [greeting] = unasked(phone)
    assert greeting.text.splitlines() == [
        "Morning! Take an umbrella.",
        "🌡 Shanghai, China: light rain · 8 to 15 °C · 80% chance of precipitation (Open-Meteo.com)",
        "",
        "Today, Tue 2031-03-04",
        "📅 09:00 Dentist <3",
        "",
        "A plan that fits",
        "▫️ 10:00–11:00 Report",
    ]
    assert not any(request.get("tools") for request in model.requests)
    assert "Planned: today, Tue" in phone.press(greeting, "Accept")[0].text


@pytest.mark.parametrize("answer", [error(500), ""])
def test_it_goes_out_plainly_when_the_model_and_the_weather_fail(phone, begin, weather, model, answer):
    begin(morning_time="08:00", city="Shanghai")
    make("Report")
    model.default, weather.fault = answer, Reply(503)
    wait_until(phone, "04 08:01")
    assert unasked(phone)[0].text.splitlines()[:3] == ["Good morning!", "", "A plan that fits"]


def test_with_nothing_to_say_it_is_silent_and_leaves_the_slow_queue_alone(phone, begin, weather, monkeypatch):
    woken = []
    create = Schedule.objects.create
    monkeypatch.setattr(Schedule.objects, "create", lambda **row: woken.append(row["name"]) or create(**row))
    begin(**ALL_AUTOMATIC, city="Shanghai")
    phone.wait(days=2)
    assert (sent(phone), weather.requests) == ([], [])
    assert {"proactive", "briefing"} & {name.partition(":")[0] for name in woken} == {"proactive"}


def test_a_greeting_at_a_chosen_time_may_be_just_the_weather(phone, begin, weather):
    begin(morning_time="07:30", city="Shanghai")
    wait_until(phone, "04 07:31")
    assert "light rain" in unasked(phone)[0].text


def test_a_new_user_is_left_alone_at_first(phone, begin, clock):
    clock.move_to(local("2031-03-04T07:55"))
    make("Report", due="2031-03-05")
    begin(**ALL_AUTOMATIC)
    wait_until(phone, "04 13:00")
    assert sent(phone) == []


def test_choosing_a_time_that_has_just_passed_starts_tomorrow(phone, begin):
    make("Report")
    begin(morning_time="09:45")
    phone.wait(days=1)
    assert sent(phone) == ["04 09:30 morning"]


def test_moving_the_time_later_does_not_repeat_todays(phone, begin, tool):
    make("Report")
    begin(morning_time="10:30")
    phone.wait(hours=1)
    tool("update_settings", morning_time="11:30")
    phone.wait(hours=1)
    assert sent(phone) == ["03 10:30 morning"]


def test_two_conversations_chosen_for_one_minute_both_come(phone, begin):
    make("Report", due="2031-03-04")
    begin(morning_time="10:30", follow_up_time="10:30")
    phone.wait(hours=1)
    assert sent(phone) == ["03 10:30 follow_up", "03 10:30 morning"]


def test_it_waits_for_a_lull_in_the_conversation(phone, begin):
    make("Report")
    begin(morning_time="auto")
    for minute in ("00", "08", "16", "24"):
        wait_until(phone, f"04 08:{minute}")
        phone.say("/today")
    phone.wait(hours=1)
    assert sent(phone) == ["04 08:30 morning"]


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({"morning_time": "08:00", "dnd_start": "22:00", "dnd_end": "09:30"}, ["04 09:30 morning"]),
        ({"morning_time": "08:00", "dnd_start": "01:00", "dnd_end": "12:00"}, []),
        ({"evening_time": "23:30"}, []),
        ({"evening_time": "auto", "dnd_start": "20:30"}, ["03 20:00 evening"]),
        ({"evening_time": "00:30", "dnd_start": "off"}, ["04 00:30 evening"]),
    ],
)
def test_do_not_disturb_holds_conversations_back(phone, begin, chosen, expected):
    make("Dentist", start="2031-03-04T15:00")
    begin(**chosen)
    wait_until(phone, "04 13:00")
    assert sent(phone) == expected


@pytest.mark.parametrize(("back_at", "expected"), [("08:30", ["04 08:30 morning"]), ("11:00", [])])
def test_it_is_not_sent_stale_after_downtime(phone, begin, clock, back_at, expected):
    make("Report")
    begin(morning_time="08:00")
    clock.move_to(local(f"2031-03-04T{back_at}"))
    phone.wait(hours=2)
    assert sent(phone) == expected


def test_downtime_that_ends_in_the_quiet_hours_sends_nothing(phone, begin, clock):
    make("Dentist", start="2031-03-04T15:00")
    begin(evening_time="22:50")
    clock.move_to(local("2031-03-03T23:05"))
    phone.wait(hours=10)
    assert sent(phone) == []


def test_it_is_not_sent_stale_after_a_telegram_outage(phone, begin, telegram, clock):
    make("Report")
    begin(morning_time="10:30")
    telegram.fault = lambda method, params: telegram_error(502)
    wait_until(phone, "03 10:30:02")
    clock.shift(timedelta(hours=3))
    telegram.fault = lambda method, params: None
    phone.wait(minutes=5)
    assert (Event.objects.filter(event_type="proactive_sent").count(), sent(phone)) == (1, [])


def test_a_reply_reaches_the_model_with_what_was_said(phone, begin, model):
    report = make("Report", due="2031-03-04")
    begin(follow_up_time="14:00")
    wait_until(phone, "03 14:01")
    model.queue(call("update_task", task_id=report.pk, due_at="2031-03-05"), "好的。")
    phone.say("改到后天")
    earlier = next(message for message in model.requests[-1]["messages"] if message["role"] == "assistant")
    assert "“Report” is due Tue 2031-03-04" in earlier["content"]
    assert report.pk in earlier["content"]


def test_the_follow_up_asks_after_planned_work_and_one_tap_finishes_it(phone, begin, tool):
    make("Report")
    begin(follow_up_time="14:00")
    tool("accept_plan")
    wait_until(phone, "03 14:01")
    [question] = unasked(phone)
    phone.press(question, "Done")
    phone.press(question, "Done")
    assert (Task.objects.get().status, phone.flash) == ("done", "That task has already been dealt with.")


def test_the_nudge_names_each_loose_end_once_a_week(phone, begin, tool):
    make("Tax return", due="2031-03-01")
    tool("add_schedule_item", title="Ring the bank", in_minutes=5)
    begin(nudge_time="17:00")
    phone.wait(days=8)
    assert sent(phone) == ["03 17:00 nudge", "10 17:00 nudge"]
    assert unasked(phone)[0].text.splitlines()[1:] == [
        "",
        "⚠️ “Ring the bank” was missed today, Mon 2031-03-03 10:05.",
        "• “Tax return” was due Sat 2031-03-01.",
    ]


def test_the_evening_review_looks_back_and_ahead(phone, begin, tool):
    tool("mark_task_done", task_id=make("写报告").pk)
    make("交房租", due="2031-03-03")
    make("看牙医", start="2031-03-04T15:00")
    begin(evening_time="21:00", language="zh-hans")
    wait_until(phone, "03 21:01")
    [review] = unasked(phone)
    assert review.text.split("\n\n") == [
        "来回顾一下今天。",
        "今天完成了\n☑️ 写报告",
        "今天还没完成\n• 交房租",
        "明天 2031-03-04（周二）\n📅 15:00 看牙医",
    ]
    assert "09:00–09:30 交房租" in phone.press(review, "安排明天")[0].text


def test_the_daily_cap_keeps_room_for_the_evening(phone, begin):
    begin(**ALL_AUTOMATIC)
    wait_until(phone, "04 07:00")
    make("Tax return", due="2031-03-01")
    make("Report", due="2031-03-05")
    for hour in ("09", "15", "18", "22"):
        wait_until(phone, f"04 {hour}:00")
        phone.say("/today")
    assert sent(phone) == ["04 08:00 morning", "04 14:00 follow_up", "04 21:00 evening"]


def test_one_tap_turns_a_conversation_off(phone, begin, user):
    make("Report")
    begin(morning_time="10:30")
    phone.wait(hours=1)
    phone.press(unasked(phone)[0], "No more")
    phone.wait(days=2)
    assert (user.morning_time, len(sent(phone))) == ("off", 1)


def test_for_someone_gone_quiet_they_thin_out_and_stop_until_they_return(phone, begin, model):
    make("Report")
    begin(morning_time="auto", evening_time="auto")
    phone.wait(days=28)
    assert [entry[:2] for entry in sent(phone)] == ["04", "05", "06", "07", "08", "11", "14", "21", "28"]
    assert ("stop checking in" in unasked(phone)[-1].text, sending.next_check(timezone.now())) == (True, None)
    assert len(model.requests) == 3
    phone.say("I am back now")
    phone.wait(days=1)
    assert len(sent(phone)) == 10


def test_a_question_that_is_always_passed_over_grows_rarer(phone, begin):
    begin(follow_up_time="auto")
    for day in range(4, 10):
        wait_until(phone, f"{day:02} 10:00")
        make("Report", due=f"2031-03-{day:02}", has_default_reminder=False)
        phone.say("/today")
    assert Counter(entry[3:] for entry in sent(phone)) == {"14:00 follow_up": 3}


def test_the_greeting_moves_to_when_the_user_gets_up(phone, begin):
    make("Report")
    begin(morning_time="auto")
    for day in range(4, 11):
        wait_until(phone, f"{day:02} 09:55")
        phone.say("/today")
    assert (sent(phone)[0], sent(phone)[-1]) == ("04 08:00 morning", "10 09:30 morning")


def test_times_are_learned_from_a_habit_and_not_from_one_odd_day(user):
    def week_of(*clocks, days=7):
        return [local(f"2031-03-{day:02}T{clock}") for day in range(1, days + 1) for clock in clocks]

    learned = times_suiting([*week_of("06:40", "13:10", "00:45"), local("2031-03-02T04:30")])
    assert {kind: f"{at:%H:%M}" for kind, at in learned.items()} == {
        "morning": "06:30",
        "follow_up": "13:00",
        "evening": "23:00",
    }
    assert times_suiting(week_of("06:40", "13:10", "22:00", days=4)) == {}
