from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, command
from amaya_site.text import clock_text, when_text
from schedule_app.agenda import AgendaEntry, agenda
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.reminders.selectors import reminders_in_trouble
from schedule_app.states import Status
from tasks_app.models import TaskStatus

_ICONS = {"event": "📅", "due": "🏁", "reminder": "⏰"}
_MOST_ENTRIES = 100


@command("today", gettext_lazy("Today's schedule"), order=10)
def today_command(request: Request, text: str) -> Outgoing:
    today = timezone.localdate(request.now)
    entries = agenda(start=today, days=1)
    lines = [
        bold(when_text(today)),
        *(map(_line, entries[:_MOST_ENTRIES]) if entries else [escape(_("Nothing is scheduled."))]),
    ]
    if len(entries) > _MOST_ENTRIES:
        lines.append(escape(_("…and %(count)s more") % {"count": len(entries) - _MOST_ENTRIES}))
    if undelivered := reminders_in_trouble()[:_MOST_ENTRIES]:
        lines += ["", bold(_("⚠️ I could not deliver these reminders"))]
        lines += [escape(f"{when_text(item.due_at)} {item.title}") for item in undelivered]
    return Outgoing("\n".join(lines))


def _line(entry: AgendaEntry) -> str:
    when = clock_text(entry.at) if isinstance(entry.at, datetime) else _("All day")
    if isinstance(entry.at, datetime) and isinstance(entry.end_at, datetime):
        when += f"–{clock_text(entry.end_at)}"
    labels = dict(Status.choices) | dict(TaskStatus.choices)
    state = "" if entry.status in (Status.PENDING, TaskStatus.TODO) else f" · {labels.get(entry.status, entry.status)}"
    return escape(f"{_ICONS[entry.kind]} {when} {entry.title}{state}")
