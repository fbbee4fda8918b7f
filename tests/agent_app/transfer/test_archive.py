import json
from datetime import date, time, timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from agent_app.memory.search.recall import memory_search
from agent_app.memory.working import WorkingMemory
from agent_app.models import ConversationMessage
from agent_app.transfer.archive import layout
from agent_app.transfer.archive.model_rules import settled
from agent_app.transfer.exporting import export
from agent_app.transfer.models import Subscription
from agent_app.transfer.subscriptions import subscription_add
from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.user_data import UserData
from amaya_site.errors import InvalidInput
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.models import ScheduleItem
from tasks_app.models import BuiltInList, Task, TaskList
from tests.agent_app.transfer.helpers import calendar, event, local, shown, take, task, titles
from tests.support.phone import Phone


def archive():
    return export("json", now=timezone.now()).content


def any_row(model):
    """A row with something in each column that needs it, made from the model's description alone."""
    now = timezone.now().replace(microsecond=123456)
    samples = {
        **{"DateTimeField": now, "DateField": date(2031, 1, 2), "TimeField": time(1, 2), "BinaryField": b"\x00\xff"},
        **{"DurationField": timedelta(hours=-1), "JSONField": {"键": [1]}, "BooleanField": True, "FloatField": 0.1},
        **{"CharField": "2031-01-02", "TextField": "两行\r\n“text”"},
    }
    values = {}
    for column in model._meta.concrete_fields:
        if column.is_relation and not column.null:
            values[column.name] = column.related_model.objects.last() or any_row(column.related_model)
        elif not (column.has_default() or column.null or column.auto_created or column.name == "series_start"):
            values[column.name] = column.choices[0][0] if column.choices else samples.get(column.get_internal_type(), 1)
    return model.objects.create(**values)


def test_every_model_of_a_user_is_archived_or_left_out_on_purpose():
    per_user = {model for model in apps.get_models() if issubclass(model, UserData)}
    left_out = {model.__name__ for model in per_user - set(layout.archived_models())}
    assert left_out == {
        "InboxEntry",
        "OutboxMessage",
        "ChannelState",
        "Parcel",
        "Proposal",
        "RingCursor",
        "Passage",
        "Embedding",
        "Feed",
        "ApiToken",
        "AnsweredCall",
        "SyncedCalendar",
        "SyncedItem",
    }


def test_a_row_of_every_model_comes_back_as_it_was(as_someone_new):
    for model in layout.archived_models():
        row = any_row(model)
        row.store(**settled(row, timezone.now()))
    Task.objects.update(timezone="Asia/Shanghai")
    before = json.loads(content := archive())["tables"]
    with as_someone_new():
        assert take(content).skipped == []
        after = json.loads(archive())["tables"]
        assert take(content).added == 0
    for label, rows in before.items():
        missing = [row for row in rows if row not in after[label] and row.get("name") not in BuiltInList.values]
        assert rows, label
        assert not missing, label


def test_settings_tasks_memory_and_files_reach_a_new_user(tool, as_someone_new):
    tool("update_settings", timezone="Europe/Berlin", language_style="formal")
    trip = tool("create_task", title="Trip", list="Travel", due_at="2031-03-09")["task_id"]
    visa = tool("create_task", title="Visa", parent_task_id=trip)["task_id"]
    tool("update_task", task_id=trip, blocked_by_task_id=visa)
    take(calendar(event("Yoga", "DTSTART:20310304T190000", "RRULE:FREQ=DAILY;COUNT=3", "EXDATE:20310305T190000")))
    take('{"at": "2030-05-08T13:56", "speaker": "Ann", "text": "我对花生过敏"}')
    WorkingMemory().save("plan.md", "Learn Dutch")
    (current_user().folder / "attachments").mkdir()
    (current_user().folder / "attachments" / "scan.png").write_bytes(b"\x89\xff")
    content = archive()
    with as_someone_new(telegram_user_id=2002) as bo:
        take(content)
        assert (bo.timezone, bo.language_style, bo.telegram_user_id, bo.is_owner) == (
            "Europe/Berlin",
            "formal",
            2002,
            False,
        )
        assert shown() == ["03-04 19:00 Yoga", "03-06 19:00 Yoga", "03-09 Trip"]
        assert (task("Trip").blocked_by_task.parent_task, TaskList.objects.count()) == (task("Trip"), 5)
        assert [found.text for found in memory_search("花生", now=timezone.now())] == ["我对花生过敏"]
        assert WorkingMemory().load("plan.md") == "Learn Dutch"
        assert (bo.folder / "attachments" / "scan.png").read_bytes() == b"\x89\xff"


def test_a_user_who_has_data_keeps_all_of_it(tool, as_someone_new):
    tool("update_settings", timezone="Europe/Berlin", email="ann@example.com")
    tool("create_task", title="Hers", list="Home", group="Attic")
    take('{"at": "2030-01-01", "text": "her words"}')
    WorkingMemory().save("plan.md", "Her plan")
    content = archive()
    with as_someone_new(email="bo@example.com") as bo:
        tool("create_task", title="His", list="Home")
        take('{"at": "2030-01-02", "text": "his words"}')
        WorkingMemory().save("plan.md", "His plan")
        take(content)
        assert take(content).added == 0
        assert (bo.timezone, bo.email, titles()) == ("Asia/Shanghai", "bo@example.com", ["Hers", "His"])
        assert (task("Hers").task_list, task("Hers").task_group.name) == (task("His").task_list, "Attic")
        assert [one.content for one in ConversationMessage.objects.all()] == ["his words", "her words"]
        assert WorkingMemory().load("plan.md") == "His plan"
        assert (bo.folder / "work_memory" / "plan.imported-1.md").read_text().strip() == "Her plan"


def test_an_old_archive_does_not_bring_back_the_reminder_of_a_task_that_has_moved(tool):
    task_id = tool("create_task", title="Call", due_at="2031-03-09", remind_at=["2031-03-08T08:00"])["task_id"]
    content = archive()
    tool("update_task", task_id=task_id, remind_at=["2031-03-09T08:00"])
    take(content)
    assert [local(one.at_utc) for one in task("Call").reminders.all()] == ["03-09 08:00"]


def test_nothing_old_is_sent_again_and_what_lies_ahead_fires_once(phone, tool, as_someone_new, telegram, clock):
    for title, minutes in (("Unanswered", 1), ("Missed", 30), ("Ahead", 120)):
        tool("add_schedule_item", title=title, in_minutes=minutes, priority="high")
    for title, at in (("Task missed", "10:40"), ("Task ahead", "12:01")):
        tool("create_task", title=title, remind_at=[f"2031-03-03T{at}"])
    phone.wait(minutes=2)
    outbox.post(Outgoing("Not yet out"))
    content = archive()
    clock.shift(3600)
    with as_someone_new(telegram_user_id=2002):
        report, his_phone = take(content), Phone(telegram, clock, 2002)
        assert sorted(note.where for note in report.notes if "will not be sent" in note.reason) == [
            "Missed",
            "Task missed",
        ]
        assert his_phone.wait(minutes=57) == []
        assert ["ahead" in message.text.lower() for message in his_phone.wait(minutes=3)] == [True, True]
        assert ScheduleItem.objects.count() == 5


def test_a_subscription_in_an_archive_is_not_fetched(as_someone_new):
    subscription_add(url="http://127.0.0.1:9/a.ics", now=timezone.now())
    content = archive()
    with as_someone_new():
        take(content)
        assert Subscription.objects.get().next_refresh_at_utc is None


def test_a_dry_run_counts_and_changes_nothing(tool, as_someone_new):
    tool("create_task", title="Call", list="Home", due_at="2031-03-09", remind_at=["2031-03-08T08:00"])
    WorkingMemory().save("plan.md", "Plan")
    content = archive()
    with as_someone_new():
        before, rehearsal = archive(), take(content, dry_run=True)
        assert archive() == before
        assert (rehearsal.added, rehearsal.skipped) == (take(content).added, [])


def test_unfit_rows_and_files_are_skipped_by_name(tool, as_someone_new):
    tool("create_task", title="Sound", due_at="2031-03-09")
    edited = json.loads(archive())
    [sound] = rows = edited["tables"]["tasks_app.task"]
    faults = [
        {"timezone": "Narnia"},
        {"priority": "urgent"},
        {"due_at_utc": "soon"},
        {"task_list_id": new_id()},
        {"attachments": ["../../secret_key"]},
        {"series_start": "2031-03-09", "recurrence_rule": "FREQ=NEVER"},
    ]
    rows += [*(sound | {"task_id": new_id(), "title": "Unfit"} | fault for fault in faults), "not a row"]
    edited["tables"]["auth.user"] = [{"id": 1, "is_superuser": True}]
    edited["files"] = {name: {"text": "x"} for name in ("../note", "./amaya.sqlite3-wal", "spool/1.json")}
    edited["settings"] |= {"is_owner": True, "default_hour": float("inf"), "email": "nobody"}
    with as_someone_new() as bo:
        assert len(take(json.dumps(edited)).skipped) == 13
        assert (Task.objects.count(), bo.is_owner, (bo.folder.parent / "note").exists()) == (1, False, False)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:-20], "cut short"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "newer version"),
    ],
)
def test_an_archive_that_cannot_be_trusted_is_refused_whole(damage, cause):
    with pytest.raises(InvalidInput, match=cause):
        take(damage(archive().decode()))


def test_an_export_after_downtime_records_what_came_due_meanwhile(tool, clock):
    tool("create_task", title="Bins", due_at="2031-03-03T20:00", recurrence_rule="FREQ=DAILY")
    clock.shift(timedelta(days=3))
    assert len(json.loads(archive())["tables"]["tasks_app.taskoccurrence"]) >= 3
