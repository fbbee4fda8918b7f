"""Hands the backlog, the free time and the booked blocks to the solver. Every plan and warning is a view of this."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone

from amaya_site.accounts.scope import current_user
from amaya_site.times import DAY, When
from schedule_app.planning.backlog import ASSUMED_MINUTES, Chore
from schedule_app.planning.busy import free_time, whole_day
from schedule_app.planning.packing import LONGEST_SITTING
from schedule_app.planning.selectors import Block
from schedule_app.planning.solver import Sitting, Work, solve
from schedule_app.planning.spans import Span, without
from schedule_app.planning.work import MINUTE, WEIGHTS, Axis
from tasks_app.models import Task, TaskList

HORIZON = timedelta(days=60)
# A block that began while its plan was being read is this much shorter at most, and is not made up for.
READING_TIME = timedelta(minutes=10)


@dataclass(frozen=True)
class Risk:
    """A task that will not be finished by its deadline, even if every free hour goes to the plan."""

    task: Task
    title: str
    due: When
    is_overdue: bool
    finish: datetime | None  # None when it does not fit before the horizon.
    short_minutes: int = 0  # Of it, and of what it waits for, that find no room before the deadline.


@dataclass(frozen=True)
class Outlook:
    blocks: list[Block]  # In order, without the fixed ones.
    risks: list[Risk]  # The earliest deadline first.


def minutes_by_key(blocks: Iterable[Block]) -> Counter[str]:
    minutes = Counter[str]()
    for block in blocks:
        minutes[block.key] += block.span.minutes
    return minutes


def minutes_left(
    chores: Mapping[str, Chore], *, fixed: Sequence[Block], booked: Sequence[Block], now: datetime
) -> dict[str, int]:
    """A task that has used up its estimate and is still open gets one more short sitting."""
    spent, ahead = minutes_by_key(fixed), minutes_by_key(booked)
    going_on = {block.key for block in fixed if block.span.end > now}
    left = {}
    for key, chore in chores.items():
        minutes = chore.work.minutes - spent[key]
        if spent[key] and 0 < minutes - ahead[key] <= READING_TIME / MINUTE:
            minutes = ahead[key]
        left[key] = max(minutes, 0) or (0 if key in going_on else min(chore.work.minutes, ASSUMED_MINUTES))
    return left


def arrange(
    chores: Mapping[str, Chore],
    minutes: Mapping[str, int],
    *,
    since: datetime,
    now: datetime,
    fixed: Sequence[Block],
    keep: Iterable[tuple[str, Span]] = (),
    avoid: Sequence[Span] = (),
) -> Outlook:
    """Places `minutes` of each chore around what is `fixed`, and leaves what is in `keep` wherever it can stay."""
    axis, until, kept = Axis(since), since + HORIZON, list(keep)
    taken = [*avoid, *(block.span for block in fixed if block.span.end > since)]
    usual = without(free_time(since, until), taken)
    lists = TaskList.objects.filter(pk__in={chore.task.task_list_id for chore in chores.values()})
    own = {one.pk: axis.stretches(without(free_time(since, until, one), taken)) for one in lists if one.hours}
    otherwise = axis.stretches(usual) if own else None
    free = sorted([*usual, *without(_united(axis.span(*one) for some in own.values() for one in some), usual)])
    cap = current_user().max_planned_minutes
    if cap:
        free = _within_cap(free, cap, fixed, [span for _key, span in kept])

    fixed_until = {block.key: block.span.end for block in sorted(fixed, key=lambda block: block.span.end)}
    work = []
    for key, chore in chores.items():
        wish = chore.work
        earliest = max(filter(None, [since, wish.not_before, *map(fixed_until.get, wish.after)]))
        windows = own.get(chore.task.task_list_id, otherwise)
        work.append(axis.work(replace(wish, minutes=minutes[key], not_before=earliest), windows))
    first_day = timezone.localdate(since)
    solve_for = partial(
        solve,
        free=axis.stretches(free),
        keep=[Sitting(key, axis.ceil(span.start), axis.ceil(span.end)) for key, span in kept],
        day_starts=[axis.floor(whole_day(first_day + DAY * number).start) for number in range(HORIZON.days + 1)],
        daily_cap=cap or None,
    )
    solution = solve_for(work)
    hastened = work
    if free and not kept:
        first_evening = whole_day(timezone.localdate(free[0].start)).end
        hastened = _hastened(work, axis.floor(first_evening))
    if hastened != work:
        sooner = solve_for(hastened)
        real = {one.key for one in work if one.deadline is not None}
        solution = sooner if sooner.late.keys() & real <= solution.late.keys() else solution
    placed = _joined([(one.key, axis.span(one.start, one.end)) for one in solution.sittings], set(kept))
    last = dict(placed)
    blocks = [chores[key].block(span, is_part=span != last[key] or key in solution.unplaced) for key, span in placed]
    ahead = [*blocks, *(block for block in fixed if block.span.end > now)]
    return Outlook(blocks, _risks(chores, ahead, solution.unplaced, now))


def _hastened(work: list[Work], first_evening: int) -> list[Work]:
    """Important work with no deadline would otherwise come after everything that has one."""
    return [
        replace(one, deadline=first_evening) if one.deadline is None and one.weight == WEIGHTS[0] else one
        for one in work
    ]


def _united(spans: Iterable[Span]) -> list[Span]:
    united: list[Span] = []
    for span in sorted(spans):
        united += without([span], united)
    return united


def _within_cap(free: list[Span], cap: int, fixed: Sequence[Block], kept: list[Span]) -> list[Span]:
    """The solver does not see fixed blocks, so their days are cut down to what the cap leaves, booked time first."""
    room: dict[object, int] = defaultdict(lambda: cap)
    for block in fixed:
        room[timezone.localdate(block.span.start)] -= block.span.minutes
    booked = _united(span for span in kept if not without([span], free))
    left = []
    for span in [*booked, *without(free, booked)]:
        if (day := timezone.localdate(span.start)) not in room:
            left.append(span)
        elif (minutes := min(room[day], span.minutes)) > 0:
            left.append(Span(span.start, span.start + minutes * MINUTE))
            room[day] -= minutes
    return sorted(left)


def _joined(placed: list[tuple[str, Span]], kept: set[tuple[str, Span]]) -> list[tuple[str, Span]]:
    """A sitting that is added right after another at the same task lengthens it."""
    joined: list[tuple[str, Span]] = []
    for key, span in placed:
        touches = joined and joined[-1][0] == key and joined[-1][1].end == span.start and (key, span) not in kept
        if touches and (whole := Span(joined[-1][1].start, span.end)).minutes <= LONGEST_SITTING:
            joined[-1] = (key, whole)
        else:
            joined.append((key, span))
    return joined


def _risks(chores: Mapping[str, Chore], blocks: list[Block], unplaced: Mapping[str, int], now: datetime) -> list[Risk]:
    """They are read off the blocks, so none can contradict them. A series is named once."""
    spans: dict[str, list[Span]] = defaultdict(list)
    for block in blocks:
        spans[block.key].append(block.span)
    risks: dict[str, Risk] = {}
    for deadline, key in sorted((one.work.deadline, key) for key, one in chores.items() if one.work.deadline):
        chore, needed = chores[key], with_blockers(chores, [key])
        own, left = [span for one in needed for span in spans[one]], sum(unplaced.get(one, 0) for one in needed)
        short = left + sum(span.within(Span(deadline, span.end)).minutes for span in own if span.end > deadline)
        if chore.due and deadline <= now + HORIZON and (short or deadline < now):
            finish = None if left else max((span.end for span in own), default=None)
            risks.setdefault(chore.task.pk, Risk(chore.task, chore.title, chore.due, deadline < now, finish, short))
    return list(risks.values())


def with_blockers(chores: Mapping[str, Chore], keys: Iterable[str]) -> set[str]:
    found, reached = set[str](), set(keys) & chores.keys()
    while reached:
        found |= reached
        reached = {blocker for key in reached for blocker in chores[key].work.after if blocker in chores} - found
    return found


def up_to(blocks: Iterable[Block], minutes: Counter[str]) -> list[Block]:
    """Each task's first blocks, until it has that many minutes."""
    left, chosen = minutes.copy(), []
    for block in blocks:
        if left[block.key] > 0:
            chosen.append(block)
            left[block.key] -= block.span.minutes
    return chosen
