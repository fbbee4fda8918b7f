"""A month of outcomes as a calendar. Each mark has a shape of its own, so colour is never needed."""

import calendar
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from schedule_app.routines.doses import doses_between
from tasks_app.models import Outcome, Task

MARKS = {Outcome.DONE: "✓", Outcome.MISSED: "✗", Outcome.SKIPPED: "–", Outcome.PAUSED: "=", Outcome.OPEN: "○"}


@dataclass(frozen=True)
class Cell:
    day: date
    outcomes: list[Outcome]
    is_today: bool

    @property
    def counts(self) -> list[tuple[Outcome, int]]:
        counts = Counter(self.outcomes)
        return [(outcome, counts[outcome]) for outcome in MARKS if counts[outcome]]

    @property
    def marks(self) -> str:
        return "".join(f"{MARKS[outcome]}{count if count > 1 else ''}" for outcome, count in self.counts)


@dataclass(frozen=True)
class Grid:
    month: date  # Its first day.
    title: str
    weeks: list[list[Cell | None]]

    @property
    def month_name(self) -> str:
        return date_format(self.month, "YEAR_MONTH_FORMAT")

    @property
    def weekdays(self) -> list[str]:
        return [str(WEEKDAYS_ABBR[number]) for number in range(7)]

    @property
    def totals(self) -> Counter[Outcome]:
        return Counter(outcome for week in self.weeks for cell in week if cell for outcome in cell.outcomes)

    @property
    def legend(self) -> str:
        return "  ".join(f"{mark} {outcome.label} {self.totals[outcome]}" for outcome, mark in MARKS.items())


def routines() -> QuerySet[Task]:
    """Habits, medicines, and the series that want an outcome."""
    wants_outcome = Q(is_fixed_time_event=False) & (Q(start_at_utc=None) | Q(due_at_utc__isnull=False))
    return Task.objects.filter((Q(series_start__gt="") & wants_outcome) | Q(habit__isnull=False) | Q(is_medicine=True))


def month_grid(day: date, *, now: datetime, task: Task | None = None) -> Grid:
    """For the month that `day` is in, of one task or of every routine. Days still to come are blank."""
    first, today = day.replace(day=1), timezone.localdate(now)
    weeks = calendar.Calendar().monthdatescalendar(first.year, first.month)
    by_day: dict[date, list[Outcome]] = defaultdict(list)
    for dose in doses_between(
        [task] if task else list(routines()), first=first, last=min(weeks[-1][-1], today), now=now
    ):
        by_day[dose.day].append(dose.outcome)
    cells = [
        [Cell(one, by_day[one], one == today) if one.month == first.month else None for one in week] for week in weeks
    ]
    return Grid(first, task.title if task else _("All routines"), cells)


def grid_text(grid: Grid) -> str:
    """For a fixed-width font."""
    cells = [[f"{cell.day.day:>2}{cell.marks}" if cell else "" for cell in week] for week in grid.weeks]
    width = max(5, *(len(cell) + 1 for week in cells for cell in week))
    # A Chinese character takes two columns.
    heading = "".join(name + " " * (width - len(name.encode("gb18030"))) for name in grid.weekdays)
    rows = ("".join(cell.ljust(width) for cell in week) for week in cells)
    return "\n".join([*(row.rstrip() for row in (heading, *rows)), grid.legend])
