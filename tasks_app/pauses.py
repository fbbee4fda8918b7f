"""When a task is paused. Its pauses are kept as wall-clock keys, so "until Friday" means Friday in any zone."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from amaya_site.times import as_instant, from_key, instant, local_day, to_key
from tasks_app.models import Task

MENTION_EVERY = timedelta(weeks=1)


@dataclass(frozen=True)
class Pause:
    since: datetime
    until: datetime | None  # The first instant that is not paused. None until the user resumes it.

    def covers(self, at: datetime) -> bool:
        return self.since <= at and (self.until is None or at < self.until)

    def to_json(self, task: Task) -> list[str]:
        return [to_key(self.since, task.zone), to_key(self.until, task.zone) if self.until else ""]


def pauses_of(task: Task) -> list[Pause]:
    """In order. They never touch."""
    return [
        Pause(instant(from_key(since), task.zone), instant(from_key(until), task.zone) if until else None)
        for since, until in task.pauses
    ]


def pause_at(task: Task, at: datetime) -> Pause | None:
    return next((pause for pause in pauses_of(task) if pause.covers(at)), None)


def pause_ahead(task: Task, now: datetime) -> Pause | None:
    """The one that is running, else the next."""
    return next((pause for pause in pauses_of(task) if pause.until is None or pause.until > now), None)


def is_paused_for_good(task: Task) -> bool:
    return bool(task.pauses) and not task.pauses[-1][1]


def unpaused(task: Task, since: datetime, until: datetime | None) -> Iterator[tuple[datetime, datetime | None]]:
    """The parts of a window in which occurrences are wanted. Without it, a search would never leave an open pause."""
    for pause in pauses_of(task) if task.keeps_to_calendar else ():
        if until and pause.since >= until:
            break
        if since < pause.since:
            yield since, pause.since
        if pause.until is None:
            return
        since = max(since, pause.until)
    if until is None or since < until:
        yield since, until


def next_notice(task: Task, now: datetime) -> datetime | None:
    """When to say that a pause has ended or, of one with no end, that it still goes on."""
    if not (pause := pause_ahead(task, now)):
        return None
    day = local_day(pause.until or max(pause.since, now) + MENTION_EVERY, task.zone)
    is_at_a_time = pause.until and pause.until != instant(day, task.zone)
    return pause.until if is_at_a_time else as_instant(day)
