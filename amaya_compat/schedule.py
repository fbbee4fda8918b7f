"""What the schedule and its receipts no longer need."""

from collections.abc import Sequence
from datetime import date, datetime
from importlib import import_module

from agent_app.actions.reminder_receipts import correction_buttons
from amaya_site.accounts.scope import current_user
from amaya_site.times import instant
from schedule_app.channels.base import Button
from schedule_app.channels.sender import all_senders
from schedule_app.models import Channel, Delivery, ScheduleItem
from schedule_app.planning.spans import Span
from schedule_app.reminders.sending import by_sender
from schedule_app.states import LADDER, Medium
from tasks_app.models import Priority

EMAIL_JOB = "email"


def planning_hours(day: date) -> Span:
    user = current_user()
    return Span(instant(datetime.combine(day, user.day_start)), instant(datetime.combine(day, user.day_end)))


def escalation_after(priority: str, step: int) -> set[Medium]:
    """What to send when `step` (0 is the first send) has gone unanswered. Empty means give up."""
    ladder = LADDER[Priority(priority)]
    return ladder[step] if step < len(ladder) else set()


def created_buttons(item: ScheduleItem, alternative: datetime | None = None) -> list[Button]:
    return correction_buttons(item.priority, alternative)


def by_email(bundle: Sequence[Delivery]) -> None:
    by_sender(all_senders()[Channel.EMAIL], bundle)


def register_contact_jobs() -> None:
    import_module("schedule_app.jobs")
