"""django-q2's ORM broker, woken by a named pipe instead of by polling."""

import logging
from datetime import UTC, datetime

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.conf import Conf
from django_q.models import OrmQ

from amaya_site.accounts.scope import on_control_commit, without_waiting_for_disk
from amaya_site.jobs import wakeup_pipe
from amaya_site.prepared import prepared

logger = logging.getLogger(__name__)

# Fixed marks stand in for lock times, which would hide or repeat jobs when the clock jumps.
WAITING = datetime(2000, 1, 1, tzinfo=UTC)
TAKEN = datetime(9000, 1, 1, tzinfo=UTC)
IDLE_CHECK_SECONDS = 0.5


class NotifyingBroker(ORM):
    def enqueue(self, task: str) -> int:
        job = OrmQ.objects.create(key=self.list_key, payload=task, lock=WAITING)
        on_control_commit(lambda: wakeup_pipe.notify(self.list_key))
        return job.pk

    def dequeue(self) -> list[tuple[int, str]]:
        try:
            if jobs := self._take_oldest():
                return jobs
        except DatabaseError as error:  # Raising would make django-q2 pause the whole queue for ten seconds.
            logger.error("Cannot read the %s queue: %s", self.list_key, error)
        wakeup_pipe.wait(self.list_key, IDLE_CHECK_SECONDS)
        return []

    def delete(self, task_id: int) -> None:
        with without_waiting_for_disk():
            super().delete(task_id)

    def release_taken(self) -> None:
        """Puts back what a dead cluster had taken."""
        OrmQ.objects.filter(key=self.list_key, lock__gt=timezone.now()).update(lock=WAITING)

    def _take_oldest(self) -> list[tuple[int, str]]:
        jobs = _oldest_waiting(self.list_key, Conf.BULK)
        if jobs:
            with without_waiting_for_disk():
                OrmQ.objects.filter(pk__in=[pk for pk, _ in jobs]).update(lock=TAKEN)
        return jobs


@prepared
def _oldest_waiting(queue: str, most: int) -> QuerySet[OrmQ, tuple[int, str]]:
    return OrmQ.objects.filter(key=queue, lock=WAITING).order_by("pk").values_list("pk", "payload")[:most]
