"""How many workers a queue keeps. The workers and the clock are stand-ins, so nothing here is timed."""

from types import SimpleNamespace

import pytest

from amaya_site.jobs.registry import Queue
from amaya_site.runtime import cluster

FREE = None


class Worker:
    def __init__(self, *_, **__):
        self.running = False

    def start(self):
        self.running = True

    def ask_to_stop(self):
        self.running = False

    def reap(self):
        return None


@pytest.fixture
def workers_after(monkeypatch, user):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(cluster, "Child", Worker)
    monkeypatch.setattr(cluster, "time", SimpleNamespace(monotonic=lambda: clock.now))
    pool = cluster.Cluster(Queue.REMINDERS, pipe_name="test-pool")
    pool.tend()

    def workers_after(seconds, *, job_ages):
        for _ in range(seconds):
            clock.now += 1
            running = [n for n, worker in enumerate(pool.workers) if worker.running]
            for n, age in zip(running, job_ages, strict=False):
                pool._states[n] = cluster._FREE if age is FREE else clock.now - age
            pool.tend()
        return sum(worker.running for worker in pool.workers)

    return workers_after


def test_a_worker_added_in_a_slow_moment_retires_under_a_stream_of_quick_jobs(workers_after):
    assert workers_after(1, job_ages=[0.1, 0.1]) == 3
    assert workers_after(5, job_ages=[0.04, 0.01, FREE]) == 2


def test_a_worker_stays_free_beside_hung_jobs(workers_after):
    assert workers_after(1, job_ages=[1, 1]) == 3
    assert [workers_after(1, job_ages=[5, 5, FREE]) for _ in range(6)] == [3] * 6
