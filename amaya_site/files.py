"""Files that several processes share safely: atomic writes and locks."""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

_LOCK_POLL_SECONDS = 0.01


def lease_path(name: str, owner: str) -> Path:
    """The file whose lock says that some process is doing `name` for this owner."""
    return settings.DATA_DIR / "run" / "leases" / f"{name}.{owner}"


def write_atomically(path: Path, content: bytes, *, durable: bool = True) -> None:
    """Readers see the old content or the new, never a part. `durable` makes that hold through a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


@contextmanager
def file_lock(path: Path, *, wait_seconds: float | None = None) -> Iterator[bool]:
    """Holds an exclusive lock and yields whether it was won. With no `wait_seconds` it waits until it is.

    The kernel releases the lock when its holder dies, so a crash leaves nothing to expire.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield _acquire(descriptor, wait_seconds)
    finally:
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    with file_lock(path, wait_seconds=0) as won:
        return not won


def _acquire(descriptor: int, wait_seconds: float | None) -> bool:
    deadline = time.monotonic() + (wait_seconds or 0)
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait_seconds is None else fcntl.LOCK_NB))
        except BlockingIOError:
            if time.monotonic() >= deadline:
                return False
            time.sleep(_LOCK_POLL_SECONDS)
        else:
            return True
