"""Tools for one occurrence of a repeating task."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Self

from django.utils.translation import gettext as _

from agent_app.action import Action
from agent_app.ring_text import ring_line
from agent_app.task_receipts import headline, issue_change, next_line, occurrence_text, warning_lines
from agent_app.task_warnings import warnings_about_occurrence
from agent_app.tools.arguments import Moment, doc
from agent_app.tools.registry import Group, tool
from amaya_site.errors import Conflict
from amaya_site.text import when_text
from tasks_app import services
from tasks_app.models import Task
from tasks_app.occurrences import Occurrence, occurrence_find, occurrence_get
from tasks_app.selectors import task_get
from tasks_app.times import When, instant, wall_clock

OCCURRENCES = Group("occurrences", "skip, move or restore one occurrence of a repeating task; correct an outcome")

Which = Annotated[Moment, doc("Its date, or its time if there are several that day")]


@dataclass(frozen=True)
class OneOccurrence:
    task_id: str
    title: str
    at: When
    end_at: When | None
    status: str
    warnings: Sequence[str]

    @classmethod
    def of(cls, occurrence: Occurrence, warnings: Sequence[str] = ()) -> Self:
        return cls(occurrence.task.pk, occurrence.title, occurrence.at, occurrence.end, occurrence.status, warnings)


@tool(writes=True, group=OCCURRENCES)
def skip_occurrence(action: Action, task_id: str, occurrence: Which) -> OneOccurrence:
    """Leave out one occurrence. The series goes on."""
    task = task_get(task_id)
    return OneOccurrence.of(skip(action, task, occurrence_find(task, occurrence).key))


def skip(action: Action, task: Task, key: str) -> Occurrence:
    """Skips one occurrence, and issues the receipt."""
    with services.recording() as change:
        skipped = services.occurrence_skip(task=task, key=key, now=action.now)
    issue_skipped(action, skipped, change)
    return skipped


def issue_skipped(action: Action, skipped: Occurrence, change: services.Change) -> None:
    task = skipped.task
    follows = next_line(task, action.now) if task.is_series else ring_line(task, action.now)
    text = headline(_("⏭ Skipped once:"), skipped.title, occurrence_text(skipped), follows)
    issue_change(action, text, change, subject_id=task.pk)


@tool(writes=True, group=OCCURRENCES)
def move_occurrence(
    action: Action,
    task_id: str,
    occurrence: Which,
    to: Annotated[Moment | None, doc("A bare date keeps the time of day")] = None,
    end_at: Moment | None = None,
    title: str = "",
) -> OneOccurrence:
    """Move or retitle one occurrence, with its reminders. The series stays as it is."""
    task = task_get(task_id)
    before = occurrence_find(task, occurrence)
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
    return OneOccurrence.of(moved, warnings)


@tool(writes=True, group=OCCURRENCES)
def restore_occurrence(action: Action, task_id: str, occurrence: Which) -> OneOccurrence:
    """Put an occurrence that was done, skipped or moved back as the series has it."""
    task = task_get(task_id)
    key = occurrence_find(task, occurrence).key
    with services.recording() as change:
        services.occurrence_restore(task=task, key=key, now=action.now)
    if not (restored := occurrence_get(task_get(task_id), key)):
        raise Conflict(_("“%(title)s” no longer has that occurrence.") % {"title": task.title})
    outcome = [] if restored.is_open else [str(restored.outcome.label)]
    text = headline(
        _("🔁 Back as usual:"), restored.title, occurrence_text(restored), *outcome, ring_line(task, action.now)
    )
    issue_change(action, text, change, subject_id=task.pk)
    return OneOccurrence.of(restored)
