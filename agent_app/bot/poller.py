"""Long-polls Telegram, confirming each update only once it is stored.

python-telegram-bot's own polling confirms first, so a crash would lose whatever it was holding.
"""

import logging
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import DatabaseError
from django.utils import translation
from telegram import BotCommand, Update

from agent_app.bot.registry import all_commands
from agent_app.bot.updates import UPDATE_KINDS
from amaya_site import health
from amaya_site.errors import AmayaError, StorageError
from schedule_app.channels import telegram
from schedule_app.channels.base import ChannelError

logger = logging.getLogger(__name__)

warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")

POLL_SECONDS = 25
_LONGEST_PAUSE_SECONDS = 10
_STORE_RETRY_SECONDS = 1  # A waiting Done has to be read before an alert to a contact goes out.
_HEALTH_EVERY_SECONDS = 2


def connect() -> str:
    """Returns the bot's username, however long Telegram takes to be reachable. Refuses a wrong token."""
    failures = 0
    while True:
        try:
            username = telegram.call(lambda bot: bot.get_me()).username or ""
        except telegram.WrongToken as error:
            raise AmayaError(str(error)) from None
        except ChannelError as error:
            failures += 1
            _pause_after(error, failures)
        else:
            health.report("bot", detail=username)
            return username


def publish_commands() -> None:
    """Fills Telegram's command menu. Amaya works without it, so a failure is only logged."""
    for language, code in (("en", None), ("zh-hans", "zh")):
        with translation.override(language):
            menu = [BotCommand(name, str(handler.description)) for name, handler in all_commands().items()]
        try:
            telegram.call(lambda bot: bot.set_my_commands(menu, language_code=code))  # noqa: B023
        except ChannelError as error:
            logger.warning("Cannot publish the command menu: %s", error)


class Poller:
    def __init__(self, receive: Callable[[Update], None], *, after_batch: Callable[[], None] = lambda: None) -> None:
        self._receive = receive
        self._after_batch = after_batch
        self._offset: int | None = None
        self._failures = 0
        self._reported_at = float("-inf")
        self._wait_seconds = 0  # The first poll returns at once, so that health is known from the start.

    def poll(self) -> None:
        try:
            updates = _fetch(self._offset, self._wait_seconds)
            # Confirmed now. After an idle week ids restart at random, and an old offset would swallow lower ones.
            self._offset = None
            for update in updates:
                self._store(update)
                self._offset = update["update_id"] + 1
        except ChannelError as error:
            self._failures, self._wait_seconds = self._failures + 1, 0
            self._remove_webhook(error)
            _pause_after(error, self._failures)
        else:
            if updates:
                self._after_batch()
            self._note_success()

    def _store(self, update: dict[str, Any]) -> None:
        try:
            self._receive(Update.de_json(update))
        except (DatabaseError, OSError, StorageError) as error:  # Telegram keeps the update until it is confirmed.
            raise ChannelError(f"Cannot store a message: {error}", retry_after=_STORE_RETRY_SECONDS) from None
        except Exception:
            logger.exception("Update %s cannot be read, and is passed over", update["update_id"])

    def _note_success(self) -> None:
        if self._failures:
            logger.info("Polling has recovered")
        if self._failures or time.monotonic() - self._reported_at > _HEALTH_EVERY_SECONDS:
            health.report("polling")
            self._reported_at = time.monotonic()
        self._failures, self._wait_seconds = 0, POLL_SECONDS

    def _remove_webhook(self, error: ChannelError) -> None:
        if "webhook is active" in str(error):
            with suppress(ChannelError):
                telegram.call(lambda bot: bot.delete_webhook(drop_pending_updates=False))


def _fetch(offset: int | None, wait_seconds: int) -> list[dict[str, Any]]:
    """Raw, because the library's own call fails the whole batch over one update that it cannot parse."""
    fields = {"offset": offset, "timeout": wait_seconds, "allowed_updates": UPDATE_KINDS}
    timeout = wait_seconds + telegram.TIMEOUT_SECONDS
    updates = telegram.call(lambda bot: bot.do_api_request("getUpdates", fields, read_timeout=timeout))
    if not isinstance(updates, list):
        raise ChannelError("Something other than Telegram is answering at TELEGRAM_API_URL")
    return updates


def _pause_after(error: ChannelError, failures: int) -> None:
    logger.warning("Polling failed, and will be tried again: %s", error)
    health.report("polling", ok=False, detail=str(error))
    time.sleep(error.retry_after or min(2.0 ** min(failures - 2, 10), _LONGEST_PAUSE_SECONDS))
