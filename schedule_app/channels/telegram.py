"""python-telegram-bot behind plain function calls. This is the only place where Amaya is asynchronous."""

import asyncio
import logging
import os
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from functools import cache, partial
from importlib import import_module
from typing import Any, TypeVar

from django.conf import settings
from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, Message, error
from telegram.request import HTTPXRequest

from amaya_site.accounts.scope import current_user
from amaya_site.environment import SettingError
from amaya_site.logs import redact
from amaya_site.tls import tls_context
from schedule_app.channels import markup, pacing
from schedule_app.channels.base import ChannelError, Outgoing

logger = logging.getLogger(__name__)
T = TypeVar("T")

os.environ["PTB_TIMEDELTA"] = "1"  # Otherwise reading `retry_after` warns.
TIMEOUT_SECONDS = 10
# A preview makes Telegram fetch whatever address a model has written.
_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class WrongToken(ChannelError):
    """Not permanent: the owner can mend the setting, and the reminder should then go out."""


def call(request: Callable[[Bot], Awaitable[T]]) -> T:
    """Makes one Bot API call from any thread. Raises `ChannelError`."""

    async def run(bot: Bot) -> T:
        return await request(bot)

    try:
        loop, bot = _connection()
        return asyncio.run_coroutine_threadsafe(run(bot), loop).result()
    except Exception as failure:  # A proxy's 200 with the wrong body comes out as a KeyError or TypeError.
        raise _explain(failure) from None


def _explain(failure: Exception) -> ChannelError:
    match failure:
        case error.InvalidToken():
            return WrongToken("Telegram rejects TELEGRAM_BOT_TOKEN. Copy the token again from @BotFather.")
        case error.RetryAfter(retry_after=wait):
            seconds = wait.total_seconds() if isinstance(wait, timedelta) else wait
            return ChannelError(f"Telegram asks for a pause of {seconds:g} s", retry_after=seconds)
        case error.Conflict():
            return ChannelError(f"Another program or a webhook is using this bot's token (409: {failure})")
        case error.Forbidden() | error.BadRequest():
            return ChannelError(redact(f"Telegram refused: {failure}"), permanent=True)
    return ChannelError(redact(f"Telegram is unreachable: {failure or type(failure).__name__}"))


_connecting = threading.Lock()


def _connection() -> tuple[asyncio.AbstractEventLoop, Bot]:
    with _connecting:
        return _connect(os.getpid(), settings.TELEGRAM_BOT_TOKEN, settings.TELEGRAM_API_URL, settings.TELEGRAM_PROXY)


@cache
def _connect(pid: int, token: str, url: str, proxy: str) -> tuple[asyncio.AbstractEventLoop, Bot]:
    """One for each process, since neither a thread nor a connection survives a fork."""
    request = _transport(proxy)
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="telegram", daemon=True).start()
    urls: dict[str, Any] = {"base_url": f"{url}/bot", "base_file_url": f"{url}/file/bot"}
    return loop, Bot(token, request=request, get_updates_request=request, **urls)


def _transport(proxy: str) -> HTTPXRequest:
    return HTTPXRequest(
        connection_pool_size=64,
        proxy=proxy or None,
        read_timeout=TIMEOUT_SECONDS,
        write_timeout=TIMEOUT_SECONDS,
        pool_timeout=TIMEOUT_SECONDS,
        media_write_timeout=60,
        httpx_kwargs={"verify": tls_context()},
    )


def preload() -> None:
    """Does the slow, shareable part of connecting, without opening anything."""
    try:
        _transport(settings.TELEGRAM_PROXY)
    except OSError as failure:
        raise SettingError("SSL_CERT_FILE or SSL_CERT_DIR", f"cannot be read: {failure.strerror}.") from None
    except ValueError:
        raise SettingError(
            "ALL_PROXY, HTTPS_PROXY or HTTP_PROXY", "must start with http://, https:// or socks5://."
        ) from None
    for module in ("httpcore", "anyio._backends._asyncio"):  # httpx would import these during the first send.
        import_module(module)


class TelegramChat:
    def __init__(self, chat_id: int) -> None:
        self.chat_id = chat_id

    def send(self, message: Outgoing) -> int:
        method = self._send_file(message) if message.file else self._send_text
        return self._write(message, partial(method, disable_notification=True) if message.silent else method).message_id

    def edit(self, message_id: int, message: Outgoing) -> None:
        def edit_text(bot: Bot, text: str, **options: Any) -> Awaitable[object]:
            return bot.edit_message_text(text, self.chat_id, message_id, link_preview_options=_NO_PREVIEW, **options)

        try:
            self._write(message, edit_text)
        except ChannelError as failure:
            if "not modified" not in str(failure):
                raise

    def delete(self, message_id: int) -> None:
        self._paced(lambda bot: bot.delete_message(self.chat_id, message_id))

    def show_typing(self) -> None:
        with suppress(ChannelError):
            call(lambda bot: bot.send_chat_action(self.chat_id, "typing"))

    def _send_text(self, bot: Bot, text: str, **options: Any) -> Awaitable[Message]:
        return bot.send_message(self.chat_id, text, link_preview_options=_NO_PREVIEW, **options)

    def _send_file(self, message: Outgoing) -> Callable[..., Awaitable[Message]]:
        path = current_user().folder / message.file
        try:
            content = path.read_bytes()
        except OSError as failure:
            raise ChannelError(f"Cannot read {path.name}: {failure.strerror}", permanent=True) from None

        def send_file(bot: Bot, text: str, **options: Any) -> Awaitable[Message]:
            method = bot.send_photo if message.as_photo else bot.send_document
            return method(self.chat_id, content, caption=text, filename=message.file_name or path.name, **options)

        return send_file

    def _write(self, message: Outgoing, method: Callable[..., Awaitable[T]]) -> T:
        rows = [[InlineKeyboardButton(b.label, callback_data=b.data) for b in row] for row in message.buttons if row]
        keyboard = InlineKeyboardMarkup(rows) if rows else None
        try:
            return self._paced(lambda bot: method(bot, message.html, parse_mode="HTML", reply_markup=keyboard))
        except ChannelError as failure:
            if "parse entities" not in str(failure):
                raise
            logger.warning("Sending without formatting: %s", failure)
            return self._paced(lambda bot: method(bot, markup.plain_text(message.html), reply_markup=keyboard))

    def _paced(self, request: Callable[[Bot], Awaitable[T]]) -> T:
        if seconds := pacing.seconds_held(self.chat_id):
            raise ChannelError("Telegram has asked for a pause", retry_after=seconds)
        pacing.wait_for_global_turn()
        try:
            return call(request)
        except ChannelError as failure:
            if failure.retry_after:
                pacing.hold_chat(self.chat_id, failure.retry_after)
            raise
