"""Odd calendars as real programs write them, and what those programs can show of ours."""

import io
import zipfile

import icalendar
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from agent_app.transfer.feed import feed_renew
from agent_app.transfer.importing import UnknownFormat
from agent_app.transfer.writers.ical import write_calendar, write_feed
from amaya_site.logs import redact
from tasks_app import services
from tests.agent_app.transfer.helpers import calendar, counts, event, local, shown, take, task, titles, todo, todoist


def starts(content):
    return [one["DTSTART"].dt for one in icalendar.Calendar.from_ical(content).events]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_an_old_edit_does_not_outlive_the_shortening_of_its_series():
    series = event("Judo", "SEQUENCE:2", "DTSTART:20310305T090000Z", "RRULE:FREQ=WEEKLY;COUNT=2")
    kept = event("Judo", "SEQUENCE:1", "RECURRENCE-ID:20310312T090000Z", "DTSTART:20310313T090000Z")
    stale = event("Judo", "SEQUENCE:1", "RECURRENCE-ID:20310326T090000Z", "DTSTART:20310326T100000Z")
    [note] = take(calendar(series, kept, stale)).notes
    assert shown() == ["03-05 17:00 Judo", "03-13 17:00 Judo"]
    assert "no longer has" in note.reason


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        ("20310308T000000", "20310308T024500", ("03-08 00:00", "03-08 02:45")),
        ("20310308T220000", "20310309T000000", ("03-08 22:00", "03-09 00:00")),
        ("20310308T000000", "20310310T000000", ("03-08", "03-09")),
    ],
)
def test_times_that_are_labelled_as_dates(start, end, expected):
    take(calendar(event("Stars", f"DTSTART;VALUE=DATE:{start}", f"DTEND;VALUE=DATE:{end}")))
    assert (local(task("Stars").start), local(task("Stars").end)) == expected


@pytest.mark.parametrize("excluded", ["20310306T090000Z", "20310306T010000Z"])
def test_a_floating_series_with_an_exception_in_utc(excluded):
    take(calendar(event("Swim", "DTSTART:20310305T090000", "RRULE:FREQ=DAILY;COUNT=3", f"EXDATE:{excluded}")))
    assert shown() == ["03-05 09:00 Swim", "03-07 09:00 Swim"]


def test_a_period_of_days_does_not_take_away_the_time():
    report = take(calendar(event("Market", "DTSTART:20310305T030000Z", "RDATE;VALUE=PERIOD:20310305/20310306")))
    assert shown() == ["03-05 11:00 Market"]
    assert "has no time" in str(report.notes)


def test_a_lunar_series_is_exported_with_its_past():
    take(calendar(event("Moon", "DTSTART;VALUE=DATE:20220910", "RRULE:RSCALE=CHINESE;FREQ=YEARLY")))
    for content in (write_calendar(timezone.now()), write_feed(timezone.now())):
        assert [str(day) for day in starts(content)[:3]] == ["2022-09-10", "2023-09-29", "2024-09-17"]
        assert b"\nRDATE" not in content


def test_a_spelled_out_series_shows_its_exceptions_and_comes_back_as_one(tool, as_someone_new):
    tool("create_task", title="Desk", start_at="2031-03-04T09:00", recurrence_rule="FREQ=DAILY;X-WORKDAYS=GB;COUNT=4")
    now, desk = timezone.now(), task("Desk")
    services.occurrence_skip(task=desk, key="2031-03-05T09:00:00", now=now)
    services.occurrence_move(task=desk, key="2031-03-06T09:00:00", to=desk.start.replace(day=8), now=now)
    content, expected = write_calendar(now), shown()
    assert sorted(map(local, starts(content))) == ["03-04 09:00", "03-07 09:00", "03-08 09:00"]
    with as_someone_new():
        assert counts(take(content)) == (1, 0, 0, 0)
        assert shown() == expected


def test_the_feed_shows_every_dose(tool):
    doses = ["2031-03-04T08:00", "2031-03-04T20:00"]
    tool("create_task", title="Pills", remind_at=doses, recurrence_rule="FREQ=DAILY;COUNT=2")
    services.occurrence_skip(task=task("Pills"), key="2031-03-05T08:00:00", now=timezone.now())
    assert list(map(local, starts(write_feed(timezone.now())))) == ["03-04 08:00", "03-04 20:00", "03-05 20:00"]


def test_a_feeds_secret_is_not_logged_with_a_404(client, caplog):
    address = feed_renew(now=timezone.now())
    for wrong in (f"{address}/", address.replace("/calendar/", "/calendar/x")):
        assert client.get(wrong).status_code == 404
    assert "Not Found" in caplog.text
    assert address.rpartition("/")[2].removesuffix(".ics") not in redact(caplog.text)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        pytest.param(calendar(todo("A", f"DESCRIPTION:{'x' * 100_001}")), "notes were cut", id="notes"),
        pytest.param(todoist(f"task,{'x' * 2000}"), "title was cut", id="title"),
        (calendar(todo("A", "PRIORITY:urgent")), "“urgent” is not a valid PRIORITY"),
        (todoist("task,A,,4,1,every! monday"), "repeats by the calendar"),
        (todoist("task,A,,4,1,,en,,long"), "“long” is not a valid duration"),
        (todoist("task,A,,4,1,,en,,2,fortnight"), "“2 fortnight” is not a valid duration"),
        (todoist("task,A,,4,1,,en,,999,day"), "“999 day” is not a valid duration"),
        (todoist("task,A,,4,deep"), "“deep” is not a valid indent"),
        ("TYPE,CONTENT,PRIORITY,RESPONSIBLE\ntask,A,4,Bo (12)", "assigned to Bo (12) is not kept"),
        (calendar(todo("A", "ATTENDEE:mailto:bo@example.com"), todo("B", "COMMENT:Hi")), "Entries that had some: 2"),
    ],
)
def test_what_is_cut_or_dropped_is_reported(content, words):
    assert words in str(take(content).notes)


def test_todoists_backup_is_taken_whole():
    comment = 'note,"Look [[file {""file_name"":""a.pdf"",""file_url"":""https://example.com/a""}]]"'
    files = {"家务 [12].csv": todoist("task,Mop", comment), "Work [13].csv": todoist("task,Bill"), "x.txt": "hi"}
    report = take(zipped(files), "backup.zip")
    assert counts(report) == (2, 0, 0, 1)
    assert (task("Mop").task_list.name, task("Mop").content) == ("家务", "Look 📎 a.pdf https://example.com/a")
    assert str(report.notes[0]).startswith("家务 [12].csv, line 2")
    assert counts(take(zipped(files))) == (0, 0, 2, 1)


def test_a_zip_that_is_damaged_or_swells_is_refused():
    with pytest.raises(UnknownFormat, match="damaged"):
        take(zipped({"a.csv": todoist("task,Mop")}).replace(b"a.csv", b"b.csv", 1))
    with pytest.raises(UnknownFormat, match="too much"):
        take(zipped({"a.csv": "x" * 21_000_000}))


def test_a_long_import_can_be_undone_and_made_again(tool):
    content = todoist(*(f"task,Chore {number},,4,{1 + number % 2},2031-04-01" for number in range(40)))
    take(content)
    tool("undo")
    assert titles() == []
    assert take(content).added == 40


def test_after_an_update_is_undone_the_next_import_still_leaves_the_users_edits(tool):
    first, second = (calendar(event("Choir", f"DTSTART:20310304T{hour}0000Z")) for hour in (10, 11))
    take(first)
    tool("update_task", task_id=task("Choir").pk, title="My choir")
    take(second)
    tool("undo")
    assert (counts(take(first)), shown()) == ((0, 0, 1, 0), ["03-04 18:00 My choir"])
    assert (counts(take(second)), shown()) == ((0, 1, 0, 0), ["03-04 19:00 My choir"])


def test_an_undone_change_to_one_occurrence_can_be_imported_again(tool):
    take(calendar(event("Choir", "DTSTART:20310304T100000Z", "RRULE:FREQ=WEEKLY;COUNT=2")))
    moved = calendar(event("Choir", "RECURRENCE-ID:20310311T100000Z", "DTSTART:20310312T100000Z"))
    take(moved)
    tool("undo")
    assert shown() == ["03-04 18:00 Choir", "03-11 18:00 Choir"]
    take(moved)
    assert shown() == ["03-04 18:00 Choir", "03-12 18:00 Choir"]


def test_the_command_fails_only_when_every_entry_is_refused(tmp_path):
    file, bad = tmp_path / "a.ics", event("Bad", "DTSTART:soon")
    file.write_text(calendar(bad))
    with pytest.raises(CommandError, match="Every entry was refused"):
        call_command("import_data", file)
    file.write_text(calendar(bad, todo("Good")))
    for _ in range(2):
        call_command("import_data", file)
    assert titles() == ["Good"]
