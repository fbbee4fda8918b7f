"""Open tasks, each with a Done button."""

from datetime import datetime, timedelta

from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _

from agent_app.actions.task_receipts import link_facts, occurrence_text
from agent_app.conversation.listings.paging import paginate
from amaya_site.text import shorten, when_text
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from tasks_app.models import URGENCY, Priority, Task, TaskList
from tasks_app.occurrences import Occurrence
from tasks_app.outcomes import overdue_occurrences, owed_occurrence
from tasks_app.selectors import matching, open_tasks, overdue_tasks

_SOON = timedelta(days=7)


def tasks_listing(page_number: str, now: datetime, *, task_list: TaskList | None = None, words: str = "") -> Outgoing:
    """A listing that is narrowed to some words has one page, and its buttons lead back to all tasks."""
    tasks = open_tasks(now=now).filter(task_list=task_list) if task_list else open_tasks(now=now)
    tasks = _pressing_first(matching(tasks, words) if words else tasks, now)
    page, arrows = paginate(tasks, page_number, button=f"list:{task_list.pk}" if task_list else "tasks")
    if not page and (task_list or words):
        name = task_list.label if task_list else shorten(words, 40)
        return Outgoing.plain(_("Nothing is open under “%(name)s”.") % {"name": name})
    if not page:
        return Outgoing.plain(_("No tasks are open. /add puts one in the Inbox."))
    lines, rows = [bold(_("Open tasks: %(count)d") % {"count": page.paginator.count})], []
    if task_list:
        lines[0] += escape(f" · {task_list.label}")
    for number, task in enumerate(page, page.start_index()):
        occurrence = owed_occurrence(task, now=now)
        mark = "❗" if task.priority == Priority.HIGH else ""
        lines.append(f"{number}. {mark}{bold(shorten(task.title, 150))}")
        if facts := _facts(task, occurrence, now):
            lines.append(f"    {escape(' · '.join(facts))}")
        key = occurrence.key.replace(":", ".") if occurrence else ""  # Colons part a button's arguments.
        label = _("☑️ Done %(number)d. %(title)s") % {"number": number, "title": shorten(task.title, 20)}
        rows.append([Button(label, f"{'tick' if task_list else 'task_done'}:{task.pk}:{key}:{page.number}")])
    return Outgoing("\n".join(lines), rows if words else [*rows, arrows])


def _pressing_first(tasks: QuerySet[Task], now: datetime) -> QuerySet[Task]:
    """What is overdue, then what comes within a week in order of time, then the rest by urgency."""
    is_overdue = Q(pk__in=overdue_tasks(now=now).values("pk"))
    is_soon = Q(series_start="", at__lt=now + _SOON)
    return tasks.alias(
        at=Coalesce("due_at_utc", "start_at_utc", "reminder_time_utc"),
        band=Case(When(is_overdue, then=0), When(is_soon, then=1), default=2),
    ).order_by("band", Case(When(is_soon, then="at")), *URGENCY)


def _facts(task: Task, occurrence: Occurrence | None, now: datetime) -> list[str]:
    if task.is_as_needed:  # Its time is only the earliest allowed, and would read as a dose that is due.
        return [_("as needed"), *link_facts(task)]
    facts = [("🔁 " if task.is_series else "") + occurrence_text(occurrence)] if occurrence else []
    if overdue := overdue_occurrences([task], now=now).get(task.pk):
        is_shown = occurrence is not None and overdue[0].key == occurrence.key
        facts.append(_("overdue") if is_shown else _("Still overdue: %(when)s") % {"when": when_text(overdue[0].at)})
    elif occurrence and not occurrence.is_open:
        facts.append(str(occurrence.outcome.label))
    return [*facts, *link_facts(task)]
