"""Finds the occurrences of a stored series that a calendar's edits and exclusions mean."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, time
from itertools import islice

from django.utils.translation import gettext as _

from agent_app.transfer.entries import MOST_SPELLED_OUT, Deviation, Entry
from agent_app.transfer.occurrence_records import Record
from agent_app.transfer.report import Report
from amaya_site.times import DAY, When, from_key, instant, local_day, shifted, to_key, wall_clock
from tasks_app.habits import habit_of
from tasks_app.models import Task, TaskStatus
from tasks_app.series import dose_leads, planned_keys


def records_by_key(entry: Entry, task: Task, *, now: datetime, report: Report) -> dict[str, Record]:
    """All that the entry says about its task's occurrences.

    Amaya's own records are exact. The standard properties add to them only what another program has changed.
    """
    if not task.is_series:
        # Each time that a habit was done has a key of its own.
        return {record.key: record for record in entry.records if not record.key or habit_of(task)}
    records = {record.key: record.model_copy() for record in entry.records if record.key}
    for key, one in deviations_by_key(entry, task, now=now, report=report).items():
        is_new = key not in records
        record = records.setdefault(key, Record(key=key))
        if one.status != TaskStatus.TODO:
            record.status = one.status
        if one.to and (is_new or to_key(one.to, task.zone) != record.placed_at):
            record.moved_to = to_key(one.to, task.zone)
            record.moved_end = to_key(one.end, task.zone) if one.end else ""
        record.title = one.title or record.title
        if one.status == TaskStatus.CANCELLED:
            for dose in doses_of_turn(task, key):
                records.setdefault(dose, Record(key=dose)).status = one.status
    return records


def deviations_by_key(entry: Entry, task: Task, *, now: datetime, report: Report) -> dict[str, Deviation]:
    """An edit to "this and future" holds until the next such edit, and gives way to an edit of one occurrence."""
    by_key: dict[str, Deviation] = {}
    onward = (one for one in entry.deviations if one.reaches_forward)
    for one in sorted(onward, key=lambda one: instant(one.planned, task.zone)):
        first = from_key(keys_meant(task, one)[0])
        past, future = _keys_from(task, first, now=now)
        by_key |= {key: _carried(one, old=first, new=from_key(key), task=task) for key in (*past, *future)}
        if len(future) == MOST_SPELLED_OUT:
            report.note(entry.where, _("Its repeats are exact only until %(day)s.") % {"day": future[-1][:10]})
    for one in sorted(entry.deviations, key=lambda one: not one.reaches_forward):
        by_key |= dict.fromkeys(keys_meant(task, one), one)
    return by_key


def doses_of_turn(task: Task, key: str) -> list[str]:
    """A calendar sees "08:00 and 20:00 daily" as one entry a day, and Amaya as two occurrences."""
    leads = dose_leads(task)
    if len(leads) < 2:
        return [key]
    return [to_key(wall_clock(from_key(key), task.zone) - lead, task.zone) for lead in leads]


def keys_meant(task: Task, deviation: Deviation) -> list[str]:
    """Some programs give only the day, or its midnight, for an occurrence that has a time."""
    planned, zone = deviation.planned, task.zone
    key, day = to_key(planned, zone), local_day(planned, zone)
    if not _is_whole_day(planned):
        return [key]
    that_day = list(planned_keys(task, since=day, until=day + DAY))
    if key in that_day or not that_day:
        return [key]
    return that_day[:1] if deviation.to else that_day


def _is_whole_day(when: When) -> bool:
    return not isinstance(when, datetime) or (when.time() == time.min and when.tzinfo != UTC)


def _keys_from(task: Task, first: When, *, now: datetime) -> Iterator[list[str]]:
    """Those before today, then those from today on: years of history must not use up the share of what lies ahead."""
    today = max(instant(first, task.zone), instant(local_day(now, task.zone), task.zone))
    for keys in (planned_keys(task, since=first, until=today), planned_keys(task, since=today)):
        yield list(islice(keys, MOST_SPELLED_OUT))


def _carried(deviation: Deviation, *, old: When, new: When, task: Task) -> Deviation:
    to, end = (when and shifted(when, old=old, new=new, zone=task.zone) for when in (deviation.to, deviation.end))
    return replace(deviation, planned=new, to=to, end=end)
