"""Where both sides changed one field, the server's value stands, and Amaya's is given to the user in full."""

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from agent_app.actions.task_receipts import repeat_text
from agent_app.transfer.sync.resources import OCCURRENCE
from amaya_site.text import when_text
from amaya_site.times import from_key, placed
from tasks_app.models import Task, TaskStatus


def conflict_lines(mine: Task, parts: set[str]) -> list[str]:
    """`mine` is the task as it was before the server's changes."""
    if "times" in parts:  # Its alarms went with them.
        parts = parts | {"alarms"} if mine.reminders.all() and not mine.is_reminder_only else parts - {"alarms"}
    values = dict.fromkeys(filter(None, (_value(mine, part) for part in sorted(parts))))
    opening = _("“%(title)s” was changed both here and on the server. I took the server's version. Here it had:")
    return [opening % {"title": mine.title}, *values] if values else []


def key_text(task: Task, key: str) -> str:
    return when_text(placed(from_key(key), task.zone))


def _part_of(task: Task, key: str) -> str:
    return OCCURRENCE + placed(from_key(key), task.zone).isoformat()


def _occurrence_value(task: Task, part: str) -> str:
    row = next((row for row in task.exceptions.all() if row.key and _part_of(task, row.key) == part), None)
    if row and row.status == TaskStatus.CANCELLED:
        return _("%(when)s, skipped") % {"when": key_text(task, row.key)}
    if row and (row.moved_to or row.title):
        return f"{key_text(task, row.key)} → {key_text(task, row.moved_to or row.key)} {row.title}".strip()
    return ""


def _value(task: Task, part: str) -> str:
    if part.startswith(OCCURRENCE):
        return _occurrence_value(task, part)
    times = [when_text(when) for when in (task.start, task.end, task.due) if when]
    reminders = [when_text(one.at_utc) for one in task.reminders.all()]
    values = {
        "title": (_("title"), task.title),
        "notes": (_("notes"), task.content),
        "priority": (_("priority"), task.get_priority_display()),
        "status": (_("status"), task.get_status_display()),
        "parent": (_("parent task"), task.parent_task.title if task.parent_task else ""),
        "times": (_("planned for"), " · ".join(filter(None, (*(times or reminders), repeat_text(task))))),
        "alarms": (_("reminders"), " · ".join(reminders)),
    }
    return f"{capfirst(values[part][0])}: {values[part][1] or '—'}" if part in values else ""
