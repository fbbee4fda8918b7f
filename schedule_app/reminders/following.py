"""What comes after a push: hearing that it was acknowledged there, and taking it back once it is not wanted."""

import logging
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from amaya_site.accounts.scope import current_user, user_scope
from schedule_app.channels.base import ChannelError
from schedule_app.channels.sender import Sender
from schedule_app.models import Answer, Delivery
from schedule_app.reminders.answers import deliveries_acknowledge
from schedule_app.reminders.messages import can_be_answered
from schedule_app.reminders.selectors import bundle_deliveries

logger = logging.getLogger(__name__)

_RETRY_AFTER = timedelta(seconds=30)
_RETRY_FOR = timedelta(hours=3)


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
        is_hopeless = error.permanent or now - (delivery.sent_at_utc or now) > _RETRY_FOR
        wait = None if is_hopeless else _RETRY_AFTER
    unchanged.update(follow_up_at_utc=timezone.now() + wait if wait else None)


def _follow(sender: Sender, delivery: Delivery) -> timedelta | None:
    """Returns how soon to look again."""
    bundle = bundle_deliveries(delivery.bundle_id)
    asking = [one for one in bundle if can_be_answered(one) and one.item.answer != Answer.SEEN]
    # Asked even of a message that has been repeated, since the tap may have come just before the repeat.
    acknowledged = sender.is_acknowledged(delivery.receipt) if asking and sender.poll_every else None
    if acknowledged:
        with user_scope(current_user(), actor=sender.name):  # Silencing an alarm does not say that the thing is done.
            deliveries_acknowledge(asking, now=timezone.now(), only_seen=True)
    elif all(map(_was_repeated, asking)):
        sender.withdraw(delivery.receipt)
    else:
        return None if acknowledged is None else sender.poll_every
    Delivery.objects.filter(bundle_id=delivery.bundle_id).update(receipt="", follow_up_at_utc=None)
    return None


def _was_repeated(delivery: Delivery) -> bool:
    later = delivery.item.deliveries.filter(round=delivery.round, channel=delivery.channel, step__gt=delivery.step)
    return later.filter(state=Delivery.State.SENT).exists()
