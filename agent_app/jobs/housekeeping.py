"""Prunes what only served to get work done. Tasks, reminders, messages and events are the user's, and stay."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django_q.models import Task as FinishedJob

from agent_app.models import InboxEntry, Receipt
from amaya_site.accounts.batches import in_batches
from amaya_site.events.models import Event
from amaya_site.jobs.registry import BULK, Job, Queue, register
from schedule_app.models import OutboxMessage
from tasks_app.models import Task, TaskOccurrence

# Long enough to learn a routine from the inbox, and far longer than Telegram would deliver an update again.
KEPT_FOR = timedelta(days=60)
SLACK = timedelta(days=7)  # So that the job runs weekly, not whenever one more row comes of age.
_PACING_KEPT_FOR = timedelta(days=2)


def next_due(now: datetime) -> datetime | None:
    oldest = [
        _prunable_inbox().order_by("handled_at_utc").values_list("handled_at_utc", flat=True).first(),
        Receipt.objects.order_by("pk").values_list("created_at_utc", flat=True).first(),
    ]
    since = min(filter(None, oldest), default=None)
    return since + KEPT_FOR + SLACK if since else None


def prune_user(now: datetime) -> None:
    _prunable_inbox().filter(handled_at_utc__lt=now - KEPT_FOR).delete()
    Receipt.objects.filter(created_at_utc__lt=now - KEPT_FOR).delete()
    _prune_records_of_deleted_tasks(now)
    OutboxMessage.objects.filter(next_attempt_at_utc=None, created_at_utc__lt=now - KEPT_FOR).delete()


def _prune_records_of_deleted_tasks(now: datetime) -> None:
    """They outlive their task for as long as a receipt could bring it back."""
    deleted_lately = Event.objects.filter(event_type="task_deleted", at_utc__gte=now - KEPT_FOR).values("subject_id")
    orphans = TaskOccurrence.objects.exclude(task__in=Task.objects.all()).exclude(task__in=deleted_lately)
    in_batches(list(orphans.values_list("pk", flat=True)), lambda pk: TaskOccurrence.objects.filter(pk=pk).delete())


def _prunable_inbox() -> QuerySet[InboxEntry]:
    """The newest entry stays, as the record of when the user was last heard from."""
    newest = InboxEntry.objects.order_by("-pk").values("pk")[:1]
    return InboxEntry.objects.filter(handled_at_utc__isnull=False, pk__lt=newest)


def prune_installation(now: datetime) -> None:
    FinishedJob.objects.filter(stopped__lt=now - SLACK).delete()  # django-q2 keeps only those that timed out.
    Session.objects.filter(expire_date__lt=now).delete()
    for file in (settings.DATA_DIR / "run" / "pacing").glob("*"):  # Each refused stranger leaves one.
        with suppress(OSError):
            if file.stat().st_mtime < (now - _PACING_KEPT_FOR).timestamp():
                file.unlink()


def _next_utc_midnight(now: datetime) -> datetime:
    return (now + timedelta(days=1)).replace(hour=0, minute=0, second=0, microsecond=0)


register(Job("prune", Queue.SLOW, next_due, prune_user, BULK))
register(Job("prune_installation", Queue.SLOW, _next_utc_midnight, prune_installation, BULK, shared=True))
