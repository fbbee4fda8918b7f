"""Stores what a user sends, once, before anything is done about it."""

import logging
import math
import re
from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agent_app.conversation import quick_replies
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.intake import language_follow
from agent_app.conversation.offline.earlier_messages import backdated
from agent_app.conversation.offline.finishing import (
    dose_meant_instead,
    is_finished_by_done,
    is_one_of_several,
    says_all,
    says_done,
)
from agent_app.conversation.user_input import earlier_version, reminders_replied_to
from agent_app.models import InboxEntry
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.prepared import prepared
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.models import Delivery
from schedule_app.reminders.answers import deliveries_acknowledge
from schedule_app.reminders.ladder import reminders_retry_failed
from schedule_app.reminders.messages import can_be_answered, is_for_the_day
from schedule_app.reminders.selectors import bundle_deliveries, last_shown_delivery

logger = logging.getLogger(__name__)

Lane = InboxEntry.Lane
_BARE_YES = re.compile(r"(ok(ay)?|k|got it|noted|收到了?|好的?|知道了|嗯+|👍|👌)[\s.!。！~～]*", re.IGNORECASE)


@user_transaction
def inbox_accept(incoming: Incoming, *, now: datetime) -> Lane | None:
    """Returns the lane that now has work, or None if there is nothing to do, as when it was delivered before."""
    if _ids_of_copies(incoming.external_id):
        return None
    if incoming.is_edit and _changes_nothing(incoming):
        return None
    incoming = _supersede(backdated(incoming), now) if incoming.is_edit else incoming
    reminders_retry_failed(now=now)
    outbox.retry_now(now)
    # At once rather than in its turn: a hung model must not let an answered reminder escalate.
    answered = _reminders_answered_by(incoming)
    is_bare = not incoming.upload and _is_bare_answer(incoming.text)
    if is_bare and (press := _done_as_press(incoming, answered, now)):
        incoming = replace(incoming, press=press, message_id=None)  # As if they had tapped it.
    else:
        deliveries_acknowledge(answered, now=now, only_seen=not is_bare)
    is_only_acknowledgment = bool(answered and is_bare and not incoming.press)
    refused = not answered and _refuse_flood(incoming)
    if is_only_acknowledgment and not any(delivery.message_id for delivery in answered):
        outbox.post(Outgoing.plain(_("✅ Acknowledged")))  # There is no message to redraw.
    lane = _lane(incoming)
    InboxEntry.objects.create(
        external_id=incoming.external_id,
        channel=incoming.channel,
        lane=lane,
        content=incoming.to_json(),
        message_id=None if incoming.press else incoming.message_id,
        sent_at_utc=incoming.sent_at,
        received_at_utc=now,
        handled_at_utc=now if is_only_acknowledgment or refused else None,
    )
    logger.info("Received %s from user %s", incoming.external_id, current_user().pk)
    if incoming.text and not incoming.command:
        language_follow(incoming.text, now=now)
    return None if is_only_acknowledgment or refused else lane


def inbox_waiting(channel: str, lane: Lane) -> QuerySet[InboxEntry]:
    return InboxEntry.objects.filter(handled_at_utc=None, channel=channel, lane=lane).order_by("pk")


@prepared
def _ids_of_copies(external_id: str) -> QuerySet[InboxEntry, int]:
    return InboxEntry.objects.filter(external_id=external_id).values_list("pk", flat=True)


@prepared
def _ids_in_minute_before(at: datetime) -> QuerySet[InboxEntry, int]:
    return InboxEntry.objects.filter(sent_at_utc__range=(at - timedelta(minutes=1), at)).values_list("pk", flat=True)


def _lane(incoming: Incoming) -> Lane:
    # A quick reply stands for typed words, so it keeps its place among them.
    is_answer = incoming.press.startswith(f"{quick_replies.BUTTON}:")
    return Lane.QUICK if (incoming.press or incoming.command) and not is_answer else Lane.TURN


def _changes_nothing(edit: Incoming) -> bool:
    """Telegram also reports an edit when only a link preview or a reaction has changed."""
    before = earlier_version(edit.message_id)
    return bool(before and (before.content["text"], before.content["passed_on"]) == (edit.text, edit.passed_on))


def _supersede(edit: Incoming, now: datetime) -> Incoming:
    """A message that is edited before its turn has begun is simply replaced."""
    unread = inbox_waiting(edit.channel, Lane.TURN).filter(message_id=edit.message_id, turn=None)
    was_edit = unread.filter(content__is_edit=True).exists()
    return replace(edit, is_edit=was_edit) if unread.update(handled_at_utc=now) else edit


def _is_bare_answer(text: str) -> bool:
    return bool(_BARE_YES.fullmatch(text.strip())) or says_done(text)


def _done_as_press(incoming: Incoming, answered: list[Delivery], now: datetime) -> str:
    if not (answered and says_done(incoming.text)):
        return ""
    items, is_reply = [delivery.item for delivery in answered], bool(incoming.reply_to_id)
    may_mean_a_dose = not is_reply and (len(items) == 1 or all(map(is_for_the_day, items)))
    if may_mean_a_dose and (dose := dose_meant_instead(incoming.text, items[0], now)):
        items = [dose]
    is_pointed_at = is_reply and len(items) == 1
    if not is_pointed_at and (one := next((item for item in items if is_one_of_several(item, now)), None)):
        name = "done_all" if says_all(incoming.text) and not is_reply else "done_which"
        return f"{name}:{one.pk}:{math.ceil(now.timestamp())}"
    return f"done:{items[0].pk}" if len(items) == 1 and is_finished_by_done(items[0], now) else ""


def _reminders_answered_by(incoming: Incoming) -> list[Delivery]:
    if incoming.press or incoming.command:
        return []
    if incoming.reply_to_id:
        return list(filter(can_be_answered, reminders_replied_to(incoming)))
    # Telegram dates a message to the second. One written before a reminder cannot be answering it.
    written_by = incoming.sent_at + timedelta(seconds=2)
    if not _is_bare_answer(incoming.text) or not (latest := last_shown_delivery(before=written_by)):
        return []
    spoke_at = outbox.last_sent_at()
    if spoke_at and spoke_at > (latest.sent_at_utc or latest.created_at_utc):
        return []
    return list(filter(can_be_answered, bundle_deliveries(latest.bundle_id)))


def _refuse_flood(incoming: Incoming) -> bool:
    """Buttons are never refused: an unanswered reminder would go on escalating."""
    limit = settings.MAX_MESSAGES_PER_MINUTE
    if incoming.press or len(_ids_in_minute_before(incoming.sent_at)) < limit:
        return False
    text = _(
        "That is more than %(limit)s messages in a minute. I did nothing with the latest; send them again shortly."
    )
    outbox.post(Outgoing.plain(text % {"limit": limit}), key=f"flood:{incoming.sent_at:%Y%m%d%H%M}")
    return True
