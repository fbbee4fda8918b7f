"""A task or event as another program describes it: what every reader produces, and `storing` writes."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from django.utils import translation
from django.utils.translation import gettext as _

from agent_app.transfer.occurrence_records import Record
from agent_app.transfer.stock_and_habits import HabitTarget, StockCount
from amaya_site.accounts.scope import current_user
from amaya_site.text import one_line, shorten
from amaya_site.times import When
from tasks_app.models import MAX_TITLE_CHARS, Priority, TaskStatus
from tasks_app.services import TaskFields
from tasks_app.services.fields import MAX_CONTENT_CHARS

# What a task's one rule cannot say is spelled out date by date, up to this many.
MOST_SPELLED_OUT = 300
# In the key of an occurrence that came without its series: between the series' key and the time it was planned for.
OCCURRENCE_MARK = "|@"


@dataclass(frozen=True)
class Deviation:
    """What became of one occurrence of a series: moved or retitled if there is a `to`, else skipped or done."""

    planned: When
    status: str = TaskStatus.TODO
    to: When | None = None
    end: When | None = None
    title: str = ""
    reaches_forward: bool = False  # "This and future".


@dataclass
class Entry:
    key: str  # The same in every export of this entry.
    where: str
    fields: TaskFields
    list_name: str = ""
    group_name: str = ""
    parent_key: str = ""
    status: str = TaskStatus.TODO
    created_at: datetime | None = None
    completed_at: datetime | None = None
    deviations: list[Deviation] = field(default_factory=list)
    series_key: str = ""  # Set on an occurrence that came without its series, which may be here from another file.
    own_id: str = ""  # The id of its task or reminder, if Amaya wrote the file.
    alias: str = ""  # Recognises it in a renamed copy of the file, where the key depends on the file's name.
    as_written: str = ""  # Stands for the entry if its fields depend on the day of reading, as "tomorrow" does.
    dates_as_written: str = ""  # The same, for its dates alone.
    records: list[Record] = field(default_factory=list)  # Only Amaya's own files have them.
    tracking: dict[str, StockCount | HabitTarget] = field(default_factory=dict)  # The same. By the name of the part.

    @property
    def fingerprint(self) -> str:
        said = (self.fields, self.list_name, self.group_name, self.parent_key, self.status, self.deviations)
        if self.tracking:
            return digest(said, self.records, self.tracking)
        if self.records:
            return digest(said, self.records)
        return digest(self.as_written or said)


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:32]


class KeyMaker:
    """Keys for entries that have no id. Two that say the same are told apart by their order."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def __call__(self, *parts: object) -> str:
        key = digest(*parts)
        self._seen[key] += 1
        return key if self._seen[key] == 1 else f"{key}#{self._seen[key]}"


def plain_fields(title: str, *notes: str) -> TaskFields:
    """Names every field that a file can set, so that one which the file no longer has is cleared."""
    overflow = title if len(one_line(title)) > MAX_TITLE_CHARS else ""
    return {
        "title": shorten(one_line(title), MAX_TITLE_CHARS) or _no_title(),
        "content": shorten("\n\n".join(filter(None, map(str.strip, (overflow, *notes)))), MAX_CONTENT_CHARS),
        "priority": Priority.NONE,
        "start": None,
        "end": None,
        "due": None,
        "is_fixed_time_event": False,
        "reminders": [],
        "recurrence_rule": "",
        "extra_dates": [],
        "pinned_zone": "",
    }


def _no_title() -> str:
    with translation.override(current_user().language):
        return _("(No title)")


class Sign(StrEnum):
    """Marks a line of notes that holds what a task has no field for. A word would change with the user's language."""

    PLACE = "📍"
    TAGS = "🏷"
    FOLDER = "📁"
    DATE = "📅"
    DEADLINE = "🏁"
    ATTACHMENT = "📎"

    def line(self, value: str) -> str:
        return f"{self} {value.strip()}" if value.strip() else ""
