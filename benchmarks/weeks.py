"""Seeded weeks for the solver: meetings that leave awkward gaps, blockers, late starts, own hours and daily caps."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from schedule_app.planning.packing import Stretch
from schedule_app.planning.solver import Sitting, Solution, Work, solve

DAY = 24 * 60
# Work asked for, as a share of the free time.
LOADS = {"loose": (0.4, 0.7), "tight": (0.85, 0.98), "awkward": (0.75, 0.95), "overloaded": (1.15, 1.8)}
_SIZES = (15, 20, 30, 30, 45, 45, 60, 60, 75, 90, 120, 150, 180, 240)


@dataclass(frozen=True)
class Week:
    work: list[Work]
    free: list[Stretch]
    day_starts: list[int]
    daily_cap: int | None

    def solve(self, keep: Sequence[Sitting] = ()) -> Solution:
        return solve(self.work, self.free, day_starts=self.day_starts, daily_cap=self.daily_cap, keep=keep)


def without(free: list[Stretch], start: int, end: int) -> list[Stretch]:
    pieces = (piece for first, last in free for piece in ((first, min(last, start)), (max(first, end), last)))
    return [(first, last) for first, last in pieces if first < last]


def generate(kind: str, seed: int, *, days: int = 5, tasks: int = 0) -> Week:
    """Deadlines and windows fall at the edges of gaps, which lets a linear model state the problem exactly."""
    random = Random(f"{kind} {seed}")
    free = [(day * DAY + start, day * DAY + end) for day in range(days) for start, end in ((540, 720), (780, 1080))]
    for _ in range(days * (5 if kind == "awkward" else 2)):
        start = random.randrange(days) * DAY + random.randrange(540, 1080, 5 if kind == "awkward" else 15)
        free = without(free, start, start + random.choice((15, 25, 30, 45, 60)))
    cap = random.choice((None, None, None, 300))
    usable = [(start, end) for start, end in free if end - start >= 15]

    def room(until: int) -> int:
        by_day = [sum(end - start for start, end in usable if end <= until and start // DAY == n) for n in range(days)]
        return sum(min(minutes, cap or DAY) for minutes in by_day)

    load, total, work = random.uniform(*LOADS[kind]), 0, []
    ends = sorted({*((day + 1) * DAY for day in range(days)), *random.sample([end for _, end in usable], days)})
    mornings = tuple((day * DAY, day * DAY + 720) for day in range(days))
    while len(work) < (tasks or 1000):
        minutes = random.choice(_SIZES[:6] if tasks else _SIZES)
        if not tasks and total + minutes > load * room(ends[-1]):
            break
        total += minutes
        # No sooner than the work so far could be done at this load, so that the whole week is equally tight.
        possible = [end for end in ends if room(end) * load >= total] or ends[-1:]
        deadline = random.choice(possible[:3])
        blockers = [one.key for one in work[-8:] if one.deadline <= deadline]
        work.append(
            Work(
                key=f"task-{len(work)}",
                minutes=minutes,
                deadline=deadline,
                weight=random.choice((1, 2, 2, 4, 8)),
                earliest=max(deadline // DAY - 2, 0) * DAY if random.random() < 0.15 else 0,
                after=(random.choice(blockers),) if blockers and random.random() < 0.2 else (),
                windows=mornings if minutes <= 60 and random.random() < 0.1 else None,
            )
        )
    random.shuffle(work)
    return Week(work, free, [day * DAY for day in range(days)], cap)
