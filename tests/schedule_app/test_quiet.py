"""Few messages, few sounds and few buttons."""

from datetime import date

import pytest
from django.utils import translation

from amaya_site.text import sentences, when_text, with_near_days
from tasks_app.models import Task, TaskStatus
from tests.support.model import call
from tests.tasks_app.helpers import local


def sounds(message):
    return not message.params.get("disable_notification")


def test_only_the_reminder_sounds(phone):
    answers = [*phone.say("remind me in 5 minutes to stretch"), *phone.say("/reminders"), *phone.say("/nonsense")]
    assert [sounds(message) for message in [*answers, *phone.wait(minutes=5)]] == [False, False, False, True]


def test_the_durations_are_behind_snooze_and_opening_them_answers_nothing(phone):
    phone.say("remind me in 5 minutes to stretch")
    [reminder] = phone.wait(minutes=5)
    closed = list(reminder.buttons)
    phone.press(reminder, "Snooze…")
    assert list(reminder.buttons) == ["Snooze 10 min", "Snooze 1 h", "Snooze to tomorrow", "◀ Back"]
    phone.press(reminder, "Back")
    assert list(reminder.buttons) == closed
    assert "no answer yet" in phone.wait(minutes=45)[-1].text


def test_many_receipts_have_one_undo_and_can_still_be_undone_apart(phone, model):
    model.queue([call("create_task", title=title) for title in ("tea", "cake", "jam", "milk")], "Added.")
    [message] = phone.say("four things")
    assert list(message.buttons) == ["↩️ Undo all", "One by one…"]
    phone.press(message, "2. ↩️ Undo")
    assert sorted(Task.objects.filter(status=TaskStatus.TODO).values_list("title", flat=True)) == ["jam", "milk", "tea"]
    phone.press(message, "Undo all")
    assert not Task.objects.filter(status=TaskStatus.TODO).exists()
    assert message.text.startswith("Added.")
    assert message.text.count("Taken back") == 4


def test_a_question_after_a_write_shares_its_message(phone, model):
    model.queue(call("create_task", title="tea"), "Green? [[Yes]] [[No]]", "Good.")
    [message] = phone.say("something to drink")
    phone.press(message, "Yes")
    assert message.text.startswith("Green?\n\n➡️ Yes")
    assert "tea" in message.text
    assert "↩️ Undo" in message.buttons
    assert "No" not in message.buttons


def test_dated_tasks_share_a_message_and_each_repeat_of_it(phone, tool):
    for title in ("rent", "tax", "visa"):
        tool("create_task", title=title, due_at="2031-03-04")
    tool("add_schedule_item", title="kettle", at="2031-03-04T09:00")
    phone.wait(hours=23, seconds=10)
    [shared] = phone.reminders("rent")
    assert shared.text.startswith("⏰ 3 tasks for the day")
    assert "kettle" not in shared.text
    assert len(shared.buttons) == 4
    phone.press(shared, "Done: tax")
    assert [task.title for task in Task.objects.filter(status=TaskStatus.DONE)] == ["tax"]
    phone.wait(hours=3)
    assert all("rent" in message.text for message in phone.reminders("visa"))


def test_a_receipt_drawn_again_on_another_day_names_the_day_anew(phone):
    [receipt] = phone.say("remind me tomorrow at 3pm to call")
    assert "Tomorrow 15:00" in receipt.text
    phone.wait(days=1)
    phone.press(receipt, "Priority")
    assert "Today, Tue 2031-03-04 15:00" in receipt.text


@pytest.mark.parametrize(
    ("language", "day", "shown"),
    [
        ("en", 2, "yesterday"),
        ("en", 6, "Thursday"),
        ("en", 10, "Mon 2031-03-10"),
        ("zh-hans", 4, "明天"),
        ("zh-hans", 6, "周四"),
    ],
)
def test_near_days_are_named_but_not_in_a_title(phone, language, day, shown):
    with translation.override(language):
        text = when_text(date(2031, 3, day))
        assert with_near_days(f"<b>{text}</b> “{text}” · {text}") == f"<b>{text}</b> “{text}” · {shown}"


@pytest.mark.parametrize(
    ("now", "first_shown", "day", "shown"),
    [
        ("2031-03-04 00:30", None, 5, "Tomorrow, Wed 2031-03-05"),
        ("2031-03-04 23:30", None, 5, "Tomorrow, Wed 2031-03-05"),
        ("2031-03-07 10:00", None, 10, "Monday 2031-03-10"),
        ("2031-03-04 10:00", "2031-03-03 10:00", 4, "Today, Tue 2031-03-04"),
    ],
)
def test_the_date_stays_where_the_word_could_be_misread(user, clock, now, first_shown, day, shown):
    clock.move_to(local(now))
    assert with_near_days(when_text(date(2031, 3, day)), first_shown=first_shown and local(first_shown)) == shown


def test_no_space_follows_a_chinese_full_stop():
    assert (sentences("好。", "", "再见。"), sentences("Yes.", "Bye.")) == ("好。再见。", "Yes. Bye.")
