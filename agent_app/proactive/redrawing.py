"""Keeps a message that raised misses true, as they are answered there or elsewhere and as answers are undone."""

from datetime import datetime

from django.db.models import QuerySet

from agent_app.models import InboxEntry
from agent_app.proactive.backoff import SENT
from agent_app.proactive.misses import BUTTON, Misses, draw
from amaya_site.accounts.scope import user_transaction
from amaya_site.events.models import Event
from amaya_site.events.services import bookmark_get, bookmark_set
from amaya_site.text import with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.history import MISS_IS_NEWS_FOR
from schedule_app.models import Channel, OutboxMessage

_FIRST_LINE = 2  # Of the misses: after the opening and a blank line.
_KEY = "proactive:"
_REDRAWN = "proactive_redrawn"


def outbox_key(sent: Event) -> str:
    return f"{_KEY}{sent.pk}"


def next_due(now: datetime) -> datetime | None:
    """At once, if the user has done anything since the recent messages were last drawn."""
    if (latest := _recent(now).last()) is None:
        return None
    since = max(latest.at_utc, bookmark_get(_REDRAWN) or latest.at_utc)
    return now if InboxEntry.objects.filter(handled_at_utc__gt=since, handled_at_utc__lte=now).exists() else None


@user_transaction
def redraw_recent(now: datetime) -> None:
    bookmark_set(_REDRAWN, at=now)
    for sent in _recent(now):
        _redraw(sent, now)


def redraw_message(message_id: int, now: datetime) -> None:
    stored = OutboxMessage.objects.filter(message_id=message_id, key__startswith=_KEY).first()
    if stored and (sent := Event.objects.filter(pk=stored.key.removeprefix(_KEY)).first()):
        _redraw(sent, now)


def _recent(now: datetime) -> QuerySet[Event]:
    return Event.objects.filter(event_type=SENT, at_utc__gt=now - MISS_IS_NEWS_FOR, payload__has_key="misses")


def _redraw(sent: Event, now: datetime) -> None:
    stored = OutboxMessage.objects.filter(key=outbox_key(sent), channel=Channel.TELEGRAM).first()
    if stored is None or outbox.reply_channel() != Channel.TELEGRAM:
        return
    message = Outgoing.from_json(stored.content)
    new_lines, rows = draw([Misses(*one) for one in sent.payload["misses"]], now)
    lines = message.html.split("\n")
    # Like the rest of the message, they name days as of the time that it bears in the chat.
    new_lines = [with_near_days(line, keeps_dates=True, now=sent.at_utc) for line in new_lines]
    lines[_FIRST_LINE : _FIRST_LINE + len(new_lines)] = new_lines
    # A message that was long enough to be split has its buttons on a later part.
    others = [row for row in message.buttons if not row[0].data.startswith(f"{BUTTON}:")]
    outbox.post(Outgoing("\n".join(lines), rows + others if others else []), key=stored.key)
