"""The conversation when no model answers: plain requests still work."""

from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.action import Action
from agent_app.conversation.incoming import Incoming
from agent_app.llm import gateway
from agent_app.reminder_receipts import issue_created
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.times import as_instant
from schedule_app.reminders.services import reminder_create
from tasks_app.phrases import Reading, read_time


def answer_without_model(action: Action, incoming: Incoming) -> str:
    """Returns the reply, which is empty when a receipt says it all."""
    reading = read_time(incoming.text, now=timezone.localtime(incoming.sent_at))
    if reading.intent != "reminder":
        return _what_still_works()
    try:
        remind(action, reading, asked_at=incoming.sent_at)
    except AmayaError as error:
        return str(error)
    return ""


@user_transaction
def remind(action: Action, reading: Reading, *, asked_at: datetime) -> None:
    """Times count from `asked_at`, so a request that waited out downtime is not put off by it."""
    if reading.at is None:
        example = _("I have not set anything. Tell me when, for example “remind me tomorrow at 9 to call the bank”.")
        raise InvalidInput(f"{reading.declined} {example}".strip())
    item = reminder_create(title=reading.rest or _("Reminder"), at=as_instant(reading.at), now=asked_at)
    issue_created(action, item, alternative=reading.alternative)


def _what_still_works() -> str:
    cause = (
        _("I cannot reach my language model just now.")
        if gateway.model_is_configured()
        else _("No language model is set up.")
    )
    still = _(
        "I can still set reminders, such as “remind me in 20 minutes to check the oven”, and /help lists the commands."
    )
    return f"{cause} {still}"
