"""Faults that the state machine found."""

import pytest
from django.utils import timezone

from agent_app.actions.receipts import receipt_undo
from agent_app.models import Receipt
from schedule_app.models import ScheduleItem
from schedule_app.rings.pending import pending_reminders
from tasks_app.models import Task
from tasks_app.services import change_undo, occurrence_skip, recording, task_create
from tests.schedule_app.living import heard, outcomes, until
from tests.tasks_app.helpers import local, text

DAILY = {"recurrence_rule": "FREQ=DAILY", "priority": "low"}


def test_a_deadline_moved_to_an_hour_before_its_series_was_made_is_overdue(clock, tool):
    task_id = tool("create_task", title="Log", due_at="2031-03-03T23:00", recurrence_rule="FREQ=DAILY")["task_id"]
    clock.shift(60)
    assert tool("update_task", task_id=task_id, due_at="2031-03-03T08:00")["is_overdue"]
    found = tool("get_history", task_id=task_id)["occurrences"]
    assert [(one["at"], one["outcome"]) for one in found] == [("2031-03-03T08:00:00+08:00", "open")]


def undo():
    receipt_undo(receipt=Receipt.objects.latest("created_at_utc", "pk"), now=timezone.now())


def last_sent():
    return ScheduleItem.objects.exclude(last_reminded_at_utc=None).latest("last_reminded_at_utc").pk


def test_a_past_event_can_be_snoozed_after_its_series_changes_hour(phone, tool):
    task_id = tool("create_task", title="Standup", start_at="2031-03-03T11:00", **DAILY)["task_id"]
    until(phone, "2031-03-04 08:00")
    tool("update_task", task_id=task_id, start_at="2031-03-03T12:00")
    tool("snooze_reminder", schedule_item_id=last_sent(), in_minutes=60)
    assert tool("get_task_detail", task_id=task_id)["remind_at"][0].startswith("2031-03-04T09:00")


def test_a_flight_back_into_yesterday_does_not_ask_for_its_dose_again(phone, tool):
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T20:00"], **DAILY)["task_id"]
    until(phone, "2031-03-03 20:01")
    tool("mark_task_done", task_id=task_id)
    until(phone, "2031-03-04 01:00")
    tool("update_task", task_id=task_id, remind_at=["2031-03-03T21:00"])
    tool("update_settings", timezone="America/New_York")
    assert tool("get_task_detail", task_id=task_id)["remind_at"] == ["2031-03-04T21:00:00-05:00"]


def test_a_moved_dose_that_has_rung_before_still_rings_when_a_flight_jumps_over_it(phone, tool):
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **DAILY)["task_id"]
    until(phone, "2031-03-03 12:00")
    tool("move_occurrence", task_id=task_id, occurrence="2031-03-03T11:00", to="2031-03-03T13:00")
    tool("update_settings", timezone="Australia/Sydney")
    assert [ring.text.splitlines()[0] for ring in phone.wait(minutes=1)] == ["⏰ Pill"]


def test_a_dose_that_was_seen_stays_open_when_it_is_moved_and_put_back(phone, tool):
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **DAILY)["task_id"]
    until(phone, "2031-03-03 11:01")
    tool("acknowledge_reminder", schedule_item_id=last_sent())
    tool("move_occurrence", task_id=task_id, occurrence="2031-03-03T11:00", to="2031-03-03T13:00")
    tool("restore_occurrence", task_id=task_id, occurrence="2031-03-03T13:00")
    assert heard(phone, "2031-03-03 23:00") == []
    assert outcomes(tool) == ["03-03 11:00 Pill open"]


def test_a_past_deadline_that_was_moved_can_be_put_back_after_a_new_hour(phone, tool):
    task_id = tool("create_task", title="Log", due_at="2031-03-03T12:00", **DAILY)["task_id"]
    tool("move_occurrence", task_id=task_id, occurrence="2031-03-03T12:00", to="2031-03-04T08:00")
    until(phone, "2031-03-04 09:00")
    tool("update_task", task_id=task_id, due_at="2031-03-03T18:00")
    tool("restore_occurrence", task_id=task_id, occurrence="2031-03-04T08:00")
    assert outcomes(tool) == ["03-03 12:00 Log open", "03-04 18:00 Log open"]


def test_undoing_a_deletion_does_not_ring_for_what_had_been_put_off(phone, tool):
    task_id = tool("create_task", title="Call", remind_at="2031-03-03T11:00")["task_id"]
    until(phone, "2031-03-03 11:01")
    tool("update_task", task_id=task_id, remind_at="2031-03-03T15:00")
    tool("delete_task", task_id=task_id)
    undo()
    assert heard(phone, "2031-03-03 15:01") == ["03-03 15:00 Call"]
    assert len(phone.reminders()) == 2


def test_the_next_nag_is_listed_before_the_next_dose(phone, tool):
    tool("create_task", title="Pill", remind_at=["2031-03-03T11:00", "2031-03-03T20:00"], nag_every_minutes=60, **DAILY)
    until(phone, "2031-03-03 11:30")
    assert [text(one.at) for one in pending_reminders(timezone.now())] == ["03-03 12:00", "03-03 20:00"]


def test_a_dose_that_is_reopened_inside_a_pause_is_not_missed(phone, tool):
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **DAILY)["task_id"]
    tool("mark_task_done", task_id=task_id)
    tool("pause_tasks", task_ids=[task_id])
    until(phone, "2031-03-03 12:00")
    tool("restore_occurrence", task_id=task_id, occurrence="2031-03-03T11:00")
    assert outcomes(tool) == ["03-03 11:00 Pill paused"]


@pytest.mark.parametrize("by_undo", [False, True])
def test_a_deadline_rings_when_a_pause_ends_after_its_usual_ring(phone, tool, by_undo):
    task_id = tool("create_task", title="Log", due_at="2031-03-03T12:00", **DAILY)["task_id"]
    tool("pause_tasks", task_ids=[task_id])
    until(phone, "2031-03-03 11:30")
    undo() if by_undo else tool("resume_tasks", task_ids=[task_id])
    assert heard(phone, "2031-03-03 13:00") == ["03-03 12:00 Log"]


def test_a_dose_that_passed_in_a_pause_rings_at_its_new_hour(phone, tool):
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **DAILY)["task_id"]
    tool("pause_tasks", task_ids=[task_id], until="2031-03-03T12:00")
    until(phone, "2031-03-03 13:00")
    tool("update_task", task_id=task_id, remind_at=["2031-03-03T20:00"])
    assert heard(phone, "2031-03-03 21:00") == ["03-03 20:00 Pill"]


def test_a_nag_sleeps_through_the_users_night_wherever_it_is_pinned(phone, tool):
    pinned = {"remind_at": ["2031-03-03T13:00"], "timezone": "Europe/London"}
    tool("create_task", title="Pill", nag_every_minutes=120, **pinned, **DAILY)
    assert heard(phone, "2031-03-04 09:00") == ["03-03 21:00 Pill", "03-04 08:00 Pill"]


def test_a_sleeping_nag_wakes_after_a_flight_into_daytime(phone, tool):
    tool("create_task", title="Call", remind_at="2031-03-03T21:00", nag_every_minutes=120, priority="low")
    until(phone, "2031-03-03 22:00")
    tool("update_settings", timezone="Europe/London")
    assert len(phone.wait(minutes=61)) == 1


@pytest.mark.parametrize("silence", [{"nag_every_minutes": 0}, None], ids=["edit", "pause"])
def test_a_nag_goes_on_when_what_silenced_it_is_undone(phone, tool, silence):
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], nag_every_minutes=60, **DAILY)[
        "task_id"
    ]
    until(phone, "2031-03-03 11:30")
    tool("update_task", task_id=task_id, **silence) if silence else tool("pause_tasks", task_ids=[task_id])
    assert outcomes(tool) == ["03-03 11:00 Pill missed"]
    undo()
    assert heard(phone, "2031-03-03 12:30") == ["03-03 12:00 Pill"]


def test_an_overdue_chore_rings_at_its_own_hour_after_a_flight_and_not_on_landing(phone, tool):
    rule = "FREQ=WEEKLY;X-FROM=COMPLETION"
    task_id = tool("create_task", title="Water", remind_at=["2031-03-03T11:00"], recurrence_rule=rule)["task_id"]
    until(phone, "2031-03-03 23:00")
    tool("update_settings", timezone="Europe/London")
    assert phone.wait(minutes=1) == []
    assert tool("get_task_detail", task_id=task_id)["remind_at"] == ["2031-03-04T11:00:00+00:00"]


def test_a_dose_is_not_overtaken_by_one_that_rang_only_before_it_was_moved_and_skipped(phone, tool):
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00", "2031-03-03T12:00"], **DAILY)["task_id"]
    until(phone, "2031-03-03 11:01")
    tool("move_occurrence", task_id=task_id, occurrence="2031-03-03T11:00", to="2031-03-03T12:30")
    tool("skip_occurrence", task_id=task_id, occurrence="2031-03-03T12:30")
    until(phone, "2031-03-03 12:01")
    tool("snooze_reminder", schedule_item_id=last_sent(), in_minutes=59)
    assert heard(phone, "2031-03-03 13:01") == ["03-03 13:00 Pill"]


def test_a_dose_that_was_put_off_for_days_still_needs_its_tablet(phone, tool):
    weekly = {"recurrence_rule": "FREQ=WEEKLY", "priority": "low"}
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **weekly)["task_id"]
    tool("set_stock", task_id=task_id, count=2)
    until(phone, "2031-03-03 11:01")
    tool("snooze_reminder", schedule_item_id=last_sent(), in_minutes=3 * 24 * 60)
    until(phone, "2031-03-05 11:00")
    assert tool("get_task_detail", task_id=task_id)["stock"]["lasts_until"] == "2031-03-10"


def test_undo_says_when_it_now_rings(phone, tool):
    task_id = tool("create_task", title="Call", remind_at="2031-03-07T11:00")["task_id"]
    tool("update_task", task_id=task_id, remind_at="2031-03-08T15:00")
    assert "2031-03-07" in tool("undo")["next_reminder"]
    assert tool("undo")["next_reminder"] == "No reminder will be sent."


def test_the_undo_button_says_when_it_now_rings(phone):
    phone.say("remind me on Friday at 11am to call")
    receipt = phone.say("move it to Saturday at 3pm")[-1]
    phone.press(receipt, "Undo")
    bell, *_, clock = receipt.text.splitlines()[-1].split()
    assert (bell, clock) == ("🔔", "11:00")


def test_an_edit_in_the_night_does_not_put_off_the_mornings_nag(phone, tool):
    task_id = tool("create_task", title="Call", remind_at="2031-03-03T21:00", nag_every_minutes=240)["task_id"]
    until(phone, "2031-03-04 06:00")
    tool("update_task", task_id=task_id, content="Ask about the bill")
    assert tool("get_task_detail", task_id=task_id)["remind_at"] == ["2031-03-04T08:00:00+08:00"]


def test_a_dose_stops_nagging_once_a_later_one_is_reopened(phone, tool):
    times = ["2031-03-03T11:00", "2031-03-03T11:30"]
    task_id = tool("create_task", title="Pill", remind_at=times, nag_every_minutes=60, **DAILY)["task_id"]
    tool("skip_occurrence", task_id=task_id, occurrence=times[1])
    until(phone, "2031-03-03 12:10")
    tool("restore_occurrence", task_id=task_id, occurrence=times[1])
    until(phone, "2031-03-03 12:20")
    assert outcomes(tool) == ["03-03 11:00 Pill missed", "03-03 11:30 Pill open"]


@pytest.mark.parametrize("is_chore", [True, False])
def test_new_times_can_be_undone_after_a_flight(phone, tool, is_chore):
    rule = "FREQ=DAILY;X-FROM=COMPLETION" if is_chore else "FREQ=DAILY"
    task_id = tool("create_task", title="Water", remind_at=["2031-03-03T20:00"], recurrence_rule=rule)["task_id"]
    if is_chore:
        tool("mark_task_done", task_id=task_id)
    else:
        tool("update_task", task_id=task_id, remind_at=["2031-03-03T18:00", "2031-03-03T22:00"])
    tool("update_settings", timezone="Europe/London")
    tool("undo", subject_id=task_id)
    assert tool("get_task_detail", task_id=task_id)["remind_at"] == ["2031-03-03T20:00:00+00:00"]


def test_undoing_done_on_a_chore_takes_back_the_turn_that_followed(phone, tool):
    rule = "FREQ=DAILY;X-FROM=COMPLETION"
    task_id = tool("create_task", title="Water", remind_at=["2031-03-03T11:00"], recurrence_rule=rule)["task_id"]
    tool("mark_task_done", task_id=task_id)
    until(phone, "2031-03-04 11:01")
    undo()
    assert outcomes(tool) == ["03-03 11:00 Water open"]


def test_a_flight_west_does_not_ask_for_a_dose_from_before_the_series_was_made(phone, tool):
    tool("create_task", title="Pill", remind_at=["2031-03-03T09:00"], **DAILY)
    until(phone, "2031-03-03 18:00")
    tool("update_settings", timezone="Europe/London")
    assert (phone.wait(minutes=1), outcomes(tool)) == ([], [])


@pytest.mark.parametrize("by_undo", [False, True])
def test_a_reminder_that_is_reopened_too_late_to_ring_is_missed(phone, tool, by_undo):
    task_id = tool("create_task", title="Call", remind_at="2031-03-03T11:00")["task_id"]
    tool("mark_task_done", task_id=task_id)
    until(phone, "2031-03-05 11:00")
    undo() if by_undo else tool("update_task", task_id=task_id, status="todo")
    assert outcomes(tool) == ["03-03 11:00 Call missed"]


def test_a_deadline_reopened_inside_a_pause_is_paused_in_history_too(phone, tool):
    task_id = tool("create_task", title="Log", due_at="2031-03-03T12:00", **DAILY)["task_id"]
    tool("pause_tasks", task_ids=[task_id], until="2031-03-04T00:00")
    until(phone, "2031-03-03 13:00")
    tool("set_outcome", task_id=task_id, occurrence="2031-03-03T12:00", outcome="done")
    tool("restore_occurrence", task_id=task_id, occurrence="2031-03-03T12:00")
    assert [one["outcome"] for one in tool("get_history", task_id=task_id)["occurrences"]] == ["paused"]


def test_a_flight_does_not_stop_the_ladder_of_a_chore_first_due_in_a_skipped_hour(phone, tool):
    tool("update_settings", timezone="America/New_York")
    rule = "FREQ=DAILY;INTERVAL=2;X-FROM=COMPLETION"
    tool("create_task", title="Water", remind_at=["2031-03-09T02:30"], recurrence_rule=rule, priority="medium")
    until(phone, "2031-03-10 02:31")
    tool("update_settings", timezone="Europe/London")
    assert len(phone.wait(minutes=10)) == 1


def test_undo_takes_back_a_task_that_was_made_together_with_a_record(clock, tool):
    with recording() as change:
        task = task_create(
            title="Gym", start=local("2031-03-04 19:00"), recurrence_rule="FREQ=DAILY", now=timezone.now()
        )
        occurrence_skip(task=task, key="2031-03-05T19:00:00", now=timezone.now())
    change_undo(change=change, now=timezone.now())
    assert not Task.objects.exists()


def test_an_earlier_message_snoozes_its_own_task_after_a_deletion_is_undone(phone, tool):
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **DAILY)["task_id"]
    until(phone, "2031-03-03 12:00")
    tool("delete_task", task_id=task_id)
    undo()
    tool("snooze_reminder", schedule_item_id=last_sent(), in_minutes=60)
    assert tool("get_task_detail", task_id=task_id)["remind_at"][0].startswith("2031-03-03T13:00")


def test_a_nag_does_not_outlive_a_pause_that_passed_in_downtime(phone, clock, tool):
    nagging = {"recurrence_rule": "FREQ=DAILY", "nag_every_minutes": 170, "priority": "high"}
    task_id = tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **nagging)["task_id"]
    until(phone, "2031-03-03 11:01")
    tool("pause_tasks", task_ids=[task_id], since="2031-03-03T12:00")
    clock.move_to(local("2031-03-05 12:00"))
    tool("resume_tasks", task_ids=[task_id])
    assert tool("get_task_detail", task_id=task_id)["remind_at"] == ["2031-03-06T11:00:00+08:00"]


def test_a_moved_deadline_restored_to_before_its_series_was_made_is_overdue(clock, tool):
    task_id = tool("create_task", title="Log", due_at="2031-03-03T23:00", **DAILY)["task_id"]
    clock.shift(60)
    tool("move_occurrence", task_id=task_id, occurrence="2031-03-03T23:00", to="2031-03-03T20:00")
    tool("update_task", task_id=task_id, due_at="2031-03-03T08:00")
    clock.shift(60)
    tool("restore_occurrence", task_id=task_id, occurrence="2031-03-03T20:00")
    found = tool("get_history", task_id=task_id)["occurrences"]
    assert [(one["at"], one["outcome"]) for one in found] == [("2031-03-03T08:00:00+08:00", "open")]


def test_a_snooze_that_ends_in_downtime_is_not_lost_to_a_later_doses_nag(phone, clock, tool):
    nagging = {"recurrence_rule": "FREQ=DAILY", "nag_every_minutes": 170, "priority": "low"}
    tool("create_task", title="Pill", remind_at=["2031-03-03T11:00"], **nagging)
    until(phone, "2031-03-03 11:01")
    yesterdays = last_sent()
    until(phone, "2031-03-04 11:01")
    tool("snooze_reminder", schedule_item_id=yesterdays, in_minutes=60)
    clock.move_to(local("2031-03-04 15:00"))
    assert len(phone.wait(minutes=1)) == 2


def test_an_attended_event_is_restored_though_the_new_hour_falls_at_its_old_time(clock, tool):
    task_id = tool("create_task", title="Gym", start_at="2031-03-03T11:00", **DAILY)["task_id"]
    clock.move_to(local("2031-03-04 12:00"))
    tool("mark_task_done", task_id=task_id, occurrence="2031-03-03T11:00")
    tool("update_settings", timezone="Asia/Bangkok")
    tool("update_task", task_id=task_id, start_at="2031-03-03T10:00")
    tool("restore_occurrence", task_id=task_id, occurrence="2031-03-03T10:00")
    assert not tool("get_history", task_id=task_id)["totals"]["done"]
