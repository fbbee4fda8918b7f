"""What was said about one occurrence, in the form that exports carry and imports compare."""

from collections.abc import Iterable
from typing import Annotated, Self

from django.utils.translation import gettext as _
from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, ValidationError

from agent_app.transfer.report import Report
from amaya_site.errors import InvalidInput
from tasks_app.models import MAX_TITLE_CHARS, Task, TaskOccurrence
from tasks_app.services.timing import check_year
from tasks_app.times import from_key


def _checked_key(key: str) -> str:
    if key:
        check_year(from_key(key))
    return key


_Key = Annotated[str, Field(pattern=r"^(\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?)?$"), AfterValidator(_checked_key)]


class Record(BaseModel):
    """With only a key, it says that the occurrence is as its task plans it."""

    key: _Key = ""
    status: Annotated[str, Field(pattern="^(todo|done|cancelled)$")] = "todo"
    completed_at: AwareDatetime | None = None
    moved_to: _Key = ""
    moved_end: _Key = ""
    title: str = Field(default="", max_length=MAX_TITLE_CHARS)

    @classmethod
    def of(cls, row: TaskOccurrence) -> Self:
        return cls.model_construct(
            key=row.key,
            status=row.status,
            completed_at=row.completed_at_utc,
            moved_to=row.moved_to,
            moved_end=row.moved_end,
            title=row.title,
        )

    @property
    def placed_at(self) -> str:
        return self.moved_to or self.key

    def text(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


def records_of(task: Task) -> list[Record]:
    records = (Record.of(row) for row in task.exceptions.all())
    return [record for record in records if record != Record.model_construct(key=record.key)]


def read_records(lines: Iterable[str], *, where: str, report: Report) -> list[Record]:
    records = []
    for line in filter(str.strip, lines):
        try:
            records.append(Record.model_validate_json(line))
        except (ValidationError, InvalidInput):
            reason = _("The record of one occurrence could not be read, and was left out: %(text)s")
            report.note(where, reason % {"text": line[:60]})
    return records
