"""Runs one command or button press."""

import inspect
import logging
from collections.abc import Callable
from contextlib import nullcontext, suppress

from django.db import DatabaseError
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions.receipts import COMMAND_SHEET
from agent_app.bot.registry import Request, all_buttons, all_commands
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.listings.numbers import listing_key
from agent_app.conversation.listings.paging import closable
from agent_app.models import InboxEntry
from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import AmayaError, NotFound
from amaya_site.text import shorten, with_near_days
from schedule_app import outbox
from schedule_app.channels import telegram
from schedule_app.channels.base import ChannelError, Outgoing

logger = logging.getLogger(__name__)

_TOAST_CHARS = 190


def handle_quick(entry: InboxEntry) -> None:
    incoming = Incoming.from_json(entry.content)
    request = Request(timezone.now(), sheet=f"{COMMAND_SHEET}{new_id()}", incoming=incoming)
    try:
        step, atomic = _press(request) if incoming.press else _command(request)
        with user_atomic() if atomic else nullcontext():
            flash = step()
            entry.store(handled_at_utc=request.now)
    except DatabaseError:
        raise
    except Exception as error:
        _refuse(entry, incoming, error)
    else:
        _answer_press(incoming, flash or "", alert=False)


def _command(request: Request) -> tuple[Callable[[], None], bool]:
    name, text = request.incoming.command or ("", "")
    if (handler := all_commands().get(name)) is None:
        raise NotFound(_("I do not know /%(name)s. /help lists the commands.") % {"name": shorten(name, 40)})

    def run() -> None:
        if reply := handler.function(request, text.strip()):
            outbox.post(closable(reply), key=listing_key(reply, request.incoming))
        if text.strip() and not handler.takes_text:  # Its message stays, so that the words are not lost.
            unused = _("/%(name)s takes nothing after it, so I did nothing about “%(words)s”.")
            request.show(Outgoing.plain(unused % {"name": name, "words": shorten(text.strip(), 60)}))
        else:
            request.remove_message()

    return run, handler.atomic


def _press(request: Request) -> tuple[Callable[[], str | None], bool]:
    name, *arguments = request.incoming.press.split(":")
    try:
        handler = all_buttons()[name]
        inspect.signature(handler.function).bind(request, *arguments)
    except (KeyError, TypeError):
        raise NotFound(_("That button no longer works.")) from None
    return lambda: handler.function(request, *arguments), handler.atomic


def _refuse(entry: InboxEntry, incoming: Incoming, error: Exception) -> None:
    """A failed command's message stays in the chat, to be corrected."""
    if not isinstance(error, AmayaError):
        logger.error("Cannot handle %s", entry.external_id, exc_info=error)
    cause = str(error) if isinstance(error, AmayaError) else _("Something went wrong on my side, so that was not done.")
    with user_atomic():
        entry.store(handled_at_utc=timezone.now())
        if not incoming.press:
            outbox.post(closable(Outgoing.plain(cause)))
    _answer_press(incoming, cause, alert=True)


def _answer_press(incoming: Incoming, flash: str, *, alert: bool) -> None:
    if not incoming.press:
        return
    flash = flash and with_near_days(flash)
    if incoming.press_id:
        with suppress(ChannelError):  # Telegram refuses an answer to an old press, whose work is done all the same.
            text = shorten(flash, _TOAST_CHARS) or None
            telegram.call(lambda bot: bot.answer_callback_query(incoming.press_id, text, show_alert=alert))
            return
    if flash and (alert or not incoming.press_id):
        outbox.post(Outgoing.plain(flash))
