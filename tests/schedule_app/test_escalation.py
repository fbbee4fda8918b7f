import re

import pytest
from django.utils import timezone

from amaya_site.events.models import Event
from schedule_app.models import ScheduleItem
from tests.support.telegram import error


def minutes_of(event_type, since, **payload):
    events = Event.objects.filter(event_type=event_type, **{f"payload__{k}": v for k, v in payload.items()})
    return [round((event.at_utc - since).total_seconds() / 60) for event in events]


def telegram_answers(phone, reply):
    phone.telegram.fault = lambda method, params: reply if method == "sendMessage" else None


@pytest.mark.parametrize(
    ("priority", "by_telegram", "by_email", "given_up"),
    [
        ("high", [1, 6, 9, 12, 15], [6, 9, 12, 15], 18),
        ("medium", [1], [6], 9),
        ("low", [1], [], 6),
        ("none", [1], [], 6),
    ],
)
def test_silence_climbs_the_ladder(phone, mail, tool, priority, by_telegram, by_email, given_up):
    start = timezone.now()
    tool("add_schedule_item", title="pills", in_minutes=1, priority=priority)
    phone.wait(hours=2)
    assert minutes_of("reminder_sent", start, channel="telegram") == by_telegram
    assert minutes_of("reminder_sent", start, channel="email") == by_email
    assert minutes_of("reminder_unanswered", start) == [given_up]
    assert (len(phone.reminders()), len(mail.inbox)) == (len(by_telegram), len(by_email))
    item = ScheduleItem.objects.get()
    assert (item.acknowledgment_status, item.retry_count) == ("ignored", 3 if priority == "high" else 0)


@pytest.mark.parametrize(("minutes", "priority"), [(60, "high"), (61, "medium")])
def test_the_default_priority_follows_how_soon_it_is(clock, tool, minutes, priority):
    assert tool("add_schedule_item", title="x", in_minutes=minutes)["priority"] == priority


def test_repeats_form_one_email_thread(phone, mail, tool):
    tool("add_schedule_item", title="吃药\r\nBcc: x@example.com <b>", in_minutes=1)
    phone.wait(hours=1)
    first, *repeats = mail.inbox
    assert {message["Subject"] for message in mail.inbox} == {"Reminder: 吃药 Bcc: x@example.com <b>"}
    assert [message["In-Reply-To"] for message in repeats] == [first["Message-ID"]] * 3
    assert first["Bcc"] is None


def test_without_email_the_escalation_goes_to_telegram(phone, tool):
    tool("add_schedule_item", title="parcel", in_minutes=1, priority="medium")
    assert len(phone.wait(hours=1)) == 2


def test_when_email_fails_the_escalation_goes_to_telegram(phone, mail, tool):
    mail.refuse = True
    tool("add_schedule_item", title="parcel", in_minutes=1, priority="medium")
    assert len(phone.wait(minutes=6, seconds=1)) == 2


def test_an_email_item_goes_by_email_first(phone, mail, tool):
    tool("add_schedule_item", title="invoice", in_minutes=1, priority="low", channel="email")
    assert phone.wait(hours=1) == []
    assert len(mail.inbox) == 1


def test_an_email_item_without_an_address_goes_to_telegram(phone, tool):
    tool("add_schedule_item", title="invoice", in_minutes=1, priority="low", channel="email")
    assert len(phone.wait(hours=1)) == 1


def test_a_reminder_outlasts_a_minute_of_502_and_says_that_it_is_late(phone, tool):
    tool("add_schedule_item", title="bins", in_minutes=1, priority="low")
    telegram_answers(phone, error(502, "Bad Gateway"))
    phone.wait(minutes=2)
    telegram_answers(phone, None)
    [reminder] = phone.wait(seconds=21)
    assert "Late: this was due today 10:01" in reminder.text


def test_the_escalation_clock_starts_at_delivery(phone, tool):
    tool("add_schedule_item", title="bins", in_minutes=1)
    telegram_answers(phone, error(502))
    phone.wait(minutes=20)
    telegram_answers(phone, None)
    assert len(phone.wait(minutes=4, seconds=59)) == 1


def test_retry_after_is_obeyed(phone, tool):
    tool("add_schedule_item", title="bins", in_minutes=1, priority="low")
    telegram_answers(phone, error(429, retry_after=45))
    phone.wait(minutes=1, seconds=1)
    telegram_answers(phone, None)
    phone.say("/help")
    phone.wait(seconds=43)
    assert len(phone.telegram.calls_to("sendMessage")) == 1
    assert len(phone.wait(seconds=2)) == 2


def test_email_carries_the_first_send_while_telegram_stays_down(phone, mail, tool):
    tool("add_schedule_item", title="pills", in_minutes=1, priority="low")
    telegram_answers(phone, error(502))
    phone.wait(minutes=1, seconds=50)
    assert mail.inbox == []
    phone.wait(minutes=10)
    assert len(mail.inbox) == 1
    telegram_answers(phone, None)
    assert len(phone.wait(minutes=5)) == 1


def test_email_carries_it_at_once_when_the_bot_is_blocked(phone, mail, tool):
    tool("add_schedule_item", title="pills", in_minutes=1, priority="low")
    telegram_answers(phone, error(403, "Forbidden: bot was blocked by the user"))
    phone.wait(minutes=1, seconds=1)
    assert len(mail.inbox) == 1


def test_when_every_channel_fails_it_shows_and_is_sent_once_the_user_is_back(phone, tool):
    tool("add_schedule_item", title="pills", in_minutes=1, priority="low")
    telegram_answers(phone, error(403, "Forbidden: bot was blocked by the user"))
    phone.wait(minutes=10)
    assert [item["status"] for item in tool("list_today_schedule")["items"]] == ["failed"]
    telegram_answers(phone, None)
    phone.say("/start")
    assert "Late" in phone.reminders("pills")[0].text


def test_a_day_of_outage_ends_in_a_visible_failure(phone, tool):
    tool("add_schedule_item", title="pills", in_minutes=1)
    telegram_answers(phone, error(502))
    phone.wait(minutes=4)
    phone.clock.shift(24 * 3600)
    phone.wait(minutes=1)
    assert ScheduleItem.objects.get().acknowledgment_status == "failed"


class TestTheLinkInAnEmail:
    @pytest.fixture
    def link(self, phone, mail, tool, settings):
        settings.PUBLIC_URL = "https://amaya.example.com"
        tool("add_schedule_item", title="<i>pills</i>", in_minutes=1)
        phone.wait(minutes=6, seconds=1)
        return re.search(r"https://amaya.example.com(/\S+)", mail.inbox[0].get_content())[1]

    def status(self):
        return ScheduleItem.objects.get().acknowledgment_status

    def test_opening_it_changes_nothing(self, client, link):
        page = client.get(link).text
        assert "&lt;i&gt;pills" in page
        assert "<button" in page
        assert self.status() == "escalated"

    def test_its_button_acknowledges(self, client, link, phone):
        assert "Acknowledged" in client.post(link).text
        assert self.status() == "acked"
        assert phone.wait(hours=1) == []
        assert not any(message.buttons for message in phone.reminders() if not message.deleted)

    def test_it_expires(self, client, link, clock):
        clock.shift(4 * 24 * 3600)
        assert (client.post(link).status_code, self.status()) == (410, "escalated")

    def test_it_cannot_be_altered(self, client, link):
        assert (client.post(link.replace("/ack/0", "/ack/1")).status_code, self.status()) == (404, "escalated")
