"""What comes after a push: hearing that it was acknowledged there, and taking it back once it is not wanted."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from amaya_site.accounts.scope import current_user, user_scope
from schedule_app.channels.base import ChannelError
from schedule_app.channels.sender import Sender, all_senders
from schedule_app.models import Answer, Delivery
from schedule_app.reminders.answers import deliveries_acknowledge
from schedule_app.reminders.messages import can_be_answered
from schedule_app.reminders.selectors import bundle_deliveries, is_paused
from tasks_app.models import Priority

logger = logging.getLogger(__name__)

_RETRY_AFTER = timedelta(seconds=30)
_RETRY_FOR = timedelta(hours=3)


def follow_unconfirmed(delivery: Delivery, *, now: datetime) -> None:
    """Call it before the send. An alarm may arrive although its receipt is lost, and would then ring on."""
    sender = all_senders().get(delivery.channel)
    if sender and sender.poll_every and delivery.item.priority == Priority.HIGH:
        delivery.store(follow_up_at_utc=now + sender.poll_every)


def follow_sent(bundle: Sequence[Delivery], receipt: str, *, now: datetime) -> None:
    """Has the channel's job look at this message and at those that it repeats."""
    repeated: dict[str, Delivery] = {}
    for delivery in bundle:
        delivery.store(receipt=receipt, follow_up_at_utc=now if delivery is bundle[0] else None)
        earlier = delivery.item.deliveries.filter(channel=delivery.channel, step__lt=delivery.step)
        repeated |= {one.bundle_id: one for one in earlier.exclude(receipt="")}
    for delivery in repeated.values():
        _hasten(delivery, now)


def _hasten(delivery: Delivery, now: datetime) -> None:
    """A service limits how often it is asked, so a poll is brought forward by half its wait at most."""
    sender = all_senders()[delivery.channel]
    followed = _followed(sender).filter(bundle_id=delivery.bundle_id).first() or delivery  # One stands for a digest.
    if sender.poll_every and followed.follow_up_at_utc:
        now = max(now, min(followed.follow_up_at_utc, now + sender.poll_every) - sender.poll_every / 2)
    followed.store(follow_up_at_utc=now)


def _followed(sender: Sender) -> QuerySet[Delivery]:
    return Delivery.objects.filter(channel=sender.name, follow_up_at_utc__isnull=False).order_by("follow_up_at_utc")


def next_due(sender: Sender) -> datetime | None:
    return _followed(sender).values_list("follow_up_at_utc", flat=True).first()


def follow_next(sender: Sender, *, now: datetime) -> None:
    if (delivery := _followed(sender).filter(follow_up_at_utc__lte=now).first()) is None:
        return
    # If it was answered meanwhile, its time has been set afresh and must stand.
    unchanged = Delivery.objects.filter(pk=delivery.pk, follow_up_at_utc=delivery.follow_up_at_utc)
    try:
        wait = _follow(sender, delivery)
    except ChannelError as error:
        logger.warning("Cannot follow up delivery %s by %s: %s", delivery.pk, sender.name, error)
        is_hopeless = error.permanent or now - (delivery.sent_at_utc or delivery.created_at_utc) > _RETRY_FOR
        wait = None if is_hopeless else _RETRY_AFTER
    unchanged.update(follow_up_at_utc=timezone.now() + wait if wait else None)


def _follow(sender: Sender, delivery: Delivery) -> timedelta | None:
    """Returns how soon to look again."""
    if not delivery.receipt:
        if delivery.state == Delivery.State.PENDING:
            return sender.poll_every
        sender.withdraw_tagged(delivery.pk)
        return None
    bundle = bundle_deliveries(delivery.bundle_id)
    asking = [one for one in bundle if can_be_answered(one) and one.item.answer != Answer.SEEN]
    # Asked even of a message that has been repeated, since the tap may have come just before the repeat.
    acknowledged = sender.is_acknowledged(delivery.receipt) if asking and sender.poll_every else None
    if acknowledged:
        with user_scope(current_user(), actor=sender.name):  # Silencing an alarm does not say that the thing is done.
            deliveries_acknowledge(asking, now=timezone.now(), only_seen=True)
    elif all(_was_repeated(one) or _is_paused_alarm(sender, one) for one in asking):
        sender.withdraw(delivery.receipt)
    else:
        return None if acknowledged is None else sender.poll_every
    for retried in (one for one in bundle if one.attempts > 1 and one.item.priority == Priority.HIGH):
        sender.withdraw_tagged(retried.pk)
    Delivery.objects.filter(bundle_id=delivery.bundle_id).update(receipt="", follow_up_at_utc=None)
    return None


def _is_paused_alarm(sender: Sender, delivery: Delivery) -> bool:
    """A service that is polled repeats the alarm by itself, so ending the ladder would not quieten it."""
    return bool(sender.poll_every) and is_paused(delivery.item, timezone.now())


def _was_repeated(delivery: Delivery) -> bool:
    later = delivery.item.deliveries.filter(round=delivery.round, channel=delivery.channel, step__gt=delivery.step)
    return later.filter(state=Delivery.State.SENT).exists()
