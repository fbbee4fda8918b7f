import pytest

from agent_app.bot.registry import all_commands
from schedule_app.models import ScheduleItem
from tests.support.telegram import error


@pytest.mark.parametrize(
    "text", ["/start", "/today", "/online", "/help", "/settings", "/reminders", "/remind in 5 min tea"]
)
def test_a_command_needs_no_model_and_tidies_up(phone, model, text):
    [reply] = phone.say(text)
    assert phone.last_id in phone.telegram.deleted_ids
    phone.press(reply, "Close")
    assert reply.deleted
    assert model.requests == []


@pytest.mark.parametrize("text", ["/remind some day", "/remind", "/settings timezone Mars", "/settings x", "/nonsense"])
def test_a_failed_command_stays_to_be_corrected(phone, text):
    [reply] = phone.say(text)
    assert phone.last_id not in phone.telegram.deleted_ids
    assert "went wrong" not in reply.text
    assert not ScheduleItem.objects.exists()


def test_a_command_too_old_to_delete_does_not_block_later_replies(phone):
    phone.telegram.fault = lambda method, params: error(400, "message can't be deleted") if "delete" in method else None
    assert [len(phone.say("/today")) for _ in range(2)] == [1, 1]


def test_help_lists_every_command(phone):
    [reply] = phone.say("/help")
    assert all(f"/{name} " in reply.text for name in all_commands())


def test_start_shows_the_local_time_and_lets_it_be_corrected(phone, user):
    [reply] = phone.say("/start")
    assert "Mon 2031-03-03 10:00 (Asia/Shanghai)" in reply.text
    phone.press(reply, "Change")
    phone.press(reply, "21:00 New York")
    assert "Sun 2031-03-02 21:00" in reply.text
    assert user.timezone == "America/New_York"


def test_a_setting_changes_with_a_receipt_and_undo(phone, user):
    [receipt] = phone.say("/settings timezone europe/berlin")
    assert user.timezone == "Europe/Berlin"
    phone.press(receipt, "Undo")
    assert user.timezone == "Asia/Shanghai"


def test_today_shows_local_times_and_titles_as_typed(phone, tool):
    tool("add_schedule_item", title="mail <li@example.com> & a_b_c *now*", at="2031-03-03T07:30Z")
    assert "15:30 mail <li@example.com> & a_b_c *now*" in phone.say("/today")[0].text


def test_reminders_pages_and_cancels(phone, tool):
    for number in range(1, 11):
        tool("add_schedule_item", title=f"job {number}", in_minutes=number)
    [listing] = phone.say("/reminders")
    phone.press(listing, "▶")
    phone.press(listing, "job 10")
    assert "job 9" in listing.text
    assert "job 10" not in listing.text
    assert ScheduleItem.objects.get(acknowledgment_status="cancelled").title == "job 10"


def test_online_shows_a_failing_model(phone, model):
    model.status = 500
    phone.say("hello there")
    assert "Model: ⚠️ failed" in phone.say("/online")[0].text


def test_amaya_follows_the_language_of_the_user(phone):
    assert "今天10:05" in phone.say("五分钟后提醒我关掉燃气灶")[0].text
    assert "✅ 收到" in phone.wait(minutes=5)[0].buttons
    assert "Reminder set" in phone.say("remind me in 1 hour to stretch")[0].text


def test_a_chosen_language_stays(phone):
    phone.say("/settings language zh")
    assert "已设置提醒" in phone.say("remind me in 1 hour to stretch")[0].text
