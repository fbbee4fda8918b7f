"""The schedule items of tasks. An item's `source_key` is the key of the planned reminder that it stands for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.text import shorten, when_text
from schedule_app.models import Origin, ScheduleItem
from schedule_app.reminders.services import (
    MAX_PROMPT_CHARS,
    reminder_acknowledge,
    reminder_cancel,
    reminder_create,
    reminder_update,
)
from schedule_app.states import AWAITING_ANSWER, OPEN, Status
from tasks_app.models import Task, TaskKind, TaskStatus
from tasks_app.occurrences import Occurrence, current_occurrence, occurrence_get
from tasks_app.reminders import PlannedReminder, placement_key, planned_for


def without_items(planned: Iterable[PlannedReminder]) -> list[PlannedReminder]:
    """Those that have no item yet. One that was sent, answered or cancelled by the user is never made again."""
    if not (planned := list(planned)):
        return []
    keys = [reminder.key for reminder in planned]
    items = ScheduleItem.objects.filter(task__in={reminder.occurrence.task.pk for reminder in planned})
    known = set(items.filter(source_key__range=(min(keys), max(keys))).values_list("task_id", "source_key"))
    return [reminder for reminder in planned if (reminder.occurrence.task.pk, reminder.key) not in known]


def items_create(planned: Sequence[PlannedReminder], *, now: datetime) -> None:
    """`planned` is in order. Of a series' missed reminders only the last is made, and it counts the others."""
    wanted = without_items(reminder for reminder in planned if reminder.is_armed)
    missed = [one for one in wanted if one.at <= now and one.occurrence.task.is_series]
    missed_counts = Counter(one.occurrence.task for one in missed)
    last_missed = {one.occurrence.task: one for one in missed}
    for reminder in wanted:
        task = reminder.occurrence.task
        if task in last_missed and reminder.at < last_missed[task].at:
            continue
        reminder_create(
            at=reminder.at,
            now=now,
            catch_up=True,
            task=task,
            origin=Origin.RECURRING if task.is_series else Origin.TASK,
            source_key=reminder.key,
            missed_repeats=missed_counts[task] - 1 if reminder is last_missed.get(task) else 0,
            **_wording(reminder.occurrence),
        )


def items_follow(items: Iterable[ScheduleItem], *, now: datetime, retime: bool = False) -> None:
    """Closes each open item whose reason has gone, and rewords the rest. `retime` is for a change of settings."""
    for item in items:
        assert item.task
        if not item.task.is_open:
            _close(item, outcome=item.task.status, now=now)
        elif item.source_key and item.origin != Origin.PLAN:
            _follow(item, item.task, now=now, retime=retime)


def items_close(items: Iterable[ScheduleItem], *, now: datetime) -> None:
    for item in items:
        _close(item, outcome="deleted", now=now)


def open_items(task_ids: Sequence[str] | None = None) -> list[ScheduleItem]:
    items = ScheduleItem.objects.filter(acknowledgment_status__in=OPEN, task__isnull=False)
    items = items if task_ids is None else items.filter(task__in=task_ids)
    return list(items.prefetch_related("task__reminders"))


@user_transaction
def item_settle(*, item: ScheduleItem, now: datetime) -> None:
    """Records "done" as the answer to an item that finishing its task has left alone, such as one given up on."""
    item.refresh_from_db()
    if item.acknowledgment_status in (*AWAITING_ANSWER, Status.IGNORED) and not item.answer:
        reminder_acknowledge(item=item, now=now)


def item_occurrence_key(item: ScheduleItem, task: Task) -> str:
    """Which occurrence of its task an item is about. Empty for a one-off task."""
    if not task.is_series:
        return ""
    # An item made before its task began to repeat has no key.
    return _occurrence_key(item) or current_occurrence(task, now=item.due_at).key


def _follow(item: ScheduleItem, task: Task, *, now: datetime, retime: bool) -> None:
    occurrence = occurrence_get(task, _occurrence_key(item))
    if occurrence and not occurrence.is_open:
        _close(item, outcome=occurrence.status, now=now)
        return
    if occurrence and item.source_key == occurrence.key:
        return  # The snoozed copy of a plan's block, which has no set place beside its occurrence.
    if not occurrence or not item.source_key.startswith(f"{placement_key(occurrence)}|"):
        _close(item, outcome="moved", now=now)
        return
    planned = next((reminder for reminder in planned_for(occurrence) if reminder.key == item.source_key), None)
    is_ahead = item.acknowledgment_status == Status.PENDING and not item.is_sent and item.due_at > now
    if is_ahead and not planned:
        _close(item, outcome="changed", now=now)
    else:
        at = max(planned.at, now) if planned and is_ahead and retime and item.origin != Origin.QUICK_COMMAND else None
        reminder_update(item=item, now=now, at=at, **_wording(occurrence))


def _close(item: ScheduleItem, *, outcome: str, now: datetime) -> None:
    if outcome == TaskStatus.DONE and item.acknowledgment_status in AWAITING_ANSWER:
        reminder_acknowledge(item=item, now=now)
        return
    reminder_cancel(item=item, now=now, reason=f"task {outcome}")
    if item.origin != Origin.PLAN:
        item.store(source_key="")  # Frees the key, so that Undo or reopening can make the reminder again.


def _occurrence_key(item: ScheduleItem) -> str:
    return item.source_key.partition("|")[0]


def _wording(occurrence: Occurrence) -> dict[str, Any]:
    task, detail = occurrence.task, ""
    if occurrence.kind == TaskKind.EVENT:
        detail = _("Starts %(when)s") % {"when": when_text(occurrence.at)}
    elif occurrence.kind == TaskKind.DUE:
        detail = _("Due %(when)s") % {"when": when_text(occurrence.at)}
    prompt = shorten(task.reminder_prompt or task.content, MAX_PROMPT_CHARS)
    return {"title": occurrence.title, "priority": task.priority, "reminder_prompt": prompt, "detail": detail}
