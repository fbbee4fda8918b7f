"""Inviting and removing trusted contacts, each with its receipt and Undo."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue, undo_step
from agent_app.actions.task_receipts import headline
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from schedule_app.contacts import services
from schedule_app.contacts.links import invitation_link
from schedule_app.contacts.selectors import active_contacts, contact_get
from schedule_app.models import Contact


@user_transaction
def invite(action: Action, *, name: str, email: str = "") -> Contact:
    contact = services.contact_invite(name=name, email=email.strip(), now=action.now)
    if contact.email:
        lines = [_("I am writing to %(address)s. They hear nothing else until they agree.") % {"address": email}]
    else:
        lines = [_("Pass this link on to them. It works once, within 7 days:"), invitation_link(contact)]
    text = headline(_("🤝 Contact invited:"), contact.name, *lines)
    receipt_issue(action, text, undo=withdraw_contact, undo_data={"contact_id": contact.pk}, subject_id=contact.pk)
    return contact


@user_transaction
def remove(action: Action, contact: Contact) -> None:
    had_agreed = contact.state == Contact.State.ACTIVE
    services.contact_remove(contact=contact, now=action.now)
    warning = _("You have no other contact, so nobody will be told.") if had_agreed and not active_contacts() else ""
    text, undo = headline(_("Contact removed:"), contact.name, warning), restore_contact if had_agreed else None
    receipt_issue(action, text, undo=undo, undo_data={"contact_id": contact.pk}, subject_id=contact.pk)


@undo_step
def withdraw_contact(data: dict[str, Any], now: datetime) -> None:
    services.contact_remove(contact=contact_get(data["contact_id"], now), now=now)


@undo_step
def restore_contact(data: dict[str, Any], now: datetime) -> None:
    services.contact_restore(contact=Contact.objects.get(pk=data["contact_id"]), now=now)
