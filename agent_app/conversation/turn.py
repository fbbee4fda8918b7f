"""Takes the user's waiting messages through one turn."""

import logging
from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.action import Action
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.loop import converse, message_store
from agent_app.conversation.plain import answer_without_model
from agent_app.llm.base import LLMError, Message
from agent_app.models import InboxEntry, Receipt, Turn
from amaya_site.accounts.scope import user_transaction
from amaya_site.jobs.wakeups import wake
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import from_markdown
from schedule_app.reminders.selectors import message_deliveries

logger = logging.getLogger(__name__)

TURN_FINISHED = "turn_finished"  # A job that follows the conversation lists this in its `woken_by`.


def take_turn(entries: Sequence[InboxEntry]) -> None:
    """Answers `entries` together. If they already have a turn, which a crash cut short, it goes on."""
    turn = entries[0].turn or _begin(entries)
    try:
        answer = converse(turn)
    except LLMError as error:
        logger.info("Turn %s goes on without a model: %s", turn.pk, error)
        _finish_without_model(turn, entries)
    else:
        _finish(
            turn, answer if answer.content.strip() else Message("assistant", _("Sorry, I have no answer just now."))
        )
    outbox.send_posted()
    wake(TURN_FINISHED)


@user_transaction
def _begin(entries: Sequence[InboxEntry]) -> Turn:
    turn = Turn.objects.create(started_at_utc=timezone.now())
    message_store(turn, Message("user", "\n".join(_as_said(Incoming.from_json(entry.content)) for entry in entries)))
    InboxEntry.objects.filter(pk__in=[entry.pk for entry in entries]).update(turn=turn)
    return turn


def _as_said(incoming: Incoming) -> str:
    if not incoming.quoted:
        return incoming.text
    reminders = message_deliveries(incoming.reply_to_id) if incoming.reply_to_id else []
    ids = "".join(f", schedule_item_id={delivery.item_id}" for delivery in reminders)
    return f"(Replying to “{incoming.quoted[:500]}”{ids})\n{incoming.text}"


@user_transaction
def _finish_without_model(turn: Turn, entries: Sequence[InboxEntry]) -> None:
    if Receipt.objects.filter(sheet=turn.pk).exists():  # Reading the words again would do the same thing twice.
        replies = [_("The model stopped answering part way. What the receipt shows is done, and nothing else.")]
    else:
        action = Action(timezone.now(), sheet=turn.pk)
        replies = [answer_without_model(action, Incoming.from_json(entry.content)) for entry in entries]
    _finish(turn, Message("assistant", "\n\n".join(filter(None, dict.fromkeys(replies)))))


@user_transaction
def _finish(turn: Turn, answer: Message) -> None:
    now = timezone.now()
    message_store(turn, answer if answer.content else Message("assistant", "(Done; the receipt was shown.)"))
    if answer.content:
        outbox.post(Outgoing(from_markdown(answer.content)))
    turn.store(finished_at_utc=now)
    turn.inbox_entries.update(handled_at_utc=now)
