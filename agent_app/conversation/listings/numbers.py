"""What "2" or "the second one" means after a numbered listing. It is read from the buttons that were shown."""

import re
from datetime import timedelta

from agent_app.conversation.incoming import Incoming
from agent_app.models import InboxEntry
from schedule_app.channels.base import Outgoing
from schedule_app.models import OutboxMessage

_KEY = "listing:"
_IN_VIEW = timedelta(minutes=30)
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NUMERALS = list("一二三四五六七八九十")
_POSITION = re.compile(
    rf"(?:the |number |no\. ?|#|第)?(\d{{1,3}}|{'|'.join(_ORDINALS + _NUMERALS)})(?:st|nd|rd|th)?(?: one|[个条项])?"
)
_NUMBERED = re.compile(r"\D*(\d+)(?:\.|$)")


def position_in(words: str) -> int | None:
    """Counts from 1."""
    if not (found := _POSITION.fullmatch(words.strip().lower())):
        return None
    word = found[1]
    return int(word) if word.isdecimal() else (_ORDINALS if word in _ORDINALS else _NUMERALS).index(word) + 1


def listing_key(listing: Outgoing, request: Incoming) -> str:
    """A message that has a key is kept after it is sent."""
    return f"{_KEY}{request.external_id}" if _ids_by_number(listing) else ""


def id_listed(words: str, incoming: Incoming) -> str:
    """Empty once the talk has moved on, or a press may have drawn other rows."""
    if not (position := position_in(words)):
        return ""
    listings = OutboxMessage.objects.filter(key__startswith=_KEY).order_by("pk")
    if incoming.reply_to_id:
        shown = listings.filter(message_id=incoming.reply_to_id).last()
    else:
        shown = listings.filter(created_at_utc__gte=incoming.sent_at - _IN_VIEW).last()
    if not shown:
        return ""
    since = InboxEntry.objects.filter(received_at_utc__gt=shown.created_at_utc)
    for later in (Incoming.from_json(entry.content) for entry in since):
        is_redrawn = later.press and later.message_id == shown.message_id
        if is_redrawn or not (incoming.reply_to_id or later.press or _names_a_position(later.text)):
            return ""
    return _ids_by_number(Outgoing.from_json(shown.content)).get(position, "")


def _names_a_position(text: str) -> bool:
    return bool(re.search(rf"\d|第|{'|'.join(_ORDINALS)}", text.lower()))


def _ids_by_number(listing: Outgoing) -> dict[int, str]:
    buttons = [button for row in listing.buttons for button in row]
    about_rows = [button for button in buttons if button.data.startswith(("tick:", "task_done:", "cancel:"))]
    return {int(found[1]): one.data.split(":")[1] for one in about_rows if (found := _NUMBERED.match(one.label))}
