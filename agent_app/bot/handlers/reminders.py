"""/remind, /reminders, and the buttons on reminders and their receipts."""

from datetime import UTC, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.paging import paginate
from agent_app.bot.registry import Request, button, closable, command
from agent_app.conversation.plain import remind
from agent_app.receipts import receipt_get, receipt_rewrite
from agent_app.reminder_receipts import created_buttons, created_text
from agent_app.tools.schedule import cancel_schedule_item
from amaya_site.errors import NotFound
from amaya_site.text import shorten, when_text
from amaya_site.times import same_time_tomorrow
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.models import ScheduleItem
from schedule_app.reminders import services
from schedule_app.reminders.answers import deliveries_answer
from schedule_app.reminders.messages import bundle_message, outcome_text
from schedule_app.reminders.selectors import bundle_deliveries, reminder_get, reminders_open
from schedule_app.states import OPEN, Status
from tasks_app.models import Priority
from tasks_app.phrases import read_time


@command("remind", gettext_lazy("Set a reminder: /remind in 20 minutes check the oven"), order=20)
def remind_command(request: Request, text: str) -> None:
    asked_at = request.incoming.sent_at
    remind(request, read_time(text, now=timezone.localtime(asked_at)), asked_at=asked_at)


@command("reminders", gettext_lazy("List and cancel pending reminders"), order=21)
def reminders_command(request: Request, text: str) -> Outgoing:
    return _reminder_list("1")


@button("reminders")
def turn_page(request: Request, page: str) -> None:
    request.redraw(closable(_reminder_list(page)))


@button("cancel")
def cancel(request: Request, schedule_item_id: str, page: str) -> None:
    if reminder_get(schedule_item_id).acknowledgment_status in OPEN:
        cancel_schedule_item(request, schedule_item_id)
    turn_page(request, page)


def _reminder_list(page_number: str) -> Outgoing:
    page, arrows = paginate(reminders_open(), page_number, button="reminders")
    if not page:
        return Outgoing(escape(_("No reminders are pending.")))
    lines, rows = [bold(_("Pending reminders: %(count)s") % {"count": page.paginator.count})], []
    for number, item in enumerate(page, page.start_index()):
        state = "" if item.acknowledgment_status == Status.PENDING else f" · {Status(item.acknowledgment_status).label}"
        lines.append(f"{number}. {bold(shorten(item.title, 150))}\n    {escape(when_text(item.due_at) + state)}")
        label = _("Cancel %(number)s. %(title)s") % {"number": number, "title": shorten(item.title, 20)}
        rows.append([Button(label, f"cancel:{item.pk}:{page.number}")])
    return Outgoing("\n".join(lines), [*rows, arrows])


@button("answer")
def answer(request: Request, bundle_id: str, choice: str) -> str:
    now, deliveries = request.now, bundle_deliveries(bundle_id)
    if not deliveries or choice not in ("ack", "skip", "10", "60", "day"):
        raise NotFound(_("That button no longer works."))

    def apply(item: ScheduleItem) -> None:
        if choice == "ack":
            services.reminder_acknowledge(item=item, now=now)
        elif choice == "skip":
            services.reminder_skip(item=item, now=now)
        else:
            until = same_time_tomorrow(now) if choice == "day" else now + timedelta(minutes=int(choice))
            services.reminder_snooze(item=item, until=until, now=now)

    answered = deliveries_answer(deliveries, apply)
    if request.incoming.message_id:  # It may be a copy, from a send of unknown outcome, that nothing else knows of.
        request.redraw(bundle_message(deliveries))
    return outcome_text(deliveries[0]) if answered else _("This reminder has already been dealt with.")


@button("priority")
def change_priority(request: Request, priority: str, receipt_id: str) -> None:
    receipt = receipt_get(receipt_id)
    item = reminder_get(receipt.subject_id)
    services.reminder_update(item=item, now=request.now, priority=Priority(priority))
    others = [Button(label, data) for label, data in receipt.buttons[1:]]
    receipt_rewrite(receipt, created_text(item), buttons=[*created_buttons(item), *others])


@button("meant")
def use_other_reading(request: Request, timestamp: str, receipt_id: str) -> None:
    receipt = receipt_get(receipt_id)
    item = reminder_get(receipt.subject_id)
    first_reading, meant = item.due_at, datetime.fromtimestamp(int(timestamp), UTC)
    if meant != first_reading:
        services.reminder_update(item=item, now=request.now, at=meant)
        receipt_rewrite(receipt, created_text(item), buttons=created_buttons(item, first_reading))
