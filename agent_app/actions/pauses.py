"""Pausing and resuming tasks, each with its receipt and Undo."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from agent_app.actions.reminder_receipts import ring_line
from agent_app.actions.routine_lines import pause_text
from agent_app.actions.task_receipts import issue_change
from agent_app.toolkit.action import Action
from amaya_site.errors import InvalidInput
from amaya_site.jobs.wakeups import wake
from amaya_site.text import shorten
from amaya_site.times import When
from schedule_app.channels.markup import bold, escape
from schedule_app.reminders.selectors import reminders_awaiting_answer
from tasks_app import services
from tasks_app.models import Task, TaskStatus
from tasks_app.occurrence_queries import ran_out_before
from tasks_app.pauses import Pause, pause_ahead
from tasks_app.services.pausing import can_pause

NOTICE_JOB = "pause_notices"
_MOST_LISTED = 15


def routines_among(tasks: QuerySet[Task], now: datetime) -> list[Task]:
    """What a pause of a list, or of everything, takes in. One-off appointments and deadlines still ring."""
    repeating = tasks.filter(
        Q(series_start__gt="") | Q(nag_every_minutes__isnull=False) | Q(habit__isnull=False), status=TaskStatus.TODO
    )
    return [task for task in repeating.exclude(ran_out_before(now)).order_by("pk") if can_pause(task)]


def paused_among(tasks: QuerySet[Task], now: datetime) -> list[Task]:
    candidates = tasks.filter(status=TaskStatus.TODO).exclude(pauses=[]).order_by("pk")
    return [task for task in candidates if pause_ahead(task, now)]


def silenced_medicines(tasks: Sequence[Task], pause: Pause) -> list[str]:
    """What the user must agree to before everything is paused. Empty if no medicine is among them."""
    names = [_("Silence the medicine “%(title)s”") % {"title": shorten(t.title, 60)} for t in tasks if t.is_medicine]
    return [_("Pause every routine"), pause_text(pause), *names] if names else []


def pause(action: Action, tasks: Sequence[Task], span: Pause) -> list[Task]:
    if not tasks:
        raise InvalidInput(_("Nothing there repeats, so there is nothing to pause."))
    with services.recording() as change:
        paused = [services.task_pause(task=task, pause=span, now=action.now) for task in tasks]
    ringing = _ringing_lines(paused) if span.covers(action.now) else []
    _issue(action, f"⏸ {pause_text(span)}", paused, change, *ringing)
    return paused


def resume(action: Action, tasks: Sequence[Task], *, on: When | None = None) -> list[Task]:
    if not tasks:
        raise InvalidInput(_("Nothing is paused."))
    with services.recording() as change:
        resumed = [services.task_resume(task=task, now=action.now, on=on) for task in tasks]
    _issue(action, _("▶️ Resuming:"), resumed, change)
    return resumed


def task_lines(tasks: Sequence[Task], now: datetime) -> list[str]:
    """In HTML, each with its next ring. Medicines come first, and are never left out."""
    medicines, others = [task for task in tasks if task.is_medicine], [task for task in tasks if not task.is_medicine]
    lines = [_task_line(task, now) for task in (*medicines, *others[:_MOST_LISTED])]
    if len(others) > _MOST_LISTED:
        lines.append(escape(_("… and %(count)d more") % {"count": len(others) - _MOST_LISTED}))
    return lines


def _task_line(task: Task, now: datetime) -> str:
    name = f"{'💊' if task.is_medicine else '•'} {bold(shorten(task.title, 60))}"
    return f"{name} · {escape(ring_line(task, now))}" if task.anchor else name  # A habit has no ring to speak of.


def _ringing_lines(tasks: Sequence[Task]) -> list[str]:
    """What becomes of the rings that were asking when the pause began. They came due before it, so are not excused."""
    asking = {item.task_id for item in reminders_awaiting_answer().filter(task__in=tasks) if item.is_ring}
    lines = []
    for task in sorted((task for task in tasks if task.pk in asking), key=lambda task: not task.is_medicine):
        if task.is_reminder_only and not task.repeats_after_completion:
            text = _("🔕 “%(title)s” has already rung. I will stop asking. It counts as missed unless you answer it.")
        else:
            text = _("🔕 “%(title)s” has already rung. I will stop asking during the pause.")
        lines.append(text % {"title": shorten(task.title, 60)})
    return lines[:_MOST_LISTED]


def _issue(action: Action, heading: str, tasks: Sequence[Task], change: services.Change, *notes: str) -> None:
    html = "\n".join([escape(heading), *task_lines(tasks, action.now), *map(escape, notes)])
    issue_change(action, html, change, subject_id=tasks[0].pk if len(tasks) == 1 else "")
    wake(NOTICE_JOB)
