from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from agent_app.transfer.feed import feed_accepts
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.selectors import active_users


@never_cache
@require_safe
def calendar_feed(request: HttpRequest, user_id: str, secret: str) -> HttpResponse:
    """An unknown user and a wrong secret get the same answer."""
    if user := active_users().filter(pk=user_id).first():
        with user_scope(user):
            if feed_accepts(secret):
                from agent_app.transfer.writers.ical import write_feed

                return HttpResponse(write_feed(timezone.now()), content_type="text/calendar; charset=utf-8")
    return HttpResponse(status=404)
