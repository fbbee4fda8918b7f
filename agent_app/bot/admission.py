"""Checks who sent an update, and stores it in their inbox."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from django.db import DatabaseError
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from telegram import Update
from telegram import User as TelegramUser

from agent_app.bot import contact_replies, spool
from agent_app.bot.inbox import Lane, inbox_accept
from agent_app.bot.updates import read_update
from agent_app.conversation.incoming import Incoming
from amaya_site.accounts.models import User
from amaya_site.accounts.scope import user_scope, waiting_for_lock_at_most
from amaya_site.accounts.selectors import active_users
from amaya_site.accounts.services import language_from_code, user_admit
from schedule_app.channels.base import ChannelError, Outgoing
from schedule_app.channels.telegram import TelegramChat

logger = logging.getLogger(__name__)

LOCK_WAIT_MILLISECONDS = 250  # Everyone else's messages are waiting behind this one.
NOTICE_EVERY_SECONDS = 60
_MOST_NOTICES_AT_ONCE = 100


class Reception:
    """`kick` is called with each user and lane that has new work."""

    def __init__(self, kick: Callable[[User, Lane], None]) -> None:
        self._kick = kick
        self._spooled = spool.user_ids_with_files()
        self._spool_lock = threading.Lock()
        self._noticed_at: dict[int, float] = {}
        self._notices = ThreadPoolExecutor(1, thread_name_prefix="notice")

    def receive(self, update: Update) -> None:
        """When this returns, the update is safe on disk or was not meant for Amaya. Otherwise it raises."""
        incoming, sender = read_update(update, now=timezone.now()), update.effective_user
        if not (incoming and sender) or self._is_from_contact(sender, incoming):
            return
        if not (user := self._admit(sender, incoming)):
            return
        if user.pk not in self._spooled:
            try:
                self._store(user, incoming)
                return
            except DatabaseError as error:
                logger.error("Cannot write to %s, so input is set aside: %s", user.database_file, error)
                if "locked" not in str(error):
                    with translation.override(user.language):
                        self._notice(
                            sender.id,
                            _("I cannot open your data just now, so nothing is done yet. I have kept your message."),
                        )
        with self._spool_lock:
            spool.put(user, incoming)
            self._spooled.add(user.pk)

    def retry_spooled(self) -> None:
        for user in active_users().filter(pk__in=list(self._spooled)) if self._spooled else ():
            with suppress(DatabaseError):
                for file, incoming in spool.waiting(user):
                    self._store(user, incoming)
                    file.unlink()
                with self._spool_lock:
                    if not any(spool.waiting(user)):
                        self._spooled.discard(user.pk)

    def _is_from_contact(self, sender: TelegramUser, incoming: Incoming) -> bool:
        if (reply := contact_replies.handle(incoming, sender, now=timezone.now())) is None:
            return False
        if incoming.press_id or reply.button:
            self._notices.submit(contact_replies.send, reply, incoming, sender.id)
        else:
            self._notice(sender.id, reply.text)
        return True

    def _admit(self, sender: TelegramUser, incoming: Incoming) -> User | None:
        name, text = incoming.command or ("", "")
        language_code = sender.language_code or ""
        user = user_admit(
            telegram_user_id=sender.id,
            name=sender.full_name,
            language_code=language_code,
            code=text.strip() if name == "start" else "",
            now=timezone.now(),
        )
        if user and not user.is_suspended:
            return user
        logger.info("Refused Telegram account %s", sender.id)
        with translation.override(language_from_code(language_code)):
            refusal = _(
                "Sorry, this is a private assistant. Ask its owner for an invitation. Your Telegram id is %(id)s."
            )
            if name != "start":  # A newcomer begins with /start, so this may be a worried reply to an alert.
                refusal += "\n\n" + _(
                    "If you are someone's trusted contact: I cannot pass messages on, so please reach them directly."
                )
            self._notice(sender.id, _("Your account is suspended.") if user else refusal % {"id": sender.id})
        return None

    def _store(self, user: User, incoming: Incoming) -> None:
        with user_scope(user, actor="bot"), waiting_for_lock_at_most(LOCK_WAIT_MILLISECONDS):
            lane = inbox_accept(incoming, now=timezone.now())
        if lane:
            self._kick(user, lane)  # Only now, so that its thread finds this connection free.

    def _notice(self, chat_id: int, text: str) -> None:
        """For someone who has no outbox. Rationed, so that strangers cannot use up the bot's rate limit."""
        now = time.monotonic()
        self._noticed_at = {chat: at for chat, at in self._noticed_at.items() if now - at < NOTICE_EVERY_SECONDS}
        if chat_id not in self._noticed_at and len(self._noticed_at) < _MOST_NOTICES_AT_ONCE:
            self._noticed_at[chat_id] = now
            self._notices.submit(_send_once, chat_id, text)


def _send_once(chat_id: int, text: str) -> None:
    with suppress(ChannelError):
        TelegramChat(chat_id).send(Outgoing.plain(text))
