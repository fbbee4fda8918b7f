"""Sends a refill reminder or a habit's nudge when one is due. Any change to the task has it checked again."""

from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from agent_app.actions.habits import progress_text
from agent_app.actions.stock import supply_text
from agent_app.actions.task_receipts import headline
from agent_app.proactive.timing import quiet_hours_from
from amaya_site.accounts.scope import user_transaction
from amaya_site.jobs.registry import Job, Queue, register
from amaya_site.text import when_text
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.planning.messages import short
from schedule_app.reminders.services import reminder_create
from tasks_app.amounts import amount_text
from tasks_app.habits import nudge_at, period_end
from tasks_app.models import Habit, Priority, Stock, Task
from tasks_app.receivers import ROUTINES_JOB
from tasks_app.signals import task_catch_up
from tasks_app.stock import Supply, refill_at, supply

_ROWS_PER_RUN = 10
_LONGEST_UNCHECKED = timedelta(days=30)  # The end of a large stock may lie beyond what is looked at.


def _next_check(now: datetime) -> datetime | None:
    times = (
        model.objects.exclude(check_at_utc=None).values_list("check_at_utc", flat=True) for model in (Stock, Habit)
    )
    return min((at for of_model in times for at in of_model if at), default=None)


def _check_due(now: datetime) -> None:
    for model, check in ((Stock, _check_stock), (Habit, _check_habit)):
        for pk in list(model.objects.filter(check_at_utc__lte=now).values_list("pk", flat=True)[:_ROWS_PER_RUN]):
            check(pk, now)


@user_transaction
def _check_stock(pk: str, now: datetime) -> None:
    if not (stock := Stock.objects.filter(pk=pk).first()):
        return
    task_catch_up.send(sender=Task, task_ids=[stock.task_id], now=now)
    found = supply(stock, now=now)
    at = refill_at(stock, found)
    if at and at <= now:
        title, detail = _refill_words(stock, found)
        reminder_create(title=title, detail=detail, at=now, now=now, priority=Priority.MEDIUM)
        stock.store(warned_at_utc=now)
        at = None
    stock.store(check_at_utc=(at or now + _LONGEST_UNCHECKED) if stock.task.is_open else None)


def _refill_words(stock: Stock, found: Supply) -> tuple[str, str]:
    """A title is never reworded, so the day goes in the detail, which names it anew at each ring."""
    left, detail = supply_text(found), ""
    if found.lasts_until:
        left = _("%(count)s left") % {"count": amount_text(found.left)}
        detail = _("Enough until %(day)s") % {"day": when_text(found.lasts_until)}
    return _("Refill “%(title)s”: %(supply)s") % {"title": short(stock.title), "supply": left}, detail


@user_transaction
def _check_habit(pk: str, now: datetime) -> None:
    if not (habit := Habit.objects.filter(pk=pk).first()):
        return
    at, end = nudge_at(habit, now=now) if habit.task.is_open else None, period_end(habit, now=now)
    if at and at <= now and (quiet := quiet_hours_from(now)) and quiet.start <= now:
        at = min(quiet.end, end)
    elif at and at <= now:
        text = headline(_("🌱 Today keeps your target in reach:"), habit.title, progress_text(habit, now))
        tick = Button(_("☑️ I did it"), f"habit_did:{habit.task_id}:{now.timestamp():.0f}")
        outbox.post(Outgoing(text, [[tick]]), expires_at=end)
        habit.store(warned_at_utc=now)
        at = None
    habit.store(check_at_utc=(at or end) if habit.task.is_open else None)


register(Job(ROUTINES_JOB, Queue.REMINDERS, _next_check, _check_due))
