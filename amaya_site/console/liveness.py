"""Whether reminders can go out and messages come in, for an outside monitor."""

from datetime import datetime

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from amaya_site import health
from amaya_site.jobs.status import STALLED_AFTER, queue_is_alive


def vital_signs(now: datetime) -> dict[str, bool]:
    """A part that has not reported yet is not stalled while `runbot` has only just started."""
    started, poll = health.latest("started"), health.latest("polling")
    is_starting = started is not None and now - started.at < STALLED_AFTER
    signs = {"queue": queue_is_alive(now) or is_starting}
    if settings.TELEGRAM_BOT_TOKEN:
        is_from_this_run = poll and (started is None or poll.at >= started.at)
        signs["polling"] = poll.ok and now - poll.at < STALLED_AFTER if poll and is_from_this_run else is_starting
    return signs


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Needs no login, so it names the stalled part and never the cause."""
    signs = vital_signs(timezone.now())
    parts = {part: "ok" if is_alive else "stalled" for part, is_alive in signs.items()}
    if health.has_faults(timezone.now()):
        parts["tasks"] = "faulty"  # Still 200: everything else rings, and a restart would not mend it.
    return JsonResponse({"ok": all(signs.values()), **parts}, status=200 if all(signs.values()) else 503)
