"""Long runs of writes, in transactions so short that the user's reminders get the lock in between."""

import gc
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from amaya_site.accounts.scope import user_atomic, user_database

T = TypeVar("T")

# SQLite has no queue: a waiting writer asks again every 0.1 s at most, so a longer pause is sure to let it in.
BATCH_SECONDS = 0.15  # With the step that passes it and the commit, under 0.2 s.
PAUSE_SECONDS = 0.11
# For its first 0.2 s it asks every 0.05 s at most, so batches that end within that time need only half the pause.
_BRIEF_BATCH_SECONDS = 0.1
_BRIEF_PAUSE_SECONDS = 0.055


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def let_other_writers_in() -> None:
    if not user_database().in_atomic_block:  # A pause would only keep the lock for longer.
        time.sleep(PAUSE_SECONDS)


def in_batches(
    items: Sequence[T],
    step: Callable[[T], object],
    *,
    dry_run: bool = False,
    progress: Callable[[int, int], object] | None = None,
) -> None:
    """A dry run does the real work and rolls it back, so that it finds whatever the real run would."""
    done = 0
    while done < len(items):
        if done:
            let_other_writers_in()
        with user_atomic():
            deadline = time.monotonic() + BATCH_SECONDS
            while done < len(items):
                step(items[done])
                done += 1
                if time.monotonic() > deadline:
                    break
            if dry_run:
                user_database().set_rollback(True)
        if progress:
            progress(done, len(items))


def in_brief_batches(items: Iterable[T], step: Callable[[T], object], *, meanwhile: Iterable[object] = ()) -> None:
    """For work that nobody is waiting on. The pauses are spent on advancing `meanwhile`, which must not write."""
    waiting, chores = deque(items), iter(meanwhile)
    while waiting:
        with _without_collecting_garbage(), user_atomic():
            deadline = time.monotonic() + _BRIEF_BATCH_SECONDS
            step(waiting.popleft())
            while waiting and time.monotonic() < deadline:
                step(waiting.popleft())
        if waiting:
            deadline = time.monotonic() + _BRIEF_PAUSE_SECONDS
            for _chore in chores:
                if time.monotonic() > deadline:
                    break
            time.sleep(max(0, deadline - time.monotonic()))


@contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """With thousands of entries in memory, one collection takes as long as a batch."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
