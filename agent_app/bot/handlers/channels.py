"""/push and /test."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.settings import settings_apply
from agent_app.bot.registry import Request, command
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from schedule_app.channels.base import Outgoing
from schedule_app.channels.sender import all_senders
from schedule_app.reminders import channel_checks


@command("test", gettext_lazy("Try every way of reaching you"), order=92, takes_text=False)
def trial_command(request: Request, text: str) -> None:
    channel_checks.trial_start(now=request.now)


@command("push", gettext_lazy("Set up push that rings on your phone"), order=91)
def push_command(request: Request, text: str) -> Outgoing | None:
    name, address = [*text.split(maxsplit=1), "", ""][:2]
    if name.lower() == "off":
        settings_apply(request, {"push": False})
        return Outgoing.plain(_("➖ Push is off. Send /push to turn it on."))
    if name.lower() not in ("", "on"):
        _set_address(request, name.lower(), address.strip())
        if address.strip() == "-":
            return Outgoing.plain(_("Saved."))
    if current_user().push:
        return channel_checks.push_setup()
    settings_apply(request, {"push": True})  # The setup message follows from that.
    return None


def _set_address(request: Request, name: str, address: str) -> None:
    senders = {key: one for key, one in all_senders().items() if one.address_label and one.is_installed()}
    if name not in senders or not address:
        forms = ["/push", "/push off", *(f"/push {key} <{one.address_label}>" for key, one in senders.items())]
        raise InvalidInput("\n".join([_("Send one of these:"), *forms]))
    address = "" if address == "-" else address
    channel_checks.address_set(senders[name], address, by_owner=current_user().is_owner, now=request.now)
