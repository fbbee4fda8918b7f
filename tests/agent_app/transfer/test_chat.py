import json

import pytest
from django.utils import timezone

from agent_app.toolkit.action import Action
from agent_app.transfer.chat import MOST_AT_ONCE, offer_import
from agent_app.transfer.feed import feed_url
from amaya_site.accounts.scope import current_user
from tests.agent_app.transfer.helpers import calendar, event, shown, take, titles, todoist

INVITATION = calendar(event("Dinner <b>", "DTSTART:20310304T110000Z"))
LONG = todoist(*(f"task,Chore {number},,4,1" for number in range(MOST_AT_ONCE + 1)))


@pytest.fixture
def send(phone, telegram):
    def send_file(content, name="file"):
        return phone.say(document=telegram.upload(content.encode(), file_name=name))

    return send_file


def kept_files():
    return list((current_user().folder / "parcels").glob("*"))


def test_an_invitation_is_imported_at_once_without_a_model_and_can_be_undone(send, phone):
    [receipt] = send(INVITATION, "<invite>.ics")
    assert receipt.text == "📥 <invite>.ics\niCalendar: 1 new, 0 updated, 0 already there, 0 skipped."
    assert shown() == ["03-04 19:00 Dinner <b>"]
    phone.press(receipt, "Undo")
    assert titles() == []


def test_an_undone_update_can_be_imported_again(send, phone):
    send(INVITATION)
    moved = INVITATION.replace("0304T", "0305T")
    phone.press(send(moved)[0], "Undo")
    assert shown() == ["03-04 19:00 Dinner <b>"]
    send(moved)
    assert shown() == ["03-05 19:00 Dinner <b>"]


def test_a_long_file_gets_a_dry_run_and_waits_for_a_tap(send, phone):
    [offer] = send(LONG)
    assert ("dry run: 31 new" in offer.text, titles()) == (True, [])
    accept = offer.keyboard[0][0]["callback_data"]
    phone.press(offer, "Import")
    assert ("Todoist: 31 new" in offer.text, len(titles()), kept_files()) == (True, 31, [])
    phone.press(offer, data=accept)
    assert "no longer waiting" in phone.flash
    phone.press(phone.messages[-1], "Undo")
    assert titles() == []


def test_one_series_with_a_great_many_changes_is_not_written_in_one_transaction(send):
    excluded = ",".join(f"203105{day:02}" for day in range(1, MOST_AT_ONCE + 1))
    [offer] = send(calendar(event("Gym", "DTSTART:20310304", "RRULE:FREQ=DAILY", f"EXDATE:{excluded}")))
    assert ("dry run: 1 new" in offer.text, titles()) == (True, [])


def test_a_file_that_is_declined_or_never_answered_is_thrown_away(send, phone):
    phone.press(send(LONG)[0], "Do not import")
    assert (titles(), kept_files()) == ([], [])
    send(LONG)
    phone.wait(days=2)
    assert kept_files() == []


def test_an_ambiguous_date_is_asked_about(send, phone):
    [question] = send(todoist("task,Visa,,4,1,04/03/2031"))
    phone.press(question, "Month first")
    assert shown() == ["04-03 Visa"]


def test_many_skipped_entries_come_as_a_file(send):
    receipt, full = send(calendar(*(event(f"Startless {number}") for number in range(12))))
    assert receipt.text.endswith("…and 2 more")
    assert full.file.data.decode().count("An event needs a start.") == 12


def test_a_resumed_turn_answers_once_and_other_documents_are_left_alone(phone, tmp_path):
    path, action = tmp_path / "file", Action(timezone.now(), sheet="turn")
    path.write_text(INVITATION)
    assert [offer_import(action, path=path, name="a.ics") for _ in range(2)] == [True, True]
    path.write_text("name,age\nBo,4\n")
    assert not offer_import(action, path=path, name="b.csv")
    assert len(phone.wait()) == 1


def test_export_sends_everything_and_offers_the_other_formats(phone, tool):
    tool("create_task", title="护照")
    [message] = phone.say("/export")
    assert message.file.name == "amaya-2031-03-03.json"
    assert json.loads(message.file.data)["tables"]["tasks_app.task"][0]["title"] == "护照"
    assert "SUMMARY:护照" in phone.press(message, "iCalendar")[0].file.data.decode()
    assert "json, ics or csv" in phone.say("/export pdf")[0].text


def test_a_feed_address_is_made_and_revoked_in_chat(phone):
    [message] = phone.say("/calendar")
    phone.press(message, "Make an address")
    assert feed_url() in message.text
    phone.press(message, "Revoke it")
    assert feed_url() is None


def test_the_feed_address_can_be_opened_when_amaya_listens_on_every_interface(phone, settings):
    settings.ADMIN_BIND, settings.PUBLIC_URL = ("0.0.0.0", 8000), ""
    phone.press(phone.say("/calendar")[0], "Make an address")
    assert feed_url().startswith("http://127.0.0.1:8000/calendar/")


def test_an_imported_task_that_rings_when_due_gives_the_time_once(phone):
    take(todoist("task,Pills,,4,1,every day at 11:00"))
    [ring] = phone.wait(hours=1)
    assert ring.text == "⏰ Pills\nDue today 11:00"
