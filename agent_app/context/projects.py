"""The prompt section on open projects."""

from datetime import datetime

from agent_app.context.registry import section
from agent_app.context.schedule import TITLE_CHARS
from agent_app.projects.selectors import projects_open
from amaya_site.prepared import prepared
from amaya_site.text import shorten

_projects_open = prepared(projects_open)


@section("Open projects (tool group: projects)", order=50)
def open_projects(now: datetime) -> list[str]:
    return [
        f"- {shorten(project.title, TITLE_CHARS)} ({project.kind}, {project.status}"
        f"{project.hold and f': {project.hold}'}, project_id={project.pk})"
        for project in _projects_open()
    ]
