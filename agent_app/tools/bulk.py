"""Tools that make or change many tasks in one call, with one receipt and one Undo."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Annotated, Any, cast

from django.utils.translation import gettext as _
from pydantic import Field

from agent_app.actions import bulk
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Moment, PriorityName, TaskMoment, doc
from agent_app.toolkit.registry import Group, tool
from agent_app.tools.task_arguments import Moments, Names, task_fields, task_when
from agent_app.tools.task_results import TaskPage, TaskSummary
from agent_app.tools.tasks import StatusName
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.times import When
from tasks_app import selectors, services
from tasks_app.models import Task, TaskStatus
from tasks_app.outcomes import overdue_occurrences
from tasks_app.services import TaskFields

BULK = Group("bulk", "change, postpone or finish many tasks")
MOST_TASKS = 200


@tool(
    writes=True,
    when=task_when,
    rare=(
        "parent_task_id",
        "group",
        "priority",
        "due_at",
        "start_at",
        "end_at",
        "remind_at",
        "recurrence_rule",
        "estimated_minutes",
    ),
)
def create_tasks(
    action: Action,
    titles: Annotated[Names, Field(min_length=1, max_length=MOST_TASKS)],
    list: str | None = None,
    group: str | None = None,
    priority: PriorityName | None = None,
    due_at: TaskMoment | None = None,
    start_at: TaskMoment | None = None,
    end_at: TaskMoment | None = None,
    remind_at: Moments | None = None,
    recurrence_rule: str | None = None,
    estimated_minutes: int | None = None,
    parent_task_id: str | None = None,
) -> TaskPage:
    """Add several tasks at once."""
    arguments = dict(locals())
    with services.recording() as places:
        fields = task_fields(arguments, now=action.now)
    return _page(action, bulk.create(action, titles, fields, earlier=places))


@tool(writes=True, group=BULK, when=lambda words, given, now: task_when(words, {"due_at": ""} | dict(given), now))
def update_tasks(
    action: Action,
    task_ids: Names | None = None,
    in_list: Annotated[str | None, doc("Filter")] = None,
    query: Annotated[str | None, doc("Filter: words of the title or notes")] = None,
    overdue: Annotated[bool, doc("Filter")] = False,
    from_date: Annotated[Moment | None, doc("Filter")] = None,
    to_date: Annotated[Moment | None, doc("Filter")] = None,
    shift_days: Annotated[int | None, Field(ge=-3660, le=3660)] = None,
    status: StatusName | None = None,
    list: Annotated[str | None, doc("Where to move them. With no task_ids or filter, the list to change")] = None,
    group: str | None = None,
    priority: PriorityName | None = None,
    due_at: TaskMoment | None = None,
    estimated_minutes: int | None = None,
) -> TaskPage:
    """Change the tasks in `task_ids`, or the open ones that match the filters. Filters leave out repeating tasks."""
    shared: dict[str, Any] = {"group": group, "priority": priority, "due_at": due_at}
    shared["estimated_minutes"] = estimated_minutes
    if task_ids or in_list or query or overdue or from_date or to_date:
        shared["list"] = list
    elif not (in_list := list):
        raise InvalidInput("Say which tasks: task_ids, in_list, query, overdue, from_date or to_date.")
    if not (shift_days or status or any(shared.values())):
        raise InvalidInput("Say what to change.")
    if shift_days and due_at:
        raise InvalidInput("Give either `shift_days` or a new time, not both.")
    tasks = [selectors.task_get(pk) for pk in dict.fromkeys(task_ids or ())]
    tasks = tasks or _matching(in_list, query, overdue, from_date, to_date, action.now)
    if len(tasks) > MOST_TASKS:
        raise InvalidInput(f"That is {len(tasks)} tasks, and one call takes {MOST_TASKS}. Nothing was changed.")
    with services.recording() as places:
        edits = [(task, _fields(task, shared, shift_days, action.now)) for task in tasks]
    return _page(action, bulk.update(action, edits, status=status, earlier=places))


def _matching(
    name: str | None, query: str | None, overdue: bool, first: When | None, last: When | None, now: datetime
) -> list[Task]:
    """Postponing today's tasks must not move a whole course of medicine."""
    tasks = Task.objects.filter(status=TaskStatus.TODO, recurrence_rule="").order_by("pk")
    if name:
        tasks = tasks.filter(task_list=selectors.list_get(name))
    if query:
        tasks = selectors.matching(tasks, query)
    if first or last:
        tasks = selectors.falling_between(tasks, first=first, last=last)
    if overdue:
        tasks = tasks.filter(pk__in=overdue_occurrences(list(tasks), now=now))
    if not tasks:
        raise NotFound(_("No open task matches that, so I changed nothing."))
    return list(tasks)


def _fields(task: Task, shared: dict[str, Any], shift_days: int | None, now: datetime) -> TaskFields:
    fields: dict[str, Any] = dict(task_fields(shared, now=now, task=task))
    if task.start and not task.due and "due" in fields:
        fields["start"] = fields.pop("due")
    if shift_days:
        times = {"start": task.start, "end": task.end, "due": task.due}
        fields |= {name: _shifted(at, task, shift_days) for name, at in times.items() if at}
        if task.anchor and not (task.start or task.due):
            raise InvalidInput(f"{task.title!r} has only reminders. Move it with update_task. Nothing was changed.")
    return cast(TaskFields, fields)


def _shifted(at: When, task: Task, days: int) -> When:
    """On the wall clock, so that a change to summer time moves nothing by an hour."""
    return (at.astimezone(task.zone).replace(tzinfo=None) if isinstance(at, datetime) else at) + timedelta(days=days)


def _page(action: Action, tasks: Sequence[Task]) -> TaskPage:
    return TaskPage(TaskSummary.of_all(list(tasks), action.now), len(tasks), next_offset=None)
