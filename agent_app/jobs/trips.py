"""Changes the user's time zone when a trip says so."""

from datetime import datetime

from agent_app.actions import trips
from agent_app.toolkit.action import Action
from amaya_site.jobs.registry import Job, Queue, register


def _change_zone(now: datetime) -> None:
    trips.trips_advance(Action(now, sheet=f"trip:{now.isoformat()}"))


register(Job(trips.JOB, Queue.REMINDERS, trips.next_change, _change_zone))
