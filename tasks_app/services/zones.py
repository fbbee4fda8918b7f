"""Takes tasks along when their owner changes time zone."""

from datetime import datetime, timedelta, tzinfo
from functools import cache, partial
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Q
from django.db.models.functions import Coalesce

from amaya_site.accounts.scope import current_user, user_database, user_transaction
from amaya_site.accounts.validators import find_zone
from amaya_site.times import When, instant, last_instant, local_day, wall_clock
from tasks_app.models import Task, TaskStatus
from tasks_app.series import isolated
from tasks_app.services.courses import course_after_flight
from tasks_app.services.records import records_follow_back, records_freeze_history
from tasks_app.services.reminders import reminders_save
from tasks_app.services.timing import times_store, timing_apply
from tasks_app.signals import task_catch_up, task_changed

_HAS_ONLY_DATES = (
    Q(series_start="", reminder_time_utc=None)
    & (Q(start_at_utc=None) | Q(start_date__isnull=False))
    & (Q(end_at_utc=None) | Q(end_date__isnull=False))
    & (Q(due_at_utc=None) | Q(due_date__isnull=False))
)
_DATED_COLUMNS = ("pk", "timezone", "start_date", "end_date", "due_date", Coalesce("armed_at_utc", "created_at_utc"))
_PLACE_DATES = """
    UPDATE tasks_app_task SET timezone = %s, start_at_utc = %s, end_at_utc = %s, due_at_utc = %s, armed_at_utc = %s
    WHERE task_id = %s
"""


@user_transaction
def tasks_follow_zone(*, now: datetime) -> None:
    """A series keeps its wall-clock time and a date its day; a one-off at a set time keeps its instant.

    Each task names the zone that it was last placed in, so this is safe to repeat and finishes an interrupted change.
    """
    zone = current_user().timezone
    behind = Task.objects.filter(is_zone_pinned=False).exclude(timezone=zone)
    by_wall_clock = Q(series_start__gt="") | Q(start_date__isnull=False) | Q(due_date__isnull=False)
    moving = list(behind.filter(by_wall_clock).exclude(_HAS_ONLY_DATES))
    dated = list(behind.filter(by_wall_clock, _HAS_ONLY_DATES).values_list(*_DATED_COLUMNS))
    if moving or dated:
        task_catch_up.send(sender=Task, task_ids=[*(task.pk for task in moving), *(row[0] for row in dated)], now=now)
    if events := [task for task in moving if task.is_series and not task.needs_outcome]:
        records_freeze_history(events, now=now)
    moved, jumped = _place_dates(dated, now)
    for task in moving:
        with isolated(task):
            jumped = max(jumped, wall_clock(now, current_user().zone) - wall_clock(now, task.zone))
            day_left = local_day(now, task.zone)
            armed_on_the_clock = wall_clock(task.armed_at, task.zone)
            _fly(task, zone, now)
            if task.is_series and task.armed_at > task.created_at_utc and local_day(now, task.zone) < day_left:
                records_follow_back(task, local_day(now, task.zone))
            _keep_course_length(task, set_at=instant(armed_on_the_clock, task.zone), now=now)
            if task.repeats_after_completion:  # An overdue one has rung at its hour already, on the other clock.
                task.exceptions.filter(status=TaskStatus.TODO, due_at_utc__isnull=False).update(armed_at_utc=now)
            moved.append(task.pk)
    behind.exclude(by_wall_clock).update(timezone=zone)
    nagging = Task.objects.filter(status=TaskStatus.TODO, nag_every_minutes__isnull=False)  # Night falls anew.
    moved += set(nagging.values_list("pk", flat=True)).difference(moved)
    if moved:
        task_changed.send(sender=Task, task_ids=moved, now=now, deleting=False, jumped=jumped)


def _place_dates(rows: list[tuple[Any, ...]], now: datetime) -> tuple[list[str], timedelta]:
    """Like `_fly`, for tasks that have only dates. Returns their ids, and the most that a clock jumped ahead.

    There can be thousands, and the ORM would hold the write lock for seconds.
    """
    user, database = current_user(), user_database()
    zone, stored = user.zone, database.ops.adapt_datetimefield_value
    first = cache(lambda day: day and stored(instant(day, zone)))
    last = cache(lambda day: day and stored(last_instant(day, zone)))
    old_zones = {name: ZoneInfo(name) for name in {row[1] for row in rows} if find_zone(name) == name}
    values = []
    for pk, name, start, end, due, armed_at in rows:
        carried = instant(wall_clock(armed_at, old_zones.get(name, zone)), zone)
        values.append((user.timezone, first(start), last(end), last(due), stored(min(armed_at, carried)), pk))
    if values:
        with database.cursor() as cursor:
            cursor.executemany(_PLACE_DATES, values)
    jumps = (wall_clock(now, zone) - wall_clock(now, old) for old in old_zones.values())
    return [row[0] for row in rows], max([timedelta(0), *jumps])


def task_place_in(task: Task, zone_name: str) -> None:
    """Moves its times and nothing else, and tells nobody."""
    carried = partial(_carried, task, task.zone)
    task.timezone = zone_name

    def carried_if_timed(when: When | None) -> When | None:
        return carried(when) if isinstance(when, datetime) else when

    times_store(
        task, start=carried_if_timed(task.start), end=carried_if_timed(task.end), due=carried_if_timed(task.due)
    )
    task.reminder_time_utc = task.reminder_time_utc and carried(task.reminder_time_utc)
    task.recurrence_end_at_utc = task.recurrence_end_at_utc and carried(task.recurrence_end_at_utc)
    task.save()
    for reminder in task.reminders.all():
        reminder.store(at_utc=carried(reminder.at_utc))


def _carried(task: Task, old_zone: tzinfo, at: datetime) -> datetime:
    goes_by_wall_clock = task.is_series or not isinstance(task.anchor, datetime)
    return instant(wall_clock(at, old_zone), task.zone) if goes_by_wall_clock else at


def _keep_course_length(task: Task, *, set_at: datetime, now: datetime) -> None:
    if later_start := course_after_flight(task, set_at=set_at, now=now):
        kept = list(task.reminders.all())
        reminders_save(timing_apply(task, later_start, kept=kept, now=now), kept=kept)
        task.save()


def _fly(task: Task, zone_name: str, now: datetime) -> None:
    carried = partial(_carried, task, task.zone)
    task_place_in(task, zone_name)
    # The hours jumped over are not the task's past. Nor is a series owed for hours that come again and are gone.
    task.store(armed_at_utc=min(carried(task.armed_at), now if task.is_series else task.armed_at))
    if task.is_series:
        for row in task.exceptions.filter(armed_at_utc__isnull=False, due_at_utc=None, status=TaskStatus.TODO):
            if row.armed_at_utc and carried(row.armed_at_utc) < row.armed_at_utc:
                task.exceptions.filter(pk=row.pk).update(armed_at_utc=carried(row.armed_at_utc))
