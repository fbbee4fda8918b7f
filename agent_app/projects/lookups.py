"""The only tools that a step has. They read, and only from the project's own corner of memory."""

import json

from django.utils import timezone

from agent_app.llm.base import FunctionCall
from agent_app.llm.untrusted import as_data
from agent_app.memory.graph import graph_walk
from agent_app.memory.search.recall import memory_search
from agent_app.projects.models import Project
from agent_app.projects.prompts import fitted
from agent_app.toolkit.registry import NO_RETRY, Tool
from agent_app.toolkit.runner import checked_arguments
from amaya_site.errors import InvalidInput
from amaya_site.text import one_line

_RESULT_CHARS = 2000


def search_project(project: Project, query: str) -> list[str]:
    """Search this project's designs, findings and summaries of what is written, by keywords."""
    return [memory.text for memory in memory_search(one_line(query), now=timezone.now(), scope=project.pk, limit=4)]


def look_up_entity(project: Project, name: str) -> list[str]:
    """What is established about a person, place or thing in this project, and about those linked to it."""
    return [edge.fact.text for edge in graph_walk(name, at=timezone.now(), scope=project.pk, limit=25)]


LOOKUPS = {
    function.__name__: Tool(function, writes=False, group=None, retry_strategy=NO_RETRY, fallback_value=None)
    for function in (search_project, look_up_entity)
}


def lookup_run(project: Project, call: FunctionCall) -> str:
    if (tool := LOOKUPS.get(call.name)) is None:
        return f"There is no such tool here. You have only {' and '.join(LOOKUPS)}."
    try:
        arguments = checked_arguments(tool, json.loads(call.arguments))
    except (ValueError, RecursionError, InvalidInput) as error:
        return f"The arguments are wrong: {error}"
    found = fitted(tool.function(project, **arguments), _RESULT_CHARS)
    return as_data("\n".join(found), source="this project's notes") if found else "Nothing was found."
