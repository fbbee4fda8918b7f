"""Keeps one thread's long computation from holding up everyone else's replies."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL_SECONDS, _SHORT_SECONDS = sys.getswitchinterval(), 0.0001
_computing: list[int] = []
_lock = threading.Lock()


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
