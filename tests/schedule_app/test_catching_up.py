"""Downtime, crashes, and workers that overlap."""

import sqlite3
import threading
from contextlib import closing
from itertools import pairwise
from unittest.mock import patch

import pytest
from django.db import connections
from django_q.models import Schedule

from amaya_site import health
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create
from amaya_site.jobs.sweep import Sweep
from amaya_site.jobs.worker import run_job
from schedule_app.channels import pacing
from schedule_app.models import Delivery, ScheduleItem
from schedule_app.reminders import sending
from tests.support.telegram import DISCONNECT


def test_a_missed_reminder_is_sent_once_with_its_original_time(phone, tool, clock):
    tool("add_schedule_item", title="window", in_minutes=1, priority="low")
    clock.shift(3 * 3600)
    [reminder] = phone.wait(hours=1)
    assert "Late: this was due today 10:01" in reminder.text


def test_even_a_short_downtime_is_labelled(phone, tool, clock):
    tool("add_schedule_item", title="window", in_minutes=1, priority="low")
    clock.shift(62)
    health.report("started")
    assert "Late" in phone.wait()[0].text


def test_downtime_does_not_fire_the_whole_ladder_at_once(phone, tool, clock):
    tool("add_schedule_item", title="pills", in_minutes=1)
    phone.wait(minutes=2)
    clock.shift(3600)
    assert len(phone.wait(minutes=2)) == 1


def test_a_large_backlog_is_one_digest_with_high_priority_first(phone, tool, clock):
    for number in range(10):
        tool(
            "add_schedule_item", title=f"job {number}", in_minutes=number + 1, priority="high" if number == 7 else "low"
        )
    clock.shift(3600)
    [digest] = phone.wait(minutes=1)
    assert [line.split(maxsplit=2)[2] for line in digest.text.splitlines()[1:3]] == ["10:08 job 7", "10:01 job 0"]
    phone.press(digest, "Got it")
    assert set(ScheduleItem.objects.values_list("acknowledgment_status", flat=True)) == {"acked"}


@pytest.mark.parametrize("priority", ["high", "low"])  # So that it is first in the digest, or is not.
def test_a_copy_answers_only_its_own_reminder_after_a_retry_in_a_digest(phone, tool, clock, priority):
    tool("add_schedule_item", title="stove", in_minutes=1, priority=priority)
    for number in range(6):
        tool("add_schedule_item", title=f"job {number}", in_minutes=5, priority="medium")
    phone.wait(seconds=59)
    phone.telegram.fault = lambda method, params: DISCONNECT
    [copy] = phone.wait(seconds=1.5)
    phone.telegram.fault = lambda method, params: None
    clock.shift(3600)
    [digest] = phone.wait(seconds=10)
    assert "stove" in digest.text
    phone.press(copy, "Snooze 10 min")
    assert [item.title for item in ScheduleItem.objects.filter(acknowledgment_status="snoozed")] == ["stove"]


def test_a_digest_too_long_for_one_message_loses_nothing(phone, tool, clock):
    titles = [f"{number:03} {'😀' * 100}" for number in range(40)]
    for title in titles:
        tool("add_schedule_item", title=title, in_minutes=1, priority="low")
    clock.shift(3600)
    shown = "".join(message.text for message in phone.wait(minutes=1))
    assert [shown.count(title) for title in titles] == [1] * 40


def test_reminders_due_together_are_paced_and_each_has_buttons(phone, tool):
    for number in range(8):
        tool("add_schedule_item", title=f"job {number}", in_minutes=1, priority="low")
    sent = phone.wait(minutes=2)
    assert [round(b.at - a.at) for a, b in pairwise(sent)] == [0, 0, 1, 1, 1, 1, 1]
    assert all(message.buttons for message in sent)


def test_reminders_that_must_wait_for_their_chat_are_put_off_without_being_loaded(phone, tool):
    for number in range(5):
        tool("add_schedule_item", title=f"Item {number}", in_minutes=1, priority="low")
    pacing.hold_chat(phone.user_id, 70)
    with patch.object(Delivery, "from_db", wraps=Delivery.from_db) as load:
        assert not phone.wait(seconds=65)
    assert (Delivery.objects.count(), load.call_count) == (5, 0)
    assert len(phone.wait(seconds=10)) == 5


def test_a_job_that_runs_twice_or_in_two_workers_sends_once(phone, tool, clock, user):
    tool("add_schedule_item", title="pills", in_minutes=1)
    clock.shift(61)

    def work():
        run_job("reminders", user.pk)
        connections.close_all()

    workers = [threading.Thread(target=work) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    run_job("reminders", user.pk)
    assert len(phone.reminders()) == 1


@pytest.mark.parametrize(("dies_in", "copies"), [("by_telegram", 1), ("_mark_sent", 2)])
def test_a_crash_on_either_side_of_the_send_loses_nothing(phone, tool, monkeypatch, dies_in, copies):
    def die(*args, **kwargs):
        raise SystemExit

    tool("add_schedule_item", title="pills", in_minutes=1, priority="low")
    with monkeypatch.context() as patch:
        patch.setattr(sending, dies_in, die)
        with pytest.raises(SystemExit):
            phone.wait(minutes=2)
    Sweep().run()
    phone.wait(hours=1)
    assert len(phone.reminders()) == copies


def test_the_sweep_rebuilds_a_deleted_wake_up(phone, tool):
    tool("add_schedule_item", title="pills", in_minutes=1, priority="low")
    sweep = Sweep()
    sweep.run()
    Schedule.objects.all().delete()
    sweep.run()
    assert len(phone.wait(minutes=1, seconds=1)) == 1


def test_a_damaged_file_does_not_stop_other_users(phone, tool):
    ben = user_create(telegram_user_id=1002)
    with user_scope(ben):
        tool("add_schedule_item", title="lost", in_minutes=0.5)
    ben.database_file.write_bytes(b"not a database" * 100)
    tool("add_schedule_item", title="pills", in_minutes=1, priority="low")
    Sweep().run()
    assert len(phone.wait(minutes=1, seconds=1)) == 1


def test_a_message_to_a_locked_file_waits_and_is_handled_once(phone, data_dir, settings):
    ben = user_create(telegram_user_id=1002)
    with closing(sqlite3.connect(ben.database_file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        phone.say("remind me in 5 minutes to stretch", user_id=1002)
        assert phone.say("/help")
    for _ in range(2):
        phone.reception.retry_spooled()
        phone.deliver()
    with user_scope(ben):
        assert ScheduleItem.objects.get().title == "stretch"


def test_the_clock_jumping_back_repeats_nothing_and_fires_nothing_early(phone, tool, clock):
    tool("add_schedule_item", title="first", in_minutes=1, priority="low")
    tool("add_schedule_item", title="second", in_minutes=3, priority="low")
    phone.wait(minutes=2)
    clock.shift(-3600)
    assert phone.say("/help")
    assert phone.wait(minutes=60) == []
    assert [message.text.split()[1] for message in phone.wait(minutes=2)] == ["second"]


def test_a_series_missed_across_midnights_is_sent_once_whichever_job_wakes_first(phone, tool, clock, user):
    tool("create_task", title="pills", remind_at=["2031-03-03T20:00"], recurrence_rule="FREQ=DAILY", priority="low")
    clock.shift(3 * 24 * 3600)
    run_job("reminders", user.pk)
    phone.wait(minutes=1)
    [reminder] = phone.reminders()
    assert "2 earlier repeats were missed" in reminder.text


def test_an_answer_given_during_downtime_is_read_before_escalating(phone, mail, tool, clock):
    tool("add_schedule_item", title="pills", in_minutes=1)
    [reminder] = phone.wait(minutes=2)
    clock.shift(600)
    health.report("started")
    phone.wait(seconds=2)
    phone.press(reminder, "Got it")
    assert (phone.wait(hours=1), mail.inbox) == ([], [])
