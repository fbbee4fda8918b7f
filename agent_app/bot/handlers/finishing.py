"""A typed "done" after several reminders that rang together: the question of which, and its buttons."""

from django.utils.translation import gettext as _

from agent_app.bot.registry import Request, button
from agent_app.conversation.offline.finishing import finish_rung, rang_with, which_are_done
from amaya_site.errors import NotFound
from amaya_site.times import from_timestamp
from schedule_app import outbox
from schedule_app.models import ScheduleItem
from schedule_app.reminders.selectors import reminder_get


@button("done_which")
def ask_which(request: Request, schedule_item_id: str, asked: str) -> None:
    outbox.post(which_are_done(_still_open(request, schedule_item_id, asked), asked_at=from_timestamp(asked)))


@button("done_one")
def finish_one(request: Request, schedule_item_id: str, asked: str) -> None:
    others = []
    for item in _still_open(request, schedule_item_id, asked):
        if item.pk == schedule_item_id:
            finish_rung(request, item)
        else:
            others.append(item)
    if others:
        request.redraw(which_are_done(others, asked_at=from_timestamp(asked)))
    else:
        request.remove_message()


@button("done_all")
def finish_all(request: Request, schedule_item_id: str, asked: str) -> None:
    for item in _still_open(request, schedule_item_id, asked):
        finish_rung(request, item)
    request.remove_message()


def _still_open(request: Request, schedule_item_id: str, asked: str) -> list[ScheduleItem]:
    """Not one that has rung since the question, which the user has not been asked about."""
    if items := rang_with(reminder_get(schedule_item_id), by=from_timestamp(asked), now=request.now):
        return items
    raise NotFound(_("That task has already been dealt with."))
