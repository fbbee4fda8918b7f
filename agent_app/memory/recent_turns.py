"""L1: the earlier turns that go into a prompt."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby

from django.db.models import QuerySet, Value

from agent_app.llm.base import FunctionCall, Message
from agent_app.memory.text import shorten_bytes
from agent_app.models import ConversationMessage, Turn
from amaya_site.prepared import prepared

MAX_TURNS = 30
MAX_BYTES = 24_000
MAX_AGE = timedelta(days=3)
SUPERSEDED = "(Left out: this tool was called again later.)"


def recent_history(now: datetime, *, max_bytes: int = MAX_BYTES) -> list[Message]:
    turns = recent_turns(since=now - MAX_AGE, max_turns=MAX_TURNS, max_bytes=max_bytes)
    return [message for messages in reversed(turns.values()) for message in messages]


def turns_in_prompt() -> QuerySet[Turn]:
    """Finished turns that are neither compacted nor forgotten, whether or not they still fit."""
    # A plain True is written as a bare column, for which SQLite uses no index.
    return Turn.objects.filter(in_prompt=Value(True), withheld=None).exclude(finished_at_utc=None)


def recent_turns(*, since: datetime, max_turns: int, max_bytes: int) -> dict[str, list[Message]]:
    """By id, the newest first. Turns are whole, because a tool call without its result makes a request invalid."""
    rows = _messages_of_newest_turns(since, max_turns)
    turns: dict[str, list[Message]] = {}
    called_later: set[str] = set()
    for turn_id, turn_rows in groupby(rows, key=lambda row: row.turn_id):
        messages = _without_stale_outputs([as_message(row) for row in turn_rows], called_later)
        if not turns:  # However long it was, the next message most likely refers to it.
            messages = _cut_to_fit(messages, max_bytes)
        if (max_bytes := max_bytes - sum(map(size_in_bytes, messages))) < 0:
            break
        turns[turn_id] = messages
        called_later |= {call.name for message in messages for call in message.calls}
    return turns


@prepared
def _messages_of_newest_turns(since: datetime, max_turns: int) -> QuerySet[ConversationMessage]:
    newest = turns_in_prompt().filter(started_at_utc__gt=since).order_by("-started_at_utc", "-pk")[:max_turns]
    return ConversationMessage.objects.filter(turn__in=newest).order_by("-turn__started_at_utc", "-turn_id", "pk")


def as_message(row: ConversationMessage) -> Message:
    return Message(
        role=row.role,  # type: ignore[arg-type]
        content=row.content,
        calls=[FunctionCall(**call) for call in row.calls],
        call_id=row.call_id,
        reasoning=row.reasoning,
        replay=row.replay,
    )


def size_in_bytes(message: Message) -> int:
    text = "".join([message.content, message.reasoning, *(call.arguments for call in message.calls)])
    return len(text.encode(errors="replace"))


def _without_stale_outputs(messages: list[Message], called_later: set[str]) -> list[Message]:
    """A read-only tool keeps its outputs only in the newest turn that called it, and there one for each question."""
    reads = [call for message in messages for call in message.calls if _only_reads(call.name)]
    newest = {(call.name, call.arguments): call.id for call in reads if call.name not in called_later}
    stale = {call.id for call in reads} - {*newest.values()}
    return [replace(m, content=SUPERSEDED) if m.role == "tool" and m.call_id in stale else m for m in messages]


def _only_reads(tool_name: str) -> bool:
    from agent_app.toolkit.registry import all_tools  # It needs pydantic, which the senders do without.

    tool = all_tools().get(tool_name)
    return tool is not None and not tool.writes


def _cut_to_fit(messages: list[Message], max_bytes: int) -> list[Message]:
    excess = sum(map(size_in_bytes, messages)) - max_bytes
    sizes = [len(message.content.encode()) for message in messages]
    if excess <= 0 or excess > sum(sizes) - 100 * len(sizes):
        return messages
    share = (sum(sizes) - excess) // len(sizes)
    return [replace(message, content=shorten_bytes(message.content, share)) for message in messages]
