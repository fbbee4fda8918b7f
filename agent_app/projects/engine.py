"""Takes one step of one project. The tree is the only record of progress, so a crash loses no finished step."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.llm.base import ContextOverflowError, LLMError, TokenLimitError
from agent_app.llm.usage import tokens_today
from agent_app.projects import chat
from agent_app.projects.model_calls import AllowanceSpent, Assignment, Interrupted, UnusableAnswer
from agent_app.projects.models import Hold, Node, NodeKind, Project, Status, Step
from agent_app.projects.outcomes import outcome_store
from agent_app.projects.selectors import projects_in_line
from agent_app.projects.steps import STEPS
from agent_app.projects.transitions import project_move
from agent_app.projects.tree import Tree
from amaya_site.accounts.scope import acting_as, user_atomic
from amaya_site.text import shorten
from amaya_site.times import instant

logger = logging.getLogger(__name__)

FIRST_WAIT, LONGEST_WAIT = timedelta(seconds=30), timedelta(minutes=30)
MOST_SETBACKS = 30  # About twelve hours of waiting, after which the user decides.
SHARE_OF_DAILY_TOKENS = 0.8  # The rest is kept for talking to Amaya.


def take_step(now: datetime) -> None:
    with acting_as("project"):
        with user_atomic():
            project = projects_in_line().filter(next_step_at_utc__lte=now).first()
            work = project and _next_work(project, now)
        if work:
            _carry_out(work)


def _next_work(project: Project, now: datetime) -> Assignment | None:
    """If there is none, the project comes to rest: with its outline on offer, or finished."""
    tree = Tree(project)
    node = tree.next_node()
    if not project.approved_at_utc and (node is None or _is_past_the_outline(tree, node)):
        project_move(project, Status.WAITING, event="outlined", now=now, hold=Hold.APPROVAL)
        chat.outline_offer(project, now=now)
    elif node is None:
        project_move(project, Status.DONE, event="finished", now=now)
        chat.hand_over(project, now=now)
    else:
        chat.progress_show(tree)
        return Assignment(tree, node, now)
    return None


def _is_past_the_outline(tree: Tree, node: Node) -> bool:
    return node.kind == NodeKind.WRITE and (node is not tree.root or node.step == Step.DRAFT)


def _carry_out(work: Assignment) -> None:
    try:
        _leave_tokens_for_chat(work.now)
        outcome = STEPS[work.node.step](work)
        with _unless_overtaken(work) as project:
            if project:
                outcome_store(work.tree, work.node, outcome, now=timezone.now())
                _go_on(project)
    except Interrupted:
        return
    except DatabaseError:
        raise
    except Exception as error:
        with _unless_overtaken(work) as project:
            if project and project.status == Status.RUNNING:
                _meet(error, project, work.node, timezone.now())


@contextmanager
def _unless_overtaken(work: Assignment) -> Iterator[Project | None]:
    """A transaction, with the project as it is now, or None if the user has changed or deleted it during the step."""
    with user_atomic():
        yield Project.objects.filter(pk=work.project.pk, revision=work.project.revision).first()


def _go_on(project: Project) -> None:
    if project.status == Status.RUNNING:
        project.store(next_step_at_utc=timezone.now(), setbacks=0, reason="")


def _leave_tokens_for_chat(now: datetime) -> None:
    if settings.DAILY_TOKEN_LIMIT and tokens_today(now=now) >= settings.DAILY_TOKEN_LIMIT * SHARE_OF_DAILY_TOKENS:
        raise TokenLimitError


def _meet(error: Exception, project: Project, node: Node, now: datetime) -> None:
    """What may pass is waited out. The rest stops the project at this step, from which the user can have it go on."""
    where = {"step": node.get_step_display(), "title": shorten(node.title, 60)}
    match error:
        case AllowanceSpent():
            spent = {"calls": project.calls_used, "tokens": project.tokens_used}
            reason = _("It has used %(calls)d model calls and %(tokens)d tokens. Shall I go on?") % spent
            _stop(project, Status.WAITING, reason, now, hold=Hold.CAP)
        case TokenLimitError():
            tomorrow = instant(timezone.localdate(now) + timedelta(days=1))
            _put_off(project, tomorrow, _("It has used its share of today's tokens, and goes on tomorrow."))
        case ContextOverflowError():
            _stop(
                project,
                Status.FAILED,
                _("The model cannot read a request this long (%(step)s: %(title)s).") % where,
                now,
            )
        case LLMError():
            _wait_for_the_model(project, now)
        case UnusableAnswer():
            reason = _("The model twice gave an answer that I cannot use (%(step)s: %(title)s): %(problem)s")
            _stop(project, Status.FAILED, reason % (where | {"problem": shorten(str(error), 200)}), now)
        case _:
            logger.error("Project %s failed at step %s", project.pk, node.step, exc_info=error)
            _stop(project, Status.FAILED, _("Something went wrong on my side (%(step)s: %(title)s).") % where, now)


def _wait_for_the_model(project: Project, now: datetime) -> None:
    if project.setbacks >= MOST_SETBACKS:
        _stop(project, Status.WAITING, _("The model has been out of reach for hours."), now, hold=Hold.PAUSE)
        return
    wait = min(FIRST_WAIT * 2**project.setbacks, LONGEST_WAIT)
    project.store(setbacks=project.setbacks + 1)
    _put_off(project, now + wait, _("The model is out of reach. I will keep trying."))


def _put_off(project: Project, until: datetime, reason: str) -> None:
    project.store(next_step_at_utc=until, reason=reason)
    chat.progress_show(Tree(project))


def _stop(project: Project, status: Status, reason: str, now: datetime, *, hold: str = "") -> None:
    project_move(
        project, status, event="failed" if status == Status.FAILED else "held", now=now, hold=hold, reason=reason
    )
    chat.hand_over(project, now=now)
