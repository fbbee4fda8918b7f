"""The receipts of reminders, and their Undo."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from agent_app.action import Action
from agent_app.receipts import receipt_issue, undo_step
from amaya_site.errors import Conflict
from amaya_site.text import clock_text, when_text
from schedule_app.channels.base import Button
from schedule_app.channels.email import email_is_set_up
from schedule_app.channels.markup import bold, escape
from schedule_app.models import Channel, ScheduleItem
from schedule_app.reminders import services
from schedule_app.reminders.selectors import reminder_get
from schedule_app.states import OPEN, Status
from tasks_app.models import Priority

_EDITABLE = ("title", "priority", "reminder_prompt", "channel")
NEXT_PRIORITY = {Priority.HIGH: Priority.MEDIUM, Priority.MEDIUM: Priority.LOW}


def reminder_text(heading: str, item: ScheduleItem) -> str:
    facts = [when_text(item.due_at), _("Priority: %(priority)s") % {"priority": Priority(item.priority).label}]
    if item.channel == Channel.EMAIL:
        facts.append(_("by email") if email_is_set_up() else _("in this chat, until email is set up"))
    return f"{escape(heading)} {bold(item.title)}\n{escape(' · '.join(facts))}"


def created_text(item: ScheduleItem) -> str:
    return reminder_text(_("🔔 Reminder set:"), item)


def created_buttons(item: ScheduleItem, alternative: datetime | None = None) -> list[Button]:
    priority = NEXT_PRIORITY.get(Priority(item.priority), Priority.HIGH)
    buttons = [Button(_("Priority → %(priority)s") % {"priority": priority.label}, f"priority:{priority}")]
    if alternative:
        label = _("I meant %(time)s") % {"time": clock_text(alternative)}
        buttons.append(Button(label, f"meant:{alternative.timestamp():.0f}"))
    return buttons


def issue_created(action: Action, item: ScheduleItem, *, alternative: datetime | None = None) -> None:
    buttons = created_buttons(item, alternative)
    receipt_issue(
        action, created_text(item), undo=cancel_reminder, undo_data={"id": item.pk}, subject_id=item.pk, buttons=buttons
    )


def issue_changed(action: Action, heading: str, item: ScheduleItem, *, before: dict[str, Any]) -> None:
    data = {"id": item.pk, "before": before, "after": snapshot(item)}
    receipt_issue(action, reminder_text(heading, item), undo=restore_reminder, undo_data=data, subject_id=item.pk)


def snapshot(item: ScheduleItem) -> dict[str, Any]:
    """What a person can change about a reminder, leaving out what the scheduler changes."""
    fields = {name: getattr(item, name) for name in _EDITABLE}
    is_closed = item.acknowledgment_status == Status.CANCELLED or bool(item.answer)
    return fields | {"at": item.due_at.isoformat(), "is_closed": is_closed}


@undo_step
def cancel_reminder(data: dict[str, Any], now: datetime) -> None:
    item = reminder_get(data["id"])
    if item.acknowledgment_status not in OPEN:
        raise Conflict(_("“%(title)s” is already over, so there is nothing to take back.") % {"title": item.title})
    services.reminder_cancel(item=item, now=now, reason="undone")


@undo_step
def restore_reminder(data: dict[str, Any], now: datetime) -> None:
    item, before = reminder_get(data["id"]), data["before"]
    if not _same(snapshot(item), data["after"]):
        raise Conflict(_("“%(title)s” has changed since then, so I left it as it is.") % {"title": item.title})
    if data["after"]["is_closed"]:
        services.reminder_reopen(item=item, now=now)
    at = datetime.fromisoformat(before["at"])
    at = at if at == item.due_at else max(at, now)
    services.reminder_update(item=item, now=now, at=at, **{name: before[name] for name in _EDITABLE})


def _same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Equal instants may be written with different offsets."""
    return one | {"at": datetime.fromisoformat(one["at"])} == other | {"at": datetime.fromisoformat(other["at"])}
