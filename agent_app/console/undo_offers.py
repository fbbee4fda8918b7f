"""Offers Undo after whatever the admin has done that issued receipts. Every web request loads this, so it is light."""

from contextvars import ContextVar
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from agent_app.models import Receipt
from amaya_site.console.access import viewed_user
from amaya_site.console.middleware import Handler

_SESSION_KEY = "undo_offers"
_OFFERS_KEPT = 5
_issued: ContextVar[list[str] | None] = ContextVar("issued_receipts", default=None)


@receiver(post_save, sender=Receipt)
def _note(instance: Receipt, created: bool, **_signal: Any) -> None:
    if created and instance.undo_step and (issued := _issued.get()) is not None:
        issued.append(instance.pk)


def offer_undo(get_response: Handler) -> Handler:
    """The ids go in the session, because those of a bulk action would not fit in the message's cookie."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or not viewed_user(request):
            return get_response(request)
        issued: list[str] = []
        token = _issued.set(issued)
        try:
            response = get_response(request)
        finally:
            _issued.reset(token)
        if issued and response.status_code == HTTPStatus.FOUND and Receipt.objects.filter(pk=issued[0]).exists():
            request.session[_SESSION_KEY] = [issued, *request.session.get(_SESSION_KEY, [])][:_OFFERS_KEPT]
            messages.info(request, _("You can take this back."), extra_tags=issued[0])
        return response

    return middleware


def offered_with(request: HttpRequest, receipt_id: str) -> list[str]:
    """The receipts of the request whose first receipt this was, in order."""
    return next((ids for ids in request.session.get(_SESSION_KEY, []) if ids[0] == receipt_id), [receipt_id])
