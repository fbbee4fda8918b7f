"""Every write to memory goes through here, which keeps the index current and makes the write undoable."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.apps import apps
from django.db.models import Model

from agent_app.memory.models import Fact, Note, Passage, Summary, WithheldTurn
from agent_app.memory.search.index import index_add, index_catch_up, index_update, searchable_messages
from amaya_site.accounts.scope import user_transaction

# Each step is a `model` and `key`, or a `file`, with what it held `before` and `after`. None means no row.
Step = dict[str, Any]
Change = list[Step]

_recording: ContextVar[Change | None] = ContextVar("memory_change", default=None)


@contextmanager
def recording() -> Iterator[Change]:
    """Collects the block's writes as JSON, which `change_revert` takes back."""
    change: Change = []
    token = _recording.set(change)
    try:
        yield change
    finally:
        _recording.reset(token)


def step_record(**step: Any) -> None:
    if (change := _recording.get()) is not None and step["before"] != step["after"]:
        change.append(step)


@user_transaction
def row_save(row: Model) -> None:
    label = row._meta.label
    before = row_state(label, row.pk)
    row.save()
    step_record(model=label, key=row.pk, before=before, after=row_state(label, row.pk))
    if isinstance(row, Fact | Summary | Note):
        index_update(row)
    elif isinstance(row, WithheldTurn):
        Passage.objects.filter(message__turn_id=row.pk).delete()


@user_transaction
def row_delete(row: Model) -> None:
    key = row.pk
    step_record(model=row._meta.label, key=key, before=row_state(row._meta.label, key), after=None)
    row.delete()
    if isinstance(row, WithheldTurn):
        index_catch_up()
        index_add(searchable_messages().filter(turn_id=key, passage=None))


def row_state(label: str, key: str) -> dict[str, Any] | None:
    values = apps.get_model(label).objects.filter(pk=key).values().first()
    return json.loads(json.dumps(values, default=str))
