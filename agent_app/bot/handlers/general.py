"""/help, and the Close and Undo buttons."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.receipts import receipt_get, receipt_undo, receipts_undoable, sheet_unfold
from agent_app.bot.registry import Request, all_commands, button, command
from schedule_app.channels.base import Outgoing


@command("help", gettext_lazy("What I can do"), order=99, takes_text=False)
def help_command(request: Request, text: str) -> Outgoing:
    introduction = _(
        "Tell me what you must do, by text, voice or photo: “remind me in 5 minutes to turn off the stove”. "
        "I remind you until you answer, and every change comes with a receipt and Undo."
    )
    lines = [f"/{name} – {handler.description}" for name, handler in all_commands().items()]
    return Outgoing.plain("\n".join([introduction, "", *lines]))


@button("close")
def close(request: Request) -> None:
    request.remove_message()


@button("undo")
def undo(request: Request, receipt_id: str) -> None:
    receipt_undo(receipt=receipt_get(receipt_id), now=request.now)


@button("unfold")
def unfold(request: Request, receipt_id: str) -> None:
    sheet_unfold(receipt_get(receipt_id).sheet)


@button("undo_all")
def undo_all(request: Request, receipt_id: str) -> None:
    for receipt in receipts_undoable().filter(sheet=receipt_get(receipt_id).sheet):
        receipt_undo(receipt=receipt, now=request.now)
