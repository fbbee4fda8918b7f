"""The agenda, laid out by day for a user's page."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user
from amaya_site.console.display import Tone
from amaya_site.text import clock_text
from amaya_site.times import DAY, last_instant, local_day
from schedule_app.agenda import STATUS_LABELS, AgendaEntry, agenda
from schedule_app.planning.busy import free_time, whole_day
from schedule_app.planning.hours import days_away, official_day_off
from schedule_app.planning.messages import is_block, risk_text
from schedule_app.planning.proposals import deadlines_at_risk
from schedule_app.planning.selectors import blocks_of, plan_items
from schedule_app.planning.spans import Span, without
from schedule_app.states import Status
from tasks_app.models import Outcome, Task, TaskKind, TaskStatus

_TONES: dict[str, Tone] = {TaskKind.EVENT: "blue", TaskKind.DUE: "amber", TaskKind.REMINDER: "violet"}
_SHORTEST_FREE_MINUTES = 15
_SETTLED = (Outcome.DONE, Outcome.SKIPPED)


@dataclass(frozen=True)
class Slot:
    """An agenda entry on one of its days."""

    entry: AgendaEntry
    day: date

    @property
    def clock(self) -> str:
        """Empty for a whole day, and on the later days of a long event."""
        at = self.entry.at
        if self.is_block and isinstance(at, datetime) and isinstance(self.entry.end_at, datetime):
            return f"{clock_text(at)}–{clock_text(self.entry.end_at)}"
        return clock_text(at) if isinstance(at, datetime) and local_day(at, current_user().zone) == self.day else ""

    @property
    def is_block(self) -> bool:
        return is_block(self.entry)

    @property
    def url(self) -> str:
        if self.entry.schedule_item_id:
            return reverse("admin:schedule_app_scheduleitem_change", args=[self.entry.schedule_item_id])
        return reverse("admin:tasks_app_task_change", args=[self.entry.task_id])

    @property
    def tone(self) -> Tone:
        is_alarming = self.is_overdue or self.entry.status in (Status.FAILED, Outcome.MISSED)
        if is_alarming:
            return "red"
        return "green" if self.is_block else _TONES[self.entry.kind]

    @property
    def is_overdue(self) -> bool:
        is_open_deadline = (self.entry.kind, self.entry.status) == (TaskKind.DUE, TaskStatus.TODO)
        return is_open_deadline and last_instant(self.entry.at, current_user().zone) < timezone.now()

    @property
    def is_settled(self) -> bool:
        return self.entry.status in _SETTLED

    @property
    def caption(self) -> str:
        """Its state, or until it has one worth telling, its kind."""
        if self.is_overdue:
            return _("Overdue")
        state = None if self.entry.status in (TaskStatus.TODO, Status.PENDING) else STATUS_LABELS.get(self.entry.status)
        if self.entry.status == Status.IGNORED:
            return _("Unanswered")
        return str(state or (_("Planned work") if self.is_block else TaskKind(self.entry.kind).label))


@dataclass(frozen=True)
class Day:
    day: date
    slots: list[Slot]
    free: list[Span]  # Work hours still ahead that no event or block takes.
    time_off: str  # The holiday or absence that takes it.


def days_with_free_time(week: dict[date, list[Slot]], now: datetime) -> list[Day]:
    first, last = min(week), max(week)
    since, until = max(now, whole_day(first).start), whole_day(last).end
    booked = [block.span for block in blocks_of(plan_items().filter(end_at_utc__gt=since - DAY))]
    free = without(free_time(since, until), booked) if since < until else []
    usable, away = [span for span in free if span.minutes >= _SHORTEST_FREE_MINUTES], days_away(first, last)
    return [
        Day(day, slots, list(filter(whole_day(day).overlaps, usable)), away.get(day) or official_day_off(day))
        for day, slots in week.items()
    ]


def plan_warnings(now: datetime) -> list[tuple[Task, str]]:
    """The deadlines that cannot be met. Those that have passed have a card of their own."""
    return [(risk.task, risk_text(risk)) for risk in deadlines_at_risk(now) if not risk.is_overdue]


def slots_by_day(*, start: date, days: int) -> dict[date, list[Slot]]:
    slots: dict[date, list[Slot]] = {start + timedelta(days=offset): [] for offset in range(days)}
    for entry in agenda(start=start, days=days):
        first, last = _days_covered(entry)
        for day in slots:
            if first <= day <= last:
                slots[day].append(Slot(entry, day))
    return slots


def _days_covered(entry: AgendaEntry) -> tuple[date, date]:
    zone, end = current_user().zone, entry.end_at or entry.at
    if isinstance(end, datetime):
        end -= timedelta(seconds=1)  # An event that ends at midnight does not touch the next day.
    first = local_day(entry.at, zone)
    return first, max(first, local_day(end, zone))
