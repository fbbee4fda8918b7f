from datetime import date, timedelta

import pytest
from django.utils import timezone

from tasks_app import services
from tests.agent_app.transfer.helpers import shown
from tests.agent_app.transfer.sync.helpers import add, at, change, on_both_servers, settle, sync, task, titles, told
from tests.support.caldav import value_of

WEEKLY = ("SUMMARY:Class", "DTSTART:20310304T010000Z", "DTEND:20310304T020000Z", "RRULE:FREQ=WEEKLY;COUNT=4")


def done(title):
    return sorted(task(title).exceptions.filter(status="done").values_list("key", flat=True))


@on_both_servers
def test_exceptions_go_both_ways(remote):
    moved = ["BEGIN:VEVENT", "UID:a@phone.example", "DTSTAMP:20310101T000000Z", "RECURRENCE-ID:20310311T010000Z"]
    moved += ["SUMMARY:Class", "DTSTART:20310312T030000Z", "DTEND:20310312T040000Z", "X-ROOM:5"]
    remote.put("a", *WEEKLY, "END:VEVENT", *moved, kind="VEVENT")
    sync()
    assert shown() == ["03-04 09:00 Class", "03-12 11:00 Class", "03-18 09:00 Class", "03-25 09:00 Class"]

    services.occurrence_skip(task=task("Class"), key="2031-03-18T01:00:00", now=timezone.now())
    services.occurrence_move(task=task("Class"), key="2031-03-25T01:00:00", to=at(26, 9), now=timezone.now())
    remote.edit("a", EXDATE="20310304T010000Z")
    settle()
    assert shown() == ["03-12 11:00 Class", "03-26 09:00 Class"]
    lines = remote.get("a")
    assert {"X-ROOM:5", "RECURRENCE-ID:20310325T010000Z", "DTSTART:20310326T010000Z"} <= set(lines)
    excluded = ",".join(line.partition(":")[2] for line in lines if line.startswith("EXDATE"))
    assert (sorted(excluded.split(",")), told()) == (["20310304T010000Z", "20310318T010000Z"], [])


@pytest.mark.parametrize("tick", [{"STATUS": "COMPLETED"}, {"DUE": ";VALUE=DATE:20310311", "DTSTART": None}])
def test_a_repeating_to_do_that_is_ticked_there_finishes_one_occurrence(remote, tick):
    bins = add("Bins", due=date(2031, 3, 4), recurrence_rule="FREQ=WEEKLY;COUNT=3")
    sync()
    remote.edit(bins.pk, **tick)
    settle()
    assert (done("Bins"), task("Bins").is_open) == (["2031-03-04"], True)
    expected = {"STATUS:NEEDS-ACTION", "DUE;VALUE=DATE:20310311", "RRULE:FREQ=WEEKLY;COUNT=2"}
    assert expected <= set(remote.get(bins.pk))
    assert task("Bins").recurrence_rule == "FREQ=WEEKLY;COUNT=3"


def test_a_repeating_to_do_that_is_done_here_moves_on_there(remote):
    remote.put("a", "SUMMARY:Rent", "DTSTART;VALUE=DATE:20310305", "DUE;VALUE=DATE:20310305", "RRULE:FREQ=MONTHLY")
    sync()
    services.occurrence_complete(task=task("Rent"), key="2031-03-05", now=timezone.now())
    settle()
    lines = remote.get("a")
    assert (value_of(lines, "DUE"), lines.count("BEGIN:VTODO")) == ("20310405", 1)

    remote.edit("a", SUMMARY="The rent")
    settle()
    assert (done("The rent"), task("The rent").due, told()) == (["2031-03-05"], date(2031, 3, 5), [])


def test_one_dose_ticked_on_both_sides_is_one_dose(clock, remote):
    pills = add("Pills", reminders=[at(3, 11), at(3, 20)], recurrence_rule="FREQ=DAILY", is_medicine=True)
    sync()
    clock.move_to(at(3, 11, 5))
    services.occurrence_complete(task=pills, key="2031-03-03T11:00:00", now=timezone.now())
    remote.edit(pills.pk, STATUS="COMPLETED")
    settle()
    assert done("Pills") == ["2031-03-03T11:00:00"]

    clock.move_to(at(3, 20, 5))
    remote.edit(pills.pk, DTSTART=";TZID=Asia/Shanghai:20310304T110000")
    settle()
    assert done("Pills") == ["2031-03-03T11:00:00", "2031-03-03T20:00:00"]
    assert [one.at_utc for one in task("Pills").reminders.all()] == [at(3, 11), at(3, 20)]


def test_doses_that_are_moved_there_stay_doses(remote):
    pills = add("Pills", reminders=[at(3, 11), at(3, 20)], recurrence_rule="FREQ=DAILY")
    sync()
    remote.edit(pills.pk, DTSTART=";TZID=Asia/Shanghai:20310303T120000")
    settle()
    moved = task("Pills")
    assert [one.at_utc for one in moved.reminders.all()] == [at(3, 12), at(3, 21)]
    assert (moved.is_reminder_only, moved.is_zone_pinned, done("Pills"), told()) == (True, False, [], [])


def test_moving_on_by_itself_is_not_an_edit(clock, remote):
    kept, dropped = (add(title, reminders=[at(3, 11)], recurrence_rule="FREQ=DAILY") for title in ("Kept", "Dropped"))
    sync()
    clock.shift(timedelta(days=3))
    remote.edit(kept.pk, DTSTART=";TZID=Asia/Shanghai:20310303T120000")
    remote.delete(dropped.pk)
    settle()
    assert titles() == ["Kept"]
    assert told() == ["Deleted here, as on the server:\n· Dropped"]
    clock.move_to(at(7, 12, 5))
    settle()
    assert value_of(remote.get(kept.pk), "DTSTART") == "20310307T120000"


def test_outcomes_survive_a_change_to_the_series(clock, remote):
    remote.put("a", *WEEKLY, kind="VEVENT")
    sync()
    clock.move_to(at(4, 11))
    services.occurrence_complete(task=task("Class"), key="2031-03-04T01:00:00", now=timezone.now())
    remote.edit("a", RRULE="FREQ=WEEKLY;COUNT=8", SUMMARY="Yoga")
    settle()
    assert (done("Yoga"), shown()[-1]) == (["2031-03-04T01:00:00"], "04-22 09:00 Yoga")


def test_a_rule_that_other_apps_lack_is_spelled_out_and_kept(remote):
    birthday = add("生日", start=date(2031, 3, 5), recurrence_rule="RSCALE=CHINESE;FREQ=YEARLY")
    settle()
    lines = remote.get(birthday.pk)
    assert not value_of(lines, "RRULE")
    assert any(line.startswith("RDATE") and "20320324" in line for line in lines)

    remote.edit(birthday.pk, SUMMARY="奶奶生日")
    change("生日", priority="high")
    settle()
    assert (task("奶奶生日").recurrence_rule, task("奶奶生日").extra_dates) == (birthday.recurrence_rule, [])


def test_an_overdue_to_do_that_is_ticked_there_finishes_the_turn_that_it_showed(remote):
    remote.put("a", "SUMMARY:Rent", "DTSTART;VALUE=DATE:20310228", "DUE;VALUE=DATE:20310228", "RRULE:FREQ=WEEKLY")
    sync()
    remote.edit("a", STATUS="COMPLETED")
    settle()
    assert (done("Rent"), value_of(remote.get("a"), "DUE")) == (["2031-02-28"], "20310307")


def test_an_occurrence_that_both_sides_moved_is_reported(remote):
    remote.put("a", *WEEKLY, kind="VEVENT")
    sync()
    services.occurrence_move(task=task("Class"), key="2031-03-11T01:00:00", to=at(13, 9), now=timezone.now())
    moved = ["BEGIN:VEVENT", "UID:a@phone.example", "DTSTAMP:20310101T000000Z", "RECURRENCE-ID:20310311T010000Z"]
    remote.put("a", *WEEKLY, "END:VEVENT", *moved, "SUMMARY:Class", "DTSTART:20310312T030000Z", kind="VEVENT")
    settle()
    assert shown()[1] == "03-12 11:00 Class"
    [notice] = told()
    assert "2031-03-13 09:00" in notice


def test_amayas_own_kinds_of_repeat_survive_a_tick_and_an_edit_there(clock, remote):
    rules = ["FREQ=DAILY;X-CYCLE=21/7", "FREQ=DAILY;X-WORKDAYS=CN", "FREQ=DAILY;INTERVAL=3;X-FROM=COMPLETION"]
    made = [add(rule, reminders=[at(3, 11)], recurrence_rule=rule) for rule in rules]
    made.append(add("Dates", due=at(3, 11), extra_dates=[at(5, 11), at(9, 11)]))
    as_needed = add("Painkiller", reminders=[at(3, 11)], recurrence_rule="FREQ=HOURLY;INTERVAL=6;X-AS-NEEDED=TRUE")
    sync()
    clock.move_to(at(3, 11, 5))
    for one in made:
        remote.edit(one.pk, STATUS="COMPLETED", PRIORITY="9")
    remote.edit(as_needed.pk, PRIORITY="9")
    settle()
    for one in (*made, as_needed):
        stored = task(one.title)
        assert (stored.recurrence_rule, stored.extra_dates) == (one.recurrence_rule, one.extra_dates)
        assert (stored.is_open, stored.priority) == (True, "low")
    assert [len(done(one.title)) for one in made] == [1] * 4
    next_days = [value_of(remote.get(one.pk), "DTSTART")[:8] for one in made]
    assert next_days == ["20310304", "20310304", "20310306", "20310305"]


def test_an_occurrence_that_is_skipped_here_and_moved_there_is_reported_alone(phone, remote):
    remote.put("a", *WEEKLY, kind="VEVENT")
    sync()
    services.occurrence_skip(task=task("Class"), key="2031-03-11T01:00:00", now=timezone.now())
    services.occurrence_move(task=task("Class"), key="2031-03-18T01:00:00", to=at(19, 9), now=timezone.now())
    moved = ["BEGIN:VEVENT", "UID:a@phone.example", "DTSTAMP:20310101T000000Z", "RECURRENCE-ID:20310311T010000Z"]
    remote.put("a", *WEEKLY, "END:VEVENT", *moved, "SUMMARY:Class", "DTSTART:20310312T030000Z", kind="VEVENT")
    [notice] = phone.wait(seconds=6)
    assert notice.text.endswith("Here it had:\nTue 2031-03-11 09:00, skipped")
    assert (shown()[1:3], value_of(remote.get("a"), "EXDATE")) == (["03-12 11:00 Class", "03-19 09:00 Class"], "")

    phone.press(notice, "Undo")
    sync()
    assert (shown()[1], value_of(remote.get("a"), "EXDATE")) == ("03-19 09:00 Class", "20310311T010000Z")


def test_a_tick_that_comes_late_or_twice_does_not_silence_a_later_dose(clock, remote):
    pills = add("Pills", reminders=[at(3, 11), at(3, 20)], recurrence_rule="FREQ=DAILY", is_medicine=True)
    clock.move_to(at(3, 20, 1))
    sync()
    for _tick in range(2):
        remote.edit(pills.pk, STATUS="COMPLETED", COMPLETED="20310303T030500Z")
        sync()
    assert done("Pills") == ["2031-03-03T11:00:00"]
    assert "changed nothing here" in told()[-1]


def test_a_tick_on_yesterdays_copy_is_for_yesterday(clock, remote):
    pills = add("Pills", reminders=[at(3, 11)], recurrence_rule="FREQ=DAILY")
    clock.move_to(at(5, 10))
    sync()
    remote.edit(pills.pk, DTSTART=";TZID=Asia/Shanghai:20310304T110000", STATUS="COMPLETED")
    sync()
    assert (done("Pills"), task("Pills").anchor) == (["2031-03-04T11:00:00"], at(3, 11))
    assert value_of(remote.get(pills.pk), "DTSTART") == "20310305T110000"


def test_a_tick_and_an_edit_from_before_a_flight_leave_the_series_following_its_user(clock, remote, tool):
    pills, walk = (add(title, reminders=[at(3, 11)], recurrence_rule="FREQ=DAILY") for title in ("Pills", "Walk"))
    sync()
    clock.move_to(at(3, 11, 5))
    remote.edit(pills.pk, DTSTART=";TZID=Asia/Shanghai:20310304T110000")
    remote.edit(walk.pk, DTSTART=";TZID=Asia/Shanghai:20310303T180000")
    tool("schedule_trip", timezone="Asia/Tokyo")
    settle()
    assert (done("Pills"), task("Pills").is_zone_pinned, task("Walk").is_zone_pinned) == (
        ["2031-03-03T11:00:00"],
        False,
        False,
    )
    assert "DTSTART;TZID=Asia/Tokyo:20310304T110000" in remote.get(pills.pk)
    assert "DTSTART;TZID=Asia/Tokyo:20310303T180000" in remote.get(walk.pk)


def test_a_tick_in_a_pause_with_no_end_does_not_rewrite_the_first_day(clock, remote, tool):
    run = add("Run", reminders=[at(3, 11)], recurrence_rule="FREQ=DAILY")
    clock.move_to(at(6, 10))
    tool("pause_tasks", task_ids=[run.pk])
    sync()
    remote.edit(run.pk, STATUS="COMPLETED")
    sync()
    assert "2031-03-03T11:00:00" not in done("Run")
    assert len(told()) == 1


def test_a_lost_repeat_and_a_cancellation_are_told_in_the_users_words(phone, remote):
    phone.say("/settings language zh")
    pills = add("吃药", reminders=[at(3, 11)], recurrence_rule="FREQ=DAILY")
    phone.wait(seconds=6)
    change("吃药", recurrence_rule="FREQ=DAILY;INTERVAL=2")
    remote.edit(pills.pk, DTSTART=";TZID=Asia/Shanghai:20310303T130000")
    [notice] = phone.wait(seconds=6)
    assert "11:00 · 每" in notice.text

    remote.edit(pills.pk, STATUS="CANCELLED")
    [receipt] = phone.wait(minutes=5)
    assert receipt.text.endswith("一并取消了：\n· 吃药")
    phone.press(receipt, "撤销")
    assert task("吃药").is_open
