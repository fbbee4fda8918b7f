"""Decides what is done when. Pure and deterministic; times are whole minutes from any origin.

Work is packed in order of deadline. If that misses one, a knapsack chooses what is worth most, and a local search
reorders the rest. The search is bounded by steps rather than by the clock, so a slow machine finds the same plan.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from random import Random

from schedule_app.planning.packing import (
    PROMPT,
    RELAXED,
    SHORTEST_SITTING,
    THRIFTY,
    TIGHT,
    FreeTime,
    Packing,
    Sitting,
    Stretch,
    Style,
    Work,
    length,
    merged,
)

__all__ = ["Sitting", "Solution", "Work", "solve"]

_DAY = 24 * 60
_SEARCH_STEPS = 8_000  # Tasks packed, over all the orders that are tried.
_FEW_TASKS, _NEAR_MISS, _EXTRA_EFFORT = 60, 0.03, 8  # A small week that almost fits is worth a longer search.
_KNAPSACK_STATES = 600
_WORTH_A_RESHUFFLE = 1.02

Kept = dict[str, list[Stretch]]
# Whose turn it is, and how it is cut. Work that cannot be in time when its turn comes waits for what is left.
Order = list[tuple[Work, Style]]


@dataclass(frozen=True)
class Solution:
    sittings: list[Sitting]  # In order of time.
    unplaced: dict[str, int]  # Minutes that found no room.
    late: dict[str, int]  # Minutes not done by the deadline, placed or not. One beyond the last day is not judged.


def solve(
    work: Sequence[Work],
    free: Sequence[Stretch],
    *,
    keep: Sequence[Sitting] = (),
    day_starts: Sequence[int] = (),
    daily_cap: int | None = None,
    search_steps: int = _SEARCH_STEPS,
) -> Solution:
    """Meets the deadlines that are worth most, then places overdue work, late work and the rest, in that order.

    Sittings in `keep` stay where they are still valid, and give way only to a deadline that needs their time.
    """
    horizon = max([end for _, end in free] + [start + _DAY for start in day_starts], default=0)
    problem = _Problem(work, FreeTime(free, day_starts, daily_cap), horizon)
    kept = problem.still_valid(keep)
    packing = _repaired(problem, kept) if kept else _afresh(problem, search_steps)
    return _solution(work, packing, horizon)


class _Problem:
    def __init__(self, work: Sequence[Work], free: FreeTime, horizon: int) -> None:
        self.free, self.horizon = free, horizon
        self.work = _blockers_first(work)
        self._chains: dict[str, dict[str, Work]] = {}  # All that each waits for, in order, and then itself.
        for key, one in self.work.items():
            self._chains[key] = {k: w for blocker in one.after for k, w in self._chains[blocker].items()} | {key: one}
        opens = free.gaps[0][0] if free.gaps else horizon
        due = {key: one.deadline for key, one in self.work.items() if one.deadline is not None}
        self.overdue = {key for key, deadline in due.items() if deadline <= opens}
        # The deadlines to plan for: those that could be met if there were nothing else to do.
        self.deadlines = {key: at for key, at in due.items() if opens < at <= horizon and self._fits_alone(key, at)}
        self.urgency = self._urgency()
        self.by_urgency = sorted(
            (self.work[key] for key in self.deadlines), key=lambda one: (self.urgency[one.key], -one.weight)
        )

    def _fits_alone(self, key: str, deadline: int) -> bool:
        return Packing(self.free, {}).place_all(list(self._chains[key].values()), deadline, TIGHT)

    def _urgency(self) -> dict[str, int]:
        """When each must really be over: before its last window closes, and in time for what waits for it."""
        urgency = {key: self.deadlines.get(key, self.horizon + 1) for key in self.work}
        for key, one in reversed(self.work.items()):
            if ends := [min(end, urgency[key]) for start, end in one.windows or () if start < urgency[key]]:
                urgency[key] = ends[-1]
            for blocker in one.after:
                urgency[blocker] = min(urgency[blocker], urgency[key] - one.minutes)
        return urgency

    def still_valid(self, keep: Sequence[Sitting]) -> Kept:
        free, kept = self.free.copy(), Kept()
        for sitting in sorted(keep, key=lambda sitting: sitting.start):
            if one := self.work.get(sitting.key):
                end = min(sitting.end, sitting.start + one.minutes - length(kept.get(one.key, [])))
                is_stub = end < sitting.end and end - sitting.start < min(SHORTEST_SITTING, one.minutes)
                if not is_stub and _may_use(one, sitting.start, end) and free.holds(sitting.start, end):
                    free.take(sitting.start, end)
                    kept.setdefault(one.key, []).append((sitting.start, end))
        for key, stretches in kept.items():
            # A few minutes more are no sitting of their own: the last one grows, or else is placed anew.
            if 0 < (more := self.work[key].minutes - length(stretches)) < SHORTEST_SITTING:
                free.give_back(*(last := stretches.pop()))
                if _may_use(self.work[key], *(grown := (last[0], last[1] + more))) and free.holds(*grown):
                    free.take(*grown)
                    stretches.append(grown)
        return kept

    def _pending(self, key: str, packing: Packing) -> list[Work]:
        return [one for one in self._chains[key].values() if one.key not in packing.finish]

    def packed(self, order: Order, kept: Kept) -> Packing:
        packing = Packing(self.free, kept)
        for one, style in order:
            if chain := self._pending(one.key, packing):
                until = self.deadlines.get(one.key, self.horizon)
                if not packing.place_all(chain, until, style) and style is not TIGHT:
                    packing.place_all(chain, until, TIGHT)
        return packing

    def missed(self, packing: Packing) -> list[Work]:
        finish, never = packing.finish, self.horizon + 1
        return [one for one in self.by_urgency if finish.get(one.key, never) > self.deadlines[one.key]]

    def loss(self, packing: Packing) -> int:
        return _worth(self.missed(packing))

    def completed(self, order: Order, kept: Kept) -> Packing:
        """Overdue work goes as far forward as it can without costing a deadline. The rest takes what is left."""
        packing = self.packed(order, kept)
        rest = sorted(self.work.values(), key=self._claim_on_what_is_left)
        if overdue := [(one, PROMPT) for one in rest if one.key in self.overdue]:
            tight = [(one, TIGHT if style is RELAXED else style) for one, style in order]
            places = sorted({len(order) * quarter // 4 for quarter in range(4)})
            tries = (self.packed(base[:at] + overdue + base[at:], kept) for at in places for base in (order, tight))
            allowed = self.loss(packing)
            packing = next((one for one in tries if self.loss(one) <= allowed), packing)
        waiting = {link.key: link for one in rest for link in self._pending(one.key, packing)}
        for one in waiting.values():
            is_pressing = one.deadline is not None and one.deadline <= self.horizon
            if not packing.place_all([one], self.horizon, TIGHT if is_pressing else RELAXED):
                packing.place(one, self.horizon, TIGHT, in_part=True)
        return packing

    def _claim_on_what_is_left(self, one: Work) -> tuple[int, ...]:
        if one.deadline is None:
            return 3, -one.weight
        if one.deadline > self.horizon:
            return 2, one.deadline, -one.weight
        return int(one.key not in self.overdue), -one.weight, one.deadline


def _blockers_first(work: Sequence[Work]) -> dict[str, Work]:
    """Otherwise in the order given. Work that waits for itself is left out, and so is reported as unplaced."""
    given = {one.key: one for one in work}
    after = {key: tuple(blocker for blocker in one.after if blocker in given) for key, one in given.items()}
    sorter, keys = TopologicalSorter(dict.fromkeys(given, ())), list[str]()
    for key, blockers in after.items():
        sorter.add(key, *blockers)
    with suppress(CycleError):
        sorter.prepare()
    while ready := sorter.get_ready():
        keys += ready
        sorter.done(*ready)
    windows = {key: None if one.windows is None else tuple(merged(one.windows)) for key, one in given.items()}
    return {key: replace(given[key], after=after[key], windows=windows[key]) for key in keys}


def _may_use(work: Work, start: int, end: int) -> bool:
    in_a_window = work.windows is None or any(opens <= start and end <= closes for opens, closes in work.windows)
    return start >= work.earliest and in_a_window


def _worth(work: Sequence[Work]) -> int:
    return sum(one.weight * max(one.minutes, 1) for one in work)


def _afresh(problem: _Problem, steps: int) -> Packing:
    """With time to spare, what matters most goes first, unless that pushes other work into its last day."""
    plain = problem.completed(_best_order(problem, {}, steps=steps), {})
    if not problem.deadlines or problem.loss(plain):
        return plain
    urgency, lightest = problem.urgency, min(one.weight for one in problem.by_urgency)
    work = [one for one in problem.work.values() if one.key in problem.deadlines or one.weight > lightest]
    latest = {key: problem.horizon for key in plain.finish if problem.work[key].deadline is not None}
    latest |= {key: max(deadline - _DAY, plain.finish[key]) for key, deadline in problem.deadlines.items()}
    latest |= {key: plain.finish[key] for key in problem.overdue & plain.finish.keys()}
    pressing: list[Work] = []
    for _ in range(4):
        others = sorted((one for one in work if one not in pressing), key=lambda one: (-one.weight, urgency[one.key]))
        packing = problem.completed([(one, RELAXED) for one in pressing + others], {})
        if not (squeezed := [urgency[key] for key, at in latest.items() if packing.finish.get(key, at + 1) > at]):
            return packing
        pressing = [one for one in problem.by_urgency if urgency[one.key] <= max(squeezed)]
    return plain


def _best_order(problem: _Problem, kept: Kept, *, steps: int = _SEARCH_STEPS) -> Order:
    tried = []
    for order in _first_orders(problem):
        if not (missed := problem.missed(problem.packed(order, kept))):
            return order
        tried.append((order, missed))
    order, missed = min(tried, key=lambda pair: _worth(pair[1]))
    random = Random(0)
    for attempt in range(steps * _EXTRA_EFFORT // len(order)):
        is_promising = len(order) <= _FEW_TASKS and _worth(missed) <= _NEAR_MISS * _worth(problem.by_urgency)
        if attempt * len(order) >= steps and not is_promising:
            break
        other = _varied(problem, order, missed, random)
        if _worth(other_missed := problem.missed(problem.packed(other, kept))) <= _worth(missed):
            order, missed = other, other_missed
        if not missed:
            break
    return order


def _first_orders(problem: _Problem) -> Iterator[Order]:
    for style in (RELAXED, TIGHT, THRIFTY):
        yield [(one, style) for one in problem.by_urgency]
    for share in (1.0, 0.97, 0.93):  # Some free time is always lost to gaps that nothing fits.
        chosen = _knapsack(problem, share)
        work = sorted(problem.by_urgency, key=lambda one: (0, 0) if one.key in chosen else (1, -one.weight))
        yield from ([(one, style) for one in work] for style in (TIGHT, THRIFTY))


def _knapsack(problem: _Problem, share: float) -> set[str]:
    """The most valuable work that could be in time if it could be cut anywhere (Lawler and Moore, 1969)."""
    unit = max(5, problem.free.minutes_before(problem.horizon) // _KNAPSACK_STATES)
    rooms = {at: int(problem.free.minutes_before(at) * share / unit) for at in set(problem.deadlines.values())}
    best, rows = [0], []  # By units of time used at most.
    for one in sorted(problem.by_urgency, key=lambda one: problem.deadlines[one.key]):
        size, worth = round(one.minutes / unit), _worth([one])
        best = best + best[-1:] * (rooms[problem.deadlines[one.key]] + 1 - len(best))
        rows.append((one.key, size, best))
        best = best[:size] + [max(without, rest + worth) for without, rest in zip(best[size:], best, strict=False)]
    chosen, used = set(), len(best) - 1
    for key, size, before in reversed(rows):
        used = min(used, len(before) - 1)
        if best[used] > before[used]:
            chosen.add(key)
            used -= size
        best = before
    return chosen


def _varied(problem: _Problem, order: Order, missed: list[Work], random: Random) -> Order:
    order, move = order[:], random.random()
    index = random.randrange(len(order))
    if move < 0.4:  # Missed work gets its turn by urgency or sooner, and other work may make way.
        one = random.choice(missed)
        order = [turn for turn in order if turn[0] is not one]
        urgency = problem.urgency
        index = next((at for at, turn in enumerate(order) if urgency[turn[0].key] >= urgency[one.key]), len(order))
        index = random.choice([index, random.randint(0, index)])
        order.insert(index, (one, random.choice([TIGHT, THRIFTY])))
        if move < 0.2:
            order.append(order.pop(random.randrange(len(order))))
    elif move < 0.85:
        turn = order.pop(index)
        order.insert(max(index + random.randint(-6, 6), 0), turn)
    else:
        order[index] = (order[index][0], random.choice([TIGHT, THRIFTY, RELAXED]))
    return order


def _around(problem: _Problem, kept: Kept) -> Packing:
    """A blocker that is placed anew can push out the sittings of what waits for it, so it may need the first pick."""

    def cost(packing: Packing) -> tuple[int, int]:
        return problem.loss(packing), sum(len({*own} - {*packing.sittings[key]}) for key, own in kept.items())

    order = _best_order(problem, kept, steps=_SEARCH_STEPS // 4)
    packing = problem.completed(order, kept)
    if not cost(packing)[1]:
        return packing
    blockers = {blocker for key in kept for blocker in problem.work[key].after}
    first = [(one, TIGHT) for one in problem.work.values() if one.key in blockers]
    others = (problem.completed(ahead + [(one, TIGHT) for one, _ in order], kept) for ahead in ([], first))
    return min([packing, *others], key=cost)


def _repaired(problem: _Problem, kept: Kept) -> Packing:
    """Frees as few kept sittings as it takes to do as well as a plan made from nothing."""
    packing = _around(problem, kept)
    if not problem.loss(packing) and problem.overdue <= packing.finish.keys():
        return packing
    order = _best_order(problem, {})
    fresh = problem.completed(order, {})
    if _is_as_good(problem, packing, fresh):
        return packing

    def without(freed: Sequence[tuple[str, Stretch]]) -> Packing:
        gone = set(freed)
        left = {key: [one for one in stretches if (key, one) not in gone] for key, stretches in kept.items()}
        return problem.completed(order, problem.still_valid(_sittings(left)))

    def suffices(freed: Sequence[tuple[str, Stretch]]) -> bool:
        return _is_as_good(problem, without(freed), fresh)

    lost = {one.key for one in problem.missed(fresh)}
    held = [(key, stretch) for key, stretches in kept.items() for stretch in stretches]
    held.sort(key=lambda one: (one[0] not in lost, -problem.urgency[one[0]], problem.work[one[0]].weight, -one[1][0]))
    freed = held[: bisect_left(range(len(held)), True, key=lambda count: suffices(held[:count]))]
    for one in islice(freed[::-1], _SEARCH_STEPS // len(problem.work)):
        if suffices(fewer := [other for other in freed if other != one]):
            freed = fewer
    return without(freed)


def _is_as_good(problem: _Problem, packing: Packing, fresh: Packing) -> bool:
    """A slightly better choice among equally important work is no reason to move the user's blocks."""
    if len(problem.overdue & packing.finish.keys()) < len(problem.overdue & fresh.finish.keys()):
        return False
    missed, missed_anyway = problem.missed(packing), problem.missed(fresh)
    if _worth(missed) <= _worth(missed_anyway):
        return True
    lost, saved = set(missed) - set(missed_anyway), set(missed_anyway) - set(missed)
    total = _worth(problem.by_urgency)
    is_close = total - _worth(missed_anyway) <= (total - _worth(missed)) * _WORTH_A_RESHUFFLE
    return is_close and max(one.weight for one in lost) <= max((one.weight for one in saved), default=0)


def _sittings(stretches: Kept) -> list[Sitting]:
    sittings = (Sitting(key, start, end) for key, own in stretches.items() for start, end in own)
    return sorted(sittings, key=lambda sitting: sitting.start)


def _solution(work: Sequence[Work], packing: Packing, horizon: int) -> Solution:
    unplaced, late = {}, {}
    for one in work:
        own = packing.sittings.get(one.key, [])
        if left := one.minutes - length(own):
            unplaced[one.key] = left
        if one.deadline is None or one.deadline > horizon:
            continue
        if short := one.minutes - sum(max(min(end, one.deadline) - start, 0) for start, end in own):
            late[one.key] = short
    return Solution(_sittings(packing.sittings), unplaced, late)
