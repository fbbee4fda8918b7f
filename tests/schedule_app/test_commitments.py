"""Where two features meet, no ring is lost, none comes that should not, and every view tells the same story."""

import pytest
from django.utils import timezone

from agent_app.context.registry import render_sections
from agent_app.transfer.archive.dumping import write_json
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create
from schedule_app.models import ScheduleItem
from schedule_app.rings.pending import pending_reminders
from tasks_app.models import Task
from tests.agent_app.transfer.helpers import take
from tests.schedule_app.living import heard, outcomes, until
from tests.support.model import call
from tests.tasks_app.helpers import local, reminders, text


@pytest.fixture
def add(tool, phone):
    """Low priority, so that an unanswered ring is not repeated."""
    return lambda title, **fields: tool("create_task", title=title, **{"priority": "low"} | fields)["task_id"]


@pytest.fixture
def daily(add):
    def make(*times, **fields):
        fields = {"recurrence_rule": "FREQ=DAILY"} | fields
        return add("Pills", remind_at=[f"2031-03-03T{time}" for time in times], **fields)

    return make


def ring_at(phone, when):
    until(phone, when)
    return phone.reminders()[-1]


def item_id():
    return ScheduleItem.objects.filter(acknowledgment_status="pending").earliest("reminder_time_utc").pk


def test_done_on_the_morning_dose_leaves_the_evening_one(phone, tool, daily):
    daily("11:00", "20:00")
    ring = ring_at(phone, "2031-03-03T11:01")
    assert next(iter(ring.buttons)) == "☑️ Done"
    [receipt] = phone.press(ring, "Done")
    assert receipt.text == "☑️ Done: Pills\nToday 11:00\nNext: today 20:00 🔔"
    assert heard(phone, "2031-03-04T11:01") == ["03-03 20:00 Pills", "03-04 11:00 Pills"]
    assert outcomes(tool, until="2031-03-03") == ["03-03 11:00 Pills done", "03-03 20:00 Pills missed"]


@pytest.mark.parametrize(
    ("at", "meant"), [("03-04T00:00", "03-03"), ("03-04T11:00", "03-03"), ("03-04T13:00", "03-04")]
)
def test_done_with_no_date_is_last_nights_for_twelve_hours(phone, tool, daily, at, meant):
    task = daily("23:59")
    until(phone, f"2031-{at}")
    tool("mark_task_done", task_id=task)
    assert [line for line in outcomes(tool) if "done" in line] == [f"{meant} 23:59 Pills done"]


@pytest.mark.parametrize("answer", ["Got it", "done"])
def test_answering_an_advance_notice_leaves_the_day(phone, add, answer):
    add("Birthday", start_at="2031-03-11", recurrence_rule="FREQ=YEARLY", remind_minutes_before=[10080, 0])
    notice = ring_at(phone, "2031-03-04T09:01")
    phone.press(notice, answer) if answer == "Got it" else phone.say(answer)
    assert heard(phone, "2031-03-12T00:00") == ["03-11 09:00 Birthday"]


@pytest.mark.parametrize("after_giving_up", [False, True])
@pytest.mark.parametrize(
    ("rule", "calls"),
    [
        (None, [("mark_task_done", {}), ("undo", None)]),
        (None, [("delete_task", {}), ("undo", None)]),
        (None, [("update_task", {"due_at": "2031-03-20"})]),
        (None, [("update_task", {"recurrence_rule": "FREQ=WEEKLY"})]),
        ("FREQ=DAILY", [("mark_task_done", {}), ("undo", None)]),
        ("FREQ=DAILY", [("cancel_task", {}), ("undo", None)]),
        ("FREQ=DAILY", [("update_task", {"remind_at": ["2031-03-03T07:00"]})]),
        ("FREQ=DAILY", [("update_task", {"remind_at": ["2031-03-04T07:00"]})]),
        ("FREQ=DAILY", [("update_task", {"clear": ["recurrence_rule"]})]),
    ],
)
def test_a_snooze_outlives_edits_and_undo(phone, tool, daily, rule, calls, after_giving_up):
    task = daily("11:00", recurrence_rule=rule)
    minute = "10" if after_giving_up else "01"
    phone.press(ring_at(phone, f"2031-03-03T11:{minute}"), "1 h")
    for name, arguments in calls:
        tool(name, **({} if arguments is None else arguments | {"task_id": task}))
    assert heard(phone, "2031-03-03T23:00") == [f"03-03 12:{minute} Pills"]


@pytest.mark.parametrize("change", [{"remind_minutes_before": [90]}, {"clear": ["due_at", "remind_at"]}])
def test_a_snooze_outlives_a_change_of_notice(phone, tool, add, change):
    task = add("Report", due_at="2031-03-03T18:00", remind_minutes_before=[420])
    phone.press(ring_at(phone, "2031-03-03T11:01"), "1 h")
    tool("update_task", task_id=task, **change)
    assert heard(phone, "2031-03-03T13:00") == ["03-03 12:01 Report"]


def test_a_late_snooze_outlives_export_and_import(phone, daily):
    daily("11:00")
    phone.press(ring_at(phone, "2031-03-03T11:30"), "1 h")
    archive = write_json(timezone.now())
    with user_scope(user_create(name="Ben")):
        assert take(archive).skipped == []
        assert [text(one.at) for one in pending_reminders(timezone.now())] == ["03-03 12:30"]


def test_an_occurrence_moved_inside_its_notice_rings_at_its_start(phone, tool, add):
    task = add("Stand-up", start_at="2031-03-03T15:00", recurrence_rule="FREQ=DAILY", remind_minutes_before=[30])
    tool("move_occurrence", task_id=task, occurrence="2031-03-03", to="2031-03-03T10:10")
    assert heard(phone, "2031-03-04T15:00") == ["03-03 10:10 Stand-up", "03-04 14:30 Stand-up"]


@pytest.mark.parametrize(("to", "rings"), [("15:00", "09:00"), ("08:00", "07:45")])
def test_an_all_day_occurrence_given_a_time_rings_before_it(phone, tool, add, to, rings):
    task = add("Bins", start_at="2031-03-04", recurrence_rule="FREQ=WEEKLY", remind_at=["2031-03-04T09:00"])
    tool("move_occurrence", task_id=task, occurrence="2031-03-04", to=f"2031-03-04T{to}")
    assert heard(phone, "2031-03-06T00:00") == [f"03-04 {rings} Bins"]


@pytest.mark.parametrize(
    ("name", "more", "rings"),
    [("restore_occurrence", {}, "20:00"), ("move_occurrence", {"to": "2031-03-03T21:00"}, "21:00")],
)
def test_the_last_occurrence_brought_back_reopens_its_task(phone, tool, daily, name, more, rings):
    task = daily("20:00", recurrence_rule="FREQ=DAILY;COUNT=1")
    assert tool("mark_task_done", task_id=task)["status"] == "done"
    tool(name, task_id=task, occurrence="2031-03-03", **more)
    assert heard(phone, "2031-03-05T00:00") == [f"03-03 {rings} Pills"]


@pytest.mark.parametrize("rule", [None, "FREQ=DAILY"])
def test_what_fell_due_while_stopped_survives_an_edit_before_the_restart(phone, tool, add, rule):
    task = add("Call", start_at="2031-03-04T15:00", recurrence_rule=rule)
    phone.clock.move_to(local("2031-03-04T15:10"))
    tool("update_task", task_id=task, end_at="2031-03-04T17:00")
    assert heard(phone, "2031-03-04T23:00") == ["03-04 15:10 Call"]


def test_an_hour_that_an_edit_puts_in_the_past_rings_at_once(phone, tool, daily):
    tool("update_task", task_id=daily("20:00"), remind_at=["2031-03-03T08:00"])
    assert heard(phone, "2031-03-04T23:00") == ["03-03 10:00 Pills", "03-04 08:00 Pills"]


def test_a_flight_over_a_new_series_first_time_sends_it_late(phone, tool, add):
    tool("update_settings", timezone="Europe/London")
    until(phone, "2031-03-03T23:30")
    add("Pills", remind_at=["2031-03-04T07:00"], recurrence_rule="FREQ=DAILY")
    tool("update_settings", timezone="Asia/Shanghai")
    assert heard(phone, "2031-03-05T08:00") == ["03-04 07:30 Pills", "03-05 07:00 Pills"]


def test_a_task_that_cannot_be_expanded_is_reported_and_holds_up_nothing(phone, tool, add, daily):
    broken = add("Broken", remind_at=["2031-03-04T08:00"], recurrence_rule="FREQ=DAILY")
    daily("20:00")
    Task.objects.filter(pk=broken).update(timezone="Mars/Olympus")
    assert heard(phone, "2031-03-04T21:00") == ["03-03 20:00 Pills", "03-04 20:00 Pills"]
    assert sum("cannot work out when “Broken”" in message.text for message in phone.messages) == 1
    assert "Tasks that cannot ring: Broken" in phone.say("/online")[0].text
    for command in ("/today", "/tasks", "/reminders"):
        assert "Pills" in phone.say(command)[0].text
    tool("update_settings", timezone="Asia/Singapore")
    tool("update_task", task_id=broken, remind_at=["2031-03-05T08:00"])
    assert heard(phone, "2031-03-05T09:00") == ["03-05 08:00 Broken"]
    assert "cannot ring" not in phone.say("/online")[0].text


def test_a_moved_ring_and_its_priority_outlive_settings_and_edits(phone, tool, daily):
    task = daily("20:00")
    tool("update_schedule_item", schedule_item_id=item_id(), at="2031-03-03T22:00", priority="none")
    tool("update_settings", day_end="17:00", default_hour=8, language="zh")
    tool("update_task", task_id=task, estimated_minutes=5, remind_at=["2031-03-03T19:00"])
    [ring] = tool("get_upcoming_schedule", days=1)["items"]
    assert (ring["at"][11:16], ring["priority"]) == ("22:00", "none")
    assert heard(phone, "2031-03-04T23:00") == ["03-03 22:00 Pills", "03-04 19:00 Pills"]


@pytest.mark.parametrize("at", ["20:01", "20:30"])
def test_a_dose_snoozed_to_tomorrow_rings_once_and_says_so(phone, tool, daily, at):
    daily("20:00")
    ring = ring_at(phone, f"2031-03-03T{at}")
    phone.press(ring, "tomorrow")
    assert "I will ring once" in ring.text
    assert heard(phone, "2031-03-04T23:00") == ["03-04 20:00 Pills"]
    assert outcomes(tool)[0] == "03-03 20:00 Pills missed"


@pytest.mark.parametrize(("reopened", "rings"), [(False, []), (True, ["03-03 12:00 Form"])])
def test_undoing_a_cancellation_rings_only_while_the_task_is_open(phone, tool, add, reopened, rings):
    task, item = add("Form", remind_at=["2031-03-03T12:00"]), item_id()
    tool("cancel_schedule_item", schedule_item_id=item)
    tool("mark_task_done", task_id=task)
    tool("undo", subject_id=item)
    if reopened:
        tool("update_task", task_id=task, status="todo")
    assert heard(phone, "2031-03-04T00:00") == rings


@pytest.mark.parametrize("moved", ["2031-03-04", "2031-03-06"])
def test_ending_a_series_ends_what_was_moved_past_its_end(phone, tool, daily, moved):
    task = daily("20:00")
    tool("move_occurrence", task_id=task, occurrence=moved, to="2031-03-07T12:00")
    tool("update_task", task_id=task, recurrence_end_at="2031-03-04")
    assert "03-07 12:00 Pills" not in heard(phone, "2031-03-08T00:00")


def test_a_pinned_series_keeps_its_zone_until_it_is_unpinned(tool, add):
    task = add("Call", start_at="2031-03-06T09:00", recurrence_rule="FREQ=WEEKLY", timezone="Europe/Berlin")
    tool("update_settings", timezone="America/New_York")
    assert [one["at"][5:16] for one in tool("get_upcoming_schedule", days=14)["items"]] == [
        "03-06T03:00",
        "03-13T04:00",
    ]
    assert tool("update_task", task_id=task, clear=["timezone"])["timezone"] is None
    assert "not a time zone" in tool.error("update_task", task_id=task, timezone="Mars/Olympus")


@pytest.mark.parametrize("word", ["done", "吃了", "I took it", "已经吃过了。"])
def test_typing_done_finishes_the_dose_that_rang(phone, tool, daily, word):
    daily("11:00")
    ring = ring_at(phone, "2031-03-03T11:01")
    phone.say(word)
    assert (outcomes(tool), ring.buttons) == (["03-03 11:00 Pills done"], {})


@pytest.mark.parametrize(
    ("other", "words"),
    [
        ({"start_at": "2031-03-03T11:15"}, ["done"]),
        ({"due_at": "2031-03-03T12:00"}, ["吃了"]),
        ({"due_at": "2031-03-03T12:00"}, ["/today", "I took it"]),
    ],
)
def test_an_answer_meant_for_a_dose_is_not_taken_by_what_rang_after_it(phone, tool, add, daily, other, words):
    daily("11:00")
    task = add("Rent", **other)
    ring = ring_at(phone, "2031-03-03T11:01")
    for word in words:
        phone.say(word)
    assert "03-03 11:00 Pills done" in outcomes(tool)
    assert (Task.objects.get(pk=task).status, "Rent" in ring.text, bool(ring.buttons)) == ("todo", True, True)


def test_a_ring_says_what_became_of_its_task(phone, tool, add, daily):
    add("Report", due_at="2031-03-04T11:00", remind_minutes_before=[1440])
    pills = daily("12:00")
    notice = ring_at(phone, "2031-03-03T11:01")
    phone.say("done")
    dose = ring_at(phone, "2031-03-03T12:01")
    tool("cancel_task", task_id=pills)
    phone.wait()
    assert (notice.text, dose.text) == ("⏰ Report\n☑️ Done", "⏰ Pills\n🚫 Cancelled")


def test_a_flight_east_over_the_evening_dose_sends_it_though_the_morning_one_rang(phone, tool, add):
    tool("update_settings", timezone="America/Los_Angeles")
    add("Pills", remind_at=["2031-03-03T12:00", "2031-03-03T21:00"], recurrence_rule="FREQ=DAILY")
    until(phone, "2031-03-03T13:00")
    tool("update_settings", timezone="Asia/Shanghai")
    assert heard(phone, "2031-03-04T13:00") == ["03-04 05:00 Pills", "03-04 12:00 Pills"]


def test_a_dose_moved_onto_the_next_rings_once_for_each(phone, tool, daily):
    tool("move_occurrence", task_id=daily("11:00"), occurrence="2031-03-03", to="2031-03-04T11:00")
    assert heard(phone, "2031-03-04T23:00") == ["03-04 11:00 Pills"] * 2
    assert not phone.reminders("missed")


def test_a_snoozed_reminder_that_is_finished_no_longer_promises_to_return(phone, tool):
    tool("add_schedule_item", title="Stove", in_minutes=5)
    ring = ring_at(phone, "2031-03-03T10:06")
    phone.press(ring, "1 h")
    phone.say("done")
    assert ring.text == "⏰ Stove\n✅ Acknowledged"


def test_undoing_done_brings_back_the_rest_of_the_plan(phone, tool, add):
    add("Essay", due_at="2031-03-04T18:00", estimated_minutes=300)
    tool("plan_day")
    tool("accept_plan")
    ring_at(phone, "2031-03-03T10:06")
    [receipt] = phone.say("/done Essay")  # Done on a block would finish only that sitting.
    assert "12:10" not in phone.say("/today")[0].text
    phone.press(receipt, "Undo")
    assert heard(phone, "2031-03-03T23:00") == ["03-03 12:10 Essay", "03-03 14:20 Essay"]


def test_done_still_works_after_amaya_has_spoken_again(phone, tool, daily):
    daily("11:00")
    until(phone, "2031-03-03T11:30")
    phone.say("/today")
    phone.say("done")
    assert outcomes(tool) == ["03-03 11:00 Pills done"]
    assert "changed nothing" in phone.say("done")[0].text


def test_a_dose_that_was_only_seen_keeps_done_and_is_missed_at_midnight(phone, tool, daily):
    task = daily("11:00")
    ring = ring_at(phone, "2031-03-03T11:01")
    phone.say("ok")
    assert "☑️ Done" in ring.buttons
    assert "Pills · Seen" in phone.say("/today")[0].text
    until(phone, "2031-03-04T00:01")
    first = tool("get_history", task_id=task)["occurrences"][0]
    assert (first["outcome"], first["seen"]) == ("missed", True)
    assert "2031-03-03 11:00 Pills" in render_sections("world", timezone.now()).partition("## Missed")[2]


def test_undoing_done_gives_the_ring_its_buttons_and_its_ladder_back(phone, daily):
    daily("11:00", priority="high")
    ring = ring_at(phone, "2031-03-03T11:01")
    [receipt] = phone.press(ring, "Done")
    phone.press(receipt, "Undo")
    assert "☑️ Done" in ring.buttons
    assert len(phone.wait(hours=1)) == 4


def test_the_agenda_tells_done_skipped_and_missed_apart_and_follows_corrections(phone, tool, daily):
    task = daily("11:00", "12:00", "13:00")
    phone.press(ring_at(phone, "2031-03-03T11:01"), "Done")
    phone.press(ring_at(phone, "2031-03-03T12:01"), "Skip")
    until(phone, "2031-03-03T14:00")

    def states():
        return [one["status"] for one in tool("list_today_schedule")["items"]]

    assert states() == ["done", "skipped", "missed"]
    tool("mark_task_done", task_id=task, occurrence="2031-03-03T13:00", done_at="2031-03-03T13:20")
    tool("set_outcome", task_id=task, occurrence="2031-03-03T11:00", outcome="missed")
    assert states() == ["missed", "skipped", "done"]
    assert tool("get_history", task_id=task)["occurrences"][2]["done_at"] == "2031-03-03T13:20:00+08:00"
    tool("undo")
    assert states() == ["done", "skipped", "done"]


def test_history_is_not_rewritten_by_an_edit_or_a_flight(phone, tool, daily):
    task = daily("20:00")
    until(phone, "2031-03-05T10:00")
    tool("update_task", task_id=task, remind_at=["2031-03-03T21:00"])
    tool("update_settings", timezone="Asia/Tokyo")
    assert outcomes(tool, until="2031-03-04") == ["03-03 21:00 Pills missed", "03-04 21:00 Pills missed"]
    assert [one["status"] for one in tool("get_upcoming_schedule", start="2031-03-03", days=2)["items"]] == [
        "missed"
    ] * 2


def test_a_plain_reminder_has_an_outcome_that_can_be_corrected(phone, tool):
    item = tool("add_schedule_item", title="Stove", in_minutes=5, priority="low")["schedule_item_id"]
    until(phone, "2031-03-03T11:00")
    assert outcomes(tool) == ["03-03 10:05 Stove missed"]
    tool("set_outcome", schedule_item_id=item, outcome="done")
    assert outcomes(tool) == ["03-03 10:05 Stove done"]
    tool("undo")
    assert outcomes(tool) == ["03-03 10:05 Stove missed"]


def test_reminders_lists_a_series_and_asks_what_to_cancel(phone, add):
    add("Timesheet", remind_at=["2031-03-07T09:00"], recurrence_rule="FREQ=WEEKLY")
    [listing] = phone.say("/reminders")
    phone.press(listing, "Cancel 1")
    [receipt] = phone.press(listing, "Only this one")
    assert "this time only" in receipt.text
    assert "🔔 Fri 2031-03-14 09:00" in receipt.text
    assert heard(phone, "2031-03-15T00:00") == ["03-14 09:00 Timesheet"]
    [listing] = phone.say("/reminders")
    phone.press(listing, "Cancel 1")
    phone.press(listing, "All of them")
    assert heard(phone, "2031-03-30T00:00") == []


def test_an_unpaid_bill_is_overdue_in_every_view_until_it_is_paid(phone, tool, add):
    task = add("Bill", due_at="2031-03-05", recurrence_rule="FREQ=MONTHLY")
    until(phone, "2031-03-20T10:00")
    [listed] = tool("list_tasks")["tasks"]
    assert (listed["next_at"], listed["is_overdue"]) == ("2031-03-05", True)
    assert "overdue: 2031-03-05" in render_sections("world", timezone.now())
    assert "2031-03-05 · overdue" in phone.say("/tasks")[0].text
    assert "2031-03-05 Bill" in phone.say("/today")[0].text
    assert tool("mark_task_done", task_id=task)["next_at"] == "2031-04-05"


def test_what_was_finished_today_includes_routines_and_early_work(phone, tool, add, daily):
    for task in (daily("20:00"), add("Essay", due_at="2031-03-20"), add("Tidy up")):
        tool("mark_task_done", task_id=task)
    today = {"from_date": "2031-03-03", "to_date": "2031-03-03"}
    assert {one["title"] for one in tool("list_tasks", status="done", **today)["tasks"]} == {
        "Pills",
        "Essay",
        "Tidy up",
    }
    assert tool("get_history", since="2031-03-03", until="2031-03-03")["totals"]["done"] == 3


def test_a_cut_agenda_says_so_and_keeps_the_sparse_series(tool, add, daily):
    add("Tick", remind_at=["2031-03-03T10:05"], recurrence_rule="FREQ=MINUTELY;INTERVAL=5")
    daily("20:00")
    found = tool("get_upcoming_schedule", days=30)
    assert found["truncated"]
    assert sum(one["title"] == "Pills" for one in found["items"]) == 30
    assert not tool("get_upcoming_schedule", days=2)["truncated"]


def test_a_notice_that_spans_too_many_repeats_is_refused(tool, phone):
    dense = {"start_at": "2031-03-03T11:00", "recurrence_rule": "FREQ=MINUTELY"}
    assert "400 repeats" in tool.error("create_task", title="Tick", remind_minutes_before=[525600], **dense)


def test_the_notice_of_an_event_that_moves_says_so(phone, tool, add):
    task = add("Call", start_at="2031-03-03T11:00")
    notice = ring_at(phone, "2031-03-03T10:46")
    tool("update_task", task_id=task, start_at="2031-03-03T15:00")
    assert heard(phone, "2031-03-03T16:00") == ["03-03 14:45 Call"]
    assert "Its time has changed" in notice.text


def test_a_change_of_zone_names_the_next_ring(phone, daily):
    daily("20:00")
    assert "Next reminder: today, Mon 2031-03-03 20:00, Pills" in phone.say("/settings timezone Europe/London")[0].text


def test_a_task_deleted_in_mid_ladder_rings_again_on_undo(phone, tool, daily):
    task = daily("11:00", priority="high")
    until(phone, "2031-03-03T11:01")
    tool("delete_task", task_id=task)
    tool("undo")
    assert heard(phone, "2031-03-03T11:02") == ["03-03 11:01 Pills"]
    assert outcomes(tool) == ["03-03 11:00 Pills open"]


def receipt_of(phone, model, name, **arguments):
    model.queue(call(name, **arguments), "OK.")
    return "\n".join(message.text for message in phone.say("Please see to it"))


def test_done_for_a_dose_is_not_taken_by_an_event_that_rang_as_it_began(phone, tool, add, daily):
    daily("11:00")
    add("Class", start_at="2031-03-03T11:02", remind_minutes_before=[0])
    until(phone, "2031-03-03T11:03")
    phone.say("done")
    assert outcomes(tool) == ["03-03 11:00 Pills done"]


@pytest.mark.parametrize("was_taken", [False, True])
def test_finishing_next_weeks_dose_names_the_miss_that_may_have_been_meant(phone, model, daily, was_taken):
    task = daily("11:00", recurrence_rule="FREQ=WEEKLY")
    ring = ring_at(phone, "2031-03-03T11:01")
    if was_taken:
        phone.press(ring, "Done")
    until(phone, "2031-03-05T12:00")
    receipt = receipt_of(phone, model, "mark_task_done", task_id=task)
    assert "Done: Pills" in receipt
    assert ("The one of Mon 2031-03-03 11:00 is still missed" in receipt) != was_taken


@pytest.mark.parametrize("answer", ["Done", "Skip"])
def test_answering_this_weeks_bill_says_that_last_weeks_is_still_owed(phone, add, answer):
    add("Rent", due_at="2031-03-04", recurrence_rule="FREQ=WEEKLY")
    [receipt] = phone.press(ring_at(phone, "2031-03-11T09:01"), answer)
    assert "Still overdue: Tue 2031-03-04\n" in receipt.text


@pytest.mark.parametrize(
    ("change", "is_dropped"),
    [
        ({"recurrence_rule": "FREQ=WEEKLY;BYDAY=FR"}, True),
        ({"recurrence_end_at": "2031-03-11"}, True),
        ({"remind_at": ["2031-03-03T20:00"]}, False),
    ],
)
def test_an_edit_that_ends_a_moved_occurrence_says_so(phone, model, tool, daily, change, is_dropped):
    task = daily("11:00", recurrence_rule="FREQ=WEEKLY")
    tool("move_occurrence", task_id=task, occurrence="2031-03-10", to="2031-03-12")
    receipt = receipt_of(phone, model, "update_task", task_id=task, **change)
    assert ("you moved to Wed 2031-03-12 11:00 is no longer planned" in receipt) == is_dropped
    assert ("03-12 11:00" in reminders(days=14)) != is_dropped


def test_a_turn_that_flies_east_past_the_nights_tidying_ends_cleanly(phone, model, tool):
    tool("update_settings", timezone="Europe/London")
    until(phone, "2031-03-03T22:00")
    assert "Time zone: Asia/Tokyo" in receipt_of(phone, model, "update_settings", timezone="Asia/Tokyo")


@pytest.mark.parametrize("timing", [{"remind_at": ["2031-03-03T11:00"]}, {"due_at": "2031-03-03T11:00"}])
@pytest.mark.parametrize(("answer", "outcome"), [("Done", "done"), ("Skip", "skipped")])
def test_taking_the_rule_away_does_not_ask_again_for_what_was_answered(phone, tool, add, timing, answer, outcome):
    task = add("Pills", recurrence_rule="FREQ=DAILY", **timing)
    phone.press(ring_at(phone, "2031-03-03T11:01"), answer)
    tool("update_task", task_id=task, clear=["recurrence_rule"])
    assert heard(phone, "2031-03-04T09:00") == []
    assert outcomes(tool, until="2031-03-03") == [f"03-03 11:00 Pills {outcome}"]
    tool("undo")
    assert len(heard(phone, "2031-03-04T12:00")) == 1
    assert outcomes(tool, until="2031-03-03") == [f"03-03 11:00 Pills {outcome}"]


@pytest.mark.parametrize("at", ["11:01", "13:00"])
def test_taking_the_rule_away_counts_an_unanswered_dose_once(phone, tool, daily, at):
    task = daily("11:00")
    until(phone, f"2031-03-03T{at}")
    tool("update_task", task_id=task, clear=["recurrence_rule"])
    assert heard(phone, "2031-03-04T12:00") == []
    assert outcomes(tool) == ["03-03 11:00 Pills missed"]


def test_taking_the_rule_away_leaves_the_days_second_dose(phone, tool, daily):
    task = daily("11:00", "20:00")
    phone.press(ring_at(phone, "2031-03-03T11:01"), "Done")
    tool("update_task", task_id=task, clear=["recurrence_rule"])
    assert heard(phone, "2031-03-04T21:00") == ["03-03 20:00 Pills"]


def test_a_miss_can_be_corrected_after_its_task_has_stopped_repeating(phone, tool, daily):
    task = daily("11:00")
    until(phone, "2031-03-04T13:00")
    tool("update_task", task_id=task, clear=["recurrence_rule"])
    page = phone.say("/history")[0]
    phone.press(page, "✏️ 1")
    [receipt] = phone.press(page, "Done")
    assert "Today 11:00 · Done" in receipt.text
    assert outcomes(tool) == ["03-03 11:00 Pills missed", "03-04 11:00 Pills done"]
    phone.press(receipt, "Undo")
    assert outcomes(tool) == ["03-03 11:00 Pills missed", "03-04 11:00 Pills missed"]
