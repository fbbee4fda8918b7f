"""Carries deliveries out: claim, send outside any transaction, then record what happened."""

import logging
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.logs import preview
from amaya_site.prepared import prepared
from schedule_app import outbox
from schedule_app.channels import markup, pacing
from schedule_app.channels.base import ChannelError
from schedule_app.channels.mark_sent import record_persistently
from schedule_app.channels.routing import telegram_chat
from schedule_app.channels.sender import Sender, all_senders
from schedule_app.models import CHATS, Channel, Delivery
from schedule_app.reminders import channel_checks, push_follow_up
from schedule_app.reminders.ladder import fall_back
from schedule_app.reminders.messages import bundle_message, can_be_answered, digest_line, is_for_the_day
from schedule_app.reminders.notes import bundle_note
from schedule_app.reminders.selectors import bundle_deliveries, urgency
from schedule_app.reminders.signals import reminder_shown
from schedule_app.reminders.steps import senders_for
from schedule_app.reminders.transitions import record, start_waiting_for_answer

logger = logging.getLogger(__name__)

MISSED_AFTER = timedelta(minutes=1)
DIGEST_FROM = 6
DIGEST_UNITS = 3000  # Leaves room in the message for the outcomes that are written in later.
_HEADING_CHARS = 70
TELEGRAM_PATIENCE_SECONDS = 60  # How long Telegram may fail before email steps in.
GIVE_UP_AFTER = timedelta(days=1)
_FEWEST_ATTEMPTS = 10  # Downtime or a jump of the clock alone must not use up a delivery's day.

# Returns the id of a chat's message, or a push service's receipt.
Send = Callable[[Sequence[Delivery]], int | str | None]


def waiting_deliveries(channel: str) -> QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.PENDING, channel=channel)


def send_next(channel: str, send: Send, *, awake_since: datetime | None) -> bool:
    """Sends the most urgent message that is due, and returns whether it got through.

    Whatever was due before `awake_since` was missed, and says so.
    """
    bundle = _claim(channel, now=timezone.now(), awake_since=awake_since)
    if not bundle:
        return False
    try:
        handle = send(bundle)
    except ChannelError as error:
        _mark_failed(bundle, error, now=timezone.now())
        return False
    except Exception as error:  # One reminder that cannot be drawn must not hold up the others.
        logger.exception("Delivery %s raised", bundle[0].pk)
        _mark_failed(bundle, ChannelError(f"Internal error: {type(error).__name__}"), now=timezone.now())
        return False
    sent_at = timezone.now()
    record_persistently(lambda: _mark_sent(bundle, handle, now=sent_at))
    return True


def by_telegram(bundle: Sequence[Delivery]) -> int | None:
    return telegram_chat().send(bundle_message(bundle))


def by_sender(sender: Sender, bundle: Sequence[Delivery]) -> str | None:
    if not senders_for(sender.name):
        raise ChannelError(f"{sender.label} is not set up", permanent=True)
    try:
        return sender.send(bundle_note(bundle, sender))
    except ChannelError as error:
        cause = channel_checks.cause_of(error, sender)
        raise ChannelError(cause, permanent=error.permanent, retry_after=error.retry_after) from None


@prepared
def _due_ids(channel: str, now: datetime) -> QuerySet[Delivery, str]:
    return waiting_deliveries(channel).filter(next_attempt_at_utc__lte=now).values_list("pk", flat=True)


@prepared
def _due_deliveries(channel: str, now: datetime) -> QuerySet[Delivery]:
    return waiting_deliveries(channel).filter(next_attempt_at_utc__lte=now).select_related("item__task")


@user_transaction
def _claim(channel: str, *, now: datetime, awake_since: datetime | None) -> list[Delivery]:
    due_ids = _due_ids(channel, now)  # A backlog is put off after every message, and that needs no more than its ids.
    if not due_ids:
        return []
    if channel == Channel.TELEGRAM and (seconds := pacing.take_chat_turn(current_user().telegram_user_id or 0)):
        Delivery.objects.filter(pk__in=due_ids).update(next_attempt_at_utc=now + timedelta(seconds=seconds))
        return []
    due = sorted(_due_deliveries(channel, now), key=lambda delivery: urgency(delivery.item))
    missed_before = max(now - MISSED_AFTER, min(awake_since or now - MISSED_AFTER, now))
    for delivery in due:
        if not delivery.step and not delivery.item.was_missed and delivery.item.due_at < missed_before:
            delivery.item.store(was_missed=True)
    bundle = _next_bundle(due)
    bundle_id = _id_for(bundle)
    for delivery in bundle:
        lateness = None if delivery.step else (now - delivery.item.due_at).total_seconds()
        delivery.store(attempts=delivery.attempts + 1, bundle_id=bundle_id, late_by_seconds=lateness)
    push_follow_up.follow_unconfirmed(bundle[0], now=now)
    return bundle


def _id_for(bundle: list[Delivery]) -> str:
    """An earlier try may have arrived, and its buttons must never answer a reminder that it did not show."""
    first = bundle[0]
    if len(bundle) == 1:
        return first.pk
    is_unchanged = first.bundle_id and set(bundle_deliveries(first.bundle_id)) == set(bundle)
    return first.bundle_id if is_unchanged else new_id()


def _next_bundle(due: list[Delivery]) -> list[Delivery]:
    """The first delivery with any that share its message, or a digest if it is one of a large backlog."""
    missed = [delivery for delivery in due if delivery.item.was_missed]
    if len(missed) < DIGEST_FROM:
        return _with_companions(due)
    if on_time := [delivery for delivery in due if not delivery.item.was_missed]:
        return _with_companions(on_time)
    return _as_many_as_fit(missed)


def _with_companions(due: list[Delivery]) -> list[Delivery]:
    first = due[0]
    if not is_for_the_day(first.item):
        return [first]
    alike = (one for one in due if (one.item.due_at, bool(one.step)) == (first.item.due_at, bool(first.step)))
    return _as_many_as_fit([one for one in alike if is_for_the_day(one.item)])


def _as_many_as_fit(deliveries: list[Delivery]) -> list[Delivery]:
    bundle: list[Delivery] = []
    size, room = 0, _room_for_lines(deliveries[0].channel)
    for delivery in deliveries:
        size += markup.units(markup.plain_text(digest_line(delivery))) + 15
        if bundle and size > room:
            break
        bundle.append(delivery)
    return bundle


def _room_for_lines(channel: str) -> int:
    """A push is cut short at its service's limit, and a reminder that was cut off would pass for sent."""
    sender = all_senders().get(channel)
    return min(DIGEST_UNITS, sender.max_body_chars - _HEADING_CHARS) if sender and sender.is_push else DIGEST_UNITS


@user_transaction
def _mark_sent(bundle: Sequence[Delivery], handle: int | str | None, *, now: datetime) -> None:
    message_id = handle if isinstance(handle, int) else None
    first, shown = bundle[0], bundle_message(bundle)
    stored = bundle_deliveries(first.bundle_id)
    for delivery in stored:
        item = delivery.item
        lateness = None if delivery.late_by_seconds is None else (now - item.due_at).total_seconds()
        delivery.store(state=Delivery.State.SENT, sent_at_utc=now, message_id=message_id, late_by_seconds=lateness)
        item.store(last_reminded_at_utc=now)
        if (delivery.round, delivery.step) == (item.round, item.step):
            start_waiting_for_answer(item, now=now)
        record("reminder_sent", item, now=now, channel=delivery.channel, step=delivery.step)
    if message_id and stored and not all(map(can_be_answered, stored)):  # It was closed while on its way.
        outbox.edit(message_id, bundle_message(stored))
    if message_id:
        _remove_earlier_messages(stored)
    if sender := all_senders().get(first.channel):
        channel_checks.success_note(sender)
        if handle:
            push_follow_up.follow_sent(stored, str(handle), now=now)
    else:
        reminder_shown.send(sender=Delivery, text=markup.plain_text(shown.html), bundle_id=first.bundle_id, now=now)


def _remove_earlier_messages(bundle: Sequence[Delivery]) -> None:
    """A repeat is a new message so that it sounds. A digest stays unless all of it has been repeated."""
    repeated = {delivery.item_id for delivery in bundle}
    for delivery in (one for one in bundle if one.step):
        earlier = delivery.item.deliveries.filter(round=delivery.round, step__lt=delivery.step)
        for message_id in earlier.filter(message_id__isnull=False).values_list("message_id", flat=True):
            carried = Delivery.objects.filter(message_id=message_id)
            if message_id and not carried.exclude(item__in=repeated).exists():
                outbox.delete(message_id)
                carried.update(message_id=None)


@user_transaction
def _mark_failed(bundle: Sequence[Delivery], error: ChannelError, *, now: datetime) -> None:
    logger.warning("Delivery %s by %s failed: %s", bundle[0].pk, bundle[0].channel, error)
    if sender := all_senders().get(bundle[0].channel):
        channel_checks.failure_note(sender, error, now=now)
    patience = timedelta(seconds=min(TELEGRAM_PATIENCE_SECONDS, settings.ESCALATE_AFTER_SECONDS))
    still_wanted = waiting_deliveries(bundle[0].channel).filter(pk__in=[delivery.pk for delivery in bundle])
    for delivery in still_wanted.select_related("item"):
        cause, failing_for = preview(str(error)), now - delivery.created_at_utc
        hopeless = error.permanent or (failing_for > GIVE_UP_AFTER and delivery.attempts >= _FEWEST_ATTEMPTS)
        if hopeless or cause != delivery.last_error:
            record("delivery_failed", delivery.item, now=now, channel=delivery.channel, error=cause, final=hopeless)
        delivery.store(
            state=Delivery.State.FAILED if hopeless else Delivery.State.PENDING,
            last_error=cause,
            next_attempt_at_utc=now + error.back_off(delivery.attempts),
        )
        if hopeless or delivery.channel not in CHATS or failing_for + timedelta(seconds=error.retry_after) >= patience:
            fall_back(delivery, now=now)
