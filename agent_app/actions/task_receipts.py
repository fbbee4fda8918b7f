"""The receipts of tasks, and their Undo."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.utils.timezone import localdate
from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue, receipt_rewrite, undo_step
from agent_app.actions.reminder_receipts import correction_buttons, ring_line, rings_after_undo
from agent_app.actions.routine_lines import routine_lines
from agent_app.actions.task_warnings import warnings_about
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.text import clock_text, sentences, shorten, when_text
from amaya_site.times import When, from_key
from schedule_app.channels.base import Button
from schedule_app.channels.markup import bold, escape
from schedule_app.contacts.selectors import active_contacts
from schedule_app.rings.selectors import next_ring_times
from tasks_app.models import Priority, Task, TaskKind, TaskStatus
from tasks_app.occurrences import Occurrence, shown_occurrence, upcoming_occurrences
from tasks_app.outcomes import overdue_occurrences
from tasks_app.pauses import is_paused_for_good
from tasks_app.recurrence import describe_rule
from tasks_app.series import dose_leads
from tasks_app.services import Change, change_undo

_MOST_NAMED = 5


def issue_change(
    action: Action, html: str, change: Change, *, subject_id: str = "", buttons: Sequence[Button] = ()
) -> Receipt:
    """A receipt whose Undo takes back everything that `tasks_app.services.recording()` saw."""
    undo, data = restore_tasks if change else None, {"changes": [change]}
    return receipt_issue(action, html, undo=undo, undo_data=data, subject_id=subject_id, buttons=buttons)


def issue_task_created(action: Action, task: Task, change: Change, *, alternative: datetime | None = None) -> None:
    buttons = _created_buttons(task, action.now, alternative)
    issue_change(action, _created_text(task, action.now), change, subject_id=task.pk, buttons=buttons)


def amend_task_created(
    receipt: Receipt, task: Task, change: Change, *, now: datetime, alternative: datetime | None = None
) -> None:
    """A correction made with the receipt's own buttons is part of what its Undo takes back."""
    receipt.store(undo_data={"changes": [*receipt.undo_data["changes"], change]})
    others = [] if alternative else [Button(label, data) for label, data in receipt.buttons if "task_meant" in data]
    receipt_rewrite(receipt, _created_text(task, now), buttons=[*_created_buttons(task, now, alternative), *others])


@undo_step
def restore_tasks(data: dict[str, Any], now: datetime) -> str:
    for change in reversed(data["changes"]):
        change_undo(change=change, now=now)
    return rings_after_undo([step for change in data["changes"] for step in change], now)


def headline(heading: str, title: str, *lines: str) -> str:
    return "\n".join([sentences(escape(heading), bold(title)), *map(escape, filter(None, lines))])


def task_text(heading: str, task: Task, *more: str, now: datetime) -> str:
    """Everything about a task that the user would want to check."""
    occurrence = next(upcoming_occurrences(task, since=now), None) or shown_occurrence(task, now=now)
    return headline(
        heading,
        task.title,
        occurrence_text(occurrence) if occurrence and (task.start or task.due) else "",
        f"🔁 {repeat_text(task)}" if task.is_series else "",
        overdue_line(task, now),
        *routine_lines(task, now),
        ring_line(task, now),
        _contacts_line(task),
        " · ".join(_facts(task)),
        f"📝 {shorten(task.content, 200)}" if task.content else "",
        *warning_lines(warnings_about(task, now)),
        *more,
    )


def overdue_line(task: Task, now: datetime) -> str:
    overdue = overdue_occurrences([task], now=now).get(task.pk) if task.is_series else None
    return _("Still overdue: %(when)s") % {"when": when_text(overdue[0].at)} if overdue else ""


def warning_lines(warnings: Sequence[str]) -> list[str]:
    return [f"⚠️ {warning}" for warning in warnings]


def occurrence_text(occurrence: Occurrence) -> str:
    parts = [_span_text(occurrence.start, occurrence.end)] if occurrence.start else []
    if occurrence.due:
        parts.append(_("Due %(when)s") % {"when": when_text(occurrence.due)})
    return " · ".join(parts) or when_text(occurrence.at)


def repeat_text(task: Task) -> str:
    parts = [describe_rule(task.recurrence_rule, start=from_key(task.series_start))] if task.recurrence_rule else []
    if len(leads := dose_leads(task)) > 1:  # Several times a day, which the rule does not say.
        doses = (one.at_utc for one in task.asked_reminders if one.lead in leads)
        parts.append(" / ".join(sorted({f"{at.astimezone(task.zone):%H:%M}" for at in doses})))
    if task.extra_dates:
        parts.append(_("extra dates: %(count)d") % {"count": len(task.extra_dates)})
    if task.recurrence_end_at_utc:
        parts.append(_("until %(date)s") % {"date": when_text(localdate(task.recurrence_end_at_utc))})
    if task.is_zone_pinned:
        parts.append(task.timezone)
    return " · ".join(parts)


def next_line(task: Task, now: datetime) -> str:
    """For a series: its next occurrence, and when that rings."""
    task = Task.objects.get(pk=task.pk)
    upcoming, rings = next(upcoming_occurrences(task, since=now), None), ring_line(task, now)
    if not upcoming and task.is_open and (task.repeats_after_completion or is_paused_for_good(task)):
        return "\n".join([*routine_lines(task, now), rings])
    if not upcoming:
        return f"{_('That was the last one.')}\n{rings}"
    following = _("Next: %(when)s") % {"when": when_text(upcoming.at)}
    return f"{following} 🔔" if rings == f"🔔 {when_text(upcoming.at)}" else f"{following}\n{rings}"


def link_facts(task: Task) -> list[str]:
    facts = []
    if task.parent_task:
        facts.append(_("part of “%(title)s”") % {"title": shorten(task.parent_task.title, 60)})
    if task.blocked_by_task and task.blocked_by_task.is_open:
        facts.append(_("after “%(title)s”") % {"title": shorten(task.blocked_by_task.title, 60)})
    return facts


def titles_line(label: str, tasks: Sequence[Task]) -> str:
    """Names a few of `tasks` after `label`, or is empty if there are none."""
    named = [shorten(task.title, 60) for task in tasks[:_MOST_NAMED]]
    if len(tasks) > _MOST_NAMED:
        named.append(f"+{len(tasks) - _MOST_NAMED}")
    return sentences(label, " · ".join(named)) if tasks else ""


def _span_text(start: When, end: When | None) -> str:
    if end is None or end == start:
        return when_text(start)
    if isinstance(start, datetime) and isinstance(end, datetime) and localdate(start) == localdate(end):
        return f"{when_text(start)}–{clock_text(end)}"
    return f"{when_text(start)} – {when_text(end)}"


def _contacts_line(task: Task) -> str:
    if not (task.tell_contacts_after_minutes and task.is_open):
        return ""
    return _("📣 If it is not confirmed within %(minutes)d min, snoozed or not, I tell: %(names)s") % {
        "minutes": task.tell_contacts_after_minutes,
        "names": ", ".join(contact.name for contact in active_contacts()) or _("nobody yet"),
    }


def _facts(task: Task) -> list[str]:
    place = task.task_list.label + (f" › {task.task_group.name}" if task.task_group else "")
    facts = [_("Priority: %(priority)s") % {"priority": Priority(task.priority).label}, place]
    if not task.is_open:
        facts.insert(0, str(TaskStatus(task.status).label))
    if task.busy and task.is_fixed_time_event and task.start_date:
        facts.append(_("no work is planned then"))
    if task.estimated_duration_minutes:
        facts.append(_("about %(minutes)d min") % {"minutes": task.estimated_duration_minutes})
    facts += link_facts(task)
    if task.attachments:
        facts.append(f"📎 {len(task.attachments)}")
    return facts


def _created_text(task: Task, now: datetime) -> str:
    if task.kind == TaskKind.EVENT:
        return task_text(_("📅 Event added:"), task, now=now)
    is_reminder = task.kind == TaskKind.REMINDER and task.is_series
    return task_text(_("🔔 Reminder set:") if is_reminder else _("📌 Task added:"), task, now=now)


def _created_buttons(task: Task, now: datetime, alternative: datetime | None) -> list[Button]:
    priority = task.priority if next_ring_times(task, now=now) else None  # It only matters to a task that rings.
    buttons = correction_buttons(priority, alternative, prefix="task_")
    if task.is_medicine or (task.is_series and task.is_reminder_only):
        label = _("Not a medicine") if task.is_medicine else _("💊 It is a medicine")
        buttons.append(Button(label, f"task_medicine:{int(not task.is_medicine)}"))
    return buttons
