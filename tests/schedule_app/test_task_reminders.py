"""Tasks become reminders: the real jobs run whenever they say that they are due, and send to a loopback Telegram."""

from datetime import date, timedelta

import pytest
from django.utils import timezone

from amaya_site.accounts.services import settings_update
from amaya_site.jobs.registry import all_jobs
from schedule_app.agenda import agenda
from schedule_app.models import ScheduleItem
from schedule_app.reminders.services import reminder_cancel, reminder_create, reminder_snooze
from schedule_app.rings.cursors import tasks_reconcile
from tasks_app import services
from tests.tasks_app.helpers import edit, local, make, text


class Life:
    def __init__(self, clock, telegram):
        self.clock, self.telegram, self.heard = clock, telegram, []

    def until(self, end):
        """Lives up to a wall-clock time, and returns the reminders that arrived on the way."""
        jobs, start = [all_jobs()[name] for name in ("day_scan", "reminders")], len(self.heard)
        while due := [(at, job) for job in jobs if (at := job.next_due(timezone.now())) and at <= local(end)]:
            at, job = min(due, key=lambda pair: max(pair[0], timezone.now()))
            self.clock.move_to(max(at, timezone.now()))
            job.run(timezone.now())
            for message in self.telegram.messages[len(self.heard) :]:
                self.heard.append(f"{text(timezone.now())} {message.text.splitlines()[0].removeprefix('⏰ ')}")
        self.clock.move_to(local(end))
        return self.heard[start:]

    def sleep_until(self, end):
        self.clock.move_to(local(end))


@pytest.fixture
def life(clock, user, telegram):
    return Life(clock, telegram)


def quiet(title, **fields):
    """Low priority, so that an unanswered reminder is not repeated."""
    return make(title, priority="low", **fields)


def pills(**fields):
    return quiet("Pills", reminders=["2031-03-03T20:00"], recurrence_rule="FREQ=DAILY", **fields)


def change_settings(**changes):
    settings_update(changes=changes, now=timezone.now())


def latest_item():
    return ScheduleItem.objects.filter(is_sent=True).latest("last_reminded_at_utc")


def test_a_month_with_a_clock_change_brings_exactly_the_expected_reminders(life):
    change_settings(timezone="America/New_York")  # Clocks go forward on 9 March, at 02:00.
    life.until("2031-03-03T06:00")
    quiet("Pills", reminders=["2031-03-03T08:00"], recurrence_rule="FREQ=DAILY")
    quiet("Backup", reminders=["2031-03-08T02:30"], recurrence_rule="FREQ=DAILY;COUNT=3")
    gym = quiet("Gym", start="2031-01-07T19:00", recurrence_rule="FREQ=WEEKLY")
    quiet("Rent", due="2031-01-31", recurrence_rule="FREQ=MONTHLY")
    report = quiet("Report", due="2031-03-14", reminders=["2031-03-12T10:00"])
    dentist = quiet("Dentist", start="2031-03-06T15:00", reminders=[timedelta(minutes=30)])
    party = quiet("Party", start="2031-03-29T20:00")
    quiet("Midnight", reminders=["2031-03-16T00:00"])

    life.until("2031-03-06T12:00")
    edit(dentist, start="2031-03-10T11:00")
    services.occurrence_skip(task=gym, key="2031-03-11T19:00:00", now=timezone.now())
    services.occurrence_move(task=gym, key="2031-03-18T19:00:00", to=local("2031-03-19T07:00"), now=timezone.now())
    life.until("2031-03-13T08:01")
    reminder_snooze(item=latest_item(), until=local("2031-03-13T09:30"), now=timezone.now())
    services.task_complete(task=report, now=timezone.now())
    life.until("2031-03-20T22:00")
    life.sleep_until("2031-03-23T12:00")
    life.until("2031-03-29T10:00")
    services.task_cancel(task=party, now=timezone.now())
    life.until("2031-04-02T23:59")

    days = [date(2031, 3, 3) + timedelta(days=n) for n in range(31)]
    assert life.heard == sorted(
        [
            *(f"{day:%m-%d} 08:00 Pills" for day in days if day.day not in (21, 22, 23)),
            *("03-13 09:30 Pills", "03-23 12:00 Pills"),
            *("03-08 02:30 Backup", "03-09 03:30 Backup", "03-10 02:30 Backup"),
            *("03-04 18:45 Gym", "03-19 06:45 Gym", "03-25 18:45 Gym", "04-01 18:45 Gym"),
            *("03-10 10:30 Dentist", "03-12 10:00 Report", "03-16 00:00 Midnight", "03-31 09:00 Rent"),
        ]
    )


def test_a_reminder_in_the_doubled_hour_is_sent_once(life):
    change_settings(timezone="America/New_York")  # Clocks go back on 2 November, at 02:00.
    life.until("2031-10-31T12:00")
    quiet("Backup", reminders=["2031-11-01T01:30"], recurrence_rule="FREQ=DAILY")
    quiet("Pills", reminders=["2031-11-01T08:00"], recurrence_rule="FREQ=DAILY")
    assert life.until("2031-11-03T12:00") == [
        f"11-0{day} {heard}" for day in (1, 2, 3) for heard in ("01:30 Backup", "08:00 Pills")
    ]


def test_event_reminder_says_when_it_starts_and_offers_got_it(life):
    quiet("Meeting", start="2031-03-04T15:00")
    assert not ScheduleItem.objects.exists()
    assert life.until("2031-03-05T00:00") == ["03-04 14:45 Meeting"]
    assert "Starts today 15:00" in life.telegram.messages[0].text
    assert next(iter(life.telegram.messages[0].buttons)) == "✅ Got it"


def test_repeating_the_scan_makes_nothing_twice(life):
    task = pills()
    for _ in range(3):
        tasks_reconcile([task.pk], now=timezone.now())
    assert life.until("2031-03-03T23:00") == ["03-03 20:00 Pills"]


@pytest.mark.parametrize("ending", [services.task_complete, services.task_cancel, services.task_delete])
def test_ending_a_task_silences_it_and_undo_brings_it_back(life, ending):
    kept, ended = (quiet(title, reminders=["2031-03-03T12:00"]) for title in ("Kept", "Ended"))
    with services.recording() as change:
        ending(task=kept, now=timezone.now())
    ending(task=ended, now=timezone.now())
    services.change_undo(change=change, now=timezone.now())
    assert life.until("2031-03-04T00:00") == ["03-03 12:00 Kept"]


def test_finishing_a_task_stops_its_escalation(life):
    task = make("Gas", priority="high", reminders=["2031-03-03T12:00"])
    life.until("2031-03-03T12:01")
    services.task_complete(task=task, now=timezone.now())
    assert life.until("2031-03-03T13:00") == []
    assert latest_item().acknowledgment_status == "acked"


def test_edit_on_the_day_takes_effect_at_once(life):
    task = quiet("Call", start="2031-03-03T15:00")
    edit(task, start="2031-03-03T16:00")
    edit(task, title="Call Li")
    assert life.until("2031-03-04T00:00") == ["03-03 15:45 Call Li"]


def test_deadline_of_an_event_can_move_on_its_own(life):
    edit(quiet("Exam", start="2031-03-02T09:00", due="2031-03-03T15:00"), due="2031-03-03T18:00")
    assert life.until("2031-03-04T00:00") == ["03-03 17:00 Exam"]


def test_edit_after_the_reminder_does_not_repeat_it(life):
    task = quiet("Call", start="2031-03-03T15:00")
    life.until("2031-03-03T14:50")
    edit(task, end="2031-03-03T16:00")
    assert life.until("2031-03-04T00:00") == []


def test_snooze_survives_an_edit_and_leaves_tomorrow_alone(life):
    task = pills()
    life.until("2031-03-03T20:01")
    reminder_snooze(item=latest_item(), until=local("2031-03-03T21:00"), now=timezone.now())
    edit(task, recurrence_end="2031-04-01")
    assert life.until("2031-03-04T23:00") == ["03-03 21:00 Pills", "03-04 20:00 Pills"]


def test_reminder_that_the_user_cancelled_is_not_made_again(life):
    task = pills()
    reminder_cancel(item=ScheduleItem.objects.get(), now=timezone.now())
    edit(task, priority="none")
    assert life.until("2031-03-04T23:00") == ["03-04 20:00 Pills"]


def test_missed_repeats_collapse_but_each_one_off_is_sent(life):
    pills()
    quiet("Visa", due="2031-03-05")
    life.sleep_until("2031-03-07T10:00")
    assert sorted(life.until("2031-03-07T11:00")) == ["03-07 10:00 Pills", "03-07 10:00 Visa"]
    late = next(message.text for message in life.telegram.messages if "Pills" in message.text)
    assert "Late: this was due yesterday 20:00" in late
    assert "3 earlier repeats were missed" in late


def test_task_made_during_downtime_is_not_reminded_of_its_past(life):
    quiet("Anything")
    life.sleep_until("2031-03-07T10:00")
    quiet("Imported", start="2031-03-01T09:00", recurrence_rule="FREQ=DAILY", external_key="1")
    life.sleep_until("2031-03-08T08:00")
    assert life.until("2031-03-08T10:00") == ["03-08 08:45 Imported"]


def test_flying_west_moves_todays_reminder_and_never_repeats_it(life):
    pills()
    change_settings(timezone="Europe/London")
    assert life.until("2031-03-03T20:30") == ["03-03 20:00 Pills"]
    change_settings(timezone="America/Los_Angeles")
    assert life.until("2031-03-04T23:00") == ["03-04 20:00 Pills"]


def test_flying_east_does_not_lose_the_hours_jumped_over(life):
    change_settings(timezone="America/Los_Angeles")
    quiet("Pills", reminders=["2031-03-03T08:00"], recurrence_rule="FREQ=DAILY")
    life.until("2031-03-03T20:00")
    change_settings(timezone="Asia/Shanghai")
    assert life.until("2031-03-05T09:00") == ["03-04 12:00 Pills", "03-05 08:00 Pills"]


def test_new_default_hour_moves_todays_deadline_reminder(life):
    quiet("Visa", due="2031-03-04")
    life.until("2031-03-04T07:00")
    change_settings(default_hour=11)
    assert life.until("2031-03-05T00:00") == ["03-04 11:00 Visa"]


def test_agenda_lists_each_thing_once_on_days_scanned_or_not(life):
    pills()
    quiet("Standup", start="2031-03-03T11:00", recurrence_rule="FREQ=DAILY")
    quiet("Report", due="2031-03-04", reminders=["2031-03-03T16:00"])
    services.task_cancel(task=quiet("Dropped", start="2031-03-04T12:00"), now=timezone.now())
    reminder_create(title="Gas", at=local("2031-03-03T10:05"), now=timezone.now())
    assert [(text(entry.at), entry.kind, entry.title) for entry in agenda(start=date(2031, 3, 3), days=2)] == [
        ("03-03 10:05", "reminder", "Gas"),
        ("03-03 11:00", "event", "Standup"),
        ("03-03 16:00", "reminder", "Report"),
        ("03-03 20:00", "reminder", "Pills"),
        ("03-04", "due", "Report"),
        ("03-04 11:00", "event", "Standup"),
        ("03-04 20:00", "reminder", "Pills"),
    ]
