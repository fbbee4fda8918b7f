import json

import pytest

from tasks_app.models import Task
from tests.support.model import call


def receipt_in(messages):
    [receipt] = [message for message in messages if "↩️ Undo" in message.buttons or "↩️ 撤销" in message.buttons]
    return receipt


def test_meeting_with_half_an_hours_notice(phone, model):
    model.queue([call("create_task", title="会议", start_at="2031-03-04T15:00", remind_minutes_before=[30])], "好的")
    assert receipt_in(phone.say("明天下午三点有个会议，提前半小时提醒我")).text.splitlines() == [
        "好的",
        "",
        "📅 已添加日程：会议",
        "明天15:00",
        "🔔 明天14:30",
        "优先级：中 · 任务",
    ]
    assert phone.wait(days=1, hours=4, minutes=29) == []
    [reminder] = phone.wait(minutes=1)
    assert "今天15:00 开始" in reminder.text


def test_report_due_on_friday_gets_a_last_reminder_that_day(phone):
    receipt = receipt_in(phone.say("下周五之前要完成项目报告"))
    assert "2031-03-14（周五） 截止" in receipt.text
    assert phone.wait(days=10, hours=22) == []
    assert "完成项目报告" in phone.wait(hours=1)[0].text


def test_event_is_recorded_with_no_model(phone):
    receipt = receipt_in(phone.say("meeting with Li tomorrow at 3pm"))
    assert receipt.text.splitlines()[1:3] == ["Tomorrow 15:00", "🔔 Tomorrow 14:45"]


@pytest.mark.parametrize("words", ["remind me every day at 8pm to take pills", "/remind every day at 8pm take pills"])
def test_repeating_reminder_is_set_with_no_model(phone, words):
    receipt = receipt_in(phone.say(words))
    assert receipt.text.splitlines()[:4] == [
        "🔔 Reminder set: take pills",
        "🔁 every day",
        "💊 Medicine",
        "🔔 Today 20:00",
    ]


def test_receipts_own_corrections_are_undone_with_it(phone):
    receipt = receipt_in(phone.say("meeting with Li tomorrow at 8"))
    phone.press(receipt, "I meant")
    phone.press(receipt, "Priority")
    assert "Tomorrow 20:00" in receipt.text
    assert "Priority: Low" in receipt.text
    phone.press(receipt, "Undo")
    assert not Task.objects.exists()


def test_undo_says_so_rather_than_overwrite_a_later_edit(phone, tool):
    receipt = receipt_in(phone.say("/add buy milk"))
    tool("update_task", task_id=Task.objects.get().pk, title="buy oat milk")
    phone.press(receipt, "Undo")
    assert "overwrite" in phone.flash
    assert Task.objects.get().title == "buy oat milk"


@pytest.mark.parametrize(
    ("words", "title", "due", "notes"),
    [
        ("mail <li@example.com> & *co*", "mail <li@example.com> & *co*", "None", ""),
        ("renew the passport by Friday\nbring photos", "renew the passport", "2031-03-07", "bring photos"),
        ("pay the bill by February 30", "pay the bill by February 30", "None", ""),
        ("x" * 600, "x" * 99 + "…", "None", "x" * 600),
    ],
)
def test_add_captures_to_the_inbox(phone, words, title, due, notes):
    assert title in receipt_in(phone.say(f"/add {words}")).text
    task = Task.objects.get()
    assert (task.title, str(task.due), task.content, task.task_list.name) == (title, due, notes, "Inbox")


def test_add_with_nothing_shows_how(phone):
    assert "for example" in phone.say("/add")[0].text


def test_tasks_are_paged_and_ticked_off(phone, tool):
    for number in range(1, 10):
        tool("create_task", title=f"Job {number}", due_at=f"2031-03-0{number}")
    [page] = phone.say("/tasks")
    assert page.text.splitlines()[:3] == ["Open tasks: 9", "1. Job 1", "    Due Sat 2031-03-01 · overdue"]
    phone.press(page, "▶")
    assert "☑️ Done: Job 9" in receipt_in(phone.press(page, "Job 9")).text
    assert page.text.startswith("Open tasks: 8\n1. Job 1")


def test_second_tap_in_the_list_does_not_finish_the_next_occurrence(phone, tool):
    task_id = tool("create_task", title="Gym", start_at="2031-03-03T19:00", recurrence_rule="FREQ=DAILY")["task_id"]
    [page] = phone.say("/tasks")
    data = next(data for label, data in page.buttons.items() if "Gym" in label)
    phone.press(page, data=data)
    phone.press(page, data=data)
    assert "already" in phone.flash
    assert tool("get_task_detail", task_id=task_id)["times_completed"] == 1


def test_done_on_a_reminder_finishes_the_task_and_stops_the_reminding(phone, tool):
    visa = tool("create_task", title="Visa", priority="high", remind_at=["2031-03-03T10:30", "2031-03-03T12:00"])
    tool("create_task", title="Flight", blocked_by_task_id=visa["task_id"])
    [reminder] = phone.wait(minutes=30)
    assert (
        receipt_in(phone.press(reminder, "Done")).text
        == "☑️ Done: Visa\nNo reminder will be sent.\nNow free to start: Flight"
    )
    assert reminder.buttons == {}
    assert phone.wait(days=1) == []


def test_done_on_yesterdays_reminder_finishes_yesterday_only(phone, tool):
    pills = tool(
        "create_task", title="Pills", priority="low", remind_at="2031-03-03T20:00", recurrence_rule="FREQ=DAILY"
    )
    [reminder] = phone.wait(days=1)
    phone.press(reminder, "Done")
    assert tool("get_task_detail", task_id=pills["task_id"])["recently_completed"] == ["2031-03-03T20:00:00+08:00"]
    assert reminder.buttons == {}
    assert len(phone.wait(days=1)) == 1


def test_model_sees_open_tasks_by_priority(phone, model, tool):
    tool("create_task", title="Someday", priority="low")
    urgent = tool("create_task", title="Taxes", priority="high", due_at="2031-03-01")["task_id"]
    tool("cancel_task", task_id=tool("create_task", title="Dropped")["task_id"])
    phone.say("what is on my plate?")
    seen = json.dumps(model.requests[0], default=str)
    assert seen.index(f"Taxes (high, due 2031-03-01, overdue, task_id={urgent})") < seen.index("Someday")
    assert "Dropped" not in seen


def test_models_nulls_beside_a_real_change_clear_nothing(phone, model, tool):
    task_id = tool("create_task", title="Taxes", due_at="2031-03-07")["task_id"]
    model.queue([call("update_task", task_id=task_id, priority="high", due_at=None, content=None)], "Done.")
    phone.say("make the taxes urgent")
    assert (Task.objects.get().priority, str(Task.objects.get().due)) == ("high", "2031-03-07")


def test_receipt_marks_a_new_routine_as_a_medicine(phone):
    receipt = receipt_in(phone.say("remind me every day at 8pm to stretch"))
    phone.press(receipt, "It is a medicine")
    assert Task.objects.get().is_medicine
    phone.press(receipt, "Not a medicine")
    assert not Task.objects.get().is_medicine
