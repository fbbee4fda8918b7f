"""Tools for trusted contacts. Who is told about the user is never the model's decision alone."""

from dataclasses import dataclass
from typing import Annotated

from django.utils.translation import gettext as _

from agent_app.actions import contacts as contact_actions
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import doc
from agent_app.toolkit.registry import Group, NeedsApproval, tool
from amaya_site.text import one_line
from schedule_app.contacts.links import invitation_link
from schedule_app.contacts.selectors import contact_get, current_contacts
from schedule_app.contacts.services import invitation_check
from schedule_app.models import Contact

CONTACTS = Group("contacts", "people told of a miss")


@dataclass(frozen=True)
class ContactSummary:
    contact_id: str
    name: str
    state: str
    email: str | None


@dataclass(frozen=True)
class Invited(ContactSummary):
    link: str | None  # None for an email contact, to whom Amaya writes.


@dataclass(frozen=True)
class Contacts:
    contacts: list[ContactSummary]


@tool(writes=True, group=CONTACTS)
def invite_contact(
    action: Action, name: str, email: Annotated[str, doc("Only to reach them by email, not Telegram")] = ""
) -> Invited:
    """Invite a trusted contact. Once they agree, they hear of unconfirmed tasks with tell_contacts_after_minutes."""
    if action.is_delegated:
        invitation_check(name=name, email=email.strip(), now=action.now)
        who = one_line(f"{name} {email}")
        raise NeedsApproval(_("Invite %(name)s to be your trusted contact") % {"name": who})
    contact = contact_actions.invite(action, name=name, email=email)
    return Invited(**vars(_summary(contact)), link=None if contact.email else invitation_link(contact))


@tool(group=CONTACTS)
def list_contacts(action: Action) -> Contacts:
    """Trusted contacts, and invitations that are still open."""
    return Contacts([_summary(contact) for contact in current_contacts(action.now)])


@tool(writes=True, group=CONTACTS)
def remove_contact(action: Action, contact_id: str) -> ContactSummary:
    """End a trusted contact, or withdraw their invitation."""
    contact = contact_get(contact_id, action.now)
    if action.is_delegated:
        raise NeedsApproval(_("Remove %(name)s") % {"name": contact.name})
    contact_actions.remove(action, contact)
    return _summary(contact)


def _summary(contact: Contact) -> ContactSummary:
    return ContactSummary(contact.pk, contact.name, contact.state, contact.email or None)
