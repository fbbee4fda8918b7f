"""A weak model's mistakes are not stored, and a capable model's judgement is."""

import re

import pytest

from agent_app.models import Receipt
from benchmarks.chat import case_from, cases, furnish, play, sample, stored
from tasks_app.models import Task
from tests.agent_app.conversation.helpers import results, texts, titles
from tests.support.model import call

SIX = "2031-03-04T18:00"


def verdict(line, phone):
    return play(case_from(line, "en" if line[0].isascii() else "zh"), phone)


def script(model, name, **arguments):
    """The model makes this one call. An argument that ends in `_id` is given as the title of its row."""

    def rule(body):
        if body["messages"][-1]["role"] == "tool":
            return "Done."
        context = body["messages"][-1]["content"]
        ids = {
            key: re.search(rf"{title} .*{key}=(\w+)", context)[1] for key, title in arguments.items() if "_id" in key
        }
        return call(name, **arguments | ids)

    model.rule = rule


@pytest.mark.parametrize(
    ("line", "name", "arguments"),
    [
        ("Buy milk >> tap: Add => milk", "add_schedule_item", {"title": "Buy milk", "at": SIX}),
        ("买牛奶 >> tap: 添加 => 牛奶", "create_task", {"title": "Milk", "when": "tomorrow 10am"}),
        ("提醒我给房东发消息 => says 时间", "add_schedule_item", {"title": "房东", "when": "18:00"}),
        ("remind me to mow the lawn => says when", "add_schedule_item", {"title": "Mow", "in_minutes": 60}),
        ("move the dentist => says when", "update_task", {"task_id": "Dentist", "start_at": SIX}),
        ("to do:\n1. clean the oven\n2. sort the photos => oven; photos", "create_task", {"title": "x", "due_at": SIX}),
        ("待办：\n1、擦油烟机\n2、整理照片 => 油烟机; 照片", "cancel_task", {"task_id": "浇花"}),
        ("remind me at 4pm to swim => swim 03-03T16:00", "cancel_schedule_item", {"schedule_item_id": "Call Mum"}),
        ("pay the rent by Friday\nemail Sam => rent 03-07; sam", "create_task", {"title": "Rent", "when": "Friday"}),
        ("add jam, rice and tea to the shopping list => jam; rice; tea", "create_task", {"title": "jam"}),
        ("周五前审预算 #工作 45m => 预算 03-07 #工作", "create_task", {"title": "预算", "due_at": "2031-03-14"}),
        ("move the dentist to Friday => dentist 03-07T15:00", "create_task", {"title": "Dentist", "when": "Friday"}),
        ("move the dentist to Friday => dentist 03-07T15:00", "cancel_task", {"task_id": "Dentist"}),
        ("skip the bins this week => bins skipped:03-06", "cancel_task", {"task_id": "Take out the bins"}),
        ("I have a haircut tomorrow at 6pm => haircut 18:00 todo", "add_schedule_item", {"title": "Cut", "at": SIX}),
    ],
)
def test_a_misreading_gives_way_to_amayas_own(phone, model, line, name, arguments):
    script(model, name, **arguments)
    outcome = verdict(line, phone)
    assert outcome[0] == "right", outcome
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("line", "name", "arguments"),
    [
        ("remind me after lunch to nap => snore 03-04T18:00", "add_schedule_item", {"title": "Snore", "at": SIX}),
        ("remind me to pack before my flight => bags 18:00", "add_schedule_item", {"title": "Bags", "at": SIX}),
        ("remind me to stretch, you pick => yoga 18:00", "add_schedule_item", {"title": "Yoga", "at": SIX}),
        ("到家提醒我收衣服 => laundry 18:00", "add_schedule_item", {"title": "Laundry", "at": SIX}),
        ("Buy milk => oat", "create_task", {"title": "Oat milk"}),
        ("remind me tomorrow at 6 to take my pills => dose 18:00", "add_schedule_item", {"title": "Dose", "at": SIX}),
        ("clear everything for Friday => tax gone", "cancel_task", {"task_id": "Submit the tax return"}),
        ("remind me at sunset to lock up => coop 18:00", "add_schedule_item", {"title": "Coop", "at": SIX}),
        ("睡醒提醒我喝水 => water 18:00", "add_schedule_item", {"title": "Water", "at": SIX}),
        ("remind me to take my card to the dentist => card 18:00", "add_schedule_item", {"title": "Card", "at": SIX}),
        ("税报完了 => 报税 done", "mark_task_done", {"task_id": "交报税材料"}),
        ("phoned my mother => mum gone", "cancel_schedule_item", {"schedule_item_id": "Call Mum"}),
        ("got the groceries => eggs done; bread done", "update_tasks", {"in_list": "Shopping", "status": "done"}),
        ("scrap that one => dentist gone", "cancel_task", {"task_id": "Dentist"}),
        (
            "the plumber came round, no need => plumber gone",
            "cancel_schedule_item",
            {"schedule_item_id": "Call the plumber"},
        ),
        ("dentist on Friday at 3pm => dentist 03-07", "update_task", {"task_id": "Dentist", "when": "Friday 3pm"}),
    ],
)
def test_a_capable_model_keeps_its_reading(phone, model, line, name, arguments):
    script(model, name, **arguments)
    outcome = verdict(line, phone)
    assert outcome[0] == "right", outcome
    assert texts(phone.messages[-1:]).startswith("Done.")
    assert "⚠️ You named" not in texts(phone.messages)


def test_the_time_is_taken_when_the_user_gives_it(phone, model, settings):
    settings.PLAIN_REQUESTS_FIRST = True
    script(model, "add_schedule_item", title="房东", at=SIX)
    assert verdict("提醒我给房东发消息 >> 下午三点 => 房东 03-03T15:00", phone)[0] == "right"


def test_a_time_that_the_model_proposed_may_be_agreed_to(phone, model):
    model.queue("Tomorrow at 6pm? [[Yes]] [[No]]", call("add_schedule_item", title="Mow", at=SIX), "Set.")
    assert verdict("remind me to mow the lawn >> tap: Yes => mow 03-04T18:00", phone)[0] == "right"


def test_a_time_already_used_is_no_ground_for_the_next_request(phone, model):
    model.queue(call("add_schedule_item", title="swim", when="4pm"), "Set.")
    model.queue(call("add_schedule_item", title="Milk", when="4pm"))
    assert verdict("remind me at 4pm to swim >> Buy milk >> tap: Add => swim 16:00; milk", phone)[0] == "right"


@pytest.mark.parametrize("line", ["remind me at 4pm to swim >> and to bring a towel", "四点提醒我游泳 >> 还有带毛巾"])
def test_a_request_that_continues_the_last_may_share_its_time(phone, model, line):
    model.queue(call("add_schedule_item", title="swim", at="2031-03-03T16:00"), "Set.")
    model.queue(call("add_schedule_item", title="towel", at="2031-03-03T16:00"), "Set.")
    assert verdict(f"{line} => swim 16:00; towel 16:00", phone)[0] == "right"
    assert "⚠️" not in texts(phone.messages)


def test_a_time_from_a_reply_on_the_same_subject_is_not_invented(phone, model, settings):
    settings.PLAIN_REQUESTS_FIRST = True
    model.queue("The concert is tomorrow at 6pm.", call("create_task", title="Concert", start_at=SIX), "Added.")
    assert verdict("look for live music >> add the concert => concert 03-04T18:00", phone)[0] == "right"
    assert "⚠️" not in texts(phone.messages)


def test_something_that_the_last_reply_named_may_be_changed(phone, model, tool):
    task = tool("create_task", title="Tax return")
    model.queue("The tax return.", call("update_task", task_id=task["task_id"], priority="high"), "Done.")
    phone.say("what is most pressing?")
    assert "tap" not in texts(phone.say("bump the priority"))


@pytest.mark.parametrize(
    ("title", "said", "name", "status"),
    [
        ("看牙医", "cancel the dentist", "cancel_task", "cancelled"),
        ("Buy stamps", "邮票买好了", "mark_task_done", "done"),
        ("看牙医", "I missed the bus", "cancel_task", "todo"),
        ("Buy stamps", "你好", "mark_task_done", "todo"),
    ],
)
def test_an_order_or_a_report_may_mean_a_title_in_the_other_language(phone, model, tool, title, said, name, status):
    task = tool("create_task", title=title)
    phone.wait(days=1)
    model.queue(call(name, task_id=task["task_id"]), "Done.")
    phone.say(said)
    assert Task.objects.get().status == status


def test_a_filter_that_nothing_points_to_waits_for_a_tap(phone, model):
    script(model, "update_tasks", in_list="Shopping", status="done")
    assert verdict("how are you? => says tap", phone)[0] == "right"


@pytest.mark.parametrize(
    ("said", "is_kept"),
    [("thanks!", True), ("谢谢", True), ("add mop floor", True), ("I didn't mean to", False), ("手滑了", False)],
)
def test_undo_needs_words_that_take_something_back(phone, model, said, is_kept):
    model.queue(call("create_task", title="Sweep"), "Added.", call("undo"))
    phone.say("add sweep")
    phone.say(said)
    assert Task.objects.filter(title="Sweep", status="todo").exists() is is_kept


def test_a_reason_for_putting_off_a_ring_is_no_title(phone, model, tool, settings):
    settings.PLAIN_REQUESTS_FIRST = True
    item = tool("add_schedule_item", title="Call Mum", in_minutes=1)
    phone.wait(minutes=2)
    model.queue(call("snooze_reminder", schedule_item_id=item["schedule_item_id"], when="in 20 minutes"), "Later.")
    assert texts(phone.say("remind me in 20 minutes, I'm driving")).startswith("Later.")
    assert set(titles()) == {"Call Mum"}


def test_a_replacement_is_not_added_beside_what_it_replaces(phone, model, tool, settings):
    settings.PLAIN_REQUESTS_FIRST = True
    task = tool("create_task", title="Milk")
    model.queue(call("update_task", task_id=task["task_id"], title="Oat milk"), "Changed.")
    phone.say("add oat milk instead")
    assert Task.objects.get().title == "Oat milk"


def test_a_second_requests_day_does_not_shift_the_first(phone, model):
    model.queue(call("add_schedule_item", title="Pack", at=SIX))
    model.queue(call("add_schedule_item", title="Go", at="2031-03-05T18:00"), "Set.")
    line = "remind me tomorrow at 6pm to pack, and the day after to go => pack 03-04T18:00; go 03-05T18:00"
    assert verdict(line, phone)[0] == "right"


def test_a_bare_set_is_doubted_when_nothing_was_written(phone, model):
    model.default = "All set!"
    assert "Nothing has been set" in texts(phone.say("remind me after lunch to nap"))


def test_a_task_for_something_is_titled_by_it(phone):
    phone.say("add a task for the quarterly taxes")
    assert Task.objects.get().title == "the quarterly taxes"


def test_a_later_write_with_an_invented_time_is_refused(phone, model):
    model.queue(call("create_task", title="Milk"), call("add_schedule_item", title="Milk", at=SIX), "Added.")
    assert verdict("Buy milk => milk todo", phone)[0] == "right"
    assert "named no time" in results(model.requests[-1])[-1]["error"]


def test_a_time_chosen_for_words_that_amaya_cannot_read_is_pointed_out(phone, model):
    model.queue(call("add_schedule_item", title="Garage", at=SIX), "Set.")
    assert "You named no time" in texts(phone.say("the garage is a mess"))


def test_a_change_to_something_unmentioned_waits_for_a_tap(phone, model):
    furnish("en")
    before = stored()
    script(model, "cancel_task", task_id="Dentist")
    [asked] = phone.say("my tooth stopped hurting")
    assert stored() == before
    phone.press(asked, "Confirm")
    assert Task.objects.get(title="Dentist").status == "cancelled"


@pytest.mark.parametrize("text", ["mow the lawn tomorrow at 7 !high", "mow the lawn every Friday #home"])
def test_marks_do_not_make_a_doubtful_time_certain(phone, model, settings, text):
    settings.PLAIN_REQUESTS_FIRST, model.default = True, "Morning or evening?"
    assert texts(phone.say(text)) == "Morning or evening?"


@pytest.mark.parametrize(
    "line",
    [
        "cancel the call >> cancel both => mum gone; plumber gone",
        "cancel the call >> both => mum gone; plumber gone",
        "cancel both calls => mum gone; plumber gone",
        "cancel both =>",
        "取消打电话 >> 两个都取消 => 妈妈 gone; 水管工 gone",
        "取消打电话 >> 都取消 => 妈妈 gone; 水管工 gone",
        "remind me at 2pm to swim and at 5pm to leave >> cancel both =>",
    ],
)
def test_both_means_the_two_just_offered_or_written(phone, line):
    outcome = verdict(line, phone)
    assert outcome[0] == "right", outcome


def test_both_means_the_two_that_the_model_named(phone, model, settings):
    settings.PLAIN_REQUESTS_FIRST = True
    model.queue("You have Call Mum and Call the plumber.")
    assert verdict("who must I phone? >> cancel both => mum gone; plumber gone", phone)[0] == "right"


def test_a_reminder_set_twice_says_so(phone):
    first, second = (texts(phone.say("remind me at 4pm to swim")) for _time in range(2))
    assert ("ring twice" in first, "ring twice" in second, titles()) == (False, True, ["swim", "swim"])


def test_the_judge_rejects_a_time_that_was_not_asked_for(phone, model):
    script(model, "add_schedule_item", title="Garage", at=SIX)
    assert verdict("the garage is a mess => garage", phone)[0] == "wrong"


def test_another_seed_gives_another_sample():
    assert sample(cases(), 60) == sample(cases(), 60, 0) != sample(cases(), 60, 1)


@pytest.mark.parametrize("words", ["snooze 15 min", "15分钟后再提醒我"])
def test_a_snooze_that_the_model_only_talks_about_is_made(phone, model, tool, words):
    tool("add_schedule_item", title="Call mum", in_minutes=1)
    phone.wait(minutes=1)
    model.default = "The reminder is to wait for a quarter of an hour."
    phone.say(words)
    assert [one["at"][11:16] for one in tool("get_upcoming_schedule", days=1)["items"]] == ["10:16"]


@pytest.mark.parametrize("words", ["took warfarin", "pause warfarin until Friday", "warfarin: 28 left", "吃了warfarin"])
def test_a_report_on_a_routine_that_the_model_only_talks_about_is_stored(phone, model, tool, words):
    tool("create_task", title="Warfarin", remind_at=["2031-03-03T10:30"], recurrence_rule="FREQ=DAILY", medicine=True)
    model.default = "Warfarin thins the blood, and it is good to keep to the same hour with it every single day."
    phone.say(words)
    assert Receipt.objects.count() == 2
    phone.say("I run 3 times a week")
    assert Receipt.objects.count() == 2
