"""/calendar: the user's feed address and their subscriptions."""

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, button, command
from agent_app.transfer import feed, subscriptions
from agent_app.transfer.models import Subscription
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.text import shorten
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape


@command("calendar", gettext_lazy("Connect your calendar app"), order=75)
def calendar_command(request: Request, text: str) -> Outgoing:
    if text:
        if not current_user().is_owner:
            raise InvalidInput(_("Only Amaya's owner can subscribe you to a calendar. You can send me an .ics file."))
        url, *name = text.split(maxsplit=1)
        subscriptions.subscription_add(url=url, name="".join(name), now=request.now)
    return _overview()


@button("feed_renew")
def renew_button(request: Request) -> None:
    feed.feed_renew(now=request.now)
    request.turn_to(_overview())


@button("feed_revoke")
def revoke_button(request: Request) -> None:
    feed.feed_revoke(now=request.now)
    request.turn_to(_overview())


@button("unsubscribe", atomic=False)
def unsubscribe_button(request: Request, subscription_id: str) -> None:
    subscriptions.subscription_remove(subscription=subscriptions.subscription_get(subscription_id), now=request.now)
    request.turn_to(_overview())


def _overview() -> Outgoing:
    lines, buttons = [bold(_("Amaya in your calendar app"))], []
    if url := feed.feed_url():
        lines += [
            escape(_("Subscribe to this address. Anyone who has it can read your schedule.")),
            f"<code>{escape(url)}</code>",
        ]
        if not settings.PUBLIC_URL:
            lines.append(escape(_("Other devices can reach it only once PUBLIC_URL is set.")))
        buttons.append([Button(_("Replace the address"), "feed_renew"), Button(_("Revoke it"), "feed_revoke")])
    else:
        lines.append(escape(_("There is no address yet.")))
        buttons.append([Button(_("Make an address"), "feed_renew")])
    lines += ["", bold(_("Your calendars in Amaya"))]
    for subscription in Subscription.objects.all():
        lines.append(escape(subscriptions.subscription_status(subscription)))
        label = _("Unsubscribe from %(name)s") % {"name": shorten(subscription.name or subscription.host, 30)}
        buttons.append([Button(label, f"unsubscribe:{subscription.pk}")])
    if current_user().is_owner:
        lines.append(escape(_("To follow one, send /calendar and its iCalendar address.")))
    else:
        lines.append(escape(_("Amaya's owner can subscribe you to one.")))
    return Outgoing("\n".join(lines), buttons)
