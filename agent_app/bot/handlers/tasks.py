"""/tasks, /add, and the buttons that finish a task or correct its receipt."""

from dataclasses import replace
from datetime import UTC, datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.blocks import block_done
from agent_app.actions.receipts import receipt_get
from agent_app.actions.task_receipts import amend_task_created, issue_change, link_facts, occurrence_text, task_text
from agent_app.actions.tasks import finish, finish_if_open
from agent_app.bot.registry import Request, button, closable, command, paginate
from agent_app.conversation.offline.requests import task_from_reading
from agent_app.toolkit.action import Action
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import one_line, shorten, when_text
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.models import ScheduleItem
from schedule_app.reminders.selectors import reminder_get
from schedule_app.reminders.services import reminder_acknowledge
from tasks_app.models import MAX_TITLE_CHARS, BuiltInList, Priority, Task, TaskKind
from tasks_app.occurrences import Occurrence
from tasks_app.outcomes import current_occurrence, overdue_occurrences, owed_occurrence
from tasks_app.phrases import read_time
from tasks_app.selectors import list_get, open_tasks, task_get
from tasks_app.services import TaskFields, recording, task_create, task_update
from tasks_app.signals import task_catch_up


@command("tasks", gettext_lazy("Open tasks, with Done buttons"), order=30)
def tasks_command(request: Request, text: str) -> Outgoing:
    return _task_list(text or "1", request.now)


@command("add", gettext_lazy("Put a task in the Inbox: /add renew the passport by Friday"), order=31)
def add_command(request: Request, text: str) -> None:
    """The first line is the task and the rest its notes. Words that hold no clear time are kept as they are."""
    if not text:
        raise InvalidInput(_("Write the task after the command, for example “/add renew the passport by Friday”."))
    first_line, _break, notes = text.partition("\n")
    if len(first_line) > MAX_TITLE_CHARS:
        first_line, notes = shorten(first_line, 100), text
    asked_at, inbox = request.incoming.sent_at, list_get(BuiltInList.INBOX)
    reading = read_time(first_line, now=timezone.localtime(asked_at))
    if reading.passed:  # A task may be overdue from the start, but nobody can be reminded in the past.
        reading = replace(reading, at=reading.passed, intent=None)
    if reading.at and one_line(reading.rest) and notes != text:
        task_from_reading(request, reading, asked_at=asked_at, task_list=inbox, content=notes)
        return
    with recording() as change:
        task = task_create(title=first_line, content=notes, task_list=inbox, now=request.now)
    doubt = _("No time was set. %(why)s") % {"why": reading.declined} if reading.declined else ""
    issue_change(request, task_text(_("📌 Task added:"), task, doubt, now=request.now), change, subject_id=task.pk)


@button("tasks")
def turn_page(request: Request, page: str) -> None:
    request.redraw(closable(_task_list(page, request.now)))


@button("task_done")
def done_in_list(request: Request, task_id: str, occurrence: str, page: str) -> str | None:
    refusal = finish_if_open(request, task_id, occurrence)
    turn_page(request, page)
    return refusal


@button("done")
def done_on_reminder(request: Request, schedule_item_id: str) -> None:
    finish_reminder(request, reminder_get(schedule_item_id))


def finish_reminder(action: Action, item: ScheduleItem) -> None:
    if item.task is None:
        raise NotFound(_("That task has already been dealt with."))
    task_catch_up.send(sender=Task, task_ids=[item.task.pk], now=action.now)
    item.refresh_from_db()
    if item.is_block and item.task.is_open and bool(item.source_key) == item.task.is_series:
        block_done(action, item)
        return
    task, key = item.task, item.occurrence_key if item.is_ring else item.source_key
    if task.is_series:
        key = key or current_occurrence(task, now=item.due_at).key  # It was made before its task began to repeat.
    finish(action, task, key if task.is_series else "")
    item.refresh_from_db()
    if item.wants_answer and item.is_sent:  # Such as a block of the plan that Amaya had given up on.
        reminder_acknowledge(item=item, now=action.now)


@button("task_priority")
def change_priority(request: Request, priority: str, receipt_id: str) -> None:
    receipt = receipt_get(receipt_id)
    with recording() as change:
        task = task_update(task=task_get(receipt.subject_id), priority=priority, now=request.now)
    amend_task_created(receipt, task, change, now=request.now)


@button("task_meant")
def use_other_reading(request: Request, timestamp: str, receipt_id: str) -> None:
    receipt = receipt_get(receipt_id)
    task, meant = task_get(receipt.subject_id), datetime.fromtimestamp(int(timestamp), UTC)
    first_reading = task.anchor
    if isinstance(first_reading, datetime) and meant != first_reading:
        moves: dict[TaskKind, TaskFields] = {
            TaskKind.EVENT: {"start": meant},
            TaskKind.DUE: {"due": meant},
            TaskKind.REMINDER: {"reminders": [meant]},
        }
        with recording() as change:
            task = task_update(task=task, now=request.now, **moves[task.kind])
        amend_task_created(receipt, task, change, now=request.now, alternative=first_reading)


def _task_list(page_number: str, now: datetime) -> Outgoing:
    page, arrows = paginate(open_tasks(now=now), page_number, button="tasks")
    if not page:
        return Outgoing(escape(_("No tasks are open. /add puts one in the Inbox.")))
    lines, rows = [bold(_("Open tasks: %(count)d") % {"count": page.paginator.count})], []
    for number, task in enumerate(page, page.start_index()):
        occurrence = owed_occurrence(task, now=now)
        mark = "❗" if task.priority == Priority.HIGH else ""
        lines.append(f"{number}. {mark}{bold(shorten(task.title, 150))}")
        if facts := _facts(task, occurrence, now):
            lines.append(f"    {escape(' · '.join(facts))}")
        key = occurrence.key.replace(":", ".") if occurrence else ""  # Colons part a button's arguments.
        label = _("☑️ Done %(number)d. %(title)s") % {"number": number, "title": shorten(task.title, 20)}
        rows.append([Button(label, f"task_done:{task.pk}:{key}:{page.number}")])
    return Outgoing("\n".join(lines), [*rows, arrows])


def _facts(task: Task, occurrence: Occurrence | None, now: datetime) -> list[str]:
    facts = [("🔁 " if task.is_series else "") + occurrence_text(occurrence)] if occurrence else []
    if overdue := overdue_occurrences([task], now=now).get(task.pk):
        is_shown = occurrence is not None and overdue[0].key == occurrence.key
        facts.append(_("overdue") if is_shown else _("Still overdue: %(when)s") % {"when": when_text(overdue[0].at)})
    elif occurrence and not occurrence.is_open:
        facts.append(str(occurrence.outcome.label))
    return [*facts, *link_facts(task)]
