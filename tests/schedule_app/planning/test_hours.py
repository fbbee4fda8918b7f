"""When the user works. The clock starts on Monday 3 March 2031."""

from datetime import date

import pytest
from django.utils import timezone, translation

from agent_app.transfer.writers.spreadsheet import write_csv
from amaya_site.hours import hours_read, hours_text
from schedule_app.planning.hours import is_planned, working_spans
from tasks_app.models import Task, TaskList
from tests.agent_app.transfer.helpers import calendar, event, take

OFFICE = {day: ["09:00-12:00", "13:00-17:00"] for day in ("mon", "tue", "wed", "thu", "fri")}


def hours(day, list_name=None):
    task_list = list_name and TaskList.objects.get(name=list_name)
    spans = working_spans(date.fromisoformat(day), task_list)
    return [f"{timezone.localtime(span.start):%H:%M}-{timezone.localtime(span.end):%H:%M}" for span in spans]


def test_work_hours_replace_the_day_until_they_are_unset(clock, tool):
    assert hours("2031-03-08") == ["09:00-18:00"]
    assert tool("update_settings", work_hours=OFFICE)["work_hours"] == OFFICE
    assert (hours("2031-03-04"), hours("2031-03-08")) == (OFFICE["tue"], [])
    tool("update_settings", day_end="15:00")
    assert hours("2031-03-04") == ["09:00-12:00", "13:00-15:00"]
    tool("update_settings", work_hours={})
    assert hours("2031-03-08") == ["09:00-15:00"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"tue": ["09:00-13:00", "12:00-17:00"]}, "On Tuesday, 09:00-13:00 overlaps 12:00-17:00"),
        ({"tue": ["17:00-09:00"]}, "17:00-09:00 must start before it ends"),
        ({"someday": ["09:00-10:00"]}, "“someday” is not a weekday"),
        ({"tue": ["09:00-25:00"]}, "cannot read “09:00-25:00”"),
        ({"tue": [9]}, "cannot read “9”"),
        (["09:00-10:00"], "cannot read"),
        ("whenever", "cannot read “whenever”"),
    ],
)
def test_bad_hours_are_refused_with_their_cause(clock, tool, given, cause):
    assert cause in tool.error("update_settings", work_hours=given)
    assert tool("update_settings")["work_hours"] == {}


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_hours_are_read_back_as_they_are_shown(language):
    stored = hours_read("周一至周五 9-12，13-17；Saturday 20:00-0:00")
    assert stored == OFFICE | {"sat": ["20:00-24:00"]}
    with translation.override(language):
        assert hours_read(hours_text(stored)) == stored


def test_hours_are_set_by_command_and_taken_back(phone, user):
    [receipt] = phone.say("/settings work_hours mon-fri 9-12, 13-17")
    assert "Work hours: Mon–Fri 09:00–12:00, 13:00–17:00" in receipt.text
    phone.press(receipt, "Undo")
    assert user.work_hours == {}
    assert "240" in phone.say("/settings max_planned_minutes 240")[0].text
    assert "off" in phone.say("/settings max_planned_minutes off")[0].text


def test_official_days_off_are_free_and_make_up_days_are_worked(clock, tool):
    tool("update_settings", country="CN", work_hours=OFFICE)
    assert (hours("2025-10-08"), hours("2025-10-11"), hours("2025-10-12")) == ([], OFFICE["mon"], [])


def test_a_busy_all_day_event_takes_its_days(clock, tool):
    away = tool("create_task", title="Away", start_at="2031-03-05", end_at="2031-03-06", busy=True)
    tool("create_task", title="Birthday", start_at="2031-03-04")
    tool("create_task", title="Out of office", start_at="2031-03-08")
    assert [bool(hours(f"2031-03-0{day}")) for day in range(4, 10)] == [True, False, False, True, False, True]
    tool("update_task", task_id=away["task_id"], busy=False)
    assert hours("2031-03-05")


def test_an_imported_absence_takes_the_day_until_its_source_says_otherwise(clock, user):
    def import_as(status):
        take(calendar(event("Lisbon", "DTSTART;VALUE=DATE:20310305", f"X-MICROSOFT-CDO-BUSYSTATUS:{status}")))

    import_as("OOF")
    assert not hours("2031-03-05")
    exported = write_csv()
    import_as("FREE")
    assert hours("2031-03-05")
    Task.objects.all().delete()
    take(exported, name="tasks.csv")
    assert not hours("2031-03-05")


def test_a_list_has_its_own_hours_or_none(clock, tool):
    tool("update_settings", work_hours=OFFICE)
    for name in ("Errands", "Groceries", "购物清单", "Workshop"):
        tool("create_task_list", name=name)
    tool("set_list_hours", name="Errands", hours={"sat": ["10:00-14:00"]})
    assert (hours("2031-03-07", "Errands"), hours("2031-03-08", "Errands")) == ([], ["10:00-14:00"])
    assert [one.name for one in TaskList.objects.all() if not is_planned(one)] == ["Groceries", "购物清单"]
    tool("set_list_hours", name="Groceries", planned=True)
    tool("set_list_hours", name="Workshop", planned=False)
    assert (hours("2031-03-07", "Groceries"), hours("2031-03-07", "Workshop")) == (OFFICE["fri"], [])
