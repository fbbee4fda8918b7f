"""Every kind of import can be taken back, and what has been changed since stays."""

import json
from datetime import time, timedelta

import pytest
from django.utils import timezone

from agent_app.actions.attachments import file_save
from agent_app.jobs import housekeeping
from agent_app.memory.search.recall import memory_search
from agent_app.memory.working import WorkingMemory
from agent_app.models import ConversationMessage, Receipt
from agent_app.transfer import chat_files, importing, undoing
from agent_app.transfer.archive import layout
from agent_app.transfer.archive.model_rules import settled
from agent_app.transfer.chat import work_on_parcels
from agent_app.transfer.models import Parcel
from amaya_site.accounts import batches
from amaya_site.accounts.scope import current_user, user_database
from amaya_site.errors import InvalidInput
from schedule_app.models import ScheduleItem
from schedule_app.reminders.services import reminder_create
from tasks_app.models import Task, TaskList
from tasks_app.services.fields import attachments_folder
from tests.agent_app.transfer.helpers import calendar, counts, event, shown, take, task, titles, todoist
from tests.agent_app.transfer.test_archive import any_row, archive

CHORES = todoist(*(f"task,Chore {number:02},,4,{1 + number % 2}" for number in range(24)))


@pytest.fixture
def long_imports(monkeypatch):
    monkeypatch.setattr(importing, "MOST_UNDONE", 0)


def said(*texts):
    return "\n".join(json.dumps({"at": "2030-05-08T13:56", "speaker": "Ann", "text": text}) for text in texts)


def test_a_chat_log_goes_from_the_conversation_and_the_search_and_can_come_again(tool):
    take(said("I keep bees"))
    take(said("I keep bees", "I am allergic to peanuts"))
    tool("undo")
    assert [one.content for one in ConversationMessage.objects.all()] == ["I keep bees"]
    assert memory_search("peanuts", now=timezone.now()) == []
    assert counts(take(said("I keep bees", "I am allergic to peanuts"))) == (1, 0, 1, 0)


def test_an_archive_leaves_no_row_of_any_model_behind(tool, as_someone_new):
    for model in layout.archived_models():
        row = any_row(model)
        row.store(**settled(row, timezone.now()))
    Task.objects.update(timezone="Asia/Shanghai")
    content = archive()
    with as_someone_new():
        before = json.loads(archive())["tables"]
        report = take(content)
        tool("undo")
        Receipt.objects.filter(undo_step="", html__contains="Taken back").delete()
        Receipt.objects.filter(pk=report.receipt_id).delete()
        after = json.loads(archive())["tables"]
    assert {one["event_type"] for one in after.pop("events.event")} >= {"imported", "undone"}
    before.pop("events.event")
    assert report.added >= len(layout.archived_models())
    assert after == before


def test_an_archive_takes_its_settings_files_and_reminders_along_and_spares_later_edits(tool, as_someone_new):
    tool("update_settings", timezone="Europe/Berlin", city="Bonn", dnd_start="22:00", dnd_end="06:00")
    trip = tool("create_task", title="Trip", list="Travel", due_at="2031-03-03T20:00")["task_id"]
    visa = tool("create_task", title="Visa", parent_task_id=trip)["task_id"]
    tool("update_task", task_id=trip, blocked_by_task_id=visa)
    take(calendar(event("Yoga", "DTSTART:20310304T190000", "RRULE:FREQ=DAILY;COUNT=3", "EXDATE:20310305T190000")))
    reminder_create(title="Tea", at=timezone.now() + timedelta(hours=8), now=timezone.now())
    WorkingMemory().save("plan.md", "Learn Dutch")
    WorkingMemory().save("context.md", "Has a cat")
    content = archive()
    with as_someone_new() as bo:
        tool("create_task", title="His own")
        receipt_id = take(content).receipt_id
        WorkingMemory().save("context.md", "Has two cats")
        tool("update_settings", city="Köln")
        Receipt.objects.exclude(pk=receipt_id).delete()
        assert tool("undo")["next_reminder"].endswith("(2): work_memory/context.md, home city")
        assert (titles(), ScheduleItem.objects.count(), TaskList.objects.filter(name="Travel").count()) == (
            ["His own"],
            0,
            0,
        )
        assert (WorkingMemory().load("plan.md"), WorkingMemory().load("context.md")) == ("", "Has two cats")
        assert (bo.city, bo.dnd_start) == ("Köln", time(23))
        take(content)
        assert titles() == ["His own", "Trip", "Visa", "Yoga"]


def test_a_task_that_stays_keeps_the_file_attached_to_it(tool, as_someone_new):
    scan, menu = (file_save(b"text", name=name, now=timezone.now()) for name in ("scan.txt", "menu.txt"))
    tool("create_task", title="Visa", attachments=[scan])
    tool("create_task", title="Dinner", attachments=[menu])
    content = archive()
    with as_someone_new():
        receipt_id = take(content).receipt_id
        tool("update_task", task_id=task("Visa").pk, content="Booked for May")
        Receipt.objects.exclude(pk=receipt_id).delete()
        tool("undo")
        assert titles() == ["Visa"]
        assert [path.name for path in attachments_folder().rglob("*.txt")] == ["scan.txt"]


def test_a_long_import_is_taken_back_by_a_worker_in_batches(long_imports, phone, tool, monkeypatch):
    receipt = Receipt.objects.get(pk=take(CHORES, "Home.csv").receipt_id)
    assert list(receipt.undo_data) == ["parcel"]
    tool("update_task", task_id=task("Chore 05").pk, title="Edited")
    tool("delete_task", task_id=task("Chore 09").pk)
    Receipt.objects.exclude(pk=receipt.pk).delete()
    tool("undo")
    with pytest.raises(InvalidInput, match="still being taken back"):
        take(CHORES, "Home.csv")
    unlocked = []
    monkeypatch.setattr(batches, "_BRIEF_BATCH_SECONDS", -1)
    monkeypatch.setattr(batches.time, "sleep", lambda _seconds: unlocked.append(not user_database().in_atomic_block))
    phone.deliver()
    assert set(unlocked) == {True}
    assert titles() == ["Chore 04", "Edited"]  # The edited subtask keeps its parent.
    assert phone.messages[-1].text.endswith("changed since the import (2): Chore 04, Edited")
    assert not list((current_user().folder / "parcels").glob("*"))
    assert counts(take(CHORES, "Home.csv")) == (22, 0, 2, 0)


def test_an_import_too_long_for_one_brief_transaction_is_left_to_a_worker():
    assert not take(CHORES, "Home.csv").parcel_id
    assert take(todoist(*(f"task,Job {number},,4,1" for number in range(41))), "Work.csv").parcel_id


def test_a_long_update_goes_back_even_after_a_crash_and_can_come_again(long_imports, phone, tool, monkeypatch):
    def days(day):
        return calendar(*(event(title, f"DTSTART:2031030{day}T190000") for title in "AB"))

    def die(*_arguments):
        raise KeyboardInterrupt

    take(days(4))
    take(days(5))
    tool("undo")
    with monkeypatch.context() as patch:
        patch.setattr(undoing, "_undo_lists", die)
        with pytest.raises(KeyboardInterrupt):
            work_on_parcels(timezone.now())
    phone.deliver()
    assert shown() == ["03-04 19:00 A", "03-04 19:00 B"]
    assert "Kept" not in phone.messages[-1].text
    assert counts(take(days(5))) == (0, 2, 0, 0)


def test_a_long_imports_undo_lasts_as_long_as_its_receipt(long_imports, tool):
    take(said("one", "two"))
    assert chat_files.next_due(timezone.now()) == timezone.now() + housekeeping.KEPT_FOR
    chat_files.parcels_expire(now=timezone.now() + housekeeping.KEPT_FOR)
    assert (Parcel.objects.count(), tool.error("undo")) == (0, "That cannot be undone.")


def test_a_chat_log_sent_to_the_bot_has_undo(phone, telegram):
    [offer] = phone.say(document=telegram.upload(said("I keep bees").encode(), file_name="old.jsonl"))
    phone.press(offer, "Import")
    assert ConversationMessage.objects.filter(speaker="Ann").count() == 1
    phone.press(phone.messages[-1], "Undo")
    assert ConversationMessage.objects.filter(speaker="Ann").count() == 0
