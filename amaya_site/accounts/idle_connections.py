"""Keeps users' connections open for a moment, since opening one costs more than a dozen queries.

Only the long-running processes that never fork switch it on. Elsewhere a connection is closed at once.
"""

import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from django.db import DatabaseError
from django.db.backends.base.base import BaseDatabaseWrapper

from amaya_site.accounts.databases import file_stamp, lock_wait_limit

IDLE_SECONDS = 5


@dataclass(frozen=True)
class _Idle:
    connection: BaseDatabaseWrapper
    since: float
    stamp: object  # Of the file, which someone may replace meanwhile. None while another connection is in use.


class IdleConnections:
    """Each costs three descriptors and about a megabyte, so only `most` are kept."""

    def __init__(self) -> None:
        self.most = 0
        self._idle: list[_Idle] = []
        self._in_use: Counter[str] = Counter()
        self._lock = threading.Lock()

    def take(self, alias: str) -> BaseDatabaseWrapper | None:
        """Call `give_back` afterwards, also with a connection that had to be opened."""
        with self._lock:
            is_first = not self._in_use[alias]
            self._in_use[alias] += 1
            own = [idle for idle in self._idle if idle.connection.alias == alias]
            is_stale = bool(own) and is_first and own[-1].stamp != file_stamp(alias)
            self._remove(own if is_stale else own[-1:])
        if is_stale:
            _close(own)
        return own[-1].connection if own and not is_stale else None

    def give_back(self, connection: BaseDatabaseWrapper) -> None:
        with self._lock:
            self._in_use -= Counter([connection.alias])
            is_last = not self._in_use[connection.alias]
        is_sound = connection.connection and not (connection.errors_occurred or connection.in_atomic_block)
        if not (self.most and is_sound and (not is_last or _checkpoint(connection))):
            connection.close()
            return
        if not connection.allow_thread_sharing:
            connection.inc_thread_sharing()
        with self._lock:
            self._idle.append(_Idle(connection, time.monotonic(), file_stamp(connection.alias) if is_last else None))
            extra = self._idle[: -self.most]
            self._remove(extra)
        _close(extra)

    def close_expired(self) -> None:
        with self._lock:
            expired = [idle for idle in self._idle if time.monotonic() - idle.since > IDLE_SECONDS]
            self._remove(expired)
        _close(expired)

    def _remove(self, unwanted: list[_Idle]) -> None:
        self._idle = [idle for idle in self._idle if idle not in unwanted]


def _checkpoint(connection: BaseDatabaseWrapper) -> bool:
    """Empties the log, as closing would, so that the file can be copied or replaced by itself. False if it is busy."""
    with suppress(DatabaseError), lock_wait_limit(connection, milliseconds=0), connection.cursor() as cursor:
        is_busy, *_pages = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy
    return False


def _close(unwanted: list[_Idle]) -> None:
    for idle in unwanted:
        idle.connection.close()


idle_connections = IdleConnections()
