"""The conversation when no model answers: plain requests still work."""

from dataclasses import replace
from datetime import date, datetime
from typing import Unpack

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.action import Action
from agent_app.conversation.incoming import Incoming
from agent_app.llm import gateway
from agent_app.reminder_receipts import issue_created
from agent_app.task_receipts import issue_task_created
from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.times import as_instant
from schedule_app.reminders.services import reminder_create
from tasks_app.models import TaskKind
from tasks_app.phrases import Reading, read_time
from tasks_app.services import TaskFields, recording, task_create


def answer_without_model(action: Action, incoming: Incoming) -> str:
    """Returns the reply, which is empty when a receipt says it all."""
    reading = read_time(incoming.text, now=timezone.localtime(incoming.sent_at))
    if reading.intent is None:
        return _what_still_works()
    try:
        if reading.intent == "reminder":
            remind(action, reading, asked_at=incoming.sent_at)
        else:
            task_from_reading(action, reading, asked_at=incoming.sent_at)
    except AmayaError as error:
        return str(error)
    return ""


@user_transaction
def remind(action: Action, reading: Reading, *, asked_at: datetime) -> None:
    """Times count from `asked_at`, so a request that waited out downtime is not put off by it."""
    at = _require_time(reading)
    if reading.recurrence_rule:
        task_from_reading(action, replace(reading, intent="reminder"), asked_at=asked_at)
    else:
        item = reminder_create(title=reading.rest or _("Reminder"), at=as_instant(at), now=asked_at)
        issue_created(action, item, alternative=reading.alternative)


@user_transaction
def task_from_reading(action: Action, reading: Reading, *, asked_at: datetime, **fields: Unpack[TaskFields]) -> None:
    """An event, a repeating reminder or, when the words do not say which, a deadline."""
    at = _require_time(reading)
    if reading.intent == "reminder":
        kind, fields["reminders"] = TaskKind.REMINDER, [at]
    elif reading.intent == "event" or reading.end_at:
        kind, fields["start"], fields["end"] = TaskKind.EVENT, at, reading.end_at
    else:
        kind, fields["due"] = TaskKind.DUE, at
    fields["title"] = reading.rest or str(kind.label)
    fields["recurrence_rule"] = reading.recurrence_rule or ""
    with recording() as change:
        task = task_create(now=asked_at, **fields)
    issue_task_created(action, task, change, alternative=reading.alternative)


def _require_time(reading: Reading) -> date | datetime:
    if reading.at is None:
        example = _("I have not set anything. Tell me when, for example “remind me tomorrow at 9 to call the bank”.")
        raise InvalidInput(f"{reading.declined} {example}".strip())
    return reading.at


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
