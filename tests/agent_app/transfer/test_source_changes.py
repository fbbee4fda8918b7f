"""A source that changes is followed in what it changed, and the rest stays as the user has it."""

from datetime import datetime, timedelta

import pytest
from django.utils import timezone

from agent_app.transfer.models import ImportMark
from agent_app.transfer.subscriptions import subscription_add, subscription_refresh
from schedule_app.rings.selectors import rings_between
from tasks_app import services
from tests.agent_app.transfer.helpers import CalendarHost, alarm, calendar, event, local, shown, take, task, todoist

FIRST, SECOND, THIRD = (f"2031-03-{day}T09:00:00" for day in ("04", "11", "18"))


def weekly(*lines, hour="09"):
    start = f"DTSTART;TZID=Asia/Shanghai:20310304T{hour}0000"
    return event("Sync", start, "RRULE:FREQ=WEEKLY;COUNT=3", *lines)


def edited(day, *lines, to):
    times = f"RECURRENCE-ID;TZID=Asia/Shanghai:203103{day}T090000", f"DTSTART;TZID=Asia/Shanghai:203103{to}00"
    return event("Sync", *times, *lines)


def excluded(day, hour="09"):
    return f"EXDATE;TZID=Asia/Shanghai:203103{day}T{hour}0000"


def skip(key):
    services.occurrence_skip(task=task("Sync"), key=key, now=timezone.now())


def move(key, to):
    services.occurrence_move(task=task("Sync"), key=key, to=datetime.fromisoformat(to), now=timezone.now())


@pytest.fixture(params=["file", "subscription"])
def publish(request, clock):
    """Gives Amaya the source's new state, a minute apart from anything that the user does."""
    with CalendarHost() as host:
        is_file = request.param == "file"
        subscription = None if is_file else subscription_add(url=host.address, has_reminders=True, now=timezone.now())

        def send(*parts):
            clock.shift(60)
            host.publish(*parts)
            if is_file:
                report = take(calendar(*parts))
            else:
                report = subscription_refresh(subscription=subscription, now=timezone.now())
            assert report.skipped == []
            clock.shift(60)

        yield send


def test_a_skip_a_move_and_a_done_outlive_a_new_description(publish):
    publish(weekly())
    services.occurrence_complete(task=task("Sync"), key=FIRST, now=timezone.now())
    skip(SECOND)
    move(THIRD, "2031-03-19T15:00")
    publish(weekly("DESCRIPTION:New room"))
    assert (shown()[1:], task("Sync").content) == (["03-19 15:00 Sync"], "New room")
    assert task("Sync").exceptions.get(key=FIRST).status == "done"


def test_they_outlive_a_new_description_of_that_very_occurrence(publish):
    publish(weekly())
    skip(SECOND)
    move(THIRD, "2031-03-19T15:00")
    publish(weekly(), edited("11", "DESCRIPTION:Demo", to="11T0900"), edited("18", "DESCRIPTION:Cake", to="18T0900"))
    assert shown() == ["03-04 09:00 Sync", "03-19 15:00 Sync"]


def test_the_sources_own_exclusions_and_moves_come_and_go(publish):
    publish(weekly(excluded("04")), edited("18", to="20T1000"))
    skip(SECOND)
    assert shown() == ["03-20 10:00 Sync"]
    publish(weekly())
    assert shown() == ["03-04 09:00 Sync", "03-18 09:00 Sync"]


def test_a_new_move_at_the_source_beats_the_users_move_but_not_their_skip(publish):
    publish(weekly())
    skip(SECOND)
    move(THIRD, "2031-03-19T15:00")
    publish(weekly(), edited("11", to="12T1000"), edited("18", to="20T1000"))
    assert shown() == ["03-04 09:00 Sync", "03-20 10:00 Sync"]


def test_an_occurrence_that_the_user_brought_back_stays(publish):
    publish(weekly(excluded("11")))
    services.occurrence_restore(task=task("Sync"), key=SECOND, now=timezone.now())
    publish(weekly(excluded("11"), excluded("18")))
    assert shown() == ["03-04 09:00 Sync", "03-11 09:00 Sync"]


def test_a_new_hour_keeps_the_users_skip_and_drops_the_sources_old_one(publish):
    publish(weekly(excluded("18")))
    skip(SECOND)
    publish(weekly(hour="10"))
    assert shown() == ["03-04 10:00 Sync", "03-18 10:00 Sync"]


def test_the_users_priority_and_notice_follow_an_event_that_moves(publish):
    publish(event("Sync", "DTSTART:20310305T060000Z", alarm("TRIGGER:-PT10M")))
    services.task_update(task=task("Sync"), priority="high", reminders=[timedelta(hours=2)], now=timezone.now())
    publish(event("Sync", "DTSTART:20310306T060000Z", alarm("TRIGGER:-PT10M")))
    assert (task("Sync").priority, local(task("Sync").reminder_time_utc)) == ("high", "03-06 12:00")
    publish(event("Sync", "DTSTART:20310306T060000Z", alarm("TRIGGER:-PT30M")))
    assert local(task("Sync").reminder_time_utc) == "03-06 13:30"


@pytest.mark.parametrize("hour", ["09", "10"])
def test_a_cancelled_ring_and_a_raised_priority_outlive_a_change(publish, hour):
    def rings():
        return rings_between(timezone.now(), timezone.now() + timedelta(days=30))

    publish(weekly())
    for ring, said in zip(rings(), ({"is_cancelled": True}, {"priority": "high"}), strict=False):
        key = ring.occurrence.key
        services.ring_override(task=task("Sync"), key=key, ring_key=ring.key, now=timezone.now(), **said)
    publish(weekly("DESCRIPTION:New room", hour=hour))
    assert [(local(ring.at)[:5], ring.priority) for ring in rings()] == [("03-11", "high"), ("03-18", "none")]


def test_a_one_off_that_the_user_moved_and_cancelled_stays_so(publish):
    publish(event("Sync", "DTSTART:20310305T060000Z"))
    services.task_update(task=task("Sync"), start=datetime.fromisoformat("2031-03-07T08:00"), now=timezone.now())
    services.task_cancel(task=task("Sync"), now=timezone.now())
    publish(event("Sync", "DTSTART:20310305T060000Z", "DESCRIPTION:New room"))
    assert (task("Sync").status, local(task("Sync").start)) == ("cancelled", "03-07 08:00")


@pytest.mark.parametrize("is_read_unchanged_first", [False, True])
def test_what_an_earlier_release_imported_is_told_from_what_the_user_said(publish, is_read_unchanged_first):
    publish(weekly(excluded("18")))
    ImportMark.objects.update(part_digests=None, occurrences=None)
    skip(SECOND)
    if is_read_unchanged_first:
        publish(weekly(excluded("18")))
        assert ImportMark.objects.get().part_digests
    publish(weekly())
    assert shown() == ["03-04 09:00 Sync", "03-18 09:00 Sync"]


def test_a_todoist_phrase_is_not_read_anew_because_the_notes_changed(clock):
    take(todoist("task,Call,,4,1,tomorrow,en"))
    clock.shift(3 * 86400)
    take(todoist("task,Call,About the roof,4,1,tomorrow,en"))
    assert (shown(), task("Call").content) == (["03-04 Call"], "About the roof")
