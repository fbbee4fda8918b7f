"""Runs one django-q2 cluster in the current process."""

import logging
import multiprocessing
import os
import signal
import time
import uuid
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django_q.brokers import get_broker
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.signals import pre_execute

from amaya_site.jobs import doorbell
from amaya_site.jobs.broker import DoorbellBroker
from amaya_site.jobs.registry import Queue
from amaya_site.runtime.children import die_with_supervisor

logger = logging.getLogger(__name__)


def run_cluster(queue: Queue, *, idle_seconds: float | None = None) -> None:
    """Runs until SIGTERM, or until it has had no job for `idle_seconds`. Jobs in hand are finished first."""
    Conf.CLUSTER_NAME, Conf.WORKERS = queue.value, settings.QUEUE_WORKERS[queue]
    broker = get_broker(queue.value)
    if isinstance(broker, DoorbellBroker):
        broker.release_taken()
    last_job_at = multiprocessing.RawValue("d", time.monotonic())
    pre_execute.connect(lambda **_: setattr(last_job_at, "value", time.monotonic()), weak=False)

    def has_been_idle() -> bool:
        if any(worker.timer.value > 0 for worker in sentinel.pool):
            last_job_at.value = time.monotonic()
        return idle_seconds is not None and time.monotonic() - last_job_at.value > idle_seconds

    stop = _StopFlag(also_when=has_been_idle)
    timeout = settings.QUEUE_TIMEOUT_SECONDS[queue]
    sentinel = _Sentinel(stop, multiprocessing.Event(), uuid.uuid4(), broker, timeout, start=False)
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    os.register_at_fork(after_in_child=_prepare_member)
    sentinel.start()


def _prepare_member() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    die_with_supervisor()


class _StopFlag:
    """Stands in for the Event that django-q2 expects, which would deadlock if set from a signal handler."""

    def __init__(self, also_when: Callable[[], bool]) -> None:
        self._is_set = False
        self._also_when = also_when

    def set(self) -> None:
        self._is_set = True

    def is_set(self) -> bool:
        return self._is_set

    def wait(self, seconds: float) -> bool:
        time.sleep(seconds)
        if self._also_when():
            self.set()
        return self._is_set


class _Sentinel(Sentinel):
    def reincarnate(self, process: Any) -> None:
        if process.exitcode is not None and process.exitcode < 0:
            # It may have died holding the lock on the job queue, which would hang every other worker.
            logger.error("A process of the %s cluster was killed; starting the cluster again", self.queue_name())
            os.killpg(0, signal.SIGKILL)
        super().reincarnate(process)

    def stop(self) -> None:
        self.event_out.set()
        doorbell.ring(self.queue_name())
        super().stop()
