"""Amaya's own CSV, perhaps with rows added in a spreadsheet."""

from django.utils.translation import gettext as _

from agent_app.transfer.entries import Entry, KeyMaker, plain_fields
from agent_app.transfer.exact_times import take_timing
from agent_app.transfer.occurrence_records import read_records
from agent_app.transfer.readers.dates import date_order_of, read_date, require_date
from agent_app.transfer.readers.source import Source
from agent_app.transfer.readers.table import Row, read_rows
from agent_app.transfer.report import Report, place
from agent_app.transfer.routine_fields import take_routine
from agent_app.transfer.writers.spreadsheet import row_checksum, unguarded
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.times import When, instant
from schedule_app.states import Status
from tasks_app.models import Priority, TaskKind, TaskStatus

COLUMNS = frozenset({"title", "kind", "dueat", "remindat"})

_DATE_COLUMNS = ("startat", "endat", "dueat", "remindat", "createdat", "completedat", "recurrenceend", "extradates")
_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "是"), True) | dict.fromkeys(("no", "n", "false", "0", "否"), False)
_STATUSES = {
    **dict.fromkeys((TaskStatus.DONE.value, Status.ACKED.value), TaskStatus.DONE),
    **dict.fromkeys((TaskStatus.CANCELLED.value, Status.IGNORED.value), TaskStatus.CANCELLED),
}


def read_own_csv(source: Source, report: Report) -> list[Entry]:
    rows = read_rows(source.text, COLUMNS, report)
    dates = [(row.line, row.value(column)) for row in rows for column in _DATE_COLUMNS]
    order, make_key, entries = date_order_of(dates, given=source.date_order), KeyMaker(), []
    for row in rows:
        # The title is part of the key, since a row that is copied to start a new task keeps its id.
        key = make_key(row.value("id"), row.text("title"))
        try:
            entries.append((row, _entry(row, key, order, report)))
        except InvalidInput as error:
            report.skip(place(row.line, row.text("title")), error)
    keys = {row.value("id"): entry.key for row, entry in reversed(entries) if row.value("id")}
    for row, entry in entries:
        entry.parent_key = keys.get(row.value("parentid"), "")
        entry.own_id = row.value("id") if keys.get(row.value("id")) == entry.key else ""
    return [entry for _row, entry in entries]


def _entry(row: Row, key: str, order: str, report: Report) -> Entry:
    if not row.text("title"):
        raise InvalidInput(_("A task needs a title."))
    fields = plain_fields(unguarded(row.text("title")), unguarded(row.text("content")))
    fields["priority"] = row.text("priority") or Priority.MEDIUM
    fields["start"], fields["end"], fields["due"] = (
        require_date(row.value(column), order) for column in ("startat", "endat", "dueat")
    )
    fields["is_fixed_time_event"] = row.code("kind") in (TaskKind.EVENT, "")
    fields["reminders"] = _dates(row, "remindat", order)
    fields["recurrence_rule"], fields["pinned_zone"] = row.value("recurrencerule"), row.value("timezone")
    if "defaultreminder" in row.cells:  # An older file says nothing of these, and must not clear them.
        fields["has_default_reminder"] = row.choice("defaultreminder", _FLAGS, True, report)
    if row.choice("busy", _FLAGS, False, report):
        fields["busy"] = True
    if "reminderprompt" in row.cells:
        fields["reminder_prompt"] = unguarded(row.text("reminderprompt"))
    if "recurrenceend" in row.cells:
        fields["recurrence_end"] = require_date(row.value("recurrenceend"), order)
    fields["extra_dates"] = _dates(row, "extradates", order)
    minutes = row.code("estimatedminutes")[:9]
    fields["estimated_duration_minutes"] = int(minutes) if minutes.isdecimal() else None
    if minutes and not minutes.isdecimal():
        report.note_invalid(place(row.line), "estimated_minutes", row.value("estimatedminutes"))
    created, completed = (read_date(row.value(column), order) for column in ("createdat", "completedat"))
    entry = Entry(
        key=key,
        where=place(row.line, row.text("title")),
        fields=fields,
        list_name=unguarded(row.text("list")),
        group_name=unguarded(row.text("group")),
        status=_STATUSES.get(row.code("status"), TaskStatus.TODO),
        created_at=instant(created, current_user().zone) if created else None,
        completed_at=instant(completed, current_user().zone) if completed else None,
    )
    take_routine(entry, row.value("routine"), report)
    take_timing(entry, row.value("timing"), checksum=row_checksum(fields), report=report)
    entry.records = read_records(row.text("occurrences").split("\n"), where=entry.where, report=report)
    return entry


def _dates(row: Row, column: str, order: str) -> list[When]:
    lines = row.text(column).split("\n") if row.value(column) else []
    return [when for text in lines if (when := require_date(text, order))]
