"""Prompt sections on reminders, misses and today's schedule."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from agent_app.context.registry import section
from amaya_site.prepared import prepared
from amaya_site.text import clock_text, shorten
from amaya_site.times import instant
from schedule_app.agenda import AgendaEntry, agenda_of_days
from schedule_app.history import Entry, recent_misses
from schedule_app.models import ScheduleItem
from schedule_app.planning.messages import BLOCK, entry_time, is_block
from schedule_app.reminders.selectors import reminders_awaiting_answer, reminders_in_trouble, reminders_open
from schedule_app.states import Status
from tasks_app.models import TaskKind, TaskStatus

MOST_LINES = 30
MOST_MISSES = 10
TITLE_CHARS = 80
_DEFAULTS = (TaskKind.REMINDER, Status.PENDING, TaskStatus.TODO)  # Today's lines leave them out.
_COLUMNS = ("title", "priority", "task", "reminder_time_utc", "snoozed_until_utc", "origin", "end_at_utc")


@section("Reminders that fired and await an answer", order=10)
def unanswered(now: datetime) -> list[str]:
    return [_reminder_line(item) for item in _awaiting_answer()]


@section("Reminders that could not be delivered", order=11)
def undelivered(now: datetime) -> list[str]:
    return [_reminder_line(item) for item in _in_trouble()]


@section("Missed, and not yet answered", order=12)
def missed(now: datetime) -> list[str]:
    return [_miss_line(entry) for entry in recent_misses(now, most=MOST_MISSES)[:MOST_MISSES]]


@section("Today's schedule (default: open reminder)", order=20)
def today(now: datetime) -> list[str]:
    entries = agenda_of_days(start=timezone.localdate(now), days=1, answered_too=True, most_repeats=100).entries
    ahead_first = sorted(entries, key=lambda entry: isinstance(entry.at, datetime) and entry.at < now)
    return [_agenda_line(entry) for entry in ahead_first] or ["(nothing)"]


@section("Later reminders", order=30)
def later(now: datetime) -> list[str]:
    tomorrow = instant(timezone.localdate(now) + timedelta(days=1))
    return [_reminder_line(item) for item in _open_from(tomorrow)]


@prepared
def _awaiting_answer() -> QuerySet[ScheduleItem]:
    return reminders_awaiting_answer().only(*_COLUMNS)[:MOST_LINES]


@prepared
def _in_trouble() -> QuerySet[ScheduleItem]:
    return reminders_in_trouble().only(*_COLUMNS)[:MOST_LINES]


@prepared
def _open_from(since: datetime) -> QuerySet[ScheduleItem]:
    return reminders_open().filter(next_action_at_utc__gte=since).only(*_COLUMNS)[:MOST_LINES]


def _reminder_line(item: ScheduleItem) -> str:
    when = f"{timezone.localtime(item.due_at):%Y-%m-%d %H:%M}"
    of_task = f", task_id={item.task_id}" if item.task_id else ""
    kind = f"{BLOCK} until {clock_text(item.end_at_utc)}" if item.is_block and item.end_at_utc else item.priority
    return f"- {when} {shorten(item.title, TITLE_CHARS)} ({kind}, schedule_item_id={item.pk}{of_task})"


def _agenda_line(entry: AgendaEntry) -> str:
    when = clock_text(entry.at) if isinstance(entry.at, datetime) else "all day"
    when, kind = (entry_time(entry), BLOCK) if is_block(entry) else (when, entry.kind)
    facts = [fact for fact in (kind, entry.status, _ids(entry)) if fact not in _DEFAULTS]
    return f"- {when} {shorten(entry.title, TITLE_CHARS)} ({', '.join(facts)})"


def _miss_line(entry: Entry) -> str:
    when = f"{timezone.localtime(entry.at):%Y-%m-%d %H:%M}" if isinstance(entry.at, datetime) else entry.at
    return f"- {when} {shorten(entry.title, TITLE_CHARS)} ({_ids(entry)})"


def _ids(entry: AgendaEntry | Entry) -> str:
    ids = {"schedule_item_id": entry.schedule_item_id, "task_id": entry.task_id}
    return ", ".join(f"{name}={value}" for name, value in ids.items() if value)
