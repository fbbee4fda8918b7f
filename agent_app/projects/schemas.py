"""The shapes of the model's structured answers. Each complaint is written for the model, which gets one more try."""

from datetime import date
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from django.utils import timezone
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from agent_app.projects.levels import MOST_PARTS, MOST_WORDS
from agent_app.projects.models import MOST_DAYS_AHEAD, Form
from agent_app.toolkit.arguments import lowercase
from amaya_site.text import one_line, shorten, storable

MAX_QUESTIONS = 5  # Design and search nodes under any one node.
MOST_QUERIES = 3  # For each place to look.
MOST_FACTS = 12


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("must not be empty")
    return text


def _ahead(day: date) -> date:
    today = timezone.localdate()
    if not 0 <= (day - today).days <= MOST_DAYS_AHEAD:
        raise ValueError(f"must be null, or from today ({today}) to five years ahead")
    return day


Name = Annotated[str, AfterValidator(lambda text: _not_blank(shorten(one_line(text), 150)))]
Remark = Annotated[str, AfterValidator(lambda text: shorten(storable(text).strip(), 1000))]
Passage = Annotated[Remark, AfterValidator(_not_blank)]
Day = Annotated[date, AfterValidator(_ahead)]
Queries = Annotated[list[Name], AfterValidator(lambda queries: queries[:MOST_QUERIES])]
_ANY_CASE = BeforeValidator(lowercase)


class Specialist(StrEnum):
    """Each has a prompt of its name in templates/prompts/projects/specialists/."""

    CHARACTER = "character"
    WORLD = "world"
    PLOT = "plot"
    SCENE = "scene"
    STYLE = "style"
    ARGUMENT = "argument"
    STRUCTURE = "structure"
    APPROACH = "approach"
    GENERAL = "general"


class Answer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _leave_out_blanks(cls, fields: Any) -> Any:
        """Models write null or "" for a field that they mean to leave out."""
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value not in (None, "")}


class Brief(Answer):
    title: Name
    language: Name
    summary: Passage
    requirements: list[Remark] = []
    assumptions: list[Remark] = []


class WritingBrief(Brief):
    form: Annotated[Form, _ANY_CASE]
    words: int = Field(ge=20, le=MOST_WORDS)
    chapters: int = Field(default=0, ge=0)
    audience: Remark = ""
    style: Remark = ""


class PlanBrief(Brief):
    deadline: Day | None = None


class Question(Answer):
    kind: Annotated[Literal["design", "search"], _ANY_CASE]
    title: Name
    goal: Passage


class Groundwork(Answer):
    groundwork: list[Question] = Field(max_length=MAX_QUESTIONS)


class Division(Answer):
    groundwork: list[Question] = Field(min_length=1, max_length=MAX_QUESTIONS)


class Verdict(Answer):
    atomic: bool


class Part(Answer):
    title: Name
    goal: Passage
    words: int = Field(ge=1, le=MOST_WORDS)


class Parts(Answer):
    parts: list[Part] = Field(min_length=2, max_length=MOST_PARTS)


class Routing(Answer):
    specialist: Annotated[Specialist | Literal["split"], _ANY_CASE]


class Enquiry(Answer):
    split: bool = False
    web: Queries = []
    tasks: Queries = []
    memory: Queries = []

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.split or self.web or self.tasks or self.memory):
            raise ValueError("give at least one query")
        return self


class Relation(Answer):
    subject: Name
    relation: Name
    value: Name
    changed: bool = False


class Digest(Answer):
    summary: Passage
    facts: Annotated[list[Relation], AfterValidator(lambda facts: facts[:MOST_FACTS])] = []


class Subtask(Answer):
    title: Name
    notes: Remark = ""
    minutes: int = Field(ge=1, le=60_000)
    after: list[int] = []
    not_before: Day | None = None
    due: Day | None = None
    split: bool = False

    @model_validator(mode="after")
    def _starts_in_time(self) -> Self:
        if self.not_before and self.due and self.not_before > self.due:
            raise ValueError("not_before must not be later than due")
        return self


class Subtasks(Answer):
    tasks: list[Subtask] = Field(min_length=1, max_length=MOST_PARTS)

    @model_validator(mode="after")
    def _depend_only_on_earlier_ones(self) -> Self:
        """Which also rules out a cycle."""
        for number, task in enumerate(self.tasks, 1):
            if not all(1 <= other < number for other in task.after):
                raise ValueError(f"task {number} can only come after tasks listed before it, counted from 1")
        return self
