"""Lists and their groups. Removing either never removes a task."""

from datetime import datetime

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.events.services import event_record
from amaya_site.hours import WeeklyHours
from amaya_site.text import one_line
from tasks_app.models import MAX_NAME_CHARS, BuiltInList, TaskGroup, TaskList
from tasks_app.selectors import group_find, list_find, list_get


def lists_create_built_in() -> None:
    TaskList.objects.bulk_create([TaskList(name=name) for name in BuiltInList.values], ignore_conflicts=True)


@user_transaction
def list_ensure(*, name: str, now: datetime) -> TaskList:
    """The list of that name, made now if there is none."""
    if task_list := list_find(name):
        return task_list
    task_list = TaskList.objects.create(name=_checked_name(name), updated_at_utc=now)
    event_record("list_created", at=now, subject_id=task_list.pk, name=task_list.name)
    return task_list


@user_transaction
def list_rename(*, task_list: TaskList, name: str, now: datetime) -> None:
    _refuse_built_in(task_list)
    if list_find(name) not in (None, task_list):
        raise Conflict(_("There is already a list called “%(name)s”.") % {"name": name})
    task_list.store(name=_checked_name(name), updated_at_utc=now)
    event_record("list_renamed", at=now, subject_id=task_list.pk, name=task_list.name)


@user_transaction
def list_plan(*, task_list: TaskList, planned: bool | None, hours: WeeklyHours, now: datetime) -> None:
    """Says whether its tasks are planned, and in which hours if not the user's own."""
    task_list.store(planned=planned, hours=hours, updated_at_utc=now)
    event_record("list_hours_changed", at=now, subject_id=task_list.pk, name=task_list.name)


@user_transaction
def list_delete(*, task_list: TaskList, now: datetime) -> int:
    """Moves its tasks to the Inbox, and returns how many there were."""
    _refuse_built_in(task_list)
    inbox, tasks = list_get(BuiltInList.INBOX), list(task_list.tasks.all())
    for task in tasks:
        task.store(task_list=inbox, task_group=None, updated_at_utc=now)
    event_record("list_deleted", at=now, subject_id=task_list.pk, name=task_list.name)
    TaskList.objects.filter(pk=task_list.pk).delete()
    return len(tasks)


@user_transaction
def group_ensure(*, task_list: TaskList, name: str, now: datetime) -> TaskGroup:
    """The group of that name in the list, made now if there is none."""
    if group := group_find(name, task_list=task_list):
        return group
    group = TaskGroup.objects.create(task_list=task_list, name=_checked_name(name), updated_at_utc=now)
    event_record("group_created", at=now, subject_id=group.pk, name=group.name)
    return group


@user_transaction
def group_rename(*, group: TaskGroup, name: str, now: datetime) -> None:
    if group_find(name, task_list=group.task_list) not in (None, group):
        raise Conflict(_("That list already has a group called “%(name)s”.") % {"name": name})
    group.store(name=_checked_name(name), updated_at_utc=now)
    event_record("group_renamed", at=now, subject_id=group.pk, name=group.name)


@user_transaction
def group_delete(*, group: TaskGroup, now: datetime) -> int:
    """Leaves its tasks in the list, and returns how many there were."""
    tasks = list(group.tasks.all())
    for task in tasks:
        task.store(task_group=None, updated_at_utc=now)
    event_record("group_deleted", at=now, subject_id=group.pk, name=group.name)
    TaskGroup.objects.filter(pk=group.pk).delete()
    return len(tasks)


def _checked_name(name: str) -> str:
    if not 0 < len(name := one_line(name)) <= MAX_NAME_CHARS:
        raise InvalidInput(_("A name needs 1 to %(limit)d characters.") % {"limit": MAX_NAME_CHARS})
    return name


def _refuse_built_in(task_list: TaskList) -> None:
    if task_list.is_built_in:
        raise InvalidInput(_("“%(name)s” is built in, so it cannot be renamed or deleted.") % {"name": task_list.label})
