"""Who gets in, and that what they send is handled exactly once."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agent_app.bot import poller
from agent_app.models import InboxEntry, Receipt
from amaya_site import health
from amaya_site.accounts.models import User
from amaya_site.accounts.services import invitation_create, user_for_operator
from amaya_site.errors import AmayaError
from amaya_site.jobs.sweep import Sweep
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.models import ScheduleItem
from tests.support.http import wait_for
from tests.support.phone import Phone
from tests.support.telegram import error


def test_a_stranger_gets_one_refusal_no_folder_and_no_model(phone, model, data_dir):
    for text in ("/start", "hello", "/start guess"):
        phone.say(text, user_id=666)
    [refusal] = wait_for(lambda: phone.telegram.messages)
    assert (refusal.chat_id, model.requests) == (666, [])
    assert len(list(data_dir.glob("*/amaya.sqlite3"))) == 1


def test_groups_are_ignored(phone, model):
    phone.say("hello", chat={"id": -5, "type": "group", "title": "G"})
    assert (phone.telegram.messages, model.requests) == ([], [])


def test_a_suspended_user_is_neither_answered_nor_reminded(phone, user, tool):
    tool("add_schedule_item", title="x", in_minutes=1)
    User.objects.update(is_suspended=True)
    assert phone.wait(minutes=2) == []
    phone.say("/today")
    assert wait_for(lambda: phone.messages)[0].text == "Your account is suspended."


def test_the_owners_link_works_once_and_keeps_what_was_made_in_the_terminal(data_dir, telegram, clock):
    owner, phone = user_for_operator(None), Phone(telegram, clock, user_id=77)
    code = invitation_create(now=timezone.now(), for_owner=True)
    phone.say(f"/start {code}")
    phone.say(f"/start {code}", user_id=78)
    assert list(User.objects.values_list("pk", "telegram_user_id")) == [(owner.pk, 77)]


def test_an_invited_guest_does_not_become_the_owner(data_dir, telegram, clock):
    owner = user_for_operator(None)
    Phone(telegram, clock, user_id=77).say(f"/start {invitation_create(now=timezone.now())}")
    guest = User.objects.get(telegram_user_id=77)
    assert (guest.is_owner, guest.pk == owner.pk) == (False, False)


def test_an_invitation_expires(phone, clock):
    code = invitation_create(now=timezone.now())
    clock.shift(8 * 24 * 3600)
    phone.say(f"/start {code}", user_id=77)
    assert User.objects.count() == 1


def test_an_update_delivered_again_is_handled_once(phone):
    phone.telegram.say(1001, "remind me in 5 minutes to pay")
    again = list(phone.telegram.updates)
    phone.deliver()
    phone.telegram.updates += again
    assert Phone(phone.telegram, phone.clock).deliver() == []
    assert ScheduleItem.objects.count() == 1


def test_an_update_that_cannot_be_stored_is_not_confirmed(phone, monkeypatch):
    def disk_is_full(update):
        raise OSError("No space left on device")

    monkeypatch.setattr(poller.time, "sleep", lambda seconds: None)
    phone.telegram.say(1001, "/help")
    failing = poller.Poller(disk_is_full)
    for _ in range(2):
        failing.poll()
    assert len(phone.deliver()) == 1


def test_a_polling_conflict_is_logged_shown_and_outlasted(phone, monkeypatch, caplog):
    monkeypatch.setattr(poller.time, "sleep", lambda seconds: None)
    phone.telegram.fault = lambda method, params: error(409, "Conflict: terminated by other getUpdates request")
    polling = poller.Poller(phone.reception.receive)
    polling.poll()
    assert "Another program" in caplog.text
    assert not health.latest("polling").ok
    phone.telegram.fault = lambda method, params: None
    polling.poll()
    assert health.latest("polling").ok


def test_a_leftover_webhook_is_removed_without_dropping_messages(phone, monkeypatch):
    monkeypatch.setattr(poller.time, "sleep", lambda seconds: None)
    phone.telegram.webhook_url = "https://example.com/hook"
    phone.telegram.say(1001, "/help")
    poller.Poller(phone.reception.receive).poll()
    assert len(phone.deliver()) == 1


def test_start_up_waits_for_the_network(data_dir, telegram, monkeypatch):
    monkeypatch.setattr(poller.time, "sleep", lambda seconds: None)
    telegram.fault = lambda method, params: error(502) if len(telegram.calls) < 4 else None
    assert poller.connect() == telegram.username


def test_a_wrong_token_is_named_but_not_shown(data_dir, telegram, settings):
    settings.TELEGRAM_BOT_TOKEN = "1:wrong-secret"
    with pytest.raises(AmayaError, match="TELEGRAM_BOT_TOKEN") as refusal:
        poller.connect()
    assert "wrong-secret" not in str(refusal.value)


def test_a_reply_outlasts_an_outage(phone):
    phone.telegram.fault = lambda method, params: error(502) if method == "sendMessage" else None
    phone.say("/today")
    phone.say("/help")
    phone.telegram.fault = lambda method, params: None
    assert ["/help" in message.text for message in phone.wait(seconds=30)] == [False, True]


def test_a_flood_is_refused_clearly_but_buttons_still_work(phone, settings):
    phone.say("remind me in 10 seconds to stretch")
    [reminder] = phone.wait(seconds=10)
    settings.MAX_MESSAGES_PER_MINUTE = 1
    assert "more than 1 messages" in phone.say("remind me in 1 minute to jump")[0].text
    phone.press(reminder, "Got it")
    assert ScheduleItem.objects.get().acknowledgment_status == "acked"


def test_old_inbox_entries_and_receipts_are_pruned(phone, clock):
    for _ in range(3):
        phone.say("remind me in 100 days to water the cactus")
    clock.shift(70 * 24 * 3600)
    Sweep().run()
    phone.wait()
    assert (InboxEntry.objects.count(), Receipt.objects.count(), ScheduleItem.objects.count()) == (1, 0, 3)


def test_a_message_that_expires_during_an_outage_is_dropped(phone):
    outbox.post(Outgoing("Good morning"), expires_at=timezone.now() + timedelta(hours=1))
    outbox.post(Outgoing("Your report"))
    phone.clock.shift(2 * 3600)
    assert [message.text for message in phone.wait()] == ["Your report"]


def test_an_update_that_cannot_be_parsed_does_not_block_the_rest(phone):
    phone.telegram.say(1001, location={"latitude": 1.0})
    assert "/today" in phone.say("/help")[-1].text
