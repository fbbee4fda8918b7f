"""Creates and migrates the control database and every user's file."""

import hashlib
import io
import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import DatabaseError, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from amaya_site.accounts.models import User
from amaya_site.accounts.router import user_app_labels
from amaya_site.accounts.scope import user_connection, user_scope
from amaya_site.accounts.signals import about_to_migrate
from amaya_site.errors import StorageError
from amaya_site.files import file_lock, write_atomically

logger = logging.getLogger(__name__)


@cache
def schema_stamp(*, user_data: bool) -> int:
    """A fingerprint of the migrations, kept in each file's header so that start-up can skip a current file."""
    names = [
        f"{app.label}.{file.name}"
        for app in apps.get_app_configs()
        if (app.label in user_app_labels()) == user_data
        for file in Path(app.path).glob("migrations/[0-9]*.py")
    ]
    return int(hashlib.sha256(" ".join(sorted(names)).encode()).hexdigest()[:7], 16) + 1


def migrate_everything(report: Callable[[str], None] = lambda line: None, *, verify: bool = False) -> list[str]:
    """Brings every database up to date. Returns a line for each user's file that could not be.

    `verify` also reads each file through for damage, which is too slow for every start.
    """
    with file_lock(settings.DATA_DIR / "run" / "migrate.lock"):
        snapshot_once = cache(lambda: about_to_migrate.send(sender=None))
        _migrate_control(snapshot_once)
        report("Control database: up to date.")
        users, problems = list(User.objects.all()), []
        for position, user in enumerate(users, start=1):
            try:
                if verify:
                    _verify(user.database_file)
                outcome = _migrate_user(user, snapshot_once)
            except (sqlite3.Error, DatabaseError, StorageError) as error:
                outcome = "failed"
                problems.append(f"{user.database_file} cannot be used: {error}")
            report(f"User {position}/{len(users)} {user.pk}: {outcome}.")
        return problems


def ensure_ready() -> None:
    """What each command does first, so that it works on an empty or outdated data folder."""
    for problem in migrate_everything():
        logger.error("%s. Other users are not affected.", problem)


def create_user_file(user: User) -> None:
    """Copies an empty, migrated database, which is far quicker than migrating a new one."""
    blank = blank_user_file()
    with file_lock(blank.with_suffix(".lock")):
        if blank.exists():
            write_atomically(user.database_file, blank.read_bytes())
            return
        write_atomically(user.database_file, b"")
        with user_connection(user.database_alias) as connection:
            _apply_user_migrations(user)
            # Reading it as a plain file drops this process's locks on it. With a connection left open, another
            # process would take itself for the last one, and delete the log that this one still writes to.
            connection.close()
        write_atomically(blank, user.database_file.read_bytes())


def blank_user_file() -> Path:
    return settings.DATA_DIR / "run" / f"blank-{schema_stamp(user_data=True)}.sqlite3"


def _migrate_control(before_change: Callable[[], object]) -> None:
    file, stamp = Path(connections["default"].settings_dict["NAME"]), schema_stamp(user_data=False)
    try:
        found = _read_stamp(file) if file.exists() else 0
        if found != stamp:
            if found:
                before_change()
            call_command(migrate.Command(), interactive=False, skip_checks=True, verbosity=0, stdout=io.StringIO())
            _write_stamp("default", stamp)
    except (sqlite3.Error, DatabaseError) as error:
        raise StorageError(f"{file} cannot be used: {error}.") from error


def _migrate_user(user: User, before_change: Callable[[], object]) -> str:
    if _read_stamp(user.database_file) == schema_stamp(user_data=True):
        return "up to date"
    if not user.database_file.stat().st_size:
        raise StorageError("the file is empty")  # Migrating it would pass off lost data as a fresh start.
    before_change()
    _apply_user_migrations(user)
    return "migrated"


def _apply_user_migrations(user: User) -> None:
    with user_scope(user):
        connection = connections[user.database_alias]
        executor = MigrationExecutor(connection)
        applied = MigrationRecorder(connection).applied_migrations()
        if any(key[0] in user_app_labels() and key not in executor.loader.disk_migrations for key in applied):
            raise StorageError("it was written by a newer version of Amaya")
        executor.migrate([node for node in executor.loader.graph.leaf_nodes() if node[0] in user_app_labels()])
        _write_stamp(user.database_alias, schema_stamp(user_data=True))


def forget_stamp(alias: str) -> None:
    """After a partial or backward migration, the next start must look at the file properly."""
    _write_stamp(alias, -1)


def _verify(file: Path) -> None:
    if (finding := _pragma(file, "quick_check(1)")) != "ok":
        raise StorageError(f"it is damaged ({' '.join(finding.split())})")


def _read_stamp(file: Path) -> int:
    return _pragma(file, "user_version")


def _pragma(file: Path, name: str) -> Any:
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True, timeout=2)) as connection:
        return connection.execute(f"PRAGMA {name}").fetchone()[0]


def _write_stamp(alias: str, stamp: int) -> None:
    with connections[alias].cursor() as cursor:
        cursor.execute(f"PRAGMA user_version = {stamp:d}")
