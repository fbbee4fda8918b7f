"""What a django-q2 worker does when a wake-up comes due."""

import logging
import random
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from datetime import timedelta

from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone
from django_q.models import Schedule

from amaya_site.accounts.scope import current_user, user_scope
from amaya_site.accounts.selectors import active_user
from amaya_site.files import file_lock, lease_path
from amaya_site.jobs.registry import Job, Limit, Queue, all_jobs
from amaya_site.jobs.wakeups import HEAD_START, INSTALLATION, arm, running_job, wake_at

logger = logging.getLogger(__name__)

RETRY_AFTER_ERROR = {Queue.REMINDERS: timedelta(seconds=5), Queue.SLOW: timedelta(seconds=60)}


def run_job(name: str, user_id: str) -> None:
    """Never raises: django-q2 would store the traceback, and any title in it, in the control database."""
    if (job := all_jobs().get(name)) is None:
        return
    try:
        slot = _any_free_slot(job.limit) if job.limit else nullcontext(True)
        with slot as free:
            if not free:
                wake_at(job, user_id, timezone.now() + _pause_for_a_slot(job))
            elif job.shared:
                _run_on_time(job)
            elif user := active_user(user_id):
                with user_scope(user, actor="scheduler"):
                    _run_on_time(job)
    except Exception as error:
        logger.error(
            "Job %s failed for user %s: %s", name, user_id, error, exc_info=not isinstance(error, DatabaseError)
        )
        try:
            wake_at(job, user_id, timezone.now() + RETRY_AFTER_ERROR[job.queue])
        except DatabaseError:
            logger.error("Cannot schedule a retry of %s, which the sweep will find", name)


def _run_on_time(job: Job) -> None:
    with suppress(Exception):  # The job must run even so. The same fault is reported when it is scheduled again.
        if (due := job.next_due(timezone.now())) and timedelta(0) < (early := due - timezone.now()) <= HEAD_START:
            time.sleep(early.total_seconds())
    run_now(job)


def run_now(job: Job) -> None:
    """Runs `job` here, in the current scope, unless another process is already at it."""
    with _job_lock(job) as won:
        if not won:
            return
        token = running_job.set(job.name)
        try:
            job.run(timezone.now())
        finally:
            running_job.reset(token)
    # After unlocking, so that it also covers work whose own wake-up found the lock taken.
    arm(job.name)


def run_due_jobs(queue: Queue) -> None:
    """Does here, for the current user, what that queue's workers would do now."""
    for job in all_jobs().values():
        if job.queue == queue and not job.shared and (due := job.next_due(timezone.now())) and due <= timezone.now():
            run_now(job)


def _job_lock(job: Job) -> AbstractContextManager[bool]:
    """The lease on a user's job. The kernel voids it when its holder dies, so nothing waits for it to expire."""
    owner = INSTALLATION if job.shared else current_user().pk
    return file_lock(lease_path(job.name, owner), wait_seconds=0)


@contextmanager
def _any_free_slot(limit: Limit) -> Iterator[bool]:
    for number in range(limit.workers):
        with file_lock(settings.DATA_DIR / "run" / "slots" / f"{limit.name}.{number}", wait_seconds=0) as won:
            if won:
                yield True
                return
    yield False


def _pause_for_a_slot(job: Job) -> timedelta:
    """Longer the more users are waiting, or a thousand of them would spend the CPU on asking again."""
    soon = timezone.now() + timedelta(minutes=2)
    waiting = Schedule.objects.filter(name__range=(f"{job.name}:", f"{job.name};"), next_run__lt=soon).count()
    return timedelta(seconds=random.uniform(0.2, 1 + waiting / 10))
