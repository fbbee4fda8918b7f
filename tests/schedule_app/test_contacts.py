import re
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client

from agent_app.conversation.offline.contacts import read_contact_clause
from amaya_site import health
from amaya_site.accounts.models import User
from amaya_site.accounts.services import user_create
from schedule_app.models import Contact
from tasks_app.models import Task
from tasks_app.occurrences import occurrence_get
from tests.schedule_app.living import until
from tests.support.http import wait_for
from tests.support.model import call
from tests.support.phone import Phone
from tests.support.telegram import DISCONNECT, error

SISTER = 7007


def chat(phone, chat_id=SISTER):
    return [message for message in phone.telegram.messages if message.chat_id == chat_id]


def told(phone):
    return [message.text for message in chat(phone) if "Heart tablet" in message.text]


def open_link(phone, link, chat_id=SISTER, **extra):
    seen = len(chat(phone, chat_id))
    phone.say(f"/start {link.rpartition('=')[2]}", user_id=chat_id, **extra)
    return wait_for(lambda: chat(phone, chat_id)[seen:])[0]


@pytest.fixture
def link(phone):
    health.report("bot", detail="amaya_bot")
    [receipt] = phone.say("/contacts Sister")
    return re.search(r"https://t\.me/\S+", receipt.text)[0]


@pytest.fixture
def pills(phone, link, tool):
    phone.press(open_link(phone, link), "I agree")
    daily = {"remind_at": "2031-03-03T10:30", "recurrence_rule": "FREQ=DAILY"}
    tool("create_task", title="Private matter", **daily)
    return tool("create_task", title="Heart tablet", content="secret", tell_contacts_after_minutes=30, **daily)[
        "task_id"
    ]


def dose(phone):
    return phone.reminders("Heart tablet")[-1]


def test_a_contact_gets_one_alert_and_an_all_clear_and_the_user_sees_both(phone, pills):
    until(phone, "2031-03-03T10:59")
    assert not told(phone)
    [notice] = until(phone, "2031-03-03T11:01")
    assert notice.text.startswith("📣 I told Sister that you have not confirmed “Heart tablet”")
    until(phone, "2031-03-03T15:00")
    news = phone.press(dose(phone), "Done")
    assert told(phone) == [
        "⚠️ Ann has not confirmed “Heart tablet”, due Mon 2031-03-03 10:30 (Asia/Shanghai). "
        "You may want to check on them.",
        "✅ All clear: Ann has now confirmed “Heart tablet”, due Mon 2031-03-03 10:30 (Asia/Shanghai).",
    ]
    assert "I told Sister that you have now confirmed" in news[-1].text
    assert not any("Private" in message.text for message in chat(phone))
    assert User.objects.count() == 1


@pytest.mark.parametrize("answer", ["Done", "Skip"])
def test_an_answer_in_time_tells_nobody(phone, pills, answer):
    until(phone, "2031-03-03T10:59")
    phone.press(dose(phone), answer)
    until(phone, "2031-03-03T18:00")
    assert not told(phone)


@pytest.mark.parametrize("pressed_at", ["10:31", "10:55"])
def test_skip_answers_a_one_off_reminder_even_after_the_asking_has_stopped(phone, pills, tool, pressed_at):
    once = {"remind_at": "2031-03-03T10:30", "priority": "low", "tell_contacts_after_minutes": 30}
    task = Task.objects.get(pk=tool("create_task", title="Stove", **once)["task_id"])
    until(phone, f"2031-03-03T{pressed_at}")
    phone.press(phone.reminders("Stove")[-1], "Skip")
    until(phone, "2031-03-03T12:00")
    assert occurrence_get(task, "").outcome == "skipped"
    assert not any("Stove" in message.text for message in chat(phone))


def test_undoing_a_skip_leaves_time_to_give_the_right_answer(phone, pills, tool):
    until(phone, "2031-03-03T10:31")
    phone.press(dose(phone), "Skip")
    until(phone, "2031-03-03T12:00")
    tool("undo")
    phone.wait(seconds=100)
    assert not told(phone)
    phone.wait(seconds=30)
    assert len(told(phone)) == 1


def test_the_notice_of_an_alert_has_a_done_button(phone, pills):
    notice = until(phone, "2031-03-03T11:01")[-1]
    phone.press(notice, "Done")
    assert [text[0] for text in told(phone)] == ["⚠", "✅"]


def test_the_list_shows_what_is_watched_and_turns_it_off(phone, pills):
    [overview] = phone.say("/contacts remove Sister")
    assert Contact.objects.count() == 1
    assert "Heart tablet, within 30 min" in overview.text
    phone.press(overview, "Tell nobody")
    until(phone, "2031-03-03T12:00")
    assert not told(phone)


def test_a_contact_who_replies_learns_that_it_goes_nowhere(phone, pills):
    phone.say("Is she all right?", user_id=SISTER)
    assert wait_for(lambda: "cannot pass messages on" in chat(phone)[-1].text)
    assert User.objects.count() == 1


def test_a_pause_during_the_wait_tells_nobody_until_a_miss_after_it(phone, pills, tool):
    once = tool("create_task", title="Heart tablet 2", remind_at="2031-03-03T10:30", tell_contacts_after_minutes=30)
    until(phone, "2031-03-03T10:45")
    tool("pause_tasks", task_ids=[pills, once["task_id"]])
    until(phone, "2031-03-03T18:00")
    tool("resume_tasks", task_ids=[pills])
    until(phone, "2031-03-04T10:59")
    assert not told(phone)
    phone.wait(minutes=2)
    [alert] = told(phone)
    assert "2031-03-04" in alert


def test_a_pause_that_begins_by_itself_is_no_all_clear(phone, pills, tool):
    tool("pause_tasks", task_ids=[pills], since="2031-03-03T12:00")
    until(phone, "2031-03-03T13:00")
    assert [text[0] for text in told(phone)] == ["⚠"]


def test_snoozing_and_a_new_zone_do_not_put_the_alert_off(phone, pills, tool):
    for when in ("10:31", "10:42", "10:53"):
        until(phone, f"2031-03-03T{when}")
        phone.press(dose(phone), "10 min")
    tool("update_settings", timezone="Asia/Tokyo")
    phone.wait(minutes=8)
    assert len(told(phone)) == 1
    phone.wait(hours=3)
    assert len(told(phone)) == 1


def test_after_downtime_the_wait_starts_when_the_reminder_arrives(phone, pills):
    phone.clock.shift(timedelta(hours=3))
    phone.wait(minutes=29)
    assert dose(phone)
    assert not told(phone)
    phone.wait(minutes=2)
    assert len(told(phone)) == 1


def test_a_done_that_waited_out_downtime_is_read_first(phone, pills):
    until(phone, "2031-03-03T10:31")
    phone.telegram.press(dose(phone), "Done")
    phone.clock.shift(timedelta(hours=3))
    health.report("started")
    phone.wait(seconds=30)
    phone.deliver()
    phone.wait(hours=1)
    assert not told(phone)


def test_nobody_is_told_while_amaya_cannot_hear_answers(phone, pills):
    until(phone, "2031-03-03T10:59")
    health.report("polling", ok=False)
    phone.wait(minutes=3)
    assert not told(phone)
    health.report("polling")
    phone.wait(seconds=10)
    assert len(told(phone)) == 1


def test_a_reminder_that_never_arrived_tells_nobody(phone, pills):
    phone.telegram.fault = lambda method, params: error(403) if str(params.get("chat_id")) == "1001" else None
    until(phone, "2031-03-03T18:00")
    assert not told(phone)


def test_undoing_done_after_the_all_clear_corrects_it(phone, pills, tool):
    until(phone, "2031-03-03T11:01")
    tool("mark_task_done", task_id=pills)
    phone.wait(minutes=1)
    tool("undo")
    phone.wait(minutes=30)
    phone.press(dose(phone), "Done")
    assert [text.split()[1] for text in told(phone)] == ["Ann", "All", "Correction:", "All"]


@pytest.mark.parametrize("name", ["delete_task", "cancel_task"])
def test_calling_it_off_after_the_alert_does_not_claim_that_it_was_done(phone, pills, tool, name):
    until(phone, "2031-03-03T11:01")
    tool(name, task_id=pills)
    phone.wait(minutes=1)
    assert "called off or moved" in told(phone)[1]


def test_an_alert_that_may_have_arrived_is_still_cleared(phone, pills):
    until(phone, "2031-03-03T11:00")
    phone.telegram.fault = lambda method, params: DISCONNECT if method == "sendMessage" else None
    phone.wait(seconds=5.5)
    phone.telegram.fault = lambda method, params: None
    phone.press(dose(phone), "Done")
    phone.wait(minutes=5)
    assert [text[0] for text in told(phone)] == ["⚠", "✅"]


def test_a_deadline_counts_from_when_it_is_due_and_an_event_is_confirmed_by_got_it(phone, pills, tool):
    tool("delete_task", task_id=pills)
    tool("create_task", title="Heart tablet order", due_at="2031-03-03T12:00", tell_contacts_after_minutes=10)
    tool("create_task", title="Heart tablet clinic", start_at="2031-03-03T11:00", tell_contacts_after_minutes=10)
    until(phone, "2031-03-03T10:46")
    phone.press(dose(phone), "Got it")
    until(phone, "2031-03-03T12:09")
    assert not told(phone)
    until(phone, "2031-03-03T12:11")
    assert len(told(phone)) == 1
    assert "order" in told(phone)[0]


def test_a_contact_who_blocks_the_bot_is_reported_and_ended(phone, pills):
    phone.telegram.fault = lambda method, params: error(403) if str(params.get("chat_id")) == str(SISTER) else None
    texts = " ".join(message.text for message in until(phone, "2031-03-03T11:01"))
    assert "Sister has blocked me" in texts
    assert "I told" not in texts
    assert Contact.objects.get().state == "left"


def test_either_side_can_end_it_and_only_the_users_ending_can_be_undone(phone, pills, tool):
    [overview] = phone.say("/contacts")
    receipt = phone.press(overview, "Remove Sister")[-1]
    assert "no longer" in chat(phone)[-1].text
    phone.press(receipt, "Undo")
    assert tool("list_contacts")["contacts"][0]["state"] == "active"
    phone.press(chat(phone)[-1], "Stop", user_id=8008)
    assert tool("list_contacts")["contacts"]
    [notice] = phone.press(chat(phone)[-1], "Stop")
    assert "Sister has chosen not to be" in notice.text
    until(phone, "2031-03-03T12:00")
    assert not told(phone)


def test_a_link_works_once_and_not_for_the_user(phone, link):
    phone.press(open_link(phone, link, 1001), "I agree")
    assert Contact.objects.get().state == "invited"
    user_create(telegram_user_id=SISTER)  # Having an account changes nothing.
    invitation = open_link(phone, link, language="zh-hans")
    assert "紧急联系人" in invitation.text
    phone.press(invitation, "同意")
    assert "has been used" in open_link(phone, link, 8008).text
    assert Contact.objects.get().telegram_user_id == SISTER


def test_an_email_contact_hears_nothing_until_a_post_confirms(phone, mail, tool, settings):
    assert "PUBLIC_URL" in tool.error("invite_contact", name="Mum", email="mum@example.com")
    settings.PUBLIC_URL = "http://127.0.0.1"
    assert tool("invite_contact", name="Mum", email="mum@example.com")["link"] is None
    phone.wait(seconds=1)
    path = re.search(r"/contact/\S+", mail.inbox[0].get_content())[0]
    assert b"I agree" in Client().get(path).content
    assert Contact.objects.get().state == "invited"
    assert Client().post(path[:-2] + "/").status_code == 404
    Client().post(path)
    tool("create_task", title="Heart tablet", remind_at="2031-03-03T10:30", tell_contacts_after_minutes=30)
    until(phone, "2031-03-03T11:01")
    phone.press(dose(phone), "Done")
    subjects = [one["Subject"] for one in mail.inbox if one["To"] == "mum@example.com"]
    assert [subject.strip()[0] for subject in subjects] == ["W", "⚠", "✅"]
    Client().post(path, {"leave": ""})
    assert Contact.objects.get().state == "left"


def test_the_model_can_invite_only_with_the_users_tap(phone, model):
    health.report("bot", detail="amaya_bot")
    model.queue(call("load_tools", groups=["contacts"]), call("invite_contact", name="Sister"), "Please confirm.")
    asking = next(message for message in phone.say("add my sister") if "needs your tap" in message.text)
    assert not Contact.objects.exists()
    assert any("t.me/amaya_bot" in message.text for message in phone.press(asking, "Confirm"))


def test_an_imported_archive_messages_nobody(phone, pills, tmp_path, capsys):
    until(phone, "2031-03-03T10:45")
    call_command("export_data", "--user", "1001")
    (tmp_path / "all.json").write_text(capsys.readouterr().out, encoding="utf-8")
    Task.objects.update(tell_contacts_after_minutes=None)
    user_create(telegram_user_id=1002)
    call_command("import_data", tmp_path / "all.json", "--user", "1002")
    other = Phone(phone.telegram, phone.clock, 1002)
    other.wait(days=1, hours=1)
    assert other.reminders("Heart tablet")
    assert not told(phone)


@pytest.mark.parametrize(
    ("text", "minutes", "rest"),
    [
        ("Tell my sister if I haven't confirmed in half an hour", 30, ""),
        ("pills at 8pm, and let Mum know if I don’t take them within 45 minutes.", 45, "pills at 8pm"),
        ("if I have not answered in an hour, notify my son", 60, ""),
        ("每天八点提醒我吃药，半小时没确认就告诉我姐姐", 30, "每天八点提醒我吃药"),
        ("如果我20分钟内还没吃药的话，就通知妈妈", 20, ""),
    ],
)
def test_the_phrase_is_read_without_a_model(user, text, minutes, rest):
    clause = read_contact_clause(text)
    assert (clause.minutes, clause.rest) == (minutes, rest)


@pytest.mark.parametrize(
    "text",
    [
        "don't tell my sister if I haven't confirmed in an hour",
        "半小时没确认也别告诉我姐姐",
        "tell me if I haven't confirmed in an hour",
        "remind me to tell my sister in an hour",
        "半小时没吃就告诉我",
    ],
)
def test_other_requests_are_not_taken_for_it(text):
    assert read_contact_clause(text) is None


def test_the_phrase_sets_it_on_a_new_reminder_or_on_the_last_one(phone, link):
    [receipt] = phone.say("remind me at 9pm to take pills and tell my sister if I haven't confirmed in half an hour")
    assert "within 30 min" in receipt.text
    assert "No contact has agreed yet" in receipt.text
    phone.press(open_link(phone, link), "I agree")
    phone.say("每天晚上八点提醒我吃药")
    [receipt] = phone.say("十分钟没确认就告诉我姐姐")
    assert "Sister" in receipt.text
    assert dict(Task.objects.values_list("title", "tell_contacts_after_minutes")) == {"take pills": 30, "吃药": 10}


def test_a_nag_neither_puts_off_the_alert_nor_repeats_it(phone, pills, tool):
    tool("update_task", task_id=pills, nag_every_minutes=20)
    until(phone, "2031-03-03T11:01")
    assert len(told(phone)) == 1
    until(phone, "2031-03-03T12:01")
    assert len(told(phone)) == 1
    phone.press(dose(phone), "Done")
    assert len(told(phone)) == 2
