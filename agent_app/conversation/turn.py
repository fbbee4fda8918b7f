"""Takes the user's waiting messages through one turn."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.conversation import user_input
from agent_app.conversation.cancellation import Stopped, require, typing_shown
from agent_app.conversation.guards.unmet_requests import overlooked_offer
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.intake import take_in
from agent_app.conversation.loop import converse
from agent_app.conversation.offline.fallback import fall_back
from agent_app.conversation.offline.requests import answer_without_model
from agent_app.conversation.quick_replies import reply_post
from agent_app.conversation.turn_store import has_receipts, receipts_text, turn_finish, unstopped
from agent_app.llm.base import LLMError, Message
from agent_app.models import ConversationMessage, InboxEntry, Receipt, Turn
from agent_app.toolkit.action import Action
from agent_app.toolkit.groups import groups_keep, groups_load
from amaya_site.accounts.scope import user_atomic, user_transaction

logger = logging.getLogger(__name__)

_VISIBLE = re.compile(r"[^\s`\u200b-\u200f\u2060\ufeff]")  # An empty code block or a zero-width space shows nothing.


def take_turn(entries: Sequence[InboxEntry]) -> None:
    """Answers `entries` together. If they already have a turn, which a crash cut short, it goes on."""
    with suppress(Stopped), typing_shown():
        if turn := entries[0].turn:
            _answer(turn, entries)
        elif entries := [entry for entry in entries if take_in(entry)]:
            _answer(_begin(entries), entries)


@user_transaction
def _begin(entries: Sequence[InboxEntry]) -> Turn:
    now, messages = timezone.now(), [Incoming.from_json(entry.content) for entry in entries]
    media = list(dict.fromkeys(upload.saved_as for upload in user_input.uploads_in_view(messages)))
    turn = Turn.objects.create(started_at_utc=now, smart=user_input.needs_smart_model(messages), media=media)
    waiting = InboxEntry.objects.filter(pk__in=[entry.pk for entry in entries], handled_at_utc=None)
    if waiting.update(turn=turn) < len(entries):  # By /stop or an edit. Any that are left make the next batch.
        raise Stopped
    turn.messages.create(role=ConversationMessage.Role.USER, content=user_input.user_input(messages, now), at_utc=now)
    groups_keep(now=now)
    groups_load(user_input.groups_needed(messages), now=now)
    return turn


def _answer(turn: Turn, entries: Sequence[InboxEntry]) -> None:
    messages = [Incoming.from_json(entry.content) for entry in entries]
    try:
        own_words = "\n".join(incoming.text for incoming in messages)
        answer = converse(turn, own_words=own_words, serve_alone=partial(_serve_alone, turn, entries))
    except LLMError as error:
        logger.info("Turn %s goes on without a model: %s", turn.pk, error)
        _finish_without_model(turn, messages, error)
    else:
        _finish_with_model(turn, entries, answer)


class _NothingWritten(Exception):
    """Rolls back whatever else the no-model path did, such as asking a question of its own."""


def _serve_alone(turn: Turn, entries: Sequence[InboxEntry]) -> bool:
    """The receipt is the answer. With a file or a forwarded message in view, the words alone are not the request."""
    messages = [Incoming.from_json(entry.content) for entry in entries]
    if any(one.source or (one.upload and one.upload.kind != "voice") for one in messages):
        return False
    receipts = Receipt.objects.filter(sheet=turn.pk)
    with suppress(_NothingWritten), user_atomic():
        require(unstopped(turn))
        before, action = receipts.count(), Action(timezone.now(), sheet=turn.pk)
        if any(answer_without_model(action, incoming) for incoming in messages) or receipts.count() == before:
            raise _NothingWritten
        return True
    return False


@user_transaction
def _finish_with_model(turn: Turn, entries: Sequence[InboxEntry], answer: Message) -> None:
    has_acted = has_receipts(turn)
    if not (_VISIBLE.search(answer.content) or has_acted):
        answer = Message("assistant", _("Sorry, I have no answer just now."))
    _finish(turn, answer)
    if not has_acted:
        overlooked_offer(entries, now=timezone.now())


@user_transaction
def _finish_without_model(turn: Turn, messages: Sequence[Incoming], error: LLMError) -> None:
    require(unstopped(turn))
    _finish(turn, Message("assistant", fall_back(turn, messages, error)))


def _finish(turn: Turn, answer: Message) -> None:
    has_words = bool(_VISIBLE.search(answer.content))
    turn_finish(turn, answer if has_words else Message("assistant", receipts_text(turn.pk)), now=timezone.now())
    if has_words:
        reply_post(turn, answer.content)
