"""Tools for stock, habits and the record for a doctor."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Literal

from pydantic import BeforeValidator

from agent_app.actions import habits, stock
from agent_app.actions.receipts import signed
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day, Instant, doc, lowercase
from agent_app.toolkit.registry import Group, tool
from agent_app.tools.task_results import TaskDetail, task_detail
from agent_app.transfer.send_doctor_record import record_message
from agent_app.transfer.writers.dose_record import dose_record
from amaya_site.errors import InvalidInput
from schedule_app import outbox
from tasks_app.habits import habit_of
from tasks_app.models import Habit
from tasks_app.selectors import task_get

TRACKING = Group("tracking", "tablets left; habits (N times a day or week); a doctor's record")

Per = Annotated[Literal["day", "week"], BeforeValidator(lowercase)]


@dataclass(frozen=True)
class MedicineTotals:
    task_id: str
    title: str
    totals: dict[str, int]


@dataclass(frozen=True)
class SentRecord:
    since: date
    until: date
    medicines: list[MedicineTotals]
    file: str  # Inside the user's folder.


@tool(writes=True, group=TRACKING)
def set_stock(
    action: Action,
    task_id: str,
    count: Annotated[float | None, doc("How many are left now")] = None,
    per_occurrence: float | None = None,
    bought: Annotated[float | None, doc("Adds to what is left")] = None,
    refill_days: Annotated[int | None, doc("Remind this long before it runs out; 7 at first")] = None,
    stop: Annotated[bool, doc("Stop counting")] = False,
) -> TaskDetail:
    """Count what a task uses up, such as tablets. It falls with each one done."""
    task = task_get(task_id)
    if stop:
        stock.remove_stock(action, task)
    elif (count, per_occurrence, bought, refill_days) == (None,) * 4:
        raise InvalidInput("Give `count`, `bought`, `per_occurrence` or `refill_days`.")
    else:
        stock.set_stock(
            action, task, count=count, per_occurrence=per_occurrence, bought=bought, refill_days=refill_days
        )
    return task_detail(action, task)


@tool(writes=True, group=TRACKING)
def create_habit(action: Action, title: str, times: int = 1, per: Per = "day", unit: str = "") -> TaskDetail:
    """Add something to do so many times a day or week, at no fixed time."""
    return task_detail(action, habits.create(action, title, times=times, per=per, unit=unit).task)


@tool(writes=True, group=TRACKING)
def update_habit(
    action: Action, task_id: str, times: int | None = None, per: Per | None = None, unit: str | None = None
) -> TaskDetail:
    """Change a habit's target."""
    return task_detail(action, habits.update(action, _habit(task_id).task, times=times, per=per, unit=unit).task)


@tool(writes=True, group=TRACKING)
def log_habit(
    action: Action, task_id: str, amount: float | None = None, unit: str = "", done_at: Instant | None = None
) -> TaskDetail:
    """Log one time of a habit, with an amount such as 5 km."""
    habits.log(action, habit := _habit(task_id), done_at=done_at, amount=amount, unit=unit)
    return task_detail(action, habit.task)


@tool(group=TRACKING)
def send_dose_record(
    action: Action,
    task_id: Annotated[str | None, doc("Default every medicine")] = None,
    since: Annotated[Day | None, doc("Default 30 days back")] = None,
    until: Day | None = None,
    format: Annotated[Literal["html", "csv"], BeforeValidator(lowercase)] = "html",
    language: Literal["en", "zh-hans"] | None = None,
) -> SentRecord:
    """Send the user a record of each dose for a doctor, to print or as CSV. Never advise on doses."""
    record = dose_record(first=since, last=until, now=action.now, tasks=[task_get(task_id)] if task_id else None)
    message = record_message(record, format=format, language=language or "", task_id=task_id or "")
    if action.sheet:
        outbox.post(signed(action, message))
    totals = [MedicineTotals(task.pk, task.title, record.totals(task)) for task in record.tasks]
    return SentRecord(record.first, record.last, totals, message.file)


def _habit(task_id: str) -> Habit:
    if habit := habit_of(task_get(task_id)):
        return habit
    raise InvalidInput("That task is not a habit. Use create_habit, or mark_task_done.")
