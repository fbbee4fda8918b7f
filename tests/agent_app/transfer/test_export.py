import csv
import io
from datetime import UTC, date, datetime, timedelta

import icalendar
import pytest
from django.core.management import call_command
from django.utils import timezone

from agent_app.transfer.feed import feed_renew, feed_revoke
from tasks_app import services
from tests.agent_app.transfer.helpers import counts, local, shown, take, task, titles


def exported(format):
    out = io.StringIO()
    call_command("export_data", "--format", format, stdout=out)
    return out.getvalue()


def by_title(text):
    return {str(one["SUMMARY"]): one for one in icalendar.Calendar.from_ical(text).subcomponents if "SUMMARY" in one}


@pytest.fixture
def schedule(tool):
    now = timezone.now()
    tool(
        "create_task",
        title="Tax; a, b",
        list="Home",
        due_at="2031-03-20",
        remind_at=["2031-03-19T20:00"],
        priority="high",
    )
    tool("create_task", title="Trip", start_at="2031-03-10", end_at="2031-03-12")
    tool("create_task", title="Rent", due_at="2031-03-31", recurrence_rule="FREQ=MONTHLY")
    tool("create_task", title="初一", due_at="2031-03-01", recurrence_rule="RSCALE=CHINESE;FREQ=MONTHLY;BYMONTHDAY=1")
    tool("add_schedule_item", title="Stretch", in_minutes=30)
    start = datetime.fromisoformat("2031-03-03T08:00")
    call = services.task_create(
        title="Call",
        start=start,
        pinned_zone="America/New_York",
        recurrence_rule="FREQ=WEEKLY;BYDAY=TU;COUNT=4",
        now=now,
    )
    services.occurrence_skip(task=call, key="2031-03-11T08:00:00", now=now)
    services.occurrence_move(
        task=call, key="2031-03-18T08:00:00", to=start + timedelta(days=16), title="Late call", now=now
    )


def test_the_calendar_says_the_same_to_another_program(schedule):
    entries = by_title(exported("ics"))
    tax, trip, call = entries["Tax; a, b"], entries["Trip"], entries["Call"]
    assert (tax.name, tax["DUE"].dt, tax["PRIORITY"]) == ("VTODO", date(2031, 3, 20), 1)
    assert tax.subcomponents[0]["TRIGGER"].dt == datetime(2031, 3, 19, 12, tzinfo=UTC)
    assert (trip["DTSTART"].dt, trip["DTEND"].dt) == (date(2031, 3, 10), date(2031, 3, 13))
    assert (call["DTSTART"].dt.isoformat(), call["RRULE"]["COUNT"]) == ("2031-03-04T08:00:00-05:00", [4])
    assert entries["Late call"]["RECURRENCE-ID"].dt.isoformat() == "2031-03-18T08:00:00-04:00"
    assert entries["Stretch"]["DTSTART"].dt == datetime(2031, 3, 3, 2, 30, tzinfo=UTC)


def test_a_rule_that_other_programs_would_misread_is_spelled_out(schedule):
    entries = icalendar.Calendar.from_ical(exported("ics")).subcomponents
    rents = [one for one in entries if one.get("SUMMARY") == "Rent"][:3]
    assert [one["DUE"].dt for one in rents] == [date(2031, 3, 31), date(2031, 4, 30), date(2031, 5, 31)]
    assert not any("RRULE" in one for one in rents)
    assert len({one["UID"] for one in rents}) == 3
    assert not any("RDATE" in one for one in entries if one.name != "VTIMEZONE")  # A zone lists its changes so.


def test_the_calendar_brings_the_same_schedule_to_another_amaya_and_nothing_new_to_this_one(schedule, as_someone_new):
    text, expected = exported("ics"), shown(days=200)
    assert counts(take(text)) == (0, 0, 6, 0)
    with as_someone_new():
        take(text)
        assert shown(days=200) == expected
        assert local(task("Stretch").reminder_time_utc) == "03-03 10:30"
        assert task("初一").recurrence_rule.startswith("RSCALE=CHINESE")


@pytest.mark.parametrize("text", ["=1+1", "+86 10", "-x", "@SUM(A1)", "＝1+1", "'=kept"])
def test_a_cell_stays_text_in_a_spreadsheet_and_comes_back_as_typed(tool, as_someone_new, text):
    tool("create_task", title=text, content=text, list=text)
    content = exported("csv")
    [row] = csv.DictReader(io.StringIO(content))
    assert [row[column] for column in ("title", "content", "list")] == [f"'{text}"] * 3
    with as_someone_new():
        take(content)
        assert (task(text).content, task(text).task_list.name) == (text, text)


def test_the_csv_is_in_local_time_and_can_be_imported(schedule, as_someone_new):
    content, expected = exported("csv"), titles()
    assert '"2031-03-20","2031-03-19T20:00:00+08:00"' in content
    assert counts(take(content)) == (0, 0, 6, 0)
    with as_someone_new():
        take(content)
        assert titles() == sorted([*expected, "Stretch"])
        assert local(task("Stretch").reminder_time_utc) == "03-03 10:30"


def test_the_feed_shows_deadlines_as_events_without_a_login_or_alarms(schedule, client, tool):
    tool("create_task", title="Undated")
    response = client.get(feed_renew(now=timezone.now()))
    entries = by_title(response.content)
    assert response["Content-Type"] == "text/calendar; charset=utf-8"
    assert {one.name for one in entries.values()} == {"VEVENT"}
    assert entries["Tax; a, b"]["DTSTART"].dt == date(2031, 3, 20)
    assert "Undated" not in entries
    assert b"VALARM" not in response.content


def test_a_feed_address_stops_working_when_replaced_revoked_or_suspended(client, user, as_someone_new):
    now = timezone.now()
    old, new = feed_renew(now=now), feed_renew(now=now)
    with as_someone_new() as bo:
        his = feed_renew(now=now)
        assert client.get(new.replace(user.pk, bo.pk)).status_code == 404
    assert [client.get(url).status_code for url in (old, new, his)] == [404, 200, 200]
    feed_revoke(now=now)
    bo.is_suspended = True
    bo.save()
    assert [client.get(url).status_code for url in (new, his)] == [404, 404]
