"""Tools are typed functions. Their schemas come from their signatures, and their descriptions from their docstrings."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model

from agent_app.llm.base import ToolSpec
from agent_app.toolkit.when import WhenReader, reader_for
from amaya_site.discovery import discover

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Group:
    """Tools that stay out of the prompt until they are loaded. They still run when called by name."""

    name: str
    description: str


@dataclass(frozen=True)
class Retry:
    """How often a tool that raises `ToolUnavailable` is tried."""

    attempts: int = 1
    pause_seconds: float = 0


NO_RETRY = Retry()
# Loading it shows the `rare` arguments of the everyday tools.
DETAILS = Group("details", "more arguments: RRULE, subtasks, nagging, tapers, zone, email, reopening; a task in full")


class ToolUnavailable(Exception):
    """Something outside Amaya failed. The tool is retried, and then answers with its fallback value."""


class NeedsApproval(Exception):
    """The model may not do this by itself. The user is shown `lines`, and their tap runs the same call again."""

    def __init__(self, *lines: str) -> None:
        super().__init__(*lines)
        self.lines = lines


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Any]
    writes: bool
    group: Group | None
    retry_strategy: Retry
    fallback_value: Any
    appendix: Callable[[], str] | None = None
    when: WhenReader | None = None
    rare: Collection[str] = ()

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join(f"{self.function.__doc__ or ''} {self.appendix() if self.appendix else ''}".split())

    @cached_property
    def arguments(self) -> type[BaseModel]:
        hints = get_type_hints(self.function, include_extras=True)
        _action, *parameters = inspect.signature(self.function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (hints[p.name], ... if p.default is p.empty else p.default) for p in parameters
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
        return create_model(self.name, __config__=config, **fields)

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        lean = _minimal_schema(schema, schema.get("$defs", {}))
        if self.when:
            lean["properties"]["when"] = {"type": "string"}
        return lean

    @cached_property
    def output_schema(self) -> dict[str, Any]:
        return TypeAdapter(get_type_hints(self.function)["return"]).json_schema(mode="serialization")

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self.input_schema)

    @property
    def short_spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self._short_schema)

    @cached_property
    def _short_schema(self) -> dict[str, Any]:
        common = {name: field for name, field in self.input_schema["properties"].items() if name not in self.rare}
        return self.input_schema | {"properties": common}


_tools: dict[str, Tool] = {}


def tool(
    *,
    writes: bool = False,
    group: Group | None = None,
    retry: Retry = NO_RETRY,
    fallback: Any = None,
    appendix: Callable[[], str] | None = None,
    when: WhenReader | None = None,
    rare: Collection[str] = (),
) -> Callable[[F], F]:
    """The function takes an `Action`, then the model's arguments, and returns a dataclass.

    One that `writes` runs in a transaction, so it must not wait on a network. It issues a receipt.
    `appendix` ends the description with what is not known until run time.
    A tool that takes a time also takes `when`, read by its arguments' names unless it brings a reader.
    `rare` arguments always work, but stay out of the prompt until `DETAILS` is loaded.
    """

    def register(function: F) -> F:
        reader = when or reader_for(inspect.signature(function).parameters)
        _tools[function.__name__] = Tool(function, writes, group, retry, fallback, appendix, reader, rare)
        return function

    return register


def all_tools() -> dict[str, Tool]:
    discover("tools")
    return _tools


def all_groups() -> dict[str, Group]:
    return dict(sorted({t.group.name: t.group for t in all_tools().values() if t.group}.items()))


def offered_tools(loaded_groups: Collection[str] = ()) -> list[ToolSpec]:
    """The everyday tools, then the loaded ones, always in the same order so that providers can cache them."""
    offered = (t for t in all_tools().values() if t.group is None or t.group.name in loaded_groups)
    in_order = sorted(offered, key=lambda t: (t.group is not None, t.name))
    return [t.spec if DETAILS.name in loaded_groups else t.short_spec for t in in_order]


def _minimal_schema(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Keeps what a model needs. Every byte is paid for on every turn, and some providers refuse `$ref` and `anyOf`."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    if options := [option for option in schema.get("anyOf", []) if option.get("type") != "null"]:
        schema = _minimal_schema(options[0], definitions) | schema
    lean: dict[str, Any] = {key: schema[key] for key in ("type", "enum", "description", "required") if key in schema}
    if schema.get("default") not in (None, "", [], False):
        lean["default"] = schema["default"]
    if "items" in schema:
        lean["items"] = _minimal_schema(schema["items"], definitions)
    if "properties" in schema:
        lean["properties"] = {name: _minimal_schema(field, definitions) for name, field in schema["properties"].items()}
    return lean
