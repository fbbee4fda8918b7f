"""Counting a stock and adding to it."""

from datetime import datetime
from decimal import Decimal

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import InvalidInput
from amaya_site.events.services import event_record
from tasks_app.amounts import Number, checked_amount
from tasks_app.models import Stock, Task
from tasks_app.signals import task_catch_up, task_changed
from tasks_app.stock import balance, stock_of

MOST_REFILL_DAYS = 365


@user_transaction
def stock_set(
    *,
    task: Task,
    now: datetime,
    count: Number | None = None,
    bought: Number | None = None,
    per_occurrence: Number | None = None,
    refill_days: int | None = None,
) -> Stock:
    """`count` is what there is now, and `bought` is added to it. What is not given stays as it was."""
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    stock = stock_of(task)
    if stock is None:
        if count is None and bought is None:
            raise InvalidInput(_("Say first how many of “%(title)s” are left.") % {"title": task.title})
        stock = Stock(task=task, count=Decimal(0), per_occurrence=Decimal(1), counted_at_utc=now)
    if count is not None:
        stock.count = checked_amount(count, name=_("The stock"), may_be_zero=True)
        stock.counted_at_utc, stock.earlier_amounts = now, []
    if bought is not None:
        miscounted = max(-balance(stock), Decimal(0))  # It does not come out of the new box.
        stock.count += checked_amount(bought, name=_("The amount bought")) + miscounted
    if per_occurrence is not None:
        amount = checked_amount(per_occurrence, name=_("The amount used each time"))
        if amount != stock.per_occurrence and stock.counted_at_utc < now:
            stock.earlier_amounts = [*stock.earlier_amounts, [now.isoformat(), str(stock.per_occurrence)]]
        stock.per_occurrence = amount
    if refill_days is not None:
        if not 0 <= refill_days <= MOST_REFILL_DAYS:
            text = _("The refill reminder can come from 0 to %(most)d days before it runs out.")
            raise InvalidInput(text % {"most": MOST_REFILL_DAYS})
        stock.refill_days = refill_days
    stock.updated_at_utc = now
    stock.save()
    event_record("stock_set", at=now, subject_id=task.pk, title=task.title)
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)
    return stock


@user_transaction
def stock_remove(*, task: Task, now: datetime) -> None:
    Stock.objects.filter(task=task).delete()
    event_record("stock_removed", at=now, subject_id=task.pk, title=task.title)
