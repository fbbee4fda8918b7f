"""What a plan and an agenda look like in a chat. A line is Telegram's HTML, and a text is plain."""

from collections.abc import Sequence
from datetime import datetime

from django.utils.translation import gettext as _

from amaya_site.text import clock_text, shorten, when_text
from schedule_app.agenda import AgendaEntry
from schedule_app.channels.markup import bold, escape, italic
from schedule_app.planning.backlog import ASSUMED_MINUTES
from schedule_app.planning.busy import event_span
from schedule_app.planning.proposals import HORIZON, Plan, Risk
from schedule_app.planning.selectors import Block
from schedule_app.planning.spans import Span
from tasks_app.models import TaskKind
from tasks_app.occurrences import Occurrence

TITLE_CHARS = 60
MOST_LINES = 30
MOST_NAMED = 5

_ICONS = {TaskKind.EVENT.value: "📅", TaskKind.DUE.value: "🏁", TaskKind.REMINDER.value: "⏰"}
_BLOCK_ICON = "▫️"


def proposal_lines(plan: Plan) -> list[str]:
    lines = timeline_lines(plan.blocks, plan.events)
    if not plan.blocks:
        reason = (
            _("No task fits into the planning hours that are left.") if plan.postponed else _("No task needs planning.")
        )
        lines.append(escape(reason))
    if any(not block.task.estimated_duration_minutes for block in plan.blocks):
        lines.append(italic(_("A task with no estimate gets %(minutes)s minutes.") % {"minutes": ASSUMED_MINUTES}))
    later = [escape(f"• {when_text(one.starts)} {short(one.title)}") for one in plan.postponed]
    return [*lines, *section(_("On later days"), later), *risk_section(plan.risks)]


def timeline_lines(blocks: Sequence[Block], events: Sequence[Occurrence] = ()) -> list[str]:
    rows = [(event_span(event), _ICONS[TaskKind.EVENT], short(event.title)) for event in events]
    rows += [(block.span, _BLOCK_ICON, _block_title(block, events)) for block in blocks]
    return at_most([escape(f"{icon} {_span_text(span)} {title}") for span, icon, title in sorted(rows)], MOST_LINES)


def risk_section(risks: Sequence[Risk]) -> list[str]:
    """What can still be saved comes before what is overdue."""
    ordered = sorted(risks, key=lambda risk: risk.is_overdue)
    return section(_("⚠️ Deadlines at risk"), [escape(f"• {risk_text(risk)}") for risk in ordered])


def risk_text(risk: Risk) -> str:
    details = {"title": short(risk.title), "due": when_text(risk.due)}
    if risk.is_overdue:
        return _("“%(title)s” was due %(due)s.") % details
    if risk.finish is None:
        text = _("“%(title)s” is due %(due)s, but does not fit into the next %(days)s days.")
        return text % (details | {"days": HORIZON.days})
    text = _("“%(title)s” is due %(due)s, but would not be finished until %(finish)s.")
    return text % (details | {"finish": when_text(risk.finish)})


def entry_line(entry: AgendaEntry) -> str:
    icon = _BLOCK_ICON if is_block(entry) else _ICONS[entry.kind]
    return escape(" ".join(filter(None, (icon, entry_time(entry), short(entry.title)))))


def entry_time(entry: AgendaEntry) -> str:
    if not isinstance(entry.at, datetime):
        return ""
    if isinstance(entry.end_at, datetime) and entry.end_at > entry.at:
        return _span_text(Span(entry.at, entry.end_at))
    return clock_text(entry.at)


def is_block(entry: AgendaEntry) -> bool:
    return entry.kind == TaskKind.REMINDER and entry.end_at is not None


def section(heading: str, lines: Sequence[str], *, most: int = MOST_NAMED) -> list[str]:
    """A blank line, the heading and the lines, or nothing if there are none."""
    return ["", bold(heading), *at_most(lines, most)] if lines else []


def at_most(lines: Sequence[str], most: int) -> list[str]:
    if len(lines) <= most:
        return list(lines)
    return [*lines[:most], escape(_("…and %(count)s more") % {"count": len(lines) - most})]


def short(title: str) -> str:
    return shorten(title, TITLE_CHARS)


def _block_title(block: Block, events: Sequence[Occurrence]) -> str:
    title = _("%(title)s (part)") % {"title": short(block.title)} if block.is_part else short(block.title)
    is_displaced = any(event_span(event).overlaps(block.span) for event in events)
    return _("%(title)s ⚠️ clashes with an event") % {"title": title} if is_displaced else title


def _span_text(span: Span) -> str:
    return f"{clock_text(span.start)}–{clock_text(span.end)}"
