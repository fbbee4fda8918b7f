"""The one way in for a file, whether it comes from the command line, the admin or the chat."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from django.db import models
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.receipts import receipt_issue
from agent_app.memory.chat_log import ChatEntry, chat_log_count_new, chat_log_import
from agent_app.models import Turn
from agent_app.toolkit.action import Action
from agent_app.transfer.actions import take_back_import
from agent_app.transfer.archive.loading import is_archive, load_archive
from agent_app.transfer.chat_files import parcel_create
from agent_app.transfer.entries import MOST_SPELLED_OUT, Entry
from agent_app.transfer.models import Parcel
from agent_app.transfer.readers import chat_log, own_csv, ticktick, todoist
from agent_app.transfer.readers.decoding import decode
from agent_app.transfer.readers.source import Source
from agent_app.transfer.readers.table import has_columns
from agent_app.transfer.readers.zips import ZIP_MARK, unpack_csv
from agent_app.transfer.report import Progress, Remark, Report
from agent_app.transfer.storing import CALENDAR_FILE, Store
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.events.services import event_record
from amaya_site.rewording import reworded, writing_in
from amaya_site.text import one_line, shorten
from schedule_app.channels.markup import escape

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
# Undo is one transaction, and the user's reminders wait for it. Beyond this many tasks, a worker does it in batches.
MOST_UNDONE = 40

_CALENDAR = re.compile(r"^[ \t]*BEGIN ?: ?V(CALENDAR|EVENT|TODO)[ \t]*$", re.IGNORECASE | re.MULTILINE)
_RECOGNISED_WITHIN_CHARS = 2000
_WORKBOOKS = (ZIP_MARK, b"\xd0\xcf\x11\xe0")


class Format(models.TextChoices):
    """The value is the `external_source` of the tasks that it makes."""

    CALENDAR = CALENDAR_FILE, "iCalendar"
    TODOIST = "todoist", "Todoist"
    TICKTICK = "ticktick", "TickTick"
    AMAYA = "amaya", "Amaya JSON"
    AMAYA_CSV = "csv", "Amaya CSV"
    CHAT_LOG = "chat", gettext_lazy("Chat log")


class UnknownFormat(InvalidInput):
    pass


def refuse_oversize(size: int) -> None:
    if size > MAX_BYTES:
        raise InvalidInput(
            _("The file is larger than %(limit)d MB, the most that can be imported.") % {"limit": MAX_MEGABYTES}
        )


def recognise(content: bytes, encoding: str = "") -> tuple[Format, str, str]:
    """Its format, going by the content alone, its text, and the encoding if that was a guess."""
    if projects := _todoist_backup(content, encoding, Report("")):
        return Format.TODOIST, "\n".join(projects.values()), ""
    if content.startswith(_WORKBOOKS):
        raise UnknownFormat(_("This is a workbook or a zip archive. Save it as CSV, or unpack it, and import that."))
    try:
        text, guess = decode(content, encoding)
    except InvalidInput as error:
        raise UnknownFormat(str(error)) from None
    if not text.strip():
        raise UnknownFormat(_("The file is empty."))
    for format, matches in _RECOGNISERS.items():
        if matches(text):
            return format, text, guess
    raise UnknownFormat(
        _("This is not an iCalendar file, a Todoist or TickTick CSV, an export from Amaya or a chat log.")
    )


def import_file(
    *,
    content: bytes,
    name: str,
    now: datetime,
    dry_run: bool = False,
    date_order: str = "",
    encoding: str = "",
    any_size: bool = False,
    progress: Progress | None = None,
    with_receipt: bool = True,
) -> Report:
    """Call it outside any transaction. Raises InvalidInput, with nothing written, if the file as a whole is unfit.

    It stores a receipt with Undo, unless the caller makes its own from the report's `undo_data`.
    """
    if not any_size:
        refuse_oversize(len(content))
    if Parcel.objects.filter(state=Parcel.State.TO_UNDO).exists():  # Its rows would pass for "already there", then go.
        raise InvalidInput(_("An earlier import is still being taken back. Try again when that is done."))
    format, text, guess = recognise(content, encoding)
    source, report = Source(text, name, now, date_order), Report(str(format.label), dry_run)
    if guess:
        report.note("", _guessed(guess))
    if format == Format.AMAYA:
        with _writing(report):
            load_archive(source, report, progress)
    elif format == Format.CHAT_LOG:
        _import_chat_log(source, report, progress)
    else:
        projects = _todoist_backup(content, encoding, report)
        entries = _read_projects(projects, source, report) if projects else _READERS[format](source, report)
        with _writing(report):
            Store(format.value, report, now, records_change=not dry_run).save(entries, progress)
    if not dry_run:
        _prepare_undo(report, name, now, is_list=format in _READERS)
        with _writing(report):
            if report.can_undo and with_receipt:
                _issue_receipt(report, name, now)
            event_record("imported", at=now, format=format.value, summary=report.summary())
    return report


@contextmanager
def _writing(report: Report) -> Iterator[None]:
    """What is stored is in the user's language, though the owner may be reading the report in another."""
    if report.dry_run or current_user().language == translation.get_language():
        yield
        return
    earlier = [(remarks, len(remarks)) for remarks in (report.skipped, report.notes)]
    with writing_in(current_user().language):
        yield
    for remarks, count in earlier:
        remarks[count:] = [Remark(one.where, reworded(one.reason)) for one in remarks[count:]]


def _prepare_undo(report: Report, name: str, now: datetime, *, is_list: bool) -> None:
    # A task brings a reminder or two, but a series may bring hundreds of occurrences. Other rows go far more quickly.
    tasks = sum(step["model"] == "Task" for step in report.change)
    is_long = max(tasks, len(report.change) / 4, len(report.rows) / 4) > MOST_UNDONE
    report.in_parts = is_long or not is_list
    if is_long and report.can_undo:
        content = json.dumps(report.undo_data, ensure_ascii=False).encode()
        report.parcel_id = parcel_create(content=content, name=name, state=Parcel.State.UNDOABLE, now=now).pk


def _issue_receipt(report: Report, name: str, now: datetime) -> None:
    html = escape(f"📥 {shorten(one_line(name), 100)}\n{report.summary()}")
    report.receipt_id = receipt_issue(Action(now), html, undo=take_back_import, undo_data=report.undo_data).pk


def count_writes(format: Format, source: Source) -> int:
    """How many tasks and occurrences a list of entries would write, at most."""
    entries = _READERS[format](source, Report(format))
    deviations = (one for entry in entries for one in entry.deviations)
    records = sum(len(entry.records) for entry in entries)
    return len(entries) + records + sum(MOST_SPELLED_OUT if one.reaches_forward else 1 for one in deviations)


def _todoist_backup(content: bytes, encoding: str, report: Report) -> dict[str, str]:
    """The text of each project by its file's name, or nothing if this is no such archive."""
    if not content.startswith(ZIP_MARK):
        return {}
    projects = {}
    try:
        for name, member in unpack_csv(content, most_bytes=MAX_BYTES).items():
            text, guess = decode(member, encoding) if member else ("", "")
            if todoist.is_todoist(text):
                projects[name] = text
            else:
                report.skip(name, _("It is not a Todoist project."))
            if guess:
                report.note(name, _guessed(guess))
    except InvalidInput as error:
        raise UnknownFormat(str(error)) from None
    return projects


def _guessed(encoding: str) -> str:
    return _("The file does not name its encoding, and was read as %(name)s.") % {"name": encoding}


def _read_projects(projects: dict[str, str], source: Source, report: Report) -> list[Entry]:
    """A line's number means little without its file's name."""
    entries = []
    for name, text in projects.items():
        own = Report("")
        read = todoist.read_todoist(replace(source, text=text, name=name), own)
        entries += [replace(entry, where=f"{name}, {entry.where}") for entry in read]
        report.skipped += [Remark(f"{name}, {one.where}", one.reason) for one in own.skipped]
        report.notes += [Remark(f"{name}, {one.where}", one.reason) for one in own.notes]
    return entries


def _import_chat_log(source: Source, report: Report, progress: Progress | None) -> None:
    entries = chat_log.read_chat_log(source, report)
    turn_ids: list[str] = []
    counted = _counted(entries, progress)
    report.added = chat_log_count_new(counted) if report.dry_run else chat_log_import(counted, turn_ids=turn_ids)
    report.rows = [(Turn._meta.label, turn_id, "") for turn_id in turn_ids]
    report.unchanged = len(entries) - report.added


def _counted(entries: list[ChatEntry], progress: Progress | None) -> Iterator[ChatEntry]:
    for done, entry in enumerate(entries, start=1):
        yield entry
        if progress:
            progress(done, len(entries))


def _read_calendar(source: Source, report: Report) -> list[Entry]:
    from agent_app.transfer.readers.ical import read_calendar

    calendar = read_calendar(source.text, now=source.now, report=report)
    if places := calendar.with_extras:  # One remark, since in a work calendar that is every meeting.
        remark = _("Guests, attachments and comments are not kept. Entries that had some: %(count)d, from this one on.")
        report.note(places[0], remark % {"count": len(places)})
    return calendar.entries


_RECOGNISERS: dict[Format, Callable[[str], object]] = {
    Format.AMAYA: is_archive,
    Format.AMAYA_CSV: lambda text: has_columns(text, own_csv.COLUMNS),
    Format.TODOIST: todoist.is_todoist,
    Format.TICKTICK: ticktick.is_ticktick,
    Format.CALENDAR: lambda text: _CALENDAR.search(text.lstrip()[:_RECOGNISED_WITHIN_CHARS]),
    Format.CHAT_LOG: chat_log.is_chat_log,
}
_READERS: dict[Format, Callable[[Source, Report], list[Entry]]] = {
    Format.CALENDAR: _read_calendar,
    Format.AMAYA_CSV: own_csv.read_own_csv,
    Format.TODOIST: todoist.read_todoist,
    Format.TICKTICK: ticktick.read_ticktick,
}
