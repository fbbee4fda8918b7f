"""Brings a source's changes to an occurrence or to a task's status, and keeps what the user has said about it.

A file may hold years of history, so the rows are written here, and the rings are brought into line once at the end.
"""

from dataclasses import replace
from datetime import datetime

from agent_app.transfer.entries import Entry
from agent_app.transfer.occurrence_records import Record
from amaya_site.events.services import event_record
from tasks_app.models import OUTCOME_OF, Outcome, Task, TaskOccurrence, TaskStatus
from tasks_app.series import is_planned
from tasks_app.services import task_cancel, task_complete, task_reopen
from tasks_app.services.records import record_ensure, record_reschedule, record_set_outcome
from tasks_app.signals import task_catch_up, task_changed


def occurrence_merge(*, task: Task, old: Record, new: Record, now: datetime) -> None:
    """`old` and `new` are what the source said before and says now. An occurrence that is done stays as it is."""
    stands_alone = not new.key or new.moved_to or new.due_at
    if not (stands_alone or is_planned(task, new.key) or task.exceptions.filter(key=new.key).exists()):
        return  # Calendars keep exclusions of days that their rule no longer picks.
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    row = record_ensure(task, new.key, now=now)
    if row.status == TaskStatus.DONE:
        return
    before = Record.of(row)
    _merge_place(row, old, new, is_new_task=task.created_at_utc == now, now=now)
    _merge_outcome(row, old, new, now=now)
    _merge_history(row, new, now=now)
    _merge_overrides(row, old, new, now=now)
    if Record.of(row) == before:
        return
    row.updated_at_utc = now
    row.save()
    if not new.due_at and (row.status, row.moved_to) != (before.status, before.moved_to):
        event = "occurrence_moved" if row.status == before.status else f"occurrence_{OUTCOME_OF[row.status]}"
        event_record(event, at=now, subject_id=task.pk, title=task.title, occurrence=row.key)


def occurrences_merged(*, task: Task, now: datetime) -> None:
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)


def status_merge(*, task: Task, entry: Entry, now: datetime, was_done: bool = False) -> None:
    """What the user has finished here stays finished, unless it `was_done` at the source and is unticked there."""
    if entry.status == TaskStatus.DONE and task.status != TaskStatus.DONE:
        task_complete(task=task, now=now, completed_at=entry.completed_at)
    elif entry.status != task.status and not task.is_open and (was_done or task.status == TaskStatus.CANCELLED):
        task_reopen(task=task, now=now)
    if entry.status == TaskStatus.CANCELLED and Task.objects.get(pk=task.pk).is_open:
        task_cancel(task=task, now=now)


def _merge_place(row: TaskOccurrence, old: Record, new: Record, *, is_new_task: bool, now: datetime) -> None:
    if new.title != old.title:
        row.title = new.title
    placed_at = row.moved_to or row.key
    # A calendar restates an occurrence's time whenever anything about it changes. That does not undo the user's move.
    if new.placed_at == old.placed_at != placed_at:
        return
    row.moved_to, row.moved_end = new.moved_to, new.moved_end
    if new.placed_at == placed_at or is_new_task:
        return
    if OUTCOME_OF[row.status] in (Outcome.OPEN, Outcome.MISSED):
        record_reschedule(row, now=now)


def _merge_outcome(row: TaskOccurrence, old: Record, new: Record, *, now: datetime) -> None:
    outcome = OUTCOME_OF[new.status]
    if new.status in (old.status, row.status):
        return
    if outcome in (Outcome.OPEN, Outcome.MISSED) and row.status != old.status:
        return  # The user has answered it here.
    record_set_outcome(row, outcome, now=new.decided_at or now, done_at=new.completed_at)
    row.decided_by = new.decided_by or row.decided_by
    row.amount, row.unit = new.amount, new.unit
    if outcome == Outcome.OPEN:
        row.arm(now)


def _merge_history(row: TaskOccurrence, new: Record, *, now: datetime) -> None:
    """Without it an overdue bill would drop out of view, and a ring that has gone out would be made up for."""
    if new.due_at and new.due_at <= now and (row.moved_to or row.key) == new.placed_at:
        row.due_at_utc = row.due_at_utc or new.due_at
    row.seen_at_utc = row.seen_at_utc or new.seen_at
    row.raised_at_utc = row.raised_at_utc or new.raised_at
    rung = {key: at for key, at in new.rung.items() if at <= now}
    row.rung = {key: at.isoformat() for key, at in rung.items()} | row.rung
    row.rang_at_utc = max(filter(None, (row.rang_at_utc, *rung.values())), default=None)


def _merge_overrides(row: TaskOccurrence, old: Record, new: Record, *, now: datetime) -> None:
    overrides = dict(row.ring_overrides)
    for key in old.rings.keys() - new.rings.keys():
        if overrides.get(key) == old.rings[key].to_json():
            del overrides[key]
    for key, said in new.rings.items():
        if said == old.rings.get(key):
            continue
        has_rung = bool(said.at and key in new.rung and new.rung[key] >= said.at)
        if said.at and said.at <= now and not has_rung:
            said = replace(said, at=None, snoozed_at=None)  # An import sends no reminder whose time has passed.
        overrides[key] = said.to_json()
        if said.at:
            row.rings_until_utc = max(said.at, row.rings_until_utc or now)
    row.ring_overrides = {key: said for key, said in overrides.items() if said}
