"""/tasks, /add, and the buttons that finish a task or correct its receipt."""

from datetime import UTC, datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.blocks import block_done
from agent_app.actions.receipts import receipt_get
from agent_app.actions.task_receipts import amend_task_created, issue_change, task_text
from agent_app.actions.tasks import finish, finish_if_open
from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.days import days_listing
from agent_app.conversation.listings.paging import closable
from agent_app.conversation.listings.tasks import tasks_listing
from agent_app.conversation.offline.adding import add_lines, add_task, list_called
from agent_app.conversation.offline.showing import days_named
from agent_app.toolkit.action import Action
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.text import shorten
from schedule_app.channels.base import Outgoing
from schedule_app.models import ScheduleItem
from schedule_app.reminders.selectors import reminder_get
from schedule_app.reminders.services import reminder_acknowledge
from tasks_app.models import MAX_TITLE_CHARS, BuiltInList, Task, TaskKind
from tasks_app.outcomes import current_occurrence
from tasks_app.phrases import read_time
from tasks_app.selectors import list_get, task_get
from tasks_app.services import TaskFields, recording, task_create, task_update
from tasks_app.signals import task_catch_up


@command("tasks", gettext_lazy("Open tasks, with Done buttons"), order=30)
def tasks_command(request: Request, text: str) -> Outgoing:
    """The text is a page, a list, a day, or words to look for."""
    if not text or text.isdecimal():
        return tasks_listing(text or "1", request.now)
    if task_list := list_called(text.lstrip("#")):
        return tasks_listing("1", request.now, task_list=task_list)
    if days := days_named(text, request.now):
        return days_listing(*days, now=request.now)
    return tasks_listing("1", request.now, words=text)


@command("add", gettext_lazy("Put a task in the Inbox: /add renew the passport by Friday"), order=31)
def add_command(request: Request, text: str) -> None:
    """The first line is the task and the rest its notes, unless every line reads as a task."""
    if not text:
        raise InvalidInput(_("Write the task after the command, for example “/add renew the passport by Friday”."))
    first_line, _break, notes = text.partition("\n")
    if len(first_line) > MAX_TITLE_CHARS:
        with recording() as change:
            inbox = list_get(BuiltInList.INBOX)
            task = task_create(title=shorten(first_line, 100), content=text, task_list=inbox, now=request.now)
        issue_change(request, task_text(_("📌 Task added:"), task, now=request.now), change, subject_id=task.pk)
    elif _are_notes(notes, first_line, request.now) or not add_lines(request, text, asked_at=request.incoming.sent_at):
        add_task(request, first_line, asked_at=request.incoming.sent_at, notes=notes)


def _are_notes(other_lines: str, first_line: str, now: datetime) -> bool:
    """Undated lines under a dated one say more about it."""
    local = timezone.localtime(now)
    heading, *others = (read_time(line, now=local) for line in [first_line, *other_lines.splitlines()])
    return bool(heading.at and heading.rest.strip(":： ")) and not any(line.at for line in others)


@button("list")
def turn_list_page(request: Request, list_id: str, page: str) -> None:
    request.redraw(closable(tasks_listing(page, request.now, task_list=list_get(list_id))))


@button("tick")
def tick_off(request: Request, task_id: str, occurrence: str, page: str) -> str | None:
    refusal = finish_if_open(request, task_id, occurrence)
    turn_list_page(request, task_get(task_id).task_list_id, page)
    return refusal


@button("tasks")
def turn_page(request: Request, page: str) -> None:
    request.redraw(closable(tasks_listing(page, request.now)))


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
