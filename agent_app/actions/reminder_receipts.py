"""The receipts of reminders, and their Undo."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from agent_app.actions.receipts import changed_since, receipt_issue, undo_step
from agent_app.actions.task_warnings import warnings_about_reminder
from agent_app.toolkit.action import Action
from amaya_site.errors import Conflict
from amaya_site.prepared import prepared
from amaya_site.text import clock_text, sentences, shorten, when_text
from schedule_app.channels.base import Button
from schedule_app.channels.email import email_is_set_up
from schedule_app.channels.markup import bold, escape
from schedule_app.models import Channel, Ending, ScheduleItem
from schedule_app.reminders import services
from schedule_app.reminders.selectors import reminder_get
from schedule_app.rings.selectors import next_ring_times
from schedule_app.states import AWAITING_ANSWER, OPEN, Status
from tasks_app.models import Priority, Task
from tasks_app.selectors import task_or_none
from tasks_app.services import Change, change_undo, recording

_TIMES = ("reminder_time_utc", "start_at_utc", "due_at_utc")
_MOST_RING_LINES = 5
NEXT_PRIORITY = {Priority.HIGH: Priority.MEDIUM, Priority.MEDIUM: Priority.LOW}


def reminder_text(heading: str, item: ScheduleItem) -> str:
    facts = [when_text(item.due_at), _("Priority: %(priority)s") % {"priority": Priority(item.priority).label}]
    if item.channel == Channel.EMAIL:
        facts.append(_("by email") if email_is_set_up() else _("in this chat, until email is set up"))
    warnings = [escape(f"⚠️ {warning}") for warning in warnings_about_reminder(item)]
    return "\n".join([sentences(escape(heading), bold(item.title)), escape(" · ".join(facts)), *warnings])


def created_text(item: ScheduleItem) -> str:
    return reminder_text(_("🔔 Reminder set:"), item)


def correction_buttons(priority: str | None, alternative: datetime | None, *, prefix: str = "") -> list[Button]:
    """Offers the next priority, and the other reading of the time. `prefix` begins their handlers' names."""
    buttons = []
    if priority is not None:
        offered = NEXT_PRIORITY.get(Priority(priority), Priority.HIGH)
        label = _("Priority → %(priority)s") % {"priority": offered.label}
        buttons.append(Button(label, f"{prefix}priority:{offered}"))
    if alternative:
        label = _("I meant %(time)s") % {"time": clock_text(alternative)}
        buttons.append(Button(label, f"{prefix}meant:{alternative.timestamp():.0f}"))
    return buttons


def issue_created(action: Action, item: ScheduleItem, *, alternative: datetime | None = None) -> None:
    buttons = correction_buttons(item.priority, alternative)
    receipt_issue(
        action, created_text(item), undo=cancel_reminder, undo_data={"id": item.pk}, subject_id=item.pk, buttons=buttons
    )


def issue_changed(action: Action, heading: str, item: ScheduleItem, *, before: dict[str, Any]) -> None:
    data = {"id": item.pk, "before": before, "after": snapshot(item)}
    text = _changed_text(heading, item, action.now)
    receipt_issue(action, text, undo=restore_reminder, undo_data=data, subject_id=item.pk)


def issue_ring_changed(action: Action, heading: str, item: ScheduleItem, change: Change) -> None:
    """What was said about a task's ring is on its occurrence, so that is what Undo puts back."""
    data = {"id": item.pk, "change": change}
    text = _changed_text(heading, item, action.now)
    receipt_issue(action, text, undo=restore_ring if change else None, undo_data=data, subject_id=item.pk)


@contextmanager
def reported(action: Action, heading: str, item: ScheduleItem) -> Iterator[None]:
    """Issues the receipt for what the block does to `item`."""
    before = snapshot(item)
    with recording() as change:
        yield
    if item.is_ring:
        issue_ring_changed(action, heading, item, change)
    else:
        issue_changed(action, heading, item, before=before)


def _changed_text(heading: str, item: ScheduleItem, now: datetime) -> str:
    merged = (
        _("🔁 The next one is due by then, so I will ring once, for that one.") if item.ending == Ending.MERGED else ""
    )
    return "\n".join([reminder_text(heading, item), *map(escape, filter(None, [merged, _next_ring_text(item, now)]))])


def _next_ring_text(item: ScheduleItem, now: datetime) -> str:
    """When it will next ring, unless the item's own time says so."""
    if item.acknowledgment_status in (Status.PENDING, Status.SNOOZED):
        return ""
    if item.task and item.is_ring:
        return ring_line(item.task, now)
    return "" if item.acknowledgment_status in OPEN else _("No reminder will be sent.")


def snapshot(item: ScheduleItem) -> dict[str, Any]:
    """What a person can change about a reminder, leaving out what the scheduler changes."""
    fields = {name: getattr(item, name) for name in services.EDITABLE}
    is_closed = item.acknowledgment_status == Status.CANCELLED or bool(item.answer)
    of_block = {"block": {"is_pinned": item.is_pinned, "detail": item.detail}} if item.is_block else {}
    return fields | of_block | {"at": item.due_at.isoformat(), "is_closed": is_closed}


@undo_step
def cancel_reminder(data: dict[str, Any], now: datetime) -> str:
    item = reminder_get(data["id"])
    if item.acknowledgment_status not in OPEN:
        raise Conflict(_("“%(title)s” is already over, so there is nothing to take back.") % {"title": item.title})
    services.reminder_cancel(item=item, now=now, reason="undone")
    return _("No reminder will be sent.")


@undo_step
def restore_reminder(data: dict[str, Any], now: datetime) -> str:
    item, before = reminder_get(data["id"]), data["before"]
    if not _same(snapshot(item), data["after"]):
        raise changed_since(item.title)
    if data["after"]["is_closed"]:
        services.reminder_reopen(item=item, now=now)
    at = datetime.fromisoformat(before["at"])
    at = at if at == item.due_at else max(at, now)
    services.reminder_update(item=item, now=now, at=at, **{name: before[name] for name in services.EDITABLE})
    if "block" in before and at == datetime.fromisoformat(before["at"]):  # Moving it, even back, has pinned it.
        item.store(**before["block"])
    return reminder_line(reminder_get(item.pk), now)


@undo_step
def restore_ring(data: dict[str, Any], now: datetime) -> str:
    change_undo(change=data["change"], now=now)
    return rings_after_undo(data["change"], now)


def _same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Equal instants may be written with different offsets, and an older receipt says nothing of a block's pin."""
    first, second = (state | {"at": datetime.fromisoformat(state["at"]), "block": None} for state in (one, other))
    return first == second


def reminder_line(item: ScheduleItem, now: datetime) -> str:
    """Like `ring_line`, for a plain reminder."""
    if item.acknowledgment_status in AWAITING_ANSWER:
        return _("🔔 Its last reminder is still waiting for your answer.")
    if item.acknowledgment_status not in OPEN:
        return _("No reminder will be sent.")
    return f"🔔 {when_text(item.due_at) if item.due_at > now else _('now')}"


def rings_after_undo(change: Change, now: datetime) -> str:
    """A `ring_line` for each of the first few tasks that have a time, or had one until the change was undone."""
    rows = [row for step in change for row in (step["before"], step["after"]) if row and "task_id" in row]
    timed = {row["task_id"] for row in rows if any(row.get(column) for column in _TIMES)}
    concerned = {row["task_id"] for row in rows}
    has_time = Q(*((f"{column}__isnull", False) for column in _TIMES), pk__in=timed, _connector=Q.OR)
    tasks = list(Task.objects.filter(has_time, pk__in=concerned).order_by("pk")[:_MOST_RING_LINES])
    if not tasks:
        return _("No reminder will be sent.") if timed else ""
    if len(concerned) == 1:
        return ring_line(tasks[0], now)
    return "\n".join(f"{shorten(task.title, 60)} · {ring_line(task, now)}" for task in tasks)


@prepared
def _open_items_by(task_id: str, at: datetime) -> QuerySet[ScheduleItem]:
    return ScheduleItem.objects.filter(task=task_id, acknowledgment_status__in=OPEN, reminder_time_utc__lte=at)


def ring_line(task: Task, now: datetime) -> str:
    """When the task will next ring, or that it will not. It reads what the sender reads."""
    fresh = task_or_none(task.pk)
    times = next_ring_times(fresh, now=now) if fresh else []
    parts = [when_text(at) for at in times]
    if fresh:
        unanswered = _open_items_by(task.pk, now)
        due = [item.acknowledgment_status for item in unanswered if item.is_ring and item.due_at <= now]
        if Status.PENDING in due:
            parts.insert(0, _("now"))
        elif due and not parts:
            return _("🔔 Its last reminder is still waiting for your answer.")
    return f"🔔 {' · '.join(parts)}" if parts else _("No reminder will be sent.")
