"""Brings a source's changes to an occurrence, and keeps what the user has said about it."""

from datetime import datetime

from agent_app.transfer.records import Record
from tasks_app import services
from tasks_app.models import Task, TaskStatus
from tasks_app.occurrences import occurrence_get
from tasks_app.times import from_key


def occurrence_merge(*, task: Task, old: Record, new: Record, now: datetime) -> None:
    """`old` and `new` are what the source said before and says now. An occurrence that is done stays as it is."""
    here = _stored(task, new.key)
    if here.status == TaskStatus.DONE:
        return
    merged = _merged(here, old=old, new=new)
    if (merged.moved_to, merged.moved_end, merged.title) != (here.moved_to, here.moved_end, here.title):
        _place(task, merged, now=now)
    if merged.status != _stored(task, new.key).status and occurrence_get(task, new.key):
        _set_outcome(task, merged, now=now)
        task.refresh_from_db(fields=["status"])


def _merged(here: Record, *, old: Record, new: Record) -> Record:
    merged = here.model_copy()
    # A calendar restates an occurrence's time whenever anything about it changes. That is not a move.
    was_moved_by_user = here.placed_at != old.placed_at
    if new.placed_at != old.placed_at or not was_moved_by_user:
        merged.moved_to, merged.moved_end = new.moved_to, new.moved_end
    if new.title != old.title:
        merged.title = new.title
    is_reopened = new.status == TaskStatus.TODO
    if new.status != old.status and (here.status == old.status or not is_reopened):
        merged.status, merged.completed_at = new.status, new.completed_at
    return merged


def _stored(task: Task, key: str) -> Record:
    row = task.exceptions.filter(key=key).first()
    return Record.of(row) if row else Record(key=key)


def _place(task: Task, record: Record, *, now: datetime) -> None:
    services.occurrence_restore(task=task, key=record.key, now=now)
    if record.moved_to or record.title:
        end = from_key(record.moved_end) if record.moved_end else None
        to = from_key(record.placed_at)
        services.occurrence_move(task=task, key=record.key, now=now, to=to, end=end, title=record.title)


def _set_outcome(task: Task, record: Record, *, now: datetime) -> None:
    if record.status == TaskStatus.TODO:
        _place(task, record, now=now)
    elif record.status == TaskStatus.DONE:
        services.occurrence_complete(task=task, key=record.key, now=now)
    else:
        services.occurrence_skip(task=task, key=record.key, now=now)
