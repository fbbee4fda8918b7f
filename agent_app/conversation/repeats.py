"""Recognises a write that this turn has already made, as when a second model takes over and starts again."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from agent_app.llm.base import FunctionCall, Message
from agent_app.tools.registry import all_tools
from agent_app.tools.runner import checked_arguments
from amaya_site.errors import InvalidInput

REMOVALS = ("cancel_", "delete_", "forget_")  # How such tools' names begin.
_CREATIONS = ("add_schedule_item", "create_task")
# Two models fill these in differently for one and the same new thing.
_TRIMMINGS = {"priority", "reminder_prompt", "content", "channel", "estimated_minutes", "list", "group"}
_REVERSALS = ("undo", *REMOVALS)
_SAME_MOMENT = timedelta(minutes=2)


def earlier_result(call: FunctionCall, steps: Sequence[Message], *, started_at: datetime) -> str | None:
    """The result of the same write, unless something may have taken that write back since."""
    if not ((tool := all_tools().get(call.name)) and tool.writes) or (wanted := _essence(call)) is None:
        return None
    batch = next(step.calls for step in reversed(steps) if step.calls)
    for made, result in reversed(list(writes_made(steps))):
        if made.name == call.name and _are_same(_essence(made) or {}, wanted, started_at):
            return None if call.name == "undo" and made in batch else result  # "Undo the last two."
        if made.name.startswith(_REVERSALS) and not call.name.startswith(_REVERSALS):
            break
    return None


def writes_made(steps: Sequence[Message]) -> Iterator[tuple[FunctionCall, str]]:
    """Each call to a writing tool that succeeded, with its result."""
    calls: dict[str, FunctionCall] = {}
    for step in steps:
        calls |= {call.id: call for call in step.calls}
        call = calls.get(step.call_id)
        if call and (tool := all_tools().get(call.name)) and tool.writes and json.loads(step.content)["ok"]:
            yield call, step.content


def _essence(call: FunctionCall) -> dict[str, Any] | None:
    try:
        values = checked_arguments(all_tools()[call.name], call.arguments)
    except InvalidInput:
        return None
    if call.name not in _CREATIONS:
        return values
    title = "".join(filter(str.isalnum, values["title"].casefold())) or values["title"]
    return {name: value for name, value in values.items() if name not in _TRIMMINGS} | {"title": title}


def _are_same(first: dict[str, Any], second: dict[str, Any], started_at: datetime) -> bool:
    for relative, absolute in ((first, second), (second, first)):
        if relative.get("in_minutes") and isinstance(absolute.get("at"), datetime):
            untimed = {"at": None, "in_minutes": None}
            gap = started_at + timedelta(minutes=relative["in_minutes"]) - absolute["at"]
            return abs(gap) < _SAME_MOMENT and relative | untimed == absolute | untimed
    return first == second
