"""Stock and habits, through the two formats that other programs read too."""

import pytest
from django.utils import timezone

from agent_app.transfer.exporting import export
from tasks_app.models import Habit, Stock, Task
from tests.agent_app.transfer.helpers import counts, take, task
from tests.schedule_app.living import until

pytestmark = pytest.mark.parametrize("format", ["ics", "csv"])


def exported(format):
    return export(format, now=timezone.now()).content.decode()


def details(tool):
    found = (tool("get_task_detail", task_id=task(title).pk) for title in ("Warfarin", "run"))
    return next(found)["stock"], next(found)["habit"]


@pytest.fixture
def before(phone, tool):
    fields = {"remind_at": "2031-03-03T20:00", "recurrence_rule": "FREQ=DAILY", "medicine": True}
    warfarin = tool("create_task", title="Warfarin", **fields)["task_id"]
    tool("set_stock", task_id=warfarin, count=28, refill_days=5)
    phone.say("run 2 times a week")
    for day, each in ((3, 2), (4, 0.5)):
        until(phone, f"2031-03-0{day} 20:01")
        tool("mark_task_done", task_id=warfarin)
        phone.say("ran 5 km")
        tool("set_stock", task_id=warfarin, per_occurrence=each)
    stock, habit = details(tool)
    assert (stock["count"], habit["streak"]) == (25, 1)
    return stock, habit


def test_what_is_left_and_the_streak_come_back(before, tool, as_someone_new, format):
    content = exported(format)
    with as_someone_new():
        assert take(content).notes == []
        assert details(tool) == before
        assert [(row.amount, row.unit) for row in task("run").exceptions.all()] == [(5, "km")] * 2
        assert counts(take(content)) == (0, 0, 2, 0)


def test_a_later_export_brings_a_new_count_but_leaves_a_target_changed_here(before, tool, as_someone_new, format):
    first = exported(format)
    tool("set_stock", task_id=task("Warfarin").pk, count=60)
    tool("update_task", task_id=task("run").pk, content="In the park")
    second = exported(format)
    with as_someone_new():
        take(first)
        Habit.objects.update(times=4)
        take(second)
        assert (details(tool)[0]["count"], Habit.objects.get().times) == (60, 4)


def test_a_count_that_cannot_be_is_named_and_the_task_kept(before, as_someone_new, format):
    content = exported(format).replace("\r\n ", "").replace("28.000", "-28")
    with as_someone_new():
        assert "stock and habit could not be read" in str(*take(content).notes)
        assert (Task.objects.count(), Stock.objects.count()) == (2, 0)
