"""Tools over the four layers of memory."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from django.conf import settings
from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue
from agent_app.memory import layers, recent_turns
from agent_app.memory.actions import editing
from agent_app.memory.facts import facts_current
from agent_app.memory.models import PERSONAL, Embedding, Fact, Highlight, Summary
from agent_app.memory.search.index import spoken_messages
from agent_app.memory.search.recall import Memory, excerpt, memory_search
from agent_app.memory.tidying import tidying_latest, tidying_undo
from agent_app.memory.working import MAX_BYTES, WorkingMemory
from agent_app.models import ConversationMessage
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day, doc
from agent_app.toolkit.registry import tool
from agent_app.tools.memory_common import MEMORY, Id, Limit, Words, days_between
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import shorten
from amaya_site.times import as_instant
from schedule_app.channels.markup import escape, plain_text

SubjectId = Annotated[Id, doc("Or the id of a turn, fact or summary")]
MESSAGE_CHARS = 500


@dataclass(frozen=True)
class Remark:
    text: str
    at: datetime
    speaker: str
    turn_id: str


@dataclass(frozen=True)
class KnownFact:
    text: str
    at: datetime
    until: datetime | None
    fact_id: str


@dataclass(frozen=True)
class Important:
    text: str
    at: datetime
    reason: str
    task_id: str


@dataclass(frozen=True)
class SummaryView:
    text: str
    at: datetime
    importance: float
    tags: list[str]
    summary_id: str


@dataclass(frozen=True)
class Memories:
    memories: list[Remark | KnownFact | Important | SummaryView]


@dataclass(frozen=True)
class Usage:
    used: int
    limit: int


@dataclass(frozen=True)
class MemoryStats:
    l1_turns: Usage
    l1_bytes: Usage
    l2_items: Usage
    l3_summaries: int
    l4_messages: int
    current_facts: int
    past_facts: int
    vectors: int
    file_bytes: dict[str, Usage]


@dataclass(frozen=True)
class TidyingUndone:
    outcome: str
    tidying: str


@tool(rare=("limit", "when", "since", "until"))  # Search finds the days that the query names.
def query_l4_memory(
    action: Action, query: Words, limit: Limit = 8, since: Day | None = None, until: Day | None = None
) -> Memories:
    """Search all past messages, facts and summaries before saying you don't know."""
    if not query.strip():
        raise InvalidInput("Give some words to search for.")
    found = memory_search(query, now=action.now, limit=limit, within=days_between(since, until), asked_in=action.turn)
    return Memories([_found(memory, query) for memory in found])


@tool(group=MEMORY)
def query_l1_memory(action: Action, limit: Limit = 10) -> Memories:
    """The latest messages, the newest first."""
    latest = spoken_messages().exclude(turn__finished_at_utc=None).order_by("-at_utc", "-pk")[:limit]
    return Memories([_remark(message, shorten(message.content, MESSAGE_CHARS)) for message in latest])


@tool(group=MEMORY)
def query_l2_memory(action: Action, limit: Limit = 20) -> Memories:
    """What is marked as important."""
    return Memories([_important(highlight) for highlight in layers.highlights()[:limit]])


@tool(group=MEMORY)
def query_l3_memory(
    action: Action,
    limit: Limit = 10,
    tag: Words = "",
    min_importance: float = 0,
    since: Day | None = None,
    until: Day | None = None,
) -> Memories:
    """Summaries of tasks and days, the newest first."""
    found = layers.summaries(within=days_between(since, until), tag=tag, least_importance=min_importance)
    return Memories([_summary(summary) for summary in found[:limit]])


@tool(writes=True, group=MEMORY)
def promote_task_to_l2(action: Action, task_id: SubjectId, reason: str = "") -> Important:
    """Mark something as important, which keeps it in your world context until it is released or summarised."""
    return _important(editing.mark_important(action, task_id, reason=reason))


@tool(writes=True, group=MEMORY)
def release_from_l2(action: Action, task_id: SubjectId) -> Important:
    """Stop treating something as important."""
    return _important(editing.unmark_important(action, task_id))


@tool(writes=True, group=MEMORY)
def create_task_summary(
    action: Action,
    summary: str,
    task_id: SubjectId = "",
    importance: Annotated[float, doc("0 to 1", ge=0, le=1)] = 0.5,
    tags: list[str] | None = None,
    day: Annotated[Day | None, doc("The day it is about")] = None,
) -> SummaryView:
    """Store a dated summary (L3) of a task, a topic or a day."""
    at = as_instant(day) if day else action.now
    stored = editing.keep_summary(
        action, text=summary, at=at, importance=importance, tags=tags or [], subject_id=task_id
    )
    return _summary(stored)


@tool(group=MEMORY)
def get_memory_stats(action: Action) -> MemoryStats:
    """How full each layer and file of memory is."""
    current = facts_current(action.now).count()
    return MemoryStats(
        l1_turns=Usage(recent_turns.turns_in_prompt().count(), recent_turns.MAX_TURNS),
        l1_bytes=Usage(
            sum(map(recent_turns.size_in_bytes, recent_turns.recent_history(action.now))), recent_turns.MAX_BYTES
        ),
        l2_items=Usage(Highlight.objects.count(), layers.MOST_HIGHLIGHTS),
        l3_summaries=Summary.objects.count(),
        l4_messages=spoken_messages().count(),
        current_facts=current,
        past_facts=Fact.objects.filter(scope=PERSONAL).count() - current,
        vectors=Embedding.objects.filter(scope=PERSONAL, model=settings.EMBEDDING_MODEL).count(),
        file_bytes={name: Usage(len(WorkingMemory().load(name).encode()), most) for name, most in MAX_BYTES.items()},
    )


@tool(writes=True, group=MEMORY)
def undo_tidying(action: Action) -> TidyingUndone:
    """Take back the latest nightly tidying of memory."""
    if (tidying := tidying_latest()) is None:
        raise NotFound(_("There is nothing to undo."))
    outcome = tidying_undo(tidying=tidying, now=action.now)
    receipt_issue(action, f"{escape(outcome)}\n<s>{tidying.html}</s>", undo=None)
    return TidyingUndone(outcome, plain_text(tidying.html))


def _found(memory: Memory, query: str) -> Remark | KnownFact | SummaryView:
    match memory.source:
        case Fact() as fact:
            return KnownFact(fact.text, fact.valid_from_utc, fact.valid_until_utc, fact.pk)
        case Summary() as summary:
            return _summary(summary)
        case ConversationMessage() as message:
            return _remark(message, excerpt(message.content, query))
    raise AssertionError("Only a project's scope holds notes.")


def _remark(message: ConversationMessage, text: str) -> Remark:
    return Remark(text, message.at_utc, message.speaker or message.role, message.turn_id)


def _important(highlight: Highlight) -> Important:
    return Important(highlight.text, highlight.at_utc, highlight.reason, highlight.subject_id)


def _summary(summary: Summary) -> SummaryView:
    return SummaryView(summary.text, summary.at_utc, summary.importance, summary.tags, summary.pk)
