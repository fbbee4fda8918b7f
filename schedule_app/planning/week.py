"""Seven days of the agenda, laid out for a timeline: what goes above the grid, and what goes where in it."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.utils import timezone

from amaya_site.accounts.scope import current_user
from amaya_site.times import DAY, instant, last_instant
from schedule_app.agenda import AgendaEntry, agenda
from schedule_app.planning.busy import ASSUMED_EVENT_MINUTES, whole_day
from schedule_app.planning.messages import is_block
from schedule_app.planning.proposals import Plan
from schedule_app.planning.spans import Span
from tasks_app.models import TaskKind

DAYS = 7
MOST_LANES = 2  # Any narrower, and a title could not be read.
SHORTEST_BOX_HOURS = 0.5


@dataclass(frozen=True)
class Box:
    entry: AgendaEntry
    top: float  # Hours on the wall clock.
    bottom: float
    lane: int = 0
    lanes: int = 1

    def overlaps(self, other: "Box") -> bool:
        return self.top < other.bottom and other.top < self.bottom


@dataclass(frozen=True)
class Column:
    day: date
    entries: list[AgendaEntry]
    banners: list[AgendaEntry]  # Deadlines, all-day events, and what found no room in the grid.
    boxes: list[Box]


def week_from(start: date) -> list[Column]:
    return _columns(agenda(start=start, days=DAYS), start, DAYS)


def _columns(entries: list[AgendaEntry], start: date, count: int) -> list[Column]:
    spans = [(entry, _span(entry)) for entry in entries]
    days = [(day := start + DAY * number, whole_day(day)) for number in range(count)]
    return [_column(day, [entry for entry, span in spans if span.overlaps(whole)]) for day, whole in days]


def _span(entry: AgendaEntry) -> Span:
    zone = current_user().zone
    start = instant(entry.at, zone)
    if entry.kind == TaskKind.EVENT and entry.end_at is None and isinstance(entry.at, datetime):
        return Span(start, start + timedelta(minutes=ASSUMED_EVENT_MINUTES))
    return Span(start, max(last_instant(entry.end_at or entry.at, zone), start + timedelta(seconds=1)))


def _column(day: date, entries: list[AgendaEntry]) -> Column:
    """Where more overlap than there are lanes, events get them first, then the plan's blocks, then reminders."""
    boxes: list[Box] = []
    banners, whole = [], whole_day(day)
    for entry in sorted(entries, key=lambda entry: (entry.kind == TaskKind.REMINDER, not is_block(entry))):
        span = _span(entry).within(whole)
        is_timed = isinstance(entry.at, datetime) and entry.kind != TaskKind.DUE and span != whole
        if is_timed and (box := _in_a_free_lane(entry, span, whole, boxes)):
            boxes.append(box)
        else:
            banners.append(entry)
    return Column(day, entries, banners, [_as_wide_as_it_can_be(box, boxes) for box in boxes])


def _in_a_free_lane(entry: AgendaEntry, span: Span, whole: Span, boxes: list[Box]) -> Box | None:
    top = min(wall_hours(span.start), 24 - SHORTEST_BOX_HOURS)
    bottom = max(24 if span.end == whole.end else wall_hours(span.end), top + SHORTEST_BOX_HOURS)
    taken = {box.lane for box in boxes if box.overlaps(Box(entry, top, bottom))}
    return next((Box(entry, top, bottom, lane) for lane in range(MOST_LANES) if lane not in taken), None)


def _as_wide_as_it_can_be(box: Box, boxes: list[Box]) -> Box:
    is_alone = not any(other is not box and other.overlaps(box) for other in boxes)
    return Box(box.entry, box.top, box.bottom, box.lane, 1 if is_alone else MOST_LANES)


def wall_hours(moment: datetime) -> float:
    local = timezone.localtime(moment)
    return local.hour + local.minute / 60


def week_proposed(plan: Plan) -> list[Column]:
    """The plan's days, with its blocks in place of those that are booked."""
    entries = [entry for entry in agenda(start=plan.day, days=plan.days) if not is_block(entry)]
    entries += [
        AgendaEntry(one.title, one.span.start, TaskKind.REMINDER, one.task.priority, one.task.status, one.span.end)
        for one in plan.blocks
    ]
    return _columns(entries, plan.day, plan.days)
