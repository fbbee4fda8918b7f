"""What the user sent before a message, and what came of it."""

from dataclasses import replace
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from agent_app.actions.receipts import receipts_undoable
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.user_input import earlier_version
from agent_app.models import ConversationMessage, InboxEntry, Receipt
from amaya_site.prepared import first, prepared
from amaya_site.times import DAY, When, instant, local_day
from tasks_app.phrases import read_time

_A_MOMENT = timedelta(minutes=5)
_MOST_LINES_READ = 40


def has_just_written(incoming: Incoming) -> bool:
    """Whether the message before this one wrote something, a moment ago."""
    before = entry_before(incoming)
    since = max(incoming.sent_at - _A_MOMENT, before.received_at_utc) if before else None
    return bool(since and receipts_undoable().filter(created_at_utc__gte=since).exists())


def earlier_entries(incoming: Incoming) -> QuerySet[InboxEntry]:
    """The latest first."""
    return _entries_before(incoming.external_id)


def entry_before(incoming: Incoming) -> InboxEntry | None:
    return first(_entry_before(incoming.external_id))


@prepared
def _entry_before(external_id: str) -> QuerySet[InboxEntry]:
    return _entries_before(external_id)[:1]


def _entries_before(external_id: str) -> QuerySet[InboxEntry]:
    own = InboxEntry.objects.filter(external_id=external_id).values("pk")[:1]
    return InboxEntry.objects.filter(pk__lt=own).order_by("-pk")


def reply_given_to(entry: InboxEntry) -> str:
    replies = ConversationMessage.objects.filter(turn=entry.turn_id, role=ConversationMessage.Role.ASSISTANT)
    return reply.content if entry.turn_id and (reply := replies.last()) else ""


def backdated(edit: Incoming) -> Incoming:
    """Mending a typo must not make "tomorrow" or "in an hour" count afresh. A time that has passed starts again."""
    if not (before := earlier_version(edit.message_id)):
        return edit
    then, zone = timezone.localtime(before.sent_at_utc), timezone.get_current_timezone()
    old, new = _single_times(before.content["text"], then), _single_times(edit.text, then)
    if any(instant(at if isinstance(at, datetime) else at + DAY) <= edit.sent_at for at in new):
        return edit
    if local_day(edit.sent_at, zone) > then.date():  # Then it is the day that would slip, whatever the hour.
        old, new = {local_day(at, zone) for at in old}, {local_day(at, zone) for at in new}
    return replace(edit, sent_at=before.sent_at_utc) if old & new else edit


def _single_times(text: str, now: datetime) -> set[When]:
    readings = (read_time(line, now=now) for line in text.splitlines()[:_MOST_LINES_READ])
    return {one.at for one in readings if one.at and not one.recurrence_rule}


def receipts_before_edit(edit: Incoming) -> list[Receipt]:
    """The newest first. One that has no Undo is among them, so that editing "undo" cannot undo a second thing."""
    if not (edit.is_edit and edit.message_id):
        return []
    turns = earlier_entries(edit).filter(message_id=edit.message_id, turn__isnull=False).values("turn")
    return list(Receipt.objects.filter(sheet__in=turns, undone_at_utc=None).order_by("-created_at_utc", "-pk"))
