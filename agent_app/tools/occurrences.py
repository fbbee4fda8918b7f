"""Tools for one occurrence of a repeating task."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

from agent_app.actions import occurrences
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Moment, doc
from agent_app.toolkit.registry import Group, tool
from amaya_site.times import When
from tasks_app.occurrences import Occurrence, occurrence_find
from tasks_app.selectors import task_get

OCCURRENCES = Group("occurrences", "skip, move or restore one occurrence; correct an outcome")

Which = Annotated[Moment, doc("Its date, or its time if there are several that day")]


@dataclass(frozen=True)
class OneOccurrence:
    task_id: str
    title: str
    at: When
    end_at: When | None
    status: str
    warnings: Sequence[str]

    @classmethod
    def of(cls, occurrence: Occurrence, warnings: Sequence[str] = ()) -> Self:
        return cls(occurrence.task.pk, occurrence.title, occurrence.at, occurrence.end, occurrence.status, warnings)


@tool(writes=True, group=OCCURRENCES)
def skip_occurrence(action: Action, task_id: str, occurrence: Which) -> OneOccurrence:
    """Leave out one occurrence. The series goes on."""
    task = task_get(task_id)
    return OneOccurrence.of(occurrences.skip(action, task, occurrence_find(task, occurrence).key))


@tool(writes=True, group=OCCURRENCES)
def move_occurrence(
    action: Action,
    task_id: str,
    occurrence: Which,
    to: Annotated[Moment | None, doc("A bare date keeps the time of day")] = None,
    end_at: Moment | None = None,
    title: str = "",
) -> OneOccurrence:
    """Move or retitle one occurrence, with its reminders. The series stays as it is."""
    task = task_get(task_id)
    before = occurrence_find(task, occurrence)
    moved, warnings = occurrences.move(action, before, to=to, end_at=end_at, title=title)
    return OneOccurrence.of(moved, warnings)


@tool(writes=True, group=OCCURRENCES)
def restore_occurrence(action: Action, task_id: str, occurrence: Which) -> OneOccurrence:
    """Put an occurrence that was done, skipped or moved back as the series has it."""
    task = task_get(task_id)
    key = occurrence_find(task, occurrence).key
    return OneOccurrence.of(occurrences.restore(action, task, key))
