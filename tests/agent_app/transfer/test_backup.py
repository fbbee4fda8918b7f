import io
import sqlite3
import zipfile
from contextlib import closing
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from agent_app.transfer import snapshots
from agent_app.transfer.backups import MANIFEST
from amaya_site import data_folder
from amaya_site.accounts.scope import user_atomic
from amaya_site.accounts.storage import ensure_ready, forget_stamp
from amaya_site.errors import AmayaError
from amaya_site.files import write_atomically
from amaya_site.runtime.instance import be_the_only_runbot


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=out)
    return out.getvalue()


def titles_in(folder, user):
    with closing(sqlite3.connect(folder / user.pk / "amaya.sqlite3")) as database:
        return [title for (title,) in database.execute("SELECT title FROM tasks_app_task ORDER BY title")]


def rewritten(backup, changes):
    with zipfile.ZipFile(backup) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(backup, "w") as archive:
        for name, content in (members | changes(members)).items():
            archive.writestr(name, content)


@pytest.fixture
def backup(tool, user, tmp_path):
    """Taken in the middle of a write, with the committed task still in the write-ahead log."""
    tool("create_task", title="Committed")
    (user.folder / "note.md").write_text("便条")
    with user_atomic():
        tool("create_task", title="Under way")
        run("backup", tmp_path / "all.zip")
    return tmp_path / "all.zip"


@pytest.fixture
def elsewhere(backup, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "elsewhere"
    data_folder.prepare(settings.DATA_DIR)
    return settings.DATA_DIR


def test_a_backup_taken_during_a_write_restores_elsewhere(backup, elsewhere, data_dir, user):
    run("restore", backup)
    assert titles_in(elsewhere, user) == ["Committed"]
    assert (elsewhere / user.pk / "note.md").read_text() == "便条"
    assert (elsewhere / "secret_key").read_text() == (data_dir / "secret_key").read_text()
    assert sorted(path.name for path in elsewhere.iterdir()) == [user.pk, "control.sqlite3", "run", "secret_key"]
    assert backup.stat().st_mode & 0o077 == 0


def test_restore_replaces_users_only_when_told_and_keeps_what_it_replaced(backup, data_dir, user):
    with pytest.raises(AmayaError, match="already holds users"):
        run("restore", backup)
    said = run("restore", backup, "--replace")
    [aside] = data_dir.glob("replaced-*")
    assert (titles_in(data_dir, user), titles_in(aside, user)) == (["Committed"], ["Committed", "Under way"])
    assert str(aside) in said


def test_restore_refuses_beside_a_running_runbot(backup, elsewhere, monkeypatch):
    monkeypatch.setattr("amaya_site.runtime.instance._WAIT_SECONDS", 0)
    with be_the_only_runbot(), pytest.raises(AmayaError, match="Stop it first"):
        run("restore", backup)


@pytest.mark.parametrize(
    "damage",
    [
        lambda backup: backup.write_bytes(backup.read_bytes()[:-100]),
        lambda backup: rewritten(backup, lambda members: {"secret_key": b"altered"}),
        lambda backup: rewritten(
            backup,
            lambda members: {
                MANIFEST: members[MANIFEST].replace(b"secret_key", b"../key"),
                "../key": members["secret_key"],
            },
        ),
    ],
    ids=["cut short", "altered", "outside the folder"],
)
def test_a_damaged_backup_changes_nothing(backup, elsewhere, damage):
    assert "is whole" in run("restore", backup, "--check")
    damage(backup)
    with pytest.raises(AmayaError, match="Nothing was changed"):
        run("restore", backup)
    assert sorted(path.name for path in elsewhere.iterdir()) == ["run", "secret_key"]


def test_another_programs_archive_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.writestr("cat.jpg", "")
    with pytest.raises(AmayaError, match=r"not a backup of Amaya: it has no amaya-backup\.json"):
        run("restore", tmp_path / "photos.zip")


def test_caches_and_earlier_backups_are_left_out(user, data_dir):
    write_atomically(user.folder / "cache" / "week" / "1.png", b"picture")
    for name in ("monday.zip", "tuesday.zip"):
        run("backup", data_dir / name)
    names = zipfile.ZipFile(data_dir / "tuesday.zip").namelist()
    assert sorted(names) == [f"{user.pk}/amaya.sqlite3", MANIFEST, "control.sqlite3", "secret_key"]
    assert "1.png" not in run("export_data")


def test_backup_overwrites_only_another_backup(backup, tmp_path):
    run("backup", backup)
    (thesis := tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(AmayaError, match="not a backup"):
        run("backup", thesis)
    assert thesis.read_text() == "mine"


def test_one_damaged_database_is_reported_and_does_not_cost_the_others_their_backup(as_someone_new, tmp_path):
    with as_someone_new() as bo:
        bo.database_file.write_bytes(b"not a database" * 100)
    with pytest.raises(CommandError, match=bo.pk):
        run("backup", tmp_path / "all.zip")
    assert "already damaged" in run("restore", tmp_path / "all.zip", "--check")


def test_a_snapshot_is_taken_daily_and_the_oldest_are_dropped(settings, clock):
    settings.SNAPSHOTS_KEPT = 2
    assert snapshots.next_due(timezone.now()) == timezone.now() + timedelta(hours=6)
    for _ in range(3):
        clock.move_to(snapshots.next_due(timezone.now()))
        snapshots.snapshot_if_due(timezone.now())
    assert [path.name for path in snapshots.snapshots()] == ["20310305T080000Z-daily.zip", "20310304T080000Z-daily.zip"]
    assert not any("snapshots" in name for name in zipfile.ZipFile(snapshots.snapshots()[0]).namelist())
    settings.SNAPSHOTS_KEPT = 0
    assert snapshots.next_due(timezone.now()) is None


def test_a_failed_snapshot_waits_an_hour(data_dir, clock, settings):
    settings.SNAPSHOTS_KEPT = 2
    (data_dir / "snapshots").write_text("in the way")
    clock.shift(timedelta(days=1))
    with pytest.raises(FileExistsError):
        snapshots.snapshot_if_due(timezone.now())
    assert snapshots.next_due(timezone.now()) == timezone.now() + timedelta(hours=1)


def test_a_migration_is_preceded_by_a_snapshot_or_does_not_happen(user, data_dir, settings):
    settings.SNAPSHOTS_KEPT = 2
    forget_stamp(user.database_alias)
    (data_dir / "snapshots").write_text("in the way")
    with pytest.raises(AmayaError, match="Nothing was migrated"):
        ensure_ready()
    (data_dir / "snapshots").unlink()
    ensure_ready()
    ensure_ready()
    assert [path.name for path in snapshots.snapshots()] == ["20310303T020000Z-before-migration.zip"]
