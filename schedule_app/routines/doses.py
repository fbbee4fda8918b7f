"""A task's history by the clocks of the time, so that a trip does not shift the doses taken at home."""

from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from zoneinfo import ZoneInfo

from amaya_site.accounts.scope import current_user
from amaya_site.events.models import Event
from amaya_site.times import DAY, When, instant
from schedule_app.history import history
from tasks_app.courses import dose_at
from tasks_app.models import Outcome, Task
from tasks_app.receivers import ZONE_LEFT


@dataclass(frozen=True)
class Dose:
    """Times are in the zone that the user was then in."""

    task: Task
    title: str
    planned: When
    outcome: Outcome
    done_at: datetime | None
    amount: str = ""  # What a taper called for.

    @property
    def day(self) -> date:
        return self.planned.date() if isinstance(self.planned, datetime) else self.planned


def doses_between(tasks: list[Task], *, first: date | None, last: date, now: datetime) -> list[Dose]:
    """Oldest first, and however many. Both days are included."""
    moves = list(Event.objects.filter(event_type=ZONE_LEFT).order_by("at_utc").values_list("at_utc", "payload"))

    def zone_at(at: datetime) -> tzinfo:
        return next((ZoneInfo(left["zone"]) for until, left in moves if at < until), current_user().zone)

    since, until = instant(first - 2 * DAY) if first else None, instant(last + 3 * DAY)
    found = []
    for task in tasks:
        for entry in history(since=since, until=until, now=now, task=task, most=None).entries:
            planned = entry.at.astimezone(zone_at(entry.at)) if isinstance(entry.at, datetime) else entry.at
            done_at = entry.done_at and entry.done_at.astimezone(zone_at(entry.done_at))
            found.append(Dose(task, entry.title, planned, entry.outcome, done_at, dose_at(task, entry.key)))
    within = (dose for dose in found if (first or date.min) <= dose.day <= last)
    return sorted(within, key=lambda dose: instant(dose.planned))
