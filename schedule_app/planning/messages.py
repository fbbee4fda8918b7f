"""What a plan and an agenda look like in a chat. A line is Telegram's HTML, and a text is plain."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.text import clock_text, sentences, shorten, when_text
from amaya_site.times import DAY
from schedule_app.agenda import AgendaEntry
from schedule_app.channels.markup import bold, escape, italic
from schedule_app.models import ScheduleItem
from schedule_app.planning.backlog import ASSUMED_MINUTES
from schedule_app.planning.busy import event_span, timed_events, whole_day
from schedule_app.planning.changes import Move
from schedule_app.planning.hours import days_away, official_day_off
from schedule_app.planning.outlook import HORIZON, Risk
from schedule_app.planning.proposals import Plan
from schedule_app.planning.selectors import Block, blocks_of
from schedule_app.planning.spans import Span
from tasks_app.models import TaskKind
from tasks_app.occurrences import Occurrence

BLOCK = "block"  # What the model is told that one is.
TITLE_CHARS = 60
MOST_LINES = 30
MOST_NAMED = 5
_MOST_MOVES = 12

_ICONS = {TaskKind.EVENT.value: "📅", TaskKind.DUE.value: "🏁", TaskKind.REMINDER.value: "⏰"}
_BLOCK_ICON = "▫️"


def proposal_lines(plan: Plan) -> list[str]:
    lines = timeline_lines(plan.blocks, plan.events) if plan.days == 1 else _day_by_day(plan)
    if not plan.blocks:
        reason = (
            _("No task fits into the planning hours that are left.") if plan.postponed else _("No task needs planning.")
        )
        if plan.elsewhere and not plan.postponed:
            reason = _("Everything has its place on other days.")
        lines.append(escape(reason))
    if any(not block.task.estimated_duration_minutes for block in plan.blocks):
        lines.append(italic(_("A task with no estimate gets %(minutes)s minutes.") % {"minutes": ASSUMED_MINUTES}))
    later = [escape(f"• {when_text(one.starts)} {short(one.title)}") for one in plan.postponed]
    differences = section(_("What differs"), move_lines(plan.differences), most=MOST_LINES)
    return [*lines, *section(_("On later days"), later), *differences, *risk_section(plan.risks)]


def days_text(plan: Plan) -> str:
    return when_text(plan.day) if plan.days == 1 else f"{when_text(plan.day)} – {when_text(plan.last_day)}"


def _day_by_day(plan: Plan) -> list[str]:
    lines, away = [], days_away(plan.day, plan.last_day)
    for day in (plan.day + DAY * number for number in range(plan.days)):
        whole = whole_day(day)
        blocks = [block for block in plan.blocks if block.span.overlaps(whole)]
        events = [event for event in plan.events if event_span(event).overlaps(whole)]
        off = [escape(f"🏖 {short(name)}") for name in [away.get(day) or official_day_off(day)] if name]
        lines += section(when_text(day), [*off, *timeline_lines(blocks, events)], most=MOST_LINES + 2)
    return lines


def move_lines(moves: Sequence[Move]) -> list[str]:
    return at_most([escape(f"• {move_text(move)}") for move in moves], _MOST_MOVES)


def move_text(move: Move) -> str:
    before, after = (
        ", ".join(f"{when_text(s.start)}–{clock_text(s.end)}" for s in one) for one in (move.before, move.after)
    )
    details = {"title": short(move.title), "before": before, "after": after}
    if not before:
        return _("“%(title)s” gets %(after)s.") % details
    if not after:
        return _("“%(title)s” no longer has %(before)s.") % details
    return _("“%(title)s”: %(before)s → %(after)s") % details


def block_warnings(item: ScheduleItem) -> list[str]:
    """What is wrong with the time that the user has given a block."""
    if not (item.is_block and item.wants_answer and (blocks := blocks_of([item]))):
        return []
    span, task, day = blocks[0].span, blocks[0].task, timezone.localdate(item.due_at)
    others = [f"“{short(one.title)}” ({when_text(one.at)})" for one in timed_events(span)]
    others += [f"“{short(title)}”" for title in days_away(day, day).values()]
    warnings = [_("It clashes with %(others)s.") % {"others": ", ".join(others[:MOST_NAMED])}] if others else []
    if not task.is_series and task.due and task.due_at_utc and span.end > task.due_at_utc + timedelta(seconds=1):
        warnings.append(_("It ends after the deadline, %(due)s.") % {"due": when_text(task.due)})
    return warnings


def duration_text(minutes: int) -> str:
    hours, minutes = divmod(minutes, 60)
    if not hours:
        return _("%(minutes)s min") % {"minutes": minutes}
    return (_("%(hours)s h %(minutes)s min") if minutes else _("%(hours)s h")) % {"hours": hours, "minutes": minutes}


def timeline_lines(blocks: Sequence[Block], events: Sequence[Occurrence] = ()) -> list[str]:
    rows = [(event_span(event), _ICONS[TaskKind.EVENT], short(event.title)) for event in events]
    rows += [(block.span, _BLOCK_ICON, _block_title(block, events)) for block in blocks]
    return at_most([escape(f"{icon} {_span_text(span)} {title}") for span, icon, title in sorted(rows)], MOST_LINES)


def risk_section(risks: Sequence[Risk]) -> list[str]:
    """What can still be saved comes before what is overdue."""
    ordered = sorted(risks, key=lambda risk: risk.is_overdue)
    return section(_("⚠️ Deadlines at risk"), [escape(f"• {risk_text(risk)}") for risk in ordered], most=_MOST_MOVES)


def risk_text(risk: Risk) -> str:
    details = {"title": short(risk.title), "due": when_text(risk.due)}
    if risk.is_overdue:
        return _("“%(title)s” was due %(due)s.") % details
    if risk.finish is None:
        text = _("“%(title)s” is due %(due)s, but does not fit into the next %(days)s days.")
        return sentences(text % (details | {"days": HORIZON.days}), remedy_text(risk))
    text = _("“%(title)s” is due %(due)s, but would not be finished until %(finish)s.")
    return sentences(text % (details | {"finish": when_text(risk.finish)}), remedy_text(risk))


def remedy_text(risk: Risk) -> str:
    details = {"time": duration_text(risk.short_minutes)}
    if risk.is_overdue:
        return _("Give it a new deadline, or finish it.")
    if risk.finish is None:
        return _("It is %(time)s short: add those hours before then, or cut the work down.") % details
    day = timezone.localdate(risk.finish)
    is_same_day = isinstance(risk.due, datetime) and timezone.localdate(risk.due) == day
    text = _("It is %(time)s short: move the deadline to %(when)s, or add those hours before it.")
    return text % (details | {"when": when_text(risk.finish if is_same_day else day)})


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
    title = f"{title} 📌" if block.is_pinned else title
    is_displaced = any(event_span(event).overlaps(block.span) for event in events)
    return _("%(title)s ⚠️ clashes with an event") % {"title": title} if is_displaced else title


def _span_text(span: Span) -> str:
    return f"{clock_text(span.start)}–{clock_text(span.end)}"
