"""The week's solver beside OR-Tools CP-SAT, on the same weeks and constraints.

pip install -r requirements-benchmarks.txt
python -m benchmarks.week_solver [--first-seed N] [--answers FILE]
"""

import argparse
import json
import os
import statistics
import time
from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from random import Random

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "amaya_site.settings")
django.setup()

from benchmarks.weeks import DAY, Week, generate, without  # noqa: E402
from schedule_app.planning.packing import SHORTEST_SITTING, Sitting  # noqa: E402

WEEKS = {"loose": 20, "tight": 60, "awkward": 40, "overloaded": 20}
SECONDS, UNIT = 10, 5


def cp_sat(week: Week) -> tuple[int, int]:
    """The weighted minutes on time that it reached, and the most that it could not rule out."""
    from ortools.sat.python import cp_model

    model, last = cp_model.CpModel(), len(week.free)
    blockers = {key for one in week.work for key in one.after}
    in_gap, on_time, done, first_gap, last_gap = [[] for _ in week.free], {}, {}, {}, {}
    for one in week.work:
        key, units, own = one.key, one.minutes // UNIT, []
        shortest = min(SHORTEST_SITTING, one.minutes) // UNIT
        on_time[key], done[key] = model.new_bool_var(""), model.new_bool_var("")
        first_gap[key], last_gap[key] = model.new_int_var(0, last, ""), model.new_int_var(0, last, "")
        model.add(on_time[key] <= done[key] if key in blockers else on_time[key] == done[key])
        for index, (start, end) in enumerate(week.free):
            most = min(units, (end - start) // UNIT)
            is_open = one.windows is None or any(opens <= start and end <= closes for opens, closes in one.windows)
            if most < shortest or start < one.earliest or not is_open or (end > one.deadline and key not in blockers):
                continue
            used, amount = model.new_bool_var(""), model.new_int_var(0, most, "")
            model.add(amount >= shortest * used)
            model.add(amount <= most * used)
            if one.after or key in blockers:
                model.add(first_gap[key] <= index).only_enforce_if(used)
                model.add(last_gap[key] >= index).only_enforce_if(used)
            if end > one.deadline:
                model.add_implication(used, ~on_time[key])
            own.append(amount)
            in_gap[index].append(amount)
        model.add(sum(own) == units * done[key])
    for one in week.work:
        for blocker in one.after:
            model.add_implication(done[one.key], done[blocker])
            model.add(last_gap[blocker] <= first_gap[one.key])
    for amounts, (start, end) in zip(in_gap, week.free, strict=True):
        model.add(sum(amounts) <= (end - start) // UNIT)
    for day in week.day_starts if week.daily_cap else ():
        that_day = (own for own, (start, _) in zip(in_gap, week.free, strict=True) if day <= start < day + DAY)
        model.add(sum(map(sum, that_day)) <= week.daily_cap // UNIT)
    model.maximize(sum(one.weight * one.minutes * on_time[one.key] for one in week.work))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, SECONDS
    is_solved = solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return round(solver.objective_value) if is_solved else 0, round(solver.best_objective_bound)


def worth(week: Week, late: Container[str] = ()) -> int:
    return sum(one.weight * one.minutes for one in week.work if one.key not in late)


def compare(first_seed: int, answers_file: Path | None) -> None:
    answers = json.loads(answers_file.read_text()) if answers_file and answers_file.exists() else {}
    for kind, count in WEEKS.items():
        rows = []
        for seed in range(first_seed, first_seed + count):
            week = generate(kind, seed)
            if (name := f"{kind} {seed}") not in answers:
                answers[name] = cp_sat(week)
                if answers_file:
                    answers_file.write_text(json.dumps(answers))
            rows.append((worth(week), worth(week, week.solve().late), *answers[name]))
        both = sum(whole == ours == theirs for whole, ours, theirs, _ in rows)
        whole_weeks = [sum(row[0] == row[column] for row in rows) for column in (1, 2)]
        _, ours, theirs, bound = map(sum, zip(*rows, strict=True))
        print(
            f"{kind}, {count} weeks: every deadline met by Amaya in {whole_weeks[0]}, by CP-SAT in {whole_weeks[1]}, "
            f"by both in {both}. Weighted work on time: {ours / theirs:.1%} of CP-SAT's "
            f"(worst week {min(row[1] / max(row[2], 1) for row in rows):.1%}), {ours / bound:.1%} of its upper bound. "
            f"CP-SAT proved {sum(row[2] == row[3] for row in rows)} optimal.",
            flush=True,
        )


def speed(first_seed: int) -> None:
    for kind in ("tight", "overloaded"):
        times = []
        for seed in range(first_seed, first_seed + 10):
            week, began = generate(kind, seed, days=14, tasks=200), time.process_time()
            week.solve()
            times.append((time.process_time() - began) * 1000)
        print(f"200 tasks, 14 days, {kind}: median {statistics.median(times):.0f} ms of CPU, worst {max(times):.0f} ms")


def disruption(first_seed: int) -> None:
    """Free time allows it if the work that was hit fits, in time and in order, around the sittings that were not."""
    only_hit = needless = forced = 0
    for seed in range(first_seed, first_seed + 200):
        week = generate("loose", seed)
        before = week.solve()
        if before.late:
            continue
        start = Random(seed).choice(before.sittings).start
        week = replace(week, free=without(week.free, start, start + 60))
        spared = {one for one in before.sittings if one.end <= start or one.start >= start + 60}
        if spared <= set(week.solve(keep=before.sittings).sittings):
            only_hit += 1
        elif _fits_around(week, spared):
            needless += 1
        else:
            forced += 1
    print(f"New meeting: only hit blocks moved in {only_hit} weeks; more had to in {forced}, need not in {needless}")


def _fits_around(week: Week, spared: set[Sitting]) -> bool:
    free, rest = week.free, []
    for sitting in spared:
        free = without(free, sitting.start, sitting.end)
    for one in week.work:
        if minutes := one.minutes - sum(s.end - s.start for s in spared if s.key == one.key):
            waiting = {other.key for other in week.work if one.key in other.after}
            earliest = max([one.earliest, *(s.end for s in spared if s.key in one.after)])
            deadline = min([one.deadline, *(s.start for s in spared if s.key in waiting)])
            rest.append(replace(one, minutes=minutes, earliest=earliest, deadline=deadline))
    solution = replace(week, work=rest, free=free).solve()
    everything = [*solution.sittings, *spared]
    days = [sum(s.end - s.start for s in everything if s.start // DAY == day // DAY) for day in week.day_starts]
    hit = {one.key for one in rest}
    waits = [(blocker, one.key) for one in week.work for blocker in one.after if blocker in hit]
    in_order = all(a.end <= b.start for a in everything for b in everything if (a.key, b.key) in waits)
    return not solution.late and in_order and max(days) <= (week.daily_cap or DAY)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--answers", type=Path, help="keeps CP-SAT's answers between runs")
    options = parser.parse_args()
    compare(options.first_seed, options.answers)
    speed(options.first_seed)
    disruption(options.first_seed)
