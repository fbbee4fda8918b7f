import sqlite3
from contextlib import closing
from datetime import date, timedelta

from django.contrib.admin.models import LogEntry
from django.db import connections
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from amaya_site.events.models import Event
from amaya_site.text import when_text
from schedule_app.reminders.selectors import reminders_open
from tasks_app.models import Task, TaskGroup, TaskList
from tasks_app.services import group_ensure, list_ensure, task_create

TASKS = "tasks_app/task/"


def make(title, **fields):
    return task_create(title=title, now=timezone.now(), **fields)


def hours(count):
    return timezone.now() + timedelta(hours=count)


def reminder_times():
    return [when_text(item.due_at) for item in reminders_open()]


def test_a_new_task_is_read_in_the_users_zone_and_credited_to_the_admin(console):
    page = console.submit(f"{TASKS}add/", title="Send the report", due_0="2031-03-03", due_1="15:00")
    assert "Saved “Send the report”." in page
    assert Task.objects.get().due_at_utc == hours(5)
    assert reminder_times() == ["Mon 2031-03-03 14:00"]
    assert Event.objects.get(event_type="task_created").node == "admin"


def test_a_date_with_no_time_stays_a_date(console):
    console.submit(f"{TASKS}add/", title="Pay the rent", due_0="2031-03-05")
    assert Task.objects.get().due == date(2031, 3, 5)


def test_moving_a_task_moves_its_reminder(console):
    task = make("Dentist", start=hours(3), end=hours(4), reminders=[hours(2)])
    assert "The end comes before the start." in console.submit(task, start_1="17:00")
    console.submit(task, start_1="17:00", end_1="18:00")
    task.refresh_from_db()
    assert (task.start, task.end) == (hours(7), hours(8))
    assert reminder_times() == ["Mon 2031-03-03 16:00"]


def test_saving_an_untouched_form_changes_nothing(console):
    odd = hours(3) + timedelta(seconds=17)
    task = make("Call", content="one\ntwo", start=odd, reminders=[odd], recurrence_rule="FREQ=DAILY")
    make("Find the number", parent_task=task)
    assert "Saved" in console.submit(task)
    assert not Event.objects.filter(event_type="task_updated")


def test_a_refusal_is_a_form_error_that_keeps_what_was_typed_and_stores_none_of_it(console):
    task = make("Dentist", start=hours(3))
    values = console.form(task) | {"title": "Dentist again", "end_0": "2031-03-01", "end_1": "09:00"}
    response = console.client.post(console.url(task), {name: value for name, value in values.items() if value})
    assert "The end comes before the start." in response.text
    assert 'value="Dentist again"' in response.text
    assert Task.objects.get().title == "Dentist"
    assert not LogEntry.objects.exists()


def test_impossible_times_are_form_errors(console):
    assert "Give a date as well as a time." in console.submit(f"{TASKS}add/", title="x", due_1="09:00")
    assert "Check the year." in console.submit(f"{TASKS}add/", title="x", due_0="0001-01-01", due_1="00:00")
    assert "Write a repeat such as" in console.submit(f"{TASKS}add/", title="x", recurrence_rule="often")
    assert not Task.objects.exists()


def test_reminders_and_subtasks_are_added_inline(console):
    inlines = {
        **{"reminders-TOTAL_FORMS": 1, "reminders-0-at_utc_0": "2031-03-03", "reminders-0-at_utc_1": "12:30"},
        **{"subtasks-TOTAL_FORMS": 1, "subtasks-0-title": "Buy boxes"},
        **{"subtasks-0-priority": "low", "subtasks-0-status": "todo"},
    }
    console.submit(f"{TASKS}add/", title="Move house", **inlines)
    assert Task.objects.get(title="Buy boxes").parent_task.title == "Move house"
    assert reminder_times() == ["Mon 2031-03-03 12:30"]


def test_reminders_and_subtasks_are_closed_and_removed_inline(console):
    task = make("Move house", reminders=[hours(1), hours(2)])
    make("Buy boxes", parent_task=task)
    make("Book a van", parent_task=task)
    console.submit(task, **{"reminders-0-DELETE": "on", "subtasks-0-status": "done", "subtasks-1-DELETE": "on"})
    assert list(task.subtasks.values_list("title", "status")) == [("Buy boxes", "done")]
    assert reminder_times() == ["Mon 2031-03-03 12:00"]


def test_a_series_shows_its_rule_in_words_and_done_means_one_occurrence(console):
    task = make("Gym", start=hours(8), recurrence_rule="FREQ=WEEKLY;BYDAY=MO,TH")
    assert "Mon, Thu Mon 2031-03-03 18:00 Thu 2031-03-06 18:00 Mon 2031-03-10 18:00" in console.read(task)
    assert "Mon, Thu Thu 2031-03-06 18:00" in console.press(task, "done")
    assert Task.objects.get().is_open


def test_a_bulk_action_does_what_it_can_and_names_the_rest(console):
    first, second = make("First", due=hours(4)), make("Second")
    console.press(second, "cancel")
    page = console.bulk("done", [first, second])
    assert "Mark done: 1 done." in page
    assert "does not apply to “Second”" in page
    assert reminder_times() == []


def test_search_and_filters_narrow_the_list(console, clock):
    make("买花生酱", due=hours(1))
    make("Renew the lease", task_list=list_ensure(name="Home", now=timezone.now()))
    clock.shift(7200)
    home = TaskList.objects.get(name="Home")
    for query, shown, hidden in [
        ("q=花生", "买花生酱", "Renew"),
        ("when=overdue", "买花生酱", "Renew"),
        ("when=today", "买花生酱", "Renew"),
        ("when=undated", "Renew", "买花生酱"),
        (f"list={home.pk}", "Renew", "买花生酱"),
    ]:
        page = console.read(f"{TASKS}?{query}")
        assert shown in page
        assert hidden not in page


def test_a_title_stays_text_on_every_page(console):
    task = make("<b>bold</b> & co", due=hours(-1))
    for place in ("", TASKS, task, f"{TASKS}{task.pk}/delete/"):
        assert "<b>bold" not in console.get(place).text


def test_the_list_makes_the_same_queries_however_long_it_is(console, user):
    def queries():
        with CaptureQueriesContext(connections[user.database_alias]) as captured:
            console.read(TASKS)
        return len(captured)

    parent = make("Parent")
    few = queries()
    for number in range(8):
        make(f"Task {number}", parent_task=parent, start=hours(30), recurrence_rule="FREQ=DAILY")
    assert queries() == few


def test_no_title_reaches_the_control_database(console, data_dir):
    title = "Secret diagnosis " * 29
    console.submit(f"{TASKS}add/", title=title)
    task = Task.objects.get()
    console.submit(task, priority="high")
    console.bulk("reopen", [task])
    console.post(f"{TASKS}{task.pk}/delete/", post="yes")
    assert [entry.object_repr for entry in LogEntry.objects.all()] == [task.pk] * 3
    with closing(sqlite3.connect(data_dir / "control.sqlite3")) as control:
        assert "Secret" not in "".join(control.iterdump())
    assert "_messages" not in console.client.session


def test_deleting_a_list_or_a_group_keeps_its_tasks(console):
    home = list_ensure(name="Home", now=timezone.now())
    garden = group_ensure(task_list=home, name="Garden", now=timezone.now())
    make("Mow", task_group=garden)
    console.submit(garden, name="Lawn")
    assert TaskGroup.objects.get().name == "Lawn"
    assert "Its tasks move to the Inbox." in console.bulk("delete_selected", [home])
    console.bulk("delete_selected", [home], post="yes")
    assert Task.objects.get().task_list.name == "Inbox"


def test_a_built_in_list_cannot_be_renamed_or_deleted(console):
    inbox = TaskList.objects.get(name="Inbox")
    assert "is built in" in console.submit(inbox, name="Heap")
    assert "These cannot be deleted Inbox" in console.bulk("delete_selected", [inbox])
