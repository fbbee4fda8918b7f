"""Keeps the machinery out of a reply: calls that a weak model writes as text, ids, and the prompt's own notes."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from uuid import uuid4

from agent_app.llm.base import FunctionCall, Message
from agent_app.toolkit.registry import all_tools

_MOST_TRIES = 200
_ARGUMENTS = ("arguments", "parameters", "args")
_OPENING = re.compile(r"(?:\b(\w+)(?:\(|\s+(?:Arguments|Action Input):)\s*)?(?=\{\s*\")")
# "Action: create_task(title=Friday at 9)". Without quotes its arguments are not plain, so it is not run.
_LOOSE_CALL = re.compile(
    r"(?P<label>\b(?:Action|Tool|Function): ?)?`?\b(?P<name>\w+)(?:\((?:[^()\n]|\([^()\n]*\))*\)|(?(label)\b|(?!)))`?"
)
_ID = r"`?\b0(?=\d*[A-Z])[0-9A-HJKMNP-TV-Z]{22,28}\b`?"  # A ULID has 26 characters, but models miscopy them.
_LABELLED_ID = rf"(?:\b\w*id\b\W{{0,4}})?{_ID}"
_INTERNAL = re.compile(
    rf" ?[(（\[]{_LABELLED_ID}[)）\]]| ?{_LABELLED_ID}|"
    r"\[SYSTEM NOTE\].*|\[(?:WORLD \w+|USER INPUT|(?:BEGIN|END) DATA.*?)\]|"
    r"<(think|tool_call|tool_response)>(?s:.*?)(?:</\1>|\Z)|"
    r"\{\s*\"(?:ok\"\s*:|name\"\s*:\s*\"\w+\"\s*,\s*\"arguments\")(?s:.*\}|.*)",  # A result, or a broken call.
    re.IGNORECASE | re.ASCII,
)
_EMPTY_FENCE = re.compile(r"```(?:json)?\s*```")


def with_written_calls(answer: Message, *, said: str) -> Message:
    """Makes real calls of those written in the text. One that the user's message names is only being quoted."""
    if answer.calls:
        return answer
    calls = [call for call in _written_calls(answer.content) if call.name not in said]
    return Message("assistant", calls=calls, reasoning=answer.reasoning) if calls else answer


def presentable(answer: Message, *, said: str, notes: Iterable[str] = ()) -> Message:
    """What the user wrote themselves may be said back to them. `notes` were meant for the model alone."""
    text = _INTERNAL.sub(lambda match: match[0] if match[0].strip(" `") in said else "", answer.content)
    text = _LOOSE_CALL.sub(
        lambda call: "" if call["name"] in all_tools() and call["name"] not in said else call[0], text
    )
    for note in notes:
        text = text.replace(note, "")
    return answer if text == answer.content else replace(answer, content=_EMPTY_FENCE.sub("", text).strip())


def _written_calls(text: str) -> Iterator[FunctionCall]:
    end = 0
    for opening in list(_OPENING.finditer(text))[:_MOST_TRIES]:
        if opening.end() < end:
            continue
        try:
            found, stop = json.JSONDecoder(strict=False).raw_decode(text, opening.end())
        except (ValueError, RecursionError):
            continue
        if opening[1] in all_tools():
            name, arguments = opening[1], found
        else:
            name = found.get("name") or found.get("tool")
            inline = {key: value for key, value in found.items() if key not in ("name", "tool")}
            arguments = next((found[key] for key in _ARGUMENTS if key in found), inline)
        if isinstance(name, str) and name in all_tools():
            end = stop
            written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
            yield FunctionCall(uuid4().hex[:9], name, written)  # Mistral takes ids of nine characters only.
