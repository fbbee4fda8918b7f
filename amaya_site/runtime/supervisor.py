"""The top process of `runbot`: it keeps time, and keeps the other processes alive.

It has a single thread, so it can fork a replacement for any child at any moment.
"""

import gc
import logging
import os
import signal
import time
from collections.abc import Callable

from django.db import connections
from django_q.brokers import get_broker

from amaya_site import health
from amaya_site.jobs import wakeup_pipe
from amaya_site.jobs.registry import Queue
from amaya_site.jobs.timer import fire_due_wake_ups
from amaya_site.jobs.wakeups import TIMER_PIPE
from amaya_site.prepared import prepare_all
from amaya_site.runtime.children import REFUSED, Child, stop_children
from amaya_site.runtime.cluster import Cluster, run_cluster

logger = logging.getLogger(__name__)

LONGEST_SLEEP_SECONDS = 0.5  # Also bounds how long a jump of the clock goes unnoticed.
SLOW_CLUSTER_IDLE_SECONDS = 8
SLOW_CLUSTER_NICENESS = 10
STALLED_AFTER_SECONDS = 150
GRACE_SECONDS = 5


class Supervisor:
    """`front` talks to people, and its return ends everything. `prepare_slow` imports what slow workers share."""

    def __init__(self, *, front: Callable[[], None], prepare_slow: Callable[[], None]) -> None:
        self._prepare_slow = prepare_slow
        self._front = Child("front", front, own_group=False)
        self._reminders = Cluster(Queue.REMINDERS, pipe_name=TIMER_PIPE)
        self._slow = Child("slow", self._run_slow_cluster, own_group=True)
        self._brokers = {queue: get_broker(queue.value) for queue in Queue}
        self._exit_code: int | None = None
        self._stop_signal: signal.Signals | None = None
        self._pulse: tuple[health.Report | None, float] = None, time.monotonic()

    def run(self) -> int:
        for stop_signal in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if stop_signal != signal.SIGHUP or signal.getsignal(stop_signal) != signal.SIG_IGN:  # As under nohup.
                signal.signal(stop_signal, self._on_stop_signal)
        gc.freeze()  # The collector would otherwise touch, and so copy, every page that the children share.
        self._front.start()
        prepare_all()
        try:
            while self._exit_code is None:
                wakeup_pipe.wait(TIMER_PIPE, self._step())
        finally:
            if self._stop_signal:
                logger.info("Stopping on %s", self._stop_signal.name)
            self._stop_children()
        return self._exit_code

    def _step(self) -> float:
        """Returns how long it may sleep."""
        try:
            self._keep_children_alive()
            tend_in = self._reminders.tend()
            next_in = fire_due_wake_ups(self._brokers[Queue.REMINDERS])
            if not self._slow.running and self._brokers[Queue.SLOW].queue_size():
                self._slow.start()
        except Exception:
            logger.exception("The timer cannot run, and will try again")
            connections.close_all()
            time.sleep(1)
            return 0
        return min(LONGEST_SLEEP_SECONDS, tend_in, LONGEST_SLEEP_SECONDS if next_in is None else next_in)

    def _keep_children_alive(self) -> None:
        for child in (self._front, self._slow):
            code = child.reap()
            if child is self._front and code in (0, REFUSED):
                self._exit_code = 1 if code else 0
                return
            if code:
                logger.error("The %s process ended with code %s; starting it again", child.name, code)
                child.start()
        self._front.start()
        self._restart_stalled_reminders()

    def _restart_stalled_reminders(self) -> None:
        last_pulse, checked_at = self._pulse
        if time.monotonic() - checked_at < STALLED_AFTER_SECONDS:
            return
        self._pulse = health.latest("queue"), time.monotonic()
        if self._pulse[0] == last_pulse:
            logger.error("The reminder queue has stalled")
            for worker in self._reminders.workers:
                worker.kill()

    def _run_slow_cluster(self) -> None:
        os.nice(SLOW_CLUSTER_NICENESS)
        self._prepare_slow()
        gc.freeze()
        run_cluster(Queue.SLOW, idle_seconds=SLOW_CLUSTER_IDLE_SECONDS)

    def _on_stop_signal(self, number: int, frame: object) -> None:
        self._exit_code, self._stop_signal = 0, signal.Signals(number)
        wakeup_pipe.notify(TIMER_PIPE)

    def _stop_children(self) -> None:
        self._slow.kill()  # Its jobs save after each step, and a model call is not worth waiting for.
        stop_children([self._front, *self._reminders.workers, self._slow], grace_seconds=GRACE_SECONDS)
