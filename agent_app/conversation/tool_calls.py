"""Runs one of the model's tool calls, within the limits that the model cannot be trusted to keep."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.conf import settings
from django.utils import timezone

from agent_app.conversation.call_wording import call_line
from agent_app.conversation.cancellation import require
from agent_app.conversation.guards.approvals import BULK, bulk_guard, call_hold, forbids_removal, waiting_calls
from agent_app.conversation.guards.duplicate_writes import (
    REMOVALS,
    earlier_result,
    latest_calls,
    remakes_edited,
    repeats_held,
    writes_made,
)
from agent_app.conversation.guards.grounding import Grounds
from agent_app.conversation.guards.outside_text import is_in_view
from agent_app.conversation.guards.stated_time import corrected_time, drops_the_repeat
from agent_app.conversation.turn_store import message_store, unstopped
from agent_app.llm.base import FunctionCall, Message
from agent_app.llm.history import json_object
from agent_app.llm.untrusted import defused
from agent_app.models import Turn
from agent_app.toolkit.action import Action
from agent_app.toolkit.groups import groups_load
from agent_app.toolkit.registry import NeedsApproval, all_tools
from agent_app.toolkit.runner import ToolResult, checked_arguments, plain_arguments, run_tool
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.text import shorten
from amaya_site.thread_switching import taking_short_turns

MAX_RESULT_BYTES = 12_000
_OVER_BUDGET = "Not run: this turn has used all its tool calls. Tell the user what is done and what is left."
_HELD_RESULT = ToolResult(
    ok=False,
    error="Not done yet: the user has been shown a Confirm button. Ask them to tap it, and do not call this again.",
)
_REPEATED = "This was already done in this turn, and has not been done again."
_CORRECTED = "Your time was not the one that the user said. Theirs is stored: tell them this one."
_NOT_REPEATING = "The user asked for it to repeat. Use create_task, with all their time words in `when`."
_NO_TIME_NAMED = "The user named no time. Add it with create_task and no time, or ask them when."
_NO_UNDO_ASKED = "The user did not ask to take anything back. Do what they asked, or ask them first."
_MADE_BEFORE_EDIT = "That was already made, before the user edited their message. Change the one that exists."
_STILL_HELD = (
    "Not done: this already waits on the Confirm card above. Ask the user to tap Confirm there, "
    "or to tap Leave it first if they want it another way."
)
_TRUNCATED_NOTE = "Shortened to fit. Ask for less at a time to see the rest."
NOTES_TO_MODEL = (
    _OVER_BUDGET,
    _HELD_RESULT.error,
    _REPEATED,
    _CORRECTED,
    _NOT_REPEATING,
    _NO_TIME_NAMED,
    _NO_UNDO_ASKED,
    _MADE_BEFORE_EDIT,
    _STILL_HELD,
    _TRUNCATED_NOTE,
)


def calls_made(steps: Sequence[Message]) -> int:
    return sum(step.role == "tool" for step in steps)


def is_held(step: Message) -> bool:
    return step.role == "tool" and step.content == _HELD_RESULT.to_json()


@taking_short_turns()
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
    grounds, given = Grounds(turn) if writes else None, given_arguments(call)
    now = turn.started_at_utc
    if grounds and repeats_held(call, waiting_calls(now).exclude(turn=turn), said=grounds.said, now=now):
        return ToolResult(ok=False, error=_STILL_HELD).to_json()
    if grounds and grounds.invents_a_time(call.name, given) and grounds.is_untimed_request():
        return ToolResult(ok=False, error=_NO_TIME_NAMED).to_json()
    if grounds and grounds.undoes_unasked(call.name):  # Not held: by the tap, "the latest change" may be another.
        return ToolResult(ok=False, error=_NO_UNDO_ASKED).to_json()
    if grounds and remakes_edited(call.name, given, grounds.messages):
        return ToolResult(ok=False, error=_MADE_BEFORE_EDIT).to_json()
    try:
        call, note = as_meant(turn, call, steps)
    except InvalidInput as error:
        return ToolResult(ok=False, error=str(error)).to_json()
    action = Action(timezone.now(), sheet=turn.pk, turn=turn, asked_at=_asked_at(turn))
    try:
        if grounds and (is_in_view(turn, steps) or grounds.changes_something_unmentioned(call.name, given)):
            _require_tap(call, action)
        with bulk_guard(turn, call, is_one_of_many=_holds_any_removal(turn, steps)) if writes else nullcontext():
            result = run_tool(call.name, call.arguments, action)
    except NeedsApproval as refusal:
        call_hold(turn, replace(call, arguments=json.dumps(_plain(call, action))), lines=refusal.lines)
        result = _HELD_RESULT
    except AmayaError as error:
        result = ToolResult(ok=False, error=str(error))
    if writes and isinstance(result.result, dict):
        # A write echoes the whole row, mostly empty, and every later request would pay for that.
        filled = {name: value for name, value in result.result.items() if value not in (None, "", [])}
        result = replace(result, result=filled | note)
    return result.to_json()


def given_arguments(call: FunctionCall) -> dict[str, Any]:
    """As the model wrote them, less its blanks."""
    return {
        key: value for key, value in (json_object(call.arguments) or {}).items() if value not in (None, "null", [""])
    }


def _plain(call: FunctionCall, action: Action) -> dict[str, Any]:
    """A held call is stored this way, so that "tomorrow" is the same day when the tap comes."""
    return plain_arguments(all_tools()[call.name], call.arguments, now=action.asked_at or action.now, by_model=True)


def _require_tap(call: FunctionCall, action: Action) -> None:
    arguments = _plain(call, action)
    checked_arguments(all_tools()[call.name], arguments)  # A mistake goes back to the model, and not to the user.
    raise NeedsApproval(call_line(call.name, arguments))


def _asked_at(turn: Turn) -> datetime | None:
    return turn.inbox_entries.order_by("sent_at_utc").values_list("sent_at_utc", flat=True).last()


def as_meant(turn: Turn, call: FunctionCall, steps: Sequence[Message]) -> tuple[FunctionCall, dict[str, str]]:
    """Only for a turn's one write: among several, there is no telling which the user's time belongs to."""
    entries, tool = list(turn.inbox_entries.all()), all_tools().get(call.name)
    if not tool or len(entries) != 1 or any(writes_made(steps)):
        return call, {}
    if sum(other.name.startswith(("add_", "create_")) for other in latest_calls(steps)) > 1:
        return call, {}
    said, sent_at = entries[0].content["text"], entries[0].sent_at_utc
    try:
        given = plain_arguments(tool, call.arguments, now=sent_at, by_model=True)
    except AmayaError:  # Running the call reports it.
        return call, {}
    if drops_the_repeat(call.name, given, said=said, sent_at=sent_at):
        raise InvalidInput(_NOT_REPEATING)
    with suppress(AmayaError):
        if arguments := corrected_time(call.name, given, said=said, sent_at=sent_at):
            return replace(call, arguments=json.dumps(arguments)), {"note": _CORRECTED}
    return call, {}


def is_stuck(steps: Sequence[Message]) -> bool:
    """Whether each of the latest calls has now been refused twice, in the same words."""
    calls = {call.id: replace(call, id="") for step in steps for call in step.calls}
    failed = (step for step in steps if step.role == "tool" and not json.loads(step.content).get("ok"))
    refusals = Counter(calls.get(step.call_id) for step in failed)
    latest = latest_calls(steps)
    return bool(latest) and all(refusals[calls[call.id]] > 1 for call in latest)


def writes_left(steps: Sequence[Message]) -> list[str]:
    """In words, the writes of the latest step that were refused or went past the cap."""
    failed = {s.call_id for s in steps if s.role == "tool" and not (json.loads(s.content).get("ok") or is_held(s))}
    left = (call for call in latest_calls(steps) if call.id in failed and call.name in all_tools())
    return [call_line(c.name, json_object(c.arguments) or {}) for c in left if all_tools()[c.name].writes]


def _holds_any_removal(turn: Turn, steps: Sequence[Message]) -> bool:
    """Removals wait for the tap if they come together, follow a call that waits, or go against the user's words."""
    if turn.held_calls.exists() or forbids_removal(turn):
        return True
    return len({replace(call, id="") for call in latest_calls(steps) if call.name.startswith(REMOVALS)}) >= BULK
