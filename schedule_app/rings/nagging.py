"""When an unanswered occurrence rings again: it nags, or it repeats after completion and so never lapses."""

from datetime import datetime, time, timedelta, tzinfo

from amaya_site.accounts.scope import current_user
from amaya_site.times import DAY, as_instant, from_key, instant, wall_clock
from tasks_app.models import Priority, Task
from tasks_app.occurrences import Occurrence
from tasks_app.pauses import pause_at
from tasks_app.recurrence import Frequency, parse_rule

AGAIN = "again"  # The name of such a ring.
NIGHT_BEGINS, NIGHT_ENDS = time(22), time(8)


def asks_again(task: Task) -> bool:
    return task.needs_outcome and bool(task.nag_every_minutes or task.repeats_after_completion)


def time_again(occurrence: Occurrence, *, last: datetime, after: datetime) -> datetime | None:
    """The first time past `after`, for an occurrence that last rang at `last`."""
    task = occurrence.task
    if task.is_reminder_only and task.keeps_to_calendar and pause_at(task, _next_turn(occurrence, last, last)):
        return None  # A pause ends the asking about a dose, even if Amaya was not running when it began.
    at = _next_turn(occurrence, last, max(last, after))
    while pause := pause_at(task, at):
        if pause.until is None or task.keeps_to_calendar:
            return None
        at = _next_turn(occurrence, last, pause.until)
    return at


def after_pause(task: Task, at: datetime) -> datetime | None:
    """A ring that no later one stands for waits out a pause, and then comes at its own time of day."""
    while pause := pause_at(task, at):
        if pause.until is None:
            return None
        at = _next_at_clock(wall_clock(at, task.zone).time(), pause.until, task.zone)
    return at


def _next_turn(occurrence: Occurrence, last: datetime, after: datetime) -> datetime:
    task, turns = occurrence.task, []
    if task.nag_every_minutes:
        every = timedelta(minutes=task.nag_every_minutes)
        nag = _once_awake(task, last + every)  # An edit in the night does not put off the morning's.
        turns.append(nag if nag > after else _once_awake(task, _next_step(last, every, after)))
    if task.repeats_after_completion:
        rule, own = parse_rule(task.recurrence_rule), as_instant(occurrence.at)
        step = rule.interval * timedelta(minutes=60 if rule.frequency == Frequency.HOURLY else 1)
        if rule.is_within_a_day and step < DAY:
            turns.append(_next_step(own, step, max(after, own)))
        else:
            turns.append(_next_at_clock(_hour_of(occurrence), max(after, own) + timedelta.resolution, task.zone))
    return min(turns)


def _once_awake(task: Task, at: datetime) -> datetime:
    zone = current_user().zone  # It is the user who sleeps, whatever zone the task is pinned to.
    is_night = not NIGHT_ENDS <= wall_clock(at, zone).time() < NIGHT_BEGINS
    return _next_at_clock(NIGHT_ENDS, at, zone) if is_night and task.priority != Priority.HIGH else at


def _hour_of(occurrence: Occurrence) -> time:
    """As it was planned. One that has come due keeps its instant, which is another hour after a flight."""
    record, zone = occurrence.record, occurrence.task.zone
    planned = from_key((record and record.moved_to) or occurrence.key)
    return (planned if isinstance(planned, datetime) else wall_clock(as_instant(planned), zone)).time()


def _next_step(origin: datetime, step: timedelta, after: datetime) -> datetime:
    return origin + ((after - origin) // step + 1) * step


def _next_at_clock(clock: time, since: datetime, zone: tzinfo) -> datetime:
    same_day = datetime.combine(wall_clock(since, zone), clock)
    return at if (at := instant(same_day, zone)) >= since else instant(same_day + DAY, zone)
