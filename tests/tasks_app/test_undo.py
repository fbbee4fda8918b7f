import json

import pytest
from django.utils import timezone

from amaya_site.accounts.services import settings_update
from amaya_site.errors import Conflict
from tasks_app import services
from tasks_app.models import Task, TaskGroup, TaskList, TaskOccurrence, TaskReminder
from tasks_app.selectors import task_get
from tests.tasks_app.helpers import calendar, edit, make, reminders

pytestmark = pytest.mark.usefixtures("clock", "user")


def undo(change):
    services.change_undo(change=json.loads(json.dumps(change)), now=timezone.now())


def everything():
    models = (TaskList, TaskGroup, Task, TaskReminder, TaskOccurrence)
    return [list(model.objects.order_by("pk").values()) for model in models]


def test_deleted_tree_comes_back_whole(user):
    (user.folder / "attachments").mkdir(exist_ok=True)
    (user.folder / "attachments" / "plan.pdf").write_bytes(b"%PDF")
    move = make("Move", due="2031-03-07", attachments=["plan.pdf"], reminders=["2031-03-05T20:00"])
    pack = make("Pack", parent_task=move, start="2031-03-03T19:00", recurrence_rule="FREQ=DAILY")
    make("Books", parent_task=pack)
    make("Unpack", blocked_by_task=pack)
    services.occurrence_complete(task=pack, key="2031-03-03T19:00:00", now=timezone.now())
    before = everything()

    with services.recording() as change:
        services.task_delete(task=move, now=timezone.now())
    assert [task.title for task in Task.objects.all()] == ["Unpack"]
    undo(change)

    assert everything() == before
    assert (user.folder / "attachments" / "plan.pdf").exists()


def test_many_tasks_and_their_new_list_go_in_one_step():
    before = everything()
    with services.recording() as change:
        trip = services.list_ensure(name="Trip", now=timezone.now())
        group = services.group_ensure(task_list=trip, name="Papers", now=timezone.now())
        visa = make("Visa", task_group=group, reminders=["2031-03-04T09:00"])
        make("Flight", task_list=trip, blocked_by_task=visa)
    undo(change)
    assert everything() == before


def test_undoing_a_move_brings_the_reminder_back():
    task = make(start="2031-03-04T15:00", reminders=["2031-03-04T14:30"])
    with services.recording() as change:
        edit(task, start="2031-03-05T16:00")
    undo(change)
    assert (calendar(), reminders()) == (["03-04 15:00"], ["03-04 14:30"])


def test_later_edit_of_the_same_field_is_not_overwritten():
    task = make("Draft")
    with services.recording() as change:
        edit(task, title="Second")
    edit(task, title="Third")
    with pytest.raises(Conflict, match="overwrite"):
        undo(change)
    assert task_get(task.pk).title == "Third"


def test_later_edit_of_another_field_is_kept():
    task = make("Draft")
    with services.recording() as change:
        edit(task, title="Second")
    edit(task, priority="high")
    undo(change)
    assert (task_get(task.pk).title, task_get(task.pk).priority) == ("Draft", "high")


def test_creation_is_not_undone_once_it_has_a_subtask():
    with services.recording() as change:
        parent = make("Parent")
    make("Child", parent_task=parent)
    with pytest.raises(Conflict):
        undo(change)
    assert Task.objects.count() == 2


def test_changes_can_be_undone_in_reverse_order(clock):
    with services.recording() as first:
        task = make(due="2031-03-07")
    clock.shift(60)
    with services.recording() as second:
        edit(task, due="2031-03-08")
    clock.shift(60)
    undo(second)
    undo(first)
    assert not Task.objects.exists()


def test_subtask_is_not_restored_under_a_parent_that_has_gone():
    parent = make("Parent")
    child = make("Child", parent_task=parent)
    with services.recording() as change:
        services.task_delete(task=child, now=timezone.now())
    services.task_delete(task=parent, now=timezone.now())
    with pytest.raises(Conflict):
        undo(change)
    assert not Task.objects.exists()


def test_undo_never_closes_a_cycle():
    first = make("First")
    second = make("Second", blocked_by_task=first)
    with services.recording() as change:
        edit(second, blocked_by_task=None)
    edit(first, blocked_by_task=second)
    with pytest.raises(Conflict):
        undo(change)


def test_deleted_list_is_not_restored_over_a_new_one_of_its_name():
    work = services.list_ensure(name="Work", now=timezone.now())
    with services.recording() as change:
        services.list_delete(task_list=work, now=timezone.now())
    services.list_ensure(name="Work", now=timezone.now())
    with pytest.raises(Conflict):
        undo(change)


def test_series_restored_after_a_change_of_zone_is_in_the_new_zone():
    task = make(start="2031-03-04T08:00", recurrence_rule="FREQ=WEEKLY")
    with services.recording() as change:
        services.task_delete(task=task, now=timezone.now())
    settings_update(changes={"timezone": "Europe/Paris"}, now=timezone.now())
    undo(change)
    assert calendar() == ["03-04 08:00"]
