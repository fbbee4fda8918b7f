"""The kinds of background job. Each app declares its own in `jobs.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache

from django.conf import settings

from amaya_site.discovery import discover


class Queue(StrEnum):
    REMINDERS = "reminders"
    SLOW = "slow"  # Anything that calls a model or may take more than a few seconds.


@dataclass(frozen=True)
class Limit:
    """The jobs that share a limit never hold more than `workers` workers between them."""

    name: str
    workers: int
    adds_workers: bool = False  # The queue may grow by as many, so that the other jobs lose none when these hang.


# For slow work that nobody is waiting on.
BULK = Limit("bulk", workers=2)


@dataclass(frozen=True)
class Job:
    """Both functions take the present time and run in one user's scope, unless the job is `shared`.

    `next_due` reads stored rows, cheaply, and says when there is work (None for never). `run` does some of it.
    It must be safe to run early or twice; it never runs twice at once for one user.
    """

    name: str
    queue: Queue
    next_due: Callable[[datetime], datetime | None]
    run: Callable[[datetime], object]
    limit: Limit | None = None
    woken_by: tuple[str, ...] = ()  # The names, besides its own, whose `wake()` also concerns this job.
    shared: bool = False  # It belongs to the installation rather than to a user.


_jobs: dict[str, Job] = {}


def register(job: Job) -> Job:
    _jobs[job.name] = job
    return job


@cache
def all_jobs() -> dict[str, Job]:
    discover("jobs")
    return _jobs


def most_workers(queue: Queue) -> int:
    limits = {job.limit for job in all_jobs().values() if job.queue == queue and job.limit}
    return settings.QUEUE_WORKERS[queue] + sum(limit.workers for limit in limits if limit.adds_workers)
