"""Stretches of time, and what is left of some when others are taken out. Pure."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

GRID = timedelta(minutes=5)


@dataclass(frozen=True, order=True)
class Span:
    """From `start` up to, but not including, `end`."""

    start: datetime
    end: datetime

    @property
    def length(self) -> timedelta:
        return self.end - self.start

    @property
    def minutes(self) -> int:
        return round(self.length.total_seconds() / 60)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def within(self, other: "Span") -> "Span":
        """The part inside `other`, which may have no length."""
        start = max(self.start, other.start)
        return Span(start, max(start, min(self.end, other.end)))


def without(spans: Iterable[Span], taken: Iterable[Span]) -> list[Span]:
    """`spans` are in order and apart. `taken` may come in any order, and overlap."""
    left, taken = [], sorted(taken)
    for span in spans:
        start = span.start
        for other in filter(span.overlaps, taken):
            left.append(Span(start, other.start))
            start = max(start, other.end)
        left.append(Span(start, span.end))
    return [span for span in left if span.start < span.end]


def on_grid(moment: datetime) -> datetime:
    """The next time that reads well in a plan: 10:05 rather than 10:02:41."""
    return moment + (moment.replace(minute=0, second=0, microsecond=0) - moment) % GRID
