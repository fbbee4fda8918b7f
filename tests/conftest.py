import shutil
from datetime import UTC, datetime

import pytest
import time_machine
from django.conf import settings as django_settings
from django.db import connections

from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create, user_delete
from amaya_site.accounts.storage import ensure_ready
from tests.support.isolation import refuse_outside_hosts

# Monday 2031-03-03, 10:00 in Shanghai.
START = datetime(2031, 3, 3, 2, tzinfo=UTC)


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    refuse_outside_hosts(monkeypatch)


@pytest.fixture(scope="session")
def migrated_folder(django_db_blocker):
    """A data folder with no users, migrated once and copied for each test."""
    with django_db_blocker.unblock():
        ensure_ready()
        user_delete(user=user_create())
        connections.close_all()
    return django_settings.DATA_DIR


@pytest.fixture
def data_dir(migrated_folder, tmp_path, settings, django_db_blocker, monkeypatch):
    """Real SQLite files in a folder of this test's own, so transactions and locks behave as in production."""
    settings.DATA_DIR = shutil.copytree(migrated_folder, tmp_path / "data", ignore=shutil.ignore_patterns("*.log"))
    monkeypatch.setitem(connections.settings["default"], "NAME", settings.DATA_DIR / "control.sqlite3")
    with django_db_blocker.unblock():
        yield settings.DATA_DIR
        connections.close_all()


@pytest.fixture
def user(data_dir):
    """An English-speaking user in Shanghai, in scope for the whole test."""
    with user_scope(user_create(name="Ann", telegram_user_id=1001)) as ann:
        yield ann


@pytest.fixture
def clock():
    """Time stands still at START until the test calls `clock.shift(seconds)` or `clock.move_to(instant)`."""
    with time_machine.travel(START, tick=False) as traveller:
        yield traveller
