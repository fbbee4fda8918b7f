"""Puts work into free time, one task after another, each as early as it can go. Pure; times are whole minutes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

SHORTEST_SITTING = 30  # Unless the whole task is shorter.
LONGEST_SITTING = 120
BREAK = 10

Stretch = tuple[int, int]


@dataclass(frozen=True)
class Work:
    key: str
    minutes: int
    deadline: int | None
    weight: int  # What a minute of it is worth, if all of it is done in time.
    earliest: int = 0
    after: tuple[str, ...] = ()  # Keys that name no work are ignored.
    windows: tuple[Stretch, ...] | None = None  # The only times at which it can be done.


@dataclass(frozen=True)
class Sitting:
    key: str
    start: int
    end: int


@dataclass(frozen=True)
class Style:
    """How a task is cut into sittings."""

    shortest: int
    pause: int = 0  # Between two sittings of it in one gap.
    avoids_slivers: bool = False  # Stops early, rather than leave a gap too short for anything.


RELAXED = Style(2 * SHORTEST_SITTING, pause=BREAK)
PROMPT = Style(SHORTEST_SITTING, pause=BREAK)
TIGHT = Style(SHORTEST_SITTING)
THRIFTY = Style(SHORTEST_SITTING, avoids_slivers=True)


def merged(stretches: Sequence[Stretch]) -> list[Stretch]:
    """In order, with those that touch or overlap made one."""
    result: list[Stretch] = []
    for start, end in sorted(stretches):
        if result and start <= result[-1][1]:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        elif start < end:
            result.append((start, end))
    return result


def length(stretches: Sequence[Stretch]) -> int:
    return sum(end - start for start, end in stretches)


class FreeTime:
    """The gaps that are left, in order and each within one day, and how much more each day may take."""

    def __init__(self, free: Sequence[Stretch], day_starts: Sequence[int], daily_cap: int | None) -> None:
        self._day_starts = sorted(day_starts) if daily_cap is not None else []
        self.gaps = [
            (start, end, bisect_right(self._day_starts, start))
            for first, last in merged(free)
            for start, end in pairwise([first, *(cut for cut in self._day_starts if first < cut < last), last])
        ]
        self._allowance = [length(merged(free)) if daily_cap is None else daily_cap] * (len(self._day_starts) + 1)

    def copy(self) -> Self:
        other = copy(self)
        other.gaps, other._allowance = self.gaps[:], self._allowance[:]
        return other

    def minutes_before(self, moment: int) -> int:
        by_day = [0] * len(self._allowance)
        for start, end, day in self.gaps:
            by_day[day] += max(min(end, moment) - start, 0)
        return sum(map(min, by_day, self._allowance))

    def holds(self, start: int, end: int) -> bool:
        index = bisect_right(self.gaps, (start + 1,)) - 1
        return index >= 0 and start < end <= self.gaps[index][1] and end - start <= self._allowance[self.gaps[index][2]]

    def take(self, start: int, end: int) -> None:
        index = bisect_right(self.gaps, (start + 1,)) - 1
        first, last, day = self.gaps[index]
        self.gaps[index : index + 1] = [gap for gap in ((first, start, day), (end, last, day)) if gap[0] < gap[1]]
        self._allowance[day] -= end - start

    def give_back(self, start: int, end: int) -> None:
        day = bisect_right(self._day_starts, start)
        self._allowance[day] += end - start
        index = bisect_right(self.gaps, (start,))
        if index < len(self.gaps) and self.gaps[index][::2] == (end, day):
            end = self.gaps.pop(index)[1]
        if index and self.gaps[index - 1][1:] == (start, day):
            index -= 1
            start = self.gaps.pop(index)[0]
        self.gaps.insert(index, (start, end, day))

    def find(self, work: Work, minutes: int, since: int, until: int, style: Style) -> list[Stretch]:
        """The earliest sittings for `minutes` of `work`, or for as many of them as fit. It takes nothing."""
        found: list[Stretch] = []
        today, allowance, shortest = -1, 0, min(style.shortest, minutes)
        for start, end, day in self.gaps if work.windows is None else self._within(work.windows):
            if end - start < shortest or end <= since:
                continue
            if start >= until or not minutes:
                break
            if day != today:
                today, allowance = day, self._allowance[day]
            start, end = max(start, since), min(end, until)
            while minutes and (size := _sitting_size(minutes, min(end - start, allowance), style)):
                found.append((start, start + size))
                minutes, allowance, start = minutes - size, allowance - size, start + size + style.pause
        return found

    def _within(self, windows: Sequence[Stretch]) -> Iterator[tuple[int, int, int]]:
        for opens, closes in windows:
            for start, end, day in self.gaps[max(bisect_right(self.gaps, (opens,)) - 1, 0) :]:
                if start >= closes:
                    break
                yield max(start, opens), min(end, closes), day


def _sitting_size(minutes: int, room: int, style: Style) -> int:
    """Neither the sitting nor what it leaves of the task is too short. 0 if there is no such size."""
    size = min(minutes, room, LONGEST_SITTING)
    if size < minutes:
        size = min(size, minutes - style.shortest)
    if style.avoids_slivers and 0 < room - size < SHORTEST_SITTING:
        smaller = min(room - SHORTEST_SITTING, minutes - style.shortest)
        size = smaller if smaller >= style.shortest else size
    return size if size == minutes or size >= style.shortest else 0


class Packing:
    """A plan in the making. A task's kept sittings hold their time from the start, until its turn comes."""

    def __init__(self, free: FreeTime, kept: dict[str, list[Stretch]]) -> None:
        self.free = free.copy()
        self.sittings = dict(kept)
        self.finish: dict[str, int] = {}  # Of the work that is placed in full.
        for stretches in kept.values():
            for stretch in stretches:
                self.free.take(*stretch)

    def place_all(self, chain: Sequence[Work], until: int, style: Style) -> bool:
        """The whole of each, blockers first, or else nothing at all."""
        if len(chain) == 1 and chain[0].key not in self.sittings:
            return self.place(chain[0], until, style)
        before = self.free.copy(), dict(self.sittings), dict(self.finish)
        if all(self.place(work, until, style) for work in chain):
            return True
        self.free, self.sittings, self.finish = before
        return False

    def place(self, work: Work, until: int, style: Style, *, in_part: bool = False) -> bool:
        """Whether all of it fits. Its kept sittings stay, unless they come before its blockers end or after `until`."""
        since = work.earliest
        for blocker in work.after:
            since = max(since, self.finish.get(blocker, until + 1))
        kept = self._kept_between(work.key, since, until) if work.key in self.sittings else []
        wanted = work.minutes - length(kept) if kept else work.minutes
        found = self.free.find(work, wanted, since, until, style) if wanted else []
        is_whole = length(found) == wanted and since <= until
        if is_whole or in_part:
            for stretch in found:
                self.free.take(*stretch)
            self.sittings[work.key] = found = sorted(kept + found) if kept else found
        if is_whole:
            self.finish[work.key] = found[-1][1] if found else since
        return is_whole

    def _kept_between(self, key: str, since: int, until: int) -> list[Stretch]:
        kept = []
        for start, end in self.sittings[key]:
            if since <= start and end <= until:
                kept.append((start, end))
            else:
                self.free.give_back(start, end)
        self.sittings[key] = kept
        return kept
