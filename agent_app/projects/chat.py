"""What a project says in the chat. Progress is one message, edited; what needs the user is a new one, which rings."""

from datetime import datetime

from django.utils.translation import gettext as _

from agent_app.memory.notices import notice_record
from agent_app.projects.manuscript import manuscript_name, manuscript_save
from agent_app.projects.models import Form, Hold, Kind, Project, Status
from agent_app.projects.outline import outline_lines, words_text
from agent_app.projects.tree import Tree
from amaya_site.text import shorten
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape, plain_text

_BAR_CELLS = 10
_NOTICE_CHARS = 2500
_ICONS = {Status.RUNNING: "⏳", Status.WAITING: "⏸", Status.DONE: "✅", Status.FAILED: "⚠️", Status.CANCELLED: "✖️"}


def status_lines(tree: Tree) -> list[str]:
    """Plain text. It names parts rather than steps, or the message would be edited several times a second."""
    project = tree.project
    lines = [project.status_label]
    if project.status == Status.RUNNING and (node := tree.next_node()):
        lines[0] += f": {node.get_kind_display()} · {shorten(tree.label(node), 80)}"
    if project.approved_at_utc and project.kind == Kind.WRITE:
        share = sum(leaf.words_wanted for leaf in tree.leaves() if leaf.is_done) / max(tree.root.words_wanted, 1)
        cells = min(round(share * _BAR_CELLS), _BAR_CELLS)
        counts = {"written": tree.words_written(), "wanted": tree.root.words_wanted}
        lines.append(f"{'▰' * cells}{'▱' * (_BAR_CELLS - cells)} {_('%(written)d of about %(wanted)d words') % counts}")
    return [*lines, project.reason] if project.reason else lines


def heading(project: Project) -> str:
    return f"{_ICONS[Status(project.status)]} {bold(project.title)}"


def controls(project: Project) -> list[Button]:
    choices = [
        (project.can_pause, _("⏸ Pause"), "pause"),
        (project.can_resume, _("▶️ Go on"), "resume"),
        (project.can_cancel, _("✖️ Cancel project"), "cancel"),
    ]
    return [Button(label, f"project_do:{name}:{project.pk}") for is_open, label, name in choices if is_open]


def progress_show(tree: Tree) -> None:
    project = tree.project
    html = "\n".join([heading(project), *map(escape, status_lines(tree))])
    outbox.post(Outgoing(html, _rows(controls(project))), key=_progress_key(project))


def progress_show_deleted(project: Project) -> None:
    outbox.post(Outgoing(f"🗑 {bold(project.title)}\n{escape(_('Project deleted'))}"), key=_progress_key(project))


def outline_message(project: Project, *, now: datetime) -> Outgoing:
    """With its buttons, if it is waiting for approval."""
    lines = [f"🧭 {bold(project.title)}", *map(escape, outline_lines(Tree(project), now=now))]
    if not project.can_approve:
        return Outgoing("\n".join(lines))
    if project.kind == Kind.PLAN:
        label, question = _("✅ Add these tasks"), _("Nothing is in your tasks yet. Accept, or tell me what to change.")
    else:
        label, question = _("✅ Write it"), _("Approve this outline, or tell me what to change.")
    buttons = [Button(label, f"project_approve:{project.pk}:{project.revision}"), *controls(project)]
    return Outgoing("\n".join([*lines, "", escape(question)]), [buttons])


def outline_offer(project: Project, *, now: datetime) -> None:
    _announce(project, outline_message(project, now=now), now=now, key=_outline_key(project))


def outline_close(project: Project, *, now: datetime) -> None:
    """Takes the buttons off the outline. Call it once the project has stopped waiting, and before the tree changes."""
    outbox.post(outline_message(project, now=now), key=_outline_key(project))


def hand_over(project: Project, *, now: datetime) -> None:
    """Sends what there is, finished or not, and says why the work has stopped."""
    message = handover_message(project)
    if project.hold == Hold.CAP and not message.file and Tree(project).all_parts():
        outbox.post(outline_message(project, now=now))
    _announce(project, message, now=now)


def handover_message(project: Project) -> Outgoing:
    words = Tree(project).words_written()
    lines = [project.status_label + (f" · {words_text(words)}" if words else ""), project.reason]
    if words and project.missed_the_web:
        lines.append(_("A web search failed, so the research may have gaps."))
    if words:
        is_done = project.status == Status.DONE
        lines.append(_("To have a section redone, tell me which and how.") if is_done else _("This is what I have."))
    html = "\n".join([heading(project), *map(escape, filter(None, lines))])
    buttons = _rows(controls(project) if project.status != Status.CANCELLED else [])
    if not words:
        return Outgoing(html, buttons)
    return Outgoing(html, buttons, manuscript_save(project), manuscript_name(project))


def _announce(project: Project, message: Outgoing, *, now: datetime, key: str = "") -> None:
    outbox.post(message, key=key)
    file = f"; file sent: {message.file_name}" if message.file else ""
    said = shorten(plain_text(message.html), _NOTICE_CHARS)
    if project.form == Form.STORY and project.can_approve:  # The history feeds the user's memory, so no plot enters it.
        said = f"The outline of the story “{project.title}” was sent for approval. get_project reads it."
    notice_record(f"{said}\n(sent by a project; project_id={project.pk}{file})", now=now)


def _rows(buttons: list[Button]) -> list[list[Button]]:
    return [buttons] if buttons else []


def _progress_key(project: Project) -> str:
    return f"project:{project.pk}"


def _outline_key(project: Project) -> str:
    return f"project:{project.pk}:outline:{project.revision}"
