"""Takes back a recorded change to memory."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from django.apps import apps
from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue, undo_step
from agent_app.memory.journal import Change, Step, row_delete, row_save, row_state
from agent_app.memory.working import WorkingMemory
from agent_app.models import Turn
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict


def change_receipt(action: Action, html: str, change: Change, *, subject_id: str = "") -> None:
    undo = revert_memory if change else None
    receipt_issue(action, html, undo=undo, undo_data={"change": change}, subject_id=subject_id)


@undo_step
def revert_memory(data: dict[str, Any], now: datetime) -> None:
    change_revert(data["change"])


@user_transaction
def change_revert(change: Change) -> None:
    """All of it or, raising `Conflict` if any part has changed since, none."""
    files: dict[str, str] = {}
    for step in reversed(change):
        if name := step.get("file"):
            files[name] = _text_before(step, files.get(name, WorkingMemory().load(name)))
        else:
            _revert_row(step)
    for name, text in files.items():  # Last, because a rollback does not reach a file.
        WorkingMemory().overwrite(name, text)


def change_revert_unchanged(change: Change) -> bool:
    """Each part that has not changed since. Returns whether that was all of it, and raises `Conflict` if none."""
    reverted = 0
    for step in reversed(change):
        with suppress(Conflict):
            change_revert([step])
            reverted += 1
    if not reverted:
        raise _changed_since()
    return reverted == len(change)


def _text_before(step: Step, text: str) -> str:
    """What has been appended since is kept."""
    if not f"{text}\n".startswith(f"{step['after']}\n") and step["after"]:
        raise _changed_since()
    return "\n".join(filter(None, [step["before"], text.removeprefix(step["after"]).strip()]))


def _revert_row(step: Step) -> None:
    model, before = apps.get_model(step["model"]), step["before"]
    if row_state(step["model"], step["key"]) != step["after"]:
        raise _changed_since()
    if before is None:
        row_delete(model.objects.get(pk=step["key"]))
        return
    row = model(**{field.attname: field.to_python(before[field.attname]) for field in model._meta.concrete_fields})
    if before.get("source_turn_id") and not Turn.objects.filter(pk=row.source_turn_id).exists():
        row.source_turn = None
    row._state.adding = step["after"] is None  # Or Django would insert, since the key has a default.
    row_save(row)


def _changed_since() -> Conflict:
    return Conflict(_("That memory has changed since then, so I left it as it is."))
