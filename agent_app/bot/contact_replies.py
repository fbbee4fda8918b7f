"""The three things that a trusted contact can do in Telegram: open their link, agree, and stop.

They come before admission, so a contact gets no account, and one who has an account is treated like any other.
"""

import logging
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import DatabaseError
from django.utils import translation
from django.utils.translation import gettext as _
from telegram import User as TelegramUser

from agent_app.conversation.incoming import Incoming
from amaya_site.accounts.scope import user_scope, waiting_for_lock_at_most
from amaya_site.accounts.services import language_from_code
from amaya_site.errors import Conflict
from schedule_app.channels import telegram
from schedule_app.channels.base import Button, ChannelError, Outgoing
from schedule_app.contacts import links
from schedule_app.contacts.messages import invitation_text
from schedule_app.contacts.selectors import can_agree
from schedule_app.contacts.services import contact_agree, contact_leave
from schedule_app.models import Contact

logger = logging.getLogger(__name__)

_OPEN = "contact_open"
_LOCK_WAIT_MILLISECONDS = 250  # Everyone else's messages are waiting behind this one.


@dataclass(frozen=True)
class Reply:
    text: str
    button: Button | None = None


def handle(incoming: Incoming, sender: TelegramUser, *, now: datetime) -> Reply | None:
    """None if the input has nothing to do with being a contact."""
    step, code = _read(incoming)
    if step not in (_OPEN, links.AGREE, links.LEAVE):
        return None
    user, token = links.read_telegram_code(code)
    language = language_from_code(sender.language_code or "")
    with translation.override(language):
        if user is None:
            return _expired()
        try:
            with (
                user_scope(user, actor="contact"),
                translation.override(language),
                waiting_for_lock_at_most(_LOCK_WAIT_MILLISECONDS),
            ):
                contact = Contact.objects.filter(token=token, email="").first()
                return _take_step(step, contact, sender, language, now) if contact else _expired()
        except Conflict as refusal:
            return Reply(str(refusal))
        except DatabaseError as error:
            logger.error("Cannot hear a contact of user %s: %s", user.pk, error)
            return Reply(_("That did not go through. Please try again in a moment."))


def send(reply: Reply, incoming: Incoming, chat_id: int) -> None:
    """Sent once and not stored: if it is lost, opening the link or tapping again brings it back."""
    with suppress(ChannelError):
        if incoming.press_id:
            telegram.call(lambda bot: bot.answer_callback_query(incoming.press_id, reply.text, show_alert=True))
        else:
            telegram.TelegramChat(chat_id).send(Outgoing.plain(reply.text, [[reply.button]] if reply.button else []))


def _read(incoming: Incoming) -> tuple[str, str]:
    """The step and the contact's code."""
    command, text = incoming.command or ("", "")
    if command == "start" and text.strip().startswith(links.START_PREFIX):
        return _OPEN, text.strip().removeprefix(links.START_PREFIX)
    step, _colon, code = incoming.press.partition(":")
    return step, code


def _take_step(step: str, contact: Contact, sender: TelegramUser, language: str, now: datetime) -> Reply:
    is_theirs = contact.telegram_user_id == sender.id
    if step == links.LEAVE:
        if is_theirs:
            contact_leave(contact=contact, now=now)
        return Reply(_("You are not a trusted contact, and will get no alerts."))
    if is_theirs and contact.state == Contact.State.ACTIVE:
        stop = Button(_("Stop being their contact"), f"{links.LEAVE}:{links.telegram_code(contact)}")
        return Reply(_("You are their trusted contact."), stop)
    if not can_agree(contact, now):
        return _expired()
    if step == _OPEN:
        return Reply(invitation_text(), Button(_("✅ I agree"), f"{links.AGREE}:{links.telegram_code(contact)}"))
    contact_agree(
        contact=contact, now=now, telegram_user_id=sender.id, language=language, account_name=sender.full_name
    )
    return Reply(_("You are their trusted contact."))


def _expired() -> Reply:
    return Reply(_("This invitation has expired or has been used. Ask for a new one."))
