"""What is left of a stock and how long it lasts, worked out from outcomes, so that it follows every correction."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import islice

from django.db.models import QuerySet

from amaya_site.prepared import first, prepared
from amaya_site.times import DAY, as_instant, local_day
from tasks_app.courses import dose_at
from tasks_app.models import COMPLETION_RULE, Stock, Task, TaskStatus
from tasks_app.occurrence_queries import exceptions_of
from tasks_app.occurrences import Occurrence, occurrence_build, occurrences_touching
from tasks_app.outcomes import RECENT
from tasks_app.series import isolated

_HORIZON = timedelta(days=3 * 366)
_MOST_OCCURRENCES = 5000
_PIECES = re.compile(r"(\d{1,4}(?:\.\d{1,3})?)\s*(?:tab(?:let)?s?|pills?|capsules?|[片粒颗])?", re.IGNORECASE)


@dataclass(frozen=True)
class Supply:
    left: Decimal
    lasts_until: date | None = None  # The day of the last occurrence that it covers.
    short_from: date | None = None  # The day of the first that it does not, if there is one in sight.


def stock_of(task: Task) -> Stock | None:
    return first(_stocks_of(task.pk))


@prepared
def _stocks_of(task_id: str) -> QuerySet[Stock]:
    return Stock.objects.filter(task=task_id).select_related("task")


def balance(stock: Stock) -> Decimal:
    """Below zero if more was taken than had been counted."""
    task, counted_at = stock.task, stock.counted_at_utc
    done = task.exceptions.filter(status=TaskStatus.DONE, completed_at_utc__gte=counted_at, key__gt="")
    if first_due := _first_dose_counted(stock):
        done = done.exclude(due_at_utc__lt=first_due)
    taken = list(done.values_list("key", "completed_at_utc"))
    if not task.is_series and task.completed_at_utc and task.completed_at_utc >= counted_at:
        taken.append(("", task.completed_at_utc))
    return stock.count - sum(_tapered(task, key) or _amount_at(stock, at) for key, at in taken if at)


def supply(stock: Stock, *, now: datetime) -> Supply:
    task, left = _if_on_time(stock.task), max(balance(stock), Decimal(0))
    if not task.is_open:
        return Supply(left)
    rest, lasts_until = left, None
    with isolated(task):
        for one in _still_to_take(stock, task, now):
            rest -= _tapered(task, one.key) or stock.per_occurrence
            if rest < 0:
                return Supply(left, lasts_until, local_day(one.at, task.zone))
            lasts_until = local_day(one.at, task.zone)
    return Supply(left, lasts_until)


def refill_at(stock: Stock, found: Supply) -> datetime | None:
    """When to remind, once for each count or purchase. A miss puts it off, since the stock then lasts longer."""
    if not found.short_from or (stock.warned_at_utc and stock.warned_at_utc > stock.updated_at_utc):
        return None
    wanted = as_instant((found.lasts_until or found.short_from) - DAY * stock.refill_days)
    # The receipt has only just said how long it lasts.
    day = local_day(stock.updated_at_utc, stock.task.zone)
    soonest = as_instant(day) if as_instant(day) > stock.updated_at_utc else as_instant(day + DAY)
    return max(wanted, soonest)


def follows_taper(task: Task) -> bool:
    return any(_PIECES.fullmatch(step["dose"]) for step in task.taper)


def _first_dose_counted(stock: Stock) -> datetime | None:
    """Ticking off an earlier dose only mends the record: that tablet had gone before the count."""
    is_dose = stock.task.is_reminder_only and COMPLETION_RULE not in stock.task.recurrence_rule
    return stock.counted_at_utc - RECENT if is_dose else None


def _still_to_take(stock: Stock, task: Task, now: datetime) -> Iterator[Occurrence]:
    """In order, the open occurrences that will use some of the stock when they are done."""
    since, until = now - DAY, now + _HORIZON
    if task.is_series and (first_due := _first_dose_counted(stock)):
        since = max(since, first_due)
        put_off = task.exceptions.filter(status=TaskStatus.TODO, due_at_utc__gte=first_due, due_at_utc__lt=since)
        yield from (occurrence_build(task, row.key, row) for row in put_off.order_by("due_at_utc"))
    rows = exceptions_of([task], since=since, until=until)[task.pk]
    for one in islice(occurrences_touching(task, rows, since=since, until=until), _MOST_OCCURRENCES):
        if one.is_open and (one.over_at_utc >= now or one.has_come_due):
            yield one


def _if_on_time(task: Task) -> Task:
    """A series that repeats after completion has only one date ahead, so the rest are taken to follow on time."""
    punctual = copy(task)
    punctual.recurrence_rule = ";".join(part for part in task.recurrence_rule.split(";") if part != COMPLETION_RULE)
    return punctual


def _tapered(task: Task, key: str) -> Decimal | None:
    """What that step of a taper uses, if it is given in tablets. Nothing says how many tablets "40 mg" is."""
    return Decimal(found[1]) if (found := _PIECES.fullmatch(dose_at(task, key))) else None


def _amount_at(stock: Stock, at: datetime) -> Decimal:
    earlier = (Decimal(amount) for until, amount in stock.earlier_amounts if at < datetime.fromisoformat(until))
    return next(earlier, stock.per_occurrence)
