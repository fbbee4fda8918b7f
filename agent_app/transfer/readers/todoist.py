"""Todoist's CSV: one file for a project, with dates as people typed them."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import PurePath
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from agent_app.transfer.entries import Entry, KeyMaker, Sign, digest, plain_fields
from agent_app.transfer.readers.dates import date_order_of, read_date
from agent_app.transfer.readers.repeats import after_completion, note_if_fixed
from agent_app.transfer.readers.source import Source
from agent_app.transfer.readers.table import Row, has_columns, read_rows
from agent_app.transfer.report import Report, place
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import InvalidInput
from amaya_site.times import When, placed, wall_clock
from tasks_app.models import Priority
from tasks_app.phrases import read_time
from tasks_app.services.fields import MAX_ESTIMATE_MINUTES

COLUMNS = frozenset({"type", "content"})
_OTHER_COLUMNS = ("priority", "indent", "date")

_PRIORITIES = {f"{p}{rank}": priority for rank, priority in enumerate(Priority, start=1) for p in ("", "p")}
_UNIT_MINUTES = {"minute": 1, "hour": 60, "day": 24 * 60}
_STARTING = re.compile(r"(every .+?) (?:starting(?: on)?|from) (.+)", re.IGNORECASE)
_FROM_COMPLETION = re.compile(r"every!|ev!|after ", re.IGNORECASE)
_ATTACHMENT = re.compile(r"\[\[file\s*(\{.{0,5000}?\})\s*\]\]", re.DOTALL)
_RECENTLY = timedelta(days=90)
_LABEL = re.compile(r"(?<=\s)@[^\s@]+(?=(?:\s+@[^\s@]+){0,30}$)")
# A backup's "Home [2203306141].csv", and a browser's "Home (1).csv".
_AFTER_PROJECT_NAME = re.compile(r"(\s*(\[\w+\]|\(\d+\)))+$")


@dataclass
class _Task:
    row: Row
    section: str
    comments: list[str] = field(default_factory=list)


def is_todoist(text: str) -> bool:
    return any(has_columns(text, COLUMNS | {column}) for column in _OTHER_COLUMNS)


def read_todoist(source: Source, report: Report) -> list[Entry]:
    tasks = _tasks(read_rows(source.text, COLUMNS, report), report)
    dates = [(task.row.line, task.row.value(column)) for task in tasks for column in ("date", "deadline")]
    order = date_order_of(dates, given=source.date_order)
    project = _AFTER_PROJECT_NAME.sub("", PurePath(source.name).stem).strip() or "Todoist"
    as_written = [_as_written(task, order) for task in tasks]
    whole_file, make_key, entries = digest(as_written), KeyMaker(), []
    ancestors: list[tuple[int, str]] = []
    for position, task in enumerate(tasks):
        depth = _depth(task.row) or 1
        ancestors = [ancestor for ancestor in ancestors if ancestor[0] < depth]
        entry = _entry(task, order=order, now=source.now, report=report)
        entry.list_name, entry.parent_key = project, ancestors[-1][1] if ancestors else ""
        entry.key = make_key(project.casefold(), entry.parent_key, entry.fields["title"])
        entry.alias, entry.as_written = digest(whole_file, position), as_written[position]
        entry.dates_as_written = repr(_dates_as_written(task.row, order))
        ancestors.append((depth, entry.key))
        entries.append(entry)
    return entries


def _tasks(rows: list[Row], report: Report) -> list[_Task]:
    tasks: list[_Task] = []
    section = ""
    for row in rows:
        kind, content = row.code("type"), row.text("content")
        if kind == "section":
            section = content
        elif kind == "task" and content:
            tasks.append(_Task(row, section))
        elif kind == "note" and tasks:
            tasks[-1].comments.append(content)
        elif kind != "meta" and (kind or content):
            report.skip(place(row.line, content), _("It is not a task with a title, a section or a task's comment."))
    return tasks


def _as_written(task: _Task, order: str) -> str:
    row = task.row
    codes = [row.code(column) for column in ("priority", "indent", "duration")]
    dates = _dates_as_written(row, order)
    return repr((task.section, row.text("content"), row.text("description"), task.comments, codes, dates))


def _dates_as_written(row: Row, order: str) -> list[When | str]:
    return [_fixed_date(row.value(column), order) or row.value(column) for column in ("date", "deadline")]


def _entry(task: _Task, *, order: str, now: datetime, report: Report) -> Entry:
    row, content = task.row, task.row.text("content").removeprefix("* ")
    title, labels = _LABEL.sub("", content), " ".join(_LABEL.findall(content))
    comments = [_ATTACHMENT.sub(_attachment_line, comment) for comment in task.comments]
    notes = [row.text("description"), *comments, Sign.TAGS.line(labels)]
    where = place(row.line, title)
    if comments != task.comments:
        report.note(where, _("Its attachments stay at Todoist. The notes link to them."))
    if row.value("timezone") and not find_zone(row.value("timezone")):
        report.note_invalid(where, "timezone", row.value("timezone"))
    if row.value("duration") and _minutes(row) is None:
        report.note_invalid(where, "duration", f"{row.value('duration')} {row.value('durationunit')}".strip())
    if row.value("indent") and _depth(row) is None:
        report.note_invalid(where, "indent", row.value("indent"))
    if row.value("responsible"):
        report.note(where, _("That it is assigned to %(name)s is not kept.") % {"name": row.value("responsible")[:60]})
    zone = ZoneInfo(find_zone(row.value("timezone")) or current_user().timezone)
    (date, rule), (deadline, _rule) = (
        _when(row.value(column), order, now.astimezone(zone)) for column in ("date", "deadline")
    )
    for text, when in ((row.value("date"), date), (row.value("deadline"), deadline)):
        if text and not when:
            notes.append(Sign.DATE.line(text))
            report.note(where, _("The date “%(text)s” was not understood, and is in the notes.") % {"text": text})
    if rule and _FROM_COMPLETION.match(row.value("date")):
        note_if_fixed(rule, where, report)
    if rule and deadline:
        report.note(where, _("A repeating task has no separate deadline, so that is in the notes."))
        notes.append(Sign.DEADLINE.line(row.value("deadline")))
    fields = plain_fields(title, *notes)
    fields["priority"] = row.choice("priority", _PRIORITIES, Priority.NONE, report)
    fields["estimated_duration_minutes"] = _minutes(row)
    fields["due"], fields["recurrence_rule"] = date if rule else deadline or date, rule
    if date and deadline and not rule:
        fields["start"], fields["reminders"] = date, [date]
    elif isinstance(date, datetime):
        # Todoist's date says when to do it, so the hour's notice that a deadline gets would be too early.
        fields["reminders"] = [timedelta(0)]
    if rule and zone != current_user().zone:
        fields["pinned_zone"] = zone.key
    return Entry("", where, fields, group_name=task.section)


def _attachment_line(found: re.Match[str]) -> str:
    try:
        file = json.loads(found[1])
    except (ValueError, RecursionError):
        return found[0]
    said = (file.get("file_name") or file.get("title"), file.get("file_url") or file.get("url"))
    return Sign.ATTACHMENT.line(" ".join(str(part) for part in said if part)) or found[0]


def _when(text: str, order: str, now: datetime) -> tuple[When | None, str]:
    """The date, and the rule if it repeats. A phrase that is only partly understood is not understood."""
    assert now.tzinfo
    if not text:
        return None, ""
    text = text.replace("@", " at ")
    if fixed := _fixed_date(text, order):
        return placed(fixed, now.tzinfo), ""
    from_completion = _FROM_COMPLETION.match(text)
    text = re.sub(r"^(?:ev(?:ery)?! ?|ev |after )", "every ", text, flags=re.IGNORECASE)
    if (found := _STARTING.fullmatch(text)) and (start := _fixed_date(found[2], order)):
        # Read as on that day, so that "every 3 months" keeps its months however long ago it began.
        text, now = found[1], wall_clock(start, now.tzinfo).replace(tzinfo=now.tzinfo)
    reading = read_time(text, now=now)
    if re.search(r"\w", reading.rest):
        return None, ""
    if reading.at and not reading.recurrence_rule:
        return _if_overdue(text, reading.at, now) or reading.at, ""
    rule = reading.recurrence_rule or ""
    return reading.at or reading.passed, after_completion(rule) if rule and from_completion else rule


def _if_overdue(text: str, at: When, now: datetime) -> When | None:
    """A day with no year that has only just passed is overdue, and not most of a year away."""
    earlier = read_time(text, now=now - _RECENTLY).at
    return (
        earlier if earlier and (earlier.year + 1, earlier.month, earlier.day) == (at.year, at.month, at.day) else None
    )


def _fixed_date(text: str, order: str) -> When | None:
    try:
        return read_date(text, order)
    except InvalidInput:
        return None


def _depth(row: Row) -> int | None:
    indent = row.code("indent")
    return int(indent) if re.fullmatch(r"[0-9]{1,3}", indent) else None


def _minutes(row: Row) -> int | None:
    amount, unit = row.code("duration"), row.code("durationunit").removesuffix("s") or "minute"
    if not re.fullmatch(r"[0-9]{1,6}", amount) or unit not in _UNIT_MINUTES:
        return None
    minutes = int(amount) * _UNIT_MINUTES[unit]
    return minutes if minutes <= MAX_ESTIMATE_MINUTES else None
