"""The data folder, the control database and each user's file."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError
from django.utils.translation import gettext as _

from agent_app.doctor.findings import Finding
from agent_app.transfer.backups import CONTROL_FILE
from amaya_site.accounts.models import User
from amaya_site.accounts.storage import migrate_everything
from amaya_site.errors import StorageError

LOW_SPACE_MB = 200


def check_data_folder() -> Iterator[Finding]:
    subject, folder = _("Data folder"), settings.DATA_DIR
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"?")
    except OSError as error:
        fix = _("Free some space, or set AMAYA_DATA_DIR to a folder that this account can write to.")
        yield Finding("fail", subject, f"{folder}: {error.strerror}", fix)
        return
    free_mb = shutil.disk_usage(folder).free // 1_000_000
    detail = _("%(folder)s, with %(free)d MB free.") % {"folder": folder, "free": free_mb}
    if free_mb < LOW_SPACE_MB:
        yield Finding("warn", subject, detail, _("Free some space: on a full disk nothing new can be stored."))
    else:
        yield Finding("ok", subject, detail)


def check_databases() -> Iterator[Finding]:
    subject, fix = _("Databases"), _("Stop Amaya, keep a copy of the data folder, and run: manage.py restore FILE")
    try:
        problems = migrate_everything()
        user_files = [user.database_file for user in User.objects.all()]
    except (StorageError, DatabaseError, OSError) as error:
        yield Finding("fail", subject, str(error), fix)
        return
    for file in [settings.DATA_DIR / CONTROL_FILE, *user_files]:
        if not any(str(file) in problem for problem in problems) and (damage := _damage(file)):
            problems.append(f"{file}: {damage}")
    yield from (Finding("fail", subject, problem, fix) for problem in problems)
    if not problems:
        yield Finding("ok", subject, _("Sound and up to date. Users: %(count)d.") % {"count": len(user_files)})


def _damage(file: Path) -> str:
    """Reads every page, which start-up has no time to do."""
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as connection:
            [verdict] = connection.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        return str(error)
    return "" if verdict == "ok" else verdict
