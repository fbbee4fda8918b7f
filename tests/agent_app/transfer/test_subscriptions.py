import io

import pytest
from django.core.management import call_command
from django.utils import timezone

from agent_app.transfer.importing import MAX_BYTES
from agent_app.transfer.models import Subscription
from agent_app.transfer.subscriptions import subscription_add, subscription_remove
from amaya_site.errors import AmayaError
from tests.agent_app.transfer.helpers import CalendarHost, alarm, calendar, event, shown, take, task, titles
from tests.support.http import DISCONNECT, Reply

REVIEW = event("Review", "DTSTART:20310303T060000Z", alarm("TRIGGER:-PT10M"))
RETRO = event("Retro", "DTSTART:20310305T060000Z")
KICKOFF = event("Kickoff", "DTSTART:20310301T060000Z")


@pytest.fixture
def host():
    with CalendarHost() as server:
        server.publish(KICKOFF, REVIEW, RETRO)
        yield server


@pytest.fixture
def office(host, phone):
    subscription = subscription_add(url=host.address, now=timezone.now())
    phone.wait()
    return subscription


def test_the_owner_subscribes_in_chat_and_the_meetings_appear_quietly(host, phone):
    phone.say(f"/calendar {host.address}")
    assert shown() == ["03-01 14:00 Kickoff", "03-03 14:00 Review", "03-05 14:00 Retro"]
    assert task("Review").task_list.name == "Office"
    [overview] = phone.say("/calendar")
    assert "Office · entries: 3" in overview.text
    assert "s3cret" not in overview.text
    assert phone.wait(hours=4) == []
    phone.press(overview, "Unsubscribe from Office")
    assert (titles(), Subscription.objects.count()) == ([], 0)


def test_nobody_else_can_make_amaya_fetch_an_address(host, phone, as_someone_new):
    with as_someone_new(telegram_user_id=2002):
        phone.say(f"/calendar {host.address}", user_id=2002)
        assert (Subscription.objects.count(), host.fetches) == (0, 0)
    assert "Only Amaya's owner" in phone.telegram.messages[-1].text


def test_reminders_are_sent_when_asked_for(host, phone):
    call_command("calendars", "--add", host.address, "--remind", stdout=io.StringIO())
    phone.wait(hours=3, minutes=51)
    assert len(phone.reminders("Review")) == 1


def test_a_refresh_follows_moves_and_removals_but_keeps_the_past(office, host, phone):
    host.publish(event("Review", "DTSTART:20310304T060000Z"))
    phone.wait(hours=1)
    assert shown() == ["03-01 14:00 Kickoff", "03-04 14:00 Review"]
    host.publish(RETRO)
    phone.wait(hours=1)
    assert titles() == ["Kickoff", "Retro"]


def test_what_the_user_deleted_stays_away_and_what_they_added_is_kept(office, host, phone, tool):
    tool("delete_task", task_id=task("Review").pk)
    tool("create_task", title="Slides", parent_task_id=task("Retro").pk)
    host.publish(REVIEW)
    phone.wait(hours=1)
    assert (titles(), task("Retro").status) == (["Kickoff", "Retro", "Slides"], "cancelled")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(503, b""), "HTTP 503"),
        (Reply(200, "<html>Sign in</html>"), "complete iCalendar"),
        (Reply(200, calendar(KICKOFF, REVIEW).encode()[:-60]), "complete iCalendar"),
        (Reply(200, b" " * (MAX_BYTES + 1)), "larger than 20 MB"),
        (Reply(302, b"", {"Location": "/again"}), "too many times"),
        (Reply(302, b"", {"Location": "http://localhost:9/"}), "private address"),
        (DISCONNECT, "cannot be reached"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failed_refresh_keeps_what_was_there_and_names_the_cause(office, host, phone, reply, cause):
    host.reply = reply
    phone.wait(hours=1)
    assert titles() == ["Kickoff", "Retro", "Review"]
    assert cause in Subscription.objects.get().last_error
    host.publish(REVIEW, RETRO)
    phone.wait(hours=1)
    assert Subscription.objects.get().last_error == ""


def test_a_file_and_a_subscription_of_one_calendar_make_no_duplicates(host, phone):
    take(calendar(REVIEW))
    subscription = subscription_add(url=host.address, now=timezone.now())
    phone.wait()
    take(calendar(RETRO))
    assert titles() == ["Kickoff", "Retro", "Review"]
    assert subscription_remove(subscription=subscription, now=timezone.now()) == 2
    assert titles() == ["Review"]


def test_an_uploaded_event_still_rings_after_its_calendar_is_subscribed_to(host, phone):
    take(calendar(REVIEW))
    subscription_add(url=host.address, now=timezone.now())
    phone.wait(days=10)
    assert {message.text.splitlines()[0] for message in phone.reminders()} == {"⏰ Review"}


@pytest.mark.parametrize("url", ["file:///tmp/a.ics", "example.com/a.ics", "https://", "http://[::1", "http://a:b/"])
def test_only_a_web_address_is_accepted(url):
    with pytest.raises(AmayaError, match="starts with https://"):
        subscription_add(url=url, now=timezone.now())
