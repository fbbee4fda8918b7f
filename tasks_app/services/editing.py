"""Making a task and changing it."""

from copy import copy
from datetime import datetime, timedelta
from typing import Unpack

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.errors import Conflict
from amaya_site.events.services import event_record
from amaya_site.prepared import prepared
from tasks_app.models import DENSE_RULE, BuiltInList, Task, TaskList, TaskStatus
from tasks_app.occurrence_queries import ran_out_before
from tasks_app.selectors import task_get, with_subtasks
from tasks_app.services.fields import TaskFields, contact_wait_apply, details_apply, links_apply
from tasks_app.services.records import records_follow
from tasks_app.services.reminders import reminders_save
from tasks_app.services.routines import nag_check, routine_apply
from tasks_app.services.timing import TIMING_COLUMNS, TIMING_FIELDS, timing_apply
from tasks_app.signals import task_catch_up, task_changed

MAX_DENSE_SERIES = 50


@user_transaction
def task_create(*, now: datetime, **fields: Unpack[TaskFields]) -> Task:
    """Only a title is needed. With no list, a series goes to Routine, anything dated to Task, and the rest to Inbox."""
    task = Task(timezone=current_user().timezone, created_at_utc=now, updated_at_utc=now)
    task.armed_at_utc = task.recorded_since_utc = now
    fields.setdefault("title", "")
    details_apply(task, fields)
    contact_wait_apply(task, fields, now=now)
    links_apply(task, fields)
    routine_apply(task, fields, now=now)
    _start_nagging(task, fields, now)
    reminders = timing_apply(task, fields, kept=[], now=now)
    nag_check(task, fields)
    if not task.task_list_id:
        task.task_list = _usual_list(task)
    _refuse_duplicate(task)
    _refuse_too_many_dense(task, now)
    task.save(force_insert=True)
    reminders_save(reminders, kept=[])
    event_record("task_created", at=now, subject_id=task.pk, title=task.title)
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False, created=copy(task))
    return task


@user_transaction
def task_update(*, task: Task, now: datetime, **fields: Unpack[TaskFields]) -> Task:
    """Returns the task as stored. Moving a start keeps the length, and reminders follow unless new ones are given.

    Saying again what is already stored writes nothing, so an import can be repeated.
    """
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    task = task_get(task.pk)
    before, kept = copy(task), list(task.reminders.all())
    before.asked_reminders = [copy(reminder) for reminder in kept]
    details_apply(task, fields)
    contact_wait_apply(task, fields, now=now)
    links_apply(task, fields)
    routine_apply(task, fields, now=now)
    _start_nagging(task, fields, now)
    reminders = timing_apply(task, fields, kept=kept, now=now) if TIMING_FIELDS & fields.keys() else kept
    nag_check(task, fields)
    _refuse_duplicate(task)
    if not before.is_dense:
        _refuse_too_many_dense(task, now)
    columns = [field.attname for field in Task._meta.concrete_fields]
    changed = [column for column in columns if getattr(task, column) != getattr(before, column)]
    if reminders_save(reminders, kept=kept):
        changed.append("reminders")
    if not changed:
        return task
    is_retimed = bool({*TIMING_COLUMNS, "reminders"} & set(changed))
    if is_retimed:
        task.armed_at_utc = now
    task.updated_at_utc = now
    task.save()
    if (task.task_list_id, task.task_group_id) != (before.task_list_id, before.task_group_id):
        for subtask in with_subtasks([task])[1:]:
            subtask.store(task_list=task.task_list, task_group=task.task_group, updated_at_utc=now)
    if is_retimed:
        records_follow(task, before=before, now=now)
    event_record("task_updated", at=now, subject_id=task.pk, title=task.title, fields=changed)
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)
    return task


def _start_nagging(task: Task, fields: TaskFields, now: datetime) -> None:
    """Nagging follows a first ring, so a task with no time of its own gets one."""
    has_time = task.anchor or any(fields.get(name) for name in ("start", "due", "reminders", "recurrence_rule"))
    if (minutes := fields.get("nag_every_minutes")) and not has_time:
        fields["reminders"] = [now.replace(microsecond=0) + timedelta(minutes=minutes)]


def _usual_list(task: Task) -> TaskList:
    name = BuiltInList.ROUTINE if task.is_series else BuiltInList.TASK if task.anchor else BuiltInList.INBOX
    return TaskList.objects.get_or_create(name=name.value)[0]


def _refuse_too_many_dense(task: Task, now: datetime) -> None:
    if not task.is_dense:
        return
    dense = Task.objects.filter(series_start__gt="", status=TaskStatus.TODO, recurrence_rule__contains=DENSE_RULE)
    if dense.exclude(ran_out_before(now)).count() >= MAX_DENSE_SERIES:
        text = _("At most %(limit)d tasks can repeat by the minute. End one of them, or repeat this one hourly.")
        raise Conflict(text % {"limit": MAX_DENSE_SERIES})


def _refuse_duplicate(task: Task) -> None:
    if task.external_key and set(_imported_as(task.external_source, task.external_key)) - {task.pk}:
        raise Conflict(_("“%(title)s” has been imported already.") % {"title": task.title})


@prepared
def _imported_as(source: str, key: str) -> QuerySet[Task, str]:
    return Task.objects.filter(external_source=source, external_key=key).values_list("pk", flat=True)
