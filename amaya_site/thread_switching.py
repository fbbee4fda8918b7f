"""How turns share the interpreter, so that neither a crowd nor one long computation holds up everyone's replies."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_USUAL_SECONDS, _SHORT_SECONDS = sys.getswitchinterval(), 0.0001
_computing: list[int] = []
_lock = threading.Lock()

_LONG_AFTER_SECONDS = 0.03
_WORK_SECONDS, _REST_SECONDS = 0.001, 0.008
_BUSY_SECONDS = 0.0002  # Less is a thread that only woke to look at the time.
_CORE_FIELD = 36  # In /proc/self/stat, counted from the end of the program's name.


def stay_on_this_core() -> None:
    """Python runs one thread at a time, and in a crowd passing its lock between cores costs as much as the work.

    Call it after heavy work, for which Linux will have chosen a fast core. Later threads inherit the choice.
    """
    if sys.platform == "linux":
        with suppress(OSError):  # A sandbox may forbid it, and a thread may have ended.
            core = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[_CORE_FIELD])
            for thread in threading.enumerate():
                os.sched_setaffinity(thread.native_id or 0, {core})


@contextmanager
def taking_short_turns() -> Iterator[None]:
    """A turn gives up the interpreter at each of its queries, and beside a busy thread waits 5 ms to get it back.

    This shortens the wait, but only meanwhile: in a crowd of ordinary turns, the extra switching only costs time.
    """
    with _lock:
        _computing.append(threading.get_ident())
        sys.setswitchinterval(_SHORT_SECONDS)
    try:
        yield
    finally:
        with _lock:
            _computing.remove(threading.get_ident())
            sys.setswitchinterval(_SHORT_SECONDS if _computing else _USUAL_SECONDS)


class LongLoop:
    """Call `give_way` at each step. Once the loop has gone on for a while, it rests whenever other threads are busy."""

    def __init__(self) -> None:
        self._next_look_at = time.monotonic() + _LONG_AFTER_SECONDS
        self._used_by_others = _used_by_others()

    def give_way(self) -> None:
        if time.monotonic() < self._next_look_at:
            return
        earlier, self._used_by_others = self._used_by_others, _used_by_others()
        if self._used_by_others - earlier > _BUSY_SECONDS:
            time.sleep(_REST_SECONDS)
        self._next_look_at = time.monotonic() + _WORK_SECONDS


def _used_by_others() -> float:
    return time.process_time() - time.thread_time()
