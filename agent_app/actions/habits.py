"""Making a habit, changing its target and logging it, each with its receipt and Undo."""

from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from agent_app.actions.stock import stock_line
from agent_app.actions.task_receipts import headline, issue_change
from agent_app.toolkit.action import Action
from amaya_site.text import when_text
from schedule_app.history import Entry
from tasks_app.amounts import Number, amount_text
from tasks_app.habits import progress
from tasks_app.models import BuiltInList, Habit, Outcome, Task
from tasks_app.selectors import list_get
from tasks_app.services import recording, task_create
from tasks_app.services.habits import habit_log, habit_set, habit_unlog


def create(action: Action, title: str, *, times: int, per: str, unit: str = "") -> Habit:
    with recording() as change:
        task = task_create(title=title, task_list=list_get(BuiltInList.ROUTINE), now=action.now)
        habit = habit_set(task=task, times=times, per=per, unit=unit, now=action.now)
    how = _("Tick it off in /routines. I will nudge you once if the target is about to slip.")
    issue_change(
        action, headline(_("🌱 Habit added:"), task.title, _target_text(habit), how), change, subject_id=task.pk
    )
    return habit


def update(
    action: Action, task: Task, *, times: int | None = None, per: str | None = None, unit: str | None = None
) -> Habit:
    with recording() as change:
        habit = habit_set(task=task, times=times, per=per, unit=unit, now=action.now)
    text = headline(_("🌱 Habit changed:"), task.title, _target_text(habit), progress_text(habit, action.now))
    issue_change(action, text, change, subject_id=task.pk)
    return habit


def log(
    action: Action, habit: Habit, *, done_at: datetime | None = None, amount: Number | None = None, unit: str = ""
) -> None:
    with recording() as change:
        row = habit_log(habit=habit, now=action.now, done_at=done_at, amount=amount, unit=unit)
    facts = when_text(done_at or action.now) + (f" · {amount_text(row.amount, row.unit)}" if row.amount else "")
    lines = facts, progress_text(habit, action.now), stock_line(habit.task, action.now)
    issue_change(action, headline(_("☑️ Done:"), habit.title, *lines), change, subject_id=habit.task_id)


def correct(action: Action, habit: Habit, key: str, outcome: Outcome, *, done_at: datetime | None = None) -> Entry:
    """Done at another time moves a logged time. Any other outcome takes it out of the record."""
    task = habit.task
    was = task.exceptions.filter(key=key).first()
    at = done_at or (was and was.completed_at_utc) or action.now
    with recording() as change:
        habit_unlog(task=task, key=key, now=action.now)
        if was and outcome == Outcome.DONE:
            habit_log(habit=habit, now=action.now, done_at=at, amount=was.amount, unit=was.unit)
    heading = _("📝 Recorded:") if outcome == Outcome.DONE else _("📝 Taken out of the record:")
    text = headline(heading, task.title, when_text(at), progress_text(habit, action.now))
    issue_change(action, text, change, subject_id=task.pk)
    return Entry(task.pk, task.title, at, outcome, done_at=at if outcome == Outcome.DONE else None)


def progress_text(habit: Habit, now: datetime) -> str:
    found, is_weekly = progress(habit, now=now), habit.per == Habit.Per.WEEK
    count = _("%(done)d of %(times)d this week") if is_weekly else _("%(done)d of %(times)d today")
    parts = [count % {"done": found.done, "times": habit.times}]
    parts += (amount_text(amount, unit) for unit, amount in found.amounts.items())
    if found.best_streak:
        streak = (
            _("weeks in a row: %(now)d (best %(best)d)") if is_weekly else _("days in a row: %(now)d (best %(best)d)")
        )
        parts.append(streak % {"now": found.streak, "best": found.best_streak})
    return " · ".join(parts)


def _target_text(habit: Habit) -> str:
    if habit.per == Habit.Per.WEEK:
        return ngettext("%(times)d time a week", "%(times)d times a week", habit.times) % {"times": habit.times}
    return ngettext("%(times)d time a day", "%(times)d times a day", habit.times) % {"times": habit.times}
