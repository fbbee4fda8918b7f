"""/today: the agenda of today, or of the day or week that is named."""

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, command
from agent_app.conversation.listings.days import days_listing
from agent_app.conversation.offline.showing import days_named
from amaya_site.errors import InvalidInput
from amaya_site.text import shorten
from schedule_app.channels.base import Outgoing


@command("today", gettext_lazy("Today's schedule"), order=10)
def today_command(request: Request, text: str) -> Outgoing:
    if not (days := days_named(text, request.now) if text else (timezone.localdate(request.now), 1)):
        raise InvalidInput(_("I cannot read “%(words)s” as a day. Try “/today Friday”.") % {"words": shorten(text, 40)})
    return days_listing(*days, now=request.now)
