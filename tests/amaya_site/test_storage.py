"""One file for each user. The router leans on Django's internals, so these tests pin them."""

import io
import sqlite3
import stat
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError, close_old_connections, connections
from django_q.tasks import async_task

from amaya_site.accounts.models import User
from amaya_site.accounts.scope import ScopeError, user_atomic, user_scope
from amaya_site.accounts.services import user_create, user_delete, user_for_operator
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.events.models import Bookmark
from tests.conftest import START


@pytest.fixture
def two(data_dir):
    return user_create(telegram_user_id=1), user_create(telegram_user_id=2)


def mark(name):
    return Bookmark.objects.create(name=name, at_utc=START)


def tables(file):
    with closing(sqlite3.connect(file)) as database:
        return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def migrate(*words):
    output = io.StringIO()
    call_command("migrate", *words, stdout=output, skip_checks=True)
    return output.getvalue()


def test_user_data_and_control_data_share_no_table(two, data_dir):
    assert tables(two[0].database_file) & tables(data_dir / "control.sqlite3") == {
        "django_migrations",
        "sqlite_sequence",
    }


def test_user_data_needs_a_scope(two):
    with pytest.raises(ScopeError):
        Bookmark.objects.count()


def test_a_lazy_queryset_keeps_its_user(two):
    with user_scope(two[0]):
        mark("ann's")
        anns = Bookmark.objects.filter(name__endswith="'s")
        with user_scope(two[1]):
            mark("ben's")
            assert [bookmark.name for bookmark in anns] == ["ann's"]


def test_a_row_cannot_be_saved_into_another_users_file(two):
    with user_scope(two[0]):
        anns = mark("ann's")
    with user_scope(two[1]), pytest.raises(ScopeError):
        anns.save()


def test_an_unknown_user_gets_no_file(data_dir):
    ghost = User()
    with user_scope(ghost), pytest.raises(OperationalError):
        Bookmark.objects.count()
    assert not ghost.folder.exists()


def test_a_transaction_survives_django_q_closing_connections(user):
    with user_atomic():
        mark("kept")
        async_task("math.floor", 1.5)
        close_old_connections()
        connections.close_all()
    assert Bookmark.objects.filter(name="kept").exists()


def test_the_connection_closes_with_the_outermost_scope(two):
    with user_scope(two[0]):
        with user_scope(two[0]):
            Bookmark.objects.count()
        connection = connections[two[0].database_alias]
        assert connection.connection is not None
    assert connection.connection is None


def test_migrate_covers_every_user_and_names_a_damaged_file(two):
    migrate("events", "zero")
    assert "events_event" not in tables(two[1].database_file)
    two[0].database_file.write_bytes(b"garbage" * 1000)
    with pytest.raises(CommandError, match=two[0].pk):
        migrate()
    assert "events_event" in tables(two[1].database_file)


def test_migrate_shows_progress(two):
    assert f"User 2/2 {two[1].pk}: up to date." in migrate()


def test_an_emptied_file_is_reported_not_started_afresh(two):
    two[0].database_file.write_bytes(b"")
    with pytest.raises(CommandError, match="empty"):
        migrate()


def test_a_file_from_a_newer_release_is_left_alone(two):
    with closing(sqlite3.connect(two[0].database_file)) as database, database:
        database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('events', '9999_x', '2031-01-01')")
        database.execute("PRAGMA user_version = 7")
    with pytest.raises(CommandError, match="newer version"):
        migrate()


def test_the_data_folder_is_private(migrated_folder):
    assert stat.S_IMODE(migrated_folder.stat().st_mode) == 0o700


def test_a_command_finds_its_user(two):
    assert user_for_operator("2") == user_for_operator(two[1].pk.lower()) == two[1]
    with pytest.raises(InvalidInput, match="--user"):
        user_for_operator(None)
    with pytest.raises(NotFound):
        user_for_operator("3")


def test_deleting_a_user_removes_their_folder(two):
    folder = two[0].folder
    user_delete(user=two[0])
    assert (folder.exists(), two[1].folder.exists()) == (False, True)


def test_migrate_finds_damage_behind_a_sound_header(two):
    content = two[0].database_file.read_bytes()
    two[0].database_file.write_bytes(content[:4096] + b"\xff" * (len(content) - 4096))
    with pytest.raises(CommandError, match=two[0].pk):
        migrate()
