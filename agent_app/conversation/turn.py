"""Takes the user's waiting messages through one turn."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.conversation import user_input
from agent_app.conversation.cancellation import Stopped, require, typing_shown
from agent_app.conversation.guards.approvals import card_text
from agent_app.conversation.guards.confirm_claims import tap_instead
from agent_app.conversation.guards.trial_writes import Overruled
from agent_app.conversation.guards.unmet_requests import overlooked_offer
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.intake import take_in
from agent_app.conversation.loop import converse
from agent_app.conversation.offline.beside_model import StandIn
from agent_app.conversation.offline.fallback import fall_back
from agent_app.conversation.quick_replies import reply_post
from agent_app.conversation.turn_store import entries_assign, has_receipts, receipts_text, turn_finish, unstopped
from agent_app.llm.base import LLMError, Message
from agent_app.models import ConversationMessage, InboxEntry, Turn
from agent_app.toolkit.groups import groups_keep, groups_load
from amaya_site.accounts.scope import user_database, user_transaction, without_waiting_for_disk
from amaya_site.text import with_near_days

logger = logging.getLogger(__name__)

_VISIBLE = re.compile(r"[^\s`\u200b-\u200f\u2060\ufeff]")  # An empty code block or a zero-width space shows nothing.


def take_turn(entries: Sequence[InboxEntry]) -> None:
    """Answers `entries` together. If they already have a turn, which a crash cut short, it goes on."""
    with suppress(Stopped), typing_shown():
        if turn := entries[0].turn:
            _answer(turn, entries)
        elif entries := [entry for entry in entries if take_in(entry)]:
            with without_waiting_for_disk(user_database()):  # If it is lost, the inbox begins the turn again.
                turn = _begin(entries)
            _answer(turn, entries)


@user_transaction
def _begin(entries: Sequence[InboxEntry]) -> Turn:
    now, messages = timezone.now(), [Incoming.from_json(entry.content) for entry in entries]
    media = list(dict.fromkeys(upload.saved_as for upload in user_input.uploads_in_view(messages)))
    turn = Turn.objects.create(started_at_utc=now, smart=user_input.needs_smart_model(messages), media=media)
    entries_assign(entries, turn)
    said = user_input.user_input(messages, now)
    ConversationMessage.objects.create(turn=turn, role=ConversationMessage.Role.USER, content=said, at_utc=now)
    groups_keep(now=now)
    groups_load(user_input.groups_needed(messages), now=now)
    return turn


def _answer(turn: Turn, entries: Sequence[InboxEntry]) -> None:
    messages = [Incoming.from_json(entry.content) for entry in entries]
    own_words = "\n".join(incoming.text for incoming in messages)
    is_words_alone = not any(incoming.shows_something for incoming in messages)
    if is_words_alone and (hint := tap_instead(own_words, now=turn.started_at_utc)):
        _finish_with_hint(turn, hint)
        return
    stand_in = StandIn(turn, messages)
    if stand_in.goes_first() and _finish_alone(turn, stand_in):
        return
    try:
        answer = converse(turn, own_words=own_words, stand_in=stand_in)
    except LLMError as error:
        logger.info("Turn %s goes on without a model: %s", turn.pk, error)
        if not (isinstance(error, Overruled) and _finish_alone(turn, stand_in)):
            _finish_without_model(turn, messages, error)
    else:
        _finish_with_model(turn, entries, answer, shown=stand_in.shown)


@user_transaction
def _finish_with_hint(turn: Turn, hint: str) -> None:
    _finish(turn, Message("assistant", hint))


@user_transaction
def _finish_alone(turn: Turn, stand_in: StandIn) -> bool:
    is_served = stand_in.serve(must_write=False)
    if is_served:
        _finish(turn, Message("assistant"), shown=stand_in.shown)
    return is_served


@user_transaction
def _finish_with_model(turn: Turn, entries: Sequence[InboxEntry], answer: Message, *, shown: str) -> None:
    shown = shown or card_text(turn)
    has_acted = has_receipts(turn) or bool(shown)
    if not (_VISIBLE.search(answer.content) or has_acted):
        answer = Message("assistant", _("Sorry, I have no answer just now."))
    _finish(turn, answer, shown=shown)
    if not has_acted:
        overlooked_offer(entries, now=timezone.now())


@user_transaction
def _finish_without_model(turn: Turn, messages: Sequence[Incoming], error: LLMError) -> None:
    require(unstopped(turn))
    _finish(turn, Message("assistant", fall_back(turn, messages, error)), is_by_model=False)


def _finish(turn: Turn, answer: Message, *, shown: str = "", is_by_model: bool = True) -> None:
    """With no words, the history holds what the user was shown instead."""
    has_words = bool(_VISIBLE.search(answer.content))
    stored = answer if has_words else Message("assistant", shown or receipts_text(turn.pk))
    turn_finish(turn, stored, now=timezone.now())
    if has_words:
        reply_post(turn, answer.content if is_by_model else with_near_days(answer.content))
