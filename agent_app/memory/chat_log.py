"""Loads conversations that were held elsewhere, so that they can be searched."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone
from ulid import ULID

from agent_app.memory.search.index import BATCH_SIZE, index_catch_up
from agent_app.models import ConversationMessage, Turn
from amaya_site.accounts.batches import chunked, let_other_writers_in
from amaya_site.accounts.scope import user_transaction
from amaya_site.text import one_line, storable

_ASSISTANT_NAMES = ("amaya", "assistant")


@dataclass(frozen=True)
class ChatEntry:
    at: datetime  # In the user's zone, if it has none.
    speaker: str
    text: str


def chat_log_import(entries: Iterable[ChatEntry], *, turn_ids: list[str] | None = None) -> int:
    """Returns how many entries were new, and adds their turns' ids to `turn_ids`. They never enter the prompt.

    Call it outside any transaction: it commits in batches, so that reminders go out during a long import.
    """
    added = 0
    for batch in chunked(_as_messages(entries), BATCH_SIZE):
        if added:
            let_other_writers_in()
        new = _store_new(batch)
        added += len(new)
        if turn_ids is not None:
            turn_ids += [message.turn_id for message in new]
        index_catch_up()
    return added


def chat_log_count_new(entries: Iterable[ChatEntry]) -> int:
    """What `chat_log_import` would return. It writes nothing."""
    return sum(len(_new(batch)) for batch in chunked(_as_messages(entries), BATCH_SIZE))


def _as_messages(entries: Iterable[ChatEntry]) -> Iterator[ConversationMessage]:
    """Each gets a turn whose id comes from its content, which is what makes importing it again harmless."""
    seen: Counter[bytes] = Counter()
    for entry in entries:
        at = entry.at if timezone.is_aware(entry.at) else timezone.make_aware(entry.at)
        speaker, text = one_line(entry.speaker)[:128], storable(entry.text).strip()
        if not text:
            continue
        content = hashlib.sha256(f"{at.timestamp()}\n{speaker}\n{text}".encode()).digest()
        seen[content] += 1  # Someone may well say "ok" twice in the same minute.
        tail = hashlib.sha256(b"%b%d" % (content, seen[content])).digest()[:10]
        turn_id = ULID.from_bytes(max(int(at.timestamp() * 1000), 0).to_bytes(6) + tail)
        role = "assistant" if speaker.lower() in _ASSISTANT_NAMES else "user"
        yield ConversationMessage(turn_id=str(turn_id), role=role, speaker=speaker, content=text, at_utc=at)


def _new(messages: list[ConversationMessage]) -> list[ConversationMessage]:
    known = {*Turn.objects.filter(pk__in=[message.turn_id for message in messages]).values_list("pk", flat=True)}
    return [message for message in messages if message.turn_id not in known]


@user_transaction
def _store_new(messages: list[ConversationMessage]) -> list[ConversationMessage]:
    new = _new(messages)
    Turn.objects.bulk_create(
        Turn(pk=m.turn_id, started_at_utc=m.at_utc, finished_at_utc=m.at_utc, in_prompt=False) for m in new
    )
    return ConversationMessage.objects.bulk_create(new)
