"""Splits a calendar into components with `icalendar`'s line parser, leaving values as text.

`Calendar.from_ical` would refuse a whole file for one bad to-do, and would remember one user's time zones for the next.
"""

import quopri
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta

from django.utils.translation import gettext as _
from icalendar import vDuration
from icalendar.parser import Contentline, Parameters

from agent_app.transfer.readers.dates import require_date
from agent_app.transfer.readers.decoding import decode
from amaya_site.errors import InvalidInput
from amaya_site.times import DAY, When

_MOMENT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)?)?(Z)?", re.IGNORECASE)
# Outlook leaves the quotes off a zone's name, though it holds a colon.
_UNQUOTED_ZONE = re.compile(r'(?<=;TZID=)([^";]*:[^";]*)(?=:\d{8})')
# Phones and old Outlooks write text as vCalendar 1.0 did, where a line that ends in "=" goes on.
_QUOTED_PRINTABLE = re.compile(r"(?im)^([\w-]+)(;[^:\n]*QUOTED-PRINTABLE[^:\n]*):((?:.*=\n|.*\n(?=[ \t]))*.*)")
_EMPTY_PARAMETER = re.compile(r'^([^:"]*?);+(?=[;:])')
_TOP_LEVEL = ("VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE")
_LONGEST_DURATION = timedelta(days=200 * 366)


@dataclass(frozen=True)
class Property:
    value: str
    parameters: Parameters

    def parameter(self, name: str) -> str:
        value = self.parameters.get(name, "")
        return (",".join(value) if isinstance(value, list) else str(value)).strip()


@dataclass
class Component:
    name: str
    line: int
    properties: dict[str, list[Property]] = field(default_factory=dict)
    children: list["Component"] = field(default_factory=list)
    unreadable_lines: list[int] = field(default_factory=list)
    is_closed: bool = False

    def all(self, name: str) -> list[Property]:
        return [one for one in self.properties.get(name, ()) if one.value]

    def first(self, name: str) -> Property | None:
        return next(iter(self.all(name)), None)

    def text(self, name: str) -> str:
        return found.value if (found := self.first(name)) else ""

    def named(self, name: str) -> list["Component"]:
        return [child for child in self.children if child.name == name]


def parse(text: str) -> list[Component]:
    """The file's VCALENDARs. Entries that stand outside any get one of their own."""
    calendars: list[Component] = []
    stack: list[Component] = []
    for number, line in _unfolded(_QUOTED_PRINTABLE.sub(_as_plain_text, textwrap.dedent(text))):
        try:
            name, parameters, value = Contentline(_mended(line[:300]) + line[300:]).parts()
        except ValueError:
            if stack and not line.upper().startswith("X-"):
                stack[-1].unreadable_lines.append(number)
            continue
        name, value = name.upper(), value.strip()
        if name == "BEGIN":
            _open(Component(value.upper(), number), stack, calendars)
        elif name == "END":
            _close(value.upper(), stack)
        elif stack:
            stack[-1].properties.setdefault(name, []).append(Property(value, parameters))
    return calendars


def _mended(head: str) -> str:
    return _UNQUOTED_ZONE.sub(r'"\1"', _EMPTY_PARAMETER.sub(r"\1", head))


def _as_plain_text(found: re.Match[str]) -> str:
    """Blank lines take the place of those that were joined, so that the report's line numbers stay true."""
    content = quopri.decodestring(re.sub(r"(?<!=)\n[ \t]", "", found[3]).encode())
    charset = re.search(r"(?i)CHARSET=([\w-]+)", found[2])
    try:
        text = decode(content, charset[1] if charset else "")[0]
    except InvalidInput:
        text = content.decode(errors="replace")
    return f"{found[1]}:" + text.replace("\n", "\\n") + "\n" * found[3].count("\n")


def _open(component: Component, stack: list[Component], calendars: list[Component]) -> None:
    if component.name == "VCALENDAR":
        stack[:] = [component]
        calendars.append(component)
        return
    if not stack:
        _open(Component("VCALENDAR", component.line), stack, calendars)
    if component.name in _TOP_LEVEL:
        del stack[1:]
    stack[-1].children.append(component)
    stack.append(component)


def _close(name: str, stack: list[Component]) -> None:
    names = [component.name for component in stack[:4]]
    if name in names:
        stack[names.index(name)].is_closed = True
        del stack[names.index(name) :]


def _unfolded(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    parts: list[str] = []
    for number, line in enumerate(text.replace("\n\ufeff", "\n").split("\n"), start=1):
        if parts and line.startswith((" ", "\t")):
            parts.append(line[1:])
        elif line.strip():
            if parts:
                yield start, "".join(parts)
            start, parts = number, [line]
    if parts:
        yield start, "".join(parts)


def moment(text: str) -> When:
    """A date, a UTC time or a naive one. Raises InvalidInput."""
    try:
        if found := _MOMENT.fullmatch(text := text.strip()):
            year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
            if not found[4]:
                return date(year, month, day)
            midnight = datetime(year, month, day, tzinfo=UTC if found[7] else None)
            if hour <= 24 and minute < 60:
                return midnight + timedelta(hours=hour, minutes=minute, seconds=min(second, 59))
        elif when := require_date(text):
            return when
    except (ValueError, OverflowError):
        pass
    raise InvalidInput(_("“%(text)s” is not a date.") % {"text": text[:60]})


def day_meant(when: datetime) -> date:
    """Some programs name a whole day by its midnight, and write that in UTC."""
    is_next_midnight = when.tzinfo == UTC and when.hour > 12 and not when.second
    return when.date() + DAY if is_next_midnight else when.date()


def duration(text: str) -> timedelta:
    try:
        if abs(length := vDuration.from_ical(text.strip().upper())) < _LONGEST_DURATION:
            return length
    except (ValueError, OverflowError):
        pass
    raise InvalidInput(_("“%(text)s” is not a duration.") % {"text": text[:60]})
