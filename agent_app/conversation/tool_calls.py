"""Runs one of the model's tool calls, within the limits that the model cannot be trusted to keep."""

import json
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.utils import timezone

from agent_app.conversation.cancellation import require
from agent_app.conversation.guards.approvals import BULK, bulk_guard, call_hold
from agent_app.conversation.guards.duplicate_writes import REMOVALS, earlier_result, latest_calls
from agent_app.conversation.turn_store import message_store, unstopped
from agent_app.llm.base import FunctionCall, Message
from agent_app.llm.untrusted import defused
from agent_app.models import Turn
from agent_app.toolkit.action import Action
from agent_app.toolkit.groups import groups_load
from agent_app.toolkit.registry import NeedsApproval, all_tools
from agent_app.toolkit.runner import ToolResult, run_tool
from amaya_site.accounts.scope import user_atomic
from amaya_site.text import shorten

MAX_RESULT_BYTES = 12_000
_OVER_BUDGET = "Not run: this turn has used all its tool calls. Tell the user what is done and what is left."
_HELD_RESULT = ToolResult(
    ok=False,
    error="Not done yet: the user has been shown a Confirm button. Ask them to tap it, and do not call this again.",
)
_REPEATED = "This was already done in this turn, and has not been done again."
_TRUNCATED_NOTE = "Shortened to fit. Ask for less at a time to see the rest."


def calls_made(steps: Sequence[Message]) -> int:
    return sum(step.role == "tool" for step in steps)


def is_held(step: Message) -> bool:
    return step.role == "tool" and step.content == _HELD_RESULT.to_json()


def call_answer(turn: Turn, call: FunctionCall, steps: Sequence[Message]) -> Message:
    """Returns the stored result. A write shares its result's transaction, so a resumed turn cannot repeat it."""
    tool = all_tools().get(call.name)
    if tool and tool.group:
        groups_load([tool.group.name], now=timezone.now())
    with user_atomic() if tool and tool.writes else nullcontext():
        require(unstopped(turn))
        content = _result(turn, call, steps, writes=bool(tool and tool.writes))
        return message_store(turn, Message("tool", defused(bounded(content)), call_id=call.id))


def bounded(result: str, max_bytes: int = MAX_RESULT_BYTES) -> str:
    """Cuts the longest lists and texts inside a result until it fits, so that it is still JSON and keeps its totals."""
    cut, limit = result, max_bytes
    while len(cut.encode()) > max_bytes and (limit := limit * 2 // 3):
        cut = json.dumps(_truncate(json.loads(result), limit) | {"note": _TRUNCATED_NOTE}, ensure_ascii=False)
    return cut


def _truncate(value: Any, limit: int) -> Any:
    most_items = max(limit // 100, 10 if isinstance(value, dict) else 1)
    match value:
        case str():
            return shorten(value, max(limit, 80))
        case list():
            return [_truncate(item, limit) for item in value[:most_items]]
        case dict():
            return {key: _truncate(item, limit) for key, item in list(value.items())[: most_items * 4]}
    return value


def _result(turn: Turn, call: FunctionCall, steps: Sequence[Message], *, writes: bool) -> str:
    if calls_made(steps) >= settings.MAX_TOOL_CALLS:
        return ToolResult(ok=False, error=_OVER_BUDGET).to_json()
    if earlier := earlier_result(call, steps, started_at=turn.started_at_utc):
        return json.dumps(json.loads(earlier) | {"note": _REPEATED}, ensure_ascii=False)
    action = Action(timezone.now(), sheet=turn.pk, turn=turn)
    try:
        with bulk_guard(turn, call, is_one_of_many=_is_bulk_removal(turn, steps)) if writes else nullcontext():
            result = run_tool(call.name, call.arguments, action)
    except NeedsApproval as refusal:
        call_hold(turn, call, lines=refusal.lines)
        result = _HELD_RESULT
    if writes and isinstance(result.result, dict):
        # A write echoes the whole row, mostly empty, and every later request would pay for that.
        filled = {name: value for name, value in result.result.items() if value not in (None, "", [])}
        result = replace(result, result=filled)
    return result.to_json()


def _is_bulk_removal(turn: Turn, steps: Sequence[Message]) -> bool:
    """Removals that come together all wait for the tap, and once one call waits, so do those that follow."""
    if turn.held_calls.exists():
        return True
    return len({replace(call, id="") for call in latest_calls(steps) if call.name.startswith(REMOVALS)}) >= BULK
