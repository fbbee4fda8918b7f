"""Amaya's side of an item."""

from datetime import datetime

from django.db.models import QuerySet

from agent_app.transfer.entries import digest
from agent_app.transfer.models import SUBSCRIPTION_PREFIX, SyncedCalendar, SyncedItem
from agent_app.transfer.sync import repeating_todos
from agent_app.transfer.sync.resources import Parts, Resource, differing
from agent_app.transfer.writers.ical import write_one
from tasks_app.models import Task

# Two parts that are remembered but never written: a digest of the task's own times, and `repeating_todos.owed_key`.
SCHEDULE, OWED = "schedule", "owed"


def with_details() -> QuerySet[Task]:
    return Task.objects.select_related("task_list", "task_group").prefetch_related("reminders", "exceptions")


def tasks_of(calendar: SyncedCalendar) -> QuerySet[Task]:
    """Those that a subscription mirrors are in the user's calendar app already."""
    return (
        with_details().filter(task_list=calendar.task_list_id).exclude(external_source__startswith=SUBSCRIPTION_PREFIX)
    )


def parts_of(task: Task, now: datetime) -> Parts:
    owed = repeating_todos.owed_key(task, now)
    parts = Resource(write_one(task, now, turn=repeating_todos.turn_of(task, owed)), now).parts()
    if task.parent_task_id and (parent := SyncedItem.objects.filter(subject_id=task.parent_task_id).first()):
        parts["parent"] = [f"RELATED-TO:{parent.uid}"]
    repeats = (task.series_start, task.recurrence_rule, task.recurrence_end_at_utc, task.extra_dates)
    parts[SCHEDULE] = [digest(task.anchor, task.start, task.end, task.due, *repeats)]
    return parts | {OWED: [owed]}


def edits(old: Parts, new: Parts) -> set[str]:
    """The parts that someone changed. A series' dates also move on by themselves, and alarms count as times too."""
    parts = differing(old, new) - {OWED, "times"}
    return parts - {SCHEDULE} | {"times"} if SCHEDULE in parts else parts


def stamp_of(task: Task, now: datetime) -> str:
    """Changes whenever `parts_of` may, and costs far less."""
    columns = [getattr(task, field.attname) for field in Task._meta.concrete_fields]
    reminders = [(one.at_utc, one.lead) for one in task.reminders.all()]
    rows = [(row.key, row.status, row.title, row.moved_to, row.moved_end) for row in task.exceptions.all()]
    # Dates that are spelled out must not run out.
    return digest(columns, reminders, rows, repeating_todos.owed_key(task, now), task.is_series and f"{now:%Y-%m}")
