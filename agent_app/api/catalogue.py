"""Which tools other programs are offered, and what they are told about each."""

from agent_app.toolkit.registry import Tool, all_tools

_FOR_THE_MODEL_ONLY = {"load_tools"}  # Other programs are given every tool at once.
_SEND_TO_CHAT = {"plan_day", "plan_week", "send_dose_record"}
# How the names of tools that remove and overwrite nothing begin. Any other write is taken to be destructive.
_ADDITIVE = ("add_", "attach_", "create_", "invite_", "log_", "plan_", "promote_", "remember_", "send_", "start_")


def public_tools() -> dict[str, Tool]:
    return {name: tool for name, tool in sorted(all_tools().items()) if name not in _FOR_THE_MODEL_ONLY}


def is_read_only(tool: Tool) -> bool:
    return not tool.writes and tool.name not in _SEND_TO_CHAT


def is_destructive(tool: Tool) -> bool:
    return not is_read_only(tool) and not tool.name.startswith(_ADDITIVE)
