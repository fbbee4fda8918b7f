"""The user's trusted contacts, and what they have been told."""

from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminEmailInputWidget, UnfoldAdminTextInputWidget

from agent_app.actions import contacts as contact_actions
from agent_app.toolkit.action import Action
from amaya_site.console.menu import Menu, Section
from amaya_site.console.pages import FormPage, Page, call_service
from amaya_site.console.site import site
from amaya_site.errors import Conflict
from schedule_app.contacts.links import invitation_link
from schedule_app.contacts.messages import sent_text
from schedule_app.contacts.selectors import contact_get, current_contacts
from schedule_app.models import Contact, ContactMessage

_MOST_MESSAGES = 30


class ContactForm(forms.Form):
    name = forms.CharField(label=_("Name"), widget=UnfoldAdminTextInputWidget)
    email = forms.EmailField(
        label=_("Email address"),
        required=False,
        widget=UnfoldAdminEmailInputWidget,
        help_text=_("Leave it empty to get a Telegram link that you pass on."),
    )


@site.page
class ContactsPage(FormPage):
    route, name, title = "contacts/", "contacts", _("Trusted contacts")
    menu = Menu(Section.ACCOUNT, 15, "group")
    form_class = ContactForm
    template_name = "admin/schedule_app/contacts.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        contacts = [(contact, _link(contact)) for contact in current_contacts(timezone.now())]
        sent = ContactMessage.objects.filter(state=ContactMessage.State.SENT, task_key__gt="").select_related("contact")
        told = [(message.sent_at_utc, sent_text(message)) for message in sent.order_by("-sent_at_utc")[:_MOST_MESSAGES]]
        return super().get_context_data(contacts=contacts, told=told, **context)

    def submit(self, form: forms.BaseForm) -> HttpResponse:
        call_service(self.request, lambda: contact_actions.invite(Action(timezone.now()), **form.cleaned_data))
        return self.done(_("Saved."))


@site.page
class ContactRemoval(Page):
    route, name = "contacts/<slug:contact_id>/remove/", "contact_remove"
    title = _("Trusted contacts")
    http_method_names = ["post"]

    def post(self, request: HttpRequest, contact_id: str) -> HttpResponse:
        now = timezone.now()
        contact = contact_get(contact_id, now)
        warning = _("%(name)s will no longer be told when a task goes unconfirmed.") % {"name": contact.name}
        if question := self.ask_first(warning, back="admin:contacts"):
            return question
        call_service(request, lambda: contact_actions.remove(Action(now), contact))
        messages.success(request, _("Deleted."))
        return redirect("admin:contacts")


def _link(contact: Contact) -> str:
    if contact.state == Contact.State.INVITED and not contact.email:
        with suppress(Conflict):
            return invitation_link(contact)
    return ""
