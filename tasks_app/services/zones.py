"""Takes tasks along when their owner changes time zone."""

from datetime import datetime, timedelta

from django.db.models import Q

from amaya_site.accounts.scope import current_user, user_transaction
from tasks_app.models import Task
from tasks_app.occurrences import isolated
from tasks_app.services.timing import times_store
from tasks_app.signals import task_catch_up, task_changed
from tasks_app.times import When, instant, wall_clock


@user_transaction
def tasks_follow_zone(*, now: datetime) -> None:
    """A series keeps its wall-clock time and a date its day; a one-off at a set time keeps its instant.

    Each task names the zone that it was last placed in, so this is safe to repeat and finishes an interrupted change.
    """
    zone = current_user().timezone
    behind = Task.objects.filter(is_zone_pinned=False).exclude(timezone=zone)
    by_wall_clock = Q(series_start__gt="") | Q(start_date__isnull=False) | Q(due_date__isnull=False)
    moving = list(behind.filter(by_wall_clock))
    task_catch_up.send(sender=Task, task_ids=[task.pk for task in moving], now=now)
    moved, jumped = [], timedelta(0)
    for task in moving:
        with isolated(task):
            jumped = max(jumped, wall_clock(now, current_user().zone) - wall_clock(now, task.zone))
            _place_in(task, zone)
            moved.append(task.pk)
    behind.exclude(by_wall_clock).update(timezone=zone)
    if moved:
        task_changed.send(sender=Task, task_ids=moved, now=now, deleting=False, jumped=jumped)


def _place_in(task: Task, zone_name: str) -> None:
    old_zone, task.timezone = task.zone, zone_name
    goes_by_wall_clock = task.is_series or not isinstance(task.anchor, datetime)

    def carried(at: datetime) -> datetime:
        return instant(wall_clock(at, old_zone), task.zone) if goes_by_wall_clock else at

    def carried_if_timed(when: When | None) -> When | None:
        return carried(when) if isinstance(when, datetime) else when

    times_store(
        task, start=carried_if_timed(task.start), end=carried_if_timed(task.end), due=carried_if_timed(task.due)
    )
    task.reminder_time_utc = task.reminder_time_utc and carried(task.reminder_time_utc)
    task.recurrence_end_at_utc = task.recurrence_end_at_utc and carried(task.recurrence_end_at_utc)
    task.armed_at_utc = min(task.armed_at, carried(task.armed_at))  # The hours jumped over are not the task's past.
    task.save()
    for reminder in task.reminders.all():
        reminder.store(at_utc=carried(reminder.at_utc))
