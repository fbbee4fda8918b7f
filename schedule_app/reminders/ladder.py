"""What the passing of time does to reminders, and which channels carry each step."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet

from amaya_site.accounts.scope import user_transaction
from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import prepared
from schedule_app.channels.routing import home_channel
from schedule_app.channels.terminal import terminal_is_open
from schedule_app.history import NEW_MISS
from schedule_app.models import CHATS, Channel, Delivery, ScheduleItem
from schedule_app.reminders.selectors import is_paused
from schedule_app.reminders.steps import CHAT, EMAIL, PUSH, ladder_to_keep, next_step, senders_for, steps_of
from schedule_app.reminders.transitions import JOB, new_round, record, start_waiting_for_answer, transition
from schedule_app.states import Status, Trigger
from tasks_app.models import Task
from tasks_app.signals import task_changed

logger = logging.getLogger(__name__)

_TIME_TO_READ_ANSWERS = timedelta(seconds=5)  # After downtime, an answer may be waiting at Telegram.
_MOST_AT_ONCE = 500  # Bounds how long the user's file stays locked.


@user_transaction
def reminders_advance(*, now: datetime, awake_since: datetime | None = None) -> None:
    """Takes every item whose time has come one step further, committing the deliveries that the step needs."""
    for item in _due_items(now):
        if item.acknowledgment_status == Status.SNOOZED:
            transition(item, Trigger.WAKE)
        if item.acknowledgment_status == Status.PENDING:
            _begin(item, now)
        elif awake_since and (item.next_action_at_utc or now) < awake_since <= now:
            item.store(next_action_at_utc=awake_since + _TIME_TO_READ_ANSWERS)
        else:
            _escalate(item, now)


def _begin(item: ScheduleItem, now: datetime) -> None:
    item.store(next_action_at_utc=None, ladder=ladder_to_keep(item))
    _open_deliveries(item, steps_of(item)[0].media, now)


def _escalate(item: ScheduleItem, now: datetime) -> None:
    step = next_step(item)
    # A pause is heeded only now, so a ladder goes on if the pause is undone before its next step.
    if step and not is_paused(item, now):
        transition(item, Trigger.ESCALATE, step=item.step + 1, retry_count=item.step)
        record("reminder_escalated", item, now=now, step=item.step)
        _open_deliveries(item, step.media, now)
    else:
        transition(item, Trigger.GIVE_UP)
        record("reminder_unanswered", item, now=now)
        if not item.task_id:
            wake(NEW_MISS)
        if item.task_id and item.is_ring:
            task_changed.send(sender=Task, task_ids=[item.task_id], now=now, deleting=False)  # It may now be missed.


def _open_deliveries(item: ScheduleItem, media: Sequence[str], now: datetime) -> None:
    """The chat stands in when none of the step's channels is set up."""
    channels = _carriers(media)
    if CHAT in media or not channels:
        chats = {home_channel(), Channel.TERMINAL} if terminal_is_open() else {home_channel()}
        nobody_is_looking = chats == {Channel.TERMINAL} and not terminal_is_open()
        channels |= chats | (_carriers([EMAIL, PUSH]) if nobody_is_looking else set())
    for channel in sorted(channels):
        _open_delivery(item, channel, now)


def _carriers(media: Sequence[str]) -> set[str]:
    return {sender.name for medium in media for sender in senders_for(medium)}


def _open_delivery(item: ScheduleItem, channel: str, now: datetime) -> None:
    """Does nothing if this step has already used `channel`."""
    earlier = [delivery for delivery in _deliveries_of(item.pk, channel) if delivery.round == item.round]
    if any(delivery.step == item.step for delivery in earlier):
        return
    for delivery in earlier:
        if delivery.state == Delivery.State.PENDING:
            delivery.store(state=Delivery.State.DROPPED)  # This one supersedes it.
    item.deliveries.create(
        round=item.round, step=item.step, channel=channel, created_at_utc=now, next_attempt_at_utc=now
    )
    wake(JOB if channel in CHATS else channel)


def fall_back(delivery: Delivery, *, now: datetime) -> None:
    """Lets other channels carry a step that is failing, and settles the step if nothing is left to try."""
    item = delivery.item
    is_current = (delivery.round, delivery.step) == (item.round, item.step)
    if not is_current or item.acknowledgment_status not in (Status.PENDING, Status.SENT, Status.ESCALATED):
        return
    this_step = item.deliveries.filter(round=item.round, step=item.step)
    if this_step.filter(state=Delivery.State.SENT).exists():
        return
    for channel in _carriers([EMAIL, PUSH]) if delivery.channel in CHATS else [home_channel()]:
        _open_delivery(item, channel, now)
    if this_step.filter(state=Delivery.State.PENDING).exists():
        return
    if item.step:
        start_waiting_for_answer(item, now=now)  # The user has had the first send, so the ladder goes on.
    else:
        transition(item, Trigger.FAIL)
        logger.error("Reminder %s failed on every channel: %s", item.pk, delivery.last_error)
        record("reminder_failed", item, now=now, error=delivery.last_error)


@user_transaction
def reminders_retry_failed(*, now: datetime) -> None:
    """For when the user turns out to be reachable after all: sends again whatever never got to them."""
    for item in _failed_items():
        reminder_retry(item=item, now=now)
    if home_channel() == Channel.TELEGRAM and not terminal_is_open():
        for delivery in _waiting_for_terminal():
            delivery.store(state=Delivery.State.DROPPED)
            if delivery.round == delivery.item.round:
                _open_delivery(delivery.item, Channel.TELEGRAM, now)


@user_transaction
def reminder_retry(*, item: ScheduleItem, now: datetime) -> None:
    item.refresh_from_db()
    transition(item, Trigger.WAKE, **new_round(item, at=now))
    record("reminder_retried", item, now=now)


@prepared
def _due_items(now: datetime) -> QuerySet[ScheduleItem]:
    return ScheduleItem.objects.filter(next_action_at_utc__lte=now).order_by("next_action_at_utc")[:_MOST_AT_ONCE]


@prepared
def _failed_items() -> QuerySet[ScheduleItem]:
    return ScheduleItem.objects.filter(acknowledgment_status=Status.FAILED)


@prepared
def _deliveries_of(item_id: str, channel: str) -> QuerySet[Delivery]:
    return Delivery.objects.filter(item=item_id, channel=channel)


@prepared
def _waiting_for_terminal() -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, channel=Channel.TERMINAL).select_related("item")
