"""django-q2 workers that take their jobs straight from the broker.

Its own cluster would add three processes to relay jobs and results, at about 10 MiB and some delay each.
"""

import logging
import signal
from collections.abc import Callable
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

from django.conf import settings
from django.core.signing import BadSignature
from django.db import DatabaseError
from django_q.brokers import get_broker
from django_q.monitor import save_task
from django_q.signing import SignedPackage
from django_q.worker import worker

from amaya_site.jobs.registry import Queue
from amaya_site.runtime.threads import keep_connections

logger = logging.getLogger(__name__)

_IDLE_CONNECTIONS = 4


def run_worker(queue: Queue, *, note_busy: Callable[[bool], None]) -> None:
    """Runs jobs until SIGTERM, and finishes the one in hand first."""
    if queue == Queue.REMINDERS:  # Closing a file waits for the disk, which the next person's reminder should not.
        keep_connections(_IDLE_CONNECTIONS)
    jobs = _Jobs(queue, note_busy)
    signal.signal(signal.SIGTERM, jobs.stop)
    unwatched_timer = SimpleNamespace(value=-1, get_lock=nullcontext)
    worker(jobs, jobs, unwatched_timer, settings.QUEUE_TIMEOUT_SECONDS[queue])


class _Jobs:
    """Stands in for both of the worker's queues: the one it gets jobs from, and the one it puts results on."""

    def __init__(self, queue: Queue, note_busy: Callable[[bool], None]) -> None:
        self._broker = get_broker(queue.value)
        self._note_busy = note_busy
        self._is_stopping = False

    def stop(self, *_: object) -> None:
        self._is_stopping = True

    def get(self) -> dict[str, Any] | str:
        self._note_busy(False)
        while not self._is_stopping:
            for ack_id, payload in self._broker.dequeue() or ():  # It gives one at a time.
                try:
                    job = SignedPackage.loads(payload)
                except (TypeError, BadSignature):
                    logger.error("Job %s cannot be read, and is left to the sweep", ack_id)
                    self._broker.fail(ack_id)
                else:
                    self._note_busy(True)
                    return job | {"ack_id": ack_id}
        return "STOP"

    def put(self, job: dict[str, Any]) -> None:
        try:
            save_task(job, self._broker)  # Only a failure is kept.
            if job["ack_id"]:
                self._broker.acknowledge(job["ack_id"])
        except DatabaseError as error:  # At worst it is run again, which every job allows.
            logger.error("Cannot mark a job as done: %s", error)
