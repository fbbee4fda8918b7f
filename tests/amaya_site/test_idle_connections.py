import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.utils import timezone

from amaya_site.accounts import idle_connections as module
from amaya_site.accounts.scope import user_database, user_scope, waiting_for_lock_at_most
from amaya_site.accounts.services import user_create
from amaya_site.accounts.storage import blank_user_file
from tasks_app.models import Task
from tasks_app.services import task_create


@pytest.fixture
def ann(data_dir, monkeypatch):
    monkeypatch.setattr(module.idle_connections, "most", 2)
    yield user_create(telegram_user_id=1001)
    monkeypatch.setattr(module, "IDLE_SECONDS", -1)
    module.idle_connections.tend()


def add(user, title):
    with user_scope(user):
        task_create(title=title, now=timezone.now())
        return user_database()


def test_another_thread_gets_the_same_connection_with_the_usual_patience(ann):
    with user_scope(ann), waiting_for_lock_at_most(1):
        used = user_database()
    with ThreadPoolExecutor(1) as other:
        assert other.submit(add, ann, "Tea").result() is used
    assert used.connection.execute("PRAGMA busy_timeout").fetchone() == (10_000,)


def test_an_idle_file_can_be_copied_alone_and_put_back(ann, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "SETTLE_SECONDS", -1)
    add(ann, "Tea")
    module.idle_connections.tend()
    copy = shutil.copy(ann.database_file, tmp_path / "copy")
    with closing(sqlite3.connect(copy)) as connection:
        assert connection.execute("SELECT title FROM tasks_app_task").fetchall() == [("Tea",)]
    add(ann, "Milk")
    module.idle_connections.tend()
    shutil.move(copy, ann.database_file)
    with user_scope(ann):
        assert [task.title for task in Task.objects.all()] == ["Tea"]


def test_only_the_latest_few_stay_open_and_not_for_long(ann, monkeypatch):
    used = [add(user, "Tea") for user in (ann, user_create(), user_create())]
    assert [one.connection is not None for one in used] == [False, True, True]
    monkeypatch.setattr(module, "IDLE_SECONDS", -1)
    module.idle_connections.tend()
    assert not any(one.connection for one in used)


def test_what_the_first_user_writes_reaches_other_processes(ann):
    """The first user's file is copied for those who follow, which must not cost this process its locks on it."""
    blank_user_file().unlink()
    first = user_create(telegram_user_id=1002)
    count = "c = sqlite3.connect(sys.argv[1]); print(*c.execute('SELECT count(*) FROM %s').fetchone()); c.close()"
    worker = [sys.executable, "-c", f"import sqlite3, sys; {count % Task._meta.db_table}", first.database_file]
    with user_scope(first):
        for number, title in enumerate(["Tea", "Pills", "Stove"], start=1):
            add(first, title)
            assert int(subprocess.check_output(worker)) == number
