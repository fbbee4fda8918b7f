"""The model's line in a reminder. It is written shortly before the due time, so the send never waits for it."""

import logging
from datetime import datetime, timedelta

from django.db.models import QuerySet

from agent_app.llm import gateway
from agent_app.llm.base import LLMError, LLMRequest, Message
from agent_app.models import InboxEntry
from amaya_site.accounts.scope import current_user
from amaya_site.events.models import Event
from amaya_site.jobs.registry import Job, Limit, Queue, register
from amaya_site.prepared import first, prepared
from amaya_site.text import one_line, render_text, shorten, when_text
from schedule_app.models import ScheduleItem
from schedule_app.reminders.transitions import JOB as REMINDERS
from schedule_app.states import Status

logger = logging.getLogger(__name__)

LEAD = timedelta(minutes=2)
TOO_LATE = timedelta(seconds=1)
TIMEOUT_SECONDS = 20
MAX_CHARS = 200
# Repeating reminders must not run up a bill for someone who has stopped using Amaya.
MOST_UNANSWERED = 10


def _unworded(now: datetime) -> QuerySet[ScheduleItem]:
    ahead = ScheduleItem.objects.filter(next_action_at_utc__gt=now + TOO_LATE, acknowledgment_status=Status.PENDING)
    return ahead.filter(worded_at_utc=None).order_by("next_action_at_utc")


@prepared
def _soonest_unworded(now: datetime) -> QuerySet[ScheduleItem, datetime | None]:
    return _unworded(now).values_list("next_action_at_utc", flat=True)[:1]


def next_due(now: datetime) -> datetime | None:
    if not gateway.model_is_configured():
        return None
    due = first(_soonest_unworded(now))
    return due - LEAD if due and not _user_is_away() else None


def _user_is_away() -> bool:
    last_heard = InboxEntry.objects.order_by("-sent_at_utc").values_list("sent_at_utc", flat=True).first()
    unanswered = Event.objects.filter(event_type="reminder_unanswered")
    if last_heard:
        unanswered = unanswered.filter(at_utc__gt=last_heard)
    return unanswered[:MOST_UNANSWERED].count() == MOST_UNANSWERED


def write_next(now: datetime) -> None:
    item = _unworded(now).filter(next_action_at_utc__lte=now + LEAD).first()
    if item is None or _user_is_away():
        return
    item.store(worded_at_utc=now)  # One attempt only: without a line, the template goes out.
    facts = {
        "Title": item.title,
        "Time": when_text(item.due_at),
        "Detail": item.detail,
        "Context": item.reminder_prompt,
    }
    request = LLMRequest(
        system=render_text("prompts/wording.txt", user=current_user()),
        messages=[Message("user", "\n".join(f"{name}: {value}" for name, value in facts.items() if value))],
        purpose="wording",
        timeout_seconds=TIMEOUT_SECONDS,
    )
    try:
        line = shorten(one_line(gateway.ask(request).message.content), MAX_CHARS)
    except LLMError as error:
        logger.warning("Reminder %s goes out without the model's line: %s", item.pk, error)
        return
    # An edit meanwhile has cleared the mark, and this line would describe the old reminder.
    ScheduleItem.objects.filter(pk=item.pk, worded_at_utc=now).update(wording=line)


register(Job("wording", Queue.SLOW, next_due, write_next, Limit("wording", 3), woken_by=(REMINDERS,)))
