"""How a habit stands: this period's count, its streaks, and when its target is about to slip."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user
from amaya_site.errors import NotFound
from amaya_site.events.models import Event
from amaya_site.prepared import first, prepared
from amaya_site.times import DAY, When, instant, local_day, to_key
from tasks_app.models import Habit, Task, TaskStatus
from tasks_app.signals import ZONE_LEFT

NUDGE_TIME = time(18)


@dataclass(frozen=True)
class Progress:
    done: int  # In this period.
    done_today: int
    amounts: dict[str, Decimal]  # This period's totals, by unit.
    streak: int  # Periods in a row that met the target. One that is under way or paused breaks nothing.
    best_streak: int


def habit_of(task: Task) -> Habit | None:
    return first(_habits_of(task.pk))


@prepared
def _habits_of(task_id: str) -> QuerySet[Habit]:
    return Habit.objects.filter(task=task_id).select_related("task")


def progress(habit: Habit, *, now: datetime) -> Progress:
    today = local_day(now, current_user().zone)
    current, counts, done_today = _start(habit, today), Counter[date](), 0
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    done = habit.task.exceptions.filter(status=TaskStatus.DONE, key__gt="")
    for key, amount, unit in done.values_list("key", "amount", "unit"):
        day = date.fromisoformat(key[:10])  # On the clock of the place where it was done.
        counts[_start(habit, day)] += 1
        done_today += day == today
        if amount and _start(habit, day) == current:
            amounts[unit] += amount
    streak = best = 0
    start = min(counts, default=current)
    while start <= current:
        if counts[start] >= habit.times:
            streak += 1
            best = max(best, streak)
        elif start < current and streak and not _is_paused_in(habit, start):
            streak = 0
        start += _length(habit)
    return Progress(counts[current], done_today, dict(amounts), streak, best)


def nudge_at(habit: Habit, *, now: datetime) -> datetime | None:
    """The evening of the last day that leaves enough time, if this period still needs its one nudge."""
    zone = current_user().zone
    today = local_day(now, zone)
    start, end = _start(habit, today), _start(habit, today) + _length(habit)
    if (habit.warned_at_utc and _day_then(habit.warned_at_utc) >= start) or _is_paused_in(habit, start):
        return None
    found, pace = progress(habit, now=now), math.ceil(habit.times / _length(habit).days)
    needed = habit.times - found.done
    if needed <= 0 or needed > pace * (end - today).days - min(found.done_today, pace):
        return None
    at = instant(datetime.combine(end - DAY * math.ceil(needed / pace), NUDGE_TIME))
    return at if at > habit.task.created_at_utc else None


def logged_key(habit: Habit, when: When | None) -> str:
    """Of the latest time that was logged in that minute, on that day, or at all."""
    prefix = to_key(when, current_user().zone)[: len("2031-03-08T15:00")] if when else ""
    done, row = habit.task.exceptions.filter(status=TaskStatus.DONE), None
    if isinstance(when, datetime):  # History shows it by today's clock, while its key is by the clock of the time.
        minute = instant(when).replace(second=0, microsecond=0)
        row = done.filter(due_at_utc__gte=minute, due_at_utc__lt=minute + timedelta(minutes=1)).last()
    if row := row or done.filter(key__startswith=prefix).last():
        return row.key
    raise NotFound(_("Nothing is logged for “%(title)s” at that time.") % {"title": habit.title})


def period_end(habit: Habit, *, now: datetime) -> datetime:
    return instant(_start(habit, local_day(now, current_user().zone)) + _length(habit))


def _day_then(at: datetime) -> date:
    """By the clock of the time. After a flight east, last evening can fall on today."""
    left = Event.objects.filter(event_type=ZONE_LEFT, at_utc__gt=at).order_by("at_utc").first()
    return local_day(at, ZoneInfo(left.payload["zone"]) if left else current_user().zone)


def _start(habit: Habit, day: date) -> date:
    return day - DAY * day.weekday() if habit.per == Habit.Per.WEEK else day


def _length(habit: Habit) -> timedelta:
    return DAY * 7 if habit.per == Habit.Per.WEEK else DAY


def _is_paused_in(habit: Habit, start: date) -> bool:
    first, end = f"{start}T00:00:00", str(start + _length(habit))
    return any(since < end and (not until or until > first) for since, until in habit.task.pauses)
