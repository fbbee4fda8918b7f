"""A day's agenda, and what is overdue."""

from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.text import clock_text, when_text
from amaya_site.times import instant
from schedule_app.agenda import STATUS_LABELS, AgendaEntry, agenda_of_days
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.planning.messages import at_most
from schedule_app.reminders.selectors import reminders_in_trouble
from schedule_app.states import Status
from tasks_app.models import TaskStatus
from tasks_app.outcomes import overdue_occurrences
from tasks_app.selectors import by_urgency, overdue_tasks

_ICONS = {"event": "📅", "due": "🏁", "reminder": "⏰"}
_MOST_ENTRIES = 100
_MOST_OVERDUE = 10


def days_listing(first: date, count: int, *, now: datetime) -> Outgoing:
    return Outgoing("\n\n".join("\n".join(_day_lines(first + timedelta(days=n), now)) for n in range(count)))


def _day_lines(day: date, now: datetime) -> list[str]:
    entries = agenda_of_days(start=day, days=1, answered_too=True, most_repeats=_MOST_ENTRIES * 2).entries
    listed = at_most([_line(entry) for entry in entries], _MOST_ENTRIES) or [escape(_("Nothing is scheduled."))]
    lines = [bold(when_text(day)), *listed]
    if day != timezone.localdate(now):
        return lines
    if overdue := _overdue_lines(now):
        lines += ["", bold(_("Overdue")), *overdue]
    if undelivered := reminders_in_trouble()[:_MOST_ENTRIES]:
        lines += ["", bold(_("⚠️ I could not deliver these reminders"))]
        lines += [escape(f"{when_text(item.due_at)} {item.title}") for item in undelivered]
    return lines


def _line(entry: AgendaEntry) -> str:
    when = clock_text(entry.at) if isinstance(entry.at, datetime) else _("All day")
    if isinstance(entry.at, datetime) and isinstance(entry.end_at, datetime):
        when += f"–{clock_text(entry.end_at)}"
    state = "" if entry.status in (Status.PENDING, TaskStatus.TODO) else f" · {STATUS_LABELS[entry.status]}"
    return escape(f"{_ICONS[entry.kind]} {when} {entry.title}{state}")


def _overdue_lines(now: datetime) -> list[str]:
    """What is left from earlier days. Today's own deadlines are listed above."""
    tasks = list(by_urgency(overdue_tasks(now=now))[:_MOST_OVERDUE])
    today = instant(timezone.localdate(now))
    lines = []
    for owed in overdue_occurrences(tasks, now=now).values():
        if earlier := [one for one in owed if one.over_at_utc < today]:
            oldest, more = earlier[0], f" (+{len(earlier) - 1})" if len(earlier) > 1 else ""
            lines.append(escape(f"{_ICONS['due']} {when_text(oldest.due or oldest.at)} {oldest.title}{more}"))
    return lines
