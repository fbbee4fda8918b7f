"""The page behind an email's acknowledgment link."""

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.selectors import active_users
from schedule_app.reminders.answers import deliveries_acknowledge
from schedule_app.reminders.links import read_token
from schedule_app.reminders.messages import can_be_answered
from schedule_app.reminders.selectors import bundle_deliveries

TEMPLATE = "reminders/acknowledge.html"


@csrf_exempt  # The signed token is the authority, and no cookie is involved.
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def acknowledge(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST acts, because mail scanners open every link within seconds."""
    try:
        user_id, bundle_id = read_token(token)
    except signing.BadSignature as error:
        return render(request, TEMPLATE, status=410 if isinstance(error, signing.SignatureExpired) else 404)
    if (user := active_users().filter(pk=user_id).first()) is None:
        return render(request, TEMPLATE, status=404)
    with user_scope(user, actor="email"):
        deliveries = bundle_deliveries(bundle_id)
        answered = request.method == "POST" and deliveries_acknowledge(deliveries, now=timezone.now())
        context = {"deliveries": deliveries, "answered": answered, "open": any(map(can_be_answered, deliveries))}
        return render(request, TEMPLATE, context, status=200 if deliveries else 404)
