"""The earlier turns that go into a prompt."""

from datetime import datetime, timedelta
from itertools import groupby

from agent_app.llm.base import FunctionCall, Message
from agent_app.models import ConversationMessage, Turn

MAX_TURNS = 30
MAX_BYTES = 24_000
MAX_AGE = timedelta(days=3)


def recent_history(now: datetime, *, max_bytes: int = MAX_BYTES) -> list[Message]:
    """Finished turns only, and whole ones, because a tool call without its result makes a request invalid."""
    turns = Turn.objects.filter(in_prompt=True, started_at_utc__gt=now - MAX_AGE).exclude(finished_at_utc=None)
    newest = turns.order_by("-started_at_utc")[:MAX_TURNS]
    rows = ConversationMessage.objects.filter(turn__in=newest).order_by("-turn__started_at_utc", "-turn_id", "pk")
    history: list[Message] = []
    for _, turn_rows in groupby(rows, key=lambda row: row.turn_id):
        messages = [as_message(row) for row in turn_rows]
        max_bytes -= sum(map(size_in_bytes, messages))
        if max_bytes < 0:
            break
        history[:0] = messages
    return history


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
    return len("".join([message.content, message.reasoning, *(call.arguments for call in message.calls)]).encode())
