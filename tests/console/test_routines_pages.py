from tasks_app.models import Habit, Stock
from tests.tasks_app.helpers import local


def test_a_stock_is_counted_and_the_record_printed(console, tool, clock):
    rule = {"remind_at": ["2031-03-03T20:00"], "recurrence_rule": "FREQ=DAILY"}
    task_id = tool("create_task", title="=Iron <b>", **rule)["task_id"]
    assert "from 0" in console.submit("tasks_app/stock/add/", task=task_id, left="-1")
    assert "3 left, enough until Wed 2031-03-05" in console.submit("tasks_app/stock/add/", task=task_id, left="3")
    clock.move_to(local("2031-03-03 20:10"))
    tool("mark_task_done", task_id=task_id)
    clock.shift(1)
    assert "2 left, enough until Tue 2031-03-04" in console.submit(Stock.objects.get(), per_occurrence="2")
    assert "✓ Done 1" in console.read("history/")
    page = console.submit("record/", task=task_id, language="zh-hans")
    assert "2031-03-03 20:00=Iron <b>已服用2031-03-03 20:10" in page
    assert "\"'=Iron " in console.submit("record/", task=task_id, csv="1")
    assert "before the start" in console.submit("record/", first="2031-03-05", last="2031-03-01")


def test_a_habit_is_added_changed_and_ticked(console):
    console.submit("tasks_app/habit/add/", title="Swim", times="2", per="week")
    console.submit(Habit.objects.get(), title="Swim far", times="3")
    console.press(Habit.objects.get(), "log")
    assert "Swim far 1 of 3 this week" in console.read("tasks_app/habit/")
