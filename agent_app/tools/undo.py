"""The tool that undoes the latest change."""

from dataclasses import dataclass
from typing import Annotated

from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue, receipt_undo, receipts_undoable, undone_text
from agent_app.actions.settings import restore_settings
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import doc
from agent_app.toolkit.registry import tool
from amaya_site.errors import Conflict, NotFound
from schedule_app.channels.markup import plain_text


@dataclass(frozen=True)
class Undone:
    undone: str
    next_reminder: str | None = None


@tool(writes=True, rare=("subject_id",))
def undo(
    action: Action, subject_id: Annotated[str, doc("Only the latest change to this task or reminder")] = ""
) -> Undone:
    """Take back the latest change."""
    receipts = receipts_undoable()
    receipt = (receipts.filter(subject_id=subject_id) if subject_id else receipts).first()
    if receipt is None:
        raise NotFound(_("There is nothing to undo."))
    if (
        action.is_delegated
        and receipt.undo_step == restore_settings.__name__
        and "email" in receipt.undo_data["before"]
    ):
        raise Conflict("Only the user can take back a change of email address, with Undo on its receipt.")
    receipt_undo(receipt=receipt, now=action.now)
    if receipt.sheet != action.sheet:
        receipt_issue(action, undone_text(receipt), undo=None)
    return Undone(plain_text(receipt.html), receipt.after_undo or None)
