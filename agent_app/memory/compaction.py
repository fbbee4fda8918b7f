"""Moves old turns out of the prompt and into the rolling summary, in the background."""

import logging
from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet

from agent_app.llm import gateway
from agent_app.llm.base import FunctionCall, LLMError, LLMRequest, Message
from agent_app.llm.untrusted import as_data
from agent_app.memory import recent_turns
from agent_app.memory.background_tools import BackgroundToolRunner, transcript
from agent_app.memory.rolling_summary import ENTRY_CHARS, rolling_summary_add
from agent_app.memory.search.index import index_catch_up, spoken_messages, user_spoke
from agent_app.memory.text import shorten_bytes
from agent_app.memory.working import CONVERSATION, WorkingMemory
from agent_app.models import ConversationMessage, Turn
from amaya_site.accounts.scope import current_user, user_atomic
from amaya_site.events.services import event_record
from amaya_site.text import one_line, render_text

logger = logging.getLogger(__name__)

KEPT_SHARE = 0.5  # Compacting well below the limits makes it rare, and each one spoils the provider's cache.
TRANSCRIPT_BYTES = 30_000
MOST_TURNS_A_RUN = 60


def next_due(now: datetime) -> datetime | None:
    """Only the user's own turns count, or reminders alone would spend tokens on someone who is away."""
    return now if _beyond(share=1).filter(user_spoke()).exists() else None


def compact(now: datetime) -> None:
    if next_due(now) is None:
        return
    runner = BackgroundToolRunner(["update_conversation_summary"])
    turn_ids = [*_beyond(share=KEPT_SHARE).order_by("started_at_utc").values_list("pk", flat=True)[:MOST_TURNS_A_RUN]]
    said = list(spoken_messages().filter(turn__in=turn_ids).order_by("at_utc", "pk"))
    by_user = [message for message in said if message.role == ConversationMessage.Role.USER]
    calls = _ask_for_summary(said, runner) if by_user else []
    with user_atomic():
        if runner.is_stale:
            return
        by_model = any(runner.run(call, said[-1].at_utc).ok for call in calls)
        if by_user and not by_model:
            rolling_summary_add(_digest(by_user), now=said[-1].at_utc)
        Turn.objects.filter(pk__in=turn_ids).update(in_prompt=False)
        event_record("conversation_compacted", at=now, turns=len(turn_ids), by_model=by_model)
    index_catch_up()


def _beyond(*, share: float) -> QuerySet[Turn]:
    """The turns that do not fit in this share of the limits. Age counts back from when the user last spoke."""
    spoken = recent_turns.turns_in_prompt().filter(user_spoke())
    if (last := spoken.order_by("-started_at_utc").first()) is None:
        return Turn.objects.none()
    fitting = recent_turns.recent_turns(
        since=last.started_at_utc - recent_turns.MAX_AGE * share,
        max_turns=int(recent_turns.MAX_TURNS * share),
        max_bytes=int(recent_turns.MAX_BYTES * share),
    )
    return recent_turns.turns_in_prompt().exclude(pk__in=[*fitting])


def _ask_for_summary(said: list[ConversationMessage], runner: BackgroundToolRunner) -> Sequence[FunctionCall]:
    material = [
        as_data(WorkingMemory().excerpt(CONVERSATION) or "(empty)", source="the summary so far"),
        as_data(transcript(said, max_bytes=TRANSCRIPT_BYTES), source="the turns that are leaving"),
    ]
    system = render_text("prompts/memory_compaction.txt", user=current_user(), most_chars=ENTRY_CHARS // 2)
    request = LLMRequest(system, [Message("user", "\n\n".join(material))], runner.tools, purpose="memory")
    try:
        return gateway.ask(request).message.calls
    except LLMError as error:
        logger.warning("The conversation is compacted without a model: %s", error)
        return []


def _digest(by_user: list[ConversationMessage]) -> str:
    """The opening words of each message: enough to tell the model that there is something to search for."""
    share = ENTRY_CHARS // len(by_user)
    openings = " | ".join(shorten_bytes(one_line(message.content), max(share - 6, 12)) for message in by_user)
    return shorten_bytes(f"The user said: {openings}", ENTRY_CHARS)
