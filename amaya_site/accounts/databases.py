"""Makes each user's SQLite file appear as a Django database, `u_<user id>`."""

import re
from pathlib import Path
from typing import Any

from django.conf import settings

DATABASE_FILE = "amaya.sqlite3"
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
