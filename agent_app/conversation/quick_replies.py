"""One-tap answers. The model ends a question with `[[Yes]] [[No]]`, which costs no tool call and no second request."""

import re
from datetime import datetime

from django.utils.translation import gettext as _

from agent_app.actions.receipts import sheet_head
from agent_app.conversation.incoming import Incoming
from agent_app.models import ConversationMessage, InboxEntry, Turn
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, NotFound
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, from_markdown, units

BUTTON = "choice"
MOST_CHOICES = 6
_ONE_ROW_UNITS = 16
_CARDS = ("held", "plan")  # A turn's messages that wait for a tap, by their keys. The reply joins them.
_ENDS_BY_ASKING = re.compile(r"[?？]\W*$")
_CHOICE = re.compile(r"\[\[([^\[\]\n]{1,60})\]\]")


def split_choices(text: str) -> tuple[str, list[str]]:
    """The message, and the answers that it ends by offering."""
    choices: list[str] = []
    end = len(text)
    for match in reversed(list(_CHOICE.finditer(text))):
        if text[match.end() : end].strip(" \n|/,，、") or not match[1].strip():
            break
        end = match.start()
        choices.insert(0, match[1].strip())
    return text[:end].rstrip(), choices[:MOST_CHOICES]


def is_question(text: str) -> bool:
    words, choices = split_choices(text)
    return bool(choices or _ENDS_BY_ASKING.search(words[-100:]))


def reply_post(turn: Turn, text: str) -> None:
    words, choices = split_choices(text)
    buttons = [Button(choice, f"{BUTTON}:{turn.pk}:{number}") for number, choice in enumerate(choices)]
    rows = [buttons] if buttons and units("".join(choices)) <= _ONE_ROW_UNITS else [[button] for button in buttons]
    reply = Outgoing(from_markdown(words), rows)
    if sheet_head(turn.pk, reply):
        return
    if choices or not any(outbox.prefix(f"{card}:{turn.pk}:", reply.html) for card in _CARDS):
        outbox.post(reply, key=_key(turn.pk) if choices else "")


@user_transaction
def choice_make(turn_id: str, number: str, *, channel: str, now: datetime) -> None:
    """Puts the answer in the inbox as if it had been typed."""
    asked = ConversationMessage.objects.filter(turn_id=turn_id).last()
    question, choices = split_choices(asked.content if asked else "")
    if not (choice := {str(position): label for position, label in enumerate(choices)}.get(number)):
        raise NotFound(_("That button no longer works."))
    if InboxEntry.objects.filter(external_id=_key(turn_id)).exists():
        raise Conflict(_("You have already answered that."))
    is_latest = Turn.objects.filter(in_prompt=True).order_by("started_at_utc", "pk").last() == Turn(pk=turn_id)
    answer = Incoming(_key(turn_id), channel, now, text=choice, quoted="" if is_latest else question)
    InboxEntry.objects.create(
        external_id=answer.external_id,
        channel=channel,
        lane=InboxEntry.Lane.TURN,
        content=answer.to_json(),
        sent_at_utc=now,
        received_at_utc=now,
    )
    answered = Outgoing(f"{from_markdown(question)}\n\n➡️ {bold(choice)}")
    if not sheet_head(turn_id, answered):
        outbox.post(answered, key=_key(turn_id))


def _key(turn_id: str) -> str:
    return f"{BUTTON}:{turn_id}"
