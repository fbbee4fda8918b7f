"""The solver's invariants on seeded weeks, and what it chooses in small ones."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from benchmarks.weeks import DAY, LOADS, Week, generate, without
from schedule_app.planning.solver import Sitting, Work, solve

DAYS = [(day * DAY + 540, day * DAY + 1020) for day in range(5)]


def odd_week(seed):
    """Any minute, empty and overdue work, overlapping free time, unknown blockers and cycles."""
    random = Random(seed)

    def stretches(count):
        starts = (random.randrange(3 * DAY) for _ in range(count))
        return tuple((start, start + random.randrange(400)) for start in starts)

    work = [
        Work(
            key=str(number),
            minutes=random.choice([0, 7, 30, 59, 61, 125, 300]),
            deadline=random.choice([None, random.randrange(-DAY, 4 * DAY)]),
            weight=random.choice([1, 2, 8]),
            earliest=random.choice([0, 0, random.randrange(2 * DAY)]),
            after=tuple(str(random.randrange(12)) for _ in range(random.choice([0, 0, 0, 1, 2]))),
            windows=random.choice([None, None, stretches(4)]),
        )
        for number in range(random.randrange(9))
    ]
    return Week(work, list(stretches(random.randrange(10))), [0, DAY, 2 * DAY, 3 * DAY], random.choice([None, 200]))


def minutes_of(stretches):
    return {minute for start, end in stretches for minute in range(start, end)}


def check(week, solution):
    assert all(one.end <= other.start for one, other in pairwise(solution.sittings))
    used = minutes_of((one.start, one.end) for one in solution.sittings)
    assert used <= minutes_of(week.free)
    assert max(Counter(minute // DAY for minute in used).values(), default=0) <= (week.daily_cap or DAY)
    own = {one.key: [(s.start, s.end) for s in solution.sittings if s.key == one.key] for one in week.work}
    for one in week.work:
        given = minutes_of(own[one.key])
        assert len(given) + solution.unplaced.get(one.key, 0) == one.minutes >= len(given)
        assert all(end - start >= min(30, one.minutes) for start, end in own[one.key])
        assert all(minute >= one.earliest for minute in given)
        assert one.windows is None or given <= minutes_of(one.windows)
        for blocker in own.keys() & one.after if given else ():
            assert blocker not in solution.unplaced
            assert all(end <= min(given) for _, end in own[blocker])
        if one.deadline is not None and one.deadline <= week.day_starts[-1] + DAY:
            assert solution.late.get(one.key, 0) == one.minutes - sum(minute < one.deadline for minute in given)


def check_through_a_disruption(week, seed):
    check(week, first := week.solve())
    assert week.solve() == first
    random = Random(seed)
    start = random.choice([one.start for one in first.sittings] or [0]) + random.choice([-15, 0, 20])
    work = [replace(one, minutes=max(one.minutes + random.choice([0, 0, 0, -20, 10]), 0)) for one in week.work]
    changed = replace(week, work=work, free=without(week.free, start, start + 90))
    check(changed, changed.solve(keep=first.sittings))


@pytest.mark.parametrize("kind", LOADS)
def test_the_invariants_hold_in_generated_weeks(kind):
    for seed in range(3):
        check_through_a_disruption(generate(kind, seed, days=3), seed)


def test_the_invariants_hold_in_odd_weeks():
    for seed in range(150):
        check_through_a_disruption(odd_week(seed), seed)


def test_a_plan_that_nothing_has_hit_stays():
    for week in [*(generate(kind, 0, days=3) for kind in LOADS), *map(odd_week, range(60))]:
        first = week.solve()
        assert set(first.sittings) <= set(week.solve(keep=first.sittings).sittings)


def starts(solution):
    return list(dict.fromkeys(one.key for one in solution.sittings))


def test_overdue_work_comes_first_unless_that_costs_a_deadline():
    eggs, bill = Work("eggs", 30, None, 8), Work("bill", 30, -DAY, 1)
    assert starts(solve([eggs, bill], DAYS)) == ["bill", "eggs"]
    solution = solve([eggs, bill, Work("talk", 60, 600, 1)], DAYS)
    assert (starts(solution), solution.late) == (["talk", "bill", "eggs"], {"bill": 30})


def test_important_work_goes_first_when_there_is_time_to_spare():
    work = [Work("filing", 60, 4 * DAY, 1), Work("thesis", 60, None, 8), Work("form", 30, 700, 1)]
    assert starts(solve(work, DAYS)) == ["form", "thesis", "filing"]


def test_when_not_everything_fits_the_least_important_is_late():
    solution = solve([Work("low", 300, DAY - 1, 1), Work("high", 300, DAY, 8)], DAYS)
    assert list(solution.late) == ["low"]
    assert not solution.unplaced


def test_long_work_is_cut_into_sittings_with_breaks():
    assert solve([Work("report", 270, None, 1)], DAYS).sittings == [
        Sitting("report", 540, 660),
        Sitting("report", 670, 760),
        Sitting("report", 770, 830),
    ]


def test_a_meeting_moves_only_what_it_hits():
    work = [Work(str(number), 60, 3 * DAY, 2) for number in range(10)]
    hit, *others = before = solve(work, DAYS).sittings
    after = solve(work, without(DAYS, hit.start, hit.end), keep=before).sittings
    assert set(after) - set(others) == {Sitting(hit.key, DAY + 660, DAY + 720)}
    assert len(after) == 10


def test_a_new_deadline_moves_no_more_than_it_needs():
    work = [Work(str(number), 60, None, 2) for number in range(10)]
    before = solve(work, DAYS).sittings
    after = solve([*work, Work("urgent", 60, DAY, 2)], DAYS, keep=before)
    assert (len(set(before) - set(after.sittings)), after.late) == (1, {})


def test_a_few_more_minutes_lengthen_the_sitting():
    assert solve([Work("a", 70, None, 1)], DAYS, keep=[Sitting("a", 600, 660)]).sittings == [Sitting("a", 600, 670)]
