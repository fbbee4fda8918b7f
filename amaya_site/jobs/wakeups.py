"""Keeps one django-q2 `Schedule` row for each user and job that has work ahead.

The rows are only hints. A lost one is rebuilt by the sweep, and an early one runs a job that finds nothing to do.
"""

import logging
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import Schedule

from amaya_site.accounts.scope import (
    control_atomic,
    current_user,
    on_user_commit,
    user_database,
    without_waiting_for_disk,
)
from amaya_site.jobs import wakeup_pipe
from amaya_site.jobs.registry import Job, all_jobs
from amaya_site.prepared import first, prepared

logger = logging.getLogger(__name__)

TIMER_PIPE = "timer"
# A job is queued this much ahead, and its worker waits out the rest with the user's file open.
HEAD_START = timedelta(milliseconds=30)
INSTALLATION = ""  # Stands for the user id of a shared job.

# A running job need not wake itself, since it is scheduled again when it ends.
running_job: ContextVar[str] = ContextVar("running_job", default="")


def wake(name: str) -> None:
    """Says that the current user's work for this job has changed. It takes effect when the transaction commits."""
    rearm = _Rearm(name)
    if name != running_job.get() and not any(queued == rearm for _, queued, _ in user_database().run_on_commit):  # type: ignore[misc]
        on_user_commit(rearm)


@dataclass(frozen=True)
class _Rearm:
    name: str

    def __call__(self) -> None:
        try:
            arm(self.name)
        except DatabaseError as error:  # The work itself is committed, so the caller must not hear of a failure.
            logger.error("Cannot schedule %s, which the sweep will retry: %s", self.name, error)


def arm(name: str) -> None:
    """Schedules the job with this name, and those that it wakes."""
    for job in all_jobs().values():
        if (name == job.name or name in job.woken_by) and (due := job.next_due(timezone.now())):
            wake_at(job, INSTALLATION if job.shared else current_user().pk, due)


def wake_at(job: Job, user_id: str, due: datetime) -> None:
    """Only ever moves a wake-up earlier, so two processes cannot undo each other's."""
    name = wake_up_name(job, user_id)
    with without_waiting_for_disk(), control_atomic():
        current = first(_next_run(name))
        if current is None:
            Schedule.objects.create(
                name=name,
                func="amaya_site.jobs.worker.run_job",
                args=repr((job.name, user_id)),
                kwargs=repr({"q_options": {"cluster": job.queue.value}}),
                next_run=due,
            )
        elif due < current:
            Schedule.objects.filter(name=name).update(next_run=due)
        else:
            return
    wakeup_pipe.notify(TIMER_PIPE)


@prepared
def _next_run(name: str) -> QuerySet[Schedule, datetime]:
    return Schedule.objects.filter(name=name).order_by().values_list("next_run", flat=True)


def wake_up_name(job: Job, user_id: str) -> str:
    return f"{job.name}:{user_id}"
