"""Wake-ups are queued a moment ahead, and never run early."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone
from django_q.brokers import get_broker

from amaya_site.jobs import worker
from amaya_site.jobs.registry import Job, Queue, all_jobs
from amaya_site.jobs.timer import fire_due_wake_ups
from amaya_site.jobs.wakeups import HEAD_START, wake_at


@pytest.fixture
def runs(monkeypatch, clock):
    """When the job ran. A sleep moves the clock."""
    monkeypatch.setattr(worker, "time", SimpleNamespace(sleep=clock.shift))
    return []


def declare(monkeypatch, runs, next_due):
    job = Job("probe", Queue.REMINDERS, next_due, runs.append)
    monkeypatch.setitem(all_jobs(), job.name, job)
    return job


def test_a_wake_up_is_queued_ahead_and_its_job_runs_on_time(user, clock, runs, monkeypatch):
    due, broker = timezone.now() + timedelta(seconds=1), get_broker("reminders")
    job = declare(monkeypatch, runs, lambda now: None if runs else due)
    wake_at(job, user.pk, due)
    assert fire_due_wake_ups(broker) == pytest.approx(1 - HEAD_START.total_seconds())
    assert broker.queue_size() == 0

    clock.move_to(due - HEAD_START / 2)
    fire_due_wake_ups(broker)
    assert broker.queue_size() == 1
    worker.run_job(job.name, user.pk)
    assert len(runs) == 1
    assert abs(runs[0] - due) < timedelta(milliseconds=1)


def test_a_worker_does_not_wait_for_work_that_is_further_off(user, runs, monkeypatch):
    began = timezone.now()
    job = declare(monkeypatch, runs, lambda now: began + timedelta(minutes=5))
    worker.run_job(job.name, user.pk)
    assert runs == [began]


def test_a_job_that_cannot_tell_when_it_is_due_still_runs(user, runs, monkeypatch, caplog):
    job = declare(monkeypatch, runs, lambda now: 1 / 0)
    worker.run_job(job.name, user.pk)
    assert len(runs) == 1
    assert "Job probe failed" in caplog.text
