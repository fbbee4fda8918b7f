"""Tools for lists and their groups. Each answers with all the lists as they then stand."""

from dataclasses import dataclass

from django.db.models import Count, Q
from django.utils.translation import gettext as _

from agent_app.action import Action
from agent_app.task_receipts import headline, issue_change
from agent_app.tools.registry import Group, tool
from amaya_site.errors import Conflict
from tasks_app import services
from tasks_app.models import TaskGroup, TaskList, TaskStatus
from tasks_app.selectors import group_get, list_get

LISTS = Group("lists", "see, add, rename and delete task lists and their groups")


@dataclass(frozen=True)
class ListSummary:
    name: str
    groups: list[str]
    open_tasks: int


@dataclass(frozen=True)
class Lists:
    lists: list[ListSummary]


@tool(group=LISTS)
def list_task_lists(action: Action) -> Lists:
    """Every list, with its groups and how many open tasks it has."""
    lists = TaskList.objects.annotate(open=Count("tasks", filter=Q(tasks__status=TaskStatus.TODO))).order_by("pk")
    return Lists(
        [
            ListSummary(one.name, [group.name for group in one.groups.all()], one.open)
            for one in lists.prefetch_related("groups")
        ]
    )


@tool(writes=True, group=LISTS)
def create_task_list(action: Action, name: str) -> Lists:
    """Add a list."""
    with services.recording() as change:
        task_list = services.list_ensure(name=name, now=action.now)
    if not change:
        raise Conflict(_("There is already a list called “%(name)s”.") % {"name": task_list.label})
    issue_change(action, headline(_("🗂 List added:"), task_list.name), change, subject_id=task_list.pk)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def rename_task_list(action: Action, name: str, new_name: str) -> Lists:
    """Rename a list."""
    task_list = list_get(name)
    old_name = task_list.name
    with services.recording() as change:
        services.list_rename(task_list=task_list, name=new_name, now=action.now)
    text = headline(_("✏️ List renamed:"), f"{old_name} → {task_list.name}")
    issue_change(action, text, change, subject_id=task_list.pk)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def delete_task_list(action: Action, name: str) -> Lists:
    """Delete a list and its groups. Its tasks move to the Inbox."""
    task_list = list_get(name)
    with services.recording() as change:
        count = services.list_delete(task_list=task_list, now=action.now)
    moved = _("Tasks moved to the Inbox: %(count)d") % {"count": count} if count else ""
    issue_change(action, headline(_("🗑 List deleted:"), task_list.name, moved), change, subject_id=task_list.pk)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def create_task_group(action: Action, name: str, list: str) -> Lists:
    """Add a group to a list."""
    with services.recording() as change:
        group = services.group_ensure(task_list=list_get(list), name=name, now=action.now)
    if not change:
        raise Conflict(_("That list already has a group called “%(name)s”.") % {"name": group.name})
    issue_change(action, headline(_("🗂 Group added:"), _path(group)), change, subject_id=group.pk)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def rename_task_group(action: Action, name: str, new_name: str, list: str = "") -> Lists:
    """Rename a group."""
    group = group_get(name, task_list=list_get(list) if list else None)
    old_path = _path(group)
    with services.recording() as change:
        services.group_rename(group=group, name=new_name, now=action.now)
    issue_change(action, headline(_("✏️ Group renamed:"), f"{old_path} → {group.name}"), change, subject_id=group.pk)
    return list_task_lists(action)


@tool(writes=True, group=LISTS)
def delete_task_group(action: Action, name: str, list: str = "") -> Lists:
    """Delete a group. Its tasks stay in the list."""
    group = group_get(name, task_list=list_get(list) if list else None)
    with services.recording() as change:
        count = services.group_delete(group=group, now=action.now)
    kept = _("Tasks kept in the list: %(count)d") % {"count": count} if count else ""
    issue_change(action, headline(_("🗑 Group deleted:"), _path(group), kept), change, subject_id=group.pk)
    return list_task_lists(action)


def _path(group: TaskGroup) -> str:
    return f"{group.task_list.label} › {group.name}"
