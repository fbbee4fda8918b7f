"""A resource as lines of text, so that a part of it can be replaced and the rest goes back just as it came.

A part is what changes as one: the title, the times, the alarms, or all that is said about one occurrence.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property, lru_cache

from icalendar.parser import Contentline

from agent_app.transfer.readers.ical.components import moment, parse
from agent_app.transfer.readers.ical.zones import Zones
from agent_app.transfer.report import Report
from agent_app.transfer.writers.ical import write_zone
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput

Parts = dict[str, list[str]]

OCCURRENCE = "@"  # Starts the name of an occurrence's part.
EMPTY = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Amaya//Amaya//EN\r\nEND:VCALENDAR\r\n"
_DATES = ("DTSTART", "DTEND", "DUE", "DURATION")
_PROPERTIES = {
    "title": ("SUMMARY",),
    "notes": ("DESCRIPTION",),
    "priority": ("PRIORITY",),
    "status": ("STATUS", "COMPLETED", "PERCENT-COMPLETE", "X-AMAYA-DONE"),
    "times": (*_DATES, "RRULE", "RDATE", "X-AMAYA-RRULE", "X-AMAYA-RDATE", "X-AMAYA-TIMING"),
    "parent": ("RELATED-TO",),
}
_OF_OCCURRENCE = ("RECURRENCE-ID", "SUMMARY", *_DATES, *_PROPERTIES["status"])
_LINE = re.compile(r'((?:[^:"]|"[^"]*")*):?(.*)', re.DOTALL)
_ZONE = re.compile(r';TZID=("[^"]*"|[^;]*)', re.IGNORECASE)
_NOT_A_PARENT = re.compile(r'RELTYPE=(?!"?PARENT)', re.IGNORECASE)


@dataclass
class _Block:
    name: str
    lines: list[str] = field(default_factory=list)
    children: list["_Block"] = field(default_factory=list)

    def get(self, *names: str) -> list[str]:
        return [line for line in self.lines if _name(line) in names]

    def value(self, name: str) -> str:
        return next(map(_value, self.get(name)), "")

    def put(self, names: Iterable[str], lines: list[str]) -> None:
        self.lines = [line for line in self.lines if _name(line) not in names] + lines

    def written(self) -> Iterator[str]:
        yield f"BEGIN:{self.name}"
        yield from self.lines
        for child in self.children:
            yield from child.written()
        yield f"END:{self.name}"


class Resource:
    def __init__(self, text: str, now: datetime) -> None:
        self._text, self._now = text, now
        stack = [top := _Block("VCALENDAR")]
        for line in filter(None, re.split(r"\r?\n", re.sub(r"\r?\n[ \t]", "", text))):
            if _name(line) == "BEGIN":
                stack[-1].children.append(block := _Block(_value(line).strip().upper()))
                stack.append(block)
            elif _name(line) != "END":
                stack[-1].lines.append(line)
            elif len(stack) > 1:
                stack.pop()
        self._calendar = next((block for block in top.children if block.name == "VCALENDAR"), top)

    @property
    def uid(self) -> str:
        return self._main.value("UID").strip()

    def parts(self) -> Parts:
        main = self._main
        parts = {part: main.get(*names) for part, names in _PROPERTIES.items()}
        parts["kind"] = [main.name]
        parts["alarms"] = sorted(line for alarm in main.children for line in alarm.get("TRIGGER"))
        parts |= {self._key(line): [line] for line in self._exclusions()}
        parts |= {key: block.get(*_OF_OCCURRENCE) for key, block in self._edited().items()}
        return {part: lines for part, lines in parts.items() if lines}

    def patched(self, changes: Parts, *, uid: str, mark: str) -> str:
        """Its text with those parts replaced. An empty part is taken out."""
        if not self._entries:
            self._calendar.children.append(_Block("", [f"UID:{uid}"]))
        main = self._main
        for block in self._entries if "kind" in changes else ():
            block.name = changes["kind"][0]
        for part in sorted(changes.keys() & _PROPERTIES.keys()):
            others = [line for line in main.get("RELATED-TO") if part == "parent" and _NOT_A_PARENT.search(line)]
            main.put(_PROPERTIES[part], changes[part] + others)
        if "alarms" in changes:
            _put_alarms(main, changes["alarms"])
        self._put_occurrences({part: lines for part, lines in changes.items() if part.startswith(OCCURRENCE)})
        self._add_revision(mark, is_rescheduled="times" in changes)
        self._define_zones(line for lines in changes.values() for line in lines)
        return "".join(f"{Contentline(line).to_ical().decode()}\r\n" for line in self._calendar.written())

    @property
    def _entries(self) -> list[_Block]:
        return [block for block in self._calendar.children if block.name != "VTIMEZONE" and block.get("UID")]

    @property
    def _main(self) -> _Block:
        """An invitation to one occurrence has no master, and stands for itself."""
        return min(self._entries, key=lambda block: bool(block.get("RECURRENCE-ID")), default=_Block(""))

    def _edited(self) -> dict[str, _Block]:
        main = self._main
        return {self._key(line): one for one in self._entries if one is not main for line in one.get("RECURRENCE-ID")}

    def _exclusions(self) -> list[str]:
        return [f"{_head(line)}:{when}" for line in self._main.get("EXDATE") for when in _value(line).split(",")]

    def _put_occurrences(self, changes: Parts) -> None:
        main, edited = self._main, self._edited()
        exclusions = [line for line in self._exclusions() if self._key(line) not in changes]
        for key, lines in changes.items():
            if lines and _name(lines[0]) != "EXDATE":
                if key not in edited:
                    # Clients show nothing of the series in an edited occurrence but what it repeats.
                    edited[key] = _Block(main.name, main.get("UID", "DTSTAMP", "LOCATION"), list(main.children))
                    self._calendar.children.append(edited[key])
                edited[key].put(_OF_OCCURRENCE, lines)
            else:
                exclusions += lines
                self._calendar.children = [one for one in self._calendar.children if one is not edited.get(key)]
        if changes:
            main.put(["EXDATE"], exclusions)

    def _add_revision(self, mark: str, *, is_rescheduled: bool) -> None:
        main, stamp = self._main, f"{self._now.astimezone(UTC):%Y%m%dT%H%M%SZ}"
        if is_rescheduled:
            sequence = main.value("SEQUENCE")[:9]
            main.put(["SEQUENCE"], [f"SEQUENCE:{int(sequence) + 1 if sequence.isdecimal() else 1}"])
        main.put(["LAST-MODIFIED", "X-AMAYA-WRITE"], [f"LAST-MODIFIED:{stamp}", f"X-AMAYA-WRITE:{mark}"])
        for block in self._entries:
            block.put(["DTSTAMP"], [f"DTSTAMP:{stamp}"])

    def _define_zones(self, lines: Iterable[str]) -> None:
        defined = {block.value("TZID") for block in self._calendar.children}
        for name in sorted(set(map(_zone_name, lines)) - defined - {""}):
            self._calendar.children[:0] = Resource(write_zone(name, self._now), self._now)._calendar.children

    @cached_property
    def _zones(self) -> Zones:
        return Zones(parse(self._text.replace("\r\n", "\n"))[0], now=self._now, report=Report(""))

    def _key(self, line: str) -> str:
        """The same for one occurrence in whatever zone it is written."""
        with suppress(InvalidInput):
            if isinstance(when := moment(_value(line)), datetime):
                name = _zone_name(line)
                zone = when.tzinfo or (self._zones.at(name, when) if name else None) or current_user().zone
                when = when.replace(tzinfo=zone).astimezone(UTC)
            return OCCURRENCE + when.isoformat()
        return OCCURRENCE + _value(line)


def differing(old: Parts, new: Parts) -> set[str]:
    return {part for part in old.keys() | new.keys() if old.get(part) != new.get(part)}


def _put_alarms(block: _Block, triggers: list[str]) -> None:
    """One that rings at the same time as before keeps its sound, and one for a place is none of Amaya's."""
    wanted = {_value(line): line for line in triggers}
    block.children = [
        child
        for child in block.children
        if child.name != "VALARM" or child.get("PROXIMITY", "X-APPLE-PROXIMITY") or child.value("TRIGGER") in wanted
    ]
    kept, text = {child.value("TRIGGER") for child in block.children}, f"DESCRIPTION:{block.value('SUMMARY')}"
    block.children += [_Block("VALARM", ["ACTION:DISPLAY", text, wanted[at]]) for at in wanted if at not in kept]


@lru_cache(maxsize=256)  # Each line is asked its name once for every part.
def _name(line: str) -> str:
    return line.partition(":")[0].partition(";")[0].upper()


def _head(line: str) -> str:
    return _LINE.sub(r"\1", line, count=1)


def _value(line: str) -> str:
    return _LINE.sub(r"\2", line, count=1)


def _zone_name(line: str) -> str:
    return found[1].strip('"') if (found := _ZONE.search(_head(line))) else ""
