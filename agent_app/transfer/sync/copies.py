"""The server's copy of a resource, in a task's terms."""

from dataclasses import dataclass
from datetime import datetime

from agent_app.transfer.entries import Entry
from agent_app.transfer.readers.ical import read_calendar
from agent_app.transfer.report import Report


@dataclass
class Copy:
    path: str
    etag: str
    text: str
    uid: str
    entry: Entry | None
    report: Report
    follows: "Copy | None" = None  # The completed entry whose series this one carries on.


def read_entry(text: str, now: datetime, report: Report | None = None) -> Entry | None:
    entries = read_calendar(text.replace("\r\n", "\n"), now=now, report=report or Report("")).entries
    return entries[0] if entries else None


def read_plainly(text: str, now: datetime, report: Report | None = None) -> Entry | None:
    """As other apps see it. Two copies are compared so, since any edit voids Amaya's own record of the times."""
    return read_entry(text.replace("\nX-AMAYA-TIMING", "\nX-IGNORED"), now, report)
