"""Runs one django-q2 cluster in the current process, with only as many workers as its load needs."""

import logging
import multiprocessing
import os
import signal
import time
import uuid
from typing import Any

from django import db
from django.conf import settings
from django_q.brokers import get_broker
from django_q.cluster import Sentinel
from django_q.conf import Conf
from django_q.signals import pre_execute

from amaya_site.jobs import wakeup_pipe
from amaya_site.jobs.broker import NotifyingBroker
from amaya_site.jobs.registry import Queue, most_workers
from amaya_site.runtime.children import die_with_supervisor

logger = logging.getLogger(__name__)

FEWEST_WORKERS = 2
RETIRE_AFTER_SECONDS = 3  # A worker that has run holds about 20 MB, and a new one forks in milliseconds.
_MARKING_SECONDS = 0.002  # A worker rings just before it marks itself busy.


def run_cluster(queue: Queue, *, idle_seconds: float | None = None) -> None:
    """Runs until SIGTERM, or until it has had no job for `idle_seconds`. Jobs in hand are finished first."""
    # django-q2 forks, but makes its locks by the default method. On macOS and from Python 3.14 those would leak.
    multiprocessing.set_start_method("fork", force=True)
    Conf.CLUSTER_NAME, Conf.WORKERS = queue.value, FEWEST_WORKERS
    cluster = _Cluster(queue, idle_seconds)
    if isinstance(cluster.broker, NotifyingBroker):
        cluster.broker.release_taken()
    pre_execute.connect(cluster.on_job_start)
    signal.signal(signal.SIGTERM, lambda *_: cluster.stop_event.set())
    os.register_at_fork(after_in_child=_prepare_member)
    cluster.start()


def _prepare_member() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    die_with_supervisor()


class _StopFlag:
    """Stands in for the Event that django-q2 expects, which would deadlock if set from a signal handler.

    django-q2's guard spends its time in `wait`, so that is where the pool is tended.
    """

    def __init__(self, cluster: "_Cluster") -> None:
        self._cluster = cluster
        self._is_set = False

    def set(self) -> None:
        self._is_set = True

    def is_set(self) -> bool:
        return self._is_set

    def wait(self, seconds: float) -> bool:
        self._cluster.tend_pool(until=time.monotonic() + seconds)
        return self._is_set


class _Cluster(Sentinel):
    def __init__(self, queue: Queue, idle_seconds: float | None) -> None:
        self._pipe_name = f"{queue}-pool"
        self._most_workers = most_workers(queue)
        self._idle_seconds = idle_seconds
        self._crowded_at = time.monotonic()
        self._last_job_at = multiprocessing.RawValue("d", time.monotonic())
        broker, timeout = get_broker(queue.value), settings.QUEUE_TIMEOUT_SECONDS[queue]
        super().__init__(_StopFlag(self), multiprocessing.Event(), uuid.uuid4(), broker, timeout, start=False)

    def on_job_start(self, **_: Any) -> None:
        """Runs in the worker."""
        self._last_job_at.value = time.monotonic()
        wakeup_pipe.notify(self._pipe_name)

    def tend_pool(self, *, until: float) -> None:
        while (seconds := until - time.monotonic()) > 0:
            wakeup_pipe.wait(self._pipe_name, seconds)
            time.sleep(_MARKING_SECONDS)
            self._resize()
        if self._idle_seconds and time.monotonic() - self._last_job_at.value > self._idle_seconds:
            self.stop_event.set()

    def _resize(self) -> None:
        """Keeps one worker free while it may, so that a hung job never holds up the next."""
        now = time.monotonic()
        busy = sum(worker.timer.get_obj().value > 0 for worker in self.pool)
        free = sum(worker.is_alive() for worker in self.pool) - busy
        if busy:
            self._last_job_at.value = now
        if free <= 1:
            self._crowded_at = now
        if free < 1 and len(self.pool) < self._most_workers:
            db.connections.close_all()
            self.spawn_worker()
        elif len(self.pool) > FEWEST_WORKERS and now - self._crowded_at > RETIRE_AFTER_SECONDS:
            self._crowded_at = now
            self.task_queue.put("STOP")

    def reincarnate(self, process: Any) -> None:
        if process.exitcode is not None and process.exitcode < 0:
            # It may have died holding the lock on the job queue, which would hang every other worker.
            logger.error("A process of the %s cluster was killed; starting the cluster again", self.queue_name())
            os.killpg(0, signal.SIGKILL)
        if process.exitcode == 0 and process in self.pool and len(self.pool) > FEWEST_WORKERS:
            self.pool.remove(process)
        else:
            super().reincarnate(process)

    def stop(self) -> None:
        self.event_out.set()
        wakeup_pipe.notify(self.queue_name())
        super().stop()
