from datetime import datetime
from typing import Any

from agent_app.actions.receipts import undo_step
from agent_app.transfer.models import ImportMark
from tasks_app.models import Task
from tasks_app.services import change_undo


@undo_step
def take_back_import(data: dict[str, Any], now: datetime) -> None:
    """The marks go back too. Otherwise the next import would pass over the file, or overwrite the user's edits."""
    if marks := data.get("marks"):
        ImportMark.objects.filter(source=marks["source"], key__in=marks["keys"]).delete()
        ImportMark.objects.bulk_create(ImportMark(**mark) for mark in marks["before"])
    else:  # A receipt from an earlier release.
        task_ids = {(step["after"] or step["before"]).get("task_id") for step in data["change"]} - {None}
        ImportMark.objects.filter(key__in=Task.objects.filter(pk__in=task_ids).values("external_key")).delete()
    change_undo(change=data["change"], now=now)
