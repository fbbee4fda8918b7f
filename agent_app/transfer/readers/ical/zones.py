"""Finds the IANA zone behind a TZID, since a series has to follow a real zone's future clock changes."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.utils.translation import gettext as _
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from agent_app.transfer.readers.ical.components import Component, moment
from agent_app.transfer.report import Report
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import InvalidInput
from amaya_site.times import wall_clock
from tasks_app.recurrence import Frequency, Rule, expand, parse_rule

_OFFSET = re.compile(r"([+-])(\d\d?)[:.]?(\d\d)?")
_OFFSET_IN_A_NAME = re.compile(rf"(?:UTC|GMT|^) ?{_OFFSET.pattern}", re.IGNORECASE)
# Names that Outlook shows or writes, and that hold neither a Windows id nor a city with a zone of its own.
_OTHER_NAMES = {
    "beijing": "Asia/Shanghai",
    "北京": "Asia/Shanghai",
    "中国标准时间": "Asia/Shanghai",
    "eastern time": "America/New_York",
    "central time": "America/Chicago",
    "mountain time": "America/Denver",
    "pacific time": "America/Los_Angeles",
    "atlantic time": "America/Halifax",
    "alaska": "America/Anchorage",
    "brasilia": "America/Sao_Paulo",
    "coordinated universal time": "UTC",
    "microsoft/utc": "UTC",
}


@dataclass(frozen=True)
class _Observance:
    """A VTIMEZONE's standard time or its daylight time."""

    offset: timedelta
    onsets: list[datetime]
    rule: Rule | None

    def last_onset(self, wall: datetime) -> datetime | None:
        onsets = [onset for onset in self.onsets if onset <= wall]
        if self.rule and onsets:
            recent = expand(self.rule, self.onsets[0], since=wall - timedelta(days=370), until=wall)
            onsets += [wall_clock(onset, UTC) for onset in recent]
        return max(onsets, default=None)


class Zones:
    """One calendar's zones."""

    def __init__(self, calendar: Component, *, now: datetime, report: Report) -> None:
        self._now, self._report = now, report
        self._definitions = {zone.text("TZID"): zone for zone in calendar.named("VTIMEZONE")}
        self._observances = {tzid: _observances(zone) for tzid, zone in self._definitions.items()}
        self._closest = cache(self._find_closest)
        self._undefined = cache(self._guess_undefined)
        self.home = _by_id(calendar.text("X-WR-TIMEZONE"))  # Where Google means its UTC times to repeat.

    def at(self, tzid: str, wall: datetime) -> tzinfo:
        definition = self._definitions.get(tzid)
        if zone := _by_id(tzid) or (definition and _by_id(definition.text("X-LIC-LOCATION"))):
            return zone
        if not self._observances.get(tzid):
            return self._undefined(tzid)
        zone, offset = self._closest(tzid, wall.year), _offset_at(self._observances[tzid], wall)
        return zone if zone.utcoffset(wall) == offset else timezone(offset)

    def _find_closest(self, tzid: str, year: int) -> ZoneInfo:
        """The zone whose clock agrees most often with the definition, in that year and in this one."""
        noons = [datetime(one, 1, 1, 12) + timedelta(weeks=n) for one in {year, self._now.year} for n in range(52)]  # noqa: DTZ001
        offsets = {noon: _offset_at(self._observances[tzid], noon) for noon in noons}
        candidates = [*_hinted_at(tzid), *filter(None, [self.home]), current_user().zone, *_common_zones()]
        return max(candidates, key=lambda zone: sum(zone.utcoffset(noon) == offsets[noon] for noon in noons))

    def _guess_undefined(self, tzid: str) -> tzinfo:
        found = _OFFSET_IN_A_NAME.search(tzid)
        offset = _offset(found) if found else None
        for zone in _hinted_at(tzid):
            # Outlook labels a zone with its winter offset.
            if offset is None or offset in (zone.utcoffset(datetime(self._now.year, m, 1)) for m in (1, 7)):  # noqa: DTZ001
                return zone
        if offset is not None:
            return timezone(offset)
        zone = self.home or current_user().zone
        self._report.note(
            "", _("The time zone “%(name)s” is unknown, so %(zone)s was used.") % {"name": tzid[:80], "zone": zone.key}
        )
        return zone


def _by_id(tzid: str) -> ZoneInfo | None:
    """An IANA or Windows id, perhaps behind a vendor's prefix such as /mozilla.org/20050126_1/."""
    parts = tzid.strip('" ').replace("US-", "US/").split("/")[-4:]
    windows = WINDOWS_TO_OLSON.get(re.sub(r" \d$", "", parts[-1]).replace("Daylight", "Standard"), "")
    names = ["/".join(parts[start:]) for start in range(len(parts))]
    name = next(filter(None, map(find_zone, [*names, windows])), None)
    return ZoneInfo(name) if name else None


def _hinted_at(tzid: str) -> list[ZoneInfo]:
    """The zones whose city or everyday name appears in it."""
    text = tzid.lower()
    names = [name for words, name in _OTHER_NAMES.items() if words in text]
    names += [_zones_by_city().get(words.strip(), "") for words in re.split(r"[(),/]", text)]
    return [ZoneInfo(name) for name in names if name]


@cache
def _zones_by_city() -> dict[str, str]:
    places = sorted(name for name in available_timezones() if "/" in name and not name.startswith("Etc/"))
    return {name.rpartition("/")[2].replace("_", " ").lower(): name for name in places}


@cache
def _common_zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in filter(None, map(find_zone, sorted(set(WINDOWS_TO_OLSON.values()))))]


def _observances(definition: Component) -> list[_Observance]:
    """Empty if the definition cannot be read."""
    observances = []
    for part in (*definition.named("STANDARD"), *definition.named("DAYLIGHT")):
        found = _OFFSET.match(part.text("TZOFFSETTO"))
        onsets = [part.text("DTSTART"), *(text for one in part.all("RDATE") for text in one.value.split(","))]
        try:
            rule = parse_rule(part.text("RRULE")) if part.text("RRULE") else None
            walls = [wall_clock(moment(text), UTC) for text in onsets]
        except InvalidInput:
            return []
        if not found or (offset := _offset(found)) is None or (rule and rule.frequency != Frequency.YEARLY):
            return []
        observances.append(_Observance(offset, walls, rule))
    return observances


def _offset_at(observances: list[_Observance], wall: datetime) -> timedelta:
    return max(observances, key=lambda one: one.last_onset(wall) or datetime.min).offset  # noqa: DTZ901


def _offset(found: re.Match[str]) -> timedelta | None:
    offset = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    if offset >= timedelta(days=1):
        return None
    return -offset if found[1] == "-" else offset
