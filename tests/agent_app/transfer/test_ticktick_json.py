import json

import pytest

from amaya_site.errors import InvalidInput
from tests.agent_app.transfer.helpers import counts, local, take, task, titles
from tests.agent_app.transfer.test_csv_import import ticktick
from tests.tasks_app.helpers import local as at

AFTER_3_DAYS = "FREQ=DAILY;INTERVAL=3;X-FROM=COMPLETION"
HOME = {"id": "p1", "name": "Home", "groupId": "g1"}
FERN = {
    "id": "t1",
    "projectId": "p1",
    "title": "Fern",
    "createdTime": "2031-02-01T02:03:04.000+0000",
    "startDate": "2031-03-04T01:00:00.000+0000",
    "dueDate": "2031-03-04T01:00:00.000+0000",
    "timeZone": "Asia/Shanghai",
    "isAllDay": False,
    "repeatFlag": "RRULE:FREQ=DAILY;INTERVAL=3",
    "repeatFrom": "1",
    "status": 0,
}


@pytest.fixture(autouse=True)
def monday_morning(phone, clock):
    clock.move_to(at("2031-03-03 07:00"))


def account(*tasks):
    folders = [{"id": "g1", "name": "Life"}]
    return json.dumps(
        {"syncTaskBean": {"update": tasks}, "projectProfiles": [HOME], "projectGroups": folders}, indent=1
    )


@pytest.mark.parametrize(
    "text",
    [
        account(FERN),
        json.dumps({"project": HOME, "tasks": [FERN], "columns": []}),
        json.dumps([{"project": HOME, "tasks": [FERN]}, {"project": {"id": "p2", "name": "Empty"}}]),
        json.dumps([FERN]),
        json.dumps(FERN | {"repeatFrom": 1}),
    ],
)
def test_a_repeat_from_completion_counts_from_when_it_is_done(text, clock, tool):
    report = take(text)
    assert (counts(report), report.notes) == ((1, 0, 0, 0), [])
    clock.move_to(at("2031-03-05 12:00"))
    assert tool("mark_task_done", task_id=task("Fern").pk)["next_at"].startswith("2031-03-08T09:00")


@pytest.mark.parametrize("mark", ["0", "2", "", None])
def test_any_other_repeat_keeps_to_the_calendar(mark):
    assert not take(account(FERN | {"repeatFrom": mark})).notes
    assert task("Fern").recurrence_rule == "FREQ=DAILY;INTERVAL=3"


@pytest.mark.parametrize(
    ("changes", "remark"),
    [
        ({"repeatFlag": "RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=TU,FR"}, "It names days"),
        ({"repeatFlag": "RRULE:FREQ=DAILY;INTERVAL=1;COUNT=30"}, "a number of times"),
        ({"repeatFrom": "7"}, "not a valid repeatfrom"),
        ({"repeatFrom": "0", "exDate": ["20310307"]}, "skip were left out"),
    ],
)
def test_what_cannot_be_kept_of_a_repeat_is_reported(changes, remark):
    [note] = take(account(FERN | changes)).notes
    assert remark in note.reason
    assert task("Fern").keeps_to_calendar


@pytest.mark.parametrize("rule", ["FREQ=MONTHLY;INTERVAL=2", "FREQ=WEEKLY;WKST=SU;UNTIL=20310601"])
def test_a_whole_day_repeats_from_completion(rule):
    midnight = "2031-03-30T16:00:00.000+0000"
    take(account(FERN | {"startDate": midnight, "dueDate": None, "isAllDay": True, "repeatFlag": f"RRULE:{rule}"}))
    assert (local(task("Fern").due), task("Fern").repeats_after_completion) == ("03-31", True)


def test_the_json_marks_a_task_that_the_backup_brought():
    row = {"Title": "Fern", "DueDate": "2031-03-04T01:00:00+0000", "Repeat": "FREQ=DAILY;INTERVAL=3"}
    take(ticktick(row | {"ListName": "Home", "CreatedTime": "2031-02-01T02:03:04+0000"}))
    assert counts(take(account(FERN))) == (0, 1, 0, 0)
    assert task("Fern").recurrence_rule == AFTER_3_DAYS
    assert counts(take(account(FERN))) == (0, 0, 1, 0)


@pytest.mark.parametrize("reminder", ["TRIGGER:-PT30M", {"id": "r1", "trigger": "TRIGGER:-PT30M"}])
def test_lists_checklists_subtasks_and_reminders_come_in(reminder):
    items = [{"title": "Mist", "status": 0, "sortOrder": 2}, {"title": "灌水壶", "status": 1, "sortOrder": 1}]
    more = {"kind": "CHECKLIST", "desc": "By the door", "items": items, "tags": ["plants"], "priority": 5}
    child = {"id": "t2", "projectId": "p1", "title": "Repot", "parentId": "t1"}
    take(
        account(FERN | more | {"reminders": [reminder], "repeatFlag": None}, child, child | {"id": "t3", "deleted": 1})
    )
    fern = task("Fern")
    assert titles() == ["Fern", "Mist", "Repot", "灌水壶"]
    assert (fern.task_list.name, fern.priority, local(fern.reminder_time_utc)) == ("Home", "high", "03-04 08:30")
    assert all(word in fern.content for word in ("By the door", "plants", "Life"))
    assert (task("Repot").parent_task, task("Mist").status, task("灌水壶").status) == (fern, "todo", "done")


def test_a_bad_task_is_named_by_its_line_and_costs_only_itself():
    text = account(FERN, FERN | {"id": "t2", "title": "Moss", "dueDate": {"on": "Friday"}, "items": 3})
    [skipped] = take(text).skipped
    assert skipped.where == f"line {text[: text.index('t2')].count(chr(10)) + 1} “Moss”"
    assert titles() == ["Fern"]


@pytest.mark.parametrize(
    ("text", "problem"), [(account(FERN)[:-30], "cut short at line"), (json.dumps({"data": FERN}), "No TickTick tasks")]
)
def test_json_that_cannot_be_read_is_refused(text, problem):
    with pytest.raises(InvalidInput, match=problem):
        take(text)
