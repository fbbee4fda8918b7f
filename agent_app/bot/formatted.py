"""Writes Telegram's formatted messages out as plain text, keeping what their formatting hides."""

from collections.abc import Mapping
from typing import Any

from telegram import Message, MessageEntity

_UNIT = "utf-16-le"  # Telegram counts offsets in UTF-16 units.


def message_text(message: Message) -> str:
    if checklist := message.checklist:
        lines = [
            f"- {'[x] ' if task.completion_date else ''}{_with_addresses(task.text, task.text_entities)}"
            for task in checklist.tasks
        ]
        return "\n".join([checklist.title, *lines])
    if rich := message.api_kwargs.get("rich_message"):  # The library has no class for it yet.
        return _block(rich).strip()
    return _with_addresses(message.text or message.caption or "", message.entities or message.caption_entities)


def _with_addresses(text: str, entities: tuple[MessageEntity, ...]) -> str:
    units = text.encode(_UNIT, "surrogatepass")
    links = [(2 * (one.offset + one.length), one.url) for one in entities if one.type == one.TEXT_LINK]
    for end, url in sorted(links, reverse=True):
        units = units[:end] + f" ({url})".encode(_UNIT, "surrogatepass") + units[end:]
    return units.decode(_UNIT, "replace")


def _block(block: Mapping[str, Any]) -> str:
    """Goes by fields, not by types, so that a kind of block that Telegram adds later is read too."""
    lines = [_inline(block.get(field)) for field in ("summary", "text", "expression")]
    lines += [_block(inner) for inner in block.get("blocks", ())]
    lines += [f"- {'[x] ' if item.get('is_checked') else ''}{_block(item)}" for item in block.get("items", ())]
    lines += [" | ".join(map(_inline, row)) for row in block.get("cells", ())]
    lines += [_inline(block.get(field)) for field in ("caption", "credit")]
    return "\n".join(filter(None, lines))


def _inline(text: Any) -> str:
    if isinstance(text, list | tuple):
        return "".join(map(_inline, text))
    if not isinstance(text, Mapping):
        return text if isinstance(text, str) else ""
    words = _inline(text.get("text") or text.get("alternative_text") or text.get("expression"))
    return f"{words} ({text['url']})" if text.get("url") not in (None, words) else words
