"""Tools for big goals: plans and long writing, which run in the background."""

from dataclasses import dataclass
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from pydantic import BeforeValidator

from agent_app.actions.receipts import receipt_issue
from agent_app.actions.task_receipts import headline
from agent_app.llm.untrusted import as_data
from agent_app.projects import actions
from agent_app.projects.models import Kind, Project
from agent_app.projects.outline import outline_lines
from agent_app.projects.selectors import part_get, project_get
from agent_app.projects.tree import Tree
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day, doc, lowercase
from agent_app.toolkit.registry import Group, NeedsApproval, tool
from amaya_site.text import shorten

PROJECTS = Group("projects", "plan a big, many-step goal; write long reports or stories")
MOST_LISTED = 20
_MOST_TEXT_CHARS = 3000

KindName = Annotated[Literal["plan", "write"], BeforeValidator(lowercase)]
Wish = Annotated[str, doc("What to change, in the user's words")]


@dataclass(frozen=True)
class ProjectStatus:
    project_id: str
    status: str
    title: str
    kind: str
    waiting_for: str | None
    reason: str | None


@dataclass(frozen=True)
class ProjectDetails(ProjectStatus):
    words_written: int
    model_calls: int
    outline: str
    text: str | None


@dataclass(frozen=True)
class ProjectList:
    projects: list[ProjectStatus]


@dataclass(frozen=True)
class Deleted:
    project_id: str


@tool(writes=True, group=PROJECTS)
def start_project(
    action: Action,
    goal: Annotated[str, doc("All the user said about it, in their language: length, dates, facts. It sees no chat.")],
    kind: KindName,
    deadline: Annotated[Day | None, doc("For a plan, if the user gave a day")] = None,
) -> ProjectStatus:
    """Start background work. `plan` breaks a big goal (a move, an exam) into dated subtasks. `write` researches
    and writes a report or story, sent as a file. The user is sent an outline to approve, so do not draft one yourself.
    """
    return _status(actions.start_with_receipt(action, goal=goal, kind=kind, deadline=deadline))


@tool(group=PROJECTS)
def get_project(
    action: Action, project_id: str, section: Annotated[str, doc("A number or title, to read its text")] = ""
) -> ProjectDetails:
    """A project's status and numbered outline."""
    tree = Tree(project := project_get(project_id))
    text = "\n\n".join(leaf.output for leaf in tree.leaves(part_get(tree, section))) if section else ""
    is_being_written = project.kind == Kind.WRITE and project.approved_at_utc
    lines = map(tree.label, tree.all_parts()) if is_being_written else outline_lines(tree, now=action.now)
    has_outline = project.can_approve or tree.all_parts()
    return ProjectDetails(
        **vars(_status(project)),
        words_written=tree.words_written(),
        model_calls=project.calls_used,
        outline=shorten("\n".join(filter(None, lines)), _MOST_TEXT_CHARS) if has_outline else "",
        text=as_data(shorten(text, _MOST_TEXT_CHARS), source="the project's text") if text.strip() else None,
    )


@tool(group=PROJECTS)
def list_projects(action: Action) -> ProjectList:
    """The user's projects, the newest first."""
    return ProjectList([_status(project) for project in Project.objects.all()[:MOST_LISTED]])


@tool(writes=True, group=PROJECTS)
def approve_project(action: Action, project_id: str) -> ProjectStatus:
    """Only when the user has accepted the outline. A plan becomes real tasks; writing begins."""
    project = actions.project_approve(
        project=project_get(project_id), now=action.now, sheet=action.sheet, client=action.client
    )
    return _status(project) if project.kind == Kind.PLAN else _reported(action, _("✍️ Writing:"), project)


@tool(writes=True, group=PROJECTS)
def revise_project(action: Action, project_id: str, change: Wish) -> ProjectStatus:
    """Have the plan or outline changed before it is approved. A new one is sent."""
    project = actions.project_revise(project=project_get(project_id), wish=change, now=action.now)
    return _reported(action, _("🧭 Reworking the outline:"), project, shorten(change, 200))


@tool(writes=True, group=PROJECTS)
def redo_section(
    action: Action, project_id: str, section: Annotated[str, doc("Its number, such as 2.1, or title")], change: Wish
) -> ProjectStatus:
    """Have one written section written again. The whole file is sent again."""
    part = actions.section_redo(project=project_get(project_id), section=section, wish=change, now=action.now)
    return _reported(action, _("✍️ Redoing a section of:"), project_get(project_id), part.title)


@tool(writes=True, group=PROJECTS)
def pause_project(action: Action, project_id: str) -> ProjectStatus:
    """Pause a running project."""
    project = actions.project_pause(project=project_get(project_id), now=action.now)
    return _reported(action, _("⏸ Project paused:"), project)


@tool(writes=True, group=PROJECTS)
def resume_project(action: Action, project_id: str) -> ProjectStatus:
    """Go on with a project that is paused, failed, cancelled or at its limit, when the user says so."""
    project = actions.project_resume(project=project_get(project_id), now=action.now)
    return _reported(action, _("▶️ Project resumed:"), project)


@tool(writes=True, group=PROJECTS)
def cancel_project(action: Action, project_id: str) -> ProjectStatus:
    """Stop a project. The user is sent what has been written."""
    project = actions.project_cancel(project=project_get(project_id), now=action.now)
    return _reported(action, _("✖️ Project cancelled:"), project)


@tool(writes=True, group=PROJECTS)
def delete_project(action: Action, project_id: str) -> Deleted:
    """Delete a project and its text for good. Tasks made from a plan stay."""
    project = project_get(project_id)
    if action.is_delegated:
        raise NeedsApproval(_("Delete the project “%(title)s” for good") % {"title": project.title})
    actions.project_delete(project=project, now=action.now)
    _reported(action, _("🗑 Project deleted:"), project)
    return Deleted(project.pk)


def _reported(action: Action, heading: str, project: Project, *lines: str) -> ProjectStatus:
    receipt_issue(action, headline(heading, project.title, *lines), undo=None, subject_id=project.pk)
    return _status(project)


def _status(project: Project) -> ProjectStatus:
    hold, reason = str(project.hold) or None, project.reason or None
    return ProjectStatus(project.pk, str(project.status), project.title, project.kind, hold, reason)
