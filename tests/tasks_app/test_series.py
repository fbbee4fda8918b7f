from datetime import date, datetime, timedelta

import pytest
from django.utils import timezone

from amaya_site.accounts.services import settings_update
from amaya_site.errors import Conflict, InvalidInput, NotFound
from tasks_app import services
from tasks_app.occurrences import occurrence_find, occurrences_between
from tasks_app.outcomes import current_occurrence
from tasks_app.selectors import completions, open_tasks, task_get
from tests.tasks_app.helpers import calendar, edit, local, make, reminders, text

pytestmark = pytest.mark.usefixtures("clock", "user")


def move_to(zone):
    settings_update(changes={"timezone": zone}, now=timezone.now())


def daily(start="2031-03-03T20:00", **fields):
    return make("Run", start=start, recurrence_rule="FREQ=DAILY", **fields)


def complete_current(task):
    key = current_occurrence(task, now=timezone.now()).key
    services.occurrence_complete(task=task, key=key, now=timezone.now())
    return key


def test_series_keeps_its_hour_across_a_clock_change():
    move_to("America/New_York")
    daily("2031-03-08T08:00")
    assert calendar("2031-03-08", 2) == ["03-08 08:00", "03-09 08:00"]


def test_series_begun_in_a_skipped_hour_returns_to_its_own():
    move_to("America/New_York")
    edit(daily("2031-03-09T02:30"), recurrence_end="2031-03-10")
    assert calendar("2031-03-09") == ["03-09 03:30", "03-10 02:30"]


@pytest.mark.parametrize(("day", "count"), [("2031-03-09", 46), ("2031-11-02", 48)])
def test_skipped_or_doubled_hour_occurs_once(day, count):
    move_to("America/New_York")
    make(start="2031-03-01T00:00", recurrence_rule="FREQ=MINUTELY;INTERVAL=30")
    assert len(calendar(day, 1)) == len(set(calendar(day, 1))) == count


def test_short_lead_is_elapsed_time_and_a_long_one_is_wall_clock():
    move_to("America/New_York")
    make(start="2031-03-09T03:00", recurrence_rule="FREQ=WEEKLY", reminders=[timedelta(minutes=15), "2031-03-08T20:00"])
    assert reminders("2031-03-08", 9) == ["03-08 20:00", "03-09 01:45", "03-15 20:00", "03-16 02:45"]


def test_change_of_zone_moves_series_and_dates_but_not_appointments():
    make(start="2031-03-04T08:00", recurrence_rule="FREQ=WEEKLY", reminders=["2031-03-04T07:00"])
    make(due="2031-03-05", reminders=["2031-03-05T11:00"])
    make(start="2031-03-06T20:00")
    make(start="2031-03-07T20:00", recurrence_rule="FREQ=WEEKLY", pinned_zone="Asia/Shanghai")
    move_to("Europe/London")
    assert calendar() == ["03-04 08:00", "03-05", "03-06 12:00", "03-07 12:00"]
    assert reminders() == ["03-04 07:00", "03-05 11:00", "03-06 11:45", "03-07 11:45"]


def test_done_skipped_and_moved_leave_the_series_alone():
    run = daily(end="2031-03-03T21:00")
    now = timezone.now()
    services.occurrence_complete(task=run, key="2031-03-03T20:00:00", now=now)
    services.occurrence_skip(task=run, key="2031-03-04T20:00:00", now=now)
    moved = services.occurrence_move(task=run, key="2031-03-05T20:00:00", to=local("2031-03-20T07:00"), now=now)
    assert calendar(days=5) == ["03-06 20:00", "03-07 20:00"]
    assert reminders("2031-03-20", 1) == ["03-20 06:45", "03-20 19:45"]
    assert text(moved.end) == "03-20 08:00"
    assert [row.key for row in completions(run)] == ["2031-03-03T20:00:00"]
    assert task_get(run.pk).is_open


def test_moved_occurrence_can_have_its_own_title_and_end():
    run, at = daily(), local("2031-03-04T20:00")
    key = occurrence_find(run, date(2031, 3, 4)).key
    services.occurrence_move(task=run, key=key, to=at, end=at + timedelta(hours=3), title="Race", now=timezone.now())
    found = occurrences_between(local("2031-03-04"), local("2031-03-06"))
    assert [(one.title, one.end and text(one.end)) for one in found] == [("Race", "03-04 23:00"), ("Run", None)]
    services.occurrence_restore(task=run, key=key, now=timezone.now())
    assert occurrence_find(run, at).title == "Run"


def test_skipped_day_stays_skipped_when_the_hour_changes():
    run = daily()
    services.occurrence_skip(task=run, key="2031-03-04T20:00:00", now=timezone.now())
    edit(run, start="2031-03-03T21:00")
    assert calendar(days=3) == ["03-03 21:00", "03-05 21:00"]


def test_saying_done_twice_does_not_finish_tomorrow():
    run = daily()
    assert complete_current(run) == "2031-03-03T20:00:00"
    with pytest.raises(Conflict, match="today"):
        complete_current(run)


def test_done_pays_the_missed_deadline_before_the_next(clock):
    rent = make(due="2031-03-05", recurrence_rule="FREQ=MONTHLY")
    clock.move_to(local("2031-03-28T10:00"))
    assert [complete_current(rent), complete_current(rent)] == ["2031-03-05", "2031-04-05"]


def test_finishing_the_last_occurrence_finishes_the_task():
    course = make(due="2031-03-04", recurrence_rule="FREQ=DAILY;COUNT=2")
    complete_current(course)
    assert task_get(course.pk).is_open
    complete_current(course)
    assert task_get(course.pk).status == "done"


def test_occurrence_must_be_named_clearly():
    pills = make(start="2031-03-04T08:00", recurrence_rule="FREQ=WEEKLY;BYHOUR=8,20")
    assert occurrence_find(pills, local("2031-03-04T20:00")).key == "2031-03-04T20:00:00"
    with pytest.raises(InvalidInput, match="several times"):
        occurrence_find(pills, date(2031, 3, 4))
    with pytest.raises(NotFound, match="does not occur"):
        occurrence_find(pills, date(2031, 3, 5))


def test_extra_dates_join_a_series_or_make_one():
    make(start="2031-03-03T20:00", recurrence_rule="FREQ=WEEKLY", extra_dates=["2031-03-05", "2031-03-03T20:00"])
    make(start="2031-03-04", extra_dates=["2031-03-08"])
    assert calendar() == ["03-03 20:00", "03-04", "03-05 20:00", "03-08"]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (
            {"reminders": ["2031-03-03T20:00", "2031-03-04T08:00"], "recurrence_rule": "FREQ=DAILY;BYDAY=MO,TU"},
            ["03-03 20:00", "03-04 08:00", "03-04 20:00"],
        ),
        (
            {"start": "2020-01-01T09:00", "reminders": ["2031-03-05T08:30"], "recurrence_rule": "FREQ=WEEKLY"},
            ["03-05 08:30"],
        ),
        (
            {"start": "2031-03-03T15:00", "reminders": ["2031-03-03T14:00"], "recurrence_rule": "FREQ=WEEKLY;BYDAY=TH"},
            ["03-06 14:00"],
        ),
        ({"recurrence_rule": "FREQ=WEEKLY;BYDAY=MO,FR;BYHOUR=8"}, ["03-07 08:00"]),
        ({"recurrence_rule": "FREQ=WEEKLY;BYDAY=SA"}, ["03-08 09:00"]),
    ],
)
def test_reminders_repeat_with_the_series(fields, expected):
    make(**fields)
    assert reminders() == expected


def test_birthday_reminder_comes_days_ahead_every_year():
    make(start="1990-03-08", recurrence_rule="FREQ=YEARLY", reminders=[timedelta(days=3, hours=-10)])
    assert reminders() == reminders("2032-03-03") == ["03-05 10:00"]


def test_series_stops_at_its_end_date():
    daily(recurrence_end="2031-03-04")
    assert calendar() == ["03-03 20:00", "03-04 20:00"]


def test_dropping_the_rule_leaves_one_event():
    task = edit(daily(), recurrence_rule="")
    assert calendar() == ["03-03 20:00"]
    assert isinstance(task.start, datetime)


def test_series_that_has_run_out_is_no_longer_open_unless_one_was_moved_past_its_end():
    course = make("Course", start="2031-01-06T09:00", recurrence_rule="FREQ=WEEKLY;COUNT=3")
    assert list(open_tasks(now=timezone.now())) == []
    services.occurrence_move(task=course, key="2031-01-20T09:00:00", to=local("2031-03-05T09:00"), now=timezone.now())
    assert (list(open_tasks(now=timezone.now())), reminders()) == ([course], ["03-05 08:45"])
