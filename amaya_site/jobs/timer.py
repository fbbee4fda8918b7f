"""Calls django-q2's scheduler the moment a wake-up is due, rather than every 30 seconds."""

from datetime import datetime

from django.utils import timezone
from django_q.brokers import Broker
from django_q.models import Schedule
from django_q.scheduler import scheduler

from amaya_site.accounts.scope import without_waiting_for_disk

_PAUSE_WHEN_STUCK_SECONDS = 1.0


def fire_due_wake_ups(broker: Broker) -> float | None:
    """Queues whatever is due. Returns the seconds until the next wake-up, or None if there is none."""
    first = _earliest()
    if first and first[1] < timezone.now():
        with without_waiting_for_disk():
            scheduler(broker=broker)
        fired, first = first, _earliest()
        if first == fired:  # The scheduler has logged why; calling it again at once would only spin.
            return _PAUSE_WHEN_STUCK_SECONDS
    return max(0, (first[1] - timezone.now()).total_seconds()) if first else None


def _earliest() -> tuple[int, datetime] | None:
    return Schedule.objects.order_by("next_run").values_list("pk", "next_run").first()
