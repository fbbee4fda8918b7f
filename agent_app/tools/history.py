"""Tools that tell what was due and what became of it, and correct that."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator

from agent_app.actions import habits
from agent_app.actions.outcomes import correct_occurrence, correct_reminder
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day, Instant, Moment, doc, lowercase
from agent_app.toolkit.registry import tool
from agent_app.tools.occurrences import OCCURRENCES
from agent_app.tools.routine_results import habit_detail
from amaya_site.errors import InvalidInput
from amaya_site.times import When, as_instant
from schedule_app.history import Entry, history_of_days, streak
from schedule_app.reminders.selectors import reminder_get
from tasks_app.habits import habit_of, logged_key
from tasks_app.models import Outcome
from tasks_app.occurrences import occurrence_find
from tasks_app.outcomes import current_occurrence
from tasks_app.selectors import task_get

MOST_FOR_MODEL = 60

OutcomeName = Annotated[Literal["open", "done", "skipped", "missed"], BeforeValidator(lowercase)]


@dataclass(frozen=True)
class PastOccurrence:
    task_id: str | None
    title: str
    at: When
    outcome: str
    seen: bool
    done_at: datetime | None
    decided_at: datetime | None
    decided_by: str | None
    schedule_item_id: str | None  # Of a plain reminder.

    @classmethod
    def of(cls, entry: Entry) -> Self:
        return cls(
            task_id=entry.task_id,
            title=entry.title,
            at=entry.at,
            outcome=entry.outcome.value,
            seen=entry.seen,
            done_at=entry.done_at,
            decided_at=entry.decided_at,
            decided_by=entry.decided_by or None,
            schedule_item_id=entry.schedule_item_id,
        )


@dataclass(frozen=True)
class HistoryPage:
    occurrences: list[PastOccurrence]
    totals: dict[str, int]
    streak: int | None
    truncated: bool  # Only the latest are listed. The totals count them all.
    best_streak: int | None = None  # Of a habit.


@tool(rare=("when",))
def get_history(
    action: Action, task_id: str | None = None, since: Day | None = None, until: Day | None = None
) -> HistoryPage:
    """What was done, skipped or missed, of one task or all. Dates are inclusive."""
    task = task_get(task_id) if task_id else None
    found = history_of_days(first=since, last=until, now=action.now, task=task)
    entries = found.entries[-MOST_FOR_MODEL:] if action.by_model else found.entries
    habit = habit_detail(task, action.now) if task else None
    return HistoryPage(
        occurrences=[PastOccurrence.of(entry) for entry in entries],
        totals=found.totals,
        streak=habit.streak if habit else streak(task) if task else None,
        best_streak=habit.best_streak if habit else None,
        truncated=found.is_truncated or len(entries) < len(found.entries),
    )


@tool(writes=True, group=OCCURRENCES)
def set_outcome(
    action: Action,
    outcome: OutcomeName,
    task_id: str | None = None,
    occurrence: Annotated[Moment | None, doc("Which one of a series; default the current")] = None,
    schedule_item_id: Annotated[str | None, doc("Instead of task_id, for a plain reminder")] = None,
    done_at: Instant | None = None,
) -> PastOccurrence:
    """Record or correct what became of one occurrence or reminder, however long ago."""
    if bool(task_id) == bool(schedule_item_id):
        raise InvalidInput("Give either `task_id` or `schedule_item_id`.")
    if task_id:
        task, key = task_get(task_id), ""
        if task.is_series:
            key = (occurrence_find(task, occurrence) if occurrence else current_occurrence(task, now=action.now)).key
        elif habit := habit_of(task):
            if outcome == Outcome.DONE and not (done_at and occurrence):
                at = done_at or min(as_instant(occurrence or action.now), action.now)
                habits.log(action, habit, done_at=at)
                return PastOccurrence.of(Entry(task.pk, task.title, at, Outcome.DONE, done_at=at))
            key = logged_key(habit, occurrence)
    elif (item := reminder_get(schedule_item_id or "")).task and item.is_ring:
        task, key = item.task, item.occurrence_key
    else:
        return PastOccurrence.of(correct_reminder(action, item, Outcome(outcome)))
    return PastOccurrence.of(correct_occurrence(action, task, key, Outcome(outcome), done_at=done_at))
