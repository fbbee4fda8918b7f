"""Tools that silence tasks for a while."""

from dataclasses import dataclass
from typing import Annotated

from django.db.models import QuerySet

from agent_app.actions import doses, pauses
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Moment, doc
from agent_app.toolkit.registry import Group, NeedsApproval, tool
from agent_app.tools.task_arguments import Names
from agent_app.tools.task_results import TaskDetail, TaskSummary, task_detail
from amaya_site.errors import InvalidInput
from tasks_app.models import Task
from tasks_app.selectors import list_get, task_get
from tasks_app.services.pausing import pause_between

PAUSES = Group("pauses", "pause or resume tasks; stop nagging")

Until = Annotated[Moment | None, doc("The last paused day, or the time it ends")]


@dataclass(frozen=True)
class Affected:
    tasks: list[TaskSummary]


@tool(writes=True, group=PAUSES)
def pause_tasks(
    action: Action,
    task_ids: Names | None = None,
    list: str | None = None,
    since: Moment | None = None,
    until: Until = None,
) -> Affected:
    """Silence these tasks, a list's routines or, with neither, every routine. Paused days are not missed."""
    span = pause_between(since, until, now=action.now)
    tasks = _named(task_ids) or pauses.routines_among(_in_list(list), action.now)
    if action.is_delegated and not (task_ids or list) and (lines := pauses.silenced_medicines(tasks, span)):
        raise NeedsApproval(*lines)
    return Affected(TaskSummary.of_all(pauses.pause(action, tasks, span), action.now))


@tool(writes=True, group=PAUSES)
def resume_tasks(
    action: Action,
    task_ids: Names | None = None,
    list: str | None = None,
    since: Annotated[Moment | None, doc("When they ring again; default now")] = None,
    until: Until = None,
) -> Affected:
    """End the pause of these tasks, a list or, with neither, everything."""
    tasks = _named(task_ids) or pauses.paused_among(_in_list(list), action.now)
    on = since or (until and pause_between(None, until, now=action.now).until)
    return Affected(TaskSummary.of_all(pauses.resume(action, tasks, on=on), action.now))


@tool(writes=True, group=PAUSES)
def stop_nagging(action: Action, task_id: str) -> TaskDetail:
    """For "stop asking". It is recorded as not done."""
    task = task_get(task_id)
    doses.stop_asking(action, task)
    return task_detail(action, task)


def _named(task_ids: list[str] | None) -> list[Task]:
    if task_ids == []:
        raise InvalidInput("`task_ids` is empty. Leave it out to mean a list, or everything.")
    return [task_get(task_id) for task_id in dict.fromkeys(task_ids or ())]


def _in_list(name: str | None) -> QuerySet[Task]:
    return Task.objects.filter(task_list=list_get(name)) if name else Task.objects.all()
