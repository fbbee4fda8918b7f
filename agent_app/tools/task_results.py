"""What the task tools tell the model."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from django.db.models import QuerySet

from agent_app.actions.task_receipts import repeat_text
from agent_app.actions.task_warnings import warnings_about
from agent_app.toolkit.action import Action
from agent_app.tools.routine_results import HabitDetail, StockDetail, habit_detail, stock_detail
from amaya_site.prepared import prepared
from amaya_site.text import shorten
from amaya_site.times import When, from_key, placed
from schedule_app.rings.selectors import next_ring_times
from tasks_app.courses import taper_text
from tasks_app.models import Task, TaskOccurrence
from tasks_app.occurrences import next_occurrences
from tasks_app.outcomes import overdue_occurrences
from tasks_app.pauses import Pause, pause_ahead
from tasks_app.selectors import completions, page_of, task_get

MOST_FOR_MODEL = 50
MOST_CONTENT_CHARS_FOR_MODEL = 4000
RECENT_COMPLETIONS = 10


@dataclass(frozen=True)
class TaskSummary:
    task_id: str
    title: str
    status: str
    priority: str
    due_at: When | None
    start_at: When | None
    next_at: When | None  # Of a series: the oldest occurrence that is overdue, else the next.
    is_overdue: bool = field(default=False, kw_only=True)

    @classmethod
    def of_all(cls, tasks: list[Task], now: datetime) -> list[Self]:
        upcoming = {task_id: one.at for task_id, one in next_occurrences(tasks, now=now).items()}
        overdue = overdue_occurrences(tasks, now=now)
        upcoming |= {task_id: owed[0].at for task_id, owed in overdue.items() if owed[0].key}
        return [
            cls(t.pk, t.title, t.status, t.priority, t.due, t.start, upcoming.get(t.pk), is_overdue=t.pk in overdue)
            for t in tasks
        ]


@dataclass(frozen=True)
class TaskPage:
    tasks: list[TaskSummary]
    total: int
    next_offset: int | None

    @classmethod
    def of(cls, action: Action, tasks: QuerySet[Task], *, offset: int, limit: int) -> Self:
        limit, total = min(limit, MOST_FOR_MODEL) if action.by_model else limit, tasks.count()
        page = page_of(tasks, offset=offset, limit=limit, now=action.now) if offset < total else []
        return cls(TaskSummary.of_all(page, action.now), total, offset + limit if offset + limit < total else None)


@dataclass(frozen=True)
class TaskDetail(TaskSummary):
    end_at: When | None
    is_fixed_time_event: bool
    content: str
    remind_at: list[datetime]  # Those still to come; of a series, for its next occurrence.
    reminder_prompt: str
    estimated_minutes: int | None
    recurrence_rule: str | None
    recurrence_end_at: datetime | None
    repeats: str | None
    parent_task_id: str | None
    blocked_by_task_id: str | None
    attachments: list[str]
    completed_at: datetime | None
    times_completed: int
    recently_completed: list[When]  # get_history has them all.
    subtasks: list[TaskSummary]
    warnings: list[str]
    unblocked: list[TaskSummary]  # What this call has set free.
    group: str | None
    list: str
    timezone: str | None = None  # If it is pinned to one.
    tell_contacts_after_minutes: int | None = None
    medicine: bool = False
    nag_every_minutes: int | None = None
    taper: str | None = None
    paused: Pause | None = None
    stock: StockDetail | None = None
    habit: HabitDetail | None = None


def task_detail(action: Action, task: Task, *, freed: list[Task] | None = None) -> TaskDetail:
    task = task_get(task.pk)
    now, recent = action.now, _recent_completions(task.pk)
    times_completed = len(recent) if len(recent) < RECENT_COMPLETIONS else completions(task).count()
    return TaskDetail(
        **vars(TaskSummary.of_all([task], now)[0]),
        end_at=task.end,
        is_fixed_time_event=task.is_fixed_time_event,
        content=shorten(task.content, MOST_CONTENT_CHARS_FOR_MODEL) if action.by_model else task.content,
        remind_at=next_ring_times(task, now=now),
        reminder_prompt=task.reminder_prompt,
        estimated_minutes=task.estimated_duration_minutes,
        recurrence_rule=task.recurrence_rule or None,
        recurrence_end_at=task.recurrence_end_at_utc,
        repeats=repeat_text(task) if task.is_series else None,
        parent_task_id=task.parent_task_id,
        blocked_by_task_id=task.blocked_by_task_id,
        attachments=task.attachments,
        completed_at=task.completed_at_utc,
        times_completed=times_completed,
        recently_completed=[placed(from_key(key), task.zone) for key in recent],
        subtasks=TaskSummary.of_all(_subtasks(task.pk, MOST_FOR_MODEL if action.by_model else None), now),
        warnings=warnings_about(task, now),
        unblocked=TaskSummary.of_all(freed or [], now),
        group=task.task_group.name if task.task_group else None,
        list=task.task_list.name,
        tell_contacts_after_minutes=task.tell_contacts_after_minutes,
        stock=stock_detail(task, now),
        habit=habit_detail(task, now),
        timezone=task.timezone if task.is_zone_pinned else None,
        medicine=task.is_medicine,
        nag_every_minutes=task.nag_every_minutes,
        taper=taper_text(task.taper) or None,
        paused=pause_ahead(task, now),
    )


@prepared
def _recent_completions(task_id: str) -> QuerySet[TaskOccurrence, str]:
    return completions(task_id).values_list("key", flat=True)[:RECENT_COMPLETIONS]


@prepared
def _subtasks(task_id: str, most: int | None) -> QuerySet[Task]:
    return Task.objects.filter(parent_task=task_id).order_by("pk")[:most]
