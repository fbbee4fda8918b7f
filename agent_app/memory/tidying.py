"""The nightly job in which the smart model merges duplicates, retires what is stale and sums up the day."""

import logging
from datetime import datetime, time, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.llm import gateway
from agent_app.llm.base import FunctionCall, LLMError, LLMRequest, Message
from agent_app.llm.untrusted import as_data
from agent_app.memory.actions.changes import change_revert_unchanged
from agent_app.memory.background_tools import BackgroundToolRunner, transcript
from agent_app.memory.facts import facts_current, facts_in_conflict
from agent_app.memory.layers import highlights
from agent_app.memory.models import Fact, Highlight, Tidying
from agent_app.memory.search.index import index_catch_up, spoken_messages
from agent_app.memory.text import lines_within
from agent_app.memory.working import CONTEXT, PLAN, WorkingMemory
from agent_app.models import ConversationMessage
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.errors import Conflict
from amaya_site.events.services import bookmark_get, bookmark_set, event_record
from amaya_site.logs import preview
from amaya_site.text import render_text
from amaya_site.times import instant

logger = logging.getLogger(__name__)

RUNS_AT = time(3, 30)
LOOKS_BACK = timedelta(days=7)
KEPT_FOR = timedelta(days=30)
TOOLS = (
    "merge_facts",
    "retire_fact",
    "release_from_l2",
    "update_memory_plan",
    "update_memory_context",
    "create_task_summary",
)
MOST_ROUNDS = 3
MOST_CALLS = 25
# Nobody is there to confirm, so a night may change only this share of the facts, or a few if that is more.
SHARE_OF_FACTS = 0.2
A_FEW_FACTS = 8
FACT_BYTES = 16_000
TRANSCRIPT_BYTES = 24_000
MOST_NEW_FACTS = 30
_TRIED, _FINISHED = "tidying_tried", "tidying_finished"


def next_due(now: datetime) -> datetime | None:
    """The night after the user next speaks, so that an idle user costs nothing."""
    if not gateway.model_is_configured():
        return None
    spoken = _said_since(_TRIED, now).filter(role=ConversationMessage.Role.USER)
    if (first := spoken.values_list("at_utc", flat=True).first()) is None:
        return None
    nights = (instant(datetime.combine(timezone.localdate(first) + timedelta(days), RUNS_AT)) for days in (0, 1))
    return next(night for night in nights if night > first)


def tidy(now: datetime) -> None:
    """One attempt a night. What a failed one leaves is taken up by the next."""
    if (due := next_due(now)) is None or due > now:
        return
    bookmark_set(_TRIED, at=now)
    try:
        if settings.TIDYING_DRY_RUN:
            proposal = gateway.ask(_request([_material(now)], BackgroundToolRunner([]))).message.content
            logger.info("Tidying (dry run) for user %s would: %s", current_user().pk, preview(proposal, 2000))
        else:
            _converse(now)
    except LLMError as error:
        logger.warning("Tidying for user %s waits for another night: %s", current_user().pk, error)


def tidying_latest() -> Tidying | None:
    """The latest that can be undone."""
    return Tidying.objects.filter(undone_at_utc=None).exclude(html="").order_by("-at_utc").first()


@user_transaction
def tidying_undo(*, tidying: Tidying, now: datetime) -> str:
    """Returns what to tell the user. One note rewritten since must not keep a wrongly merged fact from coming back."""
    tidying.refresh_from_db()
    if tidying.undone_at_utc:
        raise Conflict(_("That has already been undone."))
    if not tidying.change:
        raise Conflict(_("That cannot be undone."))
    is_whole = change_revert_unchanged(tidying.change)
    tidying.store(undone_at_utc=now)
    event_record("tidying_undone", at=now, subject_id=tidying.pk)
    return _("↩️ Taken back") if is_whole else _("↩️ Taken back, except for what has changed since")


def _converse(now: datetime) -> None:
    most_facts = max(int(facts_current(now).count() * SHARE_OF_FACTS), A_FEW_FACTS)
    runner, tidying = BackgroundToolRunner(TOOLS, most_facts), Tidying(at_utc=now)
    messages, calls_left = [_material(now)], MOST_CALLS
    for _round in range(MOST_ROUNDS):
        answer = gateway.ask(_request(messages, runner)).message
        calls = answer.calls[:calls_left]
        results = [_run(call, runner, tidying) for call in calls]
        calls_left -= len(calls)
        if not calls or not calls_left or runner.is_stale:
            break
        messages += [answer, *results]
    bookmark_set(_FINISHED, at=now)
    event_record("memory_tidied", at=now, subject_id=tidying.pk, changes=len(runner.lines))
    Tidying.objects.filter(at_utc__lt=now - KEPT_FOR).delete()
    index_catch_up()


@user_transaction
def _run(call: FunctionCall, runner: BackgroundToolRunner, tidying: Tidying) -> Message:
    """Each change is stored with the means to undo it, however the night ends."""
    if runner.is_stale:
        return Message("tool", "Not run.", call_id=call.id)
    result = runner.run(call, tidying.at_utc)
    if runner.change:
        tidying.html, tidying.change = "\n".join(runner.lines), runner.change
        tidying.save()
    return Message("tool", result.to_json(), call_id=call.id)


def _request(messages: list[Message], runner: BackgroundToolRunner) -> LLMRequest:
    system = render_text("prompts/memory_tidying.txt", user=current_user(), dry_run=settings.TIDYING_DRY_RUN)
    return LLMRequest(system, messages, runner.tools, smart=True, purpose="tidying")


def _said_since(bookmark: str, now: datetime) -> QuerySet[ConversationMessage]:
    """An imported message names its speaker, and is no sign that the user was here."""
    since = max(filter(None, [bookmark_get(bookmark), now - LOOKS_BACK]))
    return spoken_messages().filter(at_utc__gt=since, speaker="").order_by("at_utc")


def _material(now: datetime) -> Message:
    parts = {
        "facts": "\n".join(lines_within(map(_fact_line, _facts_to_review(now)), FACT_BYTES)),
        "L2": "\n".join(map(_highlight_line, highlights())),
        PLAN: WorkingMemory().excerpt(PLAN),
        CONTEXT: WorkingMemory().excerpt(CONTEXT),
        "conversation": transcript(_said_since(_FINISHED, now), max_bytes=TRANSCRIPT_BYTES),
    }
    fenced = [as_data(text, source=name) for name, text in parts.items() if text]
    return Message("user", "\n\n".join([f"Now: {timezone.localtime(now):%Y-%m-%d %A %H:%M}", *fenced]))


def _facts_to_review(now: datetime) -> list[Fact]:
    """Recent facts beside their look-alikes, then the rest, from a point that moves so that each has its night."""
    facts = list(facts_current(now))
    recent = [fact for fact in facts[:MOST_NEW_FACTS] if fact.created_at_utc > now - LOOKS_BACK]
    first = [one for fact in recent for one in (fact, *facts_in_conflict(fact, now=now))]
    start = now.toordinal() * 97 % max(len(facts), 1)
    return list(dict.fromkeys([*first, *facts[start:], *facts[:start]]))


def _highlight_line(highlight: Highlight) -> str:
    day = timezone.localdate(highlight.at_utc)
    return f"task_id={highlight.subject_id} {day} {highlight.text} ({highlight.reason})"


def _fact_line(fact: Fact) -> str:
    return f"fact_id={fact.pk} since {timezone.localdate(fact.valid_from_utc)}: {fact.text}"
