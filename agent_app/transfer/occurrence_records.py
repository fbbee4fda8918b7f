"""What is on record about one occurrence, in the form that exports carry and imports compare."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Self

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from agent_app.transfer.report import Report
from agent_app.transfer.stock_and_habits import Amount
from amaya_site.errors import InvalidInput
from amaya_site.text import one_line
from amaya_site.times import from_key
from schedule_app.models import Channel
from schedule_app.reminders.services import MAX_PROMPT_CHARS
from tasks_app.models import MAX_TITLE_CHARS, MAX_UNIT_CHARS, OUTCOME_OF, Priority, Task, TaskOccurrence, TaskStatus
from tasks_app.overrides import Override
from tasks_app.services.timing import check_year

_KEY = r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d)?"
_NAGGED_AT = r"\d{1,12}"  # In seconds since 1970.


def _checked_key(key: str) -> str:
    if key:
        check_year(from_key(key))
    return key


def _checked_ring_key(ring_key: str) -> str:
    _checked_key(ring_key.split("|")[1])
    return ring_key


def _checked_instant(at: datetime) -> datetime:
    if not at.tzinfo:
        raise ValueError("no offset")
    check_year(at)
    return at


def _checked_override(said: Override) -> Override:
    for at in filter(None, (said.at, said.snoozed_at)):
        _checked_instant(at)
    if said.priority not in ("", *Priority.values) or said.channel not in ("", Channel.TELEGRAM, Channel.EMAIL):
        raise ValueError("unknown priority or channel")
    if said.title != one_line(said.title)[:MAX_TITLE_CHARS] or len(said.reminder_prompt) > MAX_PROMPT_CHARS:
        raise ValueError("unfit text")
    return said


_Key = Annotated[str, Field(pattern=f"^({_KEY})?$"), AfterValidator(_checked_key)]
_RingKey = Annotated[
    str,
    Field(pattern=rf"^({_KEY})?\|{_KEY}\|({_KEY}|{_NAGGED_AT})?\|[\w-]{{1,40}}$"),
    AfterValidator(_checked_ring_key),
]
_Instant = Annotated[datetime, AfterValidator(_checked_instant)]
_Line = Annotated[str, AfterValidator(one_line)]


class Record(BaseModel):
    """With only a key, it says that the occurrence is as its task plans it. See TaskOccurrence for the fields."""

    key: _Key = ""
    status: str = Field(default=TaskStatus.TODO.value, pattern=f"^({'|'.join(OUTCOME_OF)})$")
    completed_at: _Instant | None = None
    decided_at: _Instant | None = None
    decided_by: _Line = Field(default="", max_length=40)
    moved_to: _Key = ""
    moved_end: _Key = ""
    title: _Line = Field(default="", max_length=MAX_TITLE_CHARS)
    due_at: _Instant | None = None
    seen_at: _Instant | None = None
    raised_at: _Instant | None = None
    rings: dict[_RingKey, Annotated[Override, AfterValidator(_checked_override)]] = {}
    rung: dict[_RingKey, _Instant] = {}
    # Out of the repr, so that the fingerprints of earlier imports still match.
    amount: Amount | None = Field(default=None, repr=False)
    unit: _Line = Field(default="", max_length=MAX_UNIT_CHARS, repr=False)

    @classmethod
    def of(cls, row: TaskOccurrence) -> Self:
        return cls.model_construct(
            key=row.key,
            status=row.status,
            completed_at=row.completed_at_utc,
            decided_at=row.decided_at_utc,
            decided_by=row.decided_by,
            moved_to=row.moved_to,
            moved_end=row.moved_end,
            title=row.title,
            due_at=row.due_at_utc,
            seen_at=row.seen_at_utc,
            raised_at=row.raised_at_utc,
            rings={key: Override.from_json(said) for key, said in row.ring_overrides.items()},
            rung={key: datetime.fromisoformat(at) for key, at in row.rung.items()},
            amount=row.amount,
            unit=row.unit,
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
