"""Runs a tool for the model or the operator. Whatever goes wrong comes back as an error that names the fix."""

import difflib
import json
import logging
import re
import time as timer
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from django.db import DatabaseError
from django.utils import timezone
from pydantic import ValidationError

from agent_app.toolkit.action import Action
from agent_app.toolkit.plain_json import jsonable
from agent_app.toolkit.registry import NeedsApproval, Tool, ToolUnavailable, all_tools
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.logs import preview, redact
from amaya_site.text import storable
from amaya_site.thread_switching import taking_short_turns
from schedule_app.rings.cursors import reconcile_due
from tasks_app.phrases import read_time

logger = logging.getLogger(__name__)

_BLANKS: tuple[object, ...] = ("", [], {}, [""], "null")
_ZERO_IS_BLANK = re.compile(r"(?:in|estimated|every|after)_minutes$|^(?:course_days|limit|days|year)$")
_TIMES = ("at", "in_minutes", "due_at", "start_at", "remind_at", "to")


@dataclass(frozen=True)
class ToolResult:
    ok: bool
    result: Any = None
    error: str = ""
    cause: type[Exception] | None = field(default=None, compare=False)

    def to_json(self) -> str:
        content = {"ok": True, "result": self.result} if self.ok else {"ok": False, "error": self.error}
        return storable(json.dumps(content, ensure_ascii=False))


@taking_short_turns()
def run_tool(name: str, arguments: str | Mapping[str, Any], action: Action) -> ToolResult:
    """Only `DatabaseError` and, if delegated, `NeedsApproval` escape, since no change to the call mends those."""
    started = timer.monotonic()
    try:
        tool = _find(name)
        given = plain_arguments(tool, arguments, now=action.asked_at or action.now, by_model=action.by_model)
        values = checked_arguments(tool, given)
        action = replace(action, nulls=frozenset(key for key, value in given.items() if value is None))
        if not action.by_model:  # The operator may call with no runbot, so that nothing has been recorded lately.
            reconcile_due(action.now)
        outcome = ToolResult(ok=True, result=jsonable(_call(tool, action, values)))
    except (AmayaError, ToolUnavailable) as error:
        outcome = ToolResult(ok=False, error=redact(str(error)), cause=type(error))
    except (DatabaseError, NeedsApproval):
        raise
    except Exception:
        logger.exception("Tool %s raised", name)
        outcome = ToolResult(ok=False, error=f"{name} failed inside Amaya, and changed nothing.")
    milliseconds = (timer.monotonic() - started) * 1000
    logger.debug("Tool %s %s in %.0f ms", preview(name), "ran" if outcome.ok else "failed", milliseconds)
    return outcome


def _find(name: str) -> Tool:
    if tool := all_tools().get(name):
        return tool
    similar = difflib.get_close_matches(name[:100], all_tools())
    raise InvalidInput(f"There is no tool {name[:100]!r}." + (f" Try {', '.join(similar)}." if similar else ""))


def decoded_arguments(arguments: str | Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        decoded = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The arguments are not valid JSON ({error}). Send one JSON object.") from None
    if not isinstance(decoded, Mapping):
        raise InvalidInput("The arguments must be one JSON object.")
    return decoded


def plain_arguments(tool: Tool, arguments: str | Mapping[str, Any], *, now: datetime, by_model: bool) -> dict[str, Any]:
    """With `when` worked out, and without the blanks that a weak model fills in. Raises `InvalidInput`."""
    given = _without_blanks(tool, decoded_arguments(arguments)) if by_model else dict(decoded_arguments(arguments))
    if given.get("at") and given.get("in_minutes") == 0:
        del given["in_minutes"]
    if tool.when and not by_model and not isinstance(given.get("when"), str | None):
        raise InvalidInput('`when` must be text, such as "tomorrow at 3pm".')
    if not (tool.when and (words := str(given.pop("when", None) or "").strip())):
        return given
    try:
        return given | tool.when(words, given, now)
    except InvalidInput:
        if by_model and any(map(given.get, _TIMES)) and not read_time(words, now=timezone.localtime(now)).at:
            return given  # The model may understand words that the parser does not.
        raise


def _without_blanks(tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    optional = given.keys() - tool.input_schema.get("required", ())
    blank = {
        key for key in optional if given[key] in _BLANKS or (given[key] in (0, "0") and _ZERO_IS_BLANK.search(key))
    }
    if tool.name.startswith("update_") and (len(optional) == 1 or (tool.name == "update_settings" and len(blank) == 1)):
        return dict(given)  # A lone blank means to empty that.
    return {key: value for key, value in given.items() if key not in blank}


def checked_arguments(tool: Tool, arguments: str | Mapping[str, Any]) -> dict[str, Any]:
    """What the tool's function would be given, defaults included. Raises `InvalidInput`."""
    given = {key: value for key, value in decoded_arguments(arguments).items() if value is not None}
    try:
        return dict(tool.arguments.model_validate(given))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, problem['loc']))[:100]}: {problem['msg']}" for problem in error.errors()[:5])
        known = ", ".join(tool.input_schema["properties"]) or "no arguments"
        raise InvalidInput(f"{'; '.join(problems).replace('Value error, ', '')}. {tool.name} takes {known}.") from None


def _call(tool: Tool, action: Action, values: dict[str, Any]) -> Any:
    attempts_left = tool.retry_strategy.attempts
    while True:
        attempts_left -= 1
        try:
            with user_atomic() if tool.writes else nullcontext():
                return tool.function(action, **values)
        except ToolUnavailable as error:
            logger.warning("Tool %s is unavailable: %s", tool.name, error)
            if attempts_left:
                timer.sleep(tool.retry_strategy.pause_seconds)
            elif tool.fallback_value is None or action.client:  # A program must not take the fallback for a result.
                raise
            else:
                return tool.fallback_value
