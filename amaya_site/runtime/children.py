"""Child processes that share their parent's memory and never outlive it."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import NoReturn

from django.db import connections

from amaya_site.errors import AmayaError

logger = logging.getLogger(__name__)

REFUSED = 78  # The exit code of a child that has printed why it cannot run; starting it again would not help.
_RESTART_PAUSE_SECONDS = 1


@cache
def _lifeline() -> tuple[int, int]:
    """A pipe that only the supervisor holds open for writing, so it ends when the supervisor does."""
    return os.pipe()


@cache
def _let_go_of_lifeline() -> None:
    """Only once, since in a child's own child the number may stand for another file."""
    os.close(_lifeline()[1])


def settle_proxies() -> None:
    """Call it before forking: macOS can crash a child that asks for the system's proxies.

    Python asks only while the environment names no proxy, so the answer is put there.
    """
    if sys.platform == "darwin":
        from urllib.request import getproxies

        for scheme, address in ({"no": "localhost,127.0.0.1"} | getproxies()).items():
            os.environ.setdefault(f"{scheme}_proxy", address)


def die_with_supervisor() -> None:
    def watch() -> None:
        os.read(_lifeline()[0], 1)
        os._exit(1)

    threading.Thread(target=watch, name="lifeline", daemon=True).start()


class Child:
    """With `own_group`, the child leads a process group, and all that it forks is stopped along with it."""

    def __init__(self, name: str, main: Callable[[], None], *, own_group: bool) -> None:
        self.name = name
        self._main = main
        self._own_group = own_group
        self._pid: int | None = None
        self._started_at = float("-inf")

    @property
    def running(self) -> bool:
        return self._pid is not None

    def start(self) -> None:
        """Does nothing just after the last start, so that a child that dies at once does not spin."""
        if self.running or time.monotonic() - self._started_at < _RESTART_PAUSE_SECONDS:
            return
        _lifeline()
        connections.close_all()  # An SQLite connection must not cross a fork.
        sys.stdout.flush()
        self._started_at = time.monotonic()
        self._pid = os.fork() or self._become_child()

    def reap(self) -> int | None:
        """The exit code, once, after the child has ended."""
        if self._pid is None:
            return None
        pid, status = os.waitpid(self._pid, os.WNOHANG)
        if not pid:
            return None
        if self._own_group:
            self.kill()
        self._pid = None
        return os.waitstatus_to_exitcode(status)

    def ask_to_stop(self) -> None:
        if self._pid:
            os.kill(self._pid, signal.SIGTERM)

    def kill(self) -> None:
        if self._pid:
            with suppress(ProcessLookupError, PermissionError):
                (os.killpg if self._own_group else os.kill)(self._pid, signal.SIGKILL)

    def _become_child(self) -> NoReturn:
        code = 1
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the supervisor's to handle.
            _let_go_of_lifeline()
            if self._own_group:
                os.setpgid(0, 0)
            die_with_supervisor()
            self._main()
            code = 0
        except AmayaError as error:
            print(error, file=sys.stderr)
            code = REFUSED
        except BaseException:
            logger.critical("The %s process failed", self.name, exc_info=True)
        finally:
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(code)


def stop_children(children: Sequence[Child], *, grace_seconds: float) -> None:
    for child in children:
        child.ask_to_stop()
    deadline = time.monotonic() + grace_seconds
    while running := [child for child in children if child.running]:
        time.sleep(0.02)
        for child in running:
            if child.reap() is None and time.monotonic() > deadline:
                child.kill()
