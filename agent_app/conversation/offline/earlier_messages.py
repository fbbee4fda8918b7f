"""What the user sent before a message, and what came of it."""

from datetime import timedelta

from django.db.models import QuerySet

from agent_app.actions.receipts import receipts_undoable
from agent_app.conversation.incoming import Incoming
from agent_app.models import ConversationMessage, InboxEntry, Receipt
from amaya_site.prepared import first, prepared

_A_MOMENT = timedelta(minutes=5)


def has_just_written(incoming: Incoming) -> bool:
    """Whether the message before this one wrote something, a moment ago."""
    before = entry_before(incoming)
    since = max(incoming.sent_at - _A_MOMENT, before.received_at_utc) if before else None
    return bool(since and receipts_undoable().filter(created_at_utc__gte=since).exists())


def earlier_entries(incoming: Incoming) -> QuerySet[InboxEntry]:
    """The latest first."""
    return _entries_before(incoming.external_id)


def entry_before(incoming: Incoming) -> InboxEntry | None:
    return first(_entry_before(incoming.external_id))


@prepared
def _entry_before(external_id: str) -> QuerySet[InboxEntry]:
    return _entries_before(external_id)[:1]


def _entries_before(external_id: str) -> QuerySet[InboxEntry]:
    own = InboxEntry.objects.filter(external_id=external_id).values("pk")[:1]
    return InboxEntry.objects.filter(pk__lt=own).order_by("-pk")


def reply_given_to(entry: InboxEntry) -> str:
    replies = ConversationMessage.objects.filter(turn=entry.turn_id, role=ConversationMessage.Role.ASSISTANT)
    return reply.content if entry.turn_id and (reply := replies.last()) else ""


def receipts_before_edit(edit: Incoming) -> list[Receipt]:
    turns = earlier_entries(edit).filter(message_id=edit.message_id, turn__isnull=False).values("turn")
    return list(receipts_undoable().filter(sheet__in=turns)) if edit.is_edit and edit.message_id else []
