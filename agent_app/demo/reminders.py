"""Two weeks of reminders that were sent and answered. Nothing is really sent: only the records are written."""

import random
from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from agent_app.demo.tasks import at
from amaya_site.accounts.scope import acting_as
from schedule_app.models import Channel, Delivery, ScheduleItem
from schedule_app.reminders import services
from schedule_app.reminders.transitions import record, start_waiting_for_answer, transition
from schedule_app.states import Trigger

_MINUTE = timedelta(minutes=1)


def reminders_create(now: datetime) -> None:
    _fortnight(now)
    _hard_to_reach(now)
    for title, minutes in [(_("Take the cake out of the oven"), 45), (_("Leave for the station"), 200)]:
        services.reminder_create(title=title, at=(now + minutes * _MINUTE).replace(second=0, microsecond=0), now=now)


def _fortnight(now: datetime) -> None:
    dice = random.Random(1)
    titles = [_("Take the vitamins"), _("Water the plants"), _("Stand up and stretch"), _("Put the bins out")]
    for offset in range(-13, 1):
        for title, clock in list(zip(titles, ["08:00", "10:15", "15:30", "21:00"], strict=True))[: dice.randint(1, 4)]:
            due = at(offset, clock, now)
            if due > now - 10 * _MINUTE:
                continue
            item = services.reminder_create(title=title, at=due, priority="low", now=due - 90 * _MINUTE)
            _sent(item, Channel.TELEGRAM, due + timedelta(seconds=dice.lognormvariate(-1, 1.1)))
            answer = dice.choices([services.reminder_acknowledge, services.reminder_skip, _unanswered], [8, 1, 1])[0]
            answer(item=item, now=due + 5 * _MINUTE)


def _hard_to_reach(now: datetime) -> None:
    """The story that a timeline is for: an outage, an email in Telegram's place, an escalation, and an answer."""
    due = at(-1, "18:30", now)
    item = services.reminder_create(title=_("Turn off the stove"), at=due, now=due - 20 * _MINUTE)
    with acting_as("scheduler"):
        cause = "Telegram is unreachable: 502 Bad Gateway"
        record("delivery_failed", item, now=due, channel=Channel.TELEGRAM, error=cause, final=False)
        _sent(item, Channel.EMAIL, due + timedelta(seconds=63))
        transition(item, Trigger.ESCALATE, step=1)
        record("reminder_escalated", item, now=due + timedelta(seconds=363), step=1)
        _sent(item, Channel.TELEGRAM, due + timedelta(seconds=364))
    services.reminder_acknowledge(item=item, now=due + timedelta(seconds=401))


def _sent(item: ScheduleItem, channel: Channel, now: datetime) -> None:
    item.deliveries.create(
        round=item.round,
        step=item.step,
        channel=channel,
        state=Delivery.State.SENT,
        attempts=1,
        created_at_utc=now,
        next_attempt_at_utc=now,
        sent_at_utc=now,
        late_by_seconds=None if item.step else (now - item.due_at).total_seconds(),
    )
    start_waiting_for_answer(item, now=now)
    with acting_as("scheduler"):
        record("reminder_sent", item, now=now, channel=channel, step=item.step)


def _unanswered(*, item: ScheduleItem, now: datetime) -> None:
    transition(item, Trigger.GIVE_UP)
    with acting_as("scheduler"):
        record("reminder_unanswered", item, now=now)
