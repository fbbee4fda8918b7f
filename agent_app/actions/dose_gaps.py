"""Warns when a change of time zone brings two doses closer together, or further apart."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.text import shorten, when_text
from amaya_site.times import DAY, from_key, instant, wall_clock
from tasks_app.models import Task, TaskStatus
from tasks_app.series import isolated, occurrence_times

_HOUR = timedelta(hours=1)
_REACH = 8 * DAY  # Takes in a weekly dose.

Dose = tuple[datetime, datetime]  # Its wall-clock time, and the instant at which it is due.


def dose_warnings(old: ZoneInfo, new: ZoneInfo, at: datetime) -> list[str]:
    """Ask before the change is made. A pinned medicine keeps its gaps."""
    lines: list[str] = []
    series = Task.objects.filter(status=TaskStatus.TODO, is_zone_pinned=False, series_start__gt="")
    for task in filter(_may_be_medicine, series.order_by("-is_medicine", "pk")):
        with isolated(task):
            lines += _gap_lines(task, _doses_around(task, old, new, at), new)
    return lines


def advice() -> str:
    return _("For a medicine, ask your doctor or pharmacist if that matters. I can move a dose, or pin it to one zone.")


def _may_be_medicine(task: Task) -> bool:
    """Most medicines are plain repeating reminders that were never marked, and a title does not tell."""
    return task.is_medicine or task.is_reminder_only


def _doses_around(task: Task, old: ZoneInfo, new: ZoneInfo, at: datetime) -> list[Dose]:
    """The last before the change and the first after it. Between them, one that the clock jumps over rings at once."""
    clock = wall_clock(at, old)
    last = _last_turn(task, before=clock + timedelta.resolution)
    doses = [(last, instant(last, old))] if last else []
    # After an earlier change of zone, the last one came at another time than the old zone would give.
    row = task.exceptions.filter(due_at_utc__range=(at - _REACH, at)).order_by("key").last()
    wall = from_key(row.key) if row and row.key else None
    if row and row.due_at_utc and isinstance(wall, datetime) and all(wall >= dose[0] for dose in doses):
        doses = [(wall, row.due_at_utc)]
    after = max([clock, *(dose[0] for dose in doses)])
    since = max(after, _last_turn(task, before=wall_clock(at, new)) or after)
    jumped: list[Dose] = []
    for turn in (turn for turn in _turns(task, since, clock + _REACH) if turn > after):
        if (due := instant(turn, new)) > at:
            return [*doses, *jumped, (turn, due)]
        jumped = [(turn, at)]
    return [*doses, *jumped]


def _turns(task: Task, since: datetime, until: datetime) -> Iterator[datetime]:
    return (when for when in occurrence_times(task, since=since, until=until) if isinstance(when, datetime))


def _last_turn(task: Task, *, before: datetime) -> datetime | None:
    """It looks nearby first, because the write lock is held and a week of a minutely series takes seconds."""
    for reach in (_HOUR / 12, _HOUR, DAY, _REACH):
        if last := max(_turns(task, before - reach, before), default=None):
            return last
    return None


def _gap_lines(task: Task, doses: list[Dose], zone: ZoneInfo) -> Iterator[str]:
    for (last_wall, last), (wall, due) in pairwise(doses):
        gap, usual = due - last, wall - max(last_wall, _last_turn(task, before=wall) or last_wall)
        if abs(gap - usual) >= _HOUR:
            sentence = (
                _("“%(title)s”: the one at %(when)s comes only %(gap)s h after the one before, not %(usual)s h.")
                if gap < usual
                else _("“%(title)s”: the one at %(when)s comes %(gap)s h after the one before, not %(usual)s h.")
            )
            details = {"title": shorten(task.title, 60), "gap": _hours(gap), "usual": _hours(usual)}
            yield sentence % (details | {"when": when_in(due, zone)})


def when_in(at: datetime, zone: ZoneInfo) -> str:
    with timezone.override(zone):
        return when_text(at)


def _hours(length: timedelta) -> str:
    return f"{round(length / _HOUR, 1):g}"
