from datetime import datetime
from typing import Any

from agent_app.actions.receipts import undo_step
from agent_app.transfer.models import ImportMark
from tasks_app.models import Task
from tasks_app.services import change_undo


@undo_step
def take_back_import(data: dict[str, Any], now: datetime) -> None:
    """The marks go too, or the same file would later pass for imported already."""
    task_ids = {(step["after"] or step["before"]).get("task_id") for step in data["change"]}
    ImportMark.objects.filter(key__in=Task.objects.filter(pk__in=task_ids - {None}).values("external_key")).delete()
    change_undo(change=data["change"], now=now)
