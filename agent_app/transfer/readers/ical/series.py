"""Gives an entry its repeats: rules, added and excluded dates, and the occurrences that were edited."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from itertools import islice
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from agent_app.transfer.entries import Deviation, Entry
from agent_app.transfer.readers.ical.components import duration, moment
from agent_app.transfer.readers.ical.items import Item
from agent_app.transfer.readers.repeats import repeat_from
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import shorten
from tasks_app.models import MAX_TITLE_CHARS, TaskStatus
from tasks_app.recurrence import calendar_rule, expand, parse_rule
from tasks_app.services.fields import MAX_CONTENT_CHARS
from tasks_app.times import DAY, When, local_day, shifted, wall_clock

# What a task's one rule cannot say is spelled out date by date, up to this many.
MOST_SPELLED_OUT = 300
_WEEKDAY_NUMBER = re.compile(r"[+-]?\d(?=MO|TU|WE|TH|FR|SA|SU)")
_UNTIL = re.compile(r"(?<=UNTIL=)[12]\d{7}(T\d{6}Z?)?")


def repeats(item: Item) -> bool:
    return any(item.component.first(name) for name in ("RRULE", "RDATE"))


@dataclass
class Series:
    entry: Entry
    master: Item
    first: When

    @cached_property
    def zone(self) -> ZoneInfo:
        """The zone on whose wall clock it repeats."""
        if not isinstance(self.first, datetime) or not self.first.tzinfo:
            return current_user().zone
        if isinstance(self.first.tzinfo, ZoneInfo):
            return self.first.tzinfo
        hours, rest = divmod(self.first.utcoffset() or timedelta(0), timedelta(hours=1))
        return ZoneInfo(f"Etc/GMT{-hours:+d}" if hours and not rest and -12 <= hours <= 14 else "UTC")

    def apply(self, edited: list[Item]) -> None:
        fields = self.entry.fields
        if isinstance(self.first, datetime) and self.first.tzinfo:
            fields["pinned_zone"] = self.zone.key
        self._add_rules()
        self._add_dates()
        for item in sorted(edited, key=lambda item: (not _reaches_forward(item), item.revision)):
            try:
                self._add_edit(item)
            except InvalidInput as error:
                item.report.skip(item.where, error)
        excluded = [when for when, _end in self._listed("EXDATE")]
        excluded += [when for rule in self.master.component.all("EXRULE") for when in self._spelled_out(rule.value)]
        self.entry.deviations += [Deviation(when, TaskStatus.CANCELLED) for when in excluded]
        if self.entry.deviations and not (fields["recurrence_rule"] or fields["extra_dates"]):
            fields["extra_dates"] = [self.first]  # A series of one, so that its edit or exclusion still holds.

    def _add_rules(self) -> None:
        component = self.master.component
        own = component.text("X-AMAYA-RRULE")
        rules = [own] if own else list(dict.fromkeys(self._mended(rule.value) for rule in component.all("RRULE")))
        if rules:
            repeat_from(
                self.entry, rules[0], first=self.first, zone=self.zone, report=self.master.report, as_is=bool(own)
            )
        for rule in rules[1:]:
            self._extend(self._spelled_out(rule))

    def _mended(self, rule: str) -> str:
        """As its writer meant it. Raises InvalidInput for a series that was deleted from its first occurrence on."""
        rule = rule.upper()
        if "FREQ=WEEKLY" in rule:
            rule = _WEEKDAY_NUMBER.sub("", rule)
        if not (found := _UNTIL.search(rule)):
            return rule
        until = moment(found[0])
        if isinstance(until, datetime) and not isinstance(self.first, datetime):
            until = _day_meant(until)
            rule = rule.replace(found[0], f"{until:%Y%m%d}")
        is_over = local_day(until, UTC) + DAY < local_day(self.first, self.zone)
        if is_over and not self.master.component.first("RDATE"):
            raise InvalidInput(_("The series ends before its first occurrence."))
        return rule

    def _add_dates(self) -> None:
        # Beside a rule that only Amaya can follow, RDATE spells that rule out for other programs.
        listed = list(self._listed("X-AMAYA-RDATE" if self.master.component.text("X-AMAYA-RRULE") else "RDATE"))
        self._extend([when for when, _end in listed])
        self.entry.deviations += [Deviation(when, to=when, end=end) for when, end in listed if end]

    def _extend(self, dates: list[When]) -> None:
        self.entry.fields["extra_dates"] = [*self.entry.fields["extra_dates"], *dates]

    def _add_edit(self, item: Item) -> None:
        planned, to = item.time("RECURRENCE-ID"), item.anchor
        assert planned
        assert to
        planned, end = self._occurrence(planned), item.finish if item.is_event else None
        title = shorten(item.title, MAX_TITLE_CHARS) if item.title != self.master.title else ""
        following = self._following(planned) if _reaches_forward(item) else []
        for when in (planned, *following):
            moved, moved_end = (one and shifted(one, old=planned, new=when, zone=self.zone) for one in (to, end))
            self.entry.deviations.append(Deviation(when, item.status, to=moved, end=moved_end, title=title))
        # An occurrence has no notes of its own.
        if own := [note for note in item.notes() if note and note not in self.master.notes()]:
            notes = f"{self.entry.fields['content']}\n\n{local_day(to, self.zone)}: {' '.join(own)}"
            self.entry.fields["content"] = shorten(notes.strip(), MAX_CONTENT_CHARS)

    def _following(self, planned: When) -> list[When]:
        rule, after = self.entry.fields["recurrence_rule"], wall_clock(planned, self.zone) + timedelta(seconds=1)
        extra = [when for when in self.entry.fields["extra_dates"] if wall_clock(when, self.zone) >= after]
        return [*(self._spelled_out(rule, since=after) if rule else ()), *extra]

    def _spelled_out(self, text: str, since: When | None = None) -> list[When]:
        try:
            rule = parse_rule(calendar_rule(text, start=wall_clock(self.first, self.zone)))
        except InvalidInput as error:
            self.master.report.note(self.entry.where, error)
            return []
        dates = list(islice(expand(rule, self.first, zone=self.zone, since=since), MOST_SPELLED_OUT))
        if len(dates) == MOST_SPELLED_OUT:
            last = local_day(dates[-1], self.zone)
            self.master.report.note(self.entry.where, _("Its repeats are exact only until %(day)s.") % {"day": last})
        return dates

    def _listed(self, name: str) -> Iterator[tuple[When, When | None]]:
        """Each date, with its end if it is a period."""
        for listing in self.master.component.all(name):
            for text in filter(str.strip, listing.value.split(",")):
                start, _slash, end = text.partition("/")
                try:
                    when = self.master.placed(start, listing)
                    until = when + duration(end) if "P" in end else self.master.placed(end, listing) if end else None
                except InvalidInput as error:
                    self.master.report.note(self.entry.where, f"{name}: {error}")
                else:
                    yield self._occurrence(when), until

    def _occurrence(self, when: When) -> When:
        """A date that names an occurrence by its start, as the task's anchor will be for it."""
        if isinstance(when, datetime) and not isinstance(self.master.start or self.first, datetime):
            when = _day_meant(when)
        start = self.master.start
        return shifted(when, old=start, new=self.first, zone=self.zone) if start and start != self.first else when


def _day_meant(when: datetime) -> date:
    """Some programs name an all-day occurrence by its midnight, and write that in UTC."""
    return when.date() + DAY if when.tzinfo == UTC and when.hour > 12 and not when.second else when.date()


def _reaches_forward(item: Item) -> bool:
    planned = item.component.first("RECURRENCE-ID")
    return bool(planned and planned.parameter("RANGE").upper() == "THISANDFUTURE")
