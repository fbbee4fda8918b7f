"""Prompt sections on open tasks, and on changes that were just undone."""

from datetime import datetime, timedelta

from django.db.models import QuerySet, prefetch_related_objects
from django.utils import timezone

from agent_app.context.registry import section
from agent_app.context.schedule import MOST_LINES, TITLE_CHARS
from agent_app.models import Receipt
from amaya_site.prepared import prepared
from amaya_site.text import one_line, shorten
from amaya_site.times import When
from schedule_app.channels.markup import plain_text
from tasks_app.models import DETAIL_COLUMNS, Priority, Task, TaskKind
from tasks_app.occurrences import Occurrence, next_occurrences
from tasks_app.outcomes import overdue_occurrences
from tasks_app.selectors import open_tasks

_VERBS = {TaskKind.EVENT: "at", TaskKind.DUE: "due", TaskKind.REMINDER: "reminds"}
_RECENT = timedelta(hours=1)
_RECEIPTS_SEARCHED = 10


@section("Open tasks, by priority (default medium)", order=40)
def most_urgent(now: datetime) -> list[str]:
    tasks = _most_urgent_tasks(now)
    prefetch_related_objects([task for task in tasks if task.blocked_by_task_id], "blocked_by_task")
    upcoming = next_occurrences(tasks, now=now)
    overdue = overdue_occurrences(tasks, now=now)
    lines = [_line(task, upcoming.get(task.pk), overdue.get(task.pk, [])) for task in tasks[:MOST_LINES]]
    return [*lines, "(more in list_tasks)"] if len(tasks) > MOST_LINES else lines


@prepared
def _most_urgent_tasks(now: datetime) -> QuerySet[Task]:
    return open_tasks(now=now).defer(*DETAIL_COLUMNS)[: MOST_LINES + 1]


def _when(when: When) -> str:
    return f"{timezone.localtime(when):%Y-%m-%d %H:%M}" if isinstance(when, datetime) else when.isoformat()


def _line(task: Task, upcoming: Occurrence | None, overdue: list[Occurrence]) -> str:
    facts = [] if task.priority == Priority.MEDIUM else [task.priority]
    if task.is_series and overdue:
        facts.append(f"overdue: {', '.join(_when(one.at) for one in overdue[:3])}")
    if when := upcoming.at if upcoming else task.anchor:
        facts.append(f"{'repeats, next' if upcoming else _VERBS[task.kind]} {_when(when)}")
    if overdue and not task.is_series:
        facts.append("overdue")
    if task.blocked_by_task and task.blocked_by_task.is_open:
        facts.append("blocked")
    return f"- {shorten(task.title, TITLE_CHARS)} ({', '.join([*facts, f'task_id={task.pk}'])})"


@section("Taken back with Undo, so no longer so", order=12)
def undone(now: datetime) -> list[str]:
    """A tap on Undo leaves no trace in the history, where the tool's result still says that all went well."""
    latest = _latest_receipts()
    return [f"- {shorten(one_line(plain_text(html)), 100)}" for html, at in latest if at and now - at < _RECENT]


@prepared
def _latest_receipts() -> QuerySet[Receipt, tuple[str, datetime | None]]:
    return Receipt.objects.order_by("-pk").values_list("html", "undone_at_utc")[:_RECEIPTS_SEARCHED]
