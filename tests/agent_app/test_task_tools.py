import json
from dataclasses import asdict

import pytest

from agent_app.toolkit.registry import all_tools
from tasks_app.models import Task, TaskList

pytestmark = pytest.mark.usefixtures("clock")


def titles(page):
    return [task["title"] for task in page["tasks"]]


def agenda(tool, days=3):
    return [item["at"][5:16] for item in tool("get_upcoming_schedule", days=days)["items"]]


def test_created_task_comes_back_as_stored(tool):
    task = tool("create_task", title=" Report ", due_at="2031-03-07", priority="HIGH", list="Work", group="Q1")
    assert tool("get_task_detail", task_id=task["task_id"].lower()) == task
    assert (task["title"], task["due_at"], task["priority"]) == ("Report", "2031-03-07", "high")
    assert (task["list"], task["group"], task["remind_at"]) == ("Work", "Q1", ["2031-03-07T09:00:00+08:00"])


def test_refused_task_leaves_no_new_list_behind(tool):
    assert "passed" in tool.error("create_task", title="a", list="Work", remind_at="2031-03-01T09:00")
    assert not TaskList.objects.filter(name="Work").exists()


def test_built_in_list_answers_to_its_chinese_name(tool):
    assert tool("create_task", title="a", list="清单")["list"] == "Checklist"


def test_group_is_found_without_naming_its_list(tool):
    tool("create_task", title="a", list="Work", group="Q1")
    assert tool("create_task", title="b", group="q1")["list"] == "Work"
    assert tool("list_tasks", group="Q1")["total"] == 2


def test_event_in_the_past_is_kept_with_a_warning(tool):
    task = tool("create_task", title="a", start_at="2030-03-07T09:00")
    assert (task["warnings"], task["remind_at"]) == (["That time has already passed."], [])


def test_workday_series_says_when_the_year_has_no_table(tool):
    task = tool("create_task", title="a", start_at="2090-03-07T09:00", recurrence_rule="FREQ=DAILY;X-WORKDAYS=CN")
    assert "no official holiday table for CN in 2090" in task["warnings"][0]


@pytest.mark.parametrize("how", [{"due_at": None}, {"clear": ["due_at"]}])
def test_deadline_can_be_cleared(tool, how):
    task_id = tool("create_task", title="a", due_at="2031-03-07", content="kept")["task_id"]
    task = tool("update_task", task_id=task_id, **how)
    assert (task["due_at"], task["content"]) == (None, "kept")


def test_emptying_the_reminders_silences_the_default_too(tool):
    task_id = tool("create_task", title="a", start_at="2031-03-07T09:00", remind_minutes_before=[60, 5])["task_id"]
    assert len(tool("get_task_detail", task_id=task_id)["remind_at"]) == 2
    assert tool("update_task", task_id=task_id, remind_at=[])["remind_at"] == []


def test_update_must_say_something_that_exists(tool):
    task_id = tool("create_task", title="a")["task_id"]
    assert tool.error("update_task", task_id=task_id) == "Say what to change."
    assert "Cannot clear title" in tool.error("update_task", task_id=task_id, clear="title")
    assert "no task" in tool.error("update_task", task_id=task_id, blocked_by_task_id="nothing")


def test_finished_task_can_be_reopened(tool):
    task_id = tool("create_task", title="a", due_at="2031-03-07")["task_id"]
    assert tool("mark_task_done", task_id=task_id)["completed_at"] == "2031-03-03T10:00:00+08:00"
    task = tool("update_task", task_id=task_id, status="todo")
    assert (task["status"], task["completed_at"], len(task["remind_at"])) == ("todo", None, 1)


def test_finishing_a_blocker_names_what_is_free(tool):
    visa = tool("create_task", title="Visa")["task_id"]
    tool("create_task", title="Flight", blocked_by_task_id=visa)
    assert [task["title"] for task in tool("mark_task_done", task_id=visa)["unblocked"]] == ["Flight"]


def test_listing_is_filtered_and_paged(tool):
    for day in range(4, 9):
        tool("create_task", title=f"Day {day}", due_at=f"2031-03-0{day}", priority="high" if day == 8 else "low")
    first = tool("list_tasks", limit=2)
    assert (titles(first), first["total"], first["next_offset"]) == (["Day 8", "Day 4"], 5, 2)
    assert tool("list_tasks", offset=4)["next_offset"] is None
    assert titles(tool("list_tasks", from_date="2031-03-05", to_date="2031-03-06")) == ["Day 5", "Day 6"]
    assert titles(tool("list_tasks", priority="High", list="task")) == ["Day 8"]
    assert "The lists are: Inbox" in tool.error("list_tasks", list="Nowhere")


def test_search_finds_finished_tasks_too(tool):
    tool("mark_task_done", task_id=tool("create_task", title="准备周会的会议纪要")["task_id"])
    assert (tool("search_tasks", query="会议")["total"], tool("list_tasks")["total"]) == (1, 0)


def test_one_occurrence_is_done_skipped_moved_and_restored(tool):
    gym = tool("create_task", title="Gym", start_at="2031-03-03T19:00", recurrence_rule="FREQ=DAILY;COUNT=3")["task_id"]
    done = tool("mark_task_done", task_id=gym)
    assert (done["status"], done["times_completed"], done["next_at"]) == ("todo", 1, "2031-03-04T19:00:00+08:00")
    tool("skip_occurrence", task_id=gym, occurrence="2031-03-04")
    tool("move_occurrence", task_id=gym, occurrence="2031-03-05", to="2031-03-08")
    assert agenda(tool, days=7) == ["03-03T19:00", "03-08T19:00"]
    tool("restore_occurrence", task_id=gym, occurrence="2031-03-05")
    assert agenda(tool, days=7) == ["03-03T19:00", "03-05T19:00"]


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("create_task", {"title": "b", "list": "New"}),
        ("update_task", {"task_id": None, "start_at": "2031-03-04T07:00", "list": "Checklist"}),
        ("mark_task_done", {"task_id": None}),
        ("cancel_task", {"task_id": None}),
        ("delete_task", {"task_id": None}),
        ("skip_occurrence", {"task_id": None, "occurrence": "2031-03-04"}),
        ("move_occurrence", {"task_id": None, "occurrence": "2031-03-04", "title": "Race"}),
        ("create_task_list", {"name": "Home"}),
        ("rename_task_list", {"name": "Sport", "new_name": "Health"}),
        ("delete_task_list", {"name": "Sport"}),
        ("create_task_group", {"name": "Summer", "list": "Sport"}),
        ("rename_task_group", {"name": "Winter", "new_name": "Spring"}),
        ("delete_task_group", {"name": "Winter"}),
    ],
)
def test_every_write_can_be_undone(tool, name, arguments):
    series = {"start_at": "2031-03-03T19:00", "recurrence_rule": "FREQ=DAILY"}
    task_id = tool("create_task", title="Gym", list="Sport", group="Winter", **series)["task_id"]

    def world():
        days = tool("get_upcoming_schedule")["items"]
        return tool("list_task_lists"), days, [tool("get_task_detail", task_id=t.pk) for t in Task.objects.all()]

    before = world()
    tool(name, **arguments | ({"task_id": task_id} if "task_id" in arguments else {}))
    assert world() != before
    tool("undo")
    assert world() == before


def test_lists_keep_their_names_apart(tool):
    assert "already" in tool.error("create_task_list", name="inbox")
    assert "built in" in tool.error("delete_task_list", name="Routine")
    tool("create_task_list", name="Work")
    assert "already" in tool.error("rename_task_list", name="Work", new_name="收集箱")


def test_holidays_come_with_make_up_days_for_the_users_country(tool):
    found = tool("get_holidays", start="2025-09-25", days=20)
    assert (found["country"], found["make_up_workdays"], found["note"]) == ("CN", ["2025-09-28", "2025-10-11"], "")
    assert {"date": "2025-10-06", "name": "Mid-Autumn Festival"} in found["holidays"]


def test_holidays_say_what_is_not_known(tool):
    assert "2090" in tool("get_holidays", year=2090)["note"]
    assert "No holidays" in tool.error("get_holidays", country="Narnia")
    tool("update_settings", timezone="UTC")
    assert "country" in tool.error("get_holidays")


def test_everyday_task_tools_stay_lean():
    everyday = [t for t in all_tools().values() if t.function.__module__.endswith(".tasks") and not t.group]
    assert 0 < sum(len(json.dumps(asdict(t.short_spec), separators=(",", ":"))) for t in everyday) < 4500


def test_past_events_are_listed_after_what_is_still_to_do(tool):
    for title in ("Old", "Older"):
        tool("create_task", title=title, start_at="2030-01-01T09:00", priority="high")
    tool("create_task", title="Chore", priority="low")
    pages = [titles(tool("list_tasks", limit=2, offset=offset)) for offset in (0, 2)]
    assert (pages[0][0], sorted(pages[0][1:] + pages[1])) == ("Chore", ["Old", "Older"])


def test_cancelled_series_has_nothing_ahead(tool):
    task_id = tool("create_task", title="Sip", start_at="2031-03-03T23:50", recurrence_rule="FREQ=MINUTELY")["task_id"]
    task = tool("cancel_task", task_id=task_id)
    assert (task["next_at"], task["remind_at"], agenda(tool)) == (None, [], [])
    assert "no occurrence left" in tool.error("mark_task_done", task_id=task_id)


@pytest.mark.parametrize("time", ["start_at", "due_at"])
def test_minutes_before_a_date_count_back_from_the_default_hour(tool, time):
    task = tool("create_task", title="a", remind_minutes_before=[0, 1440], **{time: "2031-03-06"})
    assert task["remind_at"] == ["2031-03-05T09:00:00+08:00", "2031-03-06T09:00:00+08:00"]


def test_reminder_after_a_deadline_does_not_replace_the_last_one_before_it(tool):
    task = tool("create_task", title="a", due_at="2031-03-05T15:00", remind_at="2031-03-05T20:00")
    assert [at[11:16] for at in task["remind_at"]] == ["14:00", "20:00"]


def test_next_time_of_a_series_is_ahead_unless_todays_deadline_is_still_owed(tool):
    event = tool("create_task", title="a", start_at="2031-03-01T08:00", recurrence_rule="FREQ=DAILY")
    deadline = tool("create_task", title="b", due_at="2031-03-01T08:00", recurrence_rule="FREQ=DAILY")
    assert (event["next_at"][5:10], deadline["next_at"][5:10]) == ("03-04", "03-03")


def test_series_that_is_already_over_is_warned_of(tool):
    task = tool("create_task", title="a", start_at="2030-01-01T09:00", recurrence_rule="FREQ=DAILY;COUNT=3")
    assert task["warnings"] == ["That time has already passed."]


def test_listing_by_date_goes_by_what_really_happens_that_day(tool):
    tool("create_task", title="Trip", start_at="2031-03-10", end_at="2031-03-14")
    lesson = tool("create_task", title="Lesson", start_at="2031-03-04T15:00", recurrence_rule="FREQ=WEEKLY")["task_id"]
    tool("move_occurrence", task_id=lesson, occurrence="2031-03-11", to="2031-03-20")
    tool("skip_occurrence", task_id=lesson, occurrence="2031-03-18")
    days = [f"2031-03-{day}" for day in (11, 18, 20)]
    assert [titles(tool("list_tasks", from_date=day, to_date=day)) for day in days] == [["Trip"], [], ["Lesson"]]
    assert "before the start" in tool.error("list_tasks", from_date=days[1], to_date=days[0])


def test_search_reads_full_width_letters(tool):
    tool("create_task", title="改PPT")
    assert titles(tool("search_tasks", query="ｐｐｔ")) == ["改PPT"]
