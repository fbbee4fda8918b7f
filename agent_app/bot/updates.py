"""Reads Telegram's updates."""

from datetime import datetime, timedelta

from telegram import Message, Update

from agent_app.conversation.incoming import Incoming
from amaya_site.text import storable
from schedule_app.models import Channel

UPDATE_KINDS = ["message", "callback_query"]
_PROMPT_DELIVERY = timedelta(seconds=2)


def read_update(update: Update, *, now: datetime) -> Incoming | None:
    """None for whatever is not a person's message or press in a private chat."""
    chat, sender = update.effective_chat, update.effective_user
    if not (chat and sender) or chat.type != chat.PRIVATE or chat.id != sender.id:
        return None
    external_id = f"telegram:{update.update_id}"
    if (query := update.callback_query) and query.data:
        message_id = query.message.message_id if query.message else None
        return Incoming(external_id, Channel.TELEGRAM, now, message_id=message_id, press=query.data, press_id=query.id)
    return _read_message(update.message, external_id, now) if update.message else None


def _read_message(message: Message, external_id: str, now: datetime) -> Incoming:
    replied = message.reply_to_message
    return Incoming(
        external_id,
        Channel.TELEGRAM,
        # Telegram's date is rounded down to the second, so the moment of arrival is better when it is close.
        sent_at=now if now - message.date < _PROMPT_DELIVERY else message.date,
        text=storable(message.text or message.caption or ""),
        message_id=message.message_id,
        reply_to_id=replied.message_id if replied else None,
        quoted=storable(replied.text or replied.caption or "") if replied else "",
    )
