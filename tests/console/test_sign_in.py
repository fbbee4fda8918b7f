import re
import sqlite3
from contextlib import closing
from copy import deepcopy
from datetime import timedelta
from io import StringIO
from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User as Login
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client

from amaya_site.accounts.models import User
from amaya_site.accounts.services import user_create
from amaya_site.console.logins import user_login_ensure
from amaya_site.runtime import web
from tasks_app.models import Task
from tests.console.reader import Reader, words
from tests.support.runbot import Installation

PASSWORD = "seven quiet herons"


def link_in(text):
    link = urlsplit(re.search(r"http\S+/enter/\S+", text)[0])
    return f"{link.path}?{link.query}"


def new_link(*options):
    call_command("admin_login", *options, stdout=(output := StringIO()))
    return link_in(output.getvalue())


def choose_password(link, password=PASSWORD):
    return Client().post(link, {"new_password1": password, "new_password2": password}, follow=True)


def log_in(password, username="owner", **request):
    return Client().post("/admin/login/?next=/admin/", {"username": username, "password": password}, **request)


def test_the_first_run_shows_a_link_once_and_makes_no_user(data_dir, capsys, caplog):
    web.announce()
    link = link_in(capsys.readouterr().out)
    web.announce()
    assert "/enter/" not in capsys.readouterr().out
    assert not User.objects.exists()
    assert not Login.objects.get().has_usable_password()
    assert "Nobody yet" in words(choose_password(link))
    assert link.partition("=")[2] not in caplog.text


def test_createsuperuser_makes_an_owners_login_even_in_an_empty_folder(tmp_path):
    amaya = Installation(tmp_path / "empty")
    amaya.manage("createsuperuser", "--noinput", "--username", "boss", "--email", "boss@example.com")
    with closing(sqlite3.connect(amaya.data_dir / "control.sqlite3")) as control:
        assert control.execute("SELECT username, is_superuser FROM auth_user").fetchall() == [("boss", 1)]


def test_a_link_survives_being_looked_at_and_works_once(data_dir):
    link = new_link()
    assert "log in as “owner”" in words(Client().get(link))
    assert "too short" in words(choose_password(link, "abc"))
    choose_password(link)
    assert log_in(PASSWORD).status_code == 302
    assert choose_password(link, "another long one").status_code == 410


def test_a_link_expires(data_dir, clock):
    link = new_link()
    clock.shift(timedelta(days=4))
    assert "has expired" in words(Client().get(link))


@pytest.mark.parametrize("code", ["", "1.", "1.abc-def", "x.y", f"{10**30}.a-b"])
def test_a_mistyped_link_says_so(owner_login, code):
    assert Client().get("/admin/enter/", {"code": code}).status_code == 410


def test_failed_logins_are_throttled_until_the_wait_is_over(owner_login, clock):
    for _ in range(5):
        assert "correct username and password" in words(log_in("wrong"))
    assert "Too many failed logins" in words(log_in("a long password", REMOTE_ADDR="127.0.0.2"))
    clock.shift(timedelta(minutes=16))
    assert log_in("a long password").status_code == 302


def test_one_address_cannot_try_many_names(owner_login):
    for number in range(20):
        log_in("wrong", f"name{number}")
    assert "Too many failed logins" in words(log_in("wrong", "one more"))
    assert log_in("a long password", REMOTE_ADDR="127.0.0.2").status_code == 302


def test_a_locked_out_owner_gets_in_again_with_a_new_link(owner_login):
    for _ in range(5):
        log_in("forgotten")
    choose_password(new_link())
    assert log_in(PASSWORD).status_code == 302


def test_without_a_login_a_real_user_and_an_unknown_one_look_alike(user):
    for user_id in (user.pk, "0" * 26):
        path = f"/u/{user_id}/admin/tasks_app/task/"
        assert Client().get(path).url == f"/admin/login/?next={path}"


def test_an_unknown_user_is_not_found_and_gets_no_folder(console, data_dir):
    assert console.get(f"/u/{'0' * 26}/admin/").status_code == 404
    assert not (data_dir / ("0" * 26)).exists()


def test_djangos_shortcut_to_a_row_is_not_served(console):
    assert console.get(f"/admin/r/{ContentType.objects.get_for_model(Task).pk}/1/").status_code == 404


def test_a_page_without_the_prefix_leads_to_the_only_user(console):
    assert console.client.get("/admin/tasks_app/task/?q=x").url == f"{console.root}tasks_app/task/?q=x"


def test_a_users_own_login_sees_only_their_data(user):
    other = user_create(name="Bob")
    assert "Ann" in words(choose_password(new_link("--user", "1001")))
    ann = Reader(Login.objects.get(username="1001"), user)
    page = ann.read("/admin/")
    assert "Bob" not in page
    assert "Health" not in page
    assert ann.get(f"/u/{other.pk}/admin/").status_code == 404
    for path in ("status/", "invite/", "accounts/user/", f"accounts/user/{other.pk}/change/", "django_q/schedule/"):
        assert ann.get(f"/admin/{path}").status_code == ann.get(path).status_code == 403
    assert ann.client.post(f"/admin/accounts/user/{other.pk}/do/suspend/").status_code == 403


def test_a_suspended_users_login_opens_nothing(user):
    ann = Reader(user_login_ensure(user=user), user)
    User.objects.update(is_suspended=True)
    assert (ann.get().status_code, ann.get("/admin/").status_code) == (403, 403)


def test_the_session_cookie_is_secure_whenever_the_request_was(owner_login):
    assert log_in("a long password", secure=True).cookies["amaya_session"]["secure"]
    assert not log_in("a long password").cookies["amaya_session"]["secure"]


def _open_form(login, user):
    """In a client that checks tokens, as the server does for a browser."""
    reader = Reader(login, user)
    reader.client.handler.enforce_csrf_checks = True
    form = reader.form("tasks_app/task/add/") | {"title": "Late", "content": 'Two\r\n"lines"'}
    return reader, reader.url("tasks_app/task/add/"), {name: value for name, value in form.items() if value is not None}


def test_a_form_whose_login_has_ended_is_saved_once_by_logging_in(owner_login, user):
    reader, place, form = _open_form(owner_login, user)
    Session.objects.all().delete()
    asked = reader.client.post(place, form)
    refused = reader.client.post(place, reader.form_on(asked) | {"login-username": "owner", "login-password": "guess"})
    assert ("correct username and password" in refused.text, "guess" in refused.text) == (True, False)
    assert not Task.objects.exists()
    answer = reader.form_on(refused) | {"login-username": "owner", "login-password": "a long password"}
    cookies = deepcopy(reader.client.cookies)
    for _click in range(2):
        reader.client.cookies = deepcopy(cookies)
        assert "Saved “Late”" in reader.client.post(place, answer, follow=True).text
    assert list(Task.objects.values_list("title", "content")) == [("Late", 'Two\n"lines"')]


def test_a_form_from_before_another_tabs_login_is_offered_again_unless_another_site_sent_it(owner_login, user):
    reader, place, form = _open_form(owner_login, user)
    del reader.client.cookies["csrftoken"]
    for headers in ({}, {"Origin": "http://localhost:1"}):
        refused = reader.client.post(place, form, headers=headers)
        assert (refused.status_code, "Late" in refused.text) == (403, False)
    offered = reader.client.post(place, form, headers={"Origin": "http://testserver"})
    assert not Task.objects.exists()
    assert "Saved “Late”" in reader.client.post(place, reader.form_on(offered), follow=True).text


def test_logging_in_from_a_kept_form_opens_nobody_elses_pages(owner_login, user):
    other = user_login_ensure(user=user_create(telegram_user_id=2002))
    other.set_password("another password")
    other.save()
    reader, place, form = _open_form(owner_login, user)
    Session.objects.all().delete()
    answer = form | {"login-username": other.username, "login-password": "another password"}
    assert (reader.client.post(place, answer).status_code, Task.objects.count()) == (404, 0)
