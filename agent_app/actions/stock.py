"""Counting a stock and adding to it, with the receipt and Undo."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from agent_app.actions.task_receipts import headline, issue_change
from agent_app.toolkit.action import Action
from amaya_site.text import when_text
from tasks_app.amounts import amount_text
from tasks_app.models import Stock, Task
from tasks_app.services import recording
from tasks_app.services.stock import stock_remove, stock_set
from tasks_app.stock import Supply, follows_taper, refill_at, stock_of, supply


def set_stock(action: Action, task: Task, **amounts: Any) -> Stock:
    """Takes the arguments of `stock_set`."""
    with recording() as change:
        stock = stock_set(task=task, now=action.now, **amounts)
    found = supply(stock, now=action.now)
    each = _("Each time uses %(amount)s.") % {"amount": amount_text(stock.per_occurrence)}
    if follows_taper(task):
        each = _("Each time uses what the taper says.")
    at = refill_at(stock, found)
    refill = _("🔔 Refill reminder: %(when)s") % {"when": when_text(at)} if at else _("No refill reminder is due.")
    text = headline(_("📦 Stock recorded:"), task.title, supply_text(found), each, refill)
    issue_change(action, text, change, subject_id=task.pk)
    return stock


def remove_stock(action: Action, task: Task) -> None:
    with recording() as change:
        stock_remove(task=task, now=action.now)
    issue_change(action, headline(_("📦 No longer counting:"), task.title), change, subject_id=task.pk)


def stock_line(task: Task, now: datetime) -> str:
    """Empty for a task with no stock."""
    stock = stock_of(task)
    return f"📦 {supply_text(supply(stock, now=now))}" if stock else ""


def supply_text(found: Supply) -> str:
    if not found.short_from:
        text = _("%(count)s left")
    elif found.lasts_until:
        text = _("%(count)s left, enough until %(day)s")
    else:
        text = _("%(count)s left, not enough for the next time")
    return text % {"count": amount_text(found.left), "day": when_text(found.lasts_until) if found.lasts_until else ""}
