"""What an export says of a task's medicine mark, nagging, taper and pauses, which no other format has room for."""

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, NaiveDatetime, ValidationError

from agent_app.transfer.entries import Entry
from agent_app.transfer.report import Report
from tasks_app.models import Task


class _Step(BaseModel):
    dose: str = Field(max_length=60)
    days: int = Field(ge=1)
    until: NaiveDatetime


class _Routine(BaseModel):
    medicine: bool = False
    nag_every_minutes: int | None = None
    taper: list[_Step] = []
    pauses: list[tuple[NaiveDatetime, NaiveDatetime | None]] = []


def routine_text(task: Task) -> str:
    """Empty for a task that has none of these."""
    pauses = [(since, until or None) for since, until in task.pauses]
    said = {"medicine": task.is_medicine, "nag_every_minutes": task.nag_every_minutes, "taper": task.taper}
    return _Routine.model_validate(said | {"pauses": pauses}).model_dump_json(exclude_defaults=True).removeprefix("{}")


def take_routine(entry: Entry, text: str, report: Report) -> None:
    if not text:
        return
    try:
        routine = _Routine.model_validate_json(text)
    except ValidationError:
        report.note(entry.where, _("Its medicine mark, nagging, taper and pauses could not be read."))
        return
    stored = routine.model_dump(mode="json")
    entry.fields["is_medicine"], entry.fields["nag_every_minutes"] = routine.medicine, routine.nag_every_minutes
    entry.fields["taper_steps"] = stored["taper"]
    entry.fields["pauses"] = sorted([since, until or ""] for since, until in stored["pauses"])
