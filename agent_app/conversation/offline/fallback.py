"""Ends a turn that the model could not, by giving the user's own words to the no-model path."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.beside_model import SERVED_ALONE
from agent_app.conversation.offline.requests import answer_without_model
from agent_app.conversation.turn_store import has_receipts
from agent_app.llm import gateway
from agent_app.llm.base import ContextOverflowError, LLMError, TokenLimitError
from agent_app.models import Turn
from agent_app.toolkit.action import Action
from amaya_site.events.services import event_record
from tasks_app.phrases import read_time


def fall_back(turn: Turn, messages: Sequence[Incoming], error: LLMError) -> str:
    """Returns the reply, which is empty when receipts say it all. Call it in the transaction that ends the turn."""
    if has_receipts(turn) or turn.held_calls.exists():  # Reading the words again would do the same thing twice.
        replies = [_("The model stopped answering part way. What the receipt shows is done, and nothing else.")]
    else:
        action = Action(timezone.now(), sheet=turn.pk)
        if gateway.model_is_configured():
            event_record(SERVED_ALONE, at=action.now, subject_id=turn.pk)
        replies = [_answer(action, incoming) for incoming in _join_fragments(messages)]
    if any(replies):
        replies.insert(0, _cause(error))
    return "\n\n".join(filter(None, dict.fromkeys(replies)))


def _join_fragments(messages: Sequence[Incoming]) -> Sequence[Incoming]:
    """One request may come in pieces: "remind me", "in ten minutes", "to check the oven"."""
    if len(messages) == 1 or any(m.is_edit or not m.text or _is_request(m) for m in messages):
        return messages
    joined = replace(messages[0], text=" ".join(incoming.text for incoming in messages))
    return [joined] if _is_request(joined) else messages


def _is_request(incoming: Incoming) -> bool:
    reading = read_time(incoming.text, now=timezone.localtime(incoming.sent_at))
    return bool(reading.intent and reading.at and reading.rest)


def _answer(action: Action, incoming: Incoming) -> str:
    if not incoming.text:
        return _("Without my language model I cannot read files or forwarded messages, so I did nothing with that.")
    return answer_without_model(action, incoming)


def _cause(error: LLMError) -> str:
    if isinstance(error, TokenLimitError):
        return _("Today's allowance for the language model is used up. It comes back at midnight; see /usage.")
    if isinstance(error, ContextOverflowError):
        return _("That is too long for my language model. Please send it in smaller parts.")
    return ""
