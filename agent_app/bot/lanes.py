"""Works through the current user's inbox, and decides which waiting messages share a turn."""

import logging
import time
from datetime import timedelta
from itertools import pairwise

from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.bot.inbox import Lane, inbox_waiting
from agent_app.bot.quick_lane import handle_quick
from agent_app.conversation.turn import take_turn
from agent_app.conversation.turn_store import entries_abandon
from agent_app.models import InboxEntry
from agent_app.models.conversation import TURN_FINISHED
from amaya_site.accounts.scope import current_user, user_atomic, user_scope
from amaya_site.accounts.selectors import user_refresh
from amaya_site.files import file_lock, lease_path
from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import prepared
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.models import Channel

logger = logging.getLogger(__name__)
ALBUM_PAUSE_SECONDS = 0.6  # An album comes as separate messages, with nothing to mark the last.
MOST_MERGED = 10  # The size of the largest album. It also bounds the wait for someone who never pauses.
_MAX_GAP = timedelta(seconds=30)  # Messages that piled up during downtime are separate requests.


def drain(channel: str, lane: Lane, *, sweep_follows: bool = False) -> None:
    """Handles what waits in one lane, in order. After a `DatabaseError`, the rest still waits.

    Scheduling the jobs that follow a turn costs a quarter of the turn, so it is left to the sweep where one runs.
    """
    user = current_user()
    # The lock is shared by channels, so a user's turns never overlap even with a terminal open beside Telegram.
    with file_lock(lease_path(lane, user.pk)):
        while entries := (next_batch(channel) if lane == Lane.TURN else _oldest_waiting(channel, lane, 1)):
            user_refresh(user)
            with user_scope(user, actor="bot"), outbox.replying_on(channel):
                if lane == Lane.QUICK or entries[0].content["press"]:
                    handle_quick(entries[0])
                else:
                    _take_turn_safely(entries)
        if lane == Lane.TURN and not sweep_follows:
            wake(TURN_FINISHED)


def _take_turn_safely(entries: list[InboxEntry]) -> None:
    try:
        take_turn(entries)
    except DatabaseError:
        raise
    except Exception:
        logger.exception("The turn for %s failed", entries[0].external_id)
        failed = InboxEntry.objects.filter(pk__in=[entry.pk for entry in entries])
        with user_atomic():
            if entries_abandon(failed, reason="A fault in Amaya ended this turn.", now=timezone.now()):
                outbox.post(Outgoing.plain(_("Something went wrong on my side. Only what has a receipt was done.")))


def next_batch(channel: str) -> list[InboxEntry]:
    """Waits until the user has paused. Empty when nothing waits, as after /stop."""
    batch = _batch(channel)
    while pause := _pause_left(batch):
        time.sleep(pause)
        earlier, batch = batch, _batch(channel)
        if batch == earlier:
            break
    return batch


def _batch(channel: str) -> list[InboxEntry]:
    waiting = _oldest_waiting(channel, Lane.TURN, MOST_MERGED)
    if waiting and waiting[0].turn_id:
        return [entry for entry in waiting if entry.turn_id == waiting[0].turn_id]
    count = next((n for n, pair in enumerate(pairwise(waiting), 1) if not _belong_together(*pair)), len(waiting))
    return waiting[:count]


@prepared
def _oldest_waiting(channel: str, lane: Lane, most: int) -> QuerySet[InboxEntry]:
    return inbox_waiting(channel, lane)[:most]


def _belong_together(first: InboxEntry, second: InboxEntry) -> bool:
    album = first.content.get("album_id")
    if album and album == second.content.get("album_id"):
        return True
    are_buffered = bool(_buffer_seconds(first) and _buffer_seconds(second))
    return are_buffered and second.sent_at_utc - first.sent_at_utc < _MAX_GAP


def _pause_left(batch: list[InboxEntry]) -> float:
    if not 0 < len(batch) < MOST_MERGED or batch[0].turn_id:
        return 0
    newest = batch[-1]
    pause = max(_buffer_seconds(newest), ALBUM_PAUSE_SECONDS if newest.content.get("album_id") else 0)
    return min(pause, max(0, pause - (timezone.now() - newest.received_at_utc).total_seconds()))


def _buffer_seconds(entry: InboxEntry) -> float:
    """A terminal takes a line at a time, and a tap, which is no message, is complete as it is."""
    is_message = entry.channel == Channel.TELEGRAM and entry.message_id
    return settings.RAPID_MESSAGE_BUFFER_SECONDS if is_message else 0
