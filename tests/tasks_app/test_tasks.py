from datetime import date, timedelta

import pytest
from django.utils import timezone

from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.events.models import Event
from tasks_app import selectors, services
from tasks_app.models import Task, TaskList
from tests.tasks_app.helpers import calendar, edit, make, reminders, text

pytestmark = pytest.mark.usefixtures("clock", "user")


def titles(tasks):
    return [task.title for task in tasks]


def test_new_user_has_the_four_lists():
    assert [task_list.name for task_list in TaskList.objects.all()] == ["Inbox", "Task", "Routine", "Checklist"]


def test_task_with_no_list_goes_where_its_kind_belongs():
    made = [make(), make(due="2031-03-07"), make(due="2031-03-07", recurrence_rule="FREQ=WEEKLY")]
    assert [task.task_list.name for task in made] == ["Inbox", "Task", "Routine"]


def test_date_with_no_time_stays_a_date():
    task = selectors.task_get(make(start="2031-03-05", due="2031-03-07").pk)
    assert (task.start, task.end, task.due) == (date(2031, 3, 5), date(2031, 3, 5), date(2031, 3, 7))


def test_event_over_several_days_shows_on_each():
    make(start="2031-03-04", end="2031-03-06")
    assert [bool(calendar(f"2031-03-0{day}", 1)) for day in range(3, 8)] == [False, True, True, True, False]


def test_event_that_ends_at_midnight_is_not_on_the_next_day():
    make(start="2031-03-04T22:00", end="2031-03-05T00:00")
    assert calendar("2031-03-05", 1) == []


def test_moving_an_event_keeps_its_length_and_its_reminders():
    task = make(start="2031-03-04T15:00", end="2031-03-04T16:30", reminders=["2031-03-04T14:30", timedelta(days=1)])
    task = edit(task, start="2031-03-06T09:00")
    assert text(task.end) == "03-06 10:30"
    assert reminders() == ["03-05 09:00", "03-06 08:30"]


def test_bringing_a_deadline_forward_keeps_a_reminder_that_would_fall_in_the_past():
    edit(make(due="2031-03-20", reminders=["2031-03-04T20:00"]), due="2031-03-06")
    assert reminders() == ["03-04 20:00", "03-06 09:00"]


def test_giving_a_deadline_to_a_task_leaves_its_reminder_in_place():
    edit(make(reminders=["2031-03-04T20:00"]), due="2031-03-06")
    assert reminders() == ["03-04 20:00", "03-06 09:00"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"start": "2031-03-04T15:00"}, ["03-04 14:45"]),
        ({"start": "2031-03-04T15:00", "reminders": ["2031-03-04T14:30"]}, ["03-04 14:30"]),
        ({"start": "2031-03-03T10:10"}, ["03-03 10:10"]),
        ({"start": "2031-03-04"}, ["03-04 09:00"]),
        ({"start": "2031-03-03T09:00"}, []),
        ({"start": "2031-03-04T15:00", "has_default_reminder": False}, []),
        ({"due": "2031-03-07"}, ["03-07 09:00"]),
        ({"due": "2031-03-03"}, ["03-03 18:00"]),
        ({"due": "2031-03-07T17:00"}, ["03-07 16:00"]),
        ({"due": "2031-03-07", "reminders": ["2031-03-05"]}, ["03-05 09:00", "03-07 09:00"]),
        ({"due": "2031-03-07", "reminders": ["2031-03-07T14:00"]}, ["03-07 14:00"]),
        ({"reminders": ["2031-03-03T08:00"], "external_key": "imported"}, []),
    ],
)
def test_reminders_that_a_task_gets(fields, expected):
    make(**fields)
    assert reminders() == expected


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"title": " \n"}, "needs a title"),
        ({"title": "x" * 501}, "500 characters"),
        ({"priority": "urgent"}, "priority"),
        ({"estimated_duration_minutes": -5}, "estimate"),
        ({"start": "2031-03-04T15:00", "end": "2031-03-04T14:00"}, "before the start"),
        ({"end": "2031-03-04T14:00"}, "needs a start"),
        ({"due": "9999-12-31"}, "out of range"),
        ({"reminders": ["2031-03-03T09:59"]}, "already passed"),
        ({"reminders": [timedelta(minutes=5)]}, "start or a deadline"),
        ({"start": "2031-03-04T08:00", "pinned_zone": "Mars/Olympus"}, "not a time zone"),
        ({"due": "2031-03-04", "recurrence_rule": "FREQ=DAILY", "recurrence_end": "2031-03-01"}, "ends before"),
    ],
)
def test_bad_task_is_refused_with_the_reason(fields, reason):
    with pytest.raises(InvalidInput, match=reason):
        make(**fields)
    assert not Task.objects.exists()


@pytest.mark.parametrize("name", ["../amaya.sqlite3", "missing.pdf", "x" * 300, ""])
def test_attachment_must_be_a_file_in_the_attachments_folder(name):
    with pytest.raises(NotFound):
        make(attachments=[name])


@pytest.mark.parametrize("link", ["blocked_by_task", "parent_task"])
def test_cycle_is_refused(link):
    first = make("First")
    third = make("Third", **{link: make("Second", **{link: first})})
    with pytest.raises(InvalidInput, match="itself"):
        edit(first, **{link: third})


def test_finishing_a_blocker_says_what_is_free():
    visa = make("Visa")
    make("Flight", blocked_by_task=visa)
    assert titles(services.task_complete(task=visa, now=timezone.now())) == ["Flight"]
    with pytest.raises(Conflict, match="already done"):
        services.task_complete(task=visa, now=timezone.now())


def test_finishing_a_task_finishes_its_open_subtasks_only():
    parent = make("Parent")
    make("Open", parent_task=parent)
    services.task_cancel(task=make("Dropped", parent_task=parent), now=timezone.now())
    services.task_complete(task=parent, now=timezone.now())
    assert dict(parent.subtasks.values_list("title", "status")) == {"Open": "done", "Dropped": "cancelled"}


def test_subtasks_follow_their_parent_to_another_list():
    parent = make("Parent")
    child = make("Child", parent_task=parent)
    work = services.list_ensure(name="Work", now=timezone.now())
    edit(parent, task_group=services.group_ensure(task_list=work, name="Q1", now=timezone.now()))
    child.refresh_from_db()
    assert (child.task_list.name, child.task_group.name) == ("Work", "Q1")


def test_deleting_a_list_keeps_its_tasks_in_the_inbox():
    work = services.list_ensure(name="Work", now=timezone.now())
    task = make(task_group=services.group_ensure(task_list=work, name="Q1", now=timezone.now()))
    services.list_delete(task_list=work, now=timezone.now())
    task.refresh_from_db()
    assert (task.task_list.name, task.task_group) == ("Inbox", None)


def test_repeating_an_import_writes_nothing():
    fields = {"start": "2031-03-04T08:00", "recurrence_rule": "FREQ=DAILY", "reminders": [timedelta(minutes=10)]}
    task = make(external_source="ics", external_key="uid-1", **fields)
    edit(task, **fields)
    assert not Event.objects.filter(event_type="task_updated").exists()
    with pytest.raises(Conflict, match="imported already"):
        make(external_source="ics", external_key="uid-1")


def test_open_tasks_come_by_priority_then_date_without_past_events():
    make("Someday", priority="low")
    make("Undated")
    make("Friday", due="2031-03-07")
    make("Urgent", priority="HIGH")
    make("Yesterday's meeting", start="2031-03-02T15:00")
    make("Overdue", due="2031-03-01")
    make("Habit", start="2020-01-01T07:00", recurrence_rule="FREQ=DAILY")
    assert titles(selectors.open_tasks(now=timezone.now())) == [
        "Urgent",
        "Overdue",
        "Friday",
        "Habit",
        "Undated",
        "Someday",
    ]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("会议", ["准备周会的会议纪要"]),
        ("ÉTÉ plan", ["Plan l'été"]),
        ("%", ["100% done"]),
        ("_", []),
        ("花生", ["Lunch"]),
    ],
)
def test_search(query, found):
    for title in ("准备周会的会议纪要", "Plan l'été", "100% done"):
        make(title)
    make("Lunch", content="我对花生过敏")
    assert titles(selectors.matching(Task.objects.all(), query)) == found


def test_date_filter_sees_into_a_series():
    make("Wednesdays", start="2030-01-02T08:00", recurrence_rule="FREQ=WEEKLY")
    make("Fridays", start="2030-01-04T08:00", recurrence_rule="FREQ=WEEKLY")
    make("Once", due="2031-03-05")
    found = selectors.falling_between(Task.objects.all(), first=date(2031, 3, 5), last=date(2031, 3, 5))
    assert sorted(titles(found)) == ["Once", "Wednesdays"]
