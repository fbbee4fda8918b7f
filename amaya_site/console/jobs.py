"""The heartbeat: a request to HEARTBEAT_URL each minute while all is well, so that a monitor notices silence."""

import logging
from datetime import datetime, timedelta

from django.conf import settings

from amaya_site.console.liveness import vital_signs
from amaya_site.jobs.registry import Job, Queue, register
from amaya_site.tls import tls_context

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5


def _next_beat(now: datetime) -> datetime | None:
    return now.replace(second=0, microsecond=0) + timedelta(minutes=1) if settings.HEARTBEAT_URL else None


def _beat(now: datetime) -> None:
    import httpx

    if not all(vital_signs(now).values()):
        return
    try:
        answer = httpx.get(settings.HEARTBEAT_URL, timeout=TIMEOUT_SECONDS, follow_redirects=True, verify=tls_context())
        answer.raise_for_status()
    except httpx.HTTPError as error:  # Its message would quote the URL, which is a secret.
        cause = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        logger.warning("The heartbeat did not get through: %s", cause)


# It shares the reminders' queue on purpose: if they cannot run, neither can it.
HEARTBEAT = register(Job("heartbeat", Queue.REMINDERS, _next_beat, run=_beat, shared=True))
