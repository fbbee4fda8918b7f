import re
from datetime import timedelta

from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User as Login
from django.utils import timezone
from django_q.models import Schedule

from amaya_site import health
from amaya_site.accounts.models import User
from amaya_site.accounts.services import user_create
from amaya_site.jobs.sweep import Sweep
from schedule_app.reminders.services import reminder_create
from tests.console.reader import Reader, words


def page_of(user):
    return f"/admin/accounts/user/{user.pk}/change/"


def test_the_front_page_goes_straight_in_only_while_there_is_one_user(console):
    assert console.client.get("/admin/").url == console.root
    user_create(name="Bob")
    assert re.search("Telegram.*Queues.*Model.*Email.*Deliveries.*Ann.*Bob", console.read("/admin/"))


def test_the_front_page_names_what_is_failing(console, phone, user):
    now = timezone.now()
    item = reminder_create(title="Stove", at=now, now=now)
    assert "None failed" in console.read("/admin/status/")
    item.store(acknowledgment_status="failed")
    health.report("polling", ok=False, detail="409 Conflict")
    page = console.read("/admin/status/")
    assert "Telegram Failing Just now · 409 Conflict" in page
    assert "1 not delivered" in page
    assert "409 Conflict" in console.read()


def test_a_damaged_file_has_a_clear_page_and_spares_the_front_page(owner_login):
    bob = user_create(name="Bob")
    bob.database_file.write_bytes(b"not a database, whatever it once was" * 100)
    console = Reader(owner_login, bob)
    assert "data cannot be read: file is not a database" in console.read("/admin/")
    for place in ("", "tasks_app/task/", "conversation/"):
        response = console.get(place)
        assert response.status_code == 503
        assert f"{bob.database_file}: file is not a database" in words(response)


def test_an_invitation_lets_one_stranger_in(console, phone):
    assert "has not reached Telegram" in console.read("/admin/invite/")
    health.report("bot", detail="amaya_bot")
    code = re.search(r"t\.me/amaya_bot\?start=(\S+)", console.post("/admin/invite/"))[1]
    for telegram_id in (2002, 2003):
        phone.say(f"/start {code}", user_id=telegram_id)
    assert list(User.objects.values_list("telegram_user_id", flat=True)) == [1001, 2002]


def test_a_suspended_user_hears_nothing_until_resumed(console, phone, user):
    now = timezone.now()
    reminder_create(title="Stove", at=now + timedelta(minutes=1), now=now)
    console.press(page_of(user), "suspend")
    assert not phone.wait(minutes=2)
    console.press(page_of(user), "resume")
    Sweep().run()
    phone.wait(seconds=5)
    assert phone.reminders("Stove")


def test_deleting_a_user_asks_first_and_leaves_nothing_of_them(console):
    bob = user_create(name="Bob")
    console.press(page_of(bob), "give_login")
    place = f"/admin/accounts/user/{bob.pk}/delete/"
    assert "Bob Their whole folder goes" in console.read(place)
    console.post(place, post="yes")
    assert not bob.folder.exists()
    assert [login.username for login in Login.objects.all()] == ["owner"]
    assert LogEntry.objects.get().object_repr == bob.pk


def test_a_login_is_given_with_a_link_and_can_be_taken_away(console, user):
    assert "/admin/enter/?code=" in console.press(page_of(user), "give_login")
    ann = Reader(Login.objects.get(username="1001"), user)
    console.press(page_of(user), "revoke_login")
    assert "/login/" in ann.client.get(ann.root).url


def test_settings_go_through_the_service(console, user):
    assert "must start before they end" in console.submit("settings/", day_start="19:00")
    assert "is not a time zone" in console.submit("settings/", timezone="Mars/Olympus")
    console.submit("settings/", timezone="europe/berlin", country="de")
    user.refresh_from_db()
    assert (user.timezone, user.country, user.day_start.hour) == ("Europe/Berlin", "DE", 9)
    assert "2031-03-03 03:00 · Europe/Berlin" in console.read()


def test_the_queue_pages_are_read_only(console, phone):
    now = timezone.now()
    reminder_create(title="Stove", at=now + timedelta(minutes=1), now=now)
    assert "2031-03-03 02:01:00 UTC" in console.read("/admin/django_q/schedule/")
    wake_up = f"/admin/django_q/schedule/{Schedule.objects.first().pk}"
    for place in (f"{wake_up}/change/", f"{wake_up}/delete/", "/admin/django_q/schedule/add/"):
        assert console.client.post(place, {"post": "yes"}).status_code == 403


def test_the_page_follows_its_reader_and_the_chat_follows_its_user(console, phone):
    now = timezone.now()
    item = reminder_create(title="Stove", at=now, now=now)
    phone.wait(seconds=1)
    console.post("/admin/language/", language="zh-hans")
    assert "时间线" in console.press(item, "acknowledge")
    phone.wait(seconds=5)
    assert "✅" in phone.reminders()[0].text
    assert not re.search("[\u4e00-\u9fff]", phone.reminders()[0].text)
