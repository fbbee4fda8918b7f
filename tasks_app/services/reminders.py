"""Ties the reminders that were asked for to their task, so that they move and repeat with it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from amaya_site.text import when_text
from amaya_site.times import (
    DAY,
    When,
    ahead_of,
    as_instant,
    from_key,
    instant,
    last_instant,
    lead_of,
    local_day,
    placed,
    shifted,
)
from tasks_app.models import Task, TaskKind, TaskReminder
from tasks_app.series import planned_keys

MAX_REMINDERS = 30

# At a time, or that long before the task.
Wanted = datetime | timedelta


def reminders_as_asked(asked: Sequence[When | timedelta]) -> list[Wanted]:
    if len(asked) > MAX_REMINDERS:
        raise InvalidInput(_("A task can have %(limit)d reminders at most.") % {"limit": MAX_REMINDERS})
    return [one if isinstance(one, datetime | timedelta) else as_instant(one) for one in asked]


def reminders_carried_over(kept: Sequence[TaskReminder], *, before: Task, task: Task, now: datetime) -> list[Wanted]:
    """What becomes of a task's reminders when its times change from those of `before`."""
    old, new = before.anchor, task.anchor
    if before.is_reminder_only and before.reminder_time_utc and not (task.start or task.due):
        return [one.lead if one.at_utc < before.reminder_time_utc else one.at_utc for one in kept]
    if not (old and new and (before.start or before.due) and (task.start or task.due)):
        return [reminder.at_utc for reminder in kept]
    is_alike = isinstance(old, datetime) == isinstance(new, datetime)
    if before.is_series and is_alike:
        return [reminder.lead for reminder in kept]
    carried: list[Wanted] = []
    for reminder in kept:
        by_days = instant(shifted(reminder.at_utc, old=old, new=new, zone=task.zone), task.zone)
        moved = ahead_of(new, reminder.lead, task.zone) if is_alike and old != new else by_days
        # Bringing a task forward must not lose a reminder in the past while its old time can still serve.
        is_lost = moved <= now < reminder.at_utc <= last_instant(new, task.zone)
        carried.append(reminder.at_utc if is_lost or old == new else moved)
    return carried


def reminder_rows(task: Task, wanted: Sequence[Wanted]) -> list[TaskReminder]:
    if not (anchor := task.anchor):
        if wanted:
            raise InvalidInput(_("A reminder ahead of a task needs the task to have a start or a deadline."))
        return []
    rows: dict[Wanted, TaskReminder] = {}
    for one in wanted:
        if isinstance(one, timedelta):
            at, lead = ahead_of(anchor, one, task.zone), one
        else:
            at = instant(one, task.zone)
            lead = lead_of(at, before=_occurrence_meant(task, at) or anchor, zone=task.zone)
        rows.setdefault(lead if task.is_series else at, TaskReminder(task=task, at_utc=at, lead=lead))
    return list(rows.values())


def refuse_past_reminders(task: Task, wanted: Sequence[Wanted], *, kept: Sequence[TaskReminder], now: datetime) -> None:
    """An import keeps its history, and a series may start in the past."""
    if task.is_series or task.external_key or task.external_source:
        return
    named = {instant(one, task.zone) for one in wanted if isinstance(one, datetime)}
    earliest = min(named - {reminder.at_utc for reminder in kept}, default=None)
    if earliest and earliest <= now:
        raise InvalidInput(_("The reminder time %(when)s has already passed.") % {"when": when_text(earliest)})


def reminders_save(reminders: list[TaskReminder], *, kept: Sequence[TaskReminder]) -> bool:
    """Writes only the difference, and says whether there was any."""
    old = {(reminder.at_utc, reminder.lead): reminder for reminder in kept}
    new = {(reminder.at_utc, reminder.lead): reminder for reminder in reminders}
    for gone in old.keys() - new.keys():
        old[gone].delete()
    for added in new.keys() - old.keys():
        new[added].save(force_insert=True)
    return old.keys() != new.keys()


def _occurrence_meant(task: Task, reminder: datetime) -> When | None:
    """A series' reminder may be given for any occurrence, such as the next one of a series begun years ago."""
    if not task.is_series or not task.anchor or reminder == task.anchor:
        return None
    zone = task.zone
    day = local_day(reminder, zone)
    if that_day := [placed(from_key(key), zone) for key in planned_keys(task, since=day, until=day + DAY)]:
        return next((when for when in that_day if instant(when, zone) >= reminder), that_day[-1])
    if day <= local_day(task.anchor, zone) or task.kind == TaskKind.REMINDER:
        return None
    following = next(planned_keys(task, since=day), None)
    return placed(from_key(following), zone) if following else None
