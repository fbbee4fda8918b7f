"""Undo in words, and following a message that was edited after it had been acted on."""

from collections.abc import Iterable
from datetime import timedelta

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue, receipt_undo, receipts_undoable, undone_text
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.subjects import receipts_replied_to, sheet_of
from agent_app.models import ConversationMessage, InboxEntry, Receipt
from agent_app.toolkit.action import Action
from amaya_site.errors import NotFound
from amaya_site.prepared import first, prepared
from schedule_app.channels.markup import plain_text

_A_MOMENT = timedelta(minutes=5)


def undo_latest(action: Action, incoming: Incoming, *, name: str = "") -> None:
    """All that one message did: the one replied to, or the latest. With a name, the latest change that shows it."""
    undoable = receipts_undoable()
    if name:
        receipts = [one for one in undoable[:100] if name.casefold() in plain_text(one.html).casefold()][:1]
    elif incoming.reply_to_id:
        receipts = list(undoable & receipts_replied_to(incoming))
    else:
        receipts = list(undoable & sheet_of(latest)) if (latest := undoable.first()) else []
    if not receipts:
        raise NotFound(_("There is nothing to undo."))
    _take_back(action, receipts)


def has_just_written(incoming: Incoming) -> bool:
    """Whether the message before this one wrote something, a moment ago."""
    before = entry_before(incoming)
    since = max(incoming.sent_at - _A_MOMENT, before.received_at_utc) if before else None
    return bool(since and receipts_undoable().filter(created_at_utc__gte=since).exists())


def earlier_entries(incoming: Incoming) -> QuerySet[InboxEntry]:
    """The latest first."""
    own = InboxEntry.objects.filter(external_id=incoming.external_id).first()
    return InboxEntry.objects.filter(pk__lt=own.pk).order_by("-pk") if own else InboxEntry.objects.none()


def entry_before(incoming: Incoming) -> InboxEntry | None:
    return first(_entry_before(incoming.external_id))


@prepared
def _entry_before(external_id: str) -> QuerySet[InboxEntry]:
    own = InboxEntry.objects.filter(external_id=external_id).values("pk")[:1]
    return InboxEntry.objects.filter(pk__lt=own).order_by("-pk")[:1]


def reply_given_to(entry: InboxEntry) -> str:
    replies = ConversationMessage.objects.filter(turn=entry.turn_id, role=ConversationMessage.Role.ASSISTANT)
    return reply.content if entry.turn_id and (reply := replies.last()) else ""


def receipts_before_edit(edit: Incoming) -> list[Receipt]:
    turns = earlier_entries(edit).filter(message_id=edit.message_id, turn__isnull=False).values("turn")
    return list(receipts_undoable().filter(sheet__in=turns)) if edit.is_edit and edit.message_id else []


def _take_back(action: Action, receipts: Iterable[Receipt]) -> None:
    undone = []
    for receipt in receipts:
        receipt_undo(receipt=receipt, now=action.now)
        undone.append(undone_text(receipt))
    receipt_issue(action, "\n".join(undone), undo=None)
