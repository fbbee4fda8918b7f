"""The planner from before the solver, kept whole because the solver cuts long work into other pieces.

Deadlines come first and priority second: the most important work goes as early as it can without eating into the
last day before anything else is due. When not every deadline can be met, the least important are the ones missed.
"""

import heapq
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from graphlib import CycleError, TopologicalSorter
from typing import Any

from schedule_app.planning.spans import Span
from schedule_app.planning.work import Work

SHORTEST_PIECE = timedelta(minutes=30)
LONGEST_SITTING = timedelta(hours=2)
BREAK = timedelta(minutes=10)  # After a sitting of the longest kind.
SAFETY_MARGIN = timedelta(days=1)

_ALWAYS, _NEVER = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Fit:
    pieces: dict[str, list[Span]]  # For every key, in order of time.
    finish: dict[str, datetime]  # Only for what fits whole.
    late: list[str]  # What does not finish by its deadline, the earliest deadline first.


def fit(work: Sequence[Work], free: Sequence[Span]) -> Fit:
    """`free` is in order and does not overlap. Ties keep the order of `work`. Work in a cycle is never placed."""
    keys = {item.key for item in work}
    work = [replace(item, after=tuple(key for key in item.after if key in keys)) for item in work]
    urged = _with_inherited_urgency(work)
    by_deadline = _in_order(urged, lambda item: (item.deadline or _NEVER, item.rank))
    by_importance = _in_order(urged, lambda item: (item.rank, item.deadline or _NEVER))
    own_deadlines = {item.key: item.deadline for item in work if item.deadline}

    shortest = min([SHORTEST_PIECE, *(timedelta(minutes=item.minutes) for item in work if item.minutes)])
    board = _Board([gap for gap in free if gap.length >= shortest], shortest)
    deadlines = _deadlines_to_keep(board, own_deadlines, by_deadline=by_deadline, by_importance=by_importance)
    pressing = _needed_for(deadlines, by_deadline)
    earliest = board.after(pressing).finish
    limits = {key: max(earliest[key], deadline - SAFETY_MARGIN) for key, deadline in deadlines.items()}
    for item in by_importance:
        while pressing and not board.after([item, *pressing]).meets(limits):
            board.place(pressing.pop(0))
        board.place(item)

    late = [key for key, deadline in own_deadlines.items() if not board.meets({key: deadline})]
    pieces = {item.key: board.pieces.get(item.key, []) for item in work}
    return Fit(pieces, board.finish, sorted(late, key=own_deadlines.__getitem__))


@dataclass
class _Board:
    """The time that is still free, and what has been placed so far."""

    free: list[Span]
    shortest: timedelta  # No work can use a gap shorter than this, so none is kept to be searched again.
    pieces: dict[str, list[Span]] = field(default_factory=dict)
    finish: dict[str, datetime] = field(default_factory=dict)

    def after(self, work: Iterable[Work]) -> "_Board":
        """A copy with `work` placed on it."""
        board = _Board(self.free.copy(), self.shortest, self.pieces.copy(), self.finish.copy())
        for item in work:
            board.place(item)
        return board

    def meets(self, deadlines: dict[str, datetime]) -> bool:
        return all(self.finish.get(key, _NEVER) <= deadline for key, deadline in deadlines.items())

    def place(self, item: Work) -> None:
        """As early as it goes. Work that is already placed, or waits for something unfinished, is left alone."""
        if item.key in self.pieces or any(key not in self.finish for key in item.after):
            return
        ready = max([item.not_before or _ALWAYS, *(self.finish[key] for key in item.after)])
        left, pieces = timedelta(minutes=item.minutes), []
        while left and (piece := self._take(left, ready)):
            pieces.append(piece)
            left, ready = left - piece.length, piece.end
        self.pieces[item.key] = pieces
        if not left:
            self.finish[item.key] = ready

    def _take(self, wanted: timedelta, ready: datetime) -> Span | None:
        least = min(wanted, SHORTEST_PIECE)
        for position, gap in enumerate(self.free):
            if gap.end - gap.start < least:
                continue
            start = max(gap.start, ready)
            length = min(wanted, gap.end - start, LONGEST_SITTING)
            if length < wanted:  # Neither this piece nor what remains may be too short to be worth sitting down to.
                length = min(length, wanted - SHORTEST_PIECE)
                if length < SHORTEST_PIECE:
                    continue
            resume = start + length + (BREAK if length == LONGEST_SITTING else timedelta(0))
            around = (Span(gap.start, start), Span(resume, gap.end))
            self.free[position : position + 1] = [span for span in around if span.length >= self.shortest]
            return Span(start, start + length)
        return None


def _deadlines_to_keep(
    board: _Board, deadlines: dict[str, datetime], *, by_deadline: list[Work], by_importance: list[Work]
) -> dict[str, datetime]:
    """Gives up the hopeless ones, since chasing one would make everything behind it late as well."""

    def can_keep(wanted: dict[str, datetime]) -> bool:
        return board.after(_needed_for(wanted, by_deadline)).meets(wanted)

    if can_keep(deadlines):
        return deadlines
    kept: dict[str, datetime] = {}
    for item in by_importance:
        if item.key in deadlines and can_keep(more := kept | {item.key: deadlines[item.key]}):
            kept = more
    return kept


def _needed_for(keys: Iterable[str], ordered: list[Work]) -> list[Work]:
    """That work with all it waits for."""
    needed = set(keys)
    for item in reversed(ordered):
        if item.key in needed:
            needed.update(item.after)
    return [item for item in ordered if item.key in needed]


def _with_inherited_urgency(work: Sequence[Work]) -> list[Work]:
    """A blocker is as important, and due as soon, as anything that waits for it."""
    urged = {item.key: item for item in work}
    for key in [item.key for item in reversed(_in_order(work, lambda item: 0))]:
        waiter = urged[key]
        for blocker in map(urged.__getitem__, waiter.after):
            deadline = min(filter(None, (blocker.deadline, waiter.deadline)), default=None)
            urged[blocker.key] = replace(blocker, deadline=deadline, rank=min(blocker.rank, waiter.rank))
    return list(urged.values())


def _in_order(work: Sequence[Work], key: Callable[[Work], Any]) -> list[Work]:
    """Sorted by `key`, except that nothing comes before what it waits for. Leaves out work that is in a cycle."""
    entries = {item.key: (key(item), position, item) for position, item in enumerate(work)}
    sorter = TopologicalSorter({item.key: item.after for item in work})
    with suppress(CycleError):
        sorter.prepare()
    ready: list[tuple[Any, int, Work]] = []
    ordered = []
    while sorter.is_active():
        for freed in sorter.get_ready():
            heapq.heappush(ready, entries[freed])
        *_, item = heapq.heappop(ready)
        ordered.append(item)
        sorter.done(item.key)
    return ordered
