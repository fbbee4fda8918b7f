"""The answers to "delete them all?", which a CalDAV sync asks."""

from django.utils.translation import gettext as _

from agent_app.bot.registry import Request, button
from agent_app.transfer.sync.calendars import calendar_get, deletions_answer
from schedule_app.channels.base import Outgoing


@button("sync_delete")
def delete_button(request: Request, calendar_id: str, side: str) -> None:
    deletions_answer(calendar=calendar_get(calendar_id), side=side, delete=True, now=request.now)
    request.redraw(Outgoing.plain(_("They will be deleted at the next sync, in a moment.")))


@button("sync_keep")
def keep_button(request: Request, calendar_id: str, side: str) -> None:
    deletions_answer(calendar=calendar_get(calendar_id), side=side, delete=False, now=request.now)
    request.redraw(Outgoing.plain(_("Nothing is deleted.")))
