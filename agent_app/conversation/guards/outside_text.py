"""A page or a file is data. While the model has one in view, every write waits for the user's tap."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.user_input import media_for_model
from agent_app.llm.base import Message
from agent_app.models import Turn

_READERS = ("read_link", "read_attachment")
_FILE_TEXT = re.compile(r"\[BEGIN DATA: (?:the file|what is said) .*?\[END DATA\]", re.DOTALL)
_LEFT_OUT = "(The text is left out. Read it again if you need it.)"


def is_in_view(turn: Turn, steps: Sequence[Message]) -> bool:
    """Calls that came together with the one that reads were made before the model saw anything."""
    answered = [step for step in steps if step.calls][:-1]
    return any(call.name in _READERS for step in answered for call in step.calls) or _came_with_a_file(turn)


def _came_with_a_file(turn: Turn) -> bool:
    """One that the model can read or see. The user's own voice message is their own words."""
    if not turn.media:
        return False
    if _FILE_TEXT.search(turn.messages.all()[0].content):
        return True
    sent = [Incoming.from_json(entry.content) for entry in turn.inbox_entries.all()]
    spoken = {one.upload.saved_as for one in sent if one.upload and one.upload.kind == "voice" and not one.source}
    return bool(media_for_model([name for name in turn.media if name not in spoken]))


def without_outside_text(history: Sequence[Message]) -> list[Message]:
    """Earlier turns lose it, or it could give its orders one turn later."""
    reads = {call.id for message in history for call in message.calls if call.name in _READERS}
    left_out = json.dumps({"note": _LEFT_OUT})
    return [
        replace(message, content=left_out if message.call_id in reads else _FILE_TEXT.sub(_LEFT_OUT, message.content))
        for message in history
    ]
