"""What is read from the database for a window of time: the tasks near it, and their occurrences' rows."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet, Value
from django.db.models.expressions import RawSQL
from django.db.models.functions import Concat
from django.db.models.lookups import Exact

from amaya_site.prepared import prepared
from amaya_site.times import DAY, clock_change, to_key
from tasks_app.models import Task, TaskOccurrence, TaskReminder, TaskStatus, reminders_preload
from tasks_app.series import isolated

# A task's rows, by key.
Exceptions = dict[str, TaskOccurrence]
# With "" as a parameter, SQLite would plan a query afresh each time, to see if the partial index applies.
IS_SERIES = Q(series_start__gt=RawSQL("''", []))


@prepared
def open_tasks_near(since: datetime, until: datetime) -> QuerySet[Task]:
    return Task.objects.filter(near(since, until), status=TaskStatus.TODO)


def near(since: datetime, until: datetime) -> Q:
    """Matches, by indexes alone, every task that may occur, be due or ring in a window, and a few that do not."""
    reminding = TaskReminder.objects.filter(at_utc__range=(since, until)).values("task")
    out_of_place = TaskOccurrence.objects.filter(rings_until_utc__gte=since).values("task")
    return Q(
        IS_SERIES & ~ran_out_before(since),
        Q(start_at_utc__lt=until, end_at_utc__gt=since),
        Q(pk__in=out_of_place),
        start_at_utc__range=(since, until),
        due_at_utc__range=(since, until + DAY),  # A deadline with no time is stored at the end of its day.
        pk__in=reminding,
        _connector=Q.OR,
    )


def ran_out_before(since: datetime) -> Q:
    """Matches a series that has nothing left from `since` on, not even an occurrence moved past its end."""
    moved_later = TaskOccurrence.objects.filter(moved_to__gte=since - 2 * DAY)  # A key sorts like a time.
    return Q(series_over_at_utc__lt=since) & ~Q(pk__in=moved_later.values("task"))


def exceptions_of(series: Iterable[Task], *, since: datetime, until: datetime | None = None) -> dict[str, Exceptions]:
    """By task id: the rows that can bear on a window, which leaves out the years of history before it."""
    found: dict[str, Exceptions] = defaultdict(dict)
    tasks = list(series)
    if len(tasks) > 1:
        reminders_preload(tasks)
    rows = []
    if one_offs := [task.pk for task in tasks if not task.is_series]:
        rows += _rows_of_one_offs(one_offs)
    if repeating := [task for task in tasks if task.is_series]:
        only_task_id = repeating[0].pk if len(repeating) == 1 else None
        rows += _rows_around(since, until, *_keys_around(repeating, since, until), only_task_id)
    for row in rows:
        found[row.task_id][row.key] = row
    return found


@prepared
def _rows_of_one_offs(task_ids: list[str]) -> QuerySet[TaskOccurrence]:
    return TaskOccurrence.objects.filter(key="", task__in=task_ids).order_by()


def _keys_around(series: list[Task], since: datetime, until: datetime | None) -> tuple[str, str]:
    lows, highs = [], []
    for task in {task.timezone: task for task in series}.values():
        with isolated(task):
            # Wide enough to take in a key that is a bare date, which sorts before that day's first time.
            lows.append(to_key(since - clock_change(since, task.zone) - timedelta(seconds=1), task.zone))
            highs.append(to_key(until + clock_change(until, task.zone), task.zone) if until else "9999")
    return min(lows, default="9999"), max(highs, default="9999")


@prepared
def _rows_around(
    since: datetime, until: datetime | None, first_key: str, last_key: str, task_id: str | None
) -> QuerySet[TaskOccurrence]:
    keys = first_key, last_key
    came_due = Q(due_at_utc__range=(since, until)) if until else Q(due_at_utc__gte=since)
    in_window = Q(key__range=keys) | Q(moved_to__range=keys) | came_due | Q(rings_until_utc__gte=since)
    rows = TaskOccurrence.objects.filter(in_window).order_by()
    # Matched as text, or SQLite would go by the task's index and read through its whole history.
    return rows.filter(Exact(Concat("task_id", Value("")), task_id)) if task_id else rows
