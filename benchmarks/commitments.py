"""A long run of the state machine in tests/commitments, which compares Amaya with a model of what was promised.

    python -m benchmarks.commitments --operations 100000 --seed 1 --jobs 2 --keep /tmp/lives
    python -m benchmarks.commitments --machine routines --operations 3000
    python -m benchmarks.commitments --replay /tmp/lives/1.7.json

It prints each divergence with the steps that led to it, and exits with 1 if there was any.
"""

import argparse
import gc
import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import django

LIVES_PER_BATCH = 5
STEPS_PER_LIFE = 60
MOST_DIVERGENCES = 20
MEMORY = Path("/dev/shm")


@dataclass
class _Result:
    batch: str
    operations: Counter[str]
    divergence: str = ""
    script: str = ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--operations", type=int, default=100_000, help="run at least so many")
    parser.add_argument("--machine", choices=["commitments", "routines"], default="commitments")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save there each life that diverges")
    parser.add_argument("--replay", type=Path, nargs="+", metavar="FILE", help="only live these saved lives again")
    parser.add_argument("--jobs", type=int, default=1, help="processes; the lives are the same for any number")
    parser.add_argument("--first-batch", type=int, default=0, help="to go on with a run that was cut short")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=MEMORY if MEMORY.is_dir() else None) as folder:
        if options.replay:
            _set_up(folder)
            return 1 if _replay(options.replay, _machine(options.machine)) else 0
        batches = (f"{options.seed}.{options.first_batch + number}" for number in range(options.operations))
        with get_context("spawn").Pool(options.jobs, _set_up, [folder]) as pool:
            results = pool.imap(partial(_live, options.machine), batches)
            return 1 if _report(results, options.operations, options.keep) else 0


def _set_up(folder: str) -> None:
    tempfile.tempdir = folder  # The tests' settings make this process's data folder there.
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", LOG_LEVEL="error")
    django.setup()
    from amaya_site.accounts.storage import ensure_ready

    ensure_ready()
    gc.set_threshold(20_000)
    gc.freeze()


def _machine(name: str) -> type:
    from tests.commitments.machine import Commitments
    from tests.commitments.routines_machine import Routines

    return Routines if name == "routines" else Commitments


def _live(machine: str, batch: str) -> _Result:
    from tests.commitments.running import Divergence, run

    result = _Result(batch, Counter())
    try:
        run(result.operations, seeded_with=batch, lives=LIVES_PER_BATCH, steps=STEPS_PER_LIFE, kind=_machine(machine))
    except Divergence as divergence:
        result.divergence, result.script = str(divergence), json.dumps(divergence.script)
    return result


def _report(results: Iterable[_Result], least: int, keep: Path | None) -> int:
    operations: Counter[str] = Counter()
    divergences, started = 0, time.perf_counter()
    for result in results:
        operations += result.operations
        if result.divergence:
            divergences += 1
            print(f"Batch {result.batch} diverged. {result.divergence}\n", flush=True)
            if keep:
                keep.mkdir(parents=True, exist_ok=True)
                (keep / f"{result.batch}.json").write_text(result.script)
        total, seconds = operations.total(), time.perf_counter() - started
        print(f"{result.batch}: {total} operations, {divergences} divergences, {total / seconds:.1f}/s", flush=True)
        if total >= least or divergences == MOST_DIVERGENCES:
            break
    print(", ".join(f"{name} {number}" for name, number in operations.most_common()))
    return divergences


def _replay(paths: list[Path], kind: type) -> int:
    from tests.commitments.running import Divergence, replay

    divergences = 0
    for path in paths:
        try:
            replay(json.loads(path.read_text()), kind)
        except Divergence as divergence:
            divergences += 1
            print(f"Batch {path.stem} diverged. {divergence}\n", flush=True)
    print(f"{len(paths)} lives, {divergences} divergences")
    return divergences


if __name__ == "__main__":
    sys.exit(main())
