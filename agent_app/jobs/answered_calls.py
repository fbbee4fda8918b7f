"""Drops the answers kept for idempotency keys, which may quote what the user has since deleted."""

from datetime import datetime, timedelta

from django.db.models import Min

from agent_app.models import AnsweredCall
from amaya_site.jobs.registry import BULK, Job, Queue, register

JOB = "prune_answered_calls"
KEPT_FOR = timedelta(days=1)
_SLACK = timedelta(hours=12)  # So that the job does not run once for each call.


def next_due(now: datetime) -> datetime | None:
    oldest = AnsweredCall.objects.aggregate(at=Min("created_at_utc"))["at"]
    return oldest + KEPT_FOR + _SLACK if oldest else None


def prune(now: datetime) -> None:
    AnsweredCall.objects.filter(created_at_utc__lt=now - KEPT_FOR).delete()


register(Job(JOB, Queue.SLOW, next_due, prune, BULK))
