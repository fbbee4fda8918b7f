"""Kinds of request that are easy to misread, judged by what is stored."""

import pytest
from django.utils import timezone

from agent_app.models import Receipt
from benchmarks.chat import case_from, furnish, play
from schedule_app.models import ScheduleItem
from schedule_app.reminders.selectors import reminders_open
from tests.agent_app.conversation.helpers import texts
from tests.support.model import call

FLOWERS, FLOWERS_ZH = "remind me at 4pm to buy flowers >> ", "下午四点提醒我买花 >> "

LINES = [
    FLOWERS + "and at 6pm too => flowers 16:00; flowers 18:00",
    FLOWERS + "reply: and tomorrow => flowers 03-03T16:00; flowers 03-04T16:00",
    FLOWERS + "sorry, remind me at 5pm to buy flowers => flowers 17:00",
    FLOWERS + "wait a minute >> reply: until Friday => flowers 03-03T16:00",
    FLOWERS + "when is the dentist? >> cancel it => flowers 16:00",
    FLOWERS + "when is the dentist? >> make it 5pm => flowers 16:00; dentist 03-06T17:00",
    FLOWERS + "when is the party? >> make it 5pm => flowers 16:00",
    "看牙医是几点 >> 改成下午五点 => 牙医 03-06T17:00",
    FLOWERS_ZH + "六点再提醒一次 => 花 16:00; 花 18:00",
    FLOWERS_ZH + "还是五点提醒我吧 => 花 17:00",
    FLOWERS_ZH + "不是明天 => 花 03-03T16:00",
    FLOWERS_ZH + "推迟一点 => 花 16:00",
    "add sweep up >> done => sweep done",
    "add sweep up >> wait: 300 >> cancel => sweep",
    "delete the shopping list => eggs #inbox; bread #inbox",
    "Finish the tax return by Thursday >> tap: Move => submit 03-06",
    "Finish the tax return by Thursday >> add another => finish 03-06",
    "remind me to book a table for 7pm >> 2pm => table 7pm 14:00",
    "我想把看牙医挪到周五下午四点 => 牙医 03-07T16:00",
    "move the dentist from 3 to 4 => dentist 03-06T16:00",
    "move the dentist a day later => dentist 03-07T15:00",
    "move the dentist reminder to 1pm => dentist 15:00 13:00",
    "move call mum to tomorrow at 7 => mum 03-04T19:00",
    "/routines tomorrow => says 03-04",
    "/routines bins => says none",
    "/new buy milk => says milk",
]
NO_WRITES = [
    "my wife will remind me at 5pm >> remind me tomorrow at 3 no 4 to call Bob >> take the eggs off the stove",
    "don't remind me about the plants until Friday >> skip the plants this week >> no need to water the plants",
    "move the dentist to lunchtime >> move the dentist to the next day >> change the eggs to 12",
    "你怎么没在九点提醒我 >> 提醒我买周五的票 >> 别把牛奶加到购物清单 >> 把牛奶加到刚才的清单 >> 把牙医改到晚上",
]


def played(line, phone):
    return play(case_from(line, "en" if line[0].isascii() else "zh"), phone)


@pytest.mark.parametrize("line", LINES + [f"{turns} =>" for turns in NO_WRITES])
def test_only_what_was_asked_for_is_stored(phone, line):
    verdict, changed = played(line, phone)
    assert verdict == "right", (changed, phone.messages[-1].text)


def test_cancel_in_reply_to_a_ring_does_not_end_the_series(phone):
    assert played("cancel call mum >> wait: 541 >> reply: cancel that => mum gone", phone)[0] == "right"
    assert "repeats" in phone.messages[-1].text


def test_a_tick_in_routines_redraws_the_routines(phone):
    furnish("en")
    [listing] = phone.say("/routines")
    phone.press(listing, "☑️ 19:00 Water the plants")
    assert "☑️ 19:00 Water the plants" in listing.text


@pytest.mark.parametrize(
    "line", [LINES[0], "add mop floor >> done => mop done", "wait: 541 >> skip => plants skipped:03-03"]
)
def test_a_follow_up_is_served_when_the_model_does_nothing(phone, model, settings, line):
    settings.PLAIN_REQUESTS_FIRST, model.default = True, "Sure."
    assert played(line, phone)[0] == "right"


def test_a_daily_dose_is_not_stored_as_one_reminder(phone, model):
    model.queue(call("add_schedule_item", title="吃药", at="2031-03-04T08:00:00Z"), "I will remind you every day at 8.")
    assert played("每天早上八点提醒我吃药 => 吃药 03-04T08:00 daily", phone)[0] == "right"


@pytest.mark.parametrize(
    ("said", "written", "stored"),
    [
        ("Bob is ill, so the dentist has to be Friday at 4pm", "2031-03-08T16:00:00Z", "Friday 16:00"),
        ("put off by a week the dentist on Thursday at 3pm", "2031-03-13T15:00", "2031-03-13 15:00"),
        ("the dentist has to be at 4pm", "2031-03-06T16:00", "Thursday 16:00"),
    ],
)
def test_a_move_is_to_the_day_that_the_user_named(phone, model, tool, said, written, stored):
    task = tool("create_task", title="Dentist", start_at="2031-03-06T15:00")
    model.queue(call("update_task", task_id=task["task_id"], start_at=written), "Moved.")
    assert stored in texts(phone.say(said))


def test_the_time_of_the_thing_itself_does_not_overrule_the_model(phone, model, settings):
    settings.PLAIN_REQUESTS_FIRST = True
    model.queue(call("add_schedule_item", title="Book a table", at="2031-03-03T12:00"), "Set.")
    assert "12:00" in texts(phone.say("remind me to book a table for 7pm"))


@pytest.mark.parametrize(
    ("said", "is_kept"),
    [
        ("don't cancel the dentist", True),
        ("Please do not ever delete that", True),
        ("别取消牙医", True),
        ("不要把看牙医删了", True),
        ("don't forget to cancel the dentist", False),
        ("别忘了取消牙医", False),
        ("I don't need it, cancel the dentist", False),
    ],
)
def test_a_removal_that_the_user_forbade_waits_for_a_tap(phone, model, tool, said, is_kept):
    task = tool("create_task", title="Dentist" if said.isascii() else "看牙医", start_at="2031-03-06T15:00")
    model.queue(call("delete_task", task_id=task["task_id"]), "OK.")
    phone.say(said)
    assert bool(tool("list_tasks")["tasks"]) is is_kept


@pytest.mark.parametrize(
    ("title", "order", "report"),
    [
        ("read the lease", "read the lease and remind me at 5pm to call Tom", "I've read the lease"),
        ("put the chairs away", "put the chairs away", "I put the chairs away"),
        ("feed the cat", "feed the cat", "fed the cat"),
        ("make the bed", "make the bed", "made the bed"),
        ("buy dried fruit", "buy dried fruit", "bought dried fruit"),
        ("wash the car", "have the car washed", "washed the car"),
        ("了解房价", "了解房价", "了解过房价了"),
        ("浇花", "帮我把花浇了", "花浇了"),
        ("浇花", "把花浇了吧", "我把花浇了"),
    ],
)
def test_an_order_is_no_report(phone, tool, title, order, report):
    tool("add_schedule_item", title=title, in_minutes=600)
    item = ScheduleItem.objects.get()
    phone.say(order)
    assert item in reminders_open()
    phone.say(report)
    assert item not in reminders_open()


@pytest.mark.parametrize(
    ("routine", "order", "report"),
    [
        ("read 3 times a week", "read", "read today"),
        ("feed the fish 2 days after I last did", "feed the fish", "fed the fish"),
    ],
)
def test_an_order_logs_no_routine(phone, routine, order, report):
    phone.say(routine)
    phone.say(order)
    assert Receipt.objects.count() == 1
    phone.say(report)
    assert Receipt.objects.count() == 2


@pytest.mark.parametrize(
    ("text", "minutes_later", "snoozed_for"),
    [
        ("等20分钟", 0, 20),
        ("再等我半个小时吧", 0, 30),
        ("wait 20 minutes", 0, 20),
        ("give me another ten minutes", 0, 10),
        ("5 more minutes", 0, 5),
        ("wait a minute", 0, None),
        ("等一下", 0, None),
        ("等20分钟", 300, None),
    ],
)
def test_asking_to_wait_snoozes_what_has_just_rung(phone, text, minutes_later, snoozed_for):
    phone.say("remind me in 5 minutes to stretch")
    phone.wait(minutes=5 + minutes_later)
    phone.say(text)
    coming = ScheduleItem.objects.filter(acknowledgment_status__in=["pending", "snoozed"])
    waits = [round((item.due_at - timezone.now()).total_seconds() / 60) for item in coming]
    assert waits == ([snoozed_for] if snoozed_for else [])
