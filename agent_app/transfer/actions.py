"""The Undo step of an import."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from agent_app.actions.receipts import undo_step
from agent_app.transfer.chat_files import JOB
from agent_app.transfer.models import ImportMark, Parcel
from amaya_site.errors import Conflict
from amaya_site.jobs.wakeups import wake
from tasks_app.models import Task
from tasks_app.services import change_undo


@undo_step
def take_back_import(data: dict[str, Any], now: datetime) -> str | None:
    """The marks go back too. Otherwise the next import would pass over the file, or overwrite the user's edits."""
    if "parcel" in data:
        return _leave_to_a_worker(data["parcel"])
    if data.get("in_parts"):
        from agent_app.transfer.undoing import import_undo  # Every Undo loads this file, and few need that one.

        return import_undo(data, now)
    if marks := data.get("marks"):
        ImportMark.objects.filter(source=marks["source"], key__in=marks["keys"]).delete()
        ImportMark.objects.bulk_create(ImportMark(**mark) for mark in marks["before"])
    else:  # A receipt from an earlier release.
        task_ids = {(step["after"] or step["before"]).get("task_id") for step in data["change"]} - {None}
        ImportMark.objects.filter(key__in=Task.objects.filter(pk__in=task_ids).values("external_key")).delete()
    change_undo(change=data["change"], now=now)
    return None


def _leave_to_a_worker(parcel_id: str) -> str:
    """An undo step is one transaction, which would be too long."""
    if not Parcel.objects.filter(pk=parcel_id).update(state=Parcel.State.TO_UNDO):
        raise Conflict(_("That cannot be undone."))
    wake(JOB)
    return _("It is a long import, so this takes a while. A message in chat says when it is done.")
