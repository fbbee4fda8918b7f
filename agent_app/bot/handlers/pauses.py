"""The buttons that confirm "pause everything", and that change a receipt's medicine mark."""

from datetime import UTC, datetime

from django.utils.translation import gettext as _

from agent_app.actions import pauses
from agent_app.actions.receipts import receipt_get
from agent_app.actions.task_receipts import amend_task_created
from agent_app.bot.registry import Request, button
from amaya_site.errors import Conflict
from amaya_site.times import DAY
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import escape
from tasks_app.models import Task
from tasks_app.pauses import Pause
from tasks_app.selectors import task_get
from tasks_app.services import recording, task_update


@button("pause_all")
def confirm_pause(request: Request, asked_at: str, since: str, until: str) -> None:
    if request.now - _instant(asked_at) > DAY:
        raise Conflict(_("That request is more than a day old. Please ask me again."))
    span = Pause(_instant(since), _instant(until) if int(until) else None)
    named = Task.objects.filter(created_at_utc__lte=_instant(asked_at))  # Not a medicine that was added since.
    pauses.pause(request, pauses.routines_among(named, request.now), span)
    request.redraw(Outgoing(escape(f"{_('You confirmed:')} {_('Pause every routine')}")))


@button("task_medicine")
def change_mark(request: Request, mark: str, receipt_id: str) -> None:
    receipt = receipt_get(receipt_id)
    with recording() as change:
        task = task_update(task=task_get(receipt.subject_id), is_medicine=mark == "1", now=request.now)
    amend_task_created(receipt, task, change, now=request.now)


def _instant(timestamp: str) -> datetime:
    return datetime.fromtimestamp(int(timestamp), UTC)
