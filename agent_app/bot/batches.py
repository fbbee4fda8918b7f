"""Decides which waiting messages share a turn."""

import time
from datetime import timedelta
from itertools import pairwise

from django.conf import settings
from django.utils import timezone

from agent_app.bot.inbox import Lane, inbox_waiting
from agent_app.models import InboxEntry
from schedule_app.models import Channel

ALBUM_PAUSE_SECONDS = 0.6  # An album comes as separate messages, with nothing to mark the last.
MOST_MERGED = 10  # The size of the largest album. It also bounds the wait for someone who never pauses.
_SAME_BREATH = timedelta(seconds=30)  # What piled up during downtime is not one thought.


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
    waiting = list(inbox_waiting(channel, Lane.TURN)[:MOST_MERGED])
    if waiting and waiting[0].turn_id:
        return [entry for entry in waiting if entry.turn_id == waiting[0].turn_id]
    count = next((n for n, pair in enumerate(pairwise(waiting), 1) if not _belong_together(*pair)), len(waiting))
    return waiting[:count]


def _belong_together(first: InboxEntry, second: InboxEntry) -> bool:
    if _album(first) and _album(first) == _album(second):
        return True
    return bool(_buffer_seconds(first) and _buffer_seconds(second)) and (
        second.sent_at_utc - first.sent_at_utc < _SAME_BREATH
    )


def _pause_left(batch: list[InboxEntry]) -> float:
    if not 0 < len(batch) < MOST_MERGED or batch[0].turn_id:
        return 0
    newest = batch[-1]
    pause = max(_buffer_seconds(newest), ALBUM_PAUSE_SECONDS if _album(newest) else 0)
    return min(pause, max(0, pause - (timezone.now() - newest.received_at_utc).total_seconds()))


def _buffer_seconds(entry: InboxEntry) -> float:
    """A terminal takes a line at a time, and a tap, which is no message, is complete as it is."""
    is_message = entry.channel == Channel.TELEGRAM and entry.message_id
    return settings.RAPID_MESSAGE_BUFFER_SECONDS if is_message else 0


def _album(entry: InboxEntry) -> str:
    return entry.content.get("album_id", "")
