"""The backups that Amaya takes unasked: one a day, and one before each migration."""

import logging
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from agent_app.transfer.backups import DRAFT_PREFIX, SNAPSHOTS_FOLDER, backup_create
from amaya_site.accounts.models import User
from amaya_site.errors import AmayaError, StorageError
from amaya_site.files import file_lock, write_atomically

logger = logging.getLogger(__name__)

DAILY, BEFORE_MIGRATION = "daily", "before-migration"
EVERY = timedelta(days=1)
FIRST_AFTER = timedelta(hours=6)
RETRY_AFTER = timedelta(hours=1)
_STAMP = "%Y%m%dT%H%M%SZ"


class SnapshotError(AmayaError):
    """Not a StorageError, which a migration takes for one user's trouble and carries on."""


def snapshots(kind: str = "*") -> list[Path]:
    """The newest first."""
    return sorted(_folder().glob(f"{'[0-9]' * 8}T{'[0-9]' * 6}Z-{kind}.zip"), reverse=True)


def next_due(now: datetime) -> datetime | None:
    first_user = User.objects.aggregate(first=Min("created_at_utc"))["first"] if settings.SNAPSHOTS_KEPT else None
    if first_user is None:
        return None
    # One from the future, left by a wrong clock, must not stop the others.
    latest = next((at for at in map(_taken_at, snapshots(DAILY)) if at <= now), None)
    due = latest + EVERY if latest else first_user + FIRST_AFTER
    return max(due, attempt + RETRY_AFTER) if (attempt := _last_attempt()) and attempt <= now else due


def snapshot_if_due(now: datetime) -> None:
    if (due := next_due(now)) and due <= now:
        write_atomically(_attempt_file(), now.isoformat().encode(), durable=False)
        _snapshot(DAILY, now)


def snapshot_before_migration(**kwargs: Any) -> None:
    """A failure stops the migration, since there would be no way back."""
    if not settings.SNAPSHOTS_KEPT:
        return
    try:
        _snapshot(BEFORE_MIGRATION, timezone.now())
    except (StorageError, OSError) as error:
        raise SnapshotError(
            f"Nothing was migrated, as no snapshot could be taken (SNAPSHOTS_KEPT=0 skips it). {error}"
        ) from error


def _snapshot(kind: str, now: datetime) -> None:
    target = _folder() / f"{now.astimezone(UTC):{_STAMP}}-{kind}.zip"
    with file_lock(settings.DATA_DIR / "run" / "snapshot.lock"):
        _folder().mkdir(exist_ok=True)
        for abandoned in _folder().glob(f"{DRAFT_PREFIX}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        manifest = backup_create(target=target, now=now)
        logger.info("Snapshot written to %s", target)
        if manifest.damaged:
            # The older ones may hold the last sound copy.
            logger.error("No snapshot is deleted while these are damaged: %s", ", ".join(manifest.damaged))
            return
        for old in [path for path in snapshots(kind) if path != target][settings.SNAPSHOTS_KEPT - 1 :]:
            old.unlink()


def _taken_at(snapshot: Path) -> datetime:
    return datetime.strptime(snapshot.name.partition("-")[0], _STAMP).replace(tzinfo=UTC)


def _last_attempt() -> datetime | None:
    try:
        return datetime.fromisoformat(_attempt_file().read_text())
    except (OSError, ValueError):
        return None


def _folder() -> Path:
    return settings.DATA_DIR / SNAPSHOTS_FOLDER


def _attempt_file() -> Path:
    return settings.DATA_DIR / "run" / "snapshot.attempt"
