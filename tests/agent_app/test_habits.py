import pytest
from django.utils import timezone

from agent_app.transfer.exporting import export
from tasks_app.models import Habit
from tests.schedule_app.living import until
from tests.tasks_app.helpers import local


def standing(tool):
    return tool("get_task_detail", task_id=Habit.objects.get().task_id)["habit"]


def test_streaks_and_extra_times(clock, tool):
    swim = tool("create_habit", title="Swim", times=2, per="week")["task_id"]
    for day in ("03", "03", "04", "05", "11", "12", "17", "24", "25"):
        clock.move_to(local(f"2031-03-{day} 19:00"))
        assert tool("mark_task_done", task_id=swim)["status"] == "todo"
    history = tool("get_history", task_id=swim)
    assert (history["streak"], history["best_streak"], history["totals"]["done"]) == (1, 2, 9)
    tool("mark_task_done", task_id=swim, occurrence="2031-03-19")
    assert standing(tool)["streak"] == 4
    tool("set_outcome", task_id=swim, occurrence="2031-03-11", outcome="missed")
    assert standing(tool)["streak"] == 2
    assert all(b"Swim" in export(format, now=timezone.now()).content for format in ("json", "csv", "ics"))


@pytest.mark.parametrize(
    ("made", "said", "done", "amounts"),
    [
        (
            "Run 3 times a week",
            ["ran 5 km", "I just ran 2.5km", "went for a run", "I didn't run", "run"],
            3,
            {"km": 7.5},
        ),
        ("drink water twice a day", ["drank 300 ml of water", "drank 2 glasses of wine"], 1, {"ml": 300}),
        ("每周跑步3次", ["跑了5公里", "今天跑步了", "没跑步", "跑步", "跑步3公里", "跑了"], 3, {"公里": 8}),
        ("每天喝水八次", ["喝了300毫升水", "喝了2杯酒"], 1, {"毫升": 300}),
    ],
)
def test_the_words(phone, tool, made, said, done, amounts):
    for words in (made, *said):
        phone.say(words)
    assert (standing(tool)["done"], standing(tool)["amounts"]) == (done, amounts)


@pytest.mark.parametrize("words", ["take aspirin twice a day", "每天吃药3次", "run 0 times a week"])
def test_what_is_no_habit(phone, words):
    assert phone.say(words)
    assert not Habit.objects.exists()


def test_one_nudge_on_the_last_day_that_leaves_time(phone, tool):
    phone.say("run 3 times a week")
    phone.say("ran 5 km")
    assert until(phone, "2031-03-08 17:59") == []
    [nudge] = until(phone, "2031-03-08 18:01")
    assert "1 of 3 this week" in nudge.text
    phone.press(nudge, "I did it")
    phone.press(nudge, "I did it")
    assert standing(tool)["done"] == 2
    assert until(phone, "2031-03-14 17:00") == []
    assert len(until(phone, "2031-03-16 23:00")) == 1


def test_ticking_correcting_and_undo(phone, tool):
    tool("create_task", title="Iron <b>", remind_at=["2031-03-03T20:00"], recurrence_rule="FREQ=DAILY")
    phone.say("stretch twice a day")
    [today] = phone.say("/routines")
    drawn = today.keyboard[1][0]["callback_data"]
    [receipt] = phone.press(today, "stretch")
    phone.press(today, data=drawn)
    phone.press(today, "Iron")
    assert "☑️ 20:00 Iron <b> · Done" in today.text
    assert "1 of 2 today" in today.text
    listed = phone.say("/history stretch")[0]
    phone.press(listed, "✏️ 1")
    [removal] = phone.press(listed, "Open")
    assert standing(tool)["done"] == 0
    phone.press(removal, "Undo")
    assert standing(tool)["done"] == 1
    phone.press(receipt, "Undo")
    assert standing(tool)["done"] == 0


def test_with_a_daily_reminder_an_extra_time_leaves_tomorrows_alone(clock, tool):
    task_id = tool("create_habit", title="Walk", times=2, per="day")["task_id"]
    tool("update_task", task_id=task_id, remind_at=["2031-03-03T18:00"], recurrence_rule="FREQ=DAILY")
    for _ in range(3):
        walk = tool("mark_task_done", task_id=task_id)
    assert (walk["habit"]["done"], walk["next_at"]) == (3, "2031-03-04T18:00:00+08:00")
