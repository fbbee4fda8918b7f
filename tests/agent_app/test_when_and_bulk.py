import pytest

from agent_app.toolkit.registry import all_groups, all_tools, offered_tools
from tasks_app.models import Task


@pytest.fixture(autouse=True)
def _monday_at_ten(clock):
    pass


@pytest.mark.parametrize("words", ["tomorrow at 3pm", "明天下午三点"])
def test_when_sets_a_reminder(tool, words):
    assert tool("add_schedule_item", title="Call", when=words)["at"] == "2031-03-04T15:00:00+08:00"


def test_when_that_is_unreadable_or_repeats_is_refused(tool):
    assert "cannot read" in tool.error("add_schedule_item", title="Call", when="at some point")
    assert "create_task" in tool.error("add_schedule_item", title="Call", when="every day at 8am")


def test_when_makes_a_deadline_an_event_or_a_series(tool):
    assert tool("create_task", title="Report", when="by Friday")["due_at"] == "2031-03-07"
    event = tool("create_task", title="Yoga", when="tomorrow 3pm to 4pm")
    assert (event["start_at"][5:16], event["end_at"][5:16]) == ("03-04T15:00", "03-04T16:00")
    moved = tool("update_task", task_id=event["task_id"], when="Friday")
    assert (moved["start_at"][5:16], moved["end_at"][5:16]) == ("03-07T15:00", "03-07T16:00")
    series = tool("create_task", title="吃药", when="每天晚上八点")
    assert ("DAILY" in series["recurrence_rule"], series["remind_at"][0][5:16]) == (True, "03-03T20:00")


def test_when_names_a_day_or_a_period_to_look_at(tool):
    for due in ("2031-03-04", "2031-03-12"):
        task = tool("create_task", title=due, due_at=due)
    for words, title in [("tomorrow", "2031-03-04"), ("下周", "2031-03-12"), ("March 10 to March 13", "2031-03-12")]:
        assert [found["title"] for found in tool("list_tasks", when=words)["tasks"]] == [title]
    assert {item["title"] for item in tool("get_upcoming_schedule", when="next week")["items"]} == {"2031-03-12"}
    assert tool("mark_task_done", task_id=task["task_id"], when="9am")["completed_at"][5:16] == "03-03T09:00"


def test_every_tool_and_argument_can_be_loaded():
    assert sorted(offered_tools(all_groups()), key=lambda spec: spec.name) == [
        tool.spec for _name, tool in sorted(all_tools().items())
    ]


def test_forty_tasks_are_made_moved_and_undone_together(tool):
    made = tool("create_tasks", titles=[f"item {n}" for n in range(40)], list="Shopping", when="tomorrow")
    assert made["total"] == 40
    assert {task["due_at"] for task in tool("update_tasks", list="Shopping", shift_days=2)["tasks"]} == {"2031-03-06"}
    tool("undo")
    assert {str(task.due) for task in Task.objects.all()} == {"2031-03-04"}
    tool("undo")
    assert not Task.objects.exists()


def test_one_bad_title_makes_none(tool):
    assert tool.error("create_tasks", titles=["Milk", " "])
    assert not Task.objects.exists()


def test_postponing_what_is_overdue_leaves_a_series_alone(tool):
    tool("create_task", title="Pills", due_at="2031-03-01T08:00", recurrence_rule="FREQ=DAILY")
    tool("create_task", title="Later", due_at="2031-03-20")
    tool("create_task", title="Tax", due_at="2031-03-01")
    [moved] = tool("update_tasks", overdue=True, when="Friday")["tasks"]
    assert (moved["title"], moved["due_at"]) == ("Tax", "2031-03-07")
