"""The tool that loads a skill's instructions."""

from dataclasses import dataclass

from agent_app.memory.skills import skill_get
from agent_app.toolkit.action import Action
from agent_app.toolkit.groups import groups_load
from agent_app.toolkit.registry import Group, all_groups, tool


@dataclass(frozen=True)
class LoadedSkill:
    instructions: str
    pages: list[str]
    tool_groups_loaded: list[str]


@tool(group=Group("skills", "read one"))
def load_skill(action: Action, name: str, page: str = "") -> LoadedSkill:
    """Read a listed skill, and follow it."""
    skill = skill_get(name)
    groups = [group for group in skill.tool_groups if group in all_groups()]
    groups_load(groups, now=action.now)
    return LoadedSkill(skill.page(page) if page else skill.instructions, skill.pages(), groups)
