"""A task's exact times, which an export carries beside the nearest that its format can say."""

from datetime import date, datetime, timedelta
from typing import Annotated, Self

from django.utils.translation import gettext as _
from pydantic import AwareDatetime, BaseModel, PlainSerializer, PlainValidator, ValidationError

from agent_app.transfer.entries import Entry
from agent_app.transfer.report import Report
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.times import When, from_key, wall_clock
from tasks_app.models import Task
from tasks_app.series import dose_leads
from tasks_app.services import TaskFields
from tasks_app.services.timing import check_year


def _read_time(value: object) -> When:
    when = value if isinstance(value, date) else from_key(str(value))
    check_year(when)
    return when


_Time = Annotated[When, PlainValidator(_read_time), PlainSerializer(lambda when: when.isoformat())]


class Timing(BaseModel):
    """A series' times are on the wall clock of `zone`, and a one-off's are instants."""

    # A digest of the times that were written beside it. Once someone edits those, they count and this does not.
    checksum: str
    zone: str
    is_zone_pinned: bool = False
    is_event: bool = False
    start: _Time | None = None
    end: _Time | None = None
    due: _Time | None = None
    reminders: list[_Time] = []
    leads: list[timedelta] = []
    rule: str = ""
    until: AwareDatetime | None = None
    extra_dates: list[_Time] = []

    @classmethod
    def of(cls, task: Task, *, checksum: str) -> Self:
        timing = cls(
            checksum=checksum, zone=task.timezone, is_zone_pinned=task.is_zone_pinned, is_event=task.is_fixed_time_event
        )
        if not task.is_series:
            timing.start, timing.end, timing.due = task.start, task.end, task.due
            timing.reminders = [reminder.at_utc for reminder in task.reminders.all()]
            return timing
        timing.start, timing.end, timing.due = (
            when and _on_wall_clock(when, task) for when in (task.start, task.end, task.due)
        )
        timing.leads = [reminder.lead for reminder in task.reminders.all()]
        if doses := dose_leads(task):
            times = [reminder.at_utc for reminder in task.reminders.all() if reminder.lead in doses]
            timing.reminders = [_on_wall_clock(at, task) for at in times]
            timing.leads = [lead for lead in timing.leads if lead not in doses]
        timing.rule, timing.until = task.recurrence_rule, task.recurrence_end_at_utc
        timing.extra_dates = [from_key(key) for key in task.extra_dates]
        return timing

    def text(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @property
    def needs_pinning(self) -> bool:
        """Whether it followed its user's zone, and would ring at other times if it followed this user's."""
        first = next(filter(None, (self.start, self.due, *self.reminders)), None)
        is_timed_series = bool(self.rule or self.extra_dates) and isinstance(first, datetime)
        return is_timed_series and not self.is_zone_pinned and self.zone != current_user().timezone

    def task_fields(self) -> TaskFields:
        return {
            "pinned_zone": self.zone if self.is_zone_pinned or self.needs_pinning else "",
            "is_fixed_time_event": self.is_event,
            "start": self.start,
            "end": self.end,
            "due": self.due,
            "reminders": [*self.reminders, *self.leads],
            "recurrence_rule": self.rule,
            "recurrence_end": self.until,
            "extra_dates": self.extra_dates,
        }


def take_timing(entry: Entry, text: str, *, checksum: str, report: Report) -> bool:
    """Gives the entry its exact times, and says whether it could."""
    if not text:
        return False
    try:
        timing = Timing.model_validate_json(text)
    except (ValidationError, InvalidInput):
        report.note(entry.where, _("Amaya's own record of its times could not be read, so its plain dates were used."))
        return False
    if timing.checksum != checksum:
        report.note(entry.where, _("Its times were edited after the export. Check when it will ring."))
        return False
    if timing.needs_pinning:
        report.note(entry.where, _("It keeps the time zone it was exported in, %(zone)s.") % {"zone": timing.zone[:64]})
    entry.fields.update(timing.task_fields())
    return True


def _on_wall_clock(when: When, task: Task) -> When:
    if when == task.anchor:
        return from_key(task.series_start)  # As it was given, even in the hour that a clock change skips.
    return wall_clock(when, task.zone) if isinstance(when, datetime) else when
