import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from agent_app.transfer.models import Subscription
from amaya_site.console.logins import user_login_ensure
from tasks_app.models import Task
from tests.console.reader import Reader

CALENDAR = b"""BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:one
SUMMARY:Board meeting
DTSTART:20310305T020000Z
END:VEVENT
END:VCALENDAR
"""


def upload(console, content, **options):
    return console.post("transfer/", file=SimpleUploadedFile("any name", content), **options)


def test_an_upload_has_a_dry_run_and_makes_no_duplicates(console):
    assert "Nothing was saved" in upload(console, CALENDAR, dry_run="1")
    assert not Task.objects.exists()
    assert "1 new" in upload(console, CALENDAR)
    assert "1 already there" in upload(console, CALENDAR)


def test_the_report_is_in_the_readers_language_and_offers_undo(console, user):
    user.language = "zh-hans"
    user.save()
    file = SimpleUploadedFile("a.ics", CALENDAR.replace(b"SUMMARY:Board meeting", b"PRIORITY:top"))
    page = console.client.post(console.url("transfer/"), {"file": file}).text
    assert "line 3: “top” is not a valid PRIORITY" in page
    assert Task.objects.get().title == "（无标题）"
    console.post("changes/", receipt=re.search(r'name="receipt" value="(\w+)"', page)[1])
    assert not Task.objects.exists()


def test_an_unfit_file_is_refused_with_the_reason(console):
    assert "This is not an iCalendar file" in upload(console, b"Dear diary")
    assert "larger than 20 MB" in upload(console, b" " * (20 * 1024 * 1024 + 1))
    assert "not-a-codec" in upload(console, CALENDAR, encoding="not-a-codec")


def test_each_export_downloads(console):
    upload(console, CALENDAR)
    for format in ("json", "ics", "csv"):
        response = console.get(f"transfer/export.{format}")
        assert response["Content-Disposition"] == f'attachment; filename="amaya-2031-03-03.{format}"'
        assert "Board meeting" in response.text


def test_the_owner_subscribes_a_user_and_removes_the_subscription(console, phone, site_server):
    site_server.files["/work.ics"] = CALENDAR
    assert "starts with https://" in console.post("calendars/", url="my calendar")
    console.post("calendars/", url=f"{site_server.url}/work.ics", name="Office")
    phone.wait(seconds=1)
    page = console.read("calendars/")
    assert "Office · entries: 1" in page
    assert "work.ics" not in page
    assert "that it brought (1)" in console.post("calendars/remove/", subscription=Subscription.objects.get().pk)
    console.post("calendars/remove/", subscription=Subscription.objects.get().pk, confirmed="yes")
    assert not Task.objects.exists()


def test_removing_a_subscription_keeps_what_was_uploaded_before_it(console, phone, site_server):
    site_server.files["/work.ics"] = CALENDAR
    upload(console, CALENDAR)
    phone.wait(seconds=1)
    console.post("calendars/", url=f"{site_server.url}/work.ics")
    phone.wait(seconds=1)
    console.post("calendars/remove/", subscription=Subscription.objects.get().pk, confirmed="yes")
    assert Task.objects.get().external_source == "ical"


def test_only_the_owner_can_make_the_server_fetch_an_address(console, user, site_server):
    console.post("calendars/", url=f"{site_server.url}/work.ics")
    ann = Reader(user_login_ensure(user=user), user)
    values = {"url": f"{site_server.url}/other.ics", "subscription": Subscription.objects.get().pk}
    for place in ("calendars/", "calendars/refresh/"):
        assert ann.client.post(ann.url(place), values).status_code == 403


def test_the_feed_address_works_until_it_is_switched_off(console):
    upload(console, CALENDAR)
    path = re.search(r"http://[^/]+(\S+\.ics) Replace", console.post("calendars/renew/"))[1]
    assert "Board meeting" in Client().get(path).text
    assert "stops working" in console.post("calendars/revoke/")
    console.post("calendars/revoke/", confirmed="yes")
    assert Client().get(path).status_code == 404
