"""Faults that the routines machine found."""

import pytest
from django.utils import timezone

from agent_app.transfer.exporting import export
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create
from schedule_app.models import ScheduleItem
from tests.agent_app.transfer.helpers import take
from tests.schedule_app.living import heard, outcomes, until

AS_NEEDED = {"recurrence_rule": "FREQ=HOURLY;INTERVAL=6;X-AS-NEEDED=TRUE", "medicine": True}


def nudges(messages):
    return [message for message in messages if "target in reach" in message.text]


def test_undo_of_a_dose_taken_as_needed_leaves_nothing_to_ring(phone, tool):
    tool("mark_task_done", task_id=tool("create_task", title="Ibuprofen", **AS_NEEDED)["task_id"])
    tool("undo")
    assert heard(phone, "2031-03-03 12:00") == []
    assert outcomes(tool) == []


def test_an_import_keeps_a_medicine_that_is_taken_as_needed(clock, tool):
    tool("mark_task_done", task_id=tool("create_task", title="Ibuprofen", **AS_NEEDED)["task_id"])
    exported = export("json", now=timezone.now()).content
    with user_scope(user_create(name="Bo")):
        assert take(exported).skipped == []
        assert outcomes(tool) == ["03-03 10:00 Ibuprofen done"]


def test_a_time_logged_before_a_flight_can_be_taken_out_as_history_names_it(clock, tool):
    task_id = tool("create_habit", title="Run")["task_id"]
    tool("log_habit", task_id=task_id)
    tool("update_settings", timezone="Europe/London")
    [logged] = tool("get_history", task_id=task_id)["occurrences"]
    tool("set_outcome", task_id=task_id, occurrence=logged["at"], outcome="missed")
    assert outcomes(tool) == []


def test_a_flight_east_does_not_cost_the_next_day_its_nudge(phone, tool):
    tool("update_settings", timezone="Europe/London")
    tool("create_habit", title="Run")
    assert len(nudges(phone.wait(seconds=17 * 3600))) == 1
    tool("update_settings", timezone="Asia/Shanghai")
    assert len(nudges(until(phone, "2031-03-04 18:01"))) == 1


def test_a_nudge_stops_waiting_when_quiet_hours_are_switched_off(phone, tool):
    tool("update_settings", dnd_start="17:00", dnd_end="07:00")
    tool("create_habit", title="Run")
    assert nudges(until(phone, "2031-03-03 19:00")) == []
    tool("update_settings", dnd_start="off")
    assert len(nudges(until(phone, "2031-03-03 19:05"))) == 1


def test_late_rings_that_come_together_still_name_the_dose_and_the_last(phone, tool, clock):
    daily = {"remind_at": "2031-03-03T11:00", "recurrence_rule": "FREQ=DAILY", "medicine": True, "priority": "low"}
    tool("create_task", title="Prednisone", taper="40 mg x 1", **daily)
    for number in range(5):
        tool("create_task", title=f"Pill {number}", **daily)
    clock.shift(3 * 3600)
    [digest] = [message for message in until(phone, "2031-03-03 13:01") if "are late" in message.text]
    assert "Prednisone 40 mg · This is the last dose of the course." in digest.text


@pytest.mark.parametrize("hours", [("11:00", "13:00"), ("17:00", "23:00")])
def test_new_hours_neither_add_a_dose_to_a_course_nor_drop_one(phone, tool, hours):
    twice = {"remind_at": ["2031-03-03T09:00", "2031-03-03T20:00"], "recurrence_rule": "FREQ=DAILY", "priority": "low"}
    task_id = tool("create_task", title="Prednisone", medicine=True, taper="40 mg x 1; 20 mg x 1", **twice)["task_id"]
    until(phone, "2031-03-03 23:30")
    tool("update_task", task_id=task_id, remind_at=[f"2031-03-04T{hour}" for hour in hours])
    until(phone, "2031-03-07 12:00")
    told = [("40 mg" in one.text, "last dose" in one.text) for one in phone.reminders()]
    assert told == [(True, False), (True, False), (False, False), (False, True)]


def test_stop_asking_ends_a_snoozed_nag_after_the_last_dose_is_answered(phone, tool):
    twice = {"remind_at": ["2031-03-03T11:00", "2031-03-03T13:00"], "recurrence_rule": "FREQ=DAILY", "priority": "low"}
    task_id = tool("create_task", title="Pill", course_days=1, nag_every_minutes=170, **twice)["task_id"]
    until(phone, "2031-03-03 11:01")
    first = ScheduleItem.objects.exclude(last_reminded_at_utc=None).get()
    until(phone, "2031-03-04 09:00")
    tool("skip_occurrence", task_id=task_id, occurrence="2031-03-03T13:00")
    tool("snooze_reminder", schedule_item_id=first.pk, in_minutes=3)
    tool("stop_nagging", task_id=task_id)
    assert heard(phone, "2031-03-04 15:00") == []
    assert outcomes(tool, since="2031-03-03") == ["03-03 11:00 Pill missed", "03-03 13:00 Pill skipped"]


def test_a_dose_that_has_rung_stays_silent_after_an_earlier_hour_and_a_flight_east(phone, tool):
    daily = {"recurrence_rule": "FREQ=DAILY", "priority": "low"}
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T12:00"], **daily)["task_id"]
    until(phone, "2031-03-03 12:01")
    tool("acknowledge_reminder", schedule_item_id=ScheduleItem.objects.get(acknowledgment_status="sent").pk)
    tool("update_task", task_id=task_id, remind_at=["2031-03-03T11:00"])
    tool("update_settings", timezone="Australia/Sydney")
    assert phone.wait(minutes=1) == []


def test_a_course_that_has_begun_gains_no_dose_from_an_earlier_start(phone, tool):
    course = {"recurrence_rule": "FREQ=DAILY", "course_days": 2, "medicine": True}
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T08:00"], **course)["task_id"]
    tool("skip_occurrence", task_id=task_id, occurrence="2031-03-04T08:00")
    assert tool("update_task", task_id=task_id, remind_at=["2031-03-03T20:00"])["remind_at"] == [
        "2031-03-05T20:00:00+08:00"
    ]


def test_a_new_hour_for_a_finished_course_leaves_its_missed_dose_missed(phone, tool):
    course = {"recurrence_rule": "FREQ=DAILY", "course_days": 2, "medicine": True}
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **course)["task_id"]
    until(phone, "2031-03-04 12:00")
    tool("mark_task_done", task_id=task_id, occurrence="2031-03-03T11:00")
    tool("update_task", task_id=task_id, remind_at=["2031-03-03T20:00"])
    assert [one["outcome"] for one in tool("get_history", task_id=task_id)["occurrences"]] == ["done", "missed"]


def test_a_course_whose_last_dose_is_paused_stays_open_and_rings_when_resumed(phone, tool):
    course = {"recurrence_rule": "FREQ=DAILY", "course_days": 2, "medicine": True}
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **course)["task_id"]
    tool("pause_tasks", task_ids=[task_id], since="2031-03-04T00:00", until="2031-03-06T00:00")
    tool("mark_task_done", task_id=task_id, occurrence="2031-03-03T11:00")
    tool("resume_tasks", task_ids=[task_id])
    assert tool("get_task_detail", task_id=task_id)["remind_at"] == ["2031-03-04T11:00:00+08:00"]
