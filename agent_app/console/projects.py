"""A project's tree, with what each node produced. It is the model's work, so it is read and steered, not edited."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from agent_app.projects import actions
from agent_app.projects.manuscript import manuscript_name, manuscript_text
from agent_app.projects.models import Project, Status
from agent_app.projects.tree import Tree
from amaya_site.console.display import Tone, Words, badge, moment
from amaya_site.console.editing import ServiceAdmin
from amaya_site.console.menu import Menu, Section
from amaya_site.console.operations import Operation
from amaya_site.console.pages import Page, download, in_users_language
from amaya_site.console.site import site

_TONES: dict[str, Tone] = {Status.RUNNING: "blue", Status.WAITING: "amber", Status.DONE: "green", Status.FAILED: "red"}
_NODE_TEXTS = ("goal", "output", "summary")


def _steer(name: str, label: Words, service: Callable[..., object], icon: str) -> Operation:
    return Operation(
        name,
        label,
        lambda project, now: service(project=project, now=now),
        lambda project: getattr(project, f"can_{name}"),
        icon,
    )


def _nodes(tree: Tree) -> list[dict[str, Any]]:
    """In reading order. The tree leaves out the long texts, so they are fetched here in one query."""
    texts = {row["pk"]: row for row in tree.project.nodes.values("pk", *_NODE_TEXTS)}
    current = tree.next_node()
    return [
        {
            **texts.get(node.pk, {}),
            "node": node,
            "label": tree.label(node),
            "depth": len(tree.ancestors(node)),
            "tone": "green" if node.is_done else "blue" if node is current else "grey",
        }
        for node in tree.walk()
    ]


@admin.register(Project, site=site)
class ProjectAdmin(ServiceAdmin):
    menu = Menu(Section.PLANS, 60, "account_tree")
    list_display = ["title", "kind", "standing", "calls", "updated"]
    list_filter = ["status", "kind"]
    search_fields = ["title", "goal"]

    fields = ["goal", "kind", "deadline", "calls", "tokens", "updated"]
    summary_template = "admin/projects/project/summary.html"
    deletion_note = _("Its text and its memory go too. Tasks that a plan became are kept.")
    operations = [
        _steer("approve", _("Approve"), actions.project_approve, "check"),
        _steer("pause", _("Pause"), actions.project_pause, "pause"),
        _steer("resume", _("Resume"), actions.project_resume, "play_arrow"),
        _steer("cancel", _("Cancel project"), actions.project_cancel, "block"),
    ]

    @admin.display(description=_("status"), ordering="status")
    def standing(self, project: Project) -> str:
        return badge(project.status_label, _TONES.get(project.status, "grey"))

    @admin.display(description=_("model calls"), ordering="calls_used")
    def calls(self, project: Project) -> str:
        return f"{project.calls_used} / {project.calls_allowed}"

    @admin.display(description=_("tokens"))
    def tokens(self, project: Project) -> str:
        return f"{project.tokens_used:,} / {project.tokens_allowed:,}"

    @admin.display(description=_("updated"), ordering="updated_at_utc")
    def updated(self, project: Project) -> str:
        return moment(project.updated_at_utc)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Project | None = None) -> bool:
        return False

    def summary(self, request: HttpRequest, row: Project) -> dict[str, Any]:
        tree = Tree(row)
        notes = {
            _("brief"): row.brief,
            _("overall design"): row.overall_design,
            _("where things stand"): row.global_state,
        }
        return {"badges": [self.standing(row)], "nodes": _nodes(tree), "notes": notes, "words": tree.words_written()}

    def remove(self, rows: list[Project], now: datetime) -> None:
        for project in rows:
            actions.project_delete(project=project, now=now)


@site.page
class ManuscriptDownload(Page):
    route, name = "manuscripts/<slug:project_id>/", "manuscript"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        project = get_object_or_404(Project, pk=kwargs["project_id"])
        with in_users_language(request):
            return download(manuscript_text(project).encode(), manuscript_name(project), "text/markdown; charset=utf-8")
