"""Reads Telegram's updates."""

import mimetypes
from dataclasses import replace
from datetime import datetime, timedelta

from telegram import Message, MessageOrigin, Update

from agent_app.bot.formatted import message_text
from agent_app.conversation.incoming import Incoming, Upload
from amaya_site.text import storable
from schedule_app.models import Channel

UPDATE_KINDS = ["message", "edited_message", "callback_query"]
_MAX_DELIVERY_LAG = timedelta(seconds=2)
# Telegram writes these into a chat by itself, so nobody is waiting for an answer.
_SERVICE_FIELDS = (
    "pinned_message",
    "message_auto_delete_timer_changed",
    "chat_background_set",
    "write_access_allowed",
    "proximity_alert_triggered",
    "checklist_tasks_done",
    "checklist_tasks_added",
)


def read_update(update: Update, *, now: datetime) -> Incoming | None:
    """None for whatever is not a person's message, edit or press in a private chat."""
    chat, sender = update.effective_chat, update.effective_user
    if not (chat and sender) or chat.type != chat.PRIVATE or chat.id != sender.id:
        return None
    external_id = f"telegram:{update.update_id}"
    if (query := update.callback_query) and query.data:
        message_id = query.message.message_id if query.message else None
        return Incoming(external_id, Channel.TELEGRAM, now, message_id=message_id, press=query.data, press_id=query.id)
    if (edited := update.edited_message) and message_text(edited):  # A live location edits without end.
        return replace(_read_message(edited, external_id, now), is_edit=True)
    if update.message and not any(getattr(update.message, field) for field in _SERVICE_FIELDS):
        return _read_message(update.message, external_id, now)
    return None


def _read_message(message: Message, external_id: str, now: datetime) -> Incoming:
    written_at, replied, place = message.edit_date or message.date, message.reply_to_message, message.location
    source, words, upload = _source(message), _text(message), _upload(message)
    return Incoming(
        external_id,
        Channel.TELEGRAM,
        # Telegram's date is rounded down to the second, so the moment of arrival is better when it is close.
        sent_at=now if now - written_at < _MAX_DELIVERY_LAG else written_at,
        text="" if source else words,
        message_id=message.message_id,
        reply_to_id=replied.message_id if replied else None,
        reply_to_bundle=_bundle_id(replied) if replied else "",
        quoted=storable(message.quote.text) if message.quote else _text(replied) if replied else "",
        passed_on=words if source else "",
        source=source,
        upload=upload,
        album_id=message.media_group_id or "",
        location=(place.latitude, place.longitude) if place and not source else None,
        is_unsupported=not ((words and not message.caption) or upload or place),
    )


def _bundle_id(message: Message) -> str:
    rows = message.reply_markup.inline_keyboard if message.reply_markup else ()
    presses = (str(button.callback_data) for row in rows for button in row)
    return next((press.split(":")[1] for press in presses if press.startswith("answer:")), "")


def _text(message: Message) -> str:
    if card := message.contact:
        return storable(" ".join(filter(None, [card.first_name, card.last_name, card.phone_number])))
    if venue := message.venue:
        return storable(f"{venue.title}, {venue.address}")
    if (place := message.location) and message.forward_origin:
        return f"Location: {place.latitude}, {place.longitude}"
    return storable(message_text(message))


def _source(message: Message) -> str:
    if origin := message.forward_origin:
        return storable(f"forwarded from {_author(origin)}, written {origin.date:%Y-%m-%d %H:%M} UTC")
    return "contact card" if message.contact else "place" if message.venue else ""


def _author(origin: MessageOrigin) -> str:
    known = (getattr(origin, field, None) for field in ("sender_user", "sender_chat", "chat"))
    if author := next(filter(None, known), None):
        return author.full_name or author.title
    return getattr(origin, "sender_user_name", "someone")


def _upload(message: Message) -> Upload | None:
    if message.photo:
        largest = max(message.photo, key=lambda size: size.width * size.height)
        return Upload("photo", largest.file_id, "photo.jpg", largest.file_size or 0)
    if sound := message.voice or message.audio:
        length = sound.duration
        seconds = int(length.total_seconds()) if isinstance(length, timedelta) else length
        if message.voice:
            return Upload("voice", sound.file_id, "voice.ogg", sound.file_size or 0, seconds)
        name = getattr(sound, "file_name", None) or "audio.mp3"
        return Upload("audio", sound.file_id, storable(name), sound.file_size or 0, seconds)
    if (document := message.document) and not message.animation:  # An animation fills both fields.
        name = document.file_name or f"file{mimetypes.guess_extension(document.mime_type or '') or ''}"
        return Upload("document", document.file_id, storable(name), document.file_size or 0)
    return None
