"""The clock starts on Monday 2031-03-03 at 10:00."""

from datetime import date

import pytest

from agent_app.conversation.offline.periods import read_period
from tasks_app.models import Task, TaskOccurrence
from tests.tasks_app.helpers import make


@pytest.fixture
def pills(phone, tool):
    """Done at 11:00 on Monday, and missed at 12:00."""
    phone.say("/start")
    tool("create_task", title="Pills", remind_at=["2031-03-03T11:00", "2031-03-03T12:00"], recurrence_rule="FREQ=DAILY")
    phone.wait(minutes=61)
    phone.say("done")
    phone.wait(hours=3)


def shown(phone, message):
    return next(one for one in phone.messages if one.id == message.id)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pills last month", "2031-02-01 2031-02-28 pills"),
        ("2031-01-01 2031-03-01", "2031-01-01 2031-03-01 "),
        ("pills from 2031-01-01 to 2031-03-01", "2031-01-01 2031-03-01 pills"),
        ("pills since 2031-01", "2031-01-01 2031-03-05 pills"),
        ("Today", "2031-03-05 2031-03-05 "),
        ("last 10 days", "2031-02-24 2031-03-05 "),
        ("last 9999 years", "None 2031-03-05 "),
        ("吃药上周", "2031-02-24 2031-03-02 吃药"),
        ("最近三天 吃药", "2031-03-03 2031-03-05 吃药"),
        ("吃药 12月1日到2月3日", "2030-12-01 2031-02-03 吃药"),
    ],
)
def test_periods_are_read(text, expected):
    period, rest = read_period(text, today=date(2031, 3, 5))
    assert f"{period.first} {period.last} {rest}" == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pills", "Done 1 · Skipped 0 · Missed 1\n\n1. ⚠️ Today 12:00 · Missed\n2. ☑️"),
        ("今天", "12:00 Pills · Missed"),
        ("pills last month", "Nothing was due"),
        ("2031-02-30", "cannot read “2031-02-30”"),
        ("2031-03-02 2031-03-01", "The end comes before"),
        ("yoga", "No task matches “yoga”"),
    ],
)
def test_the_command(phone, pills, text, expected):
    assert expected in phone.say(f"/history {text}")[0].text


def test_an_outcome_is_corrected_with_a_receipt_and_undo(phone, pills):
    [message, _grid] = phone.say("/history")
    phone.press(message, "✏️ 1")
    assert all(len(data) <= 62 for data in shown(phone, message).buttons.values())  # The page may have three digits.
    [receipt] = phone.press(shown(phone, message), "Skipped")
    assert "Done 1 · Skipped 1 · Missed 0" in shown(phone, message).text
    phone.press(receipt, "Undo")
    assert TaskOccurrence.objects.filter(status="missed").count() == 1


def test_several_matches_are_offered_and_the_list_is_paged(phone, pills):
    make("Buy pills")
    phone.wait(days=4)
    [message] = phone.say("/history pill this week")
    phone.press(message, "🔁 Pills")
    phone.press(shown(phone, message), "▶")
    assert "10. ☑️ Mon 2031-03-03 11:00" in shown(phone, message).text


@pytest.mark.parametrize("question", ["What did I finish today?", "我今天完成了什么", "今天我做了哪些事？"])
def test_what_was_finished_is_answered_with_no_model(phone, pills, tool, question):
    tool("mark_task_done", task_id=make("Report <b>").pk)
    lines = phone.say(question)[0].text.splitlines()
    assert lines[1:3] == ["☑️ Pills", "☑️ Report <b>"]
    assert ("Missed: 1" if question.isascii() else "错过了 1 次") in lines[3]


def test_a_task_that_cannot_be_expanded_keeps_its_history(phone, pills):
    make("Report", due="2031-03-03T18:00")
    Task.objects.update(timezone="Mars/Olympus", is_zone_pinned=True)
    for text in ("/history", "/history pills"):
        assert "Done 1 · Skipped 0 · Missed 1" in phone.say(text)[0].text
    assert "☑️ Pills" in phone.say("what have I done today")[0].text


def test_a_deadline_that_has_passed_reads_as_overdue(phone, tool):
    phone.say("/start")
    tool("create_task", title="Gas bill", due_at="2031-03-03T11:00")
    tool("create_task", title="Rent", due_at="2031-03-03")
    phone.wait(hours=2)
    text = phone.say("/history today")[0].text
    assert "Open 1 · Overdue 1" in text
    assert "Gas bill · Overdue" in text
    assert "Rent · Open" in text
