"""Finishing, cancelling, reopening and deleting whole tasks."""

from collections.abc import Iterable
from datetime import datetime

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_actor, user_transaction
from amaya_site.errors import Conflict
from amaya_site.events.services import event_record
from tasks_app.models import Task, TaskStatus
from tasks_app.selectors import task_get, with_subtasks
from tasks_app.services.records import records_arm_recent
from tasks_app.signals import task_catch_up, task_changed


@user_transaction
def task_complete(*, task: Task, now: datetime, completed_at: datetime | None = None) -> list[Task]:
    """Finishes it with its open subtasks, and returns the tasks that this frees. For a series, it ends them all."""
    return _close(task, TaskStatus.DONE, completed_at=completed_at or now, now=now)


@user_transaction
def task_cancel(*, task: Task, now: datetime) -> list[Task]:
    """Calls it off with its open subtasks, keeping the record. Returns the tasks that this frees."""
    return _close(task, TaskStatus.CANCELLED, completed_at=None, now=now)


@user_transaction
def task_reopen(*, task: Task, now: datetime) -> None:
    if task_get(task.pk).is_open:
        raise Conflict(_("“%(title)s” is still open.") % {"title": task.title})
    task.store(status=TaskStatus.TODO, completed_at_utc=None, closed_by="", updated_at_utc=now, armed_at_utc=now)
    records_arm_recent(task_get(task.pk), now=now)
    event_record("task_reopened", at=now, subject_id=task.pk, title=task.title)
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)


@user_transaction
def task_delete(*, task: Task, now: datetime) -> list[Task]:
    """Returns what went: the task, then its subtasks."""
    return tasks_delete(tasks=[task_get(task.pk)], now=now)


@user_transaction
def tasks_delete(*, tasks: Iterable[Task], now: datetime) -> list[Task]:
    """Deletes them with their subtasks. Attached files stay in the user's folder, so Undo brings everything back."""
    doomed = with_subtasks(tasks)
    ids = [task.pk for task in doomed]
    task_catch_up.send(sender=Task, task_ids=ids, now=now)
    for waiting in Task.objects.filter(blocked_by_task__in=ids):
        waiting.store(blocked_by_task=None, updated_at_utc=now)
    for task in doomed:
        event_record("task_deleted", at=now, subject_id=task.pk, title=task.title)
    task_changed.send(sender=Task, task_ids=ids, now=now, deleting=True)
    Task.objects.filter(pk__in=ids).delete()
    return doomed


def _close(task: Task, status: TaskStatus, *, completed_at: datetime | None, now: datetime) -> list[Task]:
    if task_get(task.pk).status == status:
        already = _("“%(title)s” is already done.") if completed_at else _("“%(title)s” is already cancelled.")
        raise Conflict(already % {"title": task.title})
    closing = [task, *(subtask for subtask in with_subtasks([task])[1:] if subtask.is_open)]
    task_catch_up.send(sender=Task, task_ids=[one.pk for one in closing], now=now)
    for one in closing:
        one.store(status=status, completed_at_utc=completed_at, closed_by=current_actor(), updated_at_utc=now)
        event_record(f"task_{status}", at=now, subject_id=one.pk, title=one.title)
    task_changed.send(sender=Task, task_ids=[one.pk for one in closing], now=now, deleting=False)
    return list(Task.objects.filter(blocked_by_task__in=closing, status=TaskStatus.TODO))
