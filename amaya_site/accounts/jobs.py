"""The pulse: a trivial job whose arrival proves that the timer, the queue and a worker are all alive."""

from datetime import datetime, timedelta

from amaya_site import health
from amaya_site.jobs.registry import Job, Queue, register

PULSE_EVERY = timedelta(seconds=15)


def _next_pulse(now: datetime) -> datetime:
    last = health.latest("queue")
    # Never at once: with the disk full no pulse is recorded, and the job would spin.
    return max(min(last.at, now) + PULSE_EVERY if last else now, now + timedelta(seconds=0.5))


register(Job("pulse", Queue.REMINDERS, _next_pulse, run=lambda now: health.report("queue"), shared=True))
