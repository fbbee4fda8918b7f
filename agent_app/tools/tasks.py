"""The everyday tools for tasks."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated, Literal

from django.db.models import QuerySet
from pydantic import BeforeValidator, Field

from agent_app.actions import tasks as task_actions
from agent_app.actions.doses import too_soon
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Instant, Moment, PriorityName, TaskMoment, doc, lowercase
from agent_app.toolkit.registry import DETAILS, tool
from agent_app.tools.task_arguments import CLEARABLE, MinutesBefore, Moments, Names, task_fields, task_when
from agent_app.tools.task_results import TaskDetail, TaskPage, task_detail
from amaya_site.errors import InvalidInput
from amaya_site.times import as_instant, local_day
from tasks_app import selectors, services
from tasks_app.habits import habit_of
from tasks_app.models import Task, TaskStatus
from tasks_app.occurrences import occurrence_find
from tasks_app.selectors import task_get

StatusName = Annotated[Literal["todo", "done", "cancelled"], BeforeValidator(lowercase)]
StatusFilter = Annotated[Literal["todo", "done", "cancelled", "all"], BeforeValidator(lowercase)]
Limit = Annotated[int, Field(ge=1, le=100_000)]
Offset = Annotated[int, Field(ge=0, le=10**9)]

_RULE_HELP = (
    "RRULE, repeating from start_at, due_at or remind_at. "
    "Add RSCALE=CHINESE for lunar dates, X-WORKDAYS=CN for official working days, "
    "X-FROM=COMPLETION to count from when last done, X-CYCLE=21/7 for days on/off, "
    "X-AS-NEEDED=TRUE to make the interval a minimum gap"
)
_RARE = (
    *("group", "end_at", "default_reminder", "reminder_prompt", "recurrence_rule", "recurrence_end_at"),
    *("parent_task_id", "blocked_by_task_id", "attachments", "timezone", "busy", "tell_contacts_after_minutes"),
    *("nag_every_minutes", "course_days", "taper"),
)


@tool(writes=True, when=task_when, rare=_RARE)
def create_task(
    action: Action,
    title: str,
    content: str | None = None,
    list: str | None = None,
    group: str | None = None,
    priority: PriorityName | None = None,
    due_at: Annotated[TaskMoment | None, doc("A deadline; a bare date if no time was said")] = None,
    start_at: Annotated[TaskMoment | None, doc("Makes it a fixed-time event")] = None,
    end_at: TaskMoment | None = None,
    remind_at: Moments | None = None,
    remind_minutes_before: MinutesBefore | None = None,
    default_reminder: Annotated[bool | None, doc("false for no automatic one")] = None,
    reminder_prompt: str | None = None,
    estimated_minutes: int | None = None,
    recurrence_rule: Annotated[str | None, doc(_RULE_HELP)] = None,
    recurrence_end_at: TaskMoment | None = None,
    parent_task_id: str | None = None,
    blocked_by_task_id: str | None = None,
    attachments: Names | None = None,
    timezone: Annotated[str | None, doc("Only to pin it to a zone, which its times are then in")] = None,
    busy: Annotated[bool | None, doc("All-day: no work then")] = None,
    tell_contacts_after_minutes: int | None = None,
    medicine: bool | None = None,
    nag_every_minutes: int | None = None,
    course_days: int | None = None,
    taper: Annotated[str | None, doc("Dose x days: 40 mg x 3; 20 mg x 3")] = None,
) -> TaskDetail:
    """Add a task, event or repeating reminder. By default events remind 15 minutes before, deadlines on the day."""
    arguments = dict(locals())
    with services.recording() as places:
        fields = task_fields(arguments, now=action.now)
    return task_detail(action, task_actions.create(action, fields, earlier=places))


@tool(writes=True, when=task_when, rare=(*_RARE, "status", "remind_at", "medicine", "estimated_minutes", "clear"))
def update_task(
    action: Action,
    task_id: str,
    title: str | None = None,
    content: str | None = None,
    status: StatusName | None = None,
    list: str | None = None,
    group: str | None = None,
    priority: PriorityName | None = None,
    due_at: TaskMoment | None = None,
    start_at: TaskMoment | None = None,
    end_at: TaskMoment | None = None,
    remind_at: Moments | None = None,
    remind_minutes_before: MinutesBefore | None = None,
    default_reminder: bool | None = None,
    reminder_prompt: str | None = None,
    estimated_minutes: int | None = None,
    recurrence_rule: str | None = None,
    recurrence_end_at: TaskMoment | None = None,
    parent_task_id: str | None = None,
    blocked_by_task_id: str | None = None,
    attachments: Names | None = None,
    clear: Annotated[Names | None, doc("Arguments to unset")] = None,
    timezone: str | None = None,
    busy: bool | None = None,
    tell_contacts_after_minutes: int | None = None,
    medicine: bool | None = None,
    nag_every_minutes: int | None = None,
    course_days: int | None = None,
    taper: str | None = None,
) -> TaskDetail:
    """Change a task or whole series (for one day, move_occurrence). Reminders follow a move, or are replaced."""
    arguments = dict(locals())
    task, now = task_get(task_id), action.now
    says_more = sum(value is not None for value in arguments.values()) > len(["action", "task_id"])
    # Some models send null for every argument that they do not mean to touch.
    nulls = frozenset() if action.by_model and says_more else action.nulls & CLEARABLE
    if not (says_more or nulls):
        raise InvalidInput("Say what to change.")
    with services.recording() as places:
        fields = task_fields(arguments, now=now, task=task, cleared={*(clear or ()), *nulls})
    task, freed = task_actions.update(action, task, fields, status=status, earlier=places)
    return task_detail(action, task, freed=freed)


@tool(writes=True, rare=("occurrence", "done_at"))
def mark_task_done(
    action: Action,
    task_id: str,
    occurrence: Annotated[Moment | None, doc("Which one of a series; default the current")] = None,
    done_at: Annotated[Instant | None, doc("If earlier than now")] = None,
) -> TaskDetail:
    """Finish a task with its subtasks, or one occurrence."""
    task = task_get(task_id)
    if occurrence and not (done_at or task.is_series) and habit_of(task):
        is_today = local_day(occurrence, task.zone) == local_day(action.now, task.zone)
        done_at = min(as_instant(occurrence), action.now) if is_today else as_instant(occurrence)
    if task.is_as_needed:
        at = done_at or (occurrence if isinstance(occurrence, datetime) else action.now)
        task_actions.finish(action, task, "", done_at=at)
        return replace(task_detail(action, task), warnings=too_soon(task, at))
    if task.is_series and occurrence:
        freed = task_actions.finish(action, task, occurrence_find(task, occurrence).key, done_at=done_at)
    else:
        freed = task_actions.finish_current(action, task, done_at=done_at)
    return task_detail(action, task, freed=freed)


@tool(writes=True)
def cancel_task(action: Action, task_id: str) -> TaskDetail:
    """Call off a task or whole series, keeping its record. For one day, skip_occurrence."""
    task = task_get(task_id)
    return task_detail(action, task, freed=task_actions.cancel(action, task))


@tool(writes=True)
def delete_task(action: Action, task_id: str) -> TaskDetail:
    """Delete a task and its subtasks."""
    task = task_get(task_id)
    detail = task_detail(action, task)
    task_actions.delete(action, task)
    return replace(detail, status="deleted", next_at=None, remind_at=[], warnings=[])


@tool(group=DETAILS)
def get_task_detail(action: Action, task_id: str) -> TaskDetail:
    """A task in full, with its subtasks and history."""
    return task_detail(action, task_get(task_id))


@tool(rare=("priority", "group", "from_date", "to_date", "limit", "offset"))
def list_tasks(
    action: Action,
    status: StatusFilter = "todo",
    priority: PriorityName | None = None,
    list: str | None = None,
    group: str | None = None,
    from_date: Moment | None = None,
    to_date: Moment | None = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> TaskPage:
    """Tasks by priority, then date. Dates match when one is due, starts, recurs or was done."""
    is_by_completion = status == TaskStatus.DONE and bool(from_date or to_date)
    tasks = _with_status("all" if is_by_completion else status)
    task_list = selectors.list_get(list) if list else None
    if priority:
        tasks = tasks.filter(priority=priority)
    if task_list:
        tasks = tasks.filter(task_list=task_list)
    if group:
        tasks = tasks.filter(task_group=selectors.group_get(group, task_list=task_list))
    if is_by_completion:
        tasks = selectors.finished_between(tasks, first=from_date, last=to_date)
    elif from_date or to_date:
        tasks = selectors.falling_between(tasks, first=from_date, last=to_date)
    return TaskPage.of(action, tasks, offset=offset, limit=limit)


@tool(rare=("status", "limit", "offset"))
def search_tasks(
    action: Action, query: str, status: StatusFilter = "all", limit: Limit = 20, offset: Offset = 0
) -> TaskPage:
    """Tasks whose title or notes hold every word of `query`."""
    return TaskPage.of(action, selectors.matching(_with_status(status), query), offset=offset, limit=limit)


def _with_status(status: str) -> QuerySet[Task]:
    return Task.objects.all() if status == "all" else Task.objects.filter(status=status)
