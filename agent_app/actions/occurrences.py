"""Skipping, moving and restoring one occurrence, each with its receipt and Undo."""

from datetime import datetime

from django.utils.translation import gettext as _

from agent_app.actions.reminder_receipts import ring_line
from agent_app.actions.task_receipts import (
    headline,
    issue_change,
    next_line,
    occurrence_text,
    overdue_line,
    warning_lines,
)
from agent_app.actions.task_warnings import warnings_about_occurrence
from agent_app.toolkit.action import Action
from amaya_site.errors import Conflict
from amaya_site.text import when_text
from amaya_site.times import When, instant, wall_clock
from tasks_app import services
from tasks_app.models import Task
from tasks_app.occurrences import Occurrence, occurrence_get
from tasks_app.selectors import task_get


def skip(action: Action, task: Task, key: str) -> Occurrence:
    """Skips one occurrence, and issues the receipt."""
    with services.recording() as change:
        skipped = services.occurrence_skip(task=task, key=key, now=action.now)
    issue_skipped(action, skipped, change)
    return skipped


def issue_skipped(action: Action, skipped: Occurrence, change: services.Change) -> None:
    task = skipped.task
    follows = next_line(task, action.now) if task.is_series else ring_line(task, action.now)
    owed = overdue_line(task, action.now)
    text = headline(_("⏭ Skipped once:"), skipped.title, occurrence_text(skipped), owed, follows)
    issue_change(action, text, change, subject_id=task.pk)


def move(
    action: Action, before: Occurrence, *, to: When | None, end_at: When | None = None, title: str = ""
) -> tuple[Occurrence, list[str]]:
    """A bare date keeps the time of day. Returns the occurrence as it now is, and what the user was warned of."""
    task = before.task
    if to and isinstance(before.at, datetime) and not isinstance(to, datetime):
        to = instant(datetime.combine(to, wall_clock(before.at, task.zone).time()), task.zone)
    with services.recording() as change:
        moved = services.occurrence_move(
            task=task,
            key=before.key,
            to=to or before.at,
            end=end_at or (None if to else before.end),
            title=title,
            now=action.now,
        )
    was = _("Instead of %(when)s") % {"when": when_text(before.at)} if moved.at != before.at else ""
    warnings = warnings_about_occurrence(moved, action.now)
    text = headline(
        _("➡️ Changed once:"),
        moved.title,
        occurrence_text(moved),
        was,
        ring_line(task, action.now),
        *warning_lines(warnings),
    )
    issue_change(action, text, change, subject_id=task.pk)
    return moved, warnings


def restore(action: Action, task: Task, key: str) -> Occurrence:
    with services.recording() as change:
        services.occurrence_restore(task=task, key=key, now=action.now)
    if not (restored := occurrence_get(task_get(task.pk), key)):
        raise Conflict(_("“%(title)s” no longer has that occurrence.") % {"title": task.title})
    outcome = [] if restored.is_open else [str(restored.outcome.label)]
    text = headline(
        _("🔁 Back as usual:"), restored.title, occurrence_text(restored), *outcome, ring_line(task, action.now)
    )
    issue_change(action, text, change, subject_id=task.pk)
    return restored
