"""Keeps every process together within Telegram's rate limits, through small shared files."""

import fcntl
import os
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

MESSAGES_PER_WINDOW = 30
WINDOW_SECONDS = 1.07  # Over Telegram's second, since the network bunches requests and a refused one loses its place.
# Telegram tolerates a burst in one chat; after it, one a second. Replies are counted apart, so they delay no reminder.
REMINDER_BURST = 3
REPLY_BURST = 20


@dataclass
class _Pace:
    next_free_at: float = 0
    held_until: float = 0


def wait_for_global_turn() -> None:
    """A sliding window, so that reminders due together go out together."""
    with _numbers("all") as (turns, now):
        turn = max(now, turns[0] + WINDOW_SECONDS) if len(turns) >= MESSAGES_PER_WINDOW else now
        turns[:] = [*turns, turn][-MESSAGES_PER_WINDOW:]
    time.sleep(min(turn - now, 5))


def take_chat_turn(chat_id: int) -> float:
    """Returns 0 and counts a message, or returns the seconds until this chat can take one."""
    with _pace(str(chat_id)) as (pace, now):
        wait = max(pace.held_until - now, pace.next_free_at - (REMINDER_BURST - 1) - now, 0)
        if not wait:
            pace.next_free_at = max(now, pace.next_free_at) + 1
        return wait


def wait_for_reply_turn(chat_id: int) -> None:
    with _pace(f"{chat_id}.replies") as (pace, now):
        wait = pace.next_free_at - (REPLY_BURST - 1) - now
        pace.next_free_at = max(now, pace.next_free_at) + 1
    time.sleep(min(max(wait, 0), 1))


def hold_chat(chat_id: int, seconds: float) -> None:
    """Records Telegram's `retry_after`, so that no other process writes to the chat meanwhile."""
    with _pace(str(chat_id)) as (pace, now):
        pace.held_until = max(pace.held_until, now + seconds)


def seconds_held(chat_id: int) -> float:
    with _pace(str(chat_id)) as (pace, now):
        return max(pace.held_until - now, 0)


@contextmanager
def _pace(name: str) -> Iterator[tuple[_Pace, float]]:
    with _numbers(name) as (numbers, now):
        pace = _Pace(*numbers)
        yield pace, now
        numbers[:] = pace.next_free_at, pace.held_until


@contextmanager
def _numbers(name: str) -> Iterator[tuple[list[float], float]]:
    """Locks a file of timestamps and yields them, with the time, to be changed in place."""
    try:
        descriptor = _open(settings.DATA_DIR.joinpath("run", "pacing", name))
    except OSError:  # With the disk full, an unpaced reminder is better than none.
        yield [], time.time()
        return
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        record, now = os.pread(descriptor, 4096, 0), time.time()
        written_at, *numbers = struct.unpack_from(f"{len(record) // 8}d", record) or [now]
        if now < written_at:  # The clock has jumped back.
            numbers = []
        yield numbers, now
        with suppress(OSError):
            size = os.pwrite(descriptor, struct.pack(f"{len(numbers) + 1}d", now, *numbers), 0)
            if size < len(record):
                os.ftruncate(descriptor, size)
    finally:
        os.close(descriptor)


def _open(path: Path) -> int:
    try:
        return os.open(path, os.O_RDWR)
    except FileNotFoundError:
        path.parent.mkdir(exist_ok=True)
        return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
