"""When tasks call for a reminder. Sending it is the schedule's business."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from django.db.models import QuerySet, prefetch_related_objects

from amaya_site.accounts.scope import current_user
from amaya_site.times import as_instant, local_instant
from tasks_app.models import Task, TaskKind, TaskReminder, TaskStatus
from tasks_app.occurrences import (
    Occurrence,
    exceptions_of,
    near,
    occurrence_get,
    series_occurrences,
    upcoming_occurrences,
)
from tasks_app.times import DAY, When, ahead_of, last_instant, local_day, to_key

EVENT_LEAD = timedelta(minutes=15)
DEADLINE_LEAD = timedelta(hours=1)
# The names of the default reminders. One that was asked for is named by its lead in seconds.
DEFAULT_NAMES = ("start", "due")


@dataclass(frozen=True)
class PlannedReminder:
    occurrence: Occurrence
    name: str
    at: datetime

    @property
    def key(self) -> str:
        """Tells it from the task's other reminders. Moving the occurrence changes it; a change of zone does not."""
        # An event's deadline can move while its start stays put.
        due = _moment_key(self.occurrence.task, self.occurrence.due) if self.name == "due" else ""
        return f"{placement_key(self.occurrence)}|{due}|{self.name}"

    @property
    def is_default(self) -> bool:
        return self.name in DEFAULT_NAMES

    @property
    def is_armed(self) -> bool:
        """False if it had already passed when the task was made, imported or last given new times."""
        return self.at > _armed_at(self.occurrence.task)


def placement_key(occurrence: Occurrence) -> str:
    return f"{occurrence.key}|{_moment_key(occurrence.task, occurrence.at)}"


def _moment_key(task: Task, when: When | None) -> str:
    return to_key(when, task.zone if task.is_series else UTC) if when else ""


def planned_between(
    since: datetime, until: datetime, *, tasks: QuerySet[Task] | None = None, most_per_series: int | None = None
) -> list[PlannedReminder]:
    """The reminders in [since, until) of open tasks, in order. Only the armed ones are to be sent."""
    tasks = (Task.objects.all() if tasks is None else tasks).filter(status=TaskStatus.TODO)
    nearby = tasks.filter(near(since - 2 * DAY, until + DAY))  # A default reminder is within a day of its task.
    return planned_among(list(nearby), since, until, most_per_series=most_per_series)


def planned_among(
    tasks: Sequence[Task], since: datetime, until: datetime, *, most_per_series: int | None = None
) -> list[PlannedReminder]:
    """Like `planned_between`, for tasks that are already at hand."""
    prefetch_related_objects([task for task in tasks if task.reminder_time_utc], "reminders")
    found: list[PlannedReminder] = []
    for occurrences in _occurrences_near(tasks, since, until):
        planned = (one for occurrence in occurrences if occurrence.is_open for one in planned_for(occurrence))
        found += islice((one for one in planned if since <= one.at < until), most_per_series)
    return sorted(found, key=lambda reminder: (reminder.at, reminder.occurrence.task.pk))


def planned_for(occurrence: Occurrence) -> list[PlannedReminder]:
    """Those asked for, and the defaults that they leave room for, in order."""
    task = occurrence.task
    by_time = {}
    for reminder in _asked_for(task):
        at = ahead_of(occurrence.at, reminder.lead, task.zone) if task.is_series else reminder.at_utc
        by_time[at] = PlannedReminder(occurrence, f"{reminder.lead.total_seconds():.0f}", at)
    asked = [at for at, reminder in by_time.items() if reminder.is_armed]
    for name, choices in _default_times(occurrence, asked=asked) if task.has_default_reminder else ():
        at = next((at for at in choices if at > _armed_at(task)), choices[0])
        by_time.setdefault(at, PlannedReminder(occurrence, name, at))
    return [by_time[at] for at in sorted(by_time)]


def next_reminder_times(task: Task, *, now: datetime) -> list[datetime]:
    """Those still to come of a one-off task, or of a series' next occurrence that has any."""
    leads = [timedelta(0), *(reminder.lead for reminder in _asked_for(task))]
    earliest = now + min(leads) if task.is_series else datetime.min.replace(tzinfo=UTC)
    for occurrence in upcoming_occurrences(task, since=earliest):
        times = [reminder.at for reminder in planned_for(occurrence) if reminder.at > now]
        if times or occurrence.at_utc > now + max(leads) + DAY:
            return times
    return []


def _default_times(occurrence: Occurrence, *, asked: list[datetime]) -> Iterator[tuple[str, list[datetime]]]:
    zone, start, due = occurrence.task.zone, occurrence.start, occurrence.due
    if start and not asked and occurrence.kind != TaskKind.DUE:
        yield "start", _usual_then_late(start, EVENT_LEAD)
    if due and not any(local_day(at, zone) == local_day(due, zone) and at <= last_instant(due, zone) for at in asked):
        yield "due", _usual_then_late(due, DEADLINE_LEAD)


def _usual_then_late(when: When, lead: timedelta) -> list[datetime]:
    """The later time is for a task made at such short notice that the usual one has passed."""
    if isinstance(when, datetime):
        return [when - lead, when]
    return [as_instant(when), local_instant(when, current_user().day_end)]


def _armed_at(task: Task) -> datetime:
    return task.armed_at_utc or task.created_at_utc


def _asked_for(task: Task) -> Iterable[TaskReminder]:
    return task.reminders.all() if task.reminder_time_utc else ()  # Most tasks have none, which saves the query.


def _occurrences_near(tasks: Sequence[Task], since: datetime, until: datetime) -> Iterator[Iterable[Occurrence]]:
    """For each task, the occurrences that could have a reminder in the window."""
    yield from ([one] for task in tasks if not task.is_series and (one := occurrence_get(task, "")))
    if leads := {task: _lead_range(task) for task in tasks if task.is_series}:
        least, most = min(low for low, _ in leads.values()), max(high for _, high in leads.values())
        exceptions = exceptions_of(leads, since=since + least, until=until + most)
        for task, (low, high) in leads.items():
            yield series_occurrences(task, exceptions[task.pk], since=since + low, until=until + high)


def _lead_range(task: Task) -> tuple[timedelta, timedelta]:
    """Bounds on how long before its occurrence any reminder of a series can come."""
    leads = [timedelta(0), *(reminder.lead for reminder in _asked_for(task))]
    if task.start_at_utc and task.due_at_utc:
        leads += [task.start_at_utc - task.due_at_utc, task.due_at_utc - task.start_at_utc]
    return min(leads) - DAY - DEADLINE_LEAD, max(leads) + 2 * DEADLINE_LEAD
