"""A task's stock and its habit's target, in the form that exports carry."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Self

from pydantic import AwareDatetime, BaseModel, Field

from tasks_app.amounts import LARGEST
from tasks_app.models import MAX_UNIT_CHARS, Habit, Stock, Task
from tasks_app.services.habits import MOST_TIMES, habit_set
from tasks_app.services.stock import MOST_REFILL_DAYS, stock_set

Amount = Annotated[Decimal, Field(gt=0, le=LARGEST, decimal_places=3)]


class StockCount(BaseModel):
    """The last count, not what is left: the doses taken since come in the same file, and are taken off again."""

    count: Decimal = Field(ge=0, le=LARGEST, decimal_places=3)
    counted_at: AwareDatetime
    per_occurrence: Amount
    earlier_amounts: list[tuple[AwareDatetime, Amount]] = []
    refill_days: int = Field(ge=0, le=MOST_REFILL_DAYS)

    @classmethod
    def of(cls, stock: Stock) -> Self:
        return cls.model_construct(
            count=stock.count,
            counted_at=stock.counted_at_utc,
            per_occurrence=stock.per_occurrence,
            earlier_amounts=[(datetime.fromisoformat(at), Decimal(amount)) for at, amount in stock.earlier_amounts],
            refill_days=stock.refill_days,
        )

    def store(self, task: Task, now: datetime) -> None:
        amounts = {"count": self.count, "per_occurrence": self.per_occurrence}
        stock = stock_set(task=task, now=now, refill_days=self.refill_days, **amounts)
        earlier = [[until.isoformat(), str(amount)] for until, amount in self.earlier_amounts]
        stock.store(counted_at_utc=min(self.counted_at, now), earlier_amounts=earlier)


class HabitTarget(BaseModel):
    times: int = Field(ge=1, le=MOST_TIMES)
    per: Habit.Per
    unit: str = Field(default="", max_length=MAX_UNIT_CHARS)

    @classmethod
    def of(cls, habit: Habit) -> Self:
        return cls(times=habit.times, per=Habit.Per(habit.per), unit=habit.unit)

    def store(self, task: Task, now: datetime) -> None:
        habit_set(task=task, now=now, times=self.times, per=self.per.value, unit=self.unit)
