"""Keeps schedule items in step when a task, or a setting that its times depend on, changes."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.dispatch import receiver

from amaya_site.accounts.scope import current_user
from amaya_site.accounts.signals import settings_changed
from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import prepared
from schedule_app import outbox
from schedule_app.contacts.services import JOB as CONTACTS
from schedule_app.models import Answer, Ending, Origin, ScheduleItem
from schedule_app.reminders.channel_checks import push_setup
from schedule_app.reminders.items import item_answer, item_cancel, item_reopen, messages_close
from schedule_app.rings import cursors
from schedule_app.states import AWAITING_ANSWER, OPEN, Status
from tasks_app.models import DENSE_RULE, Task, TaskStatus
from tasks_app.signals import task_catch_up, task_changed, task_undeleted

_MOST_TAKEN_BACK = 50  # Occurrences.


@receiver(task_catch_up)
def catch_up(*, task_ids: list[str], now: datetime, **kwargs: Any) -> None:
    cursors.tasks_catch_up(task_ids, now=now)


@receiver(task_changed)
def follow_tasks(
    *,
    task_ids: list[str],
    now: datetime,
    deleting: bool,
    created: Task | None = None,
    jumped: timedelta = timedelta(0),
    **kwargs: Any,
) -> None:
    if created:
        cursors.task_reconcile_new(created, now=now)
        return
    wake(CONTACTS)
    if deleting:
        for item in _open_items(task_ids):
            item_cancel(item, now=now, reason="task deleted")
        return
    # A block of the plan, or a snoozed copy of one, is no ring, but it too ends with its task.
    for item in _blocks_of_closed(task_ids):
        _close_with_task(item, now)
    _reopen_blocks(task_ids, now)
    cursors.tasks_reconcile(task_ids, now=now, jumped=jumped)


@receiver(task_undeleted)
def take_back_items(*, task: Task, **kwargs: Any) -> None:
    """Its items outlived it with no task, and the buttons on their messages must work on it again."""
    lately = task.exceptions.exclude(rang_at_utc=None).order_by("-rang_at_utc")[:_MOST_TAKEN_BACK]
    if ring_keys := [key for rung in lately.values_list("rung", flat=True) for key in rung]:
        ScheduleItem.objects.filter(task=None, source_key__in=ring_keys, title=task.title).update(task=task)


@receiver(settings_changed)
def follow_settings(*, previous: dict[str, Any], now: datetime, **kwargs: Any) -> None:
    """It runs after tasks_app's own receiver, which has by then placed the tasks in a new zone."""
    if previous.keys() & {"timezone", "default_hour", "day_end", "language"}:
        items = ScheduleItem.objects.filter(acknowledgment_status__in=OPEN, task__isnull=False)
        if "timezone" in previous:  # Those have just been reconciled, and a second pass is costly.
            items = items.exclude(task__is_zone_pinned=False, task__recurrence_rule__contains=DENSE_RULE)
        cursors.tasks_reconcile(list(set(items.values_list("task", flat=True))), now=now)


@receiver(settings_changed)
def explain_push(*, previous: dict[str, Any], **kwargs: Any) -> None:
    if "push" in previous and current_user().push:
        outbox.post(push_setup())


def _open_items(task_ids: list[str]) -> QuerySet[ScheduleItem]:
    return ScheduleItem.objects.filter(task__in=task_ids, acknowledgment_status__in=OPEN)


@prepared
def _blocks_of_closed(task_ids: list[str]) -> QuerySet[ScheduleItem]:
    items = _open_items(task_ids).exclude(task__status=TaskStatus.TODO)
    return items.exclude(source_key__contains="|").select_related("task")


def _close_with_task(item: ScheduleItem, now: datetime) -> None:
    assert item.task
    if item.task.status == TaskStatus.DONE and item.acknowledgment_status in AWAITING_ANSWER:
        item_answer(item, Answer.DONE, now=now)
        messages_close(item)
    else:
        ending = Ending.DONE if item.task.status == TaskStatus.DONE else ""
        item_cancel(item, now=now, reason=f"task {item.task.status}", ending=ending)


def _reopen_blocks(task_ids: list[str], now: datetime) -> None:
    """Done was taken back, so the blocks that it called off return, unless their time has been planned anew."""
    for block in _called_off(task_ids, now):
        blocks = ScheduleItem.objects.filter(origin=Origin.PLAN, acknowledgment_status__in=OPEN)
        if not blocks.filter(reminder_time_utc__lt=block.end_at_utc, end_at_utc__gt=block.reminder_time_utc).exists():
            item_reopen(block, now=now)


@prepared
def _called_off(task_ids: list[str], now: datetime) -> QuerySet[ScheduleItem]:
    blocks = ScheduleItem.objects.filter(origin=Origin.PLAN, end_at_utc__gt=now, reminder_time_utc__gt=now)
    called_off = blocks.filter(acknowledgment_status=Status.CANCELLED, ending=Ending.DONE)
    return called_off.filter(task__in=task_ids, task__status=TaskStatus.TODO)
