"""The button that confirms "pause everything"."""

from django.utils.translation import gettext as _

from agent_app.actions import pauses
from agent_app.bot.registry import Request, button
from amaya_site.errors import Conflict
from amaya_site.times import DAY, from_timestamp
from schedule_app.channels.base import Outgoing
from tasks_app.models import Task
from tasks_app.pauses import Pause


@button("pause_all")
def confirm_pause(request: Request, asked_at: str, since: str, until: str) -> None:
    if request.now - from_timestamp(asked_at) > DAY:
        raise Conflict(_("That request is more than a day old. Please ask me again."))
    span = Pause(from_timestamp(since), from_timestamp(until) if int(until) else None)
    named = Task.objects.filter(created_at_utc__lte=from_timestamp(asked_at))  # Not a medicine that was added since.
    pauses.pause(request, pauses.routines_among(named, request.now), span)
    request.redraw(Outgoing.plain(f"{_('You confirmed:')} {_('Pause every routine')}"))
