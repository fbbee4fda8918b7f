"""A series that repeats after completion has one occurrence ahead. Answering that moves the series on to the next."""

from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from amaya_site.times import When, ahead_of, from_key, instant, local_day, placed, shifted, to_key, wall_clock
from tasks_app.models import Task, TaskOccurrence, TaskStatus
from tasks_app.recurrence import Frequency, parse_rule
from tasks_app.services.timing import times_store

_ANSWERED = (TaskStatus.DONE, TaskStatus.CANCELLED)
_UNITS = {Frequency.DAILY: "days", Frequency.WEEKLY: "weeks", Frequency.MONTHLY: "months", Frequency.YEARLY: "years"}


def series_follow_outcome(task: Task, row: TaskOccurrence, *, now: datetime) -> None:
    """Also for a correction of the last answer. One of anything older moves nothing."""
    if not (task.repeats_after_completion and row.key):
        return
    is_latest = not task.exceptions.filter(key__gt=row.key, status__in=_ANSWERED).exists()
    if row.key != task.series_start and not is_latest:
        return
    if row.status == TaskStatus.TODO:
        _move_to(task, from_key(row.key), now)
        return
    row.store(due_at_utc=row.due_at_utc or instant(from_key(row.moved_to or row.key), task.zone))  # So that it stays.
    _move_to(task, _next_after(task, row, now), now)


def _next_after(task: Task, row: TaskOccurrence, now: datetime) -> When:
    """Done counts from when it was done. Skip counts from its own time, or from now if that has passed."""
    zone, rule, planned = task.zone, parse_rule(task.recurrence_rule), from_key(row.key)
    origin = row.completed_at_utc or max(now, instant(from_key(row.moved_to or row.key), zone))
    following: When
    if rule.is_within_a_day:
        minutes = rule.interval * (60 if rule.frequency == Frequency.HOURLY else 1)
        following = wall_clock(origin.replace(second=0, microsecond=0) + timedelta(minutes=minutes), zone)
    else:
        day = local_day(origin, zone) + relativedelta(**{_UNITS[rule.frequency]: rule.interval})  # type: ignore[arg-type]
        following = datetime.combine(day, planned.time()) if isinstance(planned, datetime) else day
    # One that was done early can land on a key that is taken.
    while task.exceptions.filter(key=to_key(following, zone)).exclude(status=TaskStatus.TODO).exists():
        following += timedelta(seconds=1) if isinstance(following, datetime) else timedelta(days=1)
    return following


def _move_to(task: Task, when: When, now: datetime) -> None:
    zone, old, new = task.zone, task.anchor, placed(when, task.zone)
    assert old
    if to_key(when, zone) == task.series_start:
        return
    for left in task.exceptions.filter(key=task.series_start, status=TaskStatus.TODO):
        left.delete()
    start, end, due = (own and shifted(own, old=old, new=new, zone=zone) for own in (task.start, task.end, task.due))
    times_store(task, start=start, end=end, due=due)
    for reminder in task.asked_reminders:
        reminder.store(at_utc=ahead_of(new, reminder.lead, zone))
    if task.start or task.due:
        task.reminder_time_utc = min((reminder.at_utc for reminder in task.asked_reminders), default=None)
    else:
        task.reminder_time_utc = instant(new, zone)
    task.series_start, task.armed_at_utc, task.updated_at_utc = to_key(when, zone), now, now
    task.save()
