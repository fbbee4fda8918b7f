"""Setting a habit's target, and logging the times that it was done."""

from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.events.services import event_record
from amaya_site.text import one_line
from amaya_site.times import to_key
from tasks_app.amounts import Number, checked_amount
from tasks_app.habits import habit_of
from tasks_app.models import MAX_UNIT_CHARS, Habit, Outcome, Task, TaskOccurrence
from tasks_app.services.records import check_done_at, record_set_outcome
from tasks_app.services.timing import check_year
from tasks_app.signals import task_changed

MOST_TIMES = 100


@user_transaction
def habit_set(
    *, task: Task, now: datetime, times: int | None = None, per: str | None = None, unit: str | None = None
) -> Habit:
    """What is not given stays as it was."""
    habit = habit_of(task) or Habit(task=task)
    habit.times, habit.per = habit.times if times is None else times, per or habit.per
    habit.unit = habit.unit if unit is None else _checked_unit(unit)
    if not 1 <= habit.times <= MOST_TIMES or habit.per not in Habit.Per.values:
        raise InvalidInput(_("A habit is from 1 to %(most)d times a day or a week.") % {"most": MOST_TIMES})
    habit.save()
    _announce("habit_set", task, now)
    return habit


@user_transaction
def habit_log(
    *, habit: Habit, now: datetime, done_at: datetime | None = None, amount: Number | None = None, unit: str = ""
) -> TaskOccurrence:
    """Each time is an occurrence of its own, so an extra one takes nothing from a later day."""
    task, done_at, zone = habit.task, done_at or now, current_user().zone
    if not task.is_open:
        raise Conflict(_("“%(title)s” has no occurrence left.") % {"title": task.title})
    check_done_at(done_at, now)
    check_year(done_at)
    slot, step = done_at, timedelta(seconds=1 if to_key(done_at, zone)[11:13] < "12" else -1)  # Within its day.
    while task.exceptions.filter(key=to_key(slot, zone)).exists():
        slot += step
    row = TaskOccurrence(task=task, key=to_key(slot, zone), due_at_utc=done_at, updated_at_utc=now)
    record_set_outcome(row, Outcome.DONE, now=now, done_at=done_at)
    if amount is not None:
        row.amount, row.unit = checked_amount(amount, name=_("The amount")), _checked_unit(unit) or habit.unit
    row.save(force_insert=True)
    _announce("occurrence_done", task, now)
    return row


@user_transaction
def habit_unlog(*, task: Task, key: str, now: datetime) -> None:
    """A time that was not done after all was never due either, so nothing of it stays."""
    if not task.exceptions.filter(key=key).delete()[0]:
        raise NotFound(_("“%(title)s” no longer has that occurrence.") % {"title": task.title})
    _announce("habit_unlogged", task, now)


def _checked_unit(unit: str) -> str:
    if len(one_line(unit)) > MAX_UNIT_CHARS:
        raise InvalidInput(_("A unit can have at most %(most)d characters.") % {"most": MAX_UNIT_CHARS})
    return one_line(unit)


def _announce(event: str, task: Task, now: datetime) -> None:
    event_record(event, at=now, subject_id=task.pk, title=task.title)
    task_changed.send(sender=Task, task_ids=[task.pk], now=now, deleting=False)
