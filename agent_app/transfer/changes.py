"""Tells what a source has changed since the last import, so that the rest stays as the user has it."""

from collections.abc import Mapping
from datetime import timedelta
from typing import cast

from agent_app.transfer.entries import Entry, digest
from tasks_app.models import Task
from tasks_app.services import TaskFields

# These only make sense together, so a change to one brings them all.
_TIMES = (
    *("start", "end", "due", "is_fixed_time_event"),
    *("recurrence_rule", "recurrence_end", "extra_dates", "pinned_zone"),
)


def part_digests(entry: Entry) -> dict[str, str]:
    """One for each part of an entry that can change by itself."""
    fields: Mapping[str, object] = entry.fields
    parts = {name: value for name, value in fields.items() if name not in _TIMES}
    # A moved occurrence is named by the source's time for it, so it needs the series to be at that time too.
    moved = [one.planned for one in entry.deviations if one.to]
    parts["times"] = [entry.dates_as_written or [fields.get(name) for name in _TIMES], moved]
    parts["place"] = [entry.list_name, entry.group_name, entry.parent_key]
    parts["status"] = str(entry.status)
    parts.update(entry.tracking)
    return {name: digest(value) for name, value in parts.items()}


def changed_parts(entry: Entry, *, before: Mapping[str, str]) -> set[str]:
    parts = part_digests(entry)
    no_longer_busy = {"busy"} & before.keys() - parts.keys()  # An entry names it only while it holds.
    return {name for name, value in parts.items() if before.get(name) != value} | no_longer_busy


def changed_fields(entry: Entry, task: Task, parts: set[str]) -> TaskFields:
    names = set(parts)
    if "times" in parts:
        names.update(_TIMES)
        if not _has_own_notice(entry, task):
            names.add("reminders")
    fields = {name: value for name, value in entry.fields.items() if name in names}
    return cast(TaskFields, {"busy": False} | fields if "busy" in names else fields)


def _has_own_notice(entry: Entry, task: Task) -> bool:
    """Whether the user has chosen other reminders than the source's. They then move with the task."""
    at_source = entry.fields["reminders"]
    if not all(isinstance(one, timedelta) for one in at_source):
        return False
    return set(at_source) != {reminder.lead for reminder in task.reminders.all()}
