"""Rebuilds wake-ups that a crash, a full disk or a slip of the hand has lost."""

import logging
import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import DatabaseError
from django.utils import timezone
from django_q.models import Schedule

from amaya_site.accounts.databases import file_version
from amaya_site.accounts.scope import user_database, user_scope
from amaya_site.accounts.selectors import active_users
from amaya_site.jobs.registry import Job, Queue, all_jobs
from amaya_site.jobs.wakeups import INSTALLATION, wake_at, wake_up_name

logger = logging.getLogger(__name__)

SWEEP_EVERY_SECONDS = 10
# A wake-up may rightly lie this far beyond overdue work, when its job is backing off.
_BACK_OFF_ALLOWANCE = timedelta(minutes=2)
# Overdue work with no wake-up is usually just waiting in the queue, so it is not queued again at every sweep.
_REQUEUE_AFTER_SECONDS = {Queue.REMINDERS: 20, Queue.SLOW: 120}


@dataclass(frozen=True)
class _Reading:
    """When each of a user's jobs was due, as of one version of their file and settings."""

    version: object
    due: dict[str, datetime]


class Sweep:
    """Remembers what it has read, so that a thousand idle users cost a few `stat` calls each."""

    def __init__(self) -> None:
        self._readings: dict[str, _Reading] = {}
        self._requeued: dict[str, tuple[datetime, float]] = {}

    def run(self) -> None:
        armed = dict(Schedule.objects.values_list("name", "next_run"))
        self._repair(INSTALLATION, _read_due(shared=True), armed)
        for user_id, settings_version in active_users().values_list("pk", "updated_at_utc"):
            try:
                self._sweep_user(user_id, (settings_version, file_version(user_id)), armed)
            except Exception as error:
                logger.error("Cannot sweep %s: %s", user_id, error, exc_info=not isinstance(error, DatabaseError))

    def _sweep_user(self, user_id: str, version: object, armed: dict[str, datetime]) -> None:
        known = self._readings.get(user_id)
        if known and known.version == version and not self._unarmed(user_id, known.due, armed):
            return
        with user_scope(active_users().get(pk=user_id), actor="scheduler"):
            was_open = user_database().connection is not None
            reading = self._readings[user_id] = _Reading(version, _read_due(shared=False))
            if not was_open:  # Kept open, it would cost memory and displace the file of someone who is chatting.
                user_database().close()
        self._repair(user_id, reading.due, armed)

    def _repair(self, user_id: str, due: dict[str, datetime], armed: dict[str, datetime]) -> None:
        for job in self._unarmed(user_id, due, armed):
            wake_at(job, user_id, due[job.name])
            if due[job.name] <= timezone.now():
                self._requeued[wake_up_name(job, user_id)] = due[job.name], time.monotonic()

    def _unarmed(self, user_id: str, due: dict[str, datetime], armed: dict[str, datetime]) -> list[Job]:
        now, jobs = timezone.now(), []
        for job_name, due_at in due.items():
            job = all_jobs()[job_name]
            name = wake_up_name(job, user_id)
            if name in armed and armed[name] <= (due_at if due_at > now else now + _BACK_OFF_ALLOWANCE):
                continue
            requeued_for, requeued_at = self._requeued.get(name, (None, 0))
            if requeued_for != due_at or time.monotonic() - requeued_at > _REQUEUE_AFTER_SECONDS[job.queue]:
                jobs.append(job)
        return jobs


def _read_due(*, shared: bool) -> dict[str, datetime]:
    due = {}
    for job in all_jobs().values():
        try:
            if job.shared == shared and (due_at := job.next_due(timezone.now())):
                due[job.name] = due_at
        except DatabaseError:
            raise
        except Exception:  # One job's fault must not cost the user their reminders.
            logger.exception("Cannot tell when %s is due", job.name)
    return due
