"""Stores a turn step by step, so that it can go on after a crash and be stopped at any point."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from agent_app.conversation.cancellation import Stopped
from agent_app.llm.base import FunctionCall, Message
from agent_app.llm.untrusted import defused
from agent_app.memory.recent_turns import as_message
from agent_app.models import ConversationMessage, InboxEntry, Receipt, Turn
from agent_app.toolkit.groups import groups_unload
from agent_app.toolkit.runner import ToolResult
from amaya_site.accounts.scope import user_transaction
from amaya_site.events.services import event_record
from amaya_site.prepared import prepared
from amaya_site.text import storable
from schedule_app.channels.markup import plain_text


def unstopped(turn: Turn) -> QuerySet[Turn]:
    return _if_unfinished(turn.pk)


def _if_unfinished(turn_id: str) -> QuerySet[Turn]:
    return Turn.objects.filter(pk=turn_id, finished_at_utc=None)


@prepared
def _unfinished_ids(turn_id: str) -> QuerySet[Turn, str]:
    return _if_unfinished(turn_id).values_list("pk", flat=True)


def has_receipts(turn: Turn) -> bool:
    return bool(_receipt_ids(turn.pk))


@prepared
def _receipt_ids(sheet: str) -> QuerySet[Receipt, str]:
    return Receipt.objects.filter(sheet=sheet).values_list("pk", flat=True)


@prepared
def turn_messages(turn_id: str) -> QuerySet[ConversationMessage]:
    return ConversationMessage.objects.filter(turn=turn_id)


def receipts_text(sheet: str) -> str:
    """What the user was shown, for the history of a write that the model put no words to."""
    shown = Receipt.objects.filter(sheet=sheet).order_by("pk").values_list("html", flat=True)
    return defused("\n".join(map(plain_text, shown)))


def unanswered(steps: Sequence[Message]) -> list[FunctionCall]:
    """The calls of the model's latest message that have no result yet."""
    answered: set[str] = set()
    for step in reversed(steps):
        if step.role != "tool":
            return [call for call in step.calls if call.id not in answered]
        answered.add(step.call_id)
    return []


def entries_assign(entries: Sequence[InboxEntry], turn: Turn) -> None:
    """Raises `Stopped` if /stop or an edit has ended one. Any that are left then make the next batch."""
    waiting = _still_waiting([entry.external_id for entry in entries])
    if len(waiting) < len(entries):
        raise Stopped
    for entry in waiting:
        entry.store(turn=turn)


@prepared
def _still_waiting(external_ids: list[str]) -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(external_id__in=external_ids, handled_at_utc=None).only("pk")


@user_transaction
def message_store(turn: Turn, message: Message) -> Message:
    """Raises `Stopped` if the turn is over."""
    if not _unfinished_ids(turn.pk):
        raise Stopped
    ConversationMessage.objects.create(
        turn=turn,
        role=message.role,
        content=storable(message.content),
        calls=[asdict(call) for call in message.calls],
        call_id=message.call_id,
        reasoning=storable(message.reasoning),
        replay=message.replay,
        at_utc=timezone.now(),
    )
    return message


@user_transaction
def turn_finish(turn: Turn, answer: Message, *, now: datetime) -> None:
    message_store(turn, answer)
    turn.store(finished_at_utc=now)
    for entry in _entries_of(turn.pk):
        entry.store(handled_at_utc=now)


@prepared
def _entries_of(turn_id: str) -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(turn=turn_id).only("pk")


@user_transaction
def entries_abandon(entries: QuerySet[InboxEntry], *, reason: str, now: datetime) -> int:
    """Ends the work on those that still wait, leaving a history that is whole. Returns how many there were."""
    waiting = entries.filter(handled_at_utc=None)
    count = waiting.count()
    for turn in Turn.objects.filter(pk__in=waiting.values("turn"), finished_at_utc=None):
        for call in unanswered([as_message(row) for row in turn_messages(turn.pk)]):
            message_store(turn, Message("tool", ToolResult(ok=False, error=reason).to_json(), call_id=call.id))
        turn_finish(turn, Message("assistant", f"({reason})"), now=now)
    waiting.update(handled_at_utc=now)
    return count


@user_transaction
def conversation_restart(*, now: datetime) -> None:
    """The messages are kept, and can be searched. They only leave the prompt."""
    Turn.objects.filter(in_prompt=True).update(in_prompt=False)
    groups_unload()
    event_record("conversation_restarted", at=now)
