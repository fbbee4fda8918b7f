"""Brings to a task what changed between two copies of its resource. The rest stays as the user has it."""

from datetime import datetime, timedelta

from agent_app.transfer.changed_occurrences import records_by_key
from agent_app.transfer.changes import changed_fields, changed_parts, part_digests
from agent_app.transfer.entries import Entry
from agent_app.transfer.merging import occurrence_merge, occurrences_merged, status_merge
from agent_app.transfer.occurrence_records import Record
from agent_app.transfer.report import Report
from agent_app.transfer.sync.calendars import SOURCE
from tasks_app import services
from tasks_app.models import Outcome, Task, TaskList, TaskStatus
from tasks_app.services import TaskFields


def task_from(entry: Entry, *, task_list: TaskList, parent: Task | None, has_twin: bool, now: datetime) -> Task:
    """With `has_twin`, the task of an entry in another calendar already bears its UID."""
    fields = entry.fields.copy()
    fields["parent_task"], fields["task_list"] = parent, task_list
    fields["external_source"], fields["external_key"] = SOURCE, "" if has_twin else entry.key
    task = services.task_create(now=now, **fields)
    _apply_occurrences(task, None, entry, now)
    status_merge(task=task, entry=entry, now=now)
    return task


def apply_changes(
    task: Task, old: Entry | None, new: Entry, *, parent: Task | None, ignored: set[str], now: datetime
) -> None:
    changed = changed_parts(new, before=part_digests(old) if old else {}) - ignored
    if old and _times(old) == _times(new):  # Only an occurrence has moved, which must not undo the user's new hour.
        changed.discard("times")
    fields = changed_fields(new, task, changed)
    if old and task.is_series:
        _keep_its_nature(task, fields, new)
    if new.parent_key != (old.parent_key if old else ""):
        fields["parent_task"] = parent
    if "reminders" in fields and not task.external_source:  # Or an alarm that has since passed would be refused.
        fields["external_source"] = SOURCE
    if fields:
        task = services.task_update(task=task, now=now, **fields)
    _apply_occurrences(task, old, new, now)
    if "status" in changed:
        status_merge(task=task, entry=new, now=now, was_done=bool(old and old.status == TaskStatus.DONE))


def _keep_its_nature(task: Task, fields: TaskFields, entry: Entry) -> None:
    """iCalendar cannot say that a series follows its user's zone, or that its alarms are doses with no deadline."""
    if not task.is_zone_pinned and fields.get("pinned_zone") == task.timezone:
        fields["pinned_zone"] = ""
    turn, alarms = entry.fields["due"], entry.fields["reminders"]
    if task.is_reminder_only and isinstance(turn, datetime) and fields.keys() & {"due", "reminders"}:
        doses = [turn - one if isinstance(one, timedelta) else one for one in alarms]
        fields["start"], fields["due"], fields["reminders"] = None, None, doses or [turn]
        fields["recurrence_rule"] = entry.fields["recurrence_rule"]  # A count runs from the first of them.


def _times(entry: Entry) -> str:
    return part_digests(Entry(entry.key, entry.where, entry.fields))["times"]


def _apply_occurrences(task: Task, old: Entry | None, new: Entry, now: datetime) -> None:
    before, wanted = (records_by_key(one, task, now=now, report=Report("")) if one else {} for one in (old, new))
    for key in sorted(wanted.keys() | before.keys()):
        was, said = (records.get(key, Record(key=key)) for records in (before, wanted))
        is_unticked = (was.status, said.status) == (TaskStatus.DONE, TaskStatus.TODO) and key in wanted
        is_moved = said.status == TaskStatus.TODO and said.placed_at != was.placed_at
        row = task.exceptions.filter(key=key).first() if is_unticked or is_moved else None
        status = row.status if row else None
        if (is_unticked and status == TaskStatus.DONE) or (is_moved and status == TaskStatus.CANCELLED):
            services.occurrence_set_outcome(task=task, key=key, outcome=Outcome.OPEN, now=now)
        if was != said:
            occurrence_merge(task=task, old=was, new=said, now=now)
    if wanted != before:
        occurrences_merged(task=task, now=now)
