"""A model may answer a plain request for a reminder with a question. One tap then sets it without the model."""

from collections.abc import Sequence
from datetime import datetime

from django.utils.translation import gettext as _

from agent_app.conversation.guards.claim_check import is_unmet_request
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.creating import read_request
from agent_app.conversation.offline.requests import answer_without_model
from agent_app.conversation.turn_store import receipts_text
from agent_app.memory.notices import notice_record
from agent_app.models import InboxEntry, Receipt
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.text import shorten, when_text, with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing

BUTTON = "overlooked"


def overlooked_offer(entries: Sequence[InboxEntry], *, now: datetime) -> None:
    for entry in entries:
        incoming = Incoming.from_json(entry.content)
        reading = read_request(incoming.text, incoming.sent_at)
        if reading.intent == "reminder" and reading.at and is_unmet_request(incoming.text, now=now):
            text = _("No reminder is set for “%(words)s”.") % {"words": shorten(incoming.text, 200)}
            label = with_near_days(_("⏰ Set it for %(when)s") % {"when": when_text(reading.at)})
            button = Button(label, f"{BUTTON}:{entry.pk}")
            outbox.post(Outgoing.plain(text, [[button]]))


@user_transaction
def overlooked_set(entry_id: str, *, now: datetime) -> None:
    if not (entry := InboxEntry.objects.filter(pk=entry_id).first() if entry_id.isdecimal() else None):
        raise NotFound(_("That button no longer works."))
    action = Action(now, sheet=f"{BUTTON}:{entry.pk}")
    if Receipt.objects.filter(sheet=action.sheet).exists():
        raise Conflict(_("You have already answered that."))
    if refusal := answer_without_model(action, Incoming.from_json(entry.content)):
        raise InvalidInput(refusal)
    notice_record(receipts_text(action.sheet), now=now)
