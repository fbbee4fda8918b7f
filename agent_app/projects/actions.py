"""What a user can do to a project, from a tool, a button or the admin. None of it calls a model."""

from datetime import date, datetime
from functools import partial
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions.receipts import COMMAND_SHEET, receipt_issue, undo_step
from agent_app.actions.task_receipts import headline, occurrence_text
from agent_app.llm.gateway import model_is_configured
from agent_app.memory.project_notes import scope_delete
from agent_app.projects import chat
from agent_app.projects.manuscript import manuscript_path
from agent_app.projects.models import MOST_DAYS_AHEAD, Hold, Kind, Node, NodeKind, Project, Status, Step
from agent_app.projects.outline import lateness_lines, outline_lines
from agent_app.projects.plans import plan_tasks_create, timetable
from agent_app.projects.selectors import part_get, project_get, projects_open
from agent_app.projects.transitions import project_move
from agent_app.projects.tree import Tree
from agent_app.toolkit.action import Action
from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import on_user_commit, user_transaction
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.events.services import event_record
from amaya_site.text import one_line, shorten, storable
from tasks_app.occurrences import shown_occurrence
from tasks_app.services import change_undo, recording

MOST_GOAL_CHARS = 6000
MOST_WISH_CHARS = 2000
MOST_OPEN = 10


@user_transaction
def project_start(*, goal: str, kind: str, now: datetime, deadline: date | None = None) -> Project:
    goal = _checked_request(goal, MOST_GOAL_CHARS)
    if not model_is_configured():
        raise Conflict(_("A project needs a model, and none is set up."))
    if deadline and deadline < timezone.localdate(now):
        raise InvalidInput(_("That deadline has already passed."))
    if deadline and (deadline - timezone.localdate(now)).days > MOST_DAYS_AHEAD:
        raise InvalidInput(_("A plan can reach five years ahead at most."))
    if twin := projects_open().filter(goal=goal, kind=kind).first():
        raise Conflict(_("That project has already been started (%(id)s).") % {"id": twin.pk})
    if projects_open().count() >= MOST_OPEN:
        raise Conflict(_("%(count)d projects are open. Finish or cancel one first.") % {"count": MOST_OPEN})
    project = Project.objects.create(
        kind=kind,
        title=shorten(one_line(goal), 60),
        goal=goal,
        deadline=deadline,
        created_at_utc=now,
        updated_at_utc=now,
    )
    root_kind = NodeKind.TASK if kind == Kind.PLAN else NodeKind.WRITE
    project.nodes.create(kind=root_kind, step=Step.BRIEF, title=project.title, goal=goal)
    project_move(project, Status.RUNNING, event="started", now=now, **_fresh_allowance(project))
    return project


def start_with_receipt(action: Action, *, goal: str, kind: str, deadline: date | None) -> Project:
    project = project_start(goal=goal, kind=kind, deadline=deadline, now=action.now)
    html = headline(_("🧭 Project started:"), project.title, _("I will send an outline for you to approve."))
    receipt_issue(action, html, undo=call_off_project, undo_data={"project_id": project.pk}, subject_id=project.pk)
    return project


@user_transaction
def project_approve(
    *, project: Project, now: datetime, revision: int | None = None, sheet: str = "", client: str = ""
) -> Project:
    """Writing goes ahead. A plan becomes tasks, under a receipt with Undo, which is shown on `sheet` or by itself.

    `revision` is the one that the user was shown.
    """
    project = _current(project)
    if not project.can_approve or revision not in (None, project.revision):
        raise Conflict(_("That outline is no longer waiting for approval."))
    status = Status.DONE if project.kind == Kind.PLAN else Status.RUNNING
    project_move(project, status, event="approved", now=now, approved_at_utc=now)
    chat.outline_close(project, now=now)
    if project.kind == Kind.PLAN:
        _adopt_plan(project, Action(now, sheet=sheet or f"{COMMAND_SHEET}{new_id()}", client=client))
    return project


@user_transaction
def project_revise(*, project: Project, wish: str, now: datetime) -> Project:
    """Has the brief and the outline drawn up again. The research and designs are kept."""
    project, wish = _current(project), _checked_request(wish, MOST_WISH_CHARS)
    if project.approved_at_utc:
        raise Conflict(_("It has been approved already. Change its tasks, or have a section redone."))
    tree, was_on_offer = Tree(project), project.can_approve
    project_move(project, Status.RUNNING, event="revised", now=now, wishes=[*project.wishes, wish])
    if was_on_offer:
        chat.outline_close(project, now=now)
        project.store(rejected_outline="\n".join(filter(None, outline_lines(tree, now=now))))
    project.nodes.filter(
        pk__in=[node.pk for node in tree.children(tree.root) if node.is_part or not node.is_done]
    ).delete()
    tree.root.store(step=Step.BRIEF)
    project.store(revision=project.revision + 1)
    return project


@user_transaction
def section_redo(*, project: Project, section: str, wish: str, now: datetime) -> Node:
    """The old text stays until the new one is written, and the rest is left as it is."""
    project, wish = _current(project), _checked_request(wish, MOST_WISH_CHARS)
    tree = Tree(project)
    part = part_get(tree, section)
    if not all(leaf.words_written for leaf in tree.leaves(part)):
        raise Conflict(_("Only a section that has been written can be redone."))
    for node in [*tree.ancestors(part), *(node for node in tree.walk(part) if node.is_part)]:
        node.store(**{"step": Step.AGGREGATE} if tree.parts(node) else {"step": Step.DRAFT, "wish": wish})
    changes = {"revision": project.revision + 1, **_fresh_allowance(project)}
    project_move(project, Status.RUNNING, event="section_reopened", now=now, **changes)
    return part


@user_transaction
def project_pause(*, project: Project, now: datetime) -> Project:
    """An answer that is on its way is paid for, so it is still kept. No further call is made."""
    project = _current(project)
    _require(project.can_pause, project)
    project_move(project, Status.WAITING, event="paused", now=now, hold=Hold.PAUSE)
    return project


@user_transaction
def project_resume(*, project: Project, now: datetime) -> Project:
    """Goes on from the same step after a pause, a failure or a cancellation. After a cap, with a new allowance."""
    project = _current(project)
    _require(project.can_resume, project)
    allowance = _fresh_allowance(project) if project.hold == Hold.CAP else {}
    project_move(project, Status.RUNNING, event="resumed", now=now, **allowance)
    return project


@user_transaction
def project_cancel(*, project: Project, now: datetime) -> Project:
    """Whatever has been written is handed over."""
    project = _current(project)
    _require(project.can_cancel, project)
    was_on_offer, was_handed_over = project.can_approve, project.hold == Hold.CAP
    project_move(project, Status.CANCELLED, event="cancelled", now=now)
    if was_on_offer:
        chat.outline_close(project, now=now)
    elif Tree(project).words_written() and not was_handed_over:
        chat.hand_over(project, now=now)
    project.store(revision=project.revision + 1)
    return project


@user_transaction
def project_delete(*, project: Project, now: datetime) -> None:
    """For good, with its tree, memory and file. Tasks that a plan became are the user's own, and stay."""
    project = _current(project)
    if project.can_approve:  # Or the outline would keep its buttons.
        project_cancel(project=project, now=now)
    chat.progress_show_deleted(project)
    event_record("project_deleted", at=now, subject_id=project.pk)
    on_user_commit(partial(manuscript_path(project).unlink, missing_ok=True))
    scope_delete(project.pk)
    project.delete()


@undo_step
def withdraw_plan(data: dict[str, Any], now: datetime) -> None:
    """The tasks go, and the plan is on offer again."""
    change_undo(change=data["change"], now=now)
    if project := Project.objects.filter(pk=data["project_id"]).first():
        changes = {"hold": Hold.APPROVAL, "approved_at_utc": None, "revision": project.revision + 1}
        project_move(project, Status.WAITING, event="withdrawn", now=now, **changes)
        chat.outline_offer(project, now=now)


def _adopt_plan(project: Project, action: Action) -> None:
    tree = Tree(project)
    table = timetable(tree, now=action.now)
    with recording() as change:
        task = plan_tasks_create(tree, table, now=action.now)
    whole = shown_occurrence(task, now=action.now)
    html = headline(
        _("📌 Plan added to your tasks:"),
        task.title,
        _("Subtasks: %(count)d") % {"count": len(tree.all_parts())},
        occurrence_text(whole) if whole else "",
        *lateness_lines(table),
    )
    data = {"change": change, "project_id": project.pk}
    receipt_issue(action, html, undo=withdraw_plan, undo_data=data, subject_id=task.pk)


def _current(project: Project) -> Project:
    """The worker may have moved it on since the caller read it."""
    return project_get(project.pk)


def _require(is_possible: bool, project: Project) -> None:
    if not is_possible:
        raise Conflict(_("That cannot be done to this project now: %(status)s.") % {"status": project.status_label})


def _fresh_allowance(project: Project) -> dict[str, int]:
    return {
        "calls_allowed": project.calls_used + settings.PROJECT_MAX_CALLS,
        "tokens_allowed": project.tokens_used + settings.PROJECT_MAX_TOKENS,
    }


def _checked_request(text: str, most_chars: int) -> str:
    if not (text := storable(text).strip()):
        raise InvalidInput(_("Say what is wanted."))
    if len(text) > most_chars:
        raise InvalidInput(_("Say what is wanted in %(count)d characters at most.") % {"count": most_chars})
    return text


@undo_step
def call_off_project(data: dict[str, Any], now: datetime) -> None:
    project_cancel(project=project_get(data["project_id"]), now=now)
