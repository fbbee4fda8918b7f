"""The OpenAPI document, generated from the tools' signatures."""

from functools import cache
from typing import Any, get_type_hints

from django.conf import settings
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue

from agent_app.api.catalogue import is_destructive, is_read_only, public_tools
from agent_app.api.limits import MAX_BODY_BYTES, MAX_KEY_CHARS
from agent_app.toolkit.registry import Tool

_ERRORS = {
    "400": "The arguments are wrong.",
    "401": "The token is missing, wrong or revoked.",
    "403": "The token is read-only, or the call waits for the user to tap Confirm in chat.",
    "404": "The tool, or something that the arguments name, does not exist.",
    "409": "What is stored does not allow it.",
    "413": f"The body is over {MAX_BODY_BYTES:,} bytes.",
    "422": "The Idempotency-Key was used for another call.",
    "429": "Too many calls. Retry-After says how many seconds to wait.",
    "500": "A fault in Amaya.",
    "503": "The database, or a service that the tool needs, is unavailable.",
}
_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "For at least a day, the same key and call get the first answer again, and change nothing.",
    "schema": {"type": "string", "maxLength": MAX_KEY_CHARS},
}
_WHEN = {"type": ["string", "null"], "description": "The time in words, such as “tomorrow at 3pm”."}


class _Schemas(GenerateJsonSchema):
    def time_schema(self, schema: Any) -> JsonSchemaValue:
        """A time of day is written 08:30, which JSON Schema's `time` format does not allow."""
        return {"type": "string", "pattern": r"^\d\d:\d\d$"}


@cache
def document() -> dict[str, Any]:
    tools = public_tools()
    types: list[tuple[str, JsonSchemaMode, TypeAdapter[Any]]] = []
    for name, tool in tools.items():
        types.append((name, "validation", TypeAdapter(tool.arguments)))
        types.append((name, "serialization", TypeAdapter(get_type_hints(tool.function)["return"])))
    schemas, shared = TypeAdapter.json_schemas(
        types, ref_template="#/components/schemas/{model}", schema_generator=_Schemas
    )
    for name, tool in tools.items():
        if tool.when:  # The runner reads it, so it is in no signature.
            shared["$defs"][name]["properties"]["when"] = _WHEN
    error = _envelope(False, "error", {"type": "string"})
    limits = f"Each user may make {settings.MAX_MESSAGES_PER_MINUTE} calls a minute, of {MAX_BODY_BYTES:,} bytes each."
    return {
        "openapi": "3.1.0",
        "info": {"title": "Amaya", "version": "1", "description": f"Times are ISO 8601, in the user's zone. {limits}"},
        "security": [{"token": []}],
        "paths": {
            f"/api/v1/tools/{name}": {
                "post": _operation(tool, schemas[name, "validation"], schemas[name, "serialization"])
            }
            for name, tool in tools.items()
        },
        "components": {
            "schemas": shared["$defs"],
            "parameters": {"IdempotencyKey": _KEY},
            "responses": {status: {"description": text, "content": error} for status, text in _ERRORS.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(tool: Tool, arguments: JsonSchemaValue, result: JsonSchemaValue) -> dict[str, Any]:
    return {
        "operationId": tool.name,
        "description": tool.description,
        "tags": [tool.group.name if tool.group else "everyday"],
        "x-read-only": is_read_only(tool),
        "x-destructive": is_destructive(tool),
        "parameters": [{"$ref": "#/components/parameters/IdempotencyKey"}],
        "requestBody": {"required": "required" in tool.input_schema, "content": _json(arguments)},
        "responses": {
            "200": {"description": "Done.", "content": _envelope(True, "result", result)},
            **{status: {"$ref": f"#/components/responses/{status}"} for status in _ERRORS},
        },
    }


def _envelope(ok: bool, name: str, schema: JsonSchemaValue) -> dict[str, Any]:
    return _json({"type": "object", "required": ["ok", name], "properties": {"ok": {"const": ok}, name: schema}})


def _json(schema: JsonSchemaValue) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}
