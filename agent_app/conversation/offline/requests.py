"""The conversation when no model answers: plain requests still work."""

from dataclasses import replace
from datetime import date, datetime
from typing import Unpack

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import reminders, tasks
from agent_app.actions.blocks import block_done
from agent_app.actions.outcomes import correct_reminder
from agent_app.actions.tasks import finish
from agent_app.conversation.incoming import Incoming
from agent_app.conversation.offline.contacts import ContactClause, read_contact_clause, task_meant
from agent_app.conversation.offline.courses import mentions_medicine, routine_as_asked
from agent_app.conversation.offline.finishing import last_unanswered, says_done
from agent_app.conversation.offline.history import finished_answer, period_asked_about
from agent_app.conversation.offline.silencing import silence_as_asked
from agent_app.conversation.offline.tracking import tracking_answer
from agent_app.conversation.offline.travel import arrange_travel
from agent_app.conversation.user_input import reminders_replied_to
from agent_app.llm import gateway
from agent_app.models import Receipt
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_atomic, user_transaction
from amaya_site.errors import AmayaError, InvalidInput
from amaya_site.text import clock_text, sentences
from amaya_site.times import DAY, as_instant
from schedule_app.models import Delivery, ScheduleItem
from schedule_app.reminders.selectors import bundle_deliveries, last_shown_delivery, reminder_get
from tasks_app.models import Outcome, TaskKind
from tasks_app.phrases import Reading, read_time
from tasks_app.services import TaskFields


def answer_without_model(action: Action, incoming: Incoming) -> str:
    """Returns the reply, which is empty when a receipt says it all."""
    reading = read_time(incoming.text, now=timezone.localtime(incoming.sent_at))
    try:
        if period := period_asked_about(incoming.text, incoming.sent_at):
            return finished_answer(period, action.now)
        if not says_done(incoming.text) and (answer := tracking_answer(action, incoming)) is not None:
            return answer
        if arrange_travel(action, incoming.text, asked_at=incoming.sent_at):
            return ""
        if clause := read_contact_clause(incoming.text):
            _tell_contacts(action, incoming, clause)
            return ""
        with user_atomic():
            if silence_as_asked(action, incoming) or routine_as_asked(action, incoming):
                return ""
        if says_done(incoming.text):
            _finish_last(action, incoming.text)
        elif items := reminders_put_off(incoming, reading):
            _snooze(action, items, reading)
        elif reading.intent == "reminder" or (reading.intent == "errand" and not reading.puts_off):
            remind(action, reading, asked_at=incoming.sent_at)
        elif reading.puts_off:
            return _("I have not moved anything. Reply to the reminder that you want to put off.")
        elif reading.intent:
            task_from_reading(action, reading, asked_at=incoming.sent_at)
        else:
            return _no_model_reply()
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
        title, due = reading.rest or _("Reminder"), _instant(at, asked_at)
        reminders.create(action, title=title, at=due, asked_at=asked_at, alternative=reading.alternative)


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
    fields["is_medicine"] = kind == TaskKind.REMINDER and mentions_medicine(reading.rest)
    tasks.create(action, fields, asked_at=asked_at, alternative=reading.alternative)


@user_transaction
def _tell_contacts(action: Action, incoming: Incoming, clause: ContactClause) -> None:
    """Even a single reminder becomes a task, since only a task can be confirmed as done."""
    if not clause.rest:
        tasks.update(action, task_meant(incoming), {"tell_contacts_after_minutes": clause.minutes})
        return
    reading = read_time(clause.rest, now=timezone.localtime(incoming.sent_at))
    if reading.intent == "errand" or not reading.intent:
        reading = replace(reading, intent="reminder")
    task_from_reading(action, reading, asked_at=incoming.sent_at, tell_contacts_after_minutes=clause.minutes)


@user_transaction
def _finish_last(action: Action, text: str) -> None:
    if (item := last_unanswered(text, action.now)) is None:
        raise InvalidInput(_("No reminder is waiting for an answer, so I changed nothing. /tasks has Done buttons."))
    if item.is_block:
        block_done(action, item)
    elif item.task:
        finish(action, item.task, item.occurrence_key if item.is_ring else item.source_key)
    else:
        correct_reminder(action, item, Outcome.DONE)


@user_transaction
def _snooze(action: Action, items: list[ScheduleItem], reading: Reading) -> None:
    if reading.declined or reading.recurrence_rule:
        example = _("I have not moved anything. Reply to the reminder with one time, such as “snooze until 3pm”.")
        raise InvalidInput(sentences(reading.declined, example))
    # A snooze that ran out during downtime is due at once.
    until = max(_instant(reading.at, action.now), action.now) if reading.at else None
    for item in items:
        reminders.snooze(action, reminder_get(item.pk), until=until)


def _instant(at: date | datetime, now: datetime) -> datetime:
    """A bare day means the default hour. Once today's has gone, any other would be a guess."""
    instant = as_instant(at)
    if not isinstance(at, datetime) and instant < now:
        question = _("I have not set anything, because %(hour)s today has gone. Say it again with a time of day.")
        raise InvalidInput(question % {"hour": clock_text(instant)})
    return instant


def _require_time(reading: Reading) -> date | datetime:
    if reading.at is None:
        example = _("I have not set anything. Tell me when, for example “remind me tomorrow at 9 to call the bank”.")
        raise InvalidInput(sentences(reading.declined, example))
    return reading.at


def _no_model_reply() -> str:
    cause = (
        _("I cannot reach my language model just now.")
        if gateway.model_is_configured()
        else _("No language model is set up.")
    )
    still = _(
        "I can still set reminders, such as “remind me in 20 minutes to check the oven”, and /help lists the commands."
    )
    return sentences(cause, still)


def reminders_put_off(incoming: Incoming, reading: Reading) -> list[ScheduleItem]:
    """In a reply to a reminder, a time alone is enough. Empty if the words are about something else."""
    is_bare_time = bool(
        reading.at and not reading.rest and not reading.recurrence_rule and reading.at != incoming.sent_at
    )
    is_unclear_time = bool(reading.declined and not reading.passed and not reading.intent)
    if incoming.reply_to_id:
        is_meant = reading.puts_off or is_bare_time or is_unclear_time
        deliveries = reminders_replied_to(incoming) if is_meant else []
    else:
        deliveries = _just_shown(incoming) if reading.puts_off else []
    return [delivery.item for delivery in deliveries]


def _just_shown(incoming: Incoming) -> list[Delivery]:
    """After a later receipt, "move it" may as well mean what that receipt shows."""
    latest = last_shown_delivery()
    if not (latest and latest.sent_at_utc) or incoming.sent_at - latest.sent_at_utc > DAY:
        return []
    if Receipt.objects.filter(created_at_utc__gt=latest.sent_at_utc).exists():
        return []
    return bundle_deliveries(latest.bundle_id)
