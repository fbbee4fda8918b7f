"""CSV and iCalendar exports, imported by another user, ring at the same times."""

import csv
import io
from datetime import date, datetime, time, timedelta
from itertools import islice
from random import Random

import icalendar
import pytest
from django.utils import timezone

from agent_app.transfer.exporting import export
from schedule_app.models import ScheduleItem
from schedule_app.reminders.services import reminder_snooze
from schedule_app.rings.selectors import occurrence_rings, rings_between
from tasks_app import services
from tasks_app.models import TaskOccurrence
from tasks_app.occurrences import upcoming_occurrences
from tests.agent_app.transfer.helpers import alarm, calendar, event, local, take, task, todoist
from tests.agent_app.transfer.test_csv_import import ticktick

both_formats = pytest.mark.parametrize("format", ["ics", "csv"])
RULES = (
    *("FREQ=DAILY", "FREQ=DAILY;INTERVAL=3;COUNT=5", "FREQ=WEEKLY;BYDAY=TU,SU", "FREQ=WEEKLY;UNTIL=20310401"),
    *("FREQ=MONTHLY", "FREQ=MONTHLY;BYMONTHDAY=31", "FREQ=DAILY;X-WORKDAYS=CN", "RSCALE=CHINESE;FREQ=MONTHLY"),
)


def rings(days=45):
    now = timezone.now()
    found = rings_between(now, now + timedelta(days=days))
    return sorted((one.at, one.title, one.priority) for one in found if one.is_armed and not one.has_rung)


def ring_times(days=45):
    return [local(at) for at, *_rest in rings(days)]


def exported(format):
    return export(format, now=timezone.now()).content.decode()


def at(text):
    return datetime.fromisoformat(f"2031-{text}")


def create(title="Pills", **fields):
    return services.task_create(title=title, now=timezone.now(), **fields)


@pytest.fixture
def arrives_the_same(as_someone_new):
    def check(format, **settings):
        content, expected = exported(format), rings()
        with as_someone_new(**settings):
            report = take(content)
            assert (report.skipped, report.notes) == ([], [])
            assert rings() == expected

    return check


@both_formats
def test_an_all_day_event_keeps_its_default_reminder(format, arrives_the_same):
    create(start=date(2031, 3, 10))
    assert ring_times() == ["03-10 09:00"]
    arrives_the_same(format)


@both_formats
def test_a_course_still_ends_and_no_reminder_is_still_none(format, arrives_the_same):
    create(
        reminders=[at("03-04T08:00"), at("03-04T20:00")], recurrence_rule="FREQ=DAILY", recurrence_end=date(2031, 3, 5)
    )
    create("Quiet", due=date(2031, 3, 10), has_default_reminder=False)
    assert ring_times() == ["03-04 08:00", "03-04 20:00", "03-05 08:00", "03-05 20:00"]
    arrives_the_same(format)


@both_formats
def test_one_skipped_dose_leaves_the_other(format, arrives_the_same):
    pills = create(reminders=[at("03-03T20:00"), at("03-04T08:00")], recurrence_rule="FREQ=DAILY")
    for key in ("03-04T20", "03-05T08", "03-05T20"):
        services.occurrence_skip(task=pills, key=f"2031-{key}:00:00", now=timezone.now())
    assert ring_times(days=3) == ["03-03 20:00", "03-04 08:00", "03-06 08:00"]
    assert icalendar.Calendar.from_ical(exported("ics")).todos[0].exdates == [at("03-05T20:00+08:00")]
    arrives_the_same(format)


@both_formats
def test_a_snooze_rings_elsewhere_and_the_ring_before_it_does_not(format, phone, as_someone_new):
    create(reminders=[at("03-03T10:05")], recurrence_rule="FREQ=DAILY")
    create("Tax", due=date(2031, 3, 3), reminders=[at("03-03T10:05")])
    phone.wait(minutes=30)
    for item in ScheduleItem.objects.filter(is_sent=True, title="Pills"):
        reminder_snooze(item=item, until=timezone.now() + timedelta(hours=2), now=timezone.now())
    content = exported(format)
    with as_someone_new():
        take(content)
        assert ring_times(days=1) == ["03-03 12:30", "03-04 10:05"]
        pending = ScheduleItem.objects.filter(acknowledgment_status="pending")
        assert [local(item.due_at) for item in pending] == ["03-03 12:30"]


@both_formats
def test_a_snooze_that_has_passed_by_the_import_is_not_sent(format, clock, as_someone_new):
    made, now = create(reminders=[at("03-03T10:05")]), timezone.now()
    [ring] = rings_between(now, now + timedelta(days=1))
    services.ring_override(task=made, key="", ring_key=ring.key, at=now + timedelta(hours=1), now=now)
    content = exported(format)
    clock.shift(30 * 86400)
    with as_someone_new():
        take(content)
        assert not ScheduleItem.objects.exists()


@both_formats
def test_what_was_done_missed_and_left_overdue_comes_along(format, phone, as_someone_new):
    def history():
        columns = ("task__title", "key", "status", "due_at_utc", "completed_at_utc", "decided_by")
        return sorted(TaskOccurrence.objects.values_list(*columns))

    pills = create(reminders=[at("03-03T11:00")], recurrence_rule="FREQ=DAILY", priority="low")
    create("Bill", due=date(2031, 3, 3), recurrence_rule="FREQ=MONTHLY", priority="low")
    phone.wait(hours=26)
    services.occurrence_complete(task=pills, key="2031-03-04T11:00:00", now=timezone.now())
    content, expected = exported(format), history()
    assert [status for _title, _key, status, *_rest in expected] == ["todo", "missed", "done"]
    with as_someone_new():
        take(content)
        assert history() == expected


@both_formats
def test_the_kind_the_context_and_odd_text_come_back(format, as_someone_new):
    odd = '=With "food"; 50%25, C:\\new\\N\n饭后'
    pills = create(
        reminders=[at("03-04T08:00")], recurrence_rule="FREQ=DAILY", reminder_prompt=odd, estimated_duration_minutes=5
    )
    title = odd.replace("\n", " ").replace("\\", "/")
    services.occurrence_move(
        task=pills, key="2031-03-05T08:00:00", to=at("03-05T09:00"), title=title, now=timezone.now()
    )
    content = exported(format)
    with as_someone_new():
        take(content)
        pills = task("Pills")
        assert (pills.kind, pills.is_zone_pinned) == ("reminder", False)
        assert (pills.reminder_prompt, pills.estimated_duration_minutes) == (odd, 5)
        assert rings()[1][1] == title


@both_formats
def test_a_series_imported_in_another_zone_keeps_its_instants_and_says_so(format, as_someone_new):
    create(reminders=[at("03-04T08:00")], recurrence_rule="FREQ=DAILY")
    content, expected = exported(format), rings()
    with as_someone_new(timezone="Europe/London"):
        [note] = take(content).notes
        assert (rings(), note.reason) == (expected, "It keeps the time zone it was exported in, Asia/Shanghai.")


@pytest.mark.parametrize(
    ("format", "old", "new"), [("ics", ":20310304T080000", ":20310304T100000"), ("csv", "08:00:00+08", "10:00:00+08")]
)
def test_a_time_edited_in_the_file_counts(format, old, new, as_someone_new):
    create(start=at("03-04T08:00"), recurrence_rule="FREQ=DAILY;COUNT=1")
    content = exported(format).replace(old, new)
    with as_someone_new():
        [note] = take(content).notes
        assert (ring_times(), "edited after the export" in note.reason) == (["03-04 09:45"], True)


def test_a_calendar_that_another_program_saved_again_is_still_exact(as_someone_new):
    create(reminders=[at("03-04T08:00")], recurrence_rule="BYDAY=TU,FR;FREQ=WEEKLY;INTERVAL=2")
    content, expected = icalendar.Calendar.from_ical(exported("ics")).to_ical(), rings()
    with as_someone_new():
        assert (take(content).notes, rings(), task("Pills").kind) == ([], expected, "reminder")


@pytest.mark.parametrize("column", ["timing", "occurrences"])
@pytest.mark.parametrize(
    "cell",
    [
        "{",
        "[]",
        '{"key":"2031-13-45"}',
        '{"key":"0001-01-01"}',
        '{"status":"lost"}',
        '{"moved_to":5}',
        '{"rings":{"x":{}}}',
        '{"rings":{"|2031-03-04||0":{"priority":"top"}}}',
        '{"rings":{"|2031-03-04||0":{"at":"2031-03-04T08:00"}}}',
    ],
)
def test_a_damaged_cell_is_reported_and_costs_only_itself(column, cell, as_someone_new):
    create(start=at("03-04T08:00"), recurrence_rule="FREQ=DAILY;COUNT=2")
    [row] = csv.DictReader(io.StringIO(exported("csv")))
    writer = csv.DictWriter(text := io.StringIO(), list(row))
    writer.writeheader()
    writer.writerow(row | {column: cell})
    with as_someone_new():
        [note] = take(text.getvalue()).notes
        assert (ring_times(), "could not be read" in note.reason) == (["03-04 07:45", "03-05 07:45"], True)


def test_a_csv_without_the_newer_columns_still_imports():
    header = "id,title,kind,status,priority,start_at,end_at,due_at,remind_at,recurrence_rule,timezone"
    take(f"{header}\n1,Pills,reminder,todo,high,,,,2031-03-04T08:00:00+08:00,FREQ=DAILY;COUNT=2,\n")
    assert ring_times() == ["03-04 08:00", "03-05 08:00"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (todoist("task,Pills,,4,1,every day at 8:00,en"), ["03-04 08:00", "03-05 08:00"]),
        (todoist("task,Call,,4,1,2031-03-04 15:00,en"), ["03-04 15:00"]),
        (todoist("task,Tax,,4,1,2031-03-04,en"), ["03-04 09:00"]),
        (
            ticktick({"Title": "Pills", "DueDate": "2031-03-04T00:00:00+0000", "Repeat": "FREQ=DAILY"}),
            ["03-04 08:00", "03-05 08:00"],
        ),
        (
            ticktick({"Title": "Tax", "DueDate": "2031-03-03T16:00:00+0000", "IsAllDay": "true", "Reminder": "PT0S"}),
            ["03-04 09:00"],
        ),
    ],
    ids=["todoist daily", "todoist once", "todoist day", "ticktick daily", "ticktick day"],
)
def test_another_apps_task_rings_at_the_time_it_names(content, expected):
    take(content)
    assert ring_times(days=2) == expected


def test_an_older_event_that_is_under_way_does_not_ring_on_arrival(phone):
    times = "DTSTART:20310303T010000Z", "DTEND:20310303T050000Z", "CREATED:20310101T000000Z"
    take(calendar(event("Workshop", *times, alarm("TRIGGER:-PT10M"))))
    services.task_update(task=task("Workshop"), priority="low", now=timezone.now())
    assert (ring_times(), phone.wait(minutes=5)) == ([], [])


def random_time(random):
    day = date(2031, 3, 4) + timedelta(days=random.randrange(28))
    return datetime.combine(day, time(random.choice([0, 1, 2, 8, 15, 23]), random.choice([0, 30])))


def random_fields(random):
    first = random_time(random)
    anchor = random.choice([first, first, first.date()])
    later = anchor + timedelta(days=random.randrange(3))
    doses = [first + timedelta(hours=hours) for hours in random.sample([0, 4, 12], random.randint(1, 3))]
    shapes = [
        {"reminders": [first, first + timedelta(hours=20)], "notice": [timedelta(minutes=10)]},
        {"reminders": doses},
        {"due": anchor},
        {"start": anchor},
        {"start": anchor, "end": later},
        {"start": anchor, "due": later},
        {"start": anchor, "is_fixed_time_event": False},
        {"start": anchor, "due": random.choice([later, first + timedelta(days=3)]), "is_fixed_time_event": False},
    ]
    fields = random.choice(shapes)
    if "reminders" not in fields:
        leads = [timedelta(0), timedelta(minutes=10), timedelta(days=1), timedelta(days=7), timedelta(hours=-2)]
        fields[random.choice(["notice", "reminders"])] = random.sample(leads, random.randrange(3))
    if random.random() < 0.75:
        fields["recurrence_rule"] = random.choice(RULES)
        fields["recurrence_end"] = random.choice([None, date(2031, 4, 5)])
        fields["extra_dates"] = [random_time(random).date() for _ in range(random.randrange(2))]
        fields["pinned_zone"] = random.choice(["", "", "America/New_York", "Europe/London"])
    fields["has_default_reminder"] = random.random() < 0.7
    fields["priority"] = random.choice(["high", "medium", "low", "none"])
    return fields


def change_some_occurrences(series, random):
    now = timezone.now()
    coming = list(islice(upcoming_occurrences(series, since=now), 6))
    for one in random.sample(coming, min(len(coming), random.randrange(4))):
        change = random.choice([services.occurrence_skip, services.occurrence_complete, services.occurrence_move])
        to = random_time(random)
        moved = {"to": random.choice([to, to, to.date()]), "title": random.choice(["", "Late one"])}
        change(task=series, key=one.key, now=now, **(moved if change is services.occurrence_move else {}))


def override_some_rings(made, random):
    now = timezone.now()
    coming = [ring for one in islice(upcoming_occurrences(made, since=now), 3) for ring in occurrence_rings(one)]
    for ring in random.sample(coming, min(len(coming), random.randrange(3))):
        later = max(ring.at, now) + timedelta(minutes=random.choice([10, 600, 3000]))
        choices = [{"at": later}, {"at": later, "snoozed_at": now}, {"is_cancelled": True}, {"priority": "high"}]
        services.ring_override(task=made, key=ring.occurrence.key, ring_key=ring.key, now=now, **random.choice(choices))


@pytest.mark.parametrize(("seed", "zone"), list(enumerate(["Asia/Shanghai", "Europe/London", "America/New_York"])))
def test_generated_tasks_ring_the_same_through_both_formats(seed, zone, as_someone_new, arrives_the_same):
    random = Random(seed)
    with as_someone_new(timezone=zone):
        for number in range(25):
            made = create(f"Task {number}", **random_fields(random))
            if made.is_series:
                change_some_occurrences(made, random)
            override_some_rings(made, random)
        assert len(rings()) > 25
        arrives_the_same("ics", timezone=zone)
        arrives_the_same("csv", timezone=zone)
