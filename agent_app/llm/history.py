"""Keeps a conversation acceptable to every provider, whichever of them wrote it."""

import json
import re
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from agent_app.llm.base import FunctionCall, Json, Message
from amaya_site.text import storable

LOST_RESULT = '{"ok": false, "error": "Interrupted: this call may or may not have run. Check before repeating it."}'

_PORTABLE_ID = re.compile(r"[\w-]{1,40}", re.ASCII)
_THINKING = re.compile(
    r"""<think(?:ing)?> (.*?) </think(?:ing)?>
    | \A ((?:(?!<think).)*?) </think(?:ing)?>  # Some chat templates open the tag in the prompt.
    | \A \s* <think(?:ing)?> ((?:(?!</think).)*) \Z  # An answer that was cut off never closes it.
    """,
    re.DOTALL | re.VERBOSE,
)


def assistant_message(
    text: str, calls: Iterable[FunctionCall] = (), *, history: Sequence[Message], reasoning: str = ""
) -> Message:
    """A model's answer, fit to store: thinking apart from the text, and an id of its own on each call."""
    thoughts = [reasoning, *map("".join, _THINKING.findall(text))]
    taken = {call.id for message in history for call in message.calls}
    distinct = []
    for call in calls:
        call_id = call.id if _is_free(call.id, taken) else f"call_{secrets.token_hex(12)}"
        taken.add(call_id)
        distinct.append(FunctionCall(call_id, storable(call.name).strip(), storable(call.arguments).strip() or "{}"))
    return Message(
        "assistant",
        storable(_THINKING.sub("", text)).strip(),
        calls=tuple(distinct),
        reasoning=storable("\n".join(thoughts)).strip(),
    )


def with_replay(message: Message, origin: str, data: Any) -> Message:
    """Attaches what `origin` wants to see again when this message is in its history."""
    return replace(message, replay={"origin": origin, "data": data}) if data else message


def replay_of(message: Message, origin: str) -> Any:
    """None for another service's message, whose fields this one might refuse."""
    return message.replay["data"] if message.replay.get("origin") == origin else None


def mended(messages: Sequence[Message]) -> list[Message]:
    """The history as the strictest service wants it: every call well formed, and followed by its one result."""
    history: list[Message] = []
    taken: set[str] = set()
    for message, results in _rounds(messages):
        calls = [_portable(call, taken) for call in message.calls]
        if calls or message.content.strip() or message.media:
            history.append(replace(message, content=storable(message.content), calls=calls))
        for call, original in zip(calls, message.calls, strict=True):
            history.append(Message("tool", _take_result(results, original.id), call_id=call.id))
    return history


def without_repeated_calls(history: Sequence[Message]) -> list[Message]:
    """Keeps only the latest of each set of identical calls. Takes a mended history."""
    latest = {(call.name, call.arguments): call.id for message in history for call in message.calls}
    kept = set(latest.values())
    return mended([replace(message, calls=[call for call in message.calls if call.id in kept]) for message in history])


def without_media(history: Sequence[Message], *, keep: tuple[str, ...] = ()) -> list[Message]:
    """Swaps media for a note, unless its type starts with one of `keep`, so that the model can say what it missed."""
    plain = []
    for message in history:
        kept = [media for media in message.media if media.mime_type.startswith(keep)]
        notes = [f"[An attachment ({m.mime_type}) that you cannot open.]" for m in message.media if m not in kept]
        plain.append(replace(message, content="\n".join([message.content, *notes]).strip(), media=kept))
    return plain


def json_object(text: str) -> Json | None:
    try:
        value = json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _refuse_constant(name: str) -> None:
    raise ValueError(f"Python reads {name}, but JSON has no such value.")


def _rounds(messages: Sequence[Message]) -> list[tuple[Message, list[Message]]]:
    """Each message with the results that belong to it, even if something was said in between."""
    rounds: list[tuple[Message, list[Message]]] = []
    results: list[Message] = []
    for message in messages:
        if message.role == "tool":
            results.append(message)
        elif message.calls:
            results = []
            rounds.append((message, results))
        else:
            rounds.append((message, []))
    return rounds


def _take_result(results: list[Message], call_id: str) -> str:
    for position, result in enumerate(results):
        if result.call_id == call_id:
            return storable(results.pop(position).content) or "null"
    return LOST_RESULT


def _portable(call: FunctionCall, taken: set[str]) -> FunctionCall:
    """A new id depends only on the call's place, so that a cached prefix stays the same."""
    call_id = call.id if _is_free(call.id, taken) else f"call_at_{len(taken)}"
    taken.add(call_id)
    name = re.sub(r"[^\w-]", "_", call.name, flags=re.ASCII)[:64] or "unnamed"
    return FunctionCall(call_id, name, "{}" if json_object(call.arguments) is None else storable(call.arguments))


def _is_free(call_id: str, taken: set[str]) -> bool:
    return bool(_PORTABLE_ID.fullmatch(call_id)) and call_id not in taken
