"""The scan at the user's midnight, which also makes up for the midnights that Amaya slept through."""

from datetime import datetime, timedelta, tzinfo

from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.jobs.registry import Job, Queue, register
from amaya_site.jobs.wakeups import wake
from amaya_site.times import local_instant
from schedule_app.models.day_scan import DayScan
from schedule_app.task_reminders.items import items_create
from tasks_app.models import Task
from tasks_app.reminders import planned_among, planned_between
from tasks_app.services import tasks_follow_zone
from tasks_app.times import DAY, instant, local_day, wall_clock

JOB = "day_scan"
# Each scan reaches a little into the next day, so that a reminder at midnight is ready before it is due.
OVERLAP = timedelta(minutes=15)


def next_scan(now: datetime) -> datetime | None:
    if scanned_until := _scanned_until():
        return scanned_until - OVERLAP
    return now if Task.objects.exists() else None


def scan_if_due(now: datetime) -> None:
    if (due := next_scan(now)) and due <= now:
        day_scan(now=now)


@user_transaction
def day_scan(*, now: datetime) -> None:
    """Makes the items from where the last scan stopped to the end of today. It is safe to repeat."""
    tasks_follow_zone(now=now)  # In case a crash cut a change of zone short.
    _scan_from(min(_scanned_until() or now, now), now=now)


def scan_tasks(tasks: list[Task], *, now: datetime) -> None:
    """Gives tasks that have just changed the items that the last scan would have."""
    if not any(task.anchor for task in tasks):
        return
    if not (scanned_until := _scanned_until()):
        _scan_from(now, now=now)
    elif now < scanned_until:
        items_create(planned_among(tasks, now, scanned_until), now=now)


def rescan(*, old_zone: tzinfo, now: datetime) -> None:
    """For new settings. Flying east jumps over some hours, and what fell in them goes out late instead of never."""
    if scanned_until := _scanned_until():
        same_wall_clock = instant(wall_clock(scanned_until, old_zone), current_user().zone)
        _scan_from(min(same_wall_clock, scanned_until, now), now=now)


def _scan_from(since: datetime, *, now: datetime) -> None:
    until = local_instant(local_day(now, current_user().zone) + DAY) + OVERLAP
    items_create(planned_between(since, until), now=now)
    DayScan.objects.update_or_create(pk=1, defaults={"scanned_until_utc": until})
    wake(JOB)


def _scanned_until() -> datetime | None:
    return DayScan.objects.values_list("scanned_until_utc", flat=True).first()


register(Job(JOB, Queue.REMINDERS, next_scan, scan_if_due))
