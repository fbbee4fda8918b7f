"""/contacts: list, invite and remove trusted contacts."""

from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions import contacts as contact_actions
from agent_app.bot.registry import Request, button, closable, command
from amaya_site.text import shorten
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.contacts.selectors import contact_get, current_contacts


@command("contacts", gettext_lazy("Who is told if you do not confirm"), order=72)
def contacts_command(request: Request, text: str) -> Outgoing | None:
    if not (words := text.split()):
        return _overview(request.now)
    email = words.pop() if "@" in words[-1][1:] else ""
    contact_actions.invite(request, name=" ".join(words) or email, email=email)
    return None


@button("contact_remove")
def remove_button(request: Request, contact_id: str) -> None:
    contact_actions.remove(request, contact_get(contact_id, request.now))
    request.redraw(closable(_overview(request.now)))


def _overview(now: datetime) -> Outgoing:
    lines, buttons = [bold(_("Trusted contacts"))], []
    for contact in current_contacts(now):
        lines.append(escape(" · ".join(filter(None, [contact.name, contact.email, contact.get_state_display()]))))
        buttons.append(
            [Button(_("Remove %(name)s") % {"name": shorten(contact.name, 30)}, f"contact_remove:{contact.pk}")]
        )
    how = _(
        "To invite someone, send /contacts and their name, and an email address if they have no Telegram. "
        "Then add “tell my sister if I haven't confirmed in half an hour” to a reminder."
    )
    return Outgoing("\n".join([*lines, "", escape(how)]), buttons)
