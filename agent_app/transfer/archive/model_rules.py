"""The little that loading has to know about particular models.

A row that was in the middle of something when it was exported must not take that up again here.
"""

from datetime import datetime
from typing import Any

from django.db.models import Model, Q, UniqueConstraint
from django.utils.translation import gettext as _

from agent_app.models import Receipt, Turn
from agent_app.projects.models import Hold, Project
from agent_app.projects.models import Status as ProjectStatus
from agent_app.transfer.archive.layout import is_inside
from agent_app.transfer.models import Subscription
from agent_app.transfer.report import Remark
from amaya_site.errors import InvalidInput
from amaya_site.times import from_key
from schedule_app.models import Contact, ContactMessage, Delivery, ScheduleItem
from schedule_app.states import AWAITING_ANSWER, OPEN, Status
from tasks_app.amounts import checked_amount
from tasks_app.models import Habit, Stock, Task, TaskGroup, TaskOccurrence
from tasks_app.overrides import Override
from tasks_app.series import planned_keys
from tasks_app.services.habits import MOST_TIMES
from tasks_app.services.timing import check_year

# Columns that identify a row although no constraint says so. A ring has a new item each time that it is put off late.
UNDECLARED_KEYS: dict[type[Model], list[UniqueConstraint]] = {
    ScheduleItem: [
        UniqueConstraint(
            fields=["task", "source_key", "reminder_time_utc"], condition=Q(source_key__gt=""), name="ring"
        )
    ]
}
# Deleted with their owner, yet no part of it: they are added even where the owner has changed since the export.
INDEPENDENT: tuple[type[Model], ...] = (TaskGroup, Task)


def settled(row: Model, now: datetime) -> dict[str, Any]:
    """The columns to change so that the row is at rest."""
    match row:
        case ScheduleItem() if row.acknowledgment_status in AWAITING_ANSWER:
            return {"acknowledgment_status": Status.IGNORED, "next_action_at_utc": None}
        case ScheduleItem() if row.acknowledgment_status in OPEN and row.due_at > now:
            return {"next_action_at_utc": row.due_at}
        case ScheduleItem() if row.acknowledgment_status in OPEN:
            return {"acknowledgment_status": Status.CANCELLED, "next_action_at_utc": None}
        case Delivery():
            # In this chat, its message's number may be another message's.
            at_rest = {"message_id": None, "receipt": "", "follow_up_at_utc": None}
            return at_rest | ({"state": Delivery.State.DROPPED} if row.state == "pending" else {})
        case Turn() if row.finished_at_utc is None:
            return {"finished_at_utc": row.started_at_utc, "in_prompt": False}
        case Project() if row.can_pause:
            return {"status": ProjectStatus.WAITING, "hold": Hold.PAUSE, "next_step_at_utc": None}
        case Stock() | Habit():
            return {"check_at_utc": now}
        case Contact():
            # Anyone can write a file, so consent does not travel in one.
            return {"state": Contact.State.LEFT}
        case ContactMessage() if row.state == ContactMessage.State.PENDING:
            return {"state": ContactMessage.State.DROPPED}
        case Task() if row.tell_contacts_after_minutes:
            return {"tell_contacts_from_utc": now}
        case Receipt():
            return {"undo_step": "", "undo_data": {}}
        case Subscription():
            return {"next_refresh_at_utc": None}  # Anyone may send a file, but only the owner may have a URL fetched.
    return {}


def warning(row: Model, changes: dict[str, Any]) -> Remark | None:
    """What the user should hear about those changes."""
    if isinstance(row, ScheduleItem) and changes.get("acknowledgment_status") == Status.CANCELLED:
        return Remark(row.title, _("This reminder's time has passed, so it will not be sent."))
    if isinstance(row, Project) and changes:
        return Remark(row.title, _("This project is paused until you resume it."))
    if isinstance(row, Contact):
        return Remark(row.name, _("This contact is told nothing until you invite them again."))
    if isinstance(row, Subscription):
        return Remark(row.name, _("This subscription is paused until the owner refreshes it."))
    return None


def check(row: Model) -> None:
    """Raises for a row that would break the schedule, or that names a file outside the user's folder."""
    match row:
        case Task():
            if not all(map(is_inside, row.attachments)):
                raise InvalidInput(_("It names a file outside your folder."))
            row.zone  # noqa: B018
            for when in filter(None, (row.start, row.end, row.due, row.reminder_time_utc)):
                check_year(when)
            is_planned = row.is_series and not row.is_as_needed
            if is_planned and not (row.anchor and any(planned_keys(row, since=from_key(row.series_start)))):
                raise InvalidInput(_("The series ends before its first occurrence."))
        case Stock():
            checked_amount(row.per_occurrence, name=_("The amount used each time"))
            for until, amount in row.earlier_amounts:
                datetime.fromisoformat(until)
                checked_amount(amount, name=_("The amount used each time"))
        case Habit() if row.times < 1:
            raise InvalidInput(_("A habit is from 1 to %(most)d times a day or a week.") % {"most": MOST_TIMES})
        case TaskOccurrence():
            for key in filter(None, (row.key, row.moved_to, row.moved_end)):
                check_year(from_key(key))
            for said in dict(row.ring_overrides).values():
                Override.from_json(said)
            for at in dict(row.rung).values():
                datetime.fromisoformat(at)
