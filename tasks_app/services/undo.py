"""Undo for any run of task services, however many rows it touches.

with recording() as change:
    task_create(...)
    task_delete(...)
...  # `change` is plain JSON: keep it with the receipt.
change_undo(change=change, now=now)
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from django.db import IntegrityError
from django.db.models import Field, Model, Q
from django.db.models.signals import pre_delete, pre_save
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user, user_atomic, user_transaction
from amaya_site.accounts.user_data import UserData
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.events.services import event_record
from amaya_site.prepared import first, prepared
from tasks_app.models import (
    STATUS_OF,
    Habit,
    Outcome,
    Stock,
    Task,
    TaskGroup,
    TaskList,
    TaskOccurrence,
    TaskReminder,
    TaskStatus,
)
from tasks_app.overrides import Override
from tasks_app.services.fields import links_check
from tasks_app.services.records import (
    AMAYA,
    record_reschedule,
    records_arm_recent,
    records_drop_left,
    records_ring_again,
)
from tasks_app.services.timing import TIMING_COLUMNS
from tasks_app.services.zones import task_place_in, tasks_follow_zone
from tasks_app.signals import task_catch_up, task_changed, task_undeleted

# A row's columns as text, or None where there was no row.
Snapshot = dict[str, Any] | None
# For each row that changed: its `model`, its `id`, and its snapshots `before` and `after`.
Change = list[dict[str, Any]]

_MODELS: dict[str, type[UserData]] = {
    model.__name__: model for model in (TaskList, TaskGroup, Task, TaskReminder, Stock, Habit, TaskOccurrence)
}
# What Amaya keeps up by itself, so a change in it is no later edit.
_BOOKKEEPING = {
    "updated_at_utc",
    "armed_at_utc",
    "recorded_since_utc",
    "seen_at_utc",
    "raised_at_utc",
    "pause_notice_at_utc",
}
_NEVER_UNDONE = {"rung", "rang_at_utc", "rings_until_utc", "warned_at_utc", "check_at_utc"}  # What has rung has rung.
_OUTCOME_COLUMNS = {"status", "decided_at_utc", "decided_by", "due_at_utc"}
_journals: ContextVar[tuple[dict[tuple[str, str], Snapshot], ...]] = ContextVar("task_journals", default=())


@contextmanager
def recording() -> Iterator[Change]:
    """One transaction. The list that it yields is filled when the block ends, and stays empty if nothing changed."""
    journal: dict[tuple[str, str], Snapshot] = {}
    change: Change = []
    token = _journals.set((*_journals.get(), journal))
    try:
        with user_atomic():
            yield change
            for (model, pk), before in journal.items():
                if (after := _snapshot(_row(model, pk))) != before:
                    change.append({"model": model, "id": pk, "before": before, "after": after})
    finally:
        _journals.reset(token)


def step_that_made(row: Any) -> dict[str, Any]:
    """A part of a `Change`, for a row that was added without `recording`."""
    return {"model": type(row).__name__, "id": row.pk, "before": None, "after": _snapshot(row)}


def is_undone(change: Change) -> bool:
    """Whether every row is as it was before the change."""
    for step in change:
        current, before = _snapshot(_row(step["model"], step["id"])), step["before"]
        compared = _touched(step) - _BOOKKEEPING - _NEVER_UNDONE
        if any(current[name] != before[name] for name in compared) if current and before else current != before:
            return False
    return True


@user_transaction
def change_undo(*, change: Change, now: datetime) -> None:
    """All or nothing. Raises Conflict rather than overwrite a later edit; a later edit to other fields is kept."""
    concerned = {(step["before"] or step["after"]).get("task_id") for step in change} - {None}
    task_catch_up.send(sender=Task, task_ids=sorted(concerned), now=now)
    flown = _fly_back(change)
    for step in change:
        _refuse_if_edited(step)
    made = [step for step in change if step["before"] is None]
    _refuse_if_built_on(made, undone_too={step["id"] for step in change})
    if doomed := [step["id"] for step in made if step["model"] == "Task"]:
        task_changed.send(sender=Task, task_ids=doomed, now=now, deleting=True)
    try:
        restored = [_restore(step, now) for step in change if step["before"] is not None]
    except IntegrityError:
        raise _conflict() from None  # Its name or key has been taken since.
    for name, model in reversed(_MODELS.items()):
        model.objects.filter(pk__in=[step["id"] for step in made if step["model"] == name]).delete()
    for row in (row for row in restored if getattr(row, "task_id", None) not in doomed):
        _refuse_if_orphaned(row)
        if isinstance(row, Task):
            records_drop_left(row)
    for task in Task.objects.filter(pk__in=flown, is_zone_pinned=False):
        task_place_in(task, current_user().timezone)
    tasks_follow_zone(now=now)
    for step in change:
        if step["model"] == "Task" and step["before"] and "status" in _touched(step):
            task = Task.objects.get(pk=step["id"])
            records_arm_recent(task, now=now)
            if step["after"] is None:
                records_ring_again(task, now=now)
                task_undeleted.send(sender=Task, task=task)
    task_ids = concerned - set(doomed)
    _reopen_silenced(change, task_ids)
    event_record("task_change_undone", at=now, subject_id=change[0]["id"] if change else "", rows=len(change))
    task_changed.send(sender=Task, task_ids=sorted(task_ids), now=now, deleting=False)


def _note_before_write(sender: type[Model], instance: Model, **kwargs: Any) -> None:
    """Listening to the ORM catches cascades too, so no service has to remember what it touched."""
    key = (sender.__name__, instance.pk)
    for journal in _journals.get():
        if key not in journal:
            journal[key] = _snapshot(_row(*key))


for _model in _MODELS.values():
    pre_save.connect(_note_before_write, sender=_model)
    pre_delete.connect(_note_before_write, sender=_model)


def _row(model: str, pk: str) -> UserData | None:
    return first(_by_id(model)(pk))


@cache
def _by_id(model: str) -> Callable[[str], list[UserData]]:
    return prepared(lambda pk: _MODELS[model].objects.filter(pk=pk))


def _columns(model: type[Model]) -> dict[str, Field]:
    return {field.attname: field for field in model._meta.concrete_fields}


def _snapshot(row: UserData | None) -> Snapshot:
    if row is None:
        return None
    columns = _columns(type(row)).items()
    return {name: None if getattr(row, name) is None else field.value_to_string(row) for name, field in columns}


def _touched(step: dict[str, Any]) -> set[str]:
    """The columns that undoing would write. A task's times are one whole, and go back together or not at all."""
    before, after = step["before"], step["after"]
    columns = {name for name in before or after if not (before and after) or before[name] != after[name]}
    if step["model"] == "Task" and columns & set(TIMING_COLUMNS):
        columns |= set(TIMING_COLUMNS) & (before or after).keys()
    if before and after:
        columns -= _NEVER_UNDONE
    return columns & _columns(_MODELS[step["model"]]).keys()


def _fly_back(change: Change) -> list[str]:
    """A flight is no later edit. So a task that was given new times goes back to that zone while they are undone."""
    reminders = (step["before"] or step["after"] for step in change if step["model"] == "TaskReminder")
    with_reminders = {reminder["task_id"] for reminder in reminders}
    flown = []
    for step in (step for step in change if step["model"] == "Task" and step["before"] and step["after"]):
        zone = step["after"]["timezone"]
        was_retimed = step["id"] in with_reminders or _touched(step) & set(TIMING_COLUMNS)
        if was_retimed and zone != current_user().timezone and step["after"]["is_zone_pinned"] != "True":
            for task in Task.objects.filter(pk=step["id"], is_zone_pinned=False):
                task_place_in(task, zone)
                flown.append(task.pk)
    return flown


def _refuse_if_edited(step: dict[str, Any]) -> None:
    current, after = _snapshot(_row(step["model"], step["id"])), step["after"]
    if current and after:
        compared = _touched(step) - _BOOKKEEPING - _NEVER_UNDONE
        if step["before"] is None and current.get("updated_at_utc") == after.get("updated_at_utc"):
            compared -= {*TIMING_COLUMNS, "at_utc"}  # Unless the task was edited, only a change of zone moves these.
        if step["model"] == "TaskOccurrence" and current["status"] in ("todo", "missed") and after["status"] == "todo":
            compared -= _OUTCOME_COLUMNS  # Only time has passed.
        elif step["model"] == "TaskOccurrence":
            compared -= {"due_at_utc"}
        if any(current[name] != after.get(name) for name in compared):
            raise _conflict()
    elif current or after:
        raise _conflict()


def _refuse_if_built_on(made: Change, *, undone_too: set[str]) -> None:
    """Deleting a row that was made must not take along a subtask, or anything else, that was added to it later."""
    for name, model in _MODELS.items():
        if ids := [step["id"] for step in made if step["model"] == name]:
            for other in _MODELS.values():
                for link in (field.name for field in _columns(other).values() if field.related_model is model):
                    rows = other.objects.filter(**{f"{link}__in": ids})
                    if other is TaskOccurrence:  # That it came due, rang or was missed is not the user's doing.
                        rows = rows.filter(Q(status=TaskStatus.DONE) | Q(moved_to__gt=""))
                    if set(rows.values_list("pk", flat=True)) - undone_too:
                        raise _conflict()


def _restore(step: dict[str, Any], now: datetime) -> UserData:
    model, touched = _MODELS[step["model"]], _touched(step)
    row = _row(step["model"], step["id"]) or model()
    if isinstance(row, TaskOccurrence) and row.key and _was_only_answered(row, touched, now):
        touched -= {"due_at_utc"}  # It was answered early, and its time has come since.
    for name in touched:
        setattr(row, name, _columns(model)[name].to_python(step["before"][name]))
    if isinstance(row, Task):
        row.updated_at_utc = now
        if touched & {"status", *TIMING_COLUMNS} or ("pauses" in touched and row.keeps_to_calendar):
            row.armed_at_utc = now
    elif isinstance(row, TaskOccurrence):
        row.arm(now)
        if "ring_overrides" in touched and step["after"]:
            _ring_again(row, step, now)
        if "moved_to" in touched and "due_at_utc" not in touched and row.due_at_utc:
            row.due_at_utc = None  # It came due in the place that it now leaves.
            if row.status == STATUS_OF[Outcome.MISSED]:
                record_reschedule(row, now=now)
    row.save()
    return row


def _was_only_answered(row: TaskOccurrence, touched: set[str], now: datetime) -> bool:
    has_come_due = bool(row.due_at_utc and row.due_at_utc <= now)
    return has_come_due and row.status in (TaskStatus.DONE, TaskStatus.CANCELLED) and not touched & {"key", "moved_to"}


def _reopen_silenced(change: Change, task_ids: set[str]) -> None:
    """A change that stopped a nag, such as a pause, had its dose missed at that instant. Now the nag goes on."""
    changed_at = [step["after"]["updated_at_utc"] for step in change if "updated_at_utc" in (step["after"] or {})]
    nagging = TaskOccurrence.objects.filter(task__in=task_ids, task__nag_every_minutes__isnull=False)
    missed = nagging.filter(status=STATUS_OF[Outcome.MISSED], decided_by=AMAYA, decided_at_utc__in=changed_at)
    missed.update(status=TaskStatus.TODO, decided_at_utc=None, decided_by="")


def _ring_again(row: TaskOccurrence, step: dict[str, Any], now: datetime) -> None:
    """A ring that had rung before it was put off or cancelled goes back to asking, rather than falling silent."""
    undone, restored = step["after"]["ring_overrides"], row.ring_overrides
    for key, said in undone.items():
        override, earlier = Override.from_json(said), Override.from_json(restored.get(key, {}))
        was_silenced = override.is_cancelled or (override.at and override.at > now and override.at != earlier.at)
        if was_silenced and key in row.rung and not earlier.is_cancelled and not (earlier.at and earlier.at > now):
            row.ring_overrides = row.ring_overrides | {key: replace(earlier, at=now, snoozed_at=now).to_json()}


def _refuse_if_orphaned(row: UserData) -> None:
    """What a restored row points at may have gone since, or have come to point back at it."""
    for name, field in _columns(type(row)).items():
        target = field.related_model
        if isinstance(target, type) and getattr(row, name) and not _row(target.__name__, getattr(row, name)):
            raise _conflict()
    if isinstance(row, Task):
        try:
            links_check(row)
        except InvalidInput:
            raise _conflict() from None


def _conflict() -> Conflict:
    return Conflict(_("This was changed again afterwards, and Undo would overwrite that. Nothing was undone."))
