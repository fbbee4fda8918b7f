from datetime import datetime

from agent_app.projects.selectors import JOB, next_due
from amaya_site.jobs.registry import BULK, Job, Queue, register


def _take_step(now: datetime) -> None:
    from agent_app.projects.engine import take_step  # Only a worker of the slow queue needs it in memory.

    take_step(now)


PROJECTS = register(Job(JOB, Queue.SLOW, next_due, _take_step, BULK))
