"""A long run of the state machine in tests/commitments, which compares Amaya with a model of what was promised.

    python -m benchmarks.commitments --operations 100000 --seed 1 --keep /tmp/lives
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
from itertools import count
from pathlib import Path

import django

LIVES_PER_BATCH = 5
STEPS_PER_LIFE = 60
MOST_DIVERGENCES = 20
MEMORY = Path("/dev/shm")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--operations", type=int, default=100_000, help="run at least so many")
    parser.add_argument("--machine", choices=["commitments", "routines"], default="commitments")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save there each life that diverges")
    parser.add_argument("--replay", type=Path, nargs="+", metavar="FILE", help="only live these saved lives again")
    options = parser.parse_args()

    if MEMORY.is_dir():
        tempfile.tempdir = str(MEMORY)  # The tests' settings make their data folder there.
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", LOG_LEVEL="error")
    django.setup()
    from amaya_site.accounts.storage import ensure_ready

    ensure_ready()
    gc.set_threshold(20_000)
    kind = _machine(options.machine)
    gc.freeze()
    if options.replay:
        return 1 if _replay(options.replay, kind) else 0
    return 1 if _explore(options.operations, options.seed, options.keep, kind) else 0


def _machine(name: str) -> type:
    from tests.commitments.machine import Commitments
    from tests.commitments.routines_machine import Routines

    return Routines if name == "routines" else Commitments


def _explore(least: int, seed: int, keep: Path | None, kind: type) -> int:
    from tests.commitments.machine import Divergence, run

    operations: Counter[str] = Counter()
    divergences, started = 0, time.perf_counter()
    for batch in (f"{seed}.{number}" for number in count()):
        try:
            run(operations, seeded_with=batch, lives=LIVES_PER_BATCH, steps=STEPS_PER_LIFE, kind=kind)
        except Divergence as divergence:
            divergences += 1
            print(f"Batch {batch} diverged. {divergence}\n", flush=True)
            if keep:
                keep.mkdir(parents=True, exist_ok=True)
                (keep / f"{batch}.json").write_text(json.dumps(divergence.script))
        rate = operations.total() / (time.perf_counter() - started)
        print(f"{operations.total()} operations, {divergences} divergences, {rate:.1f} a second", flush=True)
        if operations.total() >= least or divergences == MOST_DIVERGENCES:
            break
    print(", ".join(f"{name} {number}" for name, number in operations.most_common()))
    return divergences


def _replay(paths: list[Path], kind: type) -> int:
    from tests.commitments.machine import Divergence, replay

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
