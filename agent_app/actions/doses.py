"""Logging a dose that is taken as needed, and ending a nag, each with its receipt and Undo."""

from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from agent_app.actions.reminder_receipts import ring_line
from agent_app.actions.stock import stock_line
from agent_app.actions.task_receipts import headline, issue_change, warning_lines
from agent_app.toolkit.action import Action
from amaya_site.errors import Conflict
from amaya_site.text import when_text
from tasks_app import services
from tasks_app.models import Outcome, Task, TaskStatus
from tasks_app.occurrences import Occurrence, occurrence_get
from tasks_app.outcomes import current_occurrence
from tasks_app.recurrence import Frequency, parse_rule
from tasks_app.signals import task_catch_up


def log_dose(action: Action, task: Task, *, at: datetime | None = None) -> None:
    """One that comes too soon is still recorded, since it was taken."""
    at = at or action.now
    with services.recording() as change:
        services.dose_log(task=task, at=at, now=action.now)
    gap_ends = _("Your minimum gap ends %(when)s.") % {"when": when_text(_dose_times(task)[0] + _gap(task))}
    lines = [when_text(at), *warning_lines(too_soon(task, at)), gap_ends, stock_line(task, action.now)]
    text = headline(_("💊 Taken:"), task.title, *lines)
    issue_change(action, text, change, subject_id=task.pk)


def too_soon(task: Task, at: datetime) -> list[str]:
    """A warning if another dose lies within the minimum gap of the one at `at`."""
    if not task.is_as_needed:
        return []
    near = [other for other in _dose_times(task) if other != at and abs(other - at) < _gap(task)]
    warning = _("Too soon: another dose was taken %(when)s, and you set at least %(hours)d h between doses.")
    return [warning % {"when": when_text(other), "hours": _gap(task) // timedelta(hours=1)} for other in near[:1]]


def stop_asking(action: Action, task: Task) -> None:
    """It was not done, and the record says so: a reminder is missed, and what cannot lapse stays open."""
    if not (task.is_open and task.nag_every_minutes):
        raise Conflict(_("“%(title)s” is not nagging you.") % {"title": task.title})
    now = action.now
    occurrence = _asked_about(task, now) if task.is_series else occurrence_get(task, "")
    can_lapse = task.is_reminder_only and not task.repeats_after_completion
    with services.recording() as change:
        if can_lapse and occurrence and occurrence.at_utc <= now:
            services.occurrence_set_outcome(task=task, key=occurrence.key, outcome=Outcome.MISSED, now=now)
            outcome = _("It is on record as missed. If you do it after all, tell me.")
        else:
            services.task_update(task=task, nag_every_minutes=None, now=now)
            outcome = _("It is not done, and stays open.")
    text = headline(_("🔕 I have stopped asking:"), task.title, outcome, ring_line(task, now))
    issue_change(action, text, change, subject_id=task.pk)


def _asked_about(task: Task, now: datetime) -> Occurrence | None:
    """One that was snoozed goes on asking, though a later one has been answered."""
    task_catch_up.send(sender=Task, task_ids=[task.pk], now=now)
    asking = task.exceptions.filter(status=TaskStatus.TODO, due_at_utc__isnull=False, rang_at_utc__isnull=False)
    row = asking.order_by("rang_at_utc").last()
    return occurrence_get(task, row.key) if row else current_occurrence(task, now=now)


def _gap(task: Task) -> timedelta:
    rule = parse_rule(task.recurrence_rule)
    return timedelta(hours=rule.interval * (1 if rule.frequency == Frequency.HOURLY else 24))


def _dose_times(task: Task) -> list[datetime]:
    """The latest first."""
    taken = task.exceptions.filter(status=TaskStatus.DONE).order_by("-completed_at_utc")
    return [at for at in taken.values_list("completed_at_utc", flat=True)[:200] if at]
