"""Keeps users' connections open for a moment, since opening one costs more than a dozen queries.

Only the long-running processes that never fork switch it on. Elsewhere a connection is closed at once.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from django.db import DatabaseError
from django.db.backends.base.base import BaseDatabaseWrapper

from amaya_site.accounts.databases import file_stamp, lock_wait_limit

IDLE_SECONDS = 5
SETTLE_SECONDS = 0.2  # Within a turn, the next thread wants the connection sooner than this.


@dataclass(frozen=True)
class _Idle:
    connection: BaseDatabaseWrapper
    since: float
    stamp: object = None  # Of the file once its log is empty, since someone may then replace it.


class IdleConnections:
    """Each costs three descriptors and about a megabyte, so only `most` are kept."""

    def __init__(self) -> None:
        self.most = 0
        self._idle: list[_Idle] = []
        self._lock = threading.Lock()

    def take(self, alias: str) -> BaseDatabaseWrapper | None:
        while found := self._remove(lambda idle: idle.connection.alias == alias, most=1):
            if found[0].stamp in (None, file_stamp(alias)):
                return found[0].connection
            found[0].connection.close()
        return None

    def give_back(self, connection: BaseDatabaseWrapper) -> None:
        if self.most and connection.connection and not (connection.errors_occurred or connection.in_atomic_block):
            if not connection.allow_thread_sharing:
                connection.inc_thread_sharing()
            self._keep(_Idle(connection, time.monotonic()))
        else:
            connection.close()

    def tend(self) -> None:
        """Closes those that have been idle for long, and empties the logs of the others."""
        now = time.monotonic()
        for idle in self._remove(lambda idle: now - idle.since > IDLE_SECONDS):
            idle.connection.close()
        for idle in self._remove(lambda idle: not idle.stamp and now - idle.since > SETTLE_SECONDS):
            if _checkpoint(idle.connection):
                self._keep(replace(idle, stamp=file_stamp(idle.connection.alias)))
            else:
                idle.connection.close()

    def _keep(self, idle: _Idle) -> None:
        with self._lock:
            self._idle.append(idle)
            oldest = self._idle.pop(0) if len(self._idle) > self.most else None
        if oldest:
            oldest.connection.close()

    def _remove(self, is_wanted: Callable[[_Idle], bool], *, most: int | None = None) -> list[_Idle]:
        """The latest first."""
        with self._lock:
            found = [idle for idle in reversed(self._idle) if is_wanted(idle)][:most]
            self._idle = [idle for idle in self._idle if idle not in found]
        return found


def _checkpoint(connection: BaseDatabaseWrapper) -> bool:
    """Empties the log, as closing would, so that the file can be copied or replaced by itself. False if it is busy."""
    with suppress(DatabaseError), lock_wait_limit(connection, milliseconds=0), connection.cursor() as cursor:
        is_busy, *_pages = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy
    return False


idle_connections = IdleConnections()
