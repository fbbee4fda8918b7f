"""Making, changing, finishing and removing tasks, each with its receipt and Undo."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePath

from django.utils.translation import gettext as _

from agent_app.actions import habits
from agent_app.actions.doses import log_dose
from agent_app.actions.reminder_receipts import ring_line
from agent_app.actions.stock import stock_line
from agent_app.actions.task_receipts import (
    amend_task_created,
    headline,
    issue_change,
    issue_task_created,
    next_line,
    occurrence_text,
    overdue_line,
    repeat_text,
    task_text,
    titles_line,
    warning_lines,
)
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.text import when_text
from amaya_site.times import When, from_key, last_instant, local_day, placed
from schedule_app.channels.markup import escape
from schedule_app.history import entry_of_record
from tasks_app import selectors, services
from tasks_app.habits import habit_of
from tasks_app.models import Outcome, Task, TaskKind, TaskStatus
from tasks_app.occurrences import Occurrence, occurrence_get
from tasks_app.outcomes import current_occurrence, owed_occurrence
from tasks_app.services import Change, TaskFields

_MOST_DROPPED = 5


def create(
    action: Action,
    fields: TaskFields,
    *,
    earlier: Change | None = None,
    asked_at: datetime | None = None,
    alternative: datetime | None = None,
) -> Task:
    """`earlier` is what was made for the task beforehand, such as its list, which Undo then takes back too."""
    with services.recording() as change:
        task = services.task_create(now=asked_at or action.now, **fields)
    issue_task_created(action, task, [*(earlier or ()), *change], alternative=alternative)
    return task


def create_untimed(action: Action, fields: TaskFields, *, remark: str = "", earlier: Change | None = None) -> None:
    """For words in which no time was read. The receipt offers no corrections, and ends with `remark`."""
    with services.recording() as change:
        task = services.task_create(now=action.now, **fields)
    text = task_text(_("📌 Task added:"), task, remark, now=action.now)
    issue_change(action, text, [*(earlier or ()), *change], subject_id=task.pk)


def amend(action: Action, receipt: Receipt, fields: TaskFields, *, alternative: datetime | None = None) -> None:
    """Corrects a new task from its own receipt, which is redrawn."""
    with services.recording() as change:
        task = services.task_update(task=selectors.task_get(receipt.subject_id), now=action.now, **fields)
    amend_task_created(receipt, task, change, now=action.now, alternative=alternative)


def amend_time(action: Action, receipt: Receipt, meant: datetime) -> None:
    """The receipt then offers the time that it had."""
    task = selectors.task_get(receipt.subject_id)
    if isinstance(task.anchor, datetime) and meant != task.anchor:
        moves: dict[TaskKind, TaskFields] = {
            TaskKind.EVENT: {"start": meant},
            TaskKind.DUE: {"due": meant},
            TaskKind.REMINDER: {"reminders": [meant]},
        }
        amend(action, receipt, moves[task.kind], alternative=task.anchor)


def update(
    action: Action, task: Task, fields: TaskFields, *, status: str | None = None, earlier: Change | None = None
) -> tuple[Task, list[Task]]:
    """Returns the task as stored, and the tasks that closing it has set free."""
    moved = _moved_ahead(task, action.now)
    with services.recording() as change:
        task = services.task_update(task=task, now=action.now, **fields)
        freed = set_status(task, status, action.now)
    kept = _moved_ahead(task, action.now) if moved else {}
    dropped = [
        _("The one that you moved to %(when)s is no longer planned.") % {"when": when_text(at)}
        for key, at in moved.items()
        if key not in kept and at != task.anchor
    ]
    heading = _("✏️ Task changed:") if change else _("Nothing needed changing:")
    text = task_text(heading, task, *warning_lines(dropped[:_MOST_DROPPED]), _freed_line(freed), now=action.now)
    issue_change(action, text, [*(earlier or ()), *change], subject_id=task.pk)
    return task, freed


def attach(action: Action, task: Task, names: Sequence[str]) -> Task:
    with services.recording() as change:
        task = services.task_update(task=task, now=action.now, attachments=[*task.attachments, *names])
    shown = " · ".join(PurePath(name).name for name in names)
    issue_change(action, headline(_("📎 Attached to:"), task.title, shown), change, subject_id=task.pk)
    return task


def cancel(action: Action, task: Task) -> list[Task]:
    """Returns the tasks set free."""
    subtasks = _open_subtasks(task)
    with services.recording() as change:
        freed = services.task_cancel(task=task, now=action.now)
    lines = _series_line(task), _silent_line(task), _subtasks_line(subtasks), _freed_line(freed)
    issue_change(action, headline(_("🚫 Task cancelled:"), task.title, *lines), change, subject_id=task.pk)
    return freed


def delete(action: Action, task: Task) -> None:
    with services.recording() as change:
        subtasks = services.task_delete(task=task, now=action.now)[1:]
    lines = _series_line(task), _silent_line(task), _subtasks_line(subtasks)
    issue_change(action, headline(_("🗑 Task deleted:"), task.title, *lines), change, subject_id=task.pk)


def delete_many(action: Action, tasks: Sequence[Task]) -> None:
    with services.recording() as change:
        gone = services.tasks_delete(tasks=tasks, now=action.now)
    issue_change(action, escape(titles_line(_("🗑 Task deleted:"), gone)), change)


def finish_current(action: Action, task: Task, *, done_at: datetime | None = None) -> list[Task]:
    """What "done" means when no occurrence is named."""
    if task.is_series and habit_of(task):  # Once today's reminder is answered, an extra time uses up no later one.
        owed = owed_occurrence(task, now=action.now)
        is_due = owed and local_day(owed.at, task.zone) <= local_day(action.now, task.zone) and not owed.is_answered
        return finish(action, task, owed.key if owed and is_due else "", done_at=done_at)
    key = current_occurrence(task, now=action.now).key if task.is_series and not task.is_as_needed else ""
    return finish(action, task, key, done_at=done_at)


def finish(action: Action, task: Task, key: str, *, done_at: datetime | None = None) -> list[Task]:
    """Finishes one occurrence or, with no key, the whole task, and issues the receipt. Returns the tasks set free."""
    if not key and (habit := habit_of(task)):
        habits.log(action, habit, done_at=done_at)
        return []
    if task.is_as_needed and task.is_open and not key:
        log_dose(action, task, at=done_at)
        return []
    subtasks = _open_subtasks(task)
    with services.recording() as change:
        if key:
            freed = services.occurrence_complete(task=task, key=key, now=action.now, done_at=done_at)
        else:
            freed = services.task_complete(task=task, now=action.now, completed_at=done_at)
    occurrence = occurrence_get(task, key) if key else None
    if occurrence:
        lines = [
            _finished_text(occurrence, done_at or action.now),
            overdue_line(occurrence.task, action.now),
            next_line(task, action.now),
            stock_line(task, action.now),
            *warning_lines(_passed_over(occurrence, action.now)),
        ]
    else:
        lines = [ring_line(task, action.now)] if task.anchor else []
    text = headline(
        _("☑️ Done:"), task.title, *lines, "" if task.is_open else _subtasks_line(subtasks), _freed_line(freed)
    )
    issue_change(action, text, change, subject_id=task.pk)
    return freed


def finish_if_open(action: Action, task_id: str, occurrence: str) -> str | None:
    """For a button, which names its occurrence so that a second tap cannot finish the next. Returns why not, if so."""
    task, key = Task.objects.filter(pk=task_id).first(), occurrence.replace(".", ":")
    named = occurrence_get(task, key) if task and task.is_open and key else None
    is_owed = not key or (named is not None and not named.is_answered)
    if not (task and task.is_open and is_owed):
        return _("That task has already been dealt with.")
    finish(action, task, key)
    return None


def set_status(task: Task, status: str | None, now: datetime) -> list[Task]:
    """Issues no receipt, since it is part of a larger change. Returns the tasks set free."""
    if not status or status == task.status:
        return []
    if status == TaskStatus.TODO:
        services.task_reopen(task=task, now=now)
        return []
    close = services.task_complete if status == TaskStatus.DONE else services.task_cancel
    return close(task=task, now=now)


def _moved_ahead(task: Task, now: datetime) -> dict[str, When]:
    """Where the user has moved occurrences that are still to come. A new rule may have no place for them."""
    places = task.exceptions.filter(status=TaskStatus.TODO, moved_to__gt="").order_by("moved_to")
    found = {key: placed(from_key(key), task.zone) for key in places.values_list("moved_to", flat=True)}
    return {key: at for key, at in found.items() if last_instant(at, task.zone) > now}


def _finished_text(finished: Occurrence, done_at: datetime) -> str:
    """For a chore done early, the day that the next one counts from. Its planned time would read as the next."""
    task = finished.task
    day = local_day(done_at, task.zone)
    is_early = task.repeats_after_completion and day < local_day(finished.at, task.zone)
    return when_text(day) if is_early else occurrence_text(finished)


def _passed_over(finished: Occurrence, now: datetime) -> list[str]:
    """Someone who takes a weekly dose a day late says "done" too, and would lose the next one's ring unawares."""
    task = finished.task
    if local_day(finished.at, task.zone) <= local_day(now, task.zone):
        return []
    row = task.exceptions.filter(due_at_utc__lte=now).order_by("due_at_utc").last()
    if not row or (last := entry_of_record(row, task)).outcome != Outcome.MISSED:
        return []
    text = _("The one of %(when)s is still missed. If you meant that one, tap Undo and correct it in /history.")
    return [text % {"when": when_text(last.at)}]


def _open_subtasks(task: Task) -> list[Task]:
    return [subtask for subtask in selectors.with_subtasks([task])[1:] if subtask.is_open]


def _subtasks_line(subtasks: Sequence[Task]) -> str:
    return titles_line(_("With its subtasks:"), subtasks)


def _freed_line(freed: Sequence[Task]) -> str:
    return titles_line(_("Now free to start:"), freed)


def _series_line(task: Task) -> str:
    return _("The whole series: %(repeats)s") % {"repeats": repeat_text(task)} if task.is_series else ""


def _silent_line(task: Task) -> str:
    return _("No reminder will be sent.") if task.anchor else ""
