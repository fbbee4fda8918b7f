"""What was forgotten in the last day, with Undo, and the notes that may still hold it."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agent_app.actions.receipts import receipt_undo
from agent_app.memory.actions import forgetting
from agent_app.toolkit.action import Action
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, in_users_language
from amaya_site.console.site import site
from amaya_site.errors import InvalidInput
from schedule_app.channels.markup import plain_text


class ForgottenForm(forms.Form):
    receipt = forms.CharField(widget=forms.HiddenInput)


@site.page
class ForgottenPage(FormPage):
    route, name, title = "forgotten/", "forgotten", _("Recently forgotten")
    menu = Menu(Section.ASSISTANT, 35, "ink_eraser")
    form_class = ForgottenForm
    template_name = "admin/memory/forgotten.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        entries = [
            {
                "id": receipt.pk,
                "heading": plain_text(receipt.html).partition("\n")[0],
                "traces": forgetting.traces_left(receipt, timezone.now()),
            }
            for receipt in forgetting.forgettings_undoable()
        ]
        return super().get_context_data(entries=entries, **context)

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        receipt, now = forgetting.forgetting_get(form.cleaned_data["receipt"]), timezone.now()
        if "undo" in self.request.POST:
            with in_users_language(self.request):
                receipt_undo(receipt=receipt, now=now)
            return self.done(_("↩️ Taken back"))
        if not (keys := self.request.POST.getlist("mention")):
            raise InvalidInput(_("Tick the notes to remove."))
        with in_users_language(self.request):
            forgetting.forget_mentions(Action(now), receipt, keys)
        return self.done(_("Deleted."))
