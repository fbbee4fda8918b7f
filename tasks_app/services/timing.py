"""Sets a task's times, rule and reminders, which only make sense together."""

from collections.abc import Sequence
from copy import copy
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import InvalidInput
from amaya_site.times import (
    DAY,
    When,
    from_key,
    instant,
    last_instant,
    local_day,
    placed,
    shifted,
    to_key,
    wall_clock,
)
from tasks_app.models import Task, TaskReminder
from tasks_app.recurrence import END_OF_TIME, end_of, expand, first_occurrence, parse_rule
from tasks_app.series import dose_leads, planned_keys
from tasks_app.services.courses import course_settle
from tasks_app.services.fields import TaskFields
from tasks_app.services.reminders import (
    Wanted,
    refuse_past_reminders,
    reminder_rows,
    reminders_as_asked,
    reminders_carried_over,
)

MAX_EXTRA_DATES = 2000
# Each occurrence that has had its notice has a row until it is over, and every pass of the reconciler reads those.
MAX_REPEATS_IN_A_NOTICE = 400
LONGEST_LEAD = timedelta(days=366)
YEARS = range(1601, 2200)

# The keys of TaskFields that this module reads, and the columns that it writes.
TIMING_FIELDS = {
    *("start", "end", "due", "is_fixed_time_event", "reminders", "notice", "has_default_reminder"),
    *("recurrence_rule", "recurrence_end", "extra_dates", "pinned_zone", "course_days", "taper"),
}
TIMING_COLUMNS = (
    *("is_fixed_time_event", "start_at_utc", "start_date", "end_at_utc", "end_date", "due_at_utc", "due_date"),
    *("timezone", "is_zone_pinned", "reminder_time_utc", "has_default_reminder"),
    *("recurrence_rule", "recurrence_end_at_utc", "series_start", "series_over_at_utc", "extra_dates"),
)


def timing_apply(task: Task, fields: TaskFields, *, kept: Sequence[TaskReminder], now: datetime) -> list[TaskReminder]:
    """Changes `task` in memory, and returns the reminders that it should now have, unsaved."""
    _check_years(fields)
    before = copy(task)
    wanted, reminders = _set_timing(task, fields, before=before, kept=kept, now=now)
    if later_start := course_settle(task, fields, before=before, now=now):
        fields = later_start
        wanted, reminders = _set_timing(task, fields, before=copy(task), kept=kept, now=now)
    del task.asked_reminders
    task.series_over_at_utc = _series_over_at(task, reminders)
    if _names_reminders(fields) or "recurrence_rule" in fields:
        _refuse_long_notice(task, reminders)
    if _names_reminders(fields):
        refuse_past_reminders(task, wanted, kept=kept, now=now)
    return reminders


def times_store(task: Task, *, start: When | None, end: When | None, due: When | None) -> None:
    zone = task.zone
    task.start_at_utc, task.start_date = start and instant(start, zone), _date_only(start)
    task.end_at_utc, task.end_date = end and last_instant(end, zone), _date_only(end)
    task.due_at_utc, task.due_date = due and last_instant(due, zone), _date_only(due)


def checked_span(start: When | None, end: When | None, zone: ZoneInfo) -> tuple[When | None, When | None]:
    """Makes both ends dates or both times, and gives an all-day event its last day."""
    if start is None:
        if end:
            raise InvalidInput(_("An end needs a start. For a deadline, give the time it is due."))
        return None, None
    if isinstance(end, datetime):
        start = start if isinstance(start, datetime) else wall_clock(start, zone)
    elif isinstance(start, datetime):
        end = end and last_instant(end, zone)
    else:
        end = end or start
    if end and instant(end, zone) < instant(start, zone):
        raise InvalidInput(_("The end comes before the start."))
    return start, end


def check_year(when: When) -> None:
    if when.year not in YEARS:
        raise InvalidInput(_("The year %(year)d is out of range.") % {"year": when.year})


def _check_years(fields: TaskFields) -> None:
    lists = (*fields.get("reminders", ()), *fields.get("notice", ()), *fields.get("extra_dates", ()))
    for when in (fields.get("start"), fields.get("end"), fields.get("due"), *lists):
        if isinstance(when, date):
            check_year(when)
        elif when and abs(when) > LONGEST_LEAD:
            raise InvalidInput(_("A reminder can be a year ahead of its task at most."))


def _names_reminders(fields: TaskFields) -> bool:
    return bool(fields.keys() & {"reminders", "notice"})


def _set_timing(
    task: Task, fields: TaskFields, *, before: Task, kept: Sequence[TaskReminder], now: datetime
) -> tuple[list[Wanted], list[TaskReminder]]:
    """Returns its reminders, as they were wanted and as rows. The rows stand in for its stored `asked_reminders`."""
    _set_zone(task, fields)
    _set_times(task, fields)
    if "recurrence_rule" in fields:
        task.recurrence_rule = parse_rule(text).text if (text := fields["recurrence_rule"].strip()) else ""
    task.has_default_reminder = fields.get("has_default_reminder", task.has_default_reminder)
    notice = fields.get("notice", ())
    if _names_reminders(fields):
        wanted = reminders_as_asked([*fields.get("reminders", ()), *notice])
    else:
        wanted = reminders_carried_over(kept, before=before, task=task, now=now)
    if not (task.start or task.due):
        wanted = _anchor_without_times(task, wanted, now)
    if notice and task.anchor and not isinstance(task.anchor, datetime):
        wanted[-len(notice) :] = [lead - timedelta(hours=current_user().default_hour) for lead in notice]
    _set_series(task, fields, given=[*wanted, from_key(before.series_start) if before.is_series else None])
    reminders = reminder_rows(task, wanted)
    if task.start or task.due:
        task.reminder_time_utc = min((reminder.at_utc for reminder in reminders), default=None)
    task.asked_reminders = reminders
    if task.repeats_after_completion and len(dose_leads(task)) > 1:
        raise InvalidInput(_("A task that repeats after completion has one time of day."))
    return wanted, reminders


def _set_zone(task: Task, fields: TaskFields) -> None:
    if not find_zone(task.timezone):  # Setting its times again mends a task that could not be expanded.
        task.is_zone_pinned, task.timezone = False, current_user().timezone
    if "pinned_zone" in fields:
        name = fields["pinned_zone"]
        if name and not (name := find_zone(name) or ""):
            raise InvalidInput(_("“%(zone)s” is not a time zone.") % {"zone": fields["pinned_zone"]})
        task.is_zone_pinned, task.timezone = bool(name), name or current_user().timezone
    given = fields.get("start", task.start) or fields.get("due", task.due)
    if given and not isinstance(given, datetime):
        task.is_zone_pinned, task.timezone = False, current_user().timezone  # A date is the same date everywhere.


def _set_times(task: Task, fields: TaskFields) -> None:
    start, end = fields.get("start", task.start), fields.get("end", task.end)
    if "start" in fields and "end" not in fields:
        is_alike = isinstance(start, datetime) == isinstance(task.start, datetime)
        end = (
            shifted(end, old=task.start, new=start, zone=task.zone)
            if is_alike and end and start and task.start
            else None
        )
    if "start" in fields and bool(start) != bool(task.start):
        task.is_fixed_time_event = bool(start)
    task.is_fixed_time_event = bool(start) and fields.get("is_fixed_time_event", task.is_fixed_time_event)
    start, end = checked_span(start, end, task.zone)
    times_store(task, start=start, end=end, due=fields.get("due", task.due))


def _anchor_without_times(task: Task, wanted: list[Wanted], now: datetime) -> list[Wanted]:
    """Such a task hangs on its first reminder. With only a rule it starts now, at the rule's own times or days."""
    zone = task.zone
    task.reminder_time_utc = min((instant(one, zone) for one in wanted if isinstance(one, datetime)), default=None)
    if task.reminder_time_utc or not task.recurrence_rule:
        return wanted
    rule = parse_rule(task.recurrence_rule)
    if rule.as_needed:
        task.reminder_time_utc = now.replace(second=0, microsecond=0)
        return [task.reminder_time_utc]
    if not (rule.is_within_a_day or rule.hours):
        times_store(task, start=None, end=None, due=first_occurrence(rule, local_day(now, zone), zone=zone))
        return wanted
    origin = wall_clock(now, zone).replace(second=0, microsecond=0)
    origin = origin.replace(minute=0) if rule.hours else origin
    first = next(expand(rule, origin, zone=zone, since=now + timedelta(seconds=1)), None)
    task.reminder_time_utc = instant(first or first_occurrence(rule, origin, zone=zone), zone)
    return [task.reminder_time_utc, *wanted]


def _set_series(task: Task, fields: TaskFields, *, given: list[When | timedelta | None]) -> None:
    zone = task.zone
    if "extra_dates" in fields:
        if len(fields["extra_dates"]) > MAX_EXTRA_DATES:
            raise InvalidInput(_("A task can have %(limit)d extra dates at most.") % {"limit": MAX_EXTRA_DATES})
        task.extra_dates = sorted({to_key(_like_anchor(task, when), zone) for when in fields["extra_dates"]})
    if "recurrence_end" in fields:
        end = fields["recurrence_end"]
        task.recurrence_end_at_utc = last_instant(end, zone) if end and YEARS.start < end.year < YEARS.stop else None
    if not (task.anchor and (task.recurrence_rule or task.extra_dates)):
        task.series_start, task.recurrence_end_at_utc, task.extra_dates = "", None, []
        return
    # The time as it was given, since 02:30 on the night that clocks go forward is stored as 03:30.
    given = [fields.get("start"), fields.get("due"), *given, task.anchor]
    anchor = next(one for one in given if isinstance(one, date) and placed(one, zone) == task.anchor)
    task.series_start = to_key(anchor, zone)
    if task.recurrence_rule:
        first_occurrence(parse_rule(task.recurrence_rule), from_key(task.series_start), zone=zone)
    if not task.is_as_needed and not any(planned_keys(task, since=date(YEARS.start, 1, 1))):
        raise InvalidInput(_("The series ends before its first occurrence."))


def _refuse_long_notice(task: Task, reminders: list[TaskReminder]) -> None:
    if not (task.is_series and task.anchor and reminders):
        return
    first, longest = instant(task.anchor, task.zone), max(abs(reminder.lead) for reminder in reminders)
    within = planned_keys(task, since=first, until=first + longest)
    if any(islice(within, MAX_REPEATS_IN_A_NOTICE, None)):
        text = _("A reminder can come %(limit)d repeats ahead of its occurrence at most. Give it less notice.")
        raise InvalidInput(text % {"limit": MAX_REPEATS_IN_A_NOTICE})


def _series_over_at(task: Task, reminders: list[TaskReminder]) -> datetime | None:
    """After its last occurrence has ended and been reminded of, to the day, in whichever zone the user then is."""
    if not task.is_series or not task.anchor:
        return None
    zone, first = task.zone, from_key(task.series_start)
    last = max(wall_clock(from_key(key), zone) for key in (task.series_start, *task.extra_dates))
    if task.recurrence_rule:
        last = max(last, end_of(parse_rule(task.recurrence_rule), first, zone=zone))
    if task.recurrence_end_at_utc:
        last = min(last, wall_clock(task.recurrence_end_at_utc, zone))
    if last >= END_OF_TIME:
        return None
    later = [at - instant(task.anchor, zone) for at in (task.end_at_utc, task.due_at_utc) if at]
    tail = max([timedelta(0), *later, *(-reminder.lead for reminder in reminders)])
    return instant((last + tail).date() + 3 * DAY, UTC)


def _like_anchor(task: Task, when: When) -> When:
    """An extra date with no time takes the series' own time of day."""
    if isinstance(task.anchor, datetime) and not isinstance(when, datetime):
        return datetime.combine(when, wall_clock(task.anchor, task.zone).time())
    return when


def _date_only(when: When | None) -> date | None:
    return None if isinstance(when, datetime) else when
