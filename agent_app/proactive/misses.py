"""The misses that a message raises: a line and two buttons for each task, which follow what becomes of them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from amaya_site.text import shorten, when_text
from schedule_app.channels.base import Button
from schedule_app.channels.markup import escape
from schedule_app.history import MOST_ENTRIES, Entry, entry_of_record, entry_of_reminder, recent_misses
from schedule_app.models import ScheduleItem
from schedule_app.planning.messages import short
from tasks_app.models import STATUS_OF, Outcome, TaskOccurrence
from tasks_app.series import isolated

BUTTON = "missed"


@dataclass(frozen=True)
class Misses:
    """A task's misses from one key through another, or a plain reminder."""

    subject_id: str
    first_key: str = ""
    last_key: str = ""

    @classmethod
    def of(cls, entries: list[Entry]) -> Self:
        keys = [entry.key for entry in entries]
        return cls(subject_id_of(entries[0]), min(keys), max(keys))

    def latest(self, now: datetime) -> tuple[Entry | None, int]:
        """The last that is still missed, and how many are. With none left, the last as it now stands."""
        if item := ScheduleItem.objects.filter(pk=self.subject_id).first():
            entry = entry_of_reminder(item, now)
            return entry, int(entry.outcome == Outcome.MISSED)
        rows = TaskOccurrence.objects.filter(task=self.subject_id, key__range=(self.first_key, self.last_key))
        missed = rows.filter(status=STATUS_OF[Outcome.MISSED])
        if row := missed.order_by("key").last() or rows.order_by("key").last():
            with isolated(row.task):
                entry = entry_of_record(row, row.task)
                return entry, missed.count() if entry.outcome == Outcome.MISSED else 0
        return None, 0


def subject_id_of(entry: Entry) -> str:
    return entry.task_id or entry.schedule_item_id or ""


def has_new_miss(now: datetime) -> bool:
    return bool(recent_misses(now, most=20, new_only=True))


def misses_by_subject(now: datetime) -> list[list[Entry]]:
    """Those with a miss that has yet to be raised come first, and otherwise the latest."""
    groups: dict[str, list[Entry]] = {}
    for entry in recent_misses(now, most=MOST_ENTRIES):
        groups.setdefault(subject_id_of(entry), []).append(entry)
    return sorted(groups.values(), key=lambda entries: all(entry.was_raised for entry in entries))


def draw(raised: list[Misses], now: datetime) -> tuple[list[str], list[list[Button]]]:
    """Always one line for each, so that the lines can be replaced in a message that has been sent."""
    lines, rows = [], []
    for misses in raised:
        entry, count = misses.latest(now)
        lines.append(escape(_text(entry, count)))
        if entry and count:
            rows.append(_buttons(entry, is_alone=len(raised) == 1))
    return lines, rows


def _text(entry: Entry | None, count: int) -> str:
    if entry is None:
        return f"• {_('That task has already been dealt with.')}"
    details = {"title": short(entry.title), "when": when_text(entry.at), "count": count}
    if count > 1:
        return _("⚠️ “%(title)s” was missed %(count)s times, most recently on %(when)s.") % details
    if count:
        return _("⚠️ “%(title)s” was missed on %(when)s.") % details
    return f"• {details['title']} · {details['when']} · {entry.outcome.label}"


def _buttons(entry: Entry, *, is_alone: bool) -> list[Button]:
    name = "" if is_alone else f" · {shorten(entry.title, 12)}"
    target = f"{subject_id_of(entry)}:{entry.key.replace(':', '.')}"  # Colons part a button's arguments.
    return [
        Button(_("☑️ I did it") + name, f"{BUTTON}:{Outcome.DONE}:{target}"),
        Button(pgettext("a miss", "Skip") + name, f"{BUTTON}:{Outcome.SKIPPED}:{target}"),
    ]
