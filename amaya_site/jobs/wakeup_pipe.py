"""A named pipe lets one process wake another at once, so that neither has to poll quickly."""

import os
import select
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from django.conf import settings


def notify(name: str) -> None:
    with suppress(OSError):  # Nobody is listening, or they have been notified already.
        descriptor = os.open(_pipe(name), os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(descriptor, b"!")
        finally:
            os.close(descriptor)


def wait(name: str, seconds: float) -> None:
    """Returns when notified, or after `seconds`."""
    try:
        descriptor = _listen(_pipe(name))
    except OSError:  # Some mounted folders cannot hold a named pipe.
        time.sleep(min(seconds, 0.05))
        return
    if select.select([descriptor], [], [], seconds)[0]:
        with suppress(BlockingIOError):
            os.read(descriptor, 65536)


def _pipe(name: str) -> Path:
    return settings.DATA_DIR / "run" / f"{name}.bell"


@cache
def _listen(pipe: Path) -> int:
    with suppress(FileExistsError):
        os.mkfifo(pipe, 0o600)
    return os.open(pipe, os.O_RDWR | os.O_NONBLOCK)  # Also open for writing, so that it never reads as ended.
