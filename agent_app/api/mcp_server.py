"""The tools as an MCP server on stdio. Only the `mcp` command imports this, since the SDK is large."""

import json
from collections.abc import Mapping
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Any

import anyio
from django.db import DatabaseError, connections
from django.db.models import Max
from django.utils import timezone
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from agent_app.actions.tokens import MOST_NAME_CHARS
from agent_app.api.answers import Answer, refusal
from agent_app.api.calls import Caller, call, storage_refusal
from agent_app.api.catalogue import is_destructive, is_read_only, public_tools
from agent_app.api.idempotency import fingerprint
from agent_app.conversation.tool_calls import bounded
from agent_app.models import AnsweredCall, Receipt
from agent_app.toolkit.registry import Tool
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.selectors import active_users
from amaya_site.runtime.instance import runbot_is_running
from amaya_site.text import one_line, shorten

_CALLER_ID = "mcp"
_RESENT_WITHIN = timedelta(minutes=1)
_DOUBLED_BY_A_REPEAT = ("add_", "create_", "start_", "update_tasks")  # The last can shift dates.
_MOST_RESULT_BYTES = 50_000  # A model reads it, so it must leave room in that model's context.
_INSTRUCTIONS = (
    "One person's reminders, tasks, plans and memory. Times are ISO 8601, in their zone unless they have an offset. "
    "`when` takes the person's own words instead. They get a receipt with Undo in chat for each change. "
    "Pass on any warning."
)
_NO_RUNBOT = "runbot is not running. Nothing will ring, and nothing is sent to chat, until `amaya runbot` is started."
_REPEATED = "This same call was made a moment ago. It has not been done again."


def serve(user_id: str, *, read_only: bool) -> None:
    """Returns when the client closes stdin."""
    tools = [_described(tool) for tool in public_tools().values() if is_read_only(tool) or not read_only]

    async def list_tools(context: ServerRequestContext, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: ServerRequestContext, params: types.CallToolRequestParams) -> types.CallToolResult:
        caller = Caller(_CALLER_ID, _client_name(context), read_only)
        answer = await anyio.to_thread.run_sync(_answer, user_id, caller, params.name, params.arguments or {})
        return _result(params.name, answer)

    async def run() -> None:
        server = Server(
            "amaya", version="1", instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    connections.close_all()  # Between calls no file stays open, since a restore may replace it.
    anyio.run(run)


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=is_read_only(tool), destructive_hint=is_destructive(tool))
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints)


def _client_name(context: ServerRequestContext) -> str:
    client = context.session.client_params
    return shorten(one_line(f"MCP {client.client_info.name if client else ''}"), MOST_NAME_CHARS)


def _answer(user_id: str, caller: Caller, name: str, arguments: Mapping[str, Any]) -> Answer:
    """Reads the user afresh, since a client keeps the server for days, through changes of zone and language."""
    try:
        if (user := active_users().filter(pk=user_id).first()) is None:
            return refusal(HTTPStatus.FORBIDDEN, "This user has been suspended or deleted.")
        with user_scope(user, actor="mcp"):
            now = timezone.now()
            return call(caller, name, arguments, key=_key(name, arguments, now), now=now)
    except DatabaseError as error:
        return storage_refusal(error)
    finally:
        connections.close_all()


def _key(name: str, arguments: Mapping[str, Any], now: datetime) -> str:
    """A client whose stream broke sends its request again, with no key, so the call itself serves as one.

    That holds for a minute, and only while nothing else has changed: after an Undo, the same call is meant.
    """
    tool = public_tools().get(name)
    if tool is None or not name.startswith(_DOUBLED_BY_A_REPEAT):
        return ""
    changes = Receipt.objects.aggregate(Max("created_at_utc"), Max("undone_at_utc")).values()
    since = max([now - _RESENT_WITHIN, *filter(None, changes)])
    AnsweredCall.objects.filter(caller_id=_CALLER_ID, created_at_utc__lt=since).delete()
    return fingerprint(tool, arguments)


def _result(name: str, answer: Answer) -> types.CallToolResult:
    content, tool = json.loads(bounded(answer.body, _MOST_RESULT_BYTES)), public_tools().get(name)
    if answer.is_replayed:
        content["note"] = _REPEATED
    if tool and not is_read_only(tool) and not runbot_is_running():
        content["warning"] = _NO_RUNBOT
    text = types.TextContent(text=json.dumps(content, ensure_ascii=False))
    return types.CallToolResult(content=[text], structured_content=content, is_error=not answer.ok)
