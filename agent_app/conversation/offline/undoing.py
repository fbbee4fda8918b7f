"""Undo in words."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue, receipt_undo, receipts_undoable, undone_text
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.subjects import receipts_replied_to, sheet_of
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.errors import NotFound
from schedule_app.channels.markup import plain_text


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


def _take_back(action: Action, receipts: Iterable[Receipt]) -> None:
    undone = []
    for receipt in receipts:
        receipt_undo(receipt=receipt, now=action.now)
        undone.append(undone_text(receipt))
    receipt_issue(action, "\n".join(undone), undo=None)
