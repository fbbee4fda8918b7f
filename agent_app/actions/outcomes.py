"""Correcting what became of an occurrence or a plain reminder, with its receipt and Undo."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from agent_app.actions import habits
from agent_app.actions.receipts import changed_since, receipt_issue, undo_step
from agent_app.actions.reminder_receipts import reminder_line, ring_line
from agent_app.actions.task_receipts import headline, issue_change
from agent_app.toolkit.action import Action
from amaya_site.text import when_text
from schedule_app.history import Entry, entry_of, entry_of_record, entry_of_reminder
from schedule_app.models import ScheduleItem
from schedule_app.reminders.selectors import reminder_get
from schedule_app.reminders.services import reminder_set_outcome
from tasks_app import services
from tasks_app.habits import habit_of
from tasks_app.models import Outcome, Task
from tasks_app.occurrences import occurrence_get
from tasks_app.selectors import task_get


def correct_occurrence(
    action: Action, task: Task, key: str, outcome: Outcome, *, done_at: datetime | None = None
) -> Entry:
    if key and not task.is_series and (habit := habit_of(task)):
        return habits.correct(action, habit, key, outcome, done_at=done_at)
    with services.recording() as change:
        services.occurrence_set_outcome(task=task, key=key, outcome=outcome, now=action.now, done_at=done_at)
    task = task_get(task.pk)
    if found := occurrence_get(task, key):
        entry = entry_of(found)
    elif key and (row := task.exceptions.filter(key=key).first()):
        entry = entry_of_record(row, task)
    else:
        entry = Entry(task.pk, task.title, action.now, outcome, done_at=task.completed_at_utc)
    issue_change(action, _corrected_text(entry, ring_line(task, action.now)), change, subject_id=task.pk)
    return entry


def correct_reminder(action: Action, item: ScheduleItem, outcome: Outcome) -> Entry:
    before = entry_of_reminder(item, action.now).outcome
    reminder_set_outcome(item=item, outcome=outcome, now=action.now)
    entry = entry_of_reminder(item, action.now)
    follows = (
        f"🔔 {when_text(max(item.due_at, action.now))}" if outcome == Outcome.OPEN else _("No reminder will be sent.")
    )
    data = {"id": item.pk, "before": before.value, "after": entry.outcome.value}
    receipt_issue(action, _corrected_text(entry, follows), undo=restore_outcome, undo_data=data, subject_id=item.pk)
    return entry


@undo_step
def restore_outcome(data: dict[str, Any], now: datetime) -> str:
    item = reminder_get(data["id"])
    if entry_of_reminder(item, now).outcome != data["after"]:
        raise changed_since(item.title)
    reminder_set_outcome(item=item, outcome=data["before"], now=now)
    return reminder_line(reminder_get(item.pk), now)


def _corrected_text(entry: Entry, follows: str) -> str:
    return headline(_("📝 Recorded:"), entry.title, f"{when_text(entry.at)} · {entry.outcome.label}", follows)
