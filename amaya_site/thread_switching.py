"""How turns share the interpreter, so that neither a crowd nor one long computation holds up everyone's replies."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

_USUAL_SECONDS, _SHORT_SECONDS = sys.getswitchinterval(), 0.0001
_computing: list[int] = []
_lock = threading.Lock()

_HEAD_START_SECONDS = 0.05
_WORK_SECONDS, _REST_SECONDS = 0.001, 0.004
_OTHERS_ARE_BUSY_SECONDS = 0.00005


@dataclass
class _Start:
    ends_by: float = 0
    is_over: threading.Event = field(default_factory=threading.Event)


_latest_start = _Start()
_waiting_to_start = threading.Lock()
_own_start: ContextVar[_Start | None] = ContextVar("own_start", default=None)


@contextmanager
def starting_in_order() -> Iterator[None]:
    """Begins once the block that began last has ended, called `let_next_start`, or had its head start.

    Fifty turns that run at once all finish last, and spend half their time on switching.
    """
    global _latest_start
    with _waiting_to_start:
        _latest_start.is_over.wait(_latest_start.ends_by - time.monotonic())
        start = _latest_start = _Start(ends_by=time.monotonic() + _HEAD_START_SECONDS)
    token = _own_start.set(start)
    try:
        yield
    finally:
        start.is_over.set()
        _own_start.reset(token)


def let_next_start() -> None:
    """Call it before waiting on a network."""
    if start := _own_start.get():
        start.is_over.set()


class _Stretch(threading.local):
    """Of a thread's work since it last looked at the others."""

    began = 0.0
    others_had_used = 0.0


_stretch = _Stretch()


def give_way() -> None:
    """Call it often in a long loop. While other threads are busy, the loop takes only a fifth of the time."""
    worked = time.monotonic() - _stretch.began
    if worked < _WORK_SECONDS:
        return
    earlier, _stretch.others_had_used = _stretch.others_had_used, time.process_time() - time.thread_time()
    is_same_loop = worked < _HEAD_START_SECONDS
    if is_same_loop and _stretch.others_had_used - earlier > _OTHERS_ARE_BUSY_SECONDS:
        time.sleep(_REST_SECONDS)
    _stretch.began = time.monotonic()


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
