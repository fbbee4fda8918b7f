"""The tool through which the model reaches the rarely used ones."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BeforeValidator

from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import lowercase
from agent_app.toolkit.groups import groups_load
from agent_app.toolkit.registry import all_groups, all_tools, tool

GroupNames = Annotated[
    list[Annotated[str, BeforeValidator(lowercase)]],
    BeforeValidator(lambda value: value.split(",") if isinstance(value, str) else value),
]


@dataclass(frozen=True)
class Loaded:
    tools: list[str]


def _catalogue() -> str:
    return "; ".join(f"{group.name}: {group.description.rstrip('.')}" for group in all_groups().values())


@tool(appendix=_catalogue)
def load_tools(action: Action, groups: GroupNames) -> Loaded:
    """Get more tools. Look here before saying you cannot."""
    groups_load(groups, now=action.now)
    return Loaded(sorted(name for name, found in all_tools().items() if found.group and found.group.name in groups))
