"""Every write gets a receipt with Undo. Code writes it from the stored row, so it cannot claim what did not happen."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.discovery import discover
from amaya_site.errors import Conflict, NotFound
from amaya_site.events.services import event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import prepared
from amaya_site.text import with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import escape
from schedule_app.models import Channel

# Takes the receipt's `undo_data` and the time. Raises `Conflict` rather than overwrite a later change.
# It may return a line for the receipt, on how things now stand.
UndoStep = Callable[[dict[str, Any], datetime], str | None]

COMMAND_SHEET = "command:"
QUIET_SHEET = "quiet:"  # Its message arrives without a sound.
RECEIPT_SHOWN = "receipt_shown"  # A job that follows what the user changes lists this in its `woken_by`.
_MOST_BUTTON_ROWS = 20
_MOST_OPEN_ROWS = 2  # The buttons of more receipts than this are folded away.
_undo_steps: dict[str, UndoStep] = {}


def undo_step(function: UndoStep) -> UndoStep:
    """Receipts store the function's name, so it must keep that name."""
    _undo_steps[function.__name__] = function
    return function


@user_transaction
def receipt_issue(
    action: Action,
    html: str,
    *,
    undo: UndoStep | None,
    undo_data: dict[str, Any] | None = None,
    subject_id: str = "",
    buttons: Sequence[Button] = (),
) -> Receipt:
    """Call it in the write's own transaction. Each button's handler gets the receipt's id as its last argument."""
    if action.client:
        html += f"\n{escape(client_line(action.client))}"
    receipt = Receipt.objects.create(
        sheet=action.sheet,
        subject_id=subject_id,
        html=html,
        buttons=[[button.label, button.data] for button in buttons],
        undo_step=undo.__name__ if undo else "",
        undo_data=undo_data or {},
        created_at_utc=action.now,
    )
    _show(receipt.sheet)
    return receipt


@user_transaction
def receipt_rewrite(receipt: Receipt, html: str, *, buttons: Sequence[Button] = ()) -> None:
    receipt.store(html=html, buttons=[[button.label, button.data] for button in buttons])
    _show(receipt.sheet)


@user_transaction
def receipt_undo(*, receipt: Receipt, now: datetime) -> None:
    receipt.refresh_from_db()
    if receipt.undone_at_utc:
        raise Conflict(_("That has already been undone."))
    if not receipt.undo_step:
        raise Conflict(_("That cannot be undone."))
    discover("actions")
    afterwards = _undo_steps[receipt.undo_step](receipt.undo_data, now)
    receipt.store(undone_at_utc=now, after_undo=afterwards or "")
    event_record("undone", at=now, subject_id=receipt.subject_id, step=receipt.undo_step)
    _show(receipt.sheet)


@user_transaction
def sheet_head(sheet: str, reply: Outgoing) -> bool:
    """Puts `reply` above the sheet's receipts, in their message. False if there is no such message to put it in."""
    receipts = _receipts_on(sheet)
    if not receipts or outbox.reply_channel() == Channel.TERMINAL:  # What a terminal has printed stays as it is.
        return False
    receipts[0].store(reply=reply.to_json())
    _show(sheet)
    return True


def sheet_unfold(sheet: str) -> None:
    _show(sheet, unfolded=True)


def receipt_get(receipt_id: str) -> Receipt:
    if receipt := Receipt.objects.filter(pk=receipt_id).first():
        return receipt
    raise NotFound(_("That receipt is no longer kept."))


def receipts_undoable() -> QuerySet[Receipt]:
    """The newest first."""
    return Receipt.objects.filter(undone_at_utc=None).exclude(undo_step="").order_by("-created_at_utc", "-pk")


def client_line(client: str) -> str:
    return _("🔌 From “%(name)s”") % {"name": client}


def signed(action: Action, message: Outgoing) -> Outgoing:
    """What another program has Amaya send is silent and names the program, as its receipts do."""
    if not action.client:
        return message
    return replace(message, html=f"{message.html}\n{escape(client_line(action.client))}", silent=True)


def changed_since(title: str) -> Conflict:
    """Undo's refusal, where it would overwrite a later change."""
    return Conflict(_("“%(title)s” has changed since then, so I left it as it is.") % {"title": title})


def close_button() -> Button:
    return Button(_("Close"), "close")


def undone_text(receipt: Receipt) -> str:
    """One sentence, or "Reminder set" on a line of its own would read as news."""
    text = _("↩️ Taken back: %(receipt)s") % {"receipt": f"<s>{receipt.html}</s>"}
    return f"{text}\n{escape(receipt.after_undo)}" if receipt.after_undo else text


@prepared
def _receipts_on(sheet: str) -> QuerySet[Receipt]:
    return Receipt.objects.filter(sheet=sheet).order_by("created_at_utc", "pk")


def _show(sheet: str, *, unfolded: bool = False) -> None:
    if not sheet:
        return
    receipts = _receipts_on(sheet)
    texts, rows = [], []
    for position, receipt in enumerate(receipts, 1):
        number = f"{position}. " if len(receipts) > 1 else ""
        html = undone_text(receipt) if receipt.undone_at_utc else receipt.html
        texts.append(number + with_near_days(html, first_shown=receipts[0].created_at_utc))
        if row := _buttons(receipt, number):
            rows.append(row)
    if len(rows) > _MOST_OPEN_ROWS:
        can_undo = any(receipt.undo_step and not receipt.undone_at_utc for receipt in receipts)
        undo_all = [Button(_("↩️ Undo all"), f"undo_all:{receipts[0].pk}")] * can_undo
        unfold = Button(_("One by one…"), f"unfold:{receipts[0].pk}")
        rows = [*rows[:_MOST_BUTTON_ROWS], undo_all] if unfolded else [[*undo_all, unfold]]
    if receipts[0].reply:
        reply = Outgoing.from_json(receipts[0].reply)
        texts, rows = [reply.html, *texts], [*map(list, reply.buttons), *rows]
    if sheet.startswith(COMMAND_SHEET):
        rows.append([close_button()])
    message = Outgoing("\n\n".join(texts), list(filter(None, rows)), silent=sheet.startswith(QUIET_SHEET))
    outbox.post(message, key=f"receipts:{sheet}")
    wake(RECEIPT_SHOWN)


def _buttons(receipt: Receipt, number: str) -> list[Button]:
    if receipt.undone_at_utc:
        return []
    choices = [[_("↩️ Undo"), "undo"], *receipt.buttons] if receipt.undo_step else receipt.buttons
    return [Button(number + label, f"{data}:{receipt.pk}") for label, data in choices]
