"""How the queues are doing."""

from datetime import datetime, timedelta

from django_q.brokers import get_broker

from amaya_site import health
from amaya_site.jobs.registry import Queue

STALLED_AFTER = timedelta(seconds=90)


def jobs_waiting() -> dict[Queue, int]:
    return {queue: get_broker(queue.value).queue_size() for queue in Queue}


def queue_is_alive(now: datetime) -> bool:
    """Whether the pulse has lately come through the reminder queue."""
    pulse = health.latest("queue")
    return pulse is not None and now - pulse.at < STALLED_AFTER
