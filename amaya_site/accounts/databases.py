"""Makes each user's SQLite file appear as a Django database, `u_<user id>`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings

if TYPE_CHECKING:
    from django.db.backends.base.base import BaseDatabaseWrapper

DATABASE_FILE = "amaya.sqlite3"
CACHE_FOLDER = "cache"  # In each user's folder. Backups and exports leave it out.
_USER_ALIAS = re.compile(r"u_[0-9A-Z]{26}")


def is_user_alias(alias: object) -> bool:
    return isinstance(alias, str) and bool(_USER_ALIAS.fullmatch(alias))


def user_folder(user_id: str) -> Path:
    return settings.DATA_DIR / user_id


def file_version(user_id: str) -> list[tuple[int, int]]:
    """Changes with every commit, which lands in the write-ahead log first and in the file later."""
    version, folder = [], user_folder(user_id)
    for name in (f"{DATABASE_FILE}-wal", DATABASE_FILE):
        try:
            status = (folder / name).stat()
        except FileNotFoundError:
            continue
        if status.st_size:
            version.append((status.st_mtime_ns, status.st_size))
    return version


def file_stamp(alias: str) -> tuple[int, int, int] | None:
    """Changes when the file itself is written or replaced."""
    try:
        status = (user_folder(alias.removeprefix("u_")) / DATABASE_FILE).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


@contextmanager
def lock_wait_limit(connection: "BaseDatabaseWrapper", *, milliseconds: int) -> Iterator[None]:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA busy_timeout = {milliseconds:d}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {connection.settings_dict['OPTIONS']['timeout'] * 1000:.0f}")


class Databases(dict[str, dict[str, Any]]):
    """Resolves user aliases on demand and hides them from iteration.

    Django and django-q2 close "all" connections at will, which would end a user's open transaction.
    """

    def __contains__(self, alias: object) -> bool:
        return super().__contains__(alias) or is_user_alias(alias)

    def __missing__(self, alias: str) -> dict[str, Any]:
        if not is_user_alias(alias):
            raise KeyError(alias)
        file = user_folder(alias.removeprefix("u_")) / DATABASE_FILE
        # mode=rw: a mistyped id or a vanished file is an error, not a new empty database.
        return {**self["default"], "NAME": f"{file.as_uri()}?mode=rw"}
