"""One zip archive of the whole data folder. It uses no ORM, so it also works on files that await a migration."""

import hashlib
import json
import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.conf import settings

from amaya_site.accounts.databases import CACHE_FOLDER, DATABASE_FILE
from amaya_site.errors import Conflict, StorageError

MANIFEST = "amaya-backup.json"
VERSION = 1
CONTROL_FILE = "control.sqlite3"
SNAPSHOTS_FOLDER = "snapshots"
REPLACED_PREFIX = "replaced-"
_NOT_DATA = ("run", "logs", "lost+found", SNAPSHOTS_FOLDER)
DRAFT_PREFIX = ".amaya-"
_JOURNALS = (".sqlite3-wal", ".sqlite3-shm", ".sqlite3-journal")


@dataclass
class Manifest:
    created_at: str
    version: int = VERSION
    checksums: dict[str, str] = field(default_factory=dict)
    damaged: list[str] = field(default_factory=list)  # Databases that were unsound already, kept byte for byte.


def backup_create(*, target: Path, now: datetime) -> Manifest:
    """Safe while Amaya runs. The target appears whole or not at all, and replaces nothing but another backup."""
    if target.exists() and not _is_backup(target):
        raise Conflict(f"{target} exists and is not a backup of Amaya. Choose another name.")
    manifest = Manifest(now.isoformat())
    try:
        with draft_folder(target.parent) as folder:
            draft = Path(folder) / "backup.zip"
            _write_archive(draft, manifest)
            draft.chmod(0o600)
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise StorageError(f"{target} cannot be written: {error.strerror or error}.") from error
    return manifest


def draft_folder(parent: Path) -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(dir=parent, prefix=DRAFT_PREFIX)


def is_data(name: str) -> bool:
    """Whether an entry at the top of the data folder belongs in a backup."""
    return name not in _NOT_DATA and not name.startswith((REPLACED_PREFIX, DRAFT_PREFIX))


def is_database(name: str) -> bool:
    """The control database or a user's, and not some attachment."""
    return name.endswith(".sqlite3") and name.count("/") <= 1


def is_sound(database: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{database.resolve().as_uri()}?immutable=1", uri=True)) as connection:
            has_tables = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
            return bool(has_tables) and connection.execute("PRAGMA quick_check").fetchone()[0] == "ok"
    except sqlite3.Error:
        return False


def _write_archive(draft: Path, manifest: Manifest) -> None:
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for path in _data_files():
            name = path.relative_to(settings.DATA_DIR).as_posix()
            copy = draft.with_name("copy.sqlite3")
            try:
                if not is_database(name):
                    _add(archive, path, name, manifest)
                elif _copy_database(path, copy):
                    _add(archive, copy, name, manifest)
                else:
                    _add(archive, path, name, manifest)
                    manifest.damaged.append(name)
            except FileNotFoundError:
                continue  # Deleted since it was listed.
        archive.writestr(MANIFEST, json.dumps(vars(manifest), indent=1))


def _data_files() -> Iterator[Path]:
    """Databases before the files that their rows name, and the control database before the users that it lists."""
    tops = sorted((top for top in settings.DATA_DIR.iterdir() if is_data(top.name)), key=Path.is_dir)
    for top in tops:
        for path in sorted(top.rglob("*"), key=lambda path: len(path.parts)) if top.is_dir() else [top]:
            if path.is_file() and _is_worth_keeping(path, top):
                yield path


def _is_worth_keeping(path: Path, top: Path) -> bool:
    """Earlier backups that the owner keeps in the data folder would double the size of each new one."""
    if path.name.endswith(_JOURNALS) or path.is_relative_to(top / CACHE_FOLDER):
        return False
    # A database is never opened as a plain file: closing it would drop this process's locks on it.
    return is_database(path.name) or (top / DATABASE_FILE).exists() or not _is_backup(path)


def _copy_database(path: Path, copy: Path) -> bool:
    """SQLite's own backup reads one committed state, and keeps no writer waiting. False if the database is damaged."""
    copy.unlink(missing_ok=True)
    try:
        source = sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=30)
        with closing(source), closing(sqlite3.connect(copy)) as destination:
            source.backup(destination)
    except sqlite3.Error as error:
        if path.exists() and error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise StorageError(f"{path} cannot be copied: {error}.") from error
        return False
    return is_sound(copy)


def _add(archive: zipfile.ZipFile, path: Path, name: str, manifest: Manifest) -> None:
    checksum = hashlib.sha256()
    with path.open("rb") as file, archive.open(name, "w", force_zip64=True) as member:
        while chunk := file.read(1 << 20):
            checksum.update(chunk)
            member.write(chunk)
    manifest.checksums[name] = checksum.hexdigest()


def _is_backup(path: Path) -> bool:
    try:
        if path.is_file() and not path.stat().st_size:  # As mktemp leaves it.
            return True
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False
