"""One `runbot` for each data folder."""

import resource
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

from amaya_site.errors import Conflict
from amaya_site.files import file_lock, is_locked

_WAIT_SECONDS = 2  # The children of a runbot that was just killed hold the lock for a moment longer.
_OPEN_FILES = 8192


@contextmanager
def be_the_only_runbot() -> Iterator[None]:
    with file_lock(_lock_file(), wait_seconds=_WAIT_SECONDS) as won:
        if not won:
            raise Conflict(f"Another runbot is already running on {settings.DATA_DIR}. Stop it first.")
        _allow_more_open_files()
        yield


def runbot_is_running() -> bool:
    return is_locked(_lock_file())


def _lock_file() -> Path:
    return settings.DATA_DIR / "run" / "runbot.lock"


def _allow_more_open_files() -> None:
    """Each conversation in progress holds about ten, and the usual limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
