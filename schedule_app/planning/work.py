"""Work as the calendar sees it, and as the solver does. Pure: no clock, no rows, no user."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from graphlib import CycleError, TopologicalSorter

from schedule_app.planning import solver
from schedule_app.planning.packing import Stretch
from schedule_app.planning.spans import Span

MINUTE = timedelta(minutes=1)
WEIGHTS = (8, 4, 2, 1)  # By rank of priority.


@dataclass(frozen=True)
class Work:
    """With no minutes it is a milestone, such as a parent task: it is reached when all it comes `after` is done."""

    key: str
    minutes: int
    deadline: datetime | None = None
    rank: int = 1  # Lower is more important.
    after: tuple[str, ...] = ()  # Keys that are not among the work count as done.
    not_before: datetime | None = None


@dataclass(frozen=True)
class Axis:
    """The solver counts whole minutes."""

    origin: datetime

    def floor(self, moment: datetime) -> int:
        return (moment - self.origin) // MINUTE

    def ceil(self, moment: datetime) -> int:
        return -((self.origin - moment) // MINUTE)

    def stretches(self, spans: Iterable[Span]) -> tuple[Stretch, ...]:
        return tuple((self.ceil(span.start), self.floor(span.end)) for span in spans)

    def span(self, start: int, end: int) -> Span:
        return Span(self.origin + start * MINUTE, self.origin + end * MINUTE)

    def work(self, item: Work, windows: tuple[Stretch, ...] | None = None) -> solver.Work:
        deadline = self.floor(item.deadline + timedelta(seconds=1)) if item.deadline else None
        earliest = max(self.ceil(item.not_before or self.origin), 0)
        return solver.Work(item.key, item.minutes, deadline, WEIGHTS[item.rank], earliest, item.after, windows)


def finish_times(work: Sequence[Work], free: Sequence[Span], *, since: datetime) -> dict[str, datetime]:
    """By key, for what fits whole into `free`, as does all that it waits for. If there is a cycle, nothing does."""
    axis, by_key = Axis(since), {item.key: item for item in work}
    # Over months, the search for a better order takes seconds.
    solution = solver.solve([axis.work(item) for item in work], axis.stretches(free), search_steps=0)
    last_ends = {one.key: axis.span(one.start, one.end).end for one in solution.sittings}
    finish: dict[str, datetime] = {}
    with suppress(CycleError):
        for key in TopologicalSorter({item.key: by_key.keys() & item.after for item in work}).static_order():
            blockers = by_key.keys() & by_key[key].after
            if key not in solution.unplaced and blockers <= finish.keys():
                ready = max([by_key[key].not_before or since, *(finish[blocker] for blocker in blockers)])
                finish[key] = last_ends.get(key, ready)
    return finish
