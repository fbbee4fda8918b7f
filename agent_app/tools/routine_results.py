"""What the task tools tell the model about a stock or a habit."""

from dataclasses import dataclass
from datetime import date, datetime

from tasks_app.amounts import plain_number
from tasks_app.habits import habit_of, progress
from tasks_app.models import Task
from tasks_app.stock import refill_at, stock_of, supply


@dataclass(frozen=True)
class StockDetail:
    count: int | float
    per_occurrence: int | float
    lasts_until: date | None
    runs_out: bool  # False if it covers every occurrence in sight.
    refill_days: int
    refill_at: datetime | None


@dataclass(frozen=True)
class HabitDetail:
    times: int
    per: str
    done: int  # In this period, as are the amounts.
    amounts: dict[str, int | float]
    streak: int
    best_streak: int


def stock_detail(task: Task, now: datetime) -> StockDetail | None:
    if not (stock := stock_of(task)):
        return None
    found = supply(stock, now=now)
    return StockDetail(
        count=plain_number(found.left),
        per_occurrence=plain_number(stock.per_occurrence),
        lasts_until=found.lasts_until,
        runs_out=bool(found.short_from),
        refill_days=stock.refill_days,
        refill_at=refill_at(stock, found),
    )


def habit_detail(task: Task, now: datetime) -> HabitDetail | None:
    if not (habit := habit_of(task)):
        return None
    found = progress(habit, now=now)
    amounts = {unit: plain_number(amount) for unit, amount in found.amounts.items()}
    return HabitDetail(habit.times, habit.per, found.done, amounts, found.streak, found.best_streak)
