"""Keeps a course to the doses that were asked for: where it starts and ends, its taper's steps and its cycle."""

from copy import copy
from datetime import date, datetime, time, timedelta
from itertools import accumulate, islice, pairwise
from math import ceil

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from amaya_site.times import DAY, from_key, instant, last_instant, local_day, to_key, wall_clock
from tasks_app.courses import MAX_COURSE_DAYS, read_taper, taper_text
from tasks_app.models import Task, TaskStatus
from tasks_app.recurrence import Frequency, parse_rule
from tasks_app.series import can_expand, dose_leads, occurrence_keys, occurrence_times
from tasks_app.services.fields import TaskFields


def course_settle(task: Task, fields: TaskFields, *, before: Task, now: datetime) -> TaskFields:
    """Fits its end, taper and cycle to the task's new times. Returns a later start, if the course needs one."""
    cycle_anchor(task, before=before)
    course_follow_times(task, before=before)
    course = course_restated(task, fields, before=before, now=now)
    course_apply(task, course, now=now)
    if not task.recurrence_end_at_utc or "recurrence_end" in fields:
        return {}
    is_new_course = course is not fields or (task._state.adding and not task.external_source)
    since = now if is_new_course else course_start(task, before=before)
    return _starting_from(task, since) if since else {}


def course_after_flight(task: Task, *, set_at: datetime, now: datetime) -> TaskFields:
    """A later start, if a flight west has brought back times that had gone by at `set_at` and were never doses."""
    end = task.recurrence_end_at_utc
    if not (end and now < set_at and task.needs_outcome and task.keeps_to_calendar and task.recurrence_rule):
        return {}
    is_course = task.is_medicine or end != last_instant(local_day(end, task.zone), task.zone)
    if not is_course or task.is_dense or task.external_source or task.extra_dates or "COUNT=" in task.recurrence_rule:
        return {}
    keys = list(occurrence_keys(task, since=now, until=set_at))
    revived = set(keys).difference(task.exceptions.filter(key__in=keys).values_list("key", flat=True))
    if not revived or not isinstance(task.anchor, datetime):
        return {}
    since = instant(from_key(max(revived)), task.zone) + timedelta(seconds=1)
    if task.is_reminder_only:
        return _starting_from(task, since)
    first = next(occurrence_times(task, since=since), None)
    return TaskFields(due=first, recurrence_end=end) if first and task.due and not task.start else {}


def course_apply(task: Task, fields: TaskFields, *, now: datetime) -> None:
    """Counts whole days from the first dose that is still to come, so a course begun in the evening is not short."""
    steps = read_taper(fields.get("taper", ""))
    days = sum(length for _dose, length in steps) or fields.get("course_days")
    if "taper" in fields or not task.keeps_to_calendar:
        task.taper = []
    if days is None and not (days := _days_counted_by_rule(task, fields)):
        return
    if not 1 <= days <= MAX_COURSE_DAYS:
        raise InvalidInput(_("A course lasts from 1 to %(limit)d days.") % {"limit": MAX_COURSE_DAYS})
    if not (task.keeps_to_calendar and task.recurrence_rule):
        raise InvalidInput(_("A course needs fixed times that repeat, such as every day at 8:00 and 20:00."))
    ends = ("COUNT=", "UNTIL=")
    task.recurrence_rule = ";".join(part for part in task.recurrence_rule.split(";") if not part.startswith(ends))
    task.recurrence_end_at_utc = None
    first = _next_dose(task, now)
    task.taper = [
        {"dose": dose, "days": length, "until": to_key(_end_after(task, first, passed), task.zone)}
        for (dose, length), passed in zip(steps, accumulate(length for _dose, length in steps), strict=True)
    ] or task.taper
    task.recurrence_end_at_utc = instant(_end_after(task, first, days), task.zone)


def course_restated(task: Task, fields: TaskFields, *, before: Task, now: datetime) -> TaskFields:
    """`fields`, with the length of a course that has not begun, which is then counted from its new first dose."""
    end, is_given = before.recurrence_end_at_utc, fields.keys() & {"recurrence_end", "course_days", "taper"}
    has_own_end = "COUNT=" in task.recurrence_rule or "UNTIL=" in task.recurrence_rule
    has_fixed_times = task.keeps_to_calendar and task.recurrence_rule and before.keeps_to_calendar
    if is_given or has_own_end or not (end and has_fixed_times) or task.is_dense or before.is_dense:
        return fields
    # A task that cannot be expanded is mended by giving it new times, so that must not fail.
    if _has_begun(task) or not can_expand(before):
        return fields
    first, edge = _next_dose(before, now), wall_clock(end, before.zone)
    days = ceil((edge - first) / DAY)
    if not 1 <= days <= MAX_COURSE_DAYS or _end_after(before, first, days) != edge:  # The user named that end.
        return fields
    is_whole_taper = sum(step["days"] for step in task.taper) == days
    return fields | (TaskFields(taper=taper_text(task.taper)) if is_whole_taper else TaskFields(course_days=days))


def course_start(task: Task, *, before: Task) -> datetime | None:
    """Where the first dose of a course that has begun falls under its new times. An earlier one would be one more."""
    doses = len(dose_leads(task))
    is_alike = doses and doses == len(dose_leads(before)) and task.keeps_to_calendar and not task.is_dense
    if not (is_alike and task.recurrence_rule and before.anchor and _has_begun(task) and can_expand(before)):
        return None
    day = local_day(before.anchor, before.zone)
    old, new = (list(occurrence_times(one, since=day, until=day + DAY)) for one in (before, task))
    return instant(new[-len(old)], task.zone) if 0 < len(old) <= len(new) <= doses else None


def course_first_times(task: Task, now: datetime) -> list[datetime]:
    """The times to start a course from, if it was given one before `now`. A flight west would bring that back."""
    doses = len(dose_leads(task))
    if not (doses and task.reminder_time_utc and task.reminder_time_utc < now):
        return []
    if doses > 1 and not _can_start_at_any_dose(task):
        return []
    times = [wall_clock(one, task.zone) for one in islice(occurrence_times(task, since=now), doses)]
    return times if len(times) == doses else []


def course_follow_times(task: Task, *, before: Task) -> None:
    """A course or a taper's step that ends between two doses of a day stays between them when their times change."""
    end = task.recurrence_end_at_utc
    is_same_course = end == before.recurrence_end_at_utc and task.timezone == before.timezone
    has_several = len(dose_leads(task)) > 1 or "BYHOUR" in task.recurrence_rule
    if not (end and is_same_course and has_several) or task.is_dense or before.is_dense:
        return

    def followed(edge: datetime) -> datetime:
        old, new = _midpoints(before, edge.date()), _midpoints(task, edge.date())
        return new[old.index(edge)] if edge in old and len(old) == len(new) else edge

    task.recurrence_end_at_utc = instant(followed(wall_clock(end, task.zone)), task.zone)
    task.taper = [
        step | {"until": to_key(followed(wall_clock(from_key(step["until"]), task.zone)), task.zone)}
        for step in task.taper
    ]


def cycle_anchor(task: Task, *, before: Task) -> None:
    """Writes a cycle's first day into its rule, so that a new time of day does not start the cycle afresh."""
    rule = parse_rule(task.recurrence_rule) if task.recurrence_rule and task.is_series else None
    if rule and rule.cycle and not rule.cycle.first_day:
        earlier = parse_rule(before.recurrence_rule).cycle if "X-CYCLE" in before.recurrence_rule else None
        first: date = (earlier and earlier.first_day) or local_day(from_key(task.series_start), task.zone)
        task.recurrence_rule += f";X-CYCLE-START={first:%Y%m%d}"


def _starting_from(task: Task, since: datetime) -> TaskFields:
    if not (first_times := course_first_times(task, since)):
        return {}
    notices = [one.lead for one in task.asked_reminders if one.lead not in dose_leads(task)]
    return TaskFields(reminders=[*first_times, *notices], recurrence_end=task.recurrence_end_at_utc)


def _days_counted_by_rule(task: Task, fields: TaskFields) -> int | None:
    """COUNT counts days where a medicine has several times a day, and the first of those days may be half gone."""
    is_new = task._state.adding and not task.external_source
    if not (is_new and task.is_medicine and len(dose_leads(task)) > 1 and task.recurrence_rule):
        return None
    rule = parse_rule(task.recurrence_rule)
    is_plain = rule.frequency == Frequency.DAILY and len(rule.text.split(";")) == 2
    return rule.count if is_plain and not fields.get("recurrence_end") else None


def _can_start_at_any_dose(task: Task) -> bool:
    """Whether starting from a later one of its times leaves every dose on the day that it was on."""
    rule = parse_rule(task.recurrence_rule)
    if rule.text in ("FREQ=DAILY", "FREQ=DAILY;INTERVAL=1"):
        return True
    first = wall_clock(from_key(task.series_start), task.zone)
    is_within_one_day = all((first - lead).date() == first.date() for lead in dose_leads(task))
    return is_within_one_day and not (rule.is_within_a_day or rule.hours or rule.count or task.extra_dates)


def _has_begun(task: Task) -> bool:
    return task.exceptions.exclude(due_at_utc=None, status=TaskStatus.TODO).exists()


def _next_dose(task: Task, now: datetime) -> datetime:
    since = now if isinstance(task.anchor, datetime) else local_day(now, task.zone)
    return wall_clock(next(occurrence_times(task, since=since), since), task.zone)


def _midpoints(task: Task, day: date) -> list[datetime]:
    endless = copy(task)
    endless.recurrence_end_at_utc = None
    times = (wall_clock(one, task.zone) for one in occurrence_times(endless, since=day, until=day + DAY))
    return [(first + (second - first) / 2).replace(microsecond=0) for first, second in pairwise(times)]


def _end_after(task: Task, first: datetime, days: int) -> datetime:
    """Well clear of the doses on either side, so that a change of their hour neither adds one nor drops one."""
    edge = first + days * DAY
    last = max((wall_clock(one, task.zone) for one in occurrence_times(task, since=first, until=edge)), default=first)
    if last.date() < edge.date():
        # Not the last second, which is where a last day that the user named ends.
        return max(last, datetime.combine(edge, time.min) - timedelta(minutes=1))
    return (last + (edge - last) / 2).replace(microsecond=0)
