"""The daily scan and its helpers, done by the reconciler that took their place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from django.apps.registry import Apps
from django.db import models

from amaya_site.accounts.scope import user_transaction
from amaya_site.accounts.user_data import UserData
from amaya_site.times import to_key
from schedule_app.models import ScheduleItem
from schedule_app.reminders.services import reminder_acknowledge
from schedule_app.rings import cursors, sync
from schedule_app.rings.derive import DEFAULT_NAMES, Ring, placement_key
from schedule_app.states import AWAITING_ANSWER, OPEN, Status
from tasks_app.models import Task
from tasks_app.occurrences import Occurrence
from tasks_app.outcomes import current_occurrence
from tasks_app.services import tasks_follow_zone


class DayScan(UserData):
    """Its table is still there, but each task now has a cursor of its own."""

    scanned_until_utc = models.DateTimeField()

    class Meta:
        app_label = "schedule_app"
        apps = Apps()  # A registry of its own, so that no export or migration takes it for one of today's models.
        managed = False


@dataclass(frozen=True)
class PlannedReminder:
    occurrence: Occurrence
    name: str
    at: datetime

    @property
    def key(self) -> str:
        task, due = self.occurrence.task, self.occurrence.due
        due_key = to_key(due, task.zone if task.is_series else UTC) if due and self.name == "due" else ""
        return f"{placement_key(self.occurrence)}|{due_key}|{self.name}"

    @property
    def is_default(self) -> bool:
        return self.name in DEFAULT_NAMES

    @property
    def is_armed(self) -> bool:
        return self.at > self.occurrence.task.armed_at


def without_items(planned: Iterable[Ring | PlannedReminder]) -> list[Ring | PlannedReminder]:
    items = ScheduleItem.objects.all()
    return [one for one in planned if not items.filter(task=one.occurrence.task, source_key=one.key).exists()]


@user_transaction
def items_create(planned: Sequence[Ring | PlannedReminder], *, now: datetime) -> None:
    for one in without_items(one for one in planned if one.is_armed):
        sync.item_ensure(Ring(one.occurrence, one.name, one.at, one.key), [], now=now)


@user_transaction
def items_follow(items: Iterable[ScheduleItem], *, now: datetime, retime: bool = False) -> None:
    _reconcile({item.task_id for item in items if item.task_id}, now)


@user_transaction
def items_close(items: Iterable[ScheduleItem], *, now: datetime) -> None:
    for item in items:
        sync.item_withdraw(item, now=now, reason="task deleted")


def open_items(task_ids: Sequence[str] | None = None) -> list[ScheduleItem]:
    items = ScheduleItem.objects.filter(acknowledgment_status__in=OPEN, task__isnull=False)
    return list(items if task_ids is None else items.filter(task__in=task_ids))


@user_transaction
def item_settle(*, item: ScheduleItem, now: datetime) -> None:
    item.refresh_from_db()
    if item.acknowledgment_status in (*AWAITING_ANSWER, Status.IGNORED) and item.wants_answer:
        reminder_acknowledge(item=item, now=now)


def item_occurrence_key(item: ScheduleItem, task: Task) -> str:
    if not task.is_series:
        return ""
    return item.occurrence_key or item.source_key.partition("|")[0] or current_occurrence(task, now=item.due_at).key


def scan_if_due(now: datetime) -> None:
    cursors.reconcile_due(now)


def day_scan(*, now: datetime) -> None:
    tasks_follow_zone(now=now)
    cursors.reconcile_due(now)


@user_transaction
def scan_tasks(tasks: list[Task], *, now: datetime) -> None:
    _reconcile({task.pk for task in tasks}, now)


@user_transaction
def rescan(*, old_zone: tzinfo, now: datetime) -> None:
    _reconcile(set(Task.objects.filter(cursor__next_at_utc__isnull=False).values_list("pk", flat=True)), now)


def _reconcile(task_ids: set[str], now: datetime) -> None:
    for task_id in task_ids:
        cursors.tasks_reconcile([task_id], now=now)
