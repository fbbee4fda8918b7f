"""Gives an entry its repeats: rules, added and excluded dates, and the occurrences that were edited."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import cached_property
from itertools import islice
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from agent_app.transfer.entries import MOST_SPELLED_OUT, Deviation, Entry
from agent_app.transfer.readers.ical.components import day_meant, duration, moment
from agent_app.transfer.readers.ical.items import Item
from agent_app.transfer.readers.repeats import repeat_from
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import shorten
from amaya_site.times import DAY, When, local_day, shifted, wall_clock
from tasks_app.models import MAX_TITLE_CHARS, TaskStatus
from tasks_app.recurrence import calendar_rule, expand, parse_rule
from tasks_app.services.fields import MAX_CONTENT_CHARS

_WEEKDAY_NUMBER = re.compile(r"[+-]?\d(?=MO|TU|WE|TH|FR|SA|SU)")
_UNTIL = re.compile(r"(?<=UNTIL=)[12]\d{7}(T\d{6}Z?)?")


def repeats(item: Item) -> bool:
    return any(item.component.first(name) for name in ("RRULE", "RDATE", "X-AMAYA-RRULE", "X-AMAYA-RDATE"))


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
        self._add_rules(has_edits=bool(edited))
        self._add_dates()
        for item in edited:
            try:
                self._add_edit(item)
            except InvalidInput as error:
                item.report.skip(item.where, error)
        excluded = [self._as_meant(when) for when, _end in self._listed("EXDATE")]
        excluded += [when for rule in self.master.component.all("EXRULE") for when in self._spelled_out(rule.value)]
        self.entry.deviations += [Deviation(when, TaskStatus.CANCELLED) for when in excluded]
        if self.entry.deviations and not (fields["recurrence_rule"] or fields["extra_dates"]):
            fields["extra_dates"] = [self.first]  # A series of one, so that its edit or exclusion still holds.

    def _add_rules(self, *, has_edits: bool) -> None:
        component = self.master.component
        own = component.text("X-AMAYA-RRULE")
        rules = [own] if own else list(dict.fromkeys(self._mended(rule.value) for rule in component.all("RRULE")))
        if rules and all(map(self._ends_before_it_starts, rules)) and not component.first("RDATE"):
            self.master.report.note(self.entry.where, _("The series ends before its first occurrence."))
            if has_edits:
                self.entry.deviations.append(Deviation(self.first, TaskStatus.CANCELLED))
            else:
                self.entry.status = TaskStatus.CANCELLED
        elif rules:
            repeat_from(
                self.entry, rules[0], first=self.first, zone=self.zone, report=self.master.report, as_is=bool(own)
            )
        for rule in rules[1:]:
            self._extend(self._spelled_out(rule))

    def _mended(self, rule: str) -> str:
        """As its writer meant it."""
        rule = rule.upper()
        if "FREQ=WEEKLY" in rule:
            rule = _WEEKDAY_NUMBER.sub("", rule)
        found = _UNTIL.search(rule)
        if found and isinstance(until := moment(found[0]), datetime) and not isinstance(self.first, datetime):
            return rule.replace(found[0], f"{day_meant(until):%Y%m%d}")
        return rule

    def _ends_before_it_starts(self, rule: str) -> bool:
        """This is how calendars write a series that was deleted from its first occurrence on."""
        if not (found := _UNTIL.search(rule)):
            return False
        last_day = local_day(until := moment(found[0]), self.zone)
        if isinstance(until, datetime) and until.time() == time.min:  # Perhaps only a date, dressed as a time.
            last_day = max(last_day, until.date())
        return last_day < local_day(self.first, self.zone)

    def _add_dates(self) -> None:
        listed = list(self._listed("X-AMAYA-RDATE"))
        if not self.master.component.text("X-AMAYA-RRULE"):  # Beside that, an older export's RDATE only spells it out.
            listed += self._listed("RDATE")
        self._extend([when for when, _end in listed])
        for when, end in listed:
            if end and isinstance(self.first, datetime) and not isinstance(when, datetime):
                note = _("The added day %(day)s has no time, so it gets the series' own.") % {"day": when}
                self.master.report.note(self.entry.where, note)
            elif end:
                self.entry.deviations.append(Deviation(when, to=when, end=end))

    def _is_planned(self, when: When) -> bool:
        """A day, or its midnight, names any occurrence on that day."""
        fields, at = self.entry.fields, wall_clock(when, self.zone)
        until = at + (DAY if at.time() == time.min else timedelta(seconds=1))
        if any(one and at <= wall_clock(one, self.zone) < until for one in (self.first, *fields["extra_dates"])):
            return True
        rule = fields["recurrence_rule"]
        return bool(rule) and any(expand(parse_rule(rule), self.first, zone=self.zone, since=at, until=until))

    def _as_meant(self, when: When) -> When:
        """Some programs put a Z on the exceptions of a series whose own times are floating."""
        is_floating = isinstance(self.first, datetime) and not self.first.tzinfo
        if is_floating and isinstance(when, datetime) and when.tzinfo and not self._is_planned(when):
            return floating if self._is_planned(floating := when.replace(tzinfo=None)) else when
        return when

    def _extend(self, dates: list[When]) -> None:
        self.entry.fields["extra_dates"] = [*self.entry.fields["extra_dates"], *dates]

    def _add_edit(self, item: Item) -> None:
        planned, to = item.time("RECURRENCE-ID"), item.anchor
        assert planned
        assert to
        planned, end = self._as_meant(self._occurrence(planned)), item.finish if item.is_event else None
        if item.revision < self.master.revision and not self._is_planned(planned):
            item.report.note(item.where, _("It edits an occurrence that its series no longer has, and was left out."))
            return
        title = shorten(item.title, MAX_TITLE_CHARS) if item.title != self.master.title else ""
        self.entry.deviations.append(Deviation(planned, item.status, to, end, title, item.reaches_forward))
        if item.triggers - self.master.triggers:
            item.report.note(item.where, _("This occurrence gets its series' reminders in place of its own."))
        # An occurrence has no notes of its own.
        if own := [note for note in item.notes() if note and note not in self.master.notes()]:
            notes = f"{self.entry.fields['content']}\n\n{local_day(to, self.zone)}: {' '.join(own)}"
            self.entry.fields["content"] = shorten(notes.strip(), MAX_CONTENT_CHARS)

    def _spelled_out(self, text: str) -> list[When]:
        try:
            rule = parse_rule(calendar_rule(text, start=wall_clock(self.first, self.zone)))
        except InvalidInput as error:
            self.master.report.note(self.entry.where, error)
            return []
        dates = list(islice(expand(rule, self.first, zone=self.zone), MOST_SPELLED_OUT))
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
                    until = None
                    if end:
                        until = when + duration(end) if "P" in end else self.master.placed(end, listing)
                except InvalidInput as error:
                    self.master.report.note(self.entry.where, f"{name}: {error}")
                else:
                    yield self._occurrence(when), until

    def _occurrence(self, when: When) -> When:
        """A date that names an occurrence by its start, as the task's anchor will be for it."""
        if isinstance(when, datetime) and not isinstance(self.master.start or self.first, datetime):
            when = day_meant(when)
        start = self.master.start
        return shifted(when, old=start, new=self.first, zone=self.zone) if start and start != self.first else when
