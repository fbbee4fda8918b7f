"""Gathers a file's components into entries: one for an event or to-do, with all its edited occurrences."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from django.utils.translation import gettext as _
from icalendar.parser import Parameters

from agent_app.transfer.entries import OCCURRENCE_MARK, Deviation, Entry, KeyMaker, digest
from agent_app.transfer.ical_extensions import COPY
from agent_app.transfer.readers.ical.components import Component, Property, parse
from agent_app.transfer.readers.ical.extensions import checksum_of, take_extensions
from agent_app.transfer.readers.ical.items import Item
from agent_app.transfer.readers.ical.series import Series, repeats
from agent_app.transfer.readers.ical.zones import Zones
from agent_app.transfer.report import Report, place
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import one_line
from amaya_site.times import When, instant, wall_clock

_OWN_UID = re.compile(r"([0-9A-Z]{26})(?:-[0-9T]+)?@amaya")
_SHORTEST_GLOBAL_UID = 8
_ANSWERS = ("REPLY", "COUNTER", "DECLINECOUNTER", "REFRESH")
_EXTRAS = ("ATTENDEE", "ATTACH", "COMMENT")


@dataclass
class Calendar:
    name: str = ""
    entries: list[Entry] = field(default_factory=list)
    unreadable_keys: set[str] = field(default_factory=set)
    is_whole: bool = True  # False if the file was cut short.
    with_extras: list[str] = field(default_factory=list)  # Where the entries are that hold more than a task can.


def read_calendar(text: str, *, now: datetime, report: Report) -> Calendar:
    components = parse(text)
    calendar = Calendar(is_whole=bool(components) and components[-1].is_closed)
    by_uid: dict[str, list[Item]] = defaultdict(list)
    make_key = KeyMaker()
    for component in components:
        calendar.name = calendar.name or one_line(component.text("X-WR-CALNAME") or component.text("NAME"))
        for item in _items(component, Zones(component, now=now, report=report), report):
            uid = one_line(item.component.text("UID"))
            by_uid[uid or make_key(item.title, _times_as_written(item))].append(item)
    for uid, items in by_uid.items():
        if items[0].component.text(COPY) and (own := _OWN_UID.fullmatch(uid)) and f"{own[1]}@amaya" in by_uid:
            if items[0].component.text(COPY) != checksum_of(items[0]):
                report.skip(items[0].where, _("This one occurrence was moved after the export. Move it here too."))
            continue  # Its series is in the file, and says the same.
        for key, item, edited in _grouped(uid, items):
            try:
                calendar.entries.append(_entry(key, item, edited, calendar.name))
            except InvalidInput as error:
                calendar.unreadable_keys.add(key)
                report.skip(item.where, error)
                continue
            if any(one.component.first(name) for one in (item, *edited) for name in _EXTRAS):
                calendar.with_extras.append(item.where)
    _widen_short_keys(calendar.entries)
    if not calendar.is_whole:
        report.note("", _("The calendar has no end, so the file may have been cut short."))
    return calendar


def _items(calendar: Component, zones: Zones, report: Report) -> Iterator[Item]:
    for component in calendar.children:
        where = place(component.line, component.text("SUMMARY"))
        if component.name == "VTIMEZONE" or component.name.startswith("X-"):
            continue
        if component.name not in ("VEVENT", "VTODO"):
            report.skip(where, _("A %(name)s is neither an event nor a to-do.") % {"name": component.name[:40]})
        elif calendar.text("METHOD").upper() in _ANSWERS:
            report.skip(where, _("It is a guest's answer to an invitation, and not the event itself."))
        elif not (component.is_closed or calendar.is_closed):
            report.skip(where, _("The file ends in the middle of it."))
        else:
            for line in component.unreadable_lines:
                report.note(where, _("Line %(number)d could not be read, and was left out.") % {"number": line})
            if calendar.text("METHOD").upper() == "CANCEL":
                component.properties["STATUS"] = [Property("CANCELLED", Parameters())]
            yield Item(component, zones, report)


def _widen_short_keys(entries: list[Entry]) -> None:
    """A UID such as "1" is unique only within its file, and must not replace another file's entry."""
    short = (entry for entry in entries if len(entry.key) < _SHORTEST_GLOBAL_UID)
    widened = {entry.key: f"{entry.key}|{entry.fields['title']}" for entry in short}
    for entry in entries:
        entry.key, entry.parent_key = (widened.get(key, key) for key in (entry.key, entry.parent_key))


def _times_as_written(item: Item) -> list[str]:
    return [item.component.text(name) for name in ("DTSTART", "DUE", "RRULE")]


def _moment_key(item: Item, name: str) -> str:
    """The same for one moment in any zone."""
    with suppress(InvalidInput):
        if when := item.time(name):
            return (when.astimezone(UTC) if isinstance(when, datetime) and when.tzinfo else when).isoformat()
    return item.component.text(name)


def _grouped(uid: str, items: list[Item]) -> Iterator[tuple[str, Item, list[Item]]]:
    """Each entry's key, its component, and those of its edited occurrences."""
    edited = sorted((one for one in items if one.component.first("RECURRENCE-ID")), key=lambda one: one.revision)
    masters = [item for item in items if not item.component.first("RECURRENCE-ID")]
    latest = max((item.revision for item in masters), default=0)
    # Earlier revisions give way. Different entries of one revision are a program's reuse of a UID.
    distinct = {digest(one.title, _times_as_written(one)): one for one in masters if one.revision == latest}
    for item in masters:
        if all(item is not kept for kept in distinct.values()):
            item.report.skip(item.where, _("The file has a later copy of it."))
    series = next(filter(repeats, distinct.values()), None)
    by_occurrence = {} if series else {_moment_key(item, "RECURRENCE-ID"): item for item in edited}
    for position, (content, item) in enumerate(distinct.items()):
        replacement = by_occurrence.pop(_moment_key(item, "DTSTART"), item)
        yield f"{uid}|{content}" if position else uid, replacement, edited if item is series else []
    # An invitation to one occurrence comes without its series.
    for occurrence, item in by_occurrence.items():
        yield f"{uid}{OCCURRENCE_MARK}{occurrence}", item, []


def _entry(key: str, item: Item, edited: list[Item], calendar_name: str) -> Entry:
    component = item.component
    parents = (one for one in component.all("RELATED-TO") if one.parameter("RELTYPE").upper() in ("", "PARENT"))
    own = _OWN_UID.fullmatch(key)
    entry = Entry(
        key=key,
        where=item.where,
        fields=item.fields(),
        list_name=component.text("X-AMAYA-LIST") or calendar_name,
        group_name=component.text("X-AMAYA-GROUP"),
        parent_key="" if item.is_event else next((one_line(one.value) for one in parents), ""),
        status=item.status,
        created_at=item.stamp("CREATED"),
        completed_at=item.stamp("COMPLETED"),
        own_id=own[1] if own else "",
    )
    if planned := item.time("RECURRENCE-ID"):
        entry.series_key = one_line(component.text("UID"))
        end = item.finish if item.is_event else None
        title = item.title and entry.fields["title"]
        entry.deviations = [Deviation(planned, item.status, item.anchor, end, title, item.reaches_forward)]
    elif repeats(item):
        if not item.anchor:
            item.report.note(item.where, _("It has no date to repeat from, so it was imported without its repeats."))
            return entry
        Series(entry, item, first=_repeating_time(entry, item)).apply(edited)
    take_extensions(entry, item)
    return entry


def _repeating_time(entry: Entry, item: Item) -> When:
    """A rule speaks of the start, and a task repeats from its deadline. They differ if the rule names days."""
    start, anchor, zone = item.start, item.anchor, current_user().zone
    assert anchor
    if not start or "BY" not in item.component.text("RRULE").upper() or _own_day(start) == _own_day(anchor):
        return anchor
    entry.fields["end"] = anchor if instant(anchor, zone) >= instant(start, zone) else None
    entry.fields["due"], entry.fields["is_fixed_time_event"] = None, True
    lead = wall_clock(anchor, zone) - wall_clock(start, zone)
    entry.fields["reminders"] = [one - lead if isinstance(one, timedelta) else one for one in entry.fields["reminders"]]
    return start


def _own_day(when: When) -> date:
    return when.date() if isinstance(when, datetime) else when
