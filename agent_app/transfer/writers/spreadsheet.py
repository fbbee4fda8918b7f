"""CSV with a row for each task, and for each reminder that has no task."""

import csv
import io
import re
from datetime import date, datetime

from django.utils import timezone

from agent_app.transfer.entries import digest
from agent_app.transfer.exact_times import Timing
from agent_app.transfer.occurrence_records import records_of
from agent_app.transfer.routine_fields import routine_text
from amaya_site.accounts.scope import current_user
from amaya_site.times import When, from_key, instant, placed
from schedule_app.models import ScheduleItem
from schedule_app.states import Status
from tasks_app.models import Task
from tasks_app.services import TaskFields

COLUMNS = (
    *("id", "title", "kind", "status", "priority", "list", "group", "start_at", "end_at", "due_at", "remind_at"),
    *("recurrence_rule", "timezone", "estimated_minutes", "parent_id", "created_at", "completed_at", "content"),
    *("recurrence_end", "extra_dates", "default_reminder", "reminder_prompt", "timing", "occurrences", "busy"),
    "routine",
)
# A spreadsheet looks past leading spaces for a formula sign, and some accept the full-width ones.
# Text that starts with an apostrophe and a sign is guarded too, so that reading takes off only what writing put on.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def write_csv() -> bytes:
    tasks = Task.objects.select_related("task_list", "task_group", "stock", "habit").order_by("pk")
    tasks = tasks.prefetch_related("reminders", "exceptions")
    # A task that was deleted or undone leaves its called-off rings behind. An import would record them as skipped.
    items = ScheduleItem.objects.filter(task=None).exclude(acknowledgment_status=Status.CANCELLED, source_key__gt="")
    rows = [*map(_task_row, tasks), *map(_reminder_row, items.order_by("pk"))]
    text = io.StringIO()
    # Every cell is quoted, or a spreadsheet that splits at semicolons would find a formula in the middle of one.
    writer = csv.DictWriter(text, COLUMNS, quoting=csv.QUOTE_ALL)
    csv.writer(text).writerow(COLUMNS)
    writer.writerows({column: guarded(cell) for column, cell in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Chinese.


def row_checksum(fields: TaskFields) -> str:
    """Of what a row's cells mean, since a spreadsheet may spell them another way, or drop the seconds."""
    zone = current_user().zone
    times = [fields["start"], fields["end"], fields["due"], fields.get("recurrence_end")]
    times += [one for one in (*fields["reminders"], *fields["extra_dates"]) if isinstance(one, date)]
    minutes = [f"{instant(one, zone):%F %R}" if isinstance(one, datetime) else str(one) for one in times]
    return digest(minutes, fields["is_fixed_time_event"], fields["recurrence_rule"], fields["pinned_zone"])


def _task_row(task: Task) -> dict[str, str]:
    reminders = [reminder.at_utc for reminder in task.reminders.all()]
    extra_dates = [placed(from_key(key), task.zone) for key in task.extra_dates]
    pinned_zone = task.timezone if task.is_zone_pinned else ""
    checksum = row_checksum(
        {
            "start": task.start,
            "end": task.end,
            "due": task.due,
            "is_fixed_time_event": task.is_fixed_time_event,
            "reminders": reminders,
            "recurrence_rule": task.recurrence_rule,
            "recurrence_end": task.recurrence_end_at_utc,
            "extra_dates": extra_dates,
            "pinned_zone": pinned_zone,
        }
    )
    return {
        "id": task.pk,
        "title": task.title,
        "kind": task.kind,
        "status": task.status,
        "priority": task.priority,
        "list": task.task_list.name,
        "group": task.task_group.name if task.task_group else "",
        "start_at": _time(task.start),
        "end_at": _time(task.end),
        "due_at": _time(task.due),
        "remind_at": "\n".join(map(_time, reminders)),
        "recurrence_rule": task.recurrence_rule,
        "timezone": pinned_zone,
        "estimated_minutes": str(task.estimated_duration_minutes or ""),
        "parent_id": task.parent_task_id or "",
        "created_at": _time(task.created_at_utc),
        "completed_at": _time(task.completed_at_utc),
        "content": task.content,
        "recurrence_end": _time(task.recurrence_end_at_utc),
        "extra_dates": "\n".join(map(_time, extra_dates)),
        "default_reminder": "yes" if task.has_default_reminder else "no",
        "busy": "yes" if task.busy else "",
        "reminder_prompt": task.reminder_prompt,
        "timing": Timing.of(task, checksum=checksum).text() if task.is_series else "",
        "routine": routine_text(task),
        "occurrences": "\n".join(record.text() for record in records_of(task)),
    }


def _reminder_row(item: ScheduleItem) -> dict[str, str]:
    return {
        "id": item.pk,
        "title": item.title,
        "kind": "reminder",
        "status": item.acknowledgment_status,
        "priority": item.priority,
        "remind_at": _time(item.due_at),
        "created_at": _time(item.created_at_utc),
        "content": item.reminder_prompt,
    }


def _time(when: When | None) -> str:
    if isinstance(when, datetime):
        return timezone.localtime(when).isoformat(timespec="seconds")
    return when.isoformat() if when else ""
