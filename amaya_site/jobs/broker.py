"""django-q2's ORM broker, woken by a named pipe instead of by polling."""

import logging
from datetime import UTC, datetime

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone
from django_q.brokers.orm import ORM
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

    def queue_size(self) -> int:
        return len(_waiting_ids(self.list_key))

    def release_taken(self) -> None:
        """Puts back what a dead worker had taken, and with it what the others have in hand: no job minds a repeat."""
        if OrmQ.objects.filter(key=self.list_key, lock__gt=timezone.now()).update(lock=WAITING):
            wakeup_pipe.notify(self.list_key)

    def _take_oldest(self) -> list[tuple[int, str]]:
        while waiting := _two_oldest(self.list_key):
            with without_waiting_for_disk():
                is_won = OrmQ.objects.filter(pk=waiting[0][0], lock=WAITING).update(lock=TAKEN)
            if is_won:
                if waiting[1:]:  # This worker may have been the only one to hear of both.
                    wakeup_pipe.notify(self.list_key)
                return waiting[:1]
        return []


@prepared
def _two_oldest(queue: str) -> QuerySet[OrmQ, tuple[int, str]]:
    return OrmQ.objects.filter(key=queue, lock=WAITING).order_by("pk").values_list("pk", "payload")[:2]


@prepared
def _waiting_ids(queue: str) -> QuerySet[OrmQ, int]:
    return OrmQ.objects.filter(key=queue, lock=WAITING).values_list("pk", flat=True)
