"""Calls django-q2's scheduler the moment a wake-up is due, rather than every 30 seconds."""

from datetime import datetime

from django.db.models import F, QuerySet
from django.utils import timezone
from django_q.brokers import Broker
from django_q.models import Schedule
from django_q.scheduler import scheduler

from amaya_site.accounts.scope import without_waiting_for_disk
from amaya_site.jobs.wakeups import HEAD_START
from amaya_site.prepared import first, prepared

_PAUSE_WHEN_STUCK_SECONDS = 1.0


def fire_due_wake_ups(broker: Broker) -> float | None:
    """Queues whatever is due or all but due. Returns the seconds until the next wake-up, or None if there is none."""
    earliest, now = first(_earliest()), timezone.now()
    if earliest and earliest[1] < now + HEAD_START:
        with without_waiting_for_disk():
            if earliest[1] >= now:  # The scheduler takes only what is past.
                Schedule.objects.filter(next_run__lt=now + HEAD_START).update(next_run=F("next_run") - HEAD_START)
            scheduler(broker=broker)
        fired, earliest = earliest, first(_earliest())
        if earliest == fired:  # The scheduler has logged why; calling it again at once would only spin.
            return _PAUSE_WHEN_STUCK_SECONDS
    return max(0, (earliest[1] - HEAD_START - timezone.now()).total_seconds()) if earliest else None


@prepared
def _earliest() -> QuerySet[Schedule, tuple[int, datetime]]:
    return Schedule.objects.order_by("next_run").values_list("pk", "next_run")[:1]
