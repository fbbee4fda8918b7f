import io
import logging
import subprocess
import sys
from datetime import date

import pytest
from django.contrib.auth.models import User as Login
from django.core.management import call_command
from django.utils import timezone

from agent_app.transfer.exporting import ExportFormat, export
from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.sync.accounts import account_add
from amaya_site import public_http
from amaya_site.accounts.scope import user_database
from amaya_site.errors import AmayaError
from schedule_app.planning.blocks import plan_accept
from schedule_app.planning.proposals import plan_propose
from tasks_app import services
from tests.agent_app.transfer.sync.helpers import add, on_both_servers, settle, sync, task, titles
from tests.console.reader import Reader
from tests.support.caldav import PASSWORD, USERNAME, Network
from tests.support.http import Reply


def account(url, password=PASSWORD):
    return account_add(url=url, username=USERNAME, password=password, now=timezone.now())


@pytest.fixture
def command(monkeypatch):
    def run(*arguments, password=PASSWORD):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{password}\r\n"))
        call_command("sync", *arguments, stdout=(printed := io.StringIO()))
        return printed.getvalue()

    return run


@on_both_servers
def test_the_servers_address_is_enough_to_find_its_calendars(server):
    server.new_calendar("Home")
    server.new_calendar("工作")
    assert sorted(one.name for one in account(server.url)) == ["Home", "工作"]


def test_a_server_under_a_path_is_found_by_its_well_known_address(server, network):
    def meddle(request, pass_on):
        answers = {"/": Reply(405, "A web site"), "/.well-known/caldav": Reply(301, b"", {"Location": server.home})}
        return answers.get(request.path) or pass_on()

    server.new_calendar("Home")
    network.meddle = meddle
    assert [one.name for one in account(network.url)] == ["Home"]


def test_a_bad_account_is_refused_with_the_cause(server, command):
    accounts = [
        ("{url}", "wrong", "refused the user name or password"),
        ("{url}", "", "password are needed"),
        ("{url}/ann/mistyped/", PASSWORD, "HTTP 404"),
        ("{url}", PASSWORD, "No calendar was found"),
        ("127.0.0.1/dav", PASSWORD, "starts with https://"),
        ("http://ann:secret@127.0.0.1:9/", PASSWORD, "no user name or password in it"),
    ]
    for address, password, cause in accounts:
        with pytest.raises(AmayaError, match=cause):
            command("--add", address.format(url=server.url), "--username", USERNAME, password=password)
    assert not SyncedCalendar.objects.exists()


def test_the_command_adds_syncs_and_removes(server, command):
    remote = server.new_calendar("Home")
    remote.put("a", "SUMMARY:Theirs")
    add("Mine", "Home")
    command("--add", remote.url, "--username", USERNAME)
    assert "1 new" in command()
    assert (task("Theirs").task_list.name, remote.titles()) == ("Home", ["Theirs"])

    command("--add", remote.url, "--username", USERNAME, "--two-way")
    assert "Changes sent to the server: 1" in command()
    command("--remove", SyncedCalendar.objects.get().pk)
    assert titles() == remote.titles() == ["Mine", "Theirs"]


def test_the_admin_adds_an_account_and_maps_its_calendars(phone, user, server):
    console = Reader(Login.objects.create(username="owner", is_staff=True, is_superuser=True), user)
    server.new_calendar("&lt;b&gt;Home").put("a", "SUMMARY:Theirs")
    login = {"url": server.url, "username": USERNAME}
    assert "refused the user name or password" in console.post("caldav/", password="wrong", **login)
    assert "<b>Home · 127.0.0.1 · not synced" in console.post("caldav/", password=PASSWORD, **login)
    assert phone.wait(minutes=1) == titles() == []

    console.post("caldav/map/", calendar=SyncedCalendar.objects.get().pk, mode="two_way", list_name="Errands")
    phone.wait()
    assert task("Theirs").task_list.name == "Errands"
    assert "entries: 1" in console.read("caldav/")
    assert PASSWORD not in console.get("caldav/").text


@on_both_servers
def test_the_accepted_plan_has_a_calendar_of_its_own(phone, server, connect):
    connect(remote := server.new_calendar("Plan"), "plan")
    remote.put("other", "SUMMARY:Not Amaya's", "DTSTART:20310304T010000Z", kind="VEVENT")
    for title in ("Report", "Call"):
        add(title, due=date(2031, 3, 4), estimated_duration_minutes=30)
    phone.wait(minutes=1)
    plan_accept(plan=plan_propose(day=timezone.localdate(), now=timezone.now()), now=timezone.now())
    phone.wait(seconds=6)
    assert remote.titles() == ["Call", "Not Amaya's", "Report"]
    services.task_delete(task=task("Call"), now=timezone.now())
    settle()
    assert (remote.titles(), titles()) == (["Not Amaya's", "Report"], ["Report"])


def test_the_password_is_in_no_log_export_message_or_prompt(phone, model, remote, network, caplog):
    caplog.set_level(logging.DEBUG)
    add("Mine")
    sync()
    login = network.requests[0].headers["Authorization"].split()[1]
    network.meddle = lambda request, pass_on: Reply(401, f"Refused: {PASSWORD}")
    assert phone.wait(minutes=6)
    phone.say("Why does my calendar not sync?")
    exported = "".join(export(kind, now=timezone.now()).content.decode() for kind in ExportFormat.values)
    rows = [row for row in user_database().connection.iterdump() if "transfer_syncedcalendar" not in row]
    assert "Mine" in exported
    assert model.requests
    for text in (caplog.text, exported, str(rows), str(model.requests), str(phone.messages)):
        assert "correct-horse" not in text
        assert login not in text


def test_only_the_owner_may_name_a_server_at_home(user, remote, network):
    user.is_owner = False
    network.requests.clear()
    for attempt in (lambda: account(network.url), sync):
        with pytest.raises(AmayaError, match="private address"):
            attempt()
    assert network.requests == []


@pytest.mark.parametrize("is_owner", [True, False])
def test_a_redirect_to_a_private_address_is_not_followed(user, server, network, monkeypatch, is_owner):
    user.is_owner = is_owner
    monkeypatch.setattr(public_http, "_resolve", lambda host: ["127.0.0.1" if host == "127.0.0.1" else "::1"])
    monkeypatch.setattr(public_http, "is_public", lambda address: address == "127.0.0.1")
    with Network(server) as at_home:
        network.meddle = lambda request, pass_on: Reply(302, b"", {"Location": f"http://localhost:{at_home.port}/"})
        with pytest.raises(AmayaError, match="private address"):
            account(f"{network.url}/ann/")
    assert (len(network.requests), at_home.requests) == (1, [])


def test_a_host_that_the_server_names_is_not_trusted_as_the_owners_own(server, network):
    def meddle(request, pass_on):
        answer = pass_on()
        return Reply(207, answer.body.replace(remote.path.encode(), b"https://localhost:%d/a/" % network.port))

    remote, network.meddle = server.new_calendar("Home"), meddle
    account(network.url + remote.path)[0].store(mode="plan")
    with pytest.raises(AmayaError, match="private address"):
        sync()


def test_start_up_loads_only_the_bookkeeping(data_dir, monkeypatch):
    monkeypatch.setenv("AMAYA_DATA_DIR", str(data_dir))
    start = "import django, sys; django.setup(); from amaya_site.discovery import discover; import amaya_site.urls; "
    start += "discover('jobs'); import agent_app.bot.handlers.sync; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", start], capture_output=True, text=True, check=True).stdout.split()
    ours = [name for name in loaded if "transfer.sync." in name or name == "icalendar"]
    assert ours == ["agent_app.transfer.sync.calendars"]
