"""When tasks call for a reminder. Sending it is the schedule's business."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from django.db.models import Q, QuerySet

from amaya_site.accounts.scope import current_user
from tasks_app.models import Task, TaskKind, TaskReminder, TaskStatus
from tasks_app.occurrences import Occurrence, exceptions_of, occurrence_get, series_occurrences
from tasks_app.times import DAY, When, ahead_of, instant, local_day

EVENT_LEAD = timedelta(minutes=15)
DEADLINE_LEAD = timedelta(hours=1)


@dataclass(frozen=True)
class DueReminder:
    occurrence: Occurrence
    at: datetime


def reminders_between(since: datetime, until: datetime, *, tasks: QuerySet[Task] | None = None) -> list[DueReminder]:
    """The reminders in [since, until) of open tasks, in order."""
    tasks = (Task.objects.all() if tasks is None else tasks).filter(status=TaskStatus.TODO)
    found = [
        DueReminder(occurrence, at)
        for occurrence in _occurrences_near(tasks.prefetch_related("reminders"), since, until)
        if occurrence.is_open
        for at in reminder_times(occurrence)
        if since <= at < until
    ]
    return sorted(found, key=lambda reminder: (reminder.at, reminder.occurrence.task.pk))


def reminder_times(occurrence: Occurrence) -> list[datetime]:
    """Those asked for and the defaults, in order, less any that had passed when the task's times were set."""
    task = occurrence.task
    armed = task.armed_at_utc or task.created_at_utc
    asked = [
        ahead_of(occurrence.at, reminder.lead, task.zone) if task.is_series else reminder.at_utc
        for reminder in task.reminders.all()
    ]
    times = {at for at in asked if at > armed}
    if task.has_default_reminder:
        for choices in _default_choices(occurrence, asked=times):
            times.update([at for at in choices if at > armed][:1])
    return sorted(times)


def _default_choices(occurrence: Occurrence, *, asked: set[datetime]) -> list[list[datetime]]:
    """For each default reminder, its usual time and then a later one for a task made at short notice."""
    zone, due, choices = occurrence.task.zone, occurrence.due, []
    if occurrence.kind == TaskKind.EVENT and not asked:
        choices.append(_usual_then_late(occurrence.at, EVENT_LEAD))
    if due and not any(local_day(at, zone) == local_day(due, zone) for at in asked):
        choices.append(_usual_then_late(due, DEADLINE_LEAD))
    if occurrence.kind == TaskKind.REMINDER and not occurrence.task.reminder_time_utc:
        choices.append(_usual_then_late(occurrence.at, timedelta(0)))
    return choices


def _usual_then_late(when: When, lead: timedelta) -> list[datetime]:
    if isinstance(when, datetime):
        return [when - lead, when]
    user = current_user()
    return [instant(datetime.combine(when, clock), user.zone) for clock in (time(user.default_hour), user.day_end)]


def _occurrences_near(tasks: QuerySet[Task], since: datetime, until: datetime) -> Iterator[Occurrence]:
    near = (since - 2 * DAY, until + 2 * DAY)
    asked = TaskReminder.objects.filter(at_utc__range=(since, until)).values("task")
    for task in tasks.filter(
        Q(start_at_utc__range=near) | Q(due_at_utc__range=near) | Q(pk__in=asked), series_start=""
    ):
        if occurrence := occurrence_get(task, ""):
            yield occurrence
    leads = {task: _lead_range(task) for task in tasks.filter(series_start__gt="")}
    if not leads:
        return
    least, most = min(low for low, _ in leads.values()), max(high for _, high in leads.values())
    exceptions = exceptions_of(leads, since=since + least, until=until + most)
    for task, (low, high) in leads.items():
        yield from series_occurrences(task, exceptions[task.pk], since=since + low, until=until + high)


def _lead_range(task: Task) -> tuple[timedelta, timedelta]:
    """Bounds on how long before its occurrence any reminder of a series can come."""
    leads = [timedelta(0), *(reminder.lead for reminder in task.reminders.all())]
    if task.start_at_utc and task.due_at_utc:
        leads.append(task.start_at_utc - task.due_at_utc)
    return min(leads) - DAY - DEADLINE_LEAD, max(leads) + 2 * DEADLINE_LEAD
