import io
import sqlite3
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from agent_app.projects.retrieval import WebUnavailable, search_web
from amaya_site.accounts.models import User
from amaya_site.accounts.services import user_create
from tests.support.http import LoopbackServer, Reply
from tests.support.mail import FakeMail
from tests.support.model import call, error
from tests.support.telegram import FakeTelegram
from tests.support.weather import FakeWeather

ASKS_THE_TIME = call("get_local_time", city="Lisbon")


def doctor(*arguments, fails=False):
    screen = io.StringIO()
    if fails:
        with pytest.raises(CommandError, match="Failures: 1"):
            call_command("doctor", *arguments, stdout=screen)
    else:
        call_command("doctor", *arguments, stdout=screen)
    return screen.getvalue()


@pytest.fixture
def bot_api(settings, data_dir):
    with FakeTelegram() as server:
        settings.TELEGRAM_BOT_TOKEN, settings.TELEGRAM_API_URL = server.token, server.url
        yield server


@pytest.fixture
def smtp(settings, data_dir):
    with FakeMail(login=("amaya", "hush-hush")) as server:
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "amaya", "hush-hush"
        yield server


def test_an_empty_installation_is_healthy_and_stays_empty(data_dir):
    screen = doctor()
    assert "off   Telegram" in screen
    assert "off   Model" in screen
    assert not User.objects.exists()


def test_each_model_makes_a_real_tool_call(any_server, spare):
    any_server.usage = spare.usage = (6100, 10)
    any_server.default = spare.default = ASKS_THE_TIME

    screen = doctor()

    assert [line.split()[0] for line in screen.splitlines() if "_MODEL=" in line] == ["ok"] * 3
    assert [request["model"] for request in any_server.requests if "14:05" in str(request)] == ["quick", "deep"]
    assert any_server.rejected == spare.rejected == []


def test_a_model_that_ignores_tools_is_pointed_out(spare):
    assert "did not call the tool" in doctor()
    assert spare.rejected == []


def test_a_server_that_silently_cuts_requests_is_pointed_out(spare):
    spare.usage = (4096, 10)
    assert "OLLAMA_CONTEXT_LENGTH" in doctor()


@pytest.mark.parametrize(
    ("answer", "fix"),
    [
        (error(401), "BACKUP_API_KEY is whole"),
        (error(402), "Add credit"),
        (error(404), "Check the name in BACKUP_MODEL"),
        (Reply(200, "<html>"), "usually ends in /v1"),
        (error(400, "Function tools with reasoning_effort are not supported: use /v1/responses."), "API=responses"),
        (error(400, "quick does not support tools"), "Set BACKUP_MODEL"),
        (error(500), "Try again later"),
    ],
)
def test_a_failing_model_is_not_hidden_by_a_working_one_and_its_fix_is_named(chat, spare, answer, fix):
    spare.default = answer
    assert fix in doctor(fails=True)


def test_embeddings_are_tried(spare, settings):
    settings.EMBEDDING_MODEL, settings.EMBEDDING_BASE_URL = "small", spare.url
    assert "EMBEDDING_API_KEY" in doctor(fails=True)
    settings.EMBEDDING_API_KEY = spare.key
    assert "small gives vectors of 2 numbers" in doctor()


def test_telegram_is_tried_without_taking_its_updates(bot_api):
    bot_api.webhook_url = "https://example.com/hook"

    screen = doctor()

    assert f"Connected as @{bot_api.username}" in screen
    assert "A webhook is taking" in screen
    assert bot_api.calls_to("getUpdates") == []


def test_a_wrong_token_is_named_but_not_shown(bot_api, settings):
    settings.TELEGRAM_BOT_TOKEN = "1:mistyped"
    screen = doctor(fails=True)
    assert "Copy TELEGRAM_BOT_TOKEN again" in screen
    assert "mistyped" not in screen


def test_an_unreachable_telegram_suggests_a_proxy(bot_api):
    bot_api.stop()
    assert "TELEGRAM_PROXY" in doctor(fails=True)


def test_mail_is_sent_only_when_asked_for(smtp, user):
    assert "have given no address" in doctor()
    assert smtp.inbox == []
    doctor("--mail-to", "ann@example.com")
    assert [mail["To"] for mail in smtp.inbox] == ["ann@example.com"]


@pytest.mark.parametrize(
    ("setting", "value", "fix"),
    [
        ("EMAIL_HOST_PASSWORD", "wrong", "app password"),
        ("EMAIL_HOST_PASSWORD", "", "app password"),
        ("EMAIL_USE_SSL", True, "smtp+ssl:// for 465"),
        ("EMAIL_USE_TLS", True, "smtp+tls:// for 587"),
    ],
)
def test_each_mail_mistake_has_its_fix(smtp, settings, setting, value, fix):
    setattr(settings, setting, value)
    assert fix in doctor(fails=True)


def test_a_refused_sender_is_named(smtp):
    smtp.refuse = "553 Mail from must equal authorized user"
    assert "Set EMAIL_FROM" in doctor(fails=True)


class SearchWithoutJson(LoopbackServer):
    def respond(self, request):
        return Reply(403, "Forbidden") if request.path == "/search" else Reply(200, {})


def test_look_ups_are_tried_but_amaya_is_healthy_without_them(data_dir, settings):
    with SearchWithoutJson() as server:
        settings.WEATHER_API_URL = settings.SEARXNG_URL = server.url
        screen = doctor()

    assert "ok    Weather" in screen
    assert "Check GEOCODING_API_URL" in screen
    assert "Add json to search.formats" in screen


class Redirecting(LoopbackServer):
    def respond(self, request):
        return Reply(200, {"results": []}) if request.path == "/moved" else Reply(301, "", {"Location": "/moved"})


def test_a_redirect_is_followed_only_where_amaya_follows_it(data_dir, settings):
    with Redirecting() as server:
        settings.WEATHER_API_URL = settings.SEARXNG_URL = server.url
        screen = doctor()
        with pytest.raises(WebUnavailable, match="HTTP 301"):
            search_web("tea", timezone.now())

    assert "ok    Weather" in screen
    assert "HTTP 301" in screen
    assert "Check SEARXNG_URL" in screen


def test_whole_weather_addresses_are_tried_as_the_forecast_uses_them(data_dir, settings):
    with FakeWeather() as server:
        settings.WEATHER_API_URL, settings.GEOCODING_API_URL = f"{server.url}/v1/forecast", f"{server.url}/v1/search"
        screen = doctor()

    assert "ok    Weather" in screen
    assert "ok    Place names" in screen


def test_damage_deep_inside_one_users_file_is_found(data_dir):
    sound, damaged = user_create().database_file, user_create().database_file
    with closing(sqlite3.connect(damaged)) as connection:
        [size] = connection.execute("PRAGMA page_size").fetchone()
        [page] = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'events_event'").fetchone()
    with damaged.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)

    screen = doctor(fails=True)

    assert str(damaged) in screen
    assert str(sound) not in screen


def test_a_missing_file_is_named_once(data_dir):
    (file := user_create().database_file).unlink()
    assert doctor(fails=True).count(str(file)) == 1


def test_settings_that_will_not_do_what_was_meant_are_pointed_out(data_dir, settings, monkeypatch, tmp_path):
    (tmp_path / "open.env").touch()
    (tmp_path / "open.env").chmod(0o644)
    monkeypatch.setenv("AMAYA_ENV_FILE", str(tmp_path / "open.env"))
    monkeypatch.setenv("TELEGRAM_TOKEN", "1:a")
    settings.GEMINI_API_KEY = "key"

    screen = doctor()

    fixes = ["Did you mean TELEGRAM_BOT_TOKEN?", "Set LLM_PROVIDER=gemini.", "chmod 600"]
    assert [fix for fix in fixes if fix not in screen] == []


def test_a_retired_model_is_pointed_out(spare, settings):
    settings.BACKUP_MODEL = "gpt-4o-mini"
    assert "gpt-4o-mini is shut down" in doctor()


def test_it_speaks_the_terminals_language(data_dir, monkeypatch):
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    assert "数据目录" in doctor()
