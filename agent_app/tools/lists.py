"""Tools for lists and their groups. Each answers with all the lists as they then stand."""

from dataclasses import dataclass, field

from django.db.models import Count, Q

from agent_app.actions import lists as list_actions
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Hours
from agent_app.toolkit.registry import Group, tool
from amaya_site.errors import InvalidInput
from amaya_site.hours import WeeklyHours, hours_read
from schedule_app.planning.hours import is_planned
from tasks_app.models import TaskList, TaskStatus
from tasks_app.selectors import group_get, list_get

LISTS = Group("lists", "task lists, their groups and planning hours")


@dataclass(frozen=True)
class ListSummary:
    name: str
    groups: list[str]
    open_tasks: int
    planned: bool = True
    hours: WeeklyHours = field(default_factory=dict)


@dataclass(frozen=True)
class Lists:
    lists: list[ListSummary]


@tool(group=LISTS)
def list_task_lists(action: Action) -> Lists:
    """Every list, with its groups and how many open tasks it has."""
    lists = TaskList.objects.annotate(open=Count("tasks", filter=Q(tasks__status=TaskStatus.TODO))).order_by("pk")
    return Lists(
        [
            ListSummary(one.name, [group.name for group in one.groups.all()], one.open, is_planned(one), one.hours)
            for one in lists.prefetch_related("groups")
        ]
    )


@tool(writes=True, group=LISTS)
def create_task_list(action: Action, name: str) -> Lists:
    """Add a list."""
    list_actions.create(action, name)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def rename_task_list(action: Action, name: str, new_name: str) -> Lists:
    """Rename a list."""
    list_actions.rename(action, list_get(name), new_name)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def set_list_hours(action: Action, name: str, hours: Hours = None, planned: bool | None = None) -> Lists:
    """Plan a list's tasks only in its own hours (empty: the user's), or with planned=false never."""
    if hours is None and planned is None:
        raise InvalidInput("Give hours or planned.")
    task_list = list_get(name)
    own = task_list.hours if hours is None else hours_read(hours)
    list_actions.set_hours(action, task_list, planned=planned, hours=own)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def delete_task_list(action: Action, name: str) -> Lists:
    """Delete a list and its groups. Its tasks move to the Inbox."""
    list_actions.delete(action, list_get(name))
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def create_task_group(action: Action, name: str, list: str) -> Lists:
    """Add a group to a list."""
    list_actions.create_group(action, list_get(list), name)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def rename_task_group(action: Action, name: str, new_name: str, list: str = "") -> Lists:
    """Rename a group."""
    group = group_get(name, task_list=list_get(list) if list else None)
    list_actions.rename_group(action, group, new_name)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def delete_task_group(action: Action, name: str, list: str = "") -> Lists:
    """Delete a group. Its tasks stay in the list."""
    group = group_get(name, task_list=list_get(list) if list else None)
    list_actions.delete_group(action, group)
    return list_task_lists(action)
