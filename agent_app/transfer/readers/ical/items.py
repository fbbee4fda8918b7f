"""One VEVENT or VTODO, in a task's terms."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from django.utils.translation import gettext as _

from agent_app.transfer.entries import Sign, plain_fields
from agent_app.transfer.readers.ical.components import Component, Property, day_meant, duration, moment
from agent_app.transfer.readers.ical.zones import Zones
from agent_app.transfer.report import Report, place
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.times import DAY, When, instant, wall_clock
from tasks_app.models import Priority, TaskStatus
from tasks_app.services import TaskFields
from tasks_app.services.reminders import MAX_REMINDERS
from tasks_app.services.timing import LONGEST_LEAD, YEARS, check_year

_PRIORITIES = dict.fromkeys("1234", Priority.HIGH) | {"5": Priority.MEDIUM} | dict.fromkeys("6789", Priority.LOW)
_TIME_OF_DAY = re.compile(r"T(?!0000|2359)\d{4}")
_LONGEST_REPEAT = timedelta(days=31)


@dataclass
class Item:
    """Reading a time raises InvalidInput if it is not one."""

    component: Component
    zones: Zones
    report: Report

    @property
    def is_event(self) -> bool:
        return self.component.name == "VEVENT"

    @property
    def title(self) -> str:
        return self.component.text("SUMMARY")

    @property
    def where(self) -> str:
        return place(self.component.line, self.title)

    @property
    def revision(self) -> int:
        text = self.component.text("SEQUENCE")[:9]
        return int(text) if text.isdecimal() else 0

    @property
    def status(self) -> TaskStatus:
        status = self.component.text("STATUS").upper()
        if status == "CANCELLED":
            return TaskStatus.CANCELLED
        looks_done = self.component.text("COMPLETED") or self.component.text("PERCENT-COMPLETE") == "100"
        is_done = status == "COMPLETED" or (not status and looks_done)
        return TaskStatus.DONE if is_done or self.component.text("X-AMAYA-DONE") else TaskStatus.TODO

    @property
    def reaches_forward(self) -> bool:
        planned = self.component.first("RECURRENCE-ID")
        return bool(planned and planned.parameter("RANGE").upper() == "THISANDFUTURE")

    @property
    def triggers(self) -> set[str]:
        return {alarm.text("TRIGGER") for alarm in self._alarms()}

    @cached_property
    def start(self) -> When | None:
        start = self.time("DTSTART") or self.time("RECURRENCE-ID") or (self.time("DTEND") if self.is_event else None)
        return day_meant(start) if isinstance(start, datetime) and self._is_all_day_by_outlook else start

    @cached_property
    def finish(self) -> When | None:
        """An event's end, as the last day of an all-day one, or a to-do's deadline."""
        start = self.start
        try:
            finish = self.time("DTEND" if self.is_event else "DUE")
            if start and not finish and (text := self.component.text("DURATION")):
                finish = _after(start, duration(text))
        except InvalidInput as error:
            if not self.is_event:
                raise
            self.report.note(self.where, _("Its end was left out. %(cause)s") % {"cause": error})
            return None
        if not (start and finish and self.is_event):
            return finish
        if not isinstance(start, datetime):
            if isinstance(finish, datetime) and finish.tzinfo == UTC and self._is_all_day_by_outlook:
                finish = day_meant(finish)
            return max(start, _last_day(finish))
        if instant(finish, start.tzinfo or current_user().zone) < instant(start, current_user().zone):
            self.report.note(self.where, _("It ends before it starts, so its end was left out."))
            return None
        return finish if isinstance(finish, datetime) else max(start.date(), finish - DAY)

    @property
    def anchor(self) -> When | None:
        """As Task.anchor will be."""
        return self.start if self.is_event else self.finish or self.start

    @property
    def _is_all_day_by_outlook(self) -> bool:
        flags = ("X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT")
        return any(self.component.text(flag).upper() == "TRUE" for flag in flags)

    def time(self, name: str) -> When | None:
        found = self.component.first(name)
        return self.placed(found.value, found) if found else None

    def stamp(self, name: str) -> datetime | None:
        """For bookkeeping times, which are not worth losing the entry for."""
        with suppress(InvalidInput):
            if when := self.time(name):
                return instant(when, UTC)
        return None

    def placed(self, text: str, source: Property) -> When:
        """Naive only for a floating time in a calendar that has no zone of its own."""
        check_year(when := moment(text))
        if not isinstance(when, datetime):
            return when
        if source.parameter("VALUE").upper() == "DATE" and when.hour == when.minute == 0 and not self._is_timed(source):
            return when.date()
        if when.tzinfo:
            return when.astimezone(self.zones.home or UTC)
        # An end or an exception that names no zone is on the same clock as the start.
        tzid = source.parameter("TZID") or (self.component.first("DTSTART") or source).parameter("TZID")
        return when.replace(tzinfo=self.zones.at(tzid, when) if tzid else self.zones.home)

    def _is_timed(self, source: Property) -> bool:
        """Whether it is one end of a span whose other end has a time of day, whatever their labels say."""
        ends = [one for name in ("DTSTART", "DTEND", "DUE") for one in self.component.all(name)]
        return source in ends and any(_TIME_OF_DAY.search(one.value) for one in ends)

    def notes(self) -> list[str]:
        text = self.component.text
        tags = ", ".join(one.value for one in self.component.all("CATEGORIES"))
        return [text("DESCRIPTION"), Sign.PLACE.line(text("LOCATION")), text("URL"), Sign.TAGS.line(tags)]

    def fields(self) -> TaskFields:
        if self.is_event and not self.start:
            raise InvalidInput(_("An event needs a start."))
        fields = plain_fields(self.title or self.component.text("DESCRIPTION").partition("\n")[0], *self.notes())
        fields["priority"] = self._priority()
        if self.is_event:
            fields["start"], fields["end"], fields["is_fixed_time_event"] = self.start, self.finish, True
        else:
            # Apple gives each to-do a start that only repeats its deadline.
            fields["start"], fields["due"] = None if self.start == self.finish else self.start, self.anchor
        fields["reminders"] = self._reminders()
        # Nobody wants to be woken for each holiday and birthday.
        is_all_day_event = self.is_event and not isinstance(self.start, datetime)
        fields["has_default_reminder"] = not (fields["reminders"] or is_all_day_event)
        # Left out otherwise, so that the fingerprints of entries that were imported before stay the same.
        if is_all_day_event and self._takes_the_day:
            fields["busy"] = True
        return fields

    @property
    def _takes_the_day(self) -> bool:
        """TRANSP is no guide, since some programs mark every birthday and holiday as opaque."""
        text = self.component.text
        statuses = {text(f"X-MICROSOFT-{name}BUSYSTATUS").upper() for name in ("CDO-", "MSNCALENDAR-")}
        return "OOF" in statuses or text("X-AMAYA-BUSY").upper() == "TRUE"

    def _priority(self) -> Priority:
        if (text := self.component.text("PRIORITY")) not in ("", "0", *_PRIORITIES):
            self.report.note_invalid(self.where, "PRIORITY", text)
        return _PRIORITIES.get(text, Priority.NONE)

    def _alarms(self) -> Iterator[Component]:
        for alarm in self.component.named("VALARM"):
            # Apple writes a trigger in 1976 for "no alarm" and for an alarm at a place.
            if alarm.text("ACTION").upper() != "NONE" and not alarm.text("TRIGGER").startswith("19760401"):
                yield alarm

    def _reminders(self) -> list[When | timedelta]:
        firsts, repeats = [], []
        for alarm in self._alarms():
            try:
                firsts.append(first := self._reminder(alarm.first("TRIGGER")))
                repeats += _repeats_of(alarm, first)
            except InvalidInput:
                self.report.note(self.where, _("A reminder could not be read, and was left out."))
        reminders = list(dict.fromkeys(map(self._by_day, (*firsts, *repeats))))
        if len(reminders) > MAX_REMINDERS:
            self.report.note(self.where, _("Only its first %(count)d reminders were kept.") % {"count": MAX_REMINDERS})
        return reminders[:MAX_REMINDERS]

    def _by_day(self, reminder: When | timedelta) -> When | timedelta:
        """For a to-do that is due on a day, "when due" means that day's usual hour, and not its midnight."""
        is_by_day = not self.is_event and not isinstance(self.anchor, datetime)
        if is_by_day and isinstance(reminder, timedelta) and not reminder.seconds:
            return reminder - timedelta(hours=current_user().default_hour)
        return reminder

    def _reminder(self, trigger: Property | None) -> When | timedelta:
        if trigger and trigger.value[0].isdigit():
            return self.placed(trigger.value, trigger)
        if not (trigger and self.anchor):
            raise InvalidInput
        base = self.start or self.anchor
        if trigger.parameter("RELATED").upper() == "END" and self.finish:
            base = self.finish + DAY if self.is_event and not isinstance(self.finish, datetime) else self.finish
        zone = current_user().zone
        lead = wall_clock(self.anchor, zone) - wall_clock(base, zone) - duration(trigger.value)
        if abs(lead) > LONGEST_LEAD:
            raise InvalidInput
        return lead


def _repeats_of(alarm: Component, first: When | timedelta) -> list[When | timedelta]:
    count = alarm.text("REPEAT")[:9]
    if not (count.isdecimal() and alarm.text("DURATION")):
        return []
    delays = (duration(alarm.text("DURATION")) * (n + 1) for n in range(min(int(count), MAX_REMINDERS)))
    near = [delay for delay in delays if abs(delay) < _LONGEST_REPEAT]
    return [first - delay if isinstance(first, timedelta) else first + delay for delay in near]


def _after(start: When, length: timedelta) -> When:
    """Days are counted on the wall clock, and hours as they elapse."""
    end = start + timedelta(days=length.days)
    if isinstance(end, datetime):
        rest = timedelta(seconds=length.seconds)
        end = (end.astimezone(UTC) + rest).astimezone(end.tzinfo) if end.tzinfo else end + rest
    return end if end.year in YEARS else start


def _last_day(end: When) -> When:
    """iCalendar gives the moment after the event."""
    return (end - timedelta(seconds=1)).date() if isinstance(end, datetime) else end - DAY
