"""Puts a backup in place, once all of it has been unpacked and checked. Nothing that was there is deleted."""

import hashlib
import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.db import connections

from agent_app.transfer import backups
from agent_app.transfer.archive.layout import is_inside
from agent_app.transfer.backups import CONTROL_FILE, Manifest
from amaya_site.accounts.databases import DATABASE_FILE
from amaya_site.errors import Conflict, InvalidInput, StorageError
from amaya_site.files import file_lock
from amaya_site.runtime.instance import be_the_only_runbot


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    replaced_in: Path | None  # Where the data that was there before has gone.


def backup_verify(source: Path) -> Manifest:
    with backups.draft_folder(settings.DATA_DIR) as draft:
        return _unpack(source, Path(draft))


def backup_restore(*, source: Path, replace: bool, now: datetime) -> Restored:
    """Raises Conflict beside a running runbot, and where there are users, unless `replace` is given."""
    folder = settings.DATA_DIR
    with be_the_only_runbot(), file_lock(folder / "run" / "migrate.lock"), backups.draft_folder(folder) as draft:
        manifest = _unpack(source, Path(draft))
        has_users = _has_users(folder)
        if has_users and not replace:
            raise Conflict(f"{folder} already holds users. With --replace, their data is moved aside and kept.")
        connections.close_all()
        aside = _move_aside(folder, now, incoming={path.name for path in Path(draft).iterdir()})
        # The control database last: until it is there, the folder has no users who could be half restored.
        for path in sorted(Path(draft).iterdir(), key=lambda path: path.name == CONTROL_FILE):
            path.rename(folder / path.name)
    return Restored(manifest, aside)


def _unpack(source: Path, draft: Path) -> Manifest:
    try:
        with zipfile.ZipFile(source) as archive:
            manifest = _manifest(archive)
            if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(draft).free:
                raise StorageError(f"There is not enough room in {settings.DATA_DIR} to unpack {source}.")
            for name, checksum in manifest.checksums.items():
                _unpack_file(archive, name, checksum, draft)
    except OSError as error:
        raise InvalidInput(f"{source} cannot be unpacked: {error.strerror or error}. Nothing was changed.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ValueError, TypeError) as error:
        raise InvalidInput(f"{source} is damaged, or is not a backup of Amaya: {error}. Nothing was changed.") from None
    for name in filter(backups.is_database, manifest.checksums.keys() - set(manifest.damaged)):
        if not backups.is_sound(draft / name):
            raise InvalidInput(f"The database {name} in {source} is damaged. Nothing was changed.")
    return manifest


def _manifest(archive: zipfile.ZipFile) -> Manifest:
    if backups.MANIFEST not in archive.namelist():
        raise ValueError(f"it has no {backups.MANIFEST}")
    fields = json.loads(archive.read(backups.MANIFEST))
    if fields["version"] > backups.VERSION:
        raise InvalidInput("The backup was made by a newer version of Amaya. Upgrade this one first.")
    manifest = Manifest(str(fields["created_at"]), checksums=dict(fields["checksums"]), damaged=list(fields["damaged"]))
    if CONTROL_FILE not in manifest.checksums:
        raise ValueError(f"it has no {CONTROL_FILE}")
    return manifest


def _unpack_file(archive: zipfile.ZipFile, name: str, checksum: str, draft: Path) -> None:
    parts = PurePosixPath(name).parts
    if not (parts and is_inside(name) and backups.is_data(parts[0])):
        raise ValueError(f"{name!r} is not a place for data")
    path = draft / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(name) as member, path.open("w+b") as file:
        shutil.copyfileobj(member, file)
        file.flush()
        os.fsync(file.fileno())
        file.seek(0)
        if hashlib.file_digest(file, "sha256").hexdigest() != checksum:
            raise ValueError(f"{name} does not match its checksum")


def _has_users(folder: Path) -> bool:
    if any(backups.is_data(path.parent.name) for path in folder.glob(f"*/{DATABASE_FILE}")):
        return True
    try:
        with closing(sqlite3.connect(f"{(folder / CONTROL_FILE).as_uri()}?mode=rw", uri=True)) as control:
            return bool(control.execute("SELECT count(*) FROM accounts_user").fetchone()[0])
    except sqlite3.Error:
        return False


def _move_aside(folder: Path, now: datetime, *, incoming: set[str]) -> Path | None:
    """Only what is Amaya's or is in the way: the backup itself may be lying in the folder."""
    old = [
        path
        for path in folder.iterdir()
        if backups.is_data(path.name)
        and (path.name in incoming or path.name.startswith(CONTROL_FILE) or (path / DATABASE_FILE).exists())
    ]
    if all(path.name == "secret_key" for path in old):  # Made a moment ago, by loading the settings.
        return None
    aside = Path(tempfile.mkdtemp(dir=folder, prefix=f"{backups.REPLACED_PREFIX}{now:%Y%m%d-%H%M%S}-"))
    for path in old:
        path.rename(aside / path.name)
    return aside
