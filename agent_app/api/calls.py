"""Runs a tool for another program, with the receipts, limits and approvals that the model's calls have."""

import json
import logging
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.db import DatabaseError

from agent_app.actions.receipts import QUIET_SHEET, client_line
from agent_app.api.answers import Answer, refusal
from agent_app.api.catalogue import is_read_only, public_tools
from agent_app.api.idempotency import answer_once
from agent_app.api.limits import seconds_until_allowed
from agent_app.conversation.guards.approvals import bulk_guard, call_hold, waiting_calls
from agent_app.llm.base import FunctionCall
from agent_app.models import Turn
from agent_app.toolkit.action import Action
from agent_app.toolkit.registry import NeedsApproval, Tool
from agent_app.toolkit.runner import decoded_arguments, plain_arguments, run_tool
from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import InvalidInput
from schedule_app.rings.cursors import reconcile_due

logger = logging.getLogger(__name__)

_HELD = "Not done yet: only the user may decide this. They have a Confirm button in chat, so do not call again."


@dataclass(frozen=True)
class Caller:
    caller_id: str  # Idempotency keys are each caller's own.
    name: str
    is_read_only: bool


def call(caller: Caller, name: str, arguments: str | Mapping[str, Any], *, key: str = "", now: datetime) -> Answer:
    if seconds := seconds_until_allowed(now):
        error = f"The limit is {settings.MAX_MESSAGES_PER_MINUTE} calls a minute. Try again in {seconds} s."
        return refusal(HTTPStatus.TOO_MANY_REQUESTS, error, retry_after_seconds=seconds)
    if (tool := public_tools().get(name)) is None:
        return refusal(HTTPStatus.NOT_FOUND, f"There is no tool {name[:100]!r}.")
    if caller.is_read_only and not is_read_only(tool):
        return refusal(HTTPStatus.FORBIDDEN, f"“{caller.name}” is read-only, so it cannot call {name}.")
    try:
        given = decoded_arguments(arguments)
        reconcile_due(now)  # Before the write's transaction, since after downtime there is much to record.
        run = partial(_run, caller, tool, given, now)
        return answer_once(tool, given, run, caller_id=caller.caller_id, key=key, now=now) if key else run()
    except InvalidInput as error:
        return refusal(HTTPStatus.BAD_REQUEST, str(error))
    except DatabaseError as error:
        return storage_refusal(error)


def storage_refusal(error: DatabaseError) -> Answer:
    logger.error("A call from another program cannot use the database: %s", error)
    return refusal(HTTPStatus.SERVICE_UNAVAILABLE, f"The database cannot be used: {error}.", retry_after_seconds=10)


def _run(caller: Caller, tool: Tool, arguments: Mapping[str, Any], now: datetime) -> Answer:
    action = Action(now, sheet="" if is_read_only(tool) else QUIET_SHEET + new_id(), client=caller.name)
    try:
        with bulk_guard(None, _request(tool, arguments), is_one_of_many=False) if tool.writes else nullcontext():
            return Answer.of(run_tool(tool.name, arguments, action))
    except NeedsApproval as needed:
        # With `when` worked out, so that "tomorrow" is the same day when the tap comes.
        plain = plain_arguments(tool, arguments, now=now, by_model=False)
        _hold(_request(tool, plain), lines=(client_line(caller.name), *needed.lines), now=now)
        return refusal(HTTPStatus.FORBIDDEN, _HELD)


def _request(tool: Tool, arguments: Mapping[str, Any]) -> FunctionCall:
    return FunctionCall("", tool.name, json.dumps(arguments, sort_keys=True))


@user_transaction
def _hold(request: FunctionCall, *, lines: tuple[str, ...], now: datetime) -> None:
    """Asks once, however often a script insists."""
    if not waiting_calls(now).filter(name=request.name, arguments=request.arguments).exists():
        call_hold(Turn.objects.create(started_at_utc=now, finished_at_utc=now, in_prompt=False), request, lines=lines)
