"""Long runs of writes, in transactions so short that the user's reminders get the lock in between."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from amaya_site.accounts.scope import user_atomic, user_database

T = TypeVar("T")

# SQLite has no queue: a waiting writer asks again every 0.1 s at most, so a longer pause is sure to let it in.
BATCH_SECONDS = 0.2
PAUSE_SECONDS = 0.11


class _RollBack(Exception):
    pass


@contextmanager
def _batch(*, dry_run: bool) -> Iterator[None]:
    """A dry run does the real work and rolls it back, so that it finds whatever the real run would."""
    with suppress(_RollBack), user_atomic():
        yield
        if dry_run:
            raise _RollBack


def let_other_writers_in() -> None:
    if not user_database().in_atomic_block:  # A pause would only keep the lock for longer.
        time.sleep(PAUSE_SECONDS)


def in_batches(
    items: Sequence[T],
    step: Callable[[T], object],
    *,
    seconds: float | None = None,
    dry_run: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    done = 0
    while done < len(items):
        if done:
            let_other_writers_in()
        with _batch(dry_run=dry_run):
            deadline = time.monotonic() + (seconds or BATCH_SECONDS)
            while done < len(items):
                step(items[done])
                done += 1
                if time.monotonic() > deadline:
                    break
        if progress:
            progress(done, len(items))
