"""A long run of the state machine in tests/commitments, which compares Amaya with a model of what was promised.

    python -m benchmarks.commitments --operations 100000 --seed 1

It prints each divergence with the steps that led to it, and exits with 1 if there was any.
"""

import argparse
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
MEMORY = Path("/dev/shm")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--operations", type=int, default=100_000, help="run at least so many")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    if MEMORY.is_dir():
        tempfile.tempdir = str(MEMORY)  # The tests' settings make their data folder there.
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", LOG_LEVEL="error")
    django.setup()
    from amaya_site.accounts.storage import ensure_ready
    from tests.commitments.machine import run

    ensure_ready()
    operations: Counter[str] = Counter()
    divergences, started = 0, time.perf_counter()
    for batch in count():
        try:
            run(operations, seeded_with=f"{options.seed}.{batch}", lives=LIVES_PER_BATCH, steps=STEPS_PER_LIFE)
        except Exception as error:
            divergences += 1
            print(f"Batch {batch} diverged. {type(error).__name__}: {error}\n", flush=True)
        rate = operations.total() / (time.perf_counter() - started)
        print(f"{operations.total()} operations, {divergences} divergences, {rate:.1f} a second", flush=True)
        if operations.total() >= options.operations:
            break
    print(", ".join(f"{name} {number}" for name, number in operations.most_common()))
    return 1 if divergences else 0


if __name__ == "__main__":
    sys.exit(main())
