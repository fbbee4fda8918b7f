"""Inviting a contact, their consent, and ending it from either side."""

from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils import translation
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.events.services import event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.text import one_line, with_near_days
from amaya_site.times import DAY
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.contacts.selectors import active_contacts, can_agree, current_contacts
from schedule_app.models import Contact, ContactMessage
from tasks_app.models import MAX_NAME_CHARS

JOB = "contacts"
MOST_CONTACTS = 10
MOST_INVITATIONS_A_DAY = 20  # Each can be a mail to a stranger.


def invitation_check(*, name: str, email: str, now: datetime) -> None:
    if not 0 < len(one_line(name)) <= MAX_NAME_CHARS:
        raise InvalidInput(_("Give the contact a name of at most %(limit)d characters.") % {"limit": MAX_NAME_CHARS})
    if current_contacts(now).count() >= MOST_CONTACTS:
        raise Conflict(_("You can have %(limit)d contacts at most. Remove one first.") % {"limit": MOST_CONTACTS})
    if Contact.objects.filter(invited_at_utc__gt=now - DAY).count() >= MOST_INVITATIONS_A_DAY:
        raise Conflict(_("That is too many invitations for one day."))
    if not email:
        return
    try:
        validate_email(email)
    except ValidationError as error:
        raise InvalidInput(error.messages[0]) from None
    if not (settings.EMAIL_HOST and settings.PUBLIC_URL):
        raise Conflict(_("A contact can confirm by email only once Amaya's owner has set EMAIL_URL and PUBLIC_URL."))
    if current_contacts(now).filter(email__iexact=email).exists():
        raise Conflict(_("That address has already been invited."))


@user_transaction
def contact_invite(*, name: str, email: str = "", now: datetime) -> Contact:
    invitation_check(name=name, email=email, now=now)
    contact = Contact.objects.create(
        name=one_line(name), email=email, language=current_user().language, invited_at_utc=now
    )
    if email:
        message_queue(contact, ContactMessage.Kind.INVITATION, now=now)
    event_record("contact_invited", at=now, subject_id=contact.pk)
    return contact


@user_transaction
def contact_agree(
    *, contact: Contact, now: datetime, telegram_user_id: int | None = None, language: str = "", account_name: str = ""
) -> None:
    """`account_name` is shown to the user, so that they notice if the link reached the wrong person."""
    if not can_agree(contact, now):
        raise Conflict(_("This invitation has expired or has been used. Ask for a new one."))
    if telegram_user_id and telegram_user_id == current_user().telegram_user_id:
        raise Conflict(_("This link is for your contact. Pass it on to them."))
    if telegram_user_id and active_contacts().filter(telegram_user_id=telegram_user_id).exists():
        raise Conflict(_("You are already their trusted contact."))
    contact.store(
        state=Contact.State.ACTIVE,
        agreed_at_utc=now,
        telegram_user_id=telegram_user_id,
        language=language or contact.language,
    )
    if telegram_user_id:
        message_queue(contact, ContactMessage.Kind.WELCOME, now=now)
    event_record("contact_agreed", at=now, subject_id=contact.pk)
    with translation.override(current_user().language):
        text = _("🤝 %(name)s (%(account)s) has agreed to be your trusted contact. /contacts lists them.")
        tell_user(text % {"name": contact.name, "account": one_line(account_name) or contact.email})


@user_transaction
def contact_remove(*, contact: Contact, now: datetime) -> None:
    """The user ends it."""
    _end(contact, Contact.State.REMOVED, now)


@user_transaction
def contact_leave(*, contact: Contact, now: datetime, is_unreachable: bool = False) -> None:
    """The contact ends it, by saying so or by blocking the bot."""
    contact.refresh_from_db()
    was_current = contact.state in (Contact.State.INVITED, Contact.State.ACTIVE)
    _end(contact, Contact.State.LEFT, now, says_goodbye=not is_unreachable)
    with translation.override(current_user().language):
        text = (
            _("⚠️ %(name)s has blocked me or closed their account, so they are no longer your trusted contact.")
            if is_unreachable
            else _("%(name)s has chosen not to be your trusted contact, and will be told nothing more.")
        )
        if was_current:
            tell_user(text % {"name": contact.name})


@user_transaction
def contact_restore(*, contact: Contact, now: datetime) -> None:
    """Takes back the user's removal of a contact who had agreed."""
    same_person = active_contacts().filter(telegram_user_id=contact.telegram_user_id, email__iexact=contact.email)
    if contact.state != Contact.State.REMOVED or not contact.agreed_at_utc or same_person.exists():
        raise Conflict(_("That contact has changed since. /contacts shows how things stand."))
    contact.store(state=Contact.State.ACTIVE, agreed_at_utc=now)
    _drop_waiting(contact)
    message_queue(contact, ContactMessage.Kind.WELCOME, now=now)
    event_record("contact_restored", at=now, subject_id=contact.pk)


def message_queue(contact: Contact, kind: str, *, now: datetime, **fields: Any) -> None:
    contact.messages.create(**{"kind": kind, "created_at_utc": now, "next_attempt_at_utc": now} | fields)
    wake(JOB)


def tell_user(text: str, button: Button | None = None) -> None:
    outbox.post(Outgoing.plain(with_near_days(text, keeps_dates=True), [[button]] if button else []))


def _end(contact: Contact, state: str, now: datetime, *, says_goodbye: bool = True) -> None:
    if contact.state == Contact.State.LEFT:
        return
    if contact.state != Contact.State.REMOVED:
        _drop_waiting(contact)
    if contact.state == Contact.State.ACTIVE and says_goodbye:
        message_queue(contact, ContactMessage.Kind.GOODBYE, now=now)
    contact.store(state=state)
    event_record(f"contact_{state}", at=now, subject_id=contact.pk)


def _drop_waiting(contact: Contact) -> None:
    contact.messages.filter(state=ContactMessage.State.PENDING).update(state=ContactMessage.State.DROPPED)
