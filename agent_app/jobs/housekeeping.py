from datetime import datetime, timedelta

from agent_app import housekeeping
from amaya_site.jobs.registry import BULK, Job, Queue, register


def _next_utc_midnight(now: datetime) -> datetime:
    return (now + timedelta(days=1)).replace(hour=0, minute=0, second=0, microsecond=0)


register(Job("prune", Queue.SLOW, housekeeping.next_due, housekeeping.prune_user, BULK))
register(Job("prune_installation", Queue.SLOW, _next_utc_midnight, housekeeping.prune_installation, BULK, shared=True))
