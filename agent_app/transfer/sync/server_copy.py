"""The server's copy of a resource, in a task's terms."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from agent_app.transfer.entries import Entry
from agent_app.transfer.readers.ical import read_calendar
from agent_app.transfer.report import Report
from agent_app.transfer.sync.resources import Resource
from tasks_app.models import Task


@dataclass
class Copy:
    path: str
    etag: str
    text: str
    now: datetime
    report: Report = field(default_factory=lambda: Report(""))  # Filled when `entry` is read.
    follows: "Copy | None" = None  # The completed entry whose series this one carries on.

    @cached_property
    def entry(self) -> Entry | None:
        return read_entry(self.text, self.now, self.report)

    @cached_property
    def uid(self) -> str:
        return Resource(self.text, self.now).uid


def read_entry(text: str, now: datetime, report: Report | None = None) -> Entry | None:
    entries = read_calendar(text.replace("\r\n", "\n"), now=now, report=report or Report("")).entries
    return entries[0] if entries else None


def zone_left(task: Task, synced: Entry) -> str:
    """The zone that the synced copy is in, if its series has since followed the user to another."""
    zone = synced.fields.get("pinned_zone") or ""
    return zone if task.is_series and not task.is_zone_pinned and zone != task.timezone else ""


def rezoned(text: str, *, old: str, new: str) -> str:
    """The same wall-clock times in another zone."""
    return text.replace(f";TZID={old}:", f";TZID={new}:")


def read_plainly(text: str, now: datetime, report: Report | None = None) -> Entry | None:
    """As other apps see it. Two copies are compared so, since any edit voids Amaya's own record of the times."""
    return read_entry(text.replace("\nX-AMAYA-TIMING", "\nX-IGNORED"), now, report)
