"""/tasks, /add, and the buttons that finish a task or correct its receipt."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions import reminders, tasks
from agent_app.actions.receipts import receipt_get
from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.days import days_listing
from agent_app.conversation.listings.tasks import tasks_listing
from agent_app.conversation.offline.adding import add_lines, add_task, list_called
from agent_app.conversation.offline.showing import days_named
from amaya_site.errors import InvalidInput
from amaya_site.text import shorten
from amaya_site.times import from_timestamp
from schedule_app.channels.base import Outgoing
from schedule_app.reminders.selectors import reminder_get
from tasks_app.models import MAX_TITLE_CHARS, BuiltInList
from tasks_app.phrases import read_time
from tasks_app.selectors import list_get, task_get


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
        inbox = list_get(BuiltInList.INBOX)
        tasks.create_untimed(request, {"title": shorten(first_line, 100), "content": text, "task_list": inbox})
    elif _are_notes(notes, first_line, request.now) or not add_lines(request, text, asked_at=request.incoming.sent_at):
        add_task(request, first_line, asked_at=request.incoming.sent_at, notes=notes)


def _are_notes(other_lines: str, first_line: str, now: datetime) -> bool:
    """Undated lines under a dated one say more about it."""
    local = timezone.localtime(now)
    heading, *others = (read_time(line, now=local) for line in [first_line, *other_lines.splitlines()])
    return bool(heading.at and heading.rest.strip(":： ")) and not any(line.at for line in others)


@button("list")
def turn_list_page(request: Request, list_id: str, page: str) -> None:
    request.turn_to(tasks_listing(page, request.now, task_list=list_get(list_id)))


@button("tick")
def tick_off(request: Request, task_id: str, occurrence: str, page: str) -> str | None:
    refusal = tasks.finish_if_open(request, task_id, occurrence)
    turn_list_page(request, task_get(task_id).task_list_id, page)
    return refusal


@button("tasks")
def turn_page(request: Request, page: str) -> None:
    request.turn_to(tasks_listing(page, request.now))


@button("task_done")
def done_in_list(request: Request, task_id: str, occurrence: str, page: str) -> str | None:
    refusal = tasks.finish_if_open(request, task_id, occurrence)
    turn_page(request, page)
    return refusal


@button("done")
def done_on_reminder(request: Request, schedule_item_id: str) -> None:
    reminders.finish(request, reminder_get(schedule_item_id))


@button("task_priority")
def change_priority(request: Request, priority: str, receipt_id: str) -> None:
    tasks.amend(request, receipt_get(receipt_id), {"priority": priority})


@button("task_medicine")
def change_mark(request: Request, mark: str, receipt_id: str) -> None:
    tasks.amend(request, receipt_get(receipt_id), {"is_medicine": mark == "1"})


@button("task_meant")
def use_other_reading(request: Request, timestamp: str, receipt_id: str) -> None:
    tasks.amend_time(request, receipt_get(receipt_id), from_timestamp(timestamp))
