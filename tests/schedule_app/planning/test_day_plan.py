"""The clock starts on Monday 2031-03-03 at 10:00, and the planning hours are 09:00 to 18:00."""

import json
import random
from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from schedule_app.models import Origin, ScheduleItem
from schedule_app.planning import clashes, spans_ahead
from schedule_app.planning.blocks import plan_accept
from schedule_app.planning.proposals import plan_propose
from schedule_app.reminders.services import reminder_snooze
from schedule_app.states import OPEN
from tests.support.model import call
from tests.tasks_app.helpers import make, text

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture
def add(tool):
    return lambda title, minutes=None, **fields: tool("create_task", title=title, estimated_minutes=minutes, **fields)[
        "task_id"
    ]


def blocks(plan):
    return [f"{one['start_at'][11:16]}-{one['end_at'][11:16]} {one['title']}" for one in plan["blocks"]]


def stored():
    items = ScheduleItem.objects.filter(origin=Origin.PLAN, acknowledgment_status__in=OPEN)
    return [f"{text(item.due_at)[6:]} {item.title}" for item in items.order_by("reminder_time_utc")]


def clashes_of(task):
    return clashes(task, spans_ahead(task, now=timezone.now()))


def holding(messages, words):
    [message] = [message for message in messages if words in message.text]
    return message


def accept(phone, command="/plan"):
    return holding(phone.press(holding(phone.say(command), "A plan for"), "Accept"), "lanned: ")


def test_tasks_are_fitted_around_events_and_nothing_is_stored(tool, add):
    add("Report", 120, due_at="2031-03-07")
    add("Call the bank", priority="high")
    add("Meeting", start_at="2031-03-03T11:00", end_at="2031-03-03T12:00")
    add("Birthday", start_at="2031-03-03")
    plan = tool("plan_day")
    assert blocks(plan) == ["10:00-10:30 Call the bank", "12:00-14:00 Report"]
    assert ([event["title"] for event in plan["events"]], plan["accepted"], stored()) == (["Meeting"], False, [])


def test_a_deadline_that_cannot_be_met_is_named_days_ahead(tool, add):
    add("Thesis", 30 * 60, due_at="2031-03-06")
    assert tool("plan_day")["will_miss_deadline"] == []
    add("Course", start_at="2031-03-05T09:00", end_at="2031-03-05T18:00")
    [risk] = tool("plan_day")["will_miss_deadline"]
    assert (risk["title"], risk["due_at"], risk["earliest_finish"][:10]) == ("Thesis", "2031-03-06", "2031-03-07")


def test_a_task_waits_for_the_event_that_blocks_it(tool, add):
    add("Write the minutes", blocked_by_task_id=add("Meeting", start_at="2031-03-03T14:00"))
    assert blocks(tool("plan_day")) == ["15:00-15:30 Write the minutes"]


def test_subtasks_stand_for_their_parent_and_wait_for_its_blocker(tool, add):
    parent = add("Move house", 90, due_at="2031-03-03T13:00", blocked_by_task_id=add("Sign", priority="low"))
    add("Pack", 60, parent_task_id=parent)
    add("Other", priority="high")
    assert blocks(tool("plan_day"))[:3] == ["10:00-10:30 Sign", "10:30-11:30 Pack", "11:30-12:00 Move house"]


def test_checklist_items_and_bare_reminders_take_no_time(tool, add):
    add("Milk", list="Checklist")
    add("Ring Mum", remind_at=["2031-03-03T18:00"])
    add("Pill", due_at="2031-03-03T20:00", recurrence_rule="FREQ=DAILY")
    assert blocks(tool("plan_day")) == []


def test_a_daily_task_is_planned_once_a_day(tool, add):
    add("Practise", 45, due_at="2031-03-03", recurrence_rule="FREQ=DAILY")
    assert blocks(tool("plan_day")) == ["10:00-10:45 Practise"]
    assert blocks(tool("plan_day", date="2031-03-04")) == ["09:00-09:45 Practise"]


def test_after_hours_tomorrow_is_planned(tool, add, clock):
    add("Report", 60)
    clock.shift(timedelta(hours=9))
    plan = tool("plan_day")
    assert (plan["date"], blocks(plan)) == ("2031-03-04", ["09:00-10:00 Report"])


def test_tomorrow_leaves_out_what_is_accepted_for_today(tool, add):
    add("Report", 500)
    tool("accept_plan")
    assert blocks(tool("plan_day", date="2031-03-04")) == ["09:00-10:00 Report"]


def test_the_hours_follow_a_clock_change(tool, add):
    tool("update_settings", timezone="America/New_York")
    add("Report", 60)
    assert tool("plan_day", date="2031-03-09")["blocks"][0]["start_at"] == "2031-03-09T09:00:00-04:00"


@pytest.mark.parametrize("day", ["2031-03-02", "2032-01-01"])
def test_a_day_out_of_reach_is_refused(tool, day):
    assert "cannot plan" in tool.error("plan_day", date=day)


@pytest.mark.parametrize("seed", range(4))
def test_stored_tasks_get_a_plan_with_no_overlap_in_order_and_within_the_hours(tool, add, seed):
    dice, blocker_of = random.Random(seed), {}
    for _ in range(3):
        add("Event", start_at=f"2031-03-03T{dice.randint(8, 18):02}:{dice.choice(['00', '20'])}")
    for _ in range(12):
        blocker, due = dice.choice([None, *blocker_of]), dice.choice([None, f"2031-03-0{dice.randint(2, 5)}"])
        blocker_of[add("Task", dice.choice([None, 20, 150]), due_at=due, blocked_by_task_id=blocker)] = blocker
    plan = tool("plan_day")
    ends = {block["task_id"]: block["end_at"] for block in plan["blocks"]}
    assert plan["blocks"]
    assert all(one["end_at"] <= following["start_at"] for one, following in pairwise(plan["blocks"]))
    for block in plan["blocks"]:
        start, end = block["start_at"], block["end_at"]
        assert "2031-03-03T10:00" <= start[:16] < end[:16] <= "2031-03-03T18:00"
        assert all(end <= event["start_at"] or event["end_at"] <= start for event in plan["events"])
        if blocker := blocker_of[block["task_id"]]:
            assert ends[blocker] <= start


def test_one_tap_accepts_and_each_block_is_announced_once(phone, add, model):
    add("<Report> & co", 60)
    add("Slides", 30)
    assert "10:05–11:05 <Report> & co" in accept(phone).text
    phone.wait(hours=3)
    assert [message.text.splitlines()[0] for message in phone.reminders()] == ["⏰ <Report> & co", "⏰ Slides"]
    assert model.requests == []


def test_accepting_twice_makes_no_duplicates(phone, add):
    add("Report", 60)
    first, second = phone.say("/plan")[0], phone.say("/plan")[0]
    phone.press(first, "Accept")
    phone.press(second, "Accept")
    assert (stored(), phone.flash) == (["10:05 Report"], "That is already your plan.")


def test_undo_takes_the_plan_back(phone, add):
    add("Report", 60)
    phone.press(accept(phone), "Undo")
    assert (stored(), phone.wait(hours=2)) == ([], [])


def test_a_proposal_overtaken_by_a_new_event_is_mended(phone, add):
    add("Report", 60)
    [card] = phone.say("/plan")
    add("Dentist", start_at="2031-03-03T10:20")
    [fresh] = phone.press(card, "Accept")
    assert ("What differs" in fresh.text, stored()) == (True, ["11:20 Report"])


def test_an_old_proposal_is_mended_or_once_its_day_is_over_offered_afresh(phone, add):
    add("Report", 60)
    [card], [other] = phone.say("/plan"), phone.say("/plan")
    phone.wait(hours=2)
    receipt = holding(phone.press(card, "Accept"), "What differs")
    assert stored() == ["12:05 Report"]
    phone.press(receipt, "Undo")
    phone.wait(hours=46)
    assert ("2031-03-05" in phone.press(other, "Accept")[0].text, stored()) == (True, [])


def test_a_block_that_began_while_the_plan_was_read_is_not_called_late(phone, add):
    add("Report", 60)
    [card] = phone.say("/plan")
    phone.wait(minutes=9)
    phone.press(card, "Accept")
    assert "Late" not in phone.reminders("Report")[0].text


def test_running_late_replans_the_rest_and_undo_restores_it(phone, add):
    add("Report", 60)
    add("Slides", 30)
    [question] = phone.press(accept(phone), "running late")
    [receipt] = phone.press(question, "30 min")
    assert stored() == ["10:35 Report", "11:35 Slides"]
    phone.press(receipt, "Undo")
    assert stored() == ["10:05 Report", "11:05 Slides"]


def test_running_late_cuts_short_a_block_that_went_unanswered(phone, add, tool):
    add("Report", 60)
    accept(phone)
    phone.wait(minutes=19)
    tool("accept_plan", late_minutes=15)
    assert phone.say("/plan")[0].text.splitlines()[1:] == ["▫️ 10:35–11:35 Report"]


def test_undo_leaves_a_later_plan_alone(phone, add, tool):
    add("Report", 60)
    receipt = accept(phone)
    tool("accept_plan", late_minutes=30)
    phone.press(receipt, "Undo")
    assert ("planned again" in phone.flash, stored()) == (True, ["10:35 Report"])


def test_telling_the_model_about_being_late_replans_and_names_the_cost(phone, add, model):
    add("Report", 60, due_at="2031-03-03T11:30")
    accept(phone)
    model.queue(call("accept_plan", late_minutes=45), "Moved.")
    receipt = holding(phone.say("I'm running 45 minutes late"), "Replanned")
    assert stored() == ["10:50 Report"]
    assert "would not be finished until today 11:50" in receipt.text


def test_the_model_gets_the_plan_and_the_user_gets_the_button(phone, add, model):
    add("Report", 60)
    model.queue(call("plan_day"), "The report comes first.")
    [card] = phone.say("Plan my day please")
    assert card.text.startswith("The report comes first.\n\n🗓 A plan for")
    assert json.loads(model.requests[-1]["messages"][-1]["content"])["result"]["blocks"][0]["title"] == "Report"
    phone.press(card, "Accept")
    assert stored() == ["10:05 Report"]


def test_a_plan_asked_for_again_in_one_turn_reflects_the_change_between(phone, add, model):
    report = add("Report", 60)
    model.queue(call("plan_day"), call("update_task", task_id=report, estimated_minutes=90), call("plan_day"), "Here.")
    assert "10:05–11:35 Report" in holding(phone.say("Plan my day, with more time for it"), "A plan for").text


def test_being_late_with_no_accepted_plan_only_proposes_one(tool, add):
    add("Report", 60)
    assert (blocks(tool("accept_plan", late_minutes=20)), stored()) == (["10:20-11:20 Report"], [])


def test_a_block_that_was_taken_up_counts_as_work_done(phone, add, tool):
    add("Report", 200)
    accept(phone)
    phone.wait(minutes=6)
    phone.press(phone.reminders("Report")[0], "Got it")
    assert blocks(tool("plan_day")) == ["12:15-13:35 Report"]


def test_finishing_a_task_drops_its_blocks(phone, add, tool):
    report = add("Report", 200)
    add("Slides")
    accept(phone)
    tool("mark_task_done", task_id=report)
    assert stored() == ["13:35 Slides"]


def test_finishing_todays_occurrence_drops_its_block(add, tool):
    practise = add("Practise", 45, due_at="2031-03-03", recurrence_rule="FREQ=DAILY")
    tool("accept_plan")
    tool("mark_task_done", task_id=practise)
    assert stored() == []


def test_a_block_follows_its_tasks_new_title(add, tool):
    report = add("Report")
    tool("accept_plan")
    tool("update_task", task_id=report, title="Annual report")
    assert stored() == ["10:00 Annual report"]


def test_an_accepted_plan_shows_what_a_new_event_has_displaced(phone, add):
    add("Report", 60)
    accept(phone)
    add("Dentist", start_at="2031-03-03T10:30")
    [card] = phone.say("/plan")
    assert "Report ⚠️ clashes" in card.text
    phone.press(card, "Plan again")
    assert "11:30–12:30 Report" in card.text


def test_plan_speaks_chinese_and_takes_a_day(phone, add, tool):
    tool("update_settings", language="zh-hans")
    add("写报告", 60)
    [card] = phone.say("/plan 明天")
    assert card.text.splitlines()[:2] == ["🗓 明天 2031-03-04（周二）的计划建议", "▫️ 09:00–10:00 写报告"]


def test_plan_with_no_tasks_offers_nothing_to_accept(phone):
    [card] = phone.say("/plan")
    assert ("No task needs planning" in card.text, list(card.buttons)) == (True, ["Close"])


def test_plan_asks_for_a_day_that_it_can_read(phone):
    assert "Name a day" in phone.say("/plan bananas")[0].text


@pytest.mark.parametrize(
    ("start", "found"),
    [
        ("2031-03-11T14:30", ["03-11 14:00"]),
        ("2031-03-11T15:00", []),
        ("2031-03-11T13:01", ["03-11 14:00"]),
        ("2031-03-11", []),
    ],
)
def test_an_event_clashes_with_the_occurrence_that_it_overlaps(user, start, found):
    make("Class", start="2031-03-04T14:00", end="2031-03-04T15:00", recurrence_rule="FREQ=WEEKLY")
    assert [text(one.at) for one in clashes_of(make("Dentist", start=start))] == found


def test_a_new_series_clashes_with_an_event_weeks_ahead(user):
    make("Dentist", start="2031-03-25T14:30")
    series = make("Class", start="2031-03-04T14:00", recurrence_rule="FREQ=WEEKLY")
    assert [one.title for one in clashes_of(series)] == ["Dentist"]


def test_a_clash_is_on_the_receipt_and_in_what_the_model_sees(phone, model, add):
    add("Meeting", start_at="2031-03-04T15:00", end_at="2031-03-04T16:00")
    model.queue(call("create_task", title="Dentist", start_at="2031-03-04T15:30"), "Noted.")
    warning = "It clashes with “Meeting” (Tue 2031-03-04 15:00)."
    receipt = holding(phone.say("dentist tomorrow at half past three"), "Event added")
    assert f"⚠️ {warning.replace('Tue 2031-03-04', 'tomorrow')}" in receipt.text
    assert json.loads(model.requests[-1]["messages"][-1]["content"])["result"]["warnings"] == [warning]


def test_moving_an_event_or_one_occurrence_onto_another_warns(tool, add):
    add("Meeting", start_at="2031-03-04T15:00", end_at="2031-03-04T16:00")
    dentist = tool("create_task", title="Dentist", start_at="2031-03-04T16:00")
    assert dentist["warnings"] == []
    assert "Meeting" in tool("update_task", task_id=dentist["task_id"], start_at="2031-03-04T14:30")["warnings"][0]
    lesson = add("Lesson", start_at="2031-03-05T15:30", recurrence_rule="FREQ=WEEKLY")
    assert "Meeting" in tool("move_occurrence", task_id=lesson, occurrence="2031-03-05", to="2031-03-04")["warnings"][0]


def test_a_new_event_on_top_of_the_accepted_plan_warns(tool, add):
    add("Report", 120)
    tool("accept_plan")
    [warning] = tool("create_task", title="Dentist", start_at="2031-03-03T11:00")["warnings"]
    assert "overlaps “Report” (Mon 2031-03-03 10:00) in your plan" in warning


def test_a_parent_that_waits_for_its_own_subtask_is_still_planned(tool, add):
    trip = add("Trip")
    add("Pack", parent_task_id=trip)
    tool("update_task", task_id=trip, blocked_by_task_id=add("Visa", parent_task_id=trip))
    assert blocks(tool("plan_day")) == ["10:00-10:30 Visa", "10:30-11:00 Pack"]


def test_a_subtask_that_waits_for_its_parent_is_still_planned(tool, add):
    move = add("Move", 90)
    add("Unpack", parent_task_id=move, blocked_by_task_id=move)
    assert blocks(tool("plan_day")) == ["10:00-11:00 Move", "11:00-11:30 Unpack"]


def test_done_on_a_block_finishes_the_occurrence_that_it_was_planned_for(phone, tool, add):
    report = add("Report", 60, due_at="2031-03-03", recurrence_rule="FREQ=WEEKLY", default_reminder=False)
    tool("mark_task_done", task_id=report)
    phone.wait(seconds=22 * 3600)
    tool("restore_occurrence", task_id=report, occurrence="2031-03-03")
    tool("accept_plan")
    phone.press(holding(phone.wait(seconds=3601), "Planned until"), "Done")
    assert tool("get_task_detail", task_id=report)["recently_completed"] == ["2031-03-10"]


def test_a_block_snoozed_late_outlives_an_edit_to_its_series(phone, tool, add):
    practice = add("Practice", 60, due_at="2031-03-03", recurrence_rule="FREQ=DAILY", default_reminder=False)
    tool("accept_plan")
    phone.wait(seconds=600)
    block = ScheduleItem.objects.get(origin=Origin.PLAN)
    copy = reminder_snooze(item=block, until=timezone.now() + timedelta(hours=1), now=timezone.now())
    tool("update_task", task_id=practice, priority="high")
    assert ScheduleItem.objects.get(acknowledgment_status__in=OPEN) == copy


def test_a_task_deleted_while_the_plan_was_being_fitted_gets_no_block(tool, add):
    add("Report")
    gone = add("Call")
    plan = plan_propose(day=timezone.localdate(), now=timezone.now())
    tool("delete_task", task_id=gone)
    plan_accept(plan=plan, now=timezone.now())
    assert stored() == ["10:00 Report"]
