from datetime import timedelta

import pytest
from django.utils import timezone

from agent_app.doctor.tasks import check_tasks
from schedule_app.models import ScheduleItem
from schedule_app.reminders.services import reminder_create
from schedule_app.rings.cursors import reconcile_due
from schedule_app.rings.selectors import faulty_tasks, next_rings
from tasks_app.models import Task
from tasks_app.services import task_create

ITEMS, TASKS = "schedule_app/scheduleitem/", "tasks_app/task/"


def hours(count):
    return timezone.now() + timedelta(hours=count)


def daily(title="Pills", **fields):
    fields = fields or {"reminders": [hours(1)]}
    return task_create(title=title, recurrence_rule="FREQ=DAILY", now=timezone.now(), **fields)


def live(clock, **span):
    clock.shift(timedelta(**span))
    reconcile_due(timezone.now())


def test_a_tasks_page_shows_its_misses_and_next_rings_and_a_miss_can_be_corrected(console, clock):
    task = daily()
    live(clock, days=2, hours=1, minutes=1)
    page = console.read(task)
    assert "Open 1 Missed 2" in page
    assert "Will ring Thu 2031-03-06 11:00 Fri 2031-03-07 11:00" in page

    key = task.exceptions.first().key
    page = console.post("history/", task=task.pk, key=key, outcome="done", back=console.url(task))
    assert "Open 1 Done 1 Missed 1" in page
    assert "Mon 2031-03-03 11:00 Done Wed 2031-03-05 11:01 · In the admin" in page

    page = console.read(f"history/?task={task.pk}&first=2031-03-04&last=2031-03-04")
    assert "Missed 1 Tue 2031-03-04 11:00 Missed" in page
    assert "Mon 2031-03-03" not in page


def test_a_plain_reminder_is_corrected_and_never_reads_as_ignored(console, clock):
    item = reminder_create(title="Tea", at=hours(1), now=timezone.now())
    assert "cannot have been missed" in console.post("history/", item=item.pk, outcome="missed")
    clock.shift(timedelta(hours=2))
    for outcome, label in (("missed", "Missed"), ("skipped", "Skipped")):
        assert f"11:00 {label} Tea" in console.post("history/", item=item.pk, outcome=outcome)
        page = console.read(ITEMS)
        assert f"11:00 {label}" in page
        assert "Ignored" not in page + console.read(item) + console.read()


def test_a_bad_span_is_named(console):
    assert "The end comes before the start." in console.read("history/?first=2031-03-04&last=2031-03-01")
    assert "Check the year." in console.read("history/?last=9999-12-31")
    assert "Check the year." in console.read("upcoming/?first=9999-12-31")


def test_rings_after_today_are_listed(console):
    task_create(title="Dentist", start=hours(72), now=timezone.now())
    reminder_create(title="Tea", at=hours(96), now=timezone.now())
    assert not ScheduleItem.objects.filter(title="Dentist").exists()
    assert "Thu 2031-03-06 09:45 Dentist" in console.read(ITEMS)
    assert "Thu 2031-03-06 09:45 Dentist Fri 2031-03-07 10:00 Tea" in console.read("upcoming/")
    assert "Dentist" not in console.read("upcoming/?first=2031-03-07")


def test_a_series_shows_the_occurrence_that_is_overdue(console, clock):
    task = daily("Report", due=hours(1))
    console.press(task, "done")
    live(clock, days=2)
    assert "Report Tue 2031-03-04 11:00" in console.read()
    assert "Tue 2031-03-04 11:00Overdue" in console.read(TASKS)
    assert "Tue 2031-03-04 11:00 Overdue" in console.read(task)


def test_a_series_of_listed_dates_is_not_overdue_for_one_that_was_done(console, clock):
    task = task_create(title="Report", due=hours(1), extra_dates=[hours(100)], now=timezone.now())
    console.press(task, "done")
    live(clock, days=1)
    assert "11:00Overdue" not in console.read(TASKS)


def test_the_form_pins_and_unpins_a_zone(console, user):
    task = daily(start=hours(1))
    assert "“Mars” is not a time zone." in console.submit(task, pinned_zone="Mars")
    for typed, stored in (("europe/london", (True, "Europe/London")), ("", (False, user.timezone))):
        console.submit(task, pinned_zone=typed)
        task.refresh_from_db()
        assert (task.is_zone_pinned, task.timezone, task.start) == (*stored, hours(1))


@pytest.mark.parametrize("kind", ["start", "due", "reminders"])
@pytest.mark.parametrize(
    ("damage", "typed"),
    [
        ({"timezone": "Mars/Olympus", "is_zone_pinned": True}, {}),
        ({"recurrence_rule": "FREQ=OFTEN"}, {"recurrence_rule": "FREQ=DAILY"}),
    ],
)
def test_a_faulty_task_shows_in_health_breaks_no_page_and_is_mended_by_saving(console, clock, kind, damage, typed):
    task = daily(**{kind: [hours(2)] if kind == "reminders" else hours(2)})
    live(clock, hours=3)
    Task.objects.update(**damage)
    live(clock, days=1)
    assert "Tasks that cannot ring: 1" in console.read("/admin/status/")
    assert console.get("/healthz").json()["tasks"] == "faulty"
    assert task.pk in next(check_tasks()).fix
    assert "A task cannot ring Pills" in console.read()
    assert "cannot work out" in console.read(task)
    for place in (TASKS, f"{TASKS}?when=week", f"{TASKS}?when=overdue", ITEMS, "history/", "upcoming/"):
        console.read(place)

    assert "Saved “Pills”." in console.submit(task, **typed)
    assert not faulty_tasks().exists()
    assert "tasks" not in console.get("/healthz").json()
    assert next_rings([Task.objects.get()], now=timezone.now())


def test_a_deadline_that_has_passed_reads_as_overdue(console, clock):
    task_create(title="Gas bill", due=hours(1), now=timezone.now())
    assert "Open 1 Mon 2031-03-03 11:00 Open Gas bill" in console.read("history/")
    live(clock, hours=2)
    assert "Overdue 1 Mon 2031-03-03 11:00 Overdue Gas bill" in console.read("history/")
