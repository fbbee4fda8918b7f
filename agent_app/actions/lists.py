"""Adding, renaming and deleting lists and groups, each with its receipt and Undo."""

from django.utils.translation import gettext as _

from agent_app.actions.task_receipts import headline, issue_change
from agent_app.toolkit.action import Action
from amaya_site.errors import Conflict
from amaya_site.hours import WeeklyHours, hours_text
from schedule_app.planning.hours import is_planned
from tasks_app import services
from tasks_app.models import TaskGroup, TaskList


def create(action: Action, name: str) -> TaskList:
    with services.recording() as change:
        task_list = services.list_ensure(name=name, now=action.now)
    if not change:
        raise Conflict(_("There is already a list called “%(name)s”.") % {"name": task_list.label})
    issue_change(action, headline(_("🗂 List added:"), task_list.name), change, subject_id=task_list.pk)
    return task_list


def rename(action: Action, task_list: TaskList, new_name: str) -> None:
    old_name = task_list.name
    with services.recording() as change:
        services.list_rename(task_list=task_list, name=new_name, now=action.now)
    text = headline(_("✏️ List renamed:"), f"{old_name} → {task_list.name}")
    issue_change(action, text, change, subject_id=task_list.pk)


def set_hours(action: Action, task_list: TaskList, *, planned: bool | None, hours: WeeklyHours) -> None:
    with services.recording() as change:
        services.list_plan(task_list=task_list, planned=planned, hours=hours, now=action.now)
    text = headline(_("🗂 List changed:"), task_list.label, planning_text(task_list))
    issue_change(action, text, change, subject_id=task_list.pk)


def planning_text(task_list: TaskList) -> str:
    if not is_planned(task_list):
        return _("Never planned")
    if task_list.hours:
        return _("Planned only on %(hours)s") % {"hours": hours_text(task_list.hours)}
    return _("Planned in your work hours")


def delete(action: Action, task_list: TaskList) -> None:
    with services.recording() as change:
        count = services.list_delete(task_list=task_list, now=action.now)
    moved = _("Tasks moved to the Inbox: %(count)d") % {"count": count} if count else ""
    issue_change(action, headline(_("🗑 List deleted:"), task_list.name, moved), change, subject_id=task_list.pk)


def create_group(action: Action, task_list: TaskList, name: str) -> TaskGroup:
    with services.recording() as change:
        group = services.group_ensure(task_list=task_list, name=name, now=action.now)
    if not change:
        raise Conflict(_("That list already has a group called “%(name)s”.") % {"name": group.name})
    issue_change(action, headline(_("🗂 Group added:"), _path(group)), change, subject_id=group.pk)
    return group


def rename_group(action: Action, group: TaskGroup, new_name: str) -> None:
    old_path = _path(group)
    with services.recording() as change:
        services.group_rename(group=group, name=new_name, now=action.now)
    issue_change(action, headline(_("✏️ Group renamed:"), f"{old_path} → {group.name}"), change, subject_id=group.pk)


def delete_group(action: Action, group: TaskGroup) -> None:
    with services.recording() as change:
        count = services.group_delete(group=group, now=action.now)
    kept = _("Tasks kept in the list: %(count)d") % {"count": count} if count else ""
    issue_change(action, headline(_("🗑 Group deleted:"), _path(group), kept), change, subject_id=group.pk)


def _path(group: TaskGroup) -> str:
    return f"{group.task_list.label} › {group.name}"
