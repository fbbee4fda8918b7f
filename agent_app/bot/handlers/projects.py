"""/projects, and the buttons on a project's messages."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.paging import paginate
from agent_app.projects import actions, chat
from agent_app.projects.models import Project
from agent_app.projects.selectors import project_get
from agent_app.projects.tree import Tree
from amaya_site.text import shorten
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape

_ACTIONS = {"pause": actions.project_pause, "resume": actions.project_resume, "cancel": actions.project_cancel}


@command("projects", gettext_lazy("Plans and long writing that I am working on"), order=50)
def projects_command(request: Request, text: str) -> Outgoing:
    return _project_list(text or "1")


@button("projects")
def turn_page(request: Request, page: str) -> None:
    request.turn_to(_project_list(page))


@button("project")
def open_project(request: Request, project_id: str) -> None:
    request.turn_to(_card(project_get(project_id)))


@button("project_approve")
def approve(request: Request, project_id: str, revision: str) -> None:
    actions.project_approve(project=project_get(project_id), revision=int(revision), now=request.now)


@button("project_do")
def control(request: Request, action: str, project_id: str, on_card: str = "") -> str:
    """The progress message follows by itself. A card from /projects has to be drawn again."""
    project = _ACTIONS[action](project=project_get(project_id), now=request.now)
    if on_card:
        open_project(request, project_id)
    return project.status_label


@button("project_outline")
def send_outline(request: Request, project_id: str) -> None:
    request.show(chat.outline_message(project_get(project_id), now=request.now))


@button("project_file")
def send_file(request: Request, project_id: str) -> None:
    outbox.post(chat.handover_message(project_get(project_id)))


@button("project_delete")
def ask_before_deleting(request: Request, project_id: str) -> None:
    project = project_get(project_id)
    question = _("Delete this project and its text for good? Tasks made from it stay.")
    choices = [
        Button(_("🗑 Delete for good"), f"project_deleted:{project.pk}"),
        Button(_("Keep it"), f"project:{project.pk}"),
    ]
    request.redraw(Outgoing(f"{bold(project.title)}\n{escape(question)}", [choices]))


@button("project_deleted")
def delete(request: Request, project_id: str) -> str:
    actions.project_delete(project=project_get(project_id), now=request.now)
    turn_page(request, "1")
    return _("Project deleted")


def _project_list(page_number: str) -> Outgoing:
    page, arrows = paginate(Project.objects.all(), page_number, button="projects")
    if not page:
        invitation = _("No projects yet. Tell me a big goal to plan, such as a move, or a report or story to write.")
        return Outgoing.plain(invitation)
    lines, rows = [bold(_("Your projects"))], []
    for number, project in enumerate(page, page.start_index()):
        lines.append(f"{number}. {chat.heading(project)} · {escape(project.status_label)}")
        rows.append([Button(f"{number}. {shorten(project.title, 30)}", f"project:{project.pk}")])
    return Outgoing("\n".join(lines), [*rows, arrows])


def _card(project: Project) -> Outgoing:
    tree, spent = Tree(project), {"calls": project.calls_used, "tokens": project.tokens_used}
    lines = [*chat.status_lines(tree), _("Model calls: %(calls)d · tokens: %(tokens)d") % spent]
    controls = [Button(one.label, f"{one.data}:card") for one in chat.controls(project)]
    choices = [
        (project.can_approve or tree.all_parts(), _("🧭 Outline"), "project_outline"),
        (tree.words_written(), _("📄 Send the file"), "project_file"),
        (True, _("🗑 Delete project"), "project_delete"),
    ]
    others = [Button(label, f"{name}:{project.pk}") for is_open, label, name in choices if is_open]
    rows = [controls, others, [Button(_("◀ All projects"), "projects:1")]]
    return Outgoing("\n".join([chat.heading(project), *map(escape, lines)]), [row for row in rows if row])
