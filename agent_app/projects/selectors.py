from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agent_app.projects.models import Node, Project, Status
from agent_app.projects.tree import Tree
from amaya_site.errors import NotFound
from amaya_site.text import one_line, shorten

JOB = "projects"


def project_get(project_id: str) -> Project:
    if project := Project.objects.filter(pk=one_line(project_id).upper()).first():
        return project
    raise NotFound(_("There is no such project. It may have been deleted."))


def projects_open() -> QuerySet[Project]:
    return Project.objects.filter(status__in=[Status.RUNNING, Status.WAITING])


def projects_in_line() -> QuerySet[Project]:
    """The running ones. Each goes to the back after a step, so a novel does not hold up a plan."""
    return Project.objects.filter(next_step_at_utc__isnull=False).order_by("next_step_at_utc", "pk")


def next_due(now: datetime) -> datetime | None:
    return projects_in_line().values_list("next_step_at_utc", flat=True).first()


def part_get(tree: Tree, name: str) -> Node:
    """By its number in the outline, or by its title. A work that was never split has only its root."""
    wanted, parts = one_line(name).rstrip(".").casefold(), tree.all_parts()
    found = (
        [part for part in parts if wanted in (tree.number(part), tree.label(part).casefold())]
        or [part for part in [tree.root, *parts] if wanted == part.title.casefold()]
        or [part for part in parts if wanted and not wanted.isdigit() and wanted in part.title.casefold()]
    )
    if len(found) == 1 or not parts:
        return found[0] if found else tree.root
    choices = "; ".join(shorten(tree.label(part), 40) for part in (found or tree.parts(tree.root))[:20])
    raise NotFound(_("Name one section by its number: %(choices)s") % {"choices": choices})
