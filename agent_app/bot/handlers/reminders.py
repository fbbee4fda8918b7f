"""/remind, /reminders, and the buttons on reminders and their receipts."""

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions import reminders, tasks
from agent_app.actions.receipts import receipt_get
from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.days import days_listing
from agent_app.conversation.listings.reminders import reminders_listing
from agent_app.conversation.offline.creating import remind, several_reminders
from agent_app.conversation.offline.showing import days_named
from amaya_site.errors import NotFound
from amaya_site.text import shorten, when_text
from amaya_site.times import from_timestamp
from schedule_app.channels.base import Button, Outgoing
from schedule_app.models import ScheduleItem
from schedule_app.reminders.messages import bundle_message, outcome_text
from schedule_app.reminders.selectors import bundle_deliveries, reminder_get
from schedule_app.rings.pending import ring_item
from schedule_app.states import OPEN
from tasks_app.phrases import read_time
from tasks_app.selectors import task_get


@command("remind", gettext_lazy("Set a reminder: /remind in 20 minutes check the oven"), order=20)
def remind_command(request: Request, text: str) -> None:
    asked_at = request.incoming.sent_at
    for reading in several_reminders(f"remind me {text}", asked_at) or [
        read_time(text, now=timezone.localtime(asked_at))
    ]:
        remind(request, reading, asked_at=asked_at)


@command("reminders", gettext_lazy("List and cancel pending reminders"), order=21)
def reminders_command(request: Request, text: str) -> Outgoing:
    if days := days_named(text, request.now):
        return days_listing(*days, now=request.now)
    return reminders_listing(text, request.now) if text.isdecimal() else reminders_listing("1", request.now, only=text)


@button("reminders")
def turn_page(request: Request, page: str) -> None:
    request.turn_to(reminders_listing(page, request.now))


@button("cancel")
def cancel(request: Request, schedule_item_id: str, page: str) -> None:
    item = reminder_get(schedule_item_id)
    if item.acknowledgment_status in OPEN and item.is_ring and item.task and item.task.is_series:
        request.turn_to(_one_or_all(item, page))
    else:
        cancel_one(request, schedule_item_id, page)


@button("cancel_ring")
def cancel_ring(request: Request, task_id: str, at: str, page: str) -> None:
    """For a ring that is too far ahead to have its item."""
    item = ring_item(task_get(task_id), from_timestamp(at), now=request.now)
    cancel(request, item.pk, page)


@button("cancel_one")
def cancel_one(request: Request, schedule_item_id: str, page: str) -> None:
    item = reminder_get(schedule_item_id)
    if item.acknowledgment_status in OPEN:
        reminders.cancel(request, item)
    turn_page(request, page)


@button("cancel_all")
def cancel_all(request: Request, task_id: str, page: str) -> None:
    """An event or a deadline stays in the calendar, and only stops ringing."""
    task = task_get(task_id)
    if task.is_open and task.is_reminder_only:
        tasks.cancel(request, task)
    elif task.is_open:
        tasks.update(request, task, {"reminders": [], "has_default_reminder": False})
    turn_page(request, page)


def _one_or_all(item: ScheduleItem, page: str) -> Outgoing:
    question = _("“%(title)s” repeats. Cancel only the reminder of %(when)s, or all of them?")
    return Outgoing.plain(
        question % {"title": shorten(item.title, 150), "when": when_text(item.due_at)},
        [
            [
                Button(_("Only this one"), f"cancel_one:{item.pk}:{page}"),
                Button(_("All of them"), f"cancel_all:{item.task_id}:{page}"),
            ],
            [Button(_("◀ Back"), f"reminders:{page}")],
        ],
    )


@button("answer")
def answer(request: Request, bundle_id: str, choice: str) -> str:
    deliveries = bundle_deliveries(bundle_id)
    if not deliveries or choice not in reminders.BUTTON_ANSWERS:
        raise NotFound(_("That button no longer works."))
    answered = reminders.answer_message(request, deliveries, choice)
    deliveries = bundle_deliveries(bundle_id)  # The reconciler may have had more to say.
    if request.incoming.message_id:  # It may be a copy, from a send of unknown outcome, that nothing else knows of.
        request.redraw(bundle_message(deliveries))
    return outcome_text(deliveries[0]) if answered else _("This reminder has already been dealt with.")


@button("menu")
def open_menu(request: Request, bundle_id: str, menu: str) -> None:
    """It answers nothing, so the reminder goes on asking until a choice is made."""
    if not (deliveries := bundle_deliveries(bundle_id)):
        raise NotFound(_("That button no longer works."))
    request.redraw(bundle_message(deliveries, menu=menu))


@button("priority")
def change_priority(request: Request, priority: str, receipt_id: str) -> None:
    reminders.amend_priority(request, receipt_get(receipt_id), priority)


@button("meant")
def use_other_reading(request: Request, timestamp: str, receipt_id: str) -> None:
    reminders.amend_time(request, receipt_get(receipt_id), from_timestamp(timestamp))
