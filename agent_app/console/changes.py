"""The latest changes, from chat or the admin, each with its Undo."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent_app.actions.receipts import receipt_get, receipt_undo, receipts_undoable
from agent_app.console.undo_offers import offered_with
from amaya_site.accounts.scope import user_transaction
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import Page, call_service, go_back
from amaya_site.console.rows import ROWS_PER_PAGE
from amaya_site.console.site import site
from amaya_site.rewording import reworded
from schedule_app.channels.markup import plain_text

_MOST_REMARKS = 3


@site.page
class ChangesPage(Page):
    route, name, title = "changes/", "changes", _("Recent changes")
    menu = Menu(Section.ASSISTANT, 65, "undo")
    template_name = "admin/agent_app/changes.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        page = Paginator(receipts_undoable().defer("undo_data"), ROWS_PER_PAGE).get_page(self.request.GET.get("page"))
        return super().get_context_data(page=page, rows=[(one, plain_text(one.html)) for one in page], **context)

    def post(self, request: HttpRequest) -> HttpResponse:
        """All or none. The middleware shows a refusal."""
        offer = request.POST.get("offer")
        receipt_ids = offered_with(request, offer) if offer else [request.POST.get("receipt", "")]
        remarks = call_service(request, lambda: _undo_all(receipt_ids))
        messages.success(request, _("↩️ Taken back"))
        for remark in remarks[:_MOST_REMARKS]:
            messages.info(request, reworded(remark))
        return go_back(request)


@user_transaction
def _undo_all(receipt_ids: list[str]) -> list[str]:
    """Returns what the receipts say about how things now stand."""
    receipts = [receipt_get(receipt_id) for receipt_id in reversed(receipt_ids)]
    for receipt in receipts:
        receipt_undo(receipt=receipt, now=timezone.now())
    return [receipt.after_undo for receipt in receipts if receipt.after_undo]
