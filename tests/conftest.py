import gc
import shutil
from datetime import UTC, datetime

import pytest
import time_machine
from django.conf import settings as django_settings
from django.db import connections
from django.utils import timezone, translation

from agent_app.toolkit.action import Action
from agent_app.toolkit.runner import run_tool
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create, user_delete
from amaya_site.accounts.storage import ensure_ready
from schedule_app.channels import pacing
from tests.support.isolation import refuse_outside_hosts
from tests.support.mail import FakeMail
from tests.support.model import FakeModel
from tests.support.phone import Phone
from tests.support.runbot import Installation
from tests.support.telegram import FakeTelegram

# Monday 2031-03-03, 10:00 in Shanghai.
START = datetime(2031, 3, 3, 2, tzinfo=UTC)
NO_GREETINGS = dict.fromkeys(["morning_time", "follow_up_time", "nudge_time", "evening_time"], "off")


@pytest.fixture(autouse=True)
def _no_network(monkeypatch):
    refuse_outside_hosts(monkeypatch)


@pytest.fixture(autouse=True)
def _no_language_left_over():
    translation.deactivate()  # A request through the test client leaves its own active.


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
    """An English-speaking user in Shanghai, in scope for the whole test, whom Amaya never greets unasked."""
    with user_scope(user_create(name="Ann", telegram_user_id=1001, **NO_GREETINGS)) as ann:
        yield ann


@pytest.fixture
def clock():
    """Time stands still at START until the test calls `clock.shift(seconds)` or `clock.move_to(instant)`."""
    with time_machine.travel(START, tick=False) as traveller:
        yield traveller


@pytest.fixture
def telegram(settings, monkeypatch):
    # The clock stands still, so waiting for a turn would only waste time.
    monkeypatch.setattr(pacing, "WINDOW_SECONDS", 0)
    monkeypatch.setattr(pacing, "REPLY_BURST", 1e6)
    with FakeTelegram() as server:
        settings.TELEGRAM_BOT_TOKEN, settings.TELEGRAM_API_URL = server.token, server.url
        yield server


@pytest.fixture
def model(settings):
    with FakeModel() as server:
        settings.OPENAI_API_KEY, settings.OPENAI_BASE_URL, settings.OPENAI_API = server.key, server.url, "chat"
        yield server


@pytest.fixture
def mail(settings, user):
    """A mail server, and an address for `user`."""
    with FakeMail() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        user.email = "ann@example.com"
        user.save()
        yield server


@pytest.fixture
def phone(clock, user, telegram):
    return Phone(telegram, clock)


@pytest.fixture
def tool(user):
    """Runs a tool as the operator and returns its result. `tool.error(…)` expects a refusal, and returns why."""

    def run(name, /, **arguments):
        outcome = run_tool(name, arguments, Action(timezone.now()))
        assert outcome.ok, outcome.error
        return outcome.result

    def error(name, /, **arguments):
        outcome = run_tool(name, arguments, Action(timezone.now()))
        assert not outcome.ok, outcome.result
        return outcome.error

    run.error = error
    return run


@pytest.fixture
def amaya(migrated_folder, tmp_path):
    """The real processes, with loopback servers as `amaya.telegram`, `amaya.model` and `amaya.mail`."""
    folder = shutil.copytree(migrated_folder, tmp_path / "live", ignore=shutil.ignore_patterns("*.log"))
    with FakeTelegram() as telegram, FakeModel() as model, FakeMail() as mail:
        installation = Installation(folder, telegram=telegram, model=model, mail=mail)
        yield installation
        installation.kill()


def pytest_collection_modifyitems(items):
    """The longest test mostly waits, so it starts first and the others run beside it."""
    items.sort(key=lambda item: item.path.name != "test_survival.py")


def pytest_collection_finish():
    """As in `runbot`. Otherwise the collector goes through every module and test again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
