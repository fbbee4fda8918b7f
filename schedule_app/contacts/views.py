"""The page on which an email contact agrees, or stops."""

from contextlib import suppress

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from amaya_site.accounts.scope import user_scope
from amaya_site.errors import Conflict
from schedule_app.contacts.links import read_page_token
from schedule_app.contacts.messages import invitation_text
from schedule_app.contacts.selectors import current_contacts
from schedule_app.contacts.services import contact_agree, contact_leave
from schedule_app.models import Contact

TEMPLATE = "contacts/consent.html"


@csrf_exempt  # The signed token is the authority, and no cookie is involved.
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def consent(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST acts, because mail scanners open every link within seconds."""
    user, contact_id = read_page_token(token)
    if user is None:
        return render(request, TEMPLATE, status=404)
    with user_scope(user, actor="contact"):
        contact, now = Contact.objects.filter(pk=contact_id).first(), timezone.now()
        if contact and request.method == "POST":
            if "leave" in request.POST:
                contact_leave(contact=contact, now=now)
            else:
                with suppress(Conflict):  # The page shows how things stand.
                    contact_agree(contact=contact, now=now)
        current = current_contacts(now).filter(pk=contact_id).first()
        return render(request, TEMPLATE, {"contact": current, "name": user.name, "invitation": invitation_text()})
