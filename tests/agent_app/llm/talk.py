"""Short ways to say things to the gateway."""

import json
from dataclasses import replace

from agent_app.llm.base import LLMRequest, Media, Message, ToolSpec
from agent_app.llm.gateway import ask

REMIND = ToolSpec(
    "add_schedule_item",
    "Sets a reminder.",
    {"type": "object", "properties": {"title": {"type": "string"}, "in_minutes": {"type": "number"}}},
)
PHOTO = Media("image/jpeg", b"\xff\xd8 a poster " * 40)
VOICE = Media("audio/ogg", b"OggS some words " * 40, "file_7.oga")


def said(text="hello", *media):
    return Message("user", text, media=media)


def answer_to(*messages, **options):
    return ask(LLMRequest("Be kind.", messages or [said()], **{"tools": [REMIND], **options})).message


def with_results(message):
    """The message as it comes back from storage, then a result for each of its calls."""
    stored = replace(message, replay=json.loads(json.dumps(message.replay)))
    return [stored, *(Message("tool", f'{{"done": {n}}}', call_id=call.id) for n, call in enumerate(message.calls))]
