"""Tools for reminders and the agenda."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Annotated, Literal

from django.utils import timezone
from pydantic import BeforeValidator, Field

from agent_app.actions import reminders
from agent_app.actions.task_warnings import warnings_about_reminder
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day, Instant, PriorityName, doc, lowercase
from agent_app.toolkit.registry import DETAILS, tool
from amaya_site.errors import InvalidInput
from schedule_app.agenda import AgendaEntry, agenda_of_days
from schedule_app.models import ScheduleItem
from schedule_app.planning.messages import BLOCK, is_block
from schedule_app.reminders.selectors import reminder_get

MOST_ENTRIES_FOR_MODEL = 100

Minutes = Annotated[float, Field(gt=0, le=1e8)]
ChannelName = Annotated[Literal["telegram", "email"], BeforeValidator(lowercase)]


@dataclass(frozen=True)
class Reminder:
    schedule_item_id: str
    title: str
    at: datetime
    priority: str
    status: str
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, item: ScheduleItem) -> "Reminder":
        warnings = warnings_about_reminder(item)
        return cls(item.pk, item.title, item.due_at, item.priority, item.acknowledgment_status, warnings)


@dataclass(frozen=True)
class Agenda:
    items: list[AgendaEntry]
    total: int
    truncated: bool = False  # Not everything is listed: ask for fewer days.


@tool(writes=True, rare=("in_minutes", "reminder_prompt", "channel"))
def add_schedule_item(
    action: Action,
    title: Annotated[str, doc("What to do, in the user's words, without the time")],
    at: Instant | None = None,
    in_minutes: Minutes | None = None,
    priority: Annotated[PriorityName | None, doc("Omit unless stated or vital. high repeats until answered")] = None,
    reminder_prompt: Annotated[str, doc("Context for wording it")] = "",
    channel: ChannelName | None = None,
) -> Reminder:
    """Set a one-off reminder. If it repeats, use create_task."""
    due = _when(action, at, in_minutes)
    if due is None:
        raise InvalidInput("A reminder needs a time: give `when`, `at` or `in_minutes`.")
    item = reminders.create(
        action, title=title, at=due, priority=priority, reminder_prompt=reminder_prompt, channel=channel or "telegram"
    )
    return Reminder.of(item)


@tool(writes=True, rare=("in_minutes", "reminder_prompt", "channel"))
def update_schedule_item(
    action: Action,
    schedule_item_id: str,
    title: str | None = None,
    at: Instant | None = None,
    in_minutes: Minutes | None = None,
    priority: PriorityName | None = None,
    reminder_prompt: str | None = None,
    channel: ChannelName | None = None,
) -> Reminder:
    """Change or move a reminder, even a fired one."""
    item, due = reminder_get(schedule_item_id), _when(action, at, in_minutes)
    given = {"title": title, "priority": priority, "reminder_prompt": reminder_prompt, "channel": channel}
    changes = {name: value for name, value in given.items() if value is not None}
    if not changes and due is None:
        raise InvalidInput("Say what to change: title, at, in_minutes, priority, reminder_prompt or channel.")
    return Reminder.of(reminders.update(action, item, at=due, **changes))


@tool(writes=True)
def cancel_schedule_item(action: Action, schedule_item_id: str) -> Reminder:
    """Cancel a reminder. Of a series, only that one time."""
    item = reminder_get(schedule_item_id)
    reminders.cancel(action, item)
    return Reminder.of(item)


@tool(writes=True, rare=("at", "in_minutes"))
def snooze_reminder(
    action: Action, schedule_item_id: str, at: Instant | None = None, in_minutes: Minutes | None = None
) -> Reminder:
    """Have a fired reminder come back (default 10 minutes). A series is not moved."""
    item = reminder_get(schedule_item_id)
    return Reminder.of(reminders.snooze(action, item, until=_when(action, at, in_minutes)))


@tool(writes=True)
def acknowledge_reminder(action: Action, schedule_item_id: str) -> Reminder:
    """The user has done a plain reminder, or seen a task's. To finish a task, mark_task_done."""
    item = reminder_get(schedule_item_id)
    reminders.acknowledge(action, item)
    return Reminder.of(item)


@tool(group=DETAILS)
def list_today_schedule(action: Action) -> Agenda:
    """Today's events, deadlines and reminders."""
    return get_upcoming_schedule(action, days=1)


@tool(rare=("start",))
def get_upcoming_schedule(
    action: Action, days: Annotated[int, Field(ge=1, le=3660)] = 7, start: Day | None = None
) -> Agenda:
    """Events, deadlines and reminders for `days` days, by default from today."""
    found = agenda_of_days(start=start or timezone.localdate(action.now), days=days)
    entries = found.entries[:MOST_ENTRIES_FOR_MODEL] if action.by_model else found.entries
    entries = [replace(entry, kind=BLOCK) if is_block(entry) else entry for entry in entries]
    return Agenda(entries, len(found.entries), truncated=found.is_truncated or len(entries) < len(found.entries))


def _when(action: Action, at: datetime | None, in_minutes: float | None) -> datetime | None:
    if at and in_minutes:
        raise InvalidInput("Give either `at` or `in_minutes`, not both.")
    return action.now + timedelta(minutes=in_minutes) if in_minutes else at
