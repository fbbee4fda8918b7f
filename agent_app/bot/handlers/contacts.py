"""/contacts: list, invite and remove trusted contacts."""

import re
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions import contacts as contact_actions
from agent_app.actions import tasks
from agent_app.bot.registry import Request, button, command
from amaya_site.text import shorten
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.contacts.selectors import contact_get, current_contacts, watched_tasks
from tasks_app.selectors import task_get

_NOT_A_NAME = re.compile(r"(remove|delete|stop|list|off|help)\b|删除|移除|取消|列表", re.IGNORECASE)
_MOST_TASKS = 20


@command("contacts", gettext_lazy("Who is told if you do not confirm"), order=72)
def contacts_command(request: Request, text: str) -> Outgoing | None:
    if not (words := text.split()) or _NOT_A_NAME.match(words[0]):
        return _overview(request.now)
    email = words.pop() if "@" in words[-1][1:] else ""
    contact_actions.invite(request, name=" ".join(words) or email, email=email)
    return None


@button("contact_remove")
def remove_button(request: Request, contact_id: str) -> None:
    contact_actions.remove(request, contact_get(contact_id, request.now))
    request.turn_to(_overview(request.now))


@button("contact_unwatch")
def stop_telling_button(request: Request, task_id: str) -> None:
    tasks.update(request, task_get(task_id), {"tell_contacts_after_minutes": None})
    request.turn_to(_overview(request.now))


def _overview(now: datetime) -> Outgoing:
    lines, buttons = [bold(_("Trusted contacts"))], []
    for contact in current_contacts(now):
        lines.append(escape(" · ".join(filter(None, [contact.name, contact.email, contact.get_state_display()]))))
        buttons.append(
            [Button(_("Remove %(name)s") % {"name": shorten(contact.name, 30)}, f"contact_remove:{contact.pk}")]
        )
    if watched := list(watched_tasks()[:_MOST_TASKS]):
        lines += ["", bold(_("They are told if you do not confirm"))]
    for task in watched:
        facts = {"title": shorten(task.title, 30), "minutes": task.tell_contacts_after_minutes}
        lines.append(escape(_("%(title)s, within %(minutes)d min") % facts))
        buttons.append([Button(_("Tell nobody of: %(title)s") % facts, f"contact_unwatch:{task.pk}")])
    how = _(
        "To invite someone, send /contacts and their name, and an email address if they have no Telegram. "
        "Then add “tell my sister if I haven't confirmed in half an hour” to a reminder."
    )
    return Outgoing("\n".join([*lines, "", escape(how)]), buttons)
