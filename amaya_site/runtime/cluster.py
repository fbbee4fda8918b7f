"""Keeps as many workers on one queue as its load needs."""

import logging
import mmap
import signal
import time
from functools import partial

from django.conf import settings
from django_q.brokers import get_broker

from amaya_site.jobs import wakeup_pipe
from amaya_site.jobs.broker import NotifyingBroker
from amaya_site.jobs.registry import Queue, most_workers
from amaya_site.runtime.children import Child, stop_children
from amaya_site.runtime.workers import run_worker

logger = logging.getLogger(__name__)

FEWEST_WORKERS = 2
RETIRE_AFTER_SECONDS = 3  # A worker that has run holds 30 MiB or more, and a new one forks in milliseconds.
# A job that takes longer is waiting on a network. Until then, another worker would only compete for the cores.
_GROW_AFTER_SECONDS = 0.06
_LONG_JOB_SECONDS = 0.12  # A stream of quicker jobs is no reason to keep a worker that one slow moment added.
_TEND_EVERY_SECONDS = 0.5
_KILL_GRACE_SECONDS = 3  # django-q2 first tries to end an overdue job from inside its worker.
_ABSENT, _FREE = 0.0, -1.0


class Cluster:
    """Call `tend` often, from a process with one thread, and at once when the pipe `pipe_name` is notified."""

    def __init__(self, queue: Queue, *, pipe_name: str) -> None:
        self._queue, self._pipe_name = queue, pipe_name
        self.workers = [Child(queue, partial(self._work, n), own_group=False) for n in range(most_workers(queue))]
        # For each worker, in memory that they all share: absent, free, or when its job began.
        self._states = memoryview(mmap.mmap(-1, 8 * len(self.workers))).cast("d")
        self._last_job_at = memoryview(mmap.mmap(-1, 8)).cast("d")
        self._last_job_at[0] = self._crowded_at = time.monotonic()
        self._has_lost_jobs = True  # The last cluster may have died with some in hand.

    def tend(self) -> float:
        """Returns the seconds until it should be called again."""
        now = time.monotonic()
        self._reap(now)
        began = [state for state in self._states if state > 0]
        free = [n for n, state in enumerate(self._states) if state == _FREE]
        if len(free) <= 1 and any(now - at > _LONG_JOB_SECONDS for at in began):
            self._crowded_at = now
        if len(began) + len(free) < FEWEST_WORKERS:
            self._add(FEWEST_WORKERS - len(began) - len(free))
        elif not free:  # One is kept free while it may be, so that a hung job never holds up the next.
            if (wait := max(began) + _GROW_AFTER_SECONDS - now) > 0:
                return wait
            self._crowded_at = now
            self._add(1)
        elif len(began) + len(free) > FEWEST_WORKERS and now - self._crowded_at > RETIRE_AFTER_SECONDS:
            self._crowded_at = now
            self.workers[free[-1]].ask_to_stop()
        self._release_lost_jobs()
        return _TEND_EVERY_SECONDS

    def seconds_idle(self) -> float:
        return 0 if any(state > 0 for state in self._states) else time.monotonic() - self._last_job_at[0]

    def _reap(self, now: float) -> None:
        longest = settings.QUEUE_TIMEOUT_SECONDS[self._queue] + _KILL_GRACE_SECONDS
        for n, worker in enumerate(self.workers):
            if 0 < self._states[n] < now - longest:
                worker.kill()
            if code := worker.reap():
                logger.error("A worker of the %s queue ended with code %s", self._queue, code)
                self._has_lost_jobs = True
            if not worker.running:
                self._states[n] = _ABSENT

    def _add(self, count: int) -> None:
        for n in [n for n, worker in enumerate(self.workers) if not worker.running][:count]:
            self._states[n] = _FREE
            self.workers[n].start()

    def _release_lost_jobs(self) -> None:
        if self._has_lost_jobs and isinstance(broker := get_broker(self._queue.value), NotifyingBroker):
            broker.release_taken()
        self._has_lost_jobs = False

    def _work(self, position: int) -> None:
        def note_busy(is_busy: bool) -> None:
            self._last_job_at[0] = time.monotonic()
            self._states[position] = time.monotonic() if is_busy else _FREE
            if all(state != _FREE for state in self._states):
                wakeup_pipe.notify(self._pipe_name)

        run_worker(self._queue, note_busy=note_busy)


def run_cluster(queue: Queue, *, idle_seconds: float | None = None) -> None:
    """Runs until SIGTERM, or until it has had no job for `idle_seconds`. Jobs in hand are finished first."""
    pipe_name, signals = f"{queue}-pool", list[int]()
    signal.signal(signal.SIGTERM, lambda number, frame: signals.append(number))
    cluster = Cluster(queue, pipe_name=pipe_name)
    while not signals and not (idle_seconds and cluster.seconds_idle() > idle_seconds):
        wakeup_pipe.wait(pipe_name, cluster.tend())
    stop_children(cluster.workers, grace_seconds=settings.QUEUE_TIMEOUT_SECONDS[queue])
