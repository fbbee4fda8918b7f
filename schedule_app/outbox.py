"""Chat messages other than reminders. Each is committed with the change it reports, then sent until it arrives."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from django.db.models import QuerySet
from django.utils import timezone

from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.events.services import bookmark_get, bookmark_set, event_record
from amaya_site.jobs.registry import all_jobs
from amaya_site.jobs.wakeups import wake
from amaya_site.jobs.worker import run_now
from amaya_site.prepared import first, prepared
from schedule_app.channels import markup, pacing
from schedule_app.channels.base import ChannelError, Chat, Outgoing
from schedule_app.channels.mark_sent import record_persistently
from schedule_app.channels.routing import home_channel, telegram_chat
from schedule_app.models import Channel, OutboxMessage

logger = logging.getLogger(__name__)

JOB = "outbox"
GIVE_UP_AFTER = timedelta(days=1)
_LAST_SENT = "outbox_last_sent"
_MOST_PER_FLUSH = 30  # Then the job comes round again, so that it never outlasts its time limit.

_replying_on: ContextVar[Channel | None] = ContextVar("replying_on", default=None)


@contextmanager
def replying_on(channel: str) -> Iterator[None]:
    """Sends what the block posts to `channel`, from this thread as the block ends, which is quicker than a worker."""
    token = _replying_on.set(Channel(channel))
    try:
        yield
    finally:
        _replying_on.reset(token)
        send_posted()


def send_posted() -> None:
    """Sends to Telegram now what is waiting. Call it outside any transaction."""
    run_now(all_jobs()[JOB])


def reply_channel() -> Channel:
    return _replying_on.get() or home_channel()


@user_transaction
def post(message: Outgoing, *, key: str = "", expires_at: datetime | None = None) -> None:
    """Queues `message`, split if it is long. Posting again under the same `key` edits it in place.

    If it is still unsent at `expires_at`, it is dropped rather than sent stale.
    An answer to the user makes no sound, so that a sound always means news.
    """
    if _replying_on.get():
        message = replace(message, silent=True)
    head, *others = _parts(message)
    earlier = next((one for one in _posted_as(key) if one.channel == reply_channel()), None) if key else None
    if earlier is None:
        _queue(content=head.to_json(), key=key, expires_at_utc=expires_at)
    elif earlier.content != head.to_json():
        earlier.store(content=head.to_json(), next_attempt_at_utc=earlier.next_attempt_at_utc or timezone.now())
        _wake_sender()
    for position, part in enumerate(others):
        post(part, key=key and f"{key}+{position}", expires_at=expires_at)


@user_transaction
def edit(message_id: int, message: Outgoing) -> None:
    """Replaces a Telegram message. Whatever does not fit follows as new messages."""
    head, *others = _parts(message)
    _waiting(Channel.TELEGRAM).filter(action=OutboxMessage.Action.EDIT, message_id=message_id).delete()
    _queue(action=OutboxMessage.Action.EDIT, channel=Channel.TELEGRAM, message_id=message_id, content=head.to_json())
    for part in others:
        post(part)


def delete(message_id: int) -> None:
    _queue(action=OutboxMessage.Action.DELETE, channel=Channel.TELEGRAM, message_id=message_id)


def retry_now(now: datetime) -> None:
    """For when Telegram is seen to work again, so that an answer need not wait behind a message that is backing off."""
    for entry in _oldest_waiting(Channel.TELEGRAM):
        if entry.attempts:
            entry.store(next_attempt_at_utc=now)


def prefix(key_start: str, html: str) -> bool:
    """Puts `html` above the latest message whose key starts so. False if there is none with room for it."""
    posted = latest_posted(key_start)
    if not posted or reply_channel() == Channel.TERMINAL:  # What a terminal has printed stays as it is.
        return False
    message = Outgoing.from_json(posted.content)
    joined = replace(message, html=f"{html}\n\n{message.html}")
    has_room = not message.file and len(_parts(joined)) == 1
    if has_room:
        post(joined, key=posted.key)
    return has_room


def latest_posted(key_start: str) -> OutboxMessage | None:
    return first(_posted_between(key_start, f"{key_start}\uffff")[::-1])


@prepared
def _posted_between(first_key: str, last_key: str) -> QuerySet[OutboxMessage]:
    return OutboxMessage.objects.filter(key__range=(first_key, last_key)).order_by("pk")


def is_posted(key: str) -> bool:
    return bool(_posted_as(key))


@prepared
def _posted_as(key: str) -> QuerySet[OutboxMessage]:
    return OutboxMessage.objects.filter(key=key).order_by("pk")


def last_sent_at() -> datetime | None:
    return bookmark_get(_LAST_SENT)


def _parts(message: Outgoing) -> list[Outgoing]:
    if message.file and markup.units(markup.plain_text(message.html)) <= markup.MAX_CAPTION_UNITS:
        return [message]
    parts = [replace(message, html="", buttons=())] if message.file else []
    parts += [Outgoing(text, silent=message.silent) for text in markup.split(message.html) or ["…"]]
    return [*parts[:-1], replace(parts[-1], buttons=message.buttons)]


def _queue(**fields: object) -> None:
    now = timezone.now()
    OutboxMessage.objects.create(**{"channel": reply_channel()} | fields, created_at_utc=now, next_attempt_at_utc=now)
    _wake_sender()


def _wake_sender() -> None:
    if _replying_on.get() is None:
        wake(JOB)


def _waiting(channel: Channel) -> QuerySet[OutboxMessage]:
    return OutboxMessage.objects.filter(channel=channel, next_attempt_at_utc__isnull=False).order_by("pk")


@prepared
def _oldest_waiting(channel: Channel) -> QuerySet[OutboxMessage]:
    return _waiting(channel)[:1]


def next_due(now: datetime) -> datetime | None:
    """Messages keep their order, so the first one decides."""
    for entry in _oldest_waiting(Channel.TELEGRAM):
        due = entry.next_attempt_at_utc or now
        return due if entry.attempts else min(due, now)  # An untried one is due even if the clock has gone back.
    return None


def flush(channel: Channel = Channel.TELEGRAM, chat: Chat | None = None) -> None:
    for _ in range(_MOST_PER_FLUSH):
        entry = first(_oldest_waiting(channel))
        if entry is None or _is_backing_off(entry):
            return
        if entry.expires_at_utc and entry.expires_at_utc < timezone.now():
            entry.delete()
            continue
        if channel == Channel.TELEGRAM and entry.message_id is None:
            pacing.wait_for_reply_turn(current_user().telegram_user_id or 0)
        try:
            message_id = _carry_out(entry, chat or telegram_chat())
        except ChannelError as error:
            _mark_failed(entry, error)
        else:
            record_persistently(partial(_mark_done, entry, message_id))


def _is_backing_off(entry: OutboxMessage) -> bool:
    return bool(entry.attempts and entry.next_attempt_at_utc and entry.next_attempt_at_utc > timezone.now())


def _carry_out(entry: OutboxMessage, chat: Chat) -> int | None:
    if entry.message_id is None:
        return chat.send(Outgoing.from_json(entry.content))
    if entry.action == OutboxMessage.Action.DELETE:
        chat.delete(entry.message_id)
    else:
        chat.edit(entry.message_id, Outgoing.from_json(entry.content))
    return entry.message_id


@user_transaction
def _mark_done(entry: OutboxMessage, message_id: int | None) -> None:
    stored = OutboxMessage.objects.filter(pk=entry.pk)
    if entry.message_id is None:
        bookmark_set(_LAST_SENT, at=timezone.now())
    if not entry.key:
        stored.delete()
    elif current := stored.first():
        changed_meanwhile = current.content != entry.content
        current.store(
            message_id=message_id, attempts=0, next_attempt_at_utc=timezone.now() if changed_meanwhile else None
        )


@user_transaction
def _mark_failed(entry: OutboxMessage, error: ChannelError) -> None:
    now, stored = timezone.now(), OutboxMessage.objects.filter(pk=entry.pk)
    if not error.permanent and (entry.attempts < 10 or now - entry.created_at_utc < GIVE_UP_AFTER):
        logger.warning("Message %s will be tried again: %s", entry.pk, error)
        stored.update(attempts=entry.attempts + 1, next_attempt_at_utc=now + error.back_off(entry.attempts + 1))
    elif entry.key and entry.message_id and error.permanent:
        stored.update(message_id=None)  # The user has deleted the message, so its new content is sent afresh.
    else:
        stored.delete()
        if entry.action == OutboxMessage.Action.SEND:  # An old message that cannot be tidied up is no loss.
            logger.error("Message %s is given up: %s", entry.pk, error)
            event_record("message_failed", at=now, error=str(error))
