"""What lies on given days, in order of time: events, deadlines and reminders, with repeats written out."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from amaya_site.accounts.scope import current_user
from amaya_site.times import local_instant
from schedule_app.models import Origin, ScheduleItem
from schedule_app.reminders.selectors import reminders_between
from schedule_app.states import Status
from schedule_app.task_reminders.items import without_items
from tasks_app.models import DETAIL_COLUMNS, Task, TaskKind, TaskStatus
from tasks_app.occurrences import Occurrence, near, occurrences_among
from tasks_app.reminders import DEFAULT_NAMES, PlannedReminder, planned_among
from tasks_app.times import When, instant

# Bounds the work for something like a rule that repeats every minute, asked about for a year.
MOST_PER_SERIES = 5000
PAST = "past"  # The status of a reminder that had passed before its task was made.


@dataclass(frozen=True)
class AgendaEntry:
    title: str
    at: When
    kind: str  # A TaskKind.
    priority: str
    status: str  # A TaskStatus for an event or a deadline; a reminder's Status, or PAST, for a reminder.
    end_at: When | None = None
    schedule_item_id: str | None = None
    task_id: str | None = None


def agenda(*, start: date, days: int) -> list[AgendaEntry]:
    """A default reminder is not listed beside its event or deadline, unless it has been snoozed to another time."""
    zone = current_user().zone
    since, until = local_instant(start), local_instant(start + timedelta(days=days))
    tasks = _tasks_shown(since, until)
    occurrences = occurrences_among(tasks, since, until, most_per_series=MOST_PER_SERIES)
    reminding = [task for task in tasks if task.reminder_time_utc and task.is_open]
    asked = planned_among(reminding, since, until, most_per_series=MOST_PER_SERIES)
    events = (task for task in tasks if task.is_fixed_time_event and not task.is_series)
    entries = [
        *(_of_occurrence(one) for one in occurrences if (one.start or one.due) and one.status != TaskStatus.CANCELLED),
        *(_of_deadline(task) for task in events if task.due_at_utc and since <= task.due_at_utc < until),
        *(_of_item(item) for item in reminders_between(since, until) if not _goes_without_saying(item)),
        *map(_of_planned, without_items(reminder for reminder in asked if not reminder.is_default)),
    ]
    return sorted(entries, key=lambda entry: (instant(entry.at, zone), isinstance(entry.at, datetime)))


def _tasks_shown(since: datetime, until: datetime) -> list[Task]:
    """A series that has been ended has no future, so only one-offs are shown once they are done."""
    if not Task.objects.exists():  # Far cheaper than building the query, for someone who only sets reminders.
        return []
    nearby = Task.objects.filter(near(since, until)).defer(*DETAIL_COLUMNS)
    return [task for task in nearby if task.is_open or (task.status == TaskStatus.DONE and not task.is_series)]


def _of_occurrence(occurrence: Occurrence) -> AgendaEntry:
    task = occurrence.task
    return AgendaEntry(
        title=occurrence.title,
        at=occurrence.at,
        kind=occurrence.kind.value,
        priority=task.priority,
        status=occurrence.status,
        end_at=occurrence.end if occurrence.kind == TaskKind.EVENT else None,
        task_id=task.pk,
    )


def _of_deadline(task: Task) -> AgendaEntry:
    assert task.due
    return AgendaEntry(task.title, task.due, TaskKind.DUE.value, task.priority, task.status, task_id=task.pk)


def _of_item(item: ScheduleItem) -> AgendaEntry:
    return AgendaEntry(
        title=item.title,
        at=item.due_at,
        kind=TaskKind.REMINDER.value,
        priority=item.priority,
        status=item.acknowledgment_status,
        end_at=item.end_at_utc,
        schedule_item_id=item.pk,
        task_id=item.task_id,
    )


def _of_planned(reminder: PlannedReminder) -> AgendaEntry:
    occurrence, status = reminder.occurrence, Status.PENDING.value if reminder.is_armed else PAST
    task = occurrence.task
    return AgendaEntry(occurrence.title, reminder.at, TaskKind.REMINDER.value, task.priority, status, task_id=task.pk)


def _goes_without_saying(item: ScheduleItem) -> bool:
    is_default = item.origin in (Origin.TASK, Origin.RECURRING) and item.source_key.split("|")[-1] in DEFAULT_NAMES
    return is_default and not item.snoozed_until_utc
