"""TickTick's backup CSV and the JSON of its APIs, which its Chinese edition, 滴答清单, shares."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from agent_app.transfer.entries import Entry, KeyMaker, Sign, plain_fields
from agent_app.transfer.readers.dates import date_order_of, read_date, require_date
from agent_app.transfer.readers.repeats import after_completion, note_if_fixed, repeat_from
from agent_app.transfer.readers.source import Source
from agent_app.transfer.readers.table import Row, has_columns, read_rows
from agent_app.transfer.readers.ticktick_json import is_ticktick_json, read_json_rows
from agent_app.transfer.report import Report, place
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import InvalidInput
from amaya_site.times import When, ahead_of, instant, wall_clock
from tasks_app.models import COMPLETION_RULE, Priority, TaskStatus

COLUMNS = frozenset({"listname", "title", "duedate", "status"})

_DATE_COLUMNS = ("startdate", "duedate", "createdtime", "completedtime")
_PRIORITIES = {"5": Priority.HIGH, "3": Priority.MEDIUM, "1": Priority.LOW, "0": Priority.NONE}
_STATUSES = {"0": TaskStatus.TODO, "1": TaskStatus.DONE, "2": TaskStatus.DONE, "-1": TaskStatus.CANCELLED}
_IS_FROM_COMPLETION = {"0": False, "1": True, "2": False}  # From the due date, from completion, and left unset.
_CHECKLIST_ITEM = re.compile(r"([▫▪])\ufe0f?([^▫▪\n]*)")
_DURATION = re.compile(r"-?P[0-9WDTHMS]+")


def is_ticktick(text: str) -> bool:
    return is_ticktick_json(text) or has_columns(text, COLUMNS)


def read_ticktick(source: Source, report: Report) -> list[Entry]:
    is_json = is_ticktick_json(source.text)
    rows = read_json_rows(source.text, report) if is_json else read_rows(source.text, COLUMNS, report)
    dates = [(row.line, row.value(column)) for row in rows for column in _DATE_COLUMNS]
    reader = _Reader(date_order_of(dates, given=source.date_order), KeyMaker(), report)
    read: list[tuple[Row, Entry]] = []
    for row in rows:
        try:
            read.append((row, reader.entry(row)))
        except InvalidInput as error:
            report.skip(place(row.line, row.text("title")), error)
    keys = {row.code("taskid"): entry.key for row, entry in read if row.code("taskid")}
    entries = []
    for row, entry in read:
        entry.parent_key = keys.get(row.code("parentid"), "")
        entries += [entry, *reader.checklist(row, entry)]
    if not is_json and any(entry.fields["recurrence_rule"] for entry in entries):
        # TickTick keeps this in `repeatFrom`, beside the rule, and its backup has no column for that.
        advice = _(
            "A TickTick backup does not say which tasks repeat from completion, so all keep to fixed dates. "
            "To change one, send its title and interval in the chat: “water the plants 3 days after I last did”."
        )
        report.note("", advice)
    return entries


@dataclass(frozen=True)
class _Reader:
    order: str
    make_key: KeyMaker
    report: Report

    def entry(self, row: Row) -> Entry:
        title, content = row.text("title"), row.text("content")
        if not (title or content):
            raise InvalidInput(_("A task needs a title."))
        fields = plain_fields(
            title or content.partition("\n")[0],
            _CHECKLIST_ITEM.sub("", content) if _is_checklist(row) else content,
            Sign.TAGS.line(row.value("tags")),
            Sign.FOLDER.line(row.value("foldername")),
        )
        fields["priority"] = row.choice("priority", _PRIORITIES, Priority.NONE, self.report)
        created = self._stamp(row, "createdtime")
        entry = Entry(
            # `taskId` is only the row's number, and a spreadsheet may drop the seconds.
            key=self.make_key(created and f"{created:%Y%m%d%H%M}", fields["title"]),
            where=place(row.line, title),
            fields=fields,
            list_name=row.text("listname"),
            group_name=row.value("columnname"),
            status=row.choice("status", _STATUSES, TaskStatus.TODO, self.report),
            created_at=created,
            completed_at=self._stamp(row, "completedtime"),
        )
        self._set_times(entry, row)
        return entry

    def checklist(self, row: Row, parent: Entry) -> list[Entry]:
        items = _CHECKLIST_ITEM.findall(row.text("content")) if _is_checklist(row) else []
        return [
            Entry(
                key=self.make_key(parent.key, title.strip()),
                where=place(row.line, title),
                fields=plain_fields(title),
                parent_key=parent.key,
                status=TaskStatus.DONE if mark == "▪" else parent.status,
                completed_at=parent.completed_at,
            )
            for mark, title in items
            if title.strip()
        ]

    def _stamp(self, row: Row, column: str) -> datetime | None:
        when = read_date(row.value(column), self.order)
        return instant(when, UTC) if when else None

    def _set_times(self, entry: Entry, row: Row) -> None:
        zone = ZoneInfo(find_zone(row.value("timezone")) or current_user().timezone)
        start, due = (self._when(row, column, zone) for column in ("startdate", "duedate"))
        if not (first := start or due):
            return
        fields, last = entry.fields, due or first
        is_fixed = isinstance(first, datetime) and not row.flag("isfloating")
        zone = zone if is_fixed else current_user().zone
        fields["start"], fields["due"] = None if first == last else first, last
        fields["reminders"] = [ahead_of(first, lead, zone) for lead in _usual_leads(first, self._leads(entry, row))]
        fields["has_default_reminder"] = not fields["reminders"]
        # Each finished repeat is a row of its own, which still carries the rule.
        if row.value("repeat") and entry.status == TaskStatus.TODO:
            if wall_clock(first, zone).date() != wall_clock(last, zone).date():
                fields["start"], fields["end"], fields["due"], fields["is_fixed_time_event"] = first, last, None, True
            fields["pinned_zone"] = "" if zone == current_user().zone else zone.key
            first = fields["due"] or first
            if days := _days_listed(row.value("repeat")):
                fields["extra_dates"] = [day for day in days if day > wall_clock(first, zone).date()]
            else:
                rule = self._rule(entry, row)
                if row.choice("repeatfrom", _IS_FROM_COMPLETION, False, self.report):
                    rule = after_completion(rule)
                    note_if_fixed(rule, entry.where, self.report)
                repeat_from(entry, rule, first=first, zone=zone, report=self.report, as_is=COMPLETION_RULE in rule)

    def _when(self, row: Row, column: str, zone: ZoneInfo) -> When | None:
        when = require_date(row.value(column), self.order)
        if not isinstance(when, datetime):
            return when
        at = instant(when, UTC)  # TickTick writes UTC, even where a spreadsheet has dropped the offset.
        local = wall_clock(at, zone)
        if not row.flag("isallday"):
            return local if row.flag("isfloating") else at
        # With the zone missing or since changed, the day is the one whose midnight is nearest.
        return local.date() if local.time() == time.min else (at + timedelta(hours=13)).date()

    def _leads(self, entry: Entry, row: Row) -> list[timedelta]:
        from icalendar import vDuration

        try:
            leads = [-vDuration.from_ical(text) for text in _DURATION.findall(row.value("reminder").upper())]
        except (ValueError, OverflowError):
            leads = []
        if row.value("reminder") and not leads:
            self.report.note(entry.where, _("A reminder could not be read, and was left out."))
        return leads

    def _rule(self, entry: Entry, row: Row) -> str:
        """In RFC 5545's terms. TickTick's own parts start with TT_."""
        text = row.value("repeat").upper().replace("LUNAR:", "RSCALE=CHINESE;")
        if workday := re.search(r"TT_WORKDAY=(-?1)\b", text):  # The month's first or last.
            country = current_user().country
            days = f"X-WORKDAYS={country}" if country else "BYDAY=MO,TU,WE,TH,FR"
            return re.sub(r"(?:TT_\w+|BYMONTHDAY)=[^;]*", "", text) + f";{days};BYSETPOS={workday[1]}"
        if "TT_SKIP" in text and "HOLIDAY" in text:
            return re.sub(r"TT_\w+=[^;]*", "", text) + f";X-WORKDAYS={current_user().country or 'CN'}"
        if "TT_SKIP=WEEKEND" in text and "BYDAY" not in text:
            text += ";BYDAY=MO,TU,WE,TH,FR"
        elif own := re.search(r"TT_(?!TIMES)\w+=[^;]*", text):
            self.report.note(entry.where, _("“%(part)s” was left out of its repeat rule.") % {"part": own[0]})
        return re.sub(r"TT_\w+=[^;]*", "", text)


def _days_listed(repeat: str) -> list[date]:
    """From ERULE:NAME=CUSTOM;BYDATE=20310304,20310311. Empty for any other rule, or if one is no date."""
    found = re.search(r"\bBYDATE=([^;]+)", repeat.upper())
    try:
        return [date.fromisoformat(day.strip()) for day in found[1].split(",")] if found else []
    except ValueError:
        return []


def _usual_leads(first: When, leads: list[timedelta]) -> list[timedelta]:
    """A time says when to do it, so it rings then. On a whole day, "on time" is the usual hour and not midnight."""
    if isinstance(first, datetime):
        return leads or [timedelta(0)]
    return [lead if lead.seconds else lead - timedelta(hours=current_user().default_hour) for lead in leads]


def _is_checklist(row: Row) -> bool:
    return row.flag("ischecklist") or row.code("kind") == "checklist"
