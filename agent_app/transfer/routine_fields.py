"""What an export says of a task's medicine mark, nagging, taper, pauses, stock and habit, which have no other place."""

from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, NaiveDatetime, ValidationError

from agent_app.transfer.entries import Entry
from agent_app.transfer.report import Report
from agent_app.transfer.stock_and_habits import HabitTarget, StockCount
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
    stock: StockCount | None = None
    habit: HabitTarget | None = None


def routine_text(task: Task) -> str:
    """Empty for a task that has none of these."""
    pauses = [(since, until or None) for since, until in task.pauses]
    said = {"medicine": task.is_medicine, "nag_every_minutes": task.nag_every_minutes, "taper": task.taper}
    if hasattr(task, "stock"):
        said["stock"] = StockCount.of(task.stock)
    if hasattr(task, "habit"):
        said["habit"] = HabitTarget.of(task.habit)
    return _Routine.model_validate(said | {"pauses": pauses}).model_dump_json(exclude_defaults=True).removeprefix("{}")


def take_routine(entry: Entry, text: str, report: Report) -> None:
    if not text:
        return
    try:
        routine = _Routine.model_validate_json(text)
    except ValidationError:
        report.note(entry.where, _("Its medicine mark, nagging, taper, pauses, stock and habit could not be read."))
        return
    stored = routine.model_dump(mode="json")
    entry.fields["is_medicine"], entry.fields["nag_every_minutes"] = routine.medicine, routine.nag_every_minutes
    entry.fields["taper_steps"] = stored["taper"]
    entry.fields["pauses"] = sorted([since, until or ""] for since, until in stored["pauses"])
    entry.tracking = {name: one for name, one in (("stock", routine.stock), ("habit", routine.habit)) if one}
