"""Answers "why didn't I get it?": all that happened to a reminder, and what happens next."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.scope import current_user
from amaya_site.console.display import Tone, Words
from amaya_site.events.failure_causes import cause_in_words
from amaya_site.events.models import Event
from amaya_site.events.words import actor_in_words, type_in_words
from amaya_site.text import when_text
from schedule_app.models import Channel, Delivery, ScheduleItem, channel_choices
from schedule_app.reminders.selectors import is_paused
from schedule_app.reminders.sending import MISSED_AFTER
from schedule_app.reminders.steps import next_step
from schedule_app.states import AWAITING_ANSWER
from tasks_app.models import Outcome

_EVENTS: dict[str, tuple[Words, Tone]] = {
    "reminder_created": (_("Set for %(due)s"), "blue"),
    "reminder_changed": (_("Changed; due %(due)s"), "blue"),
    "reminder_sent": (_("Sent by %(channel)s"), "violet"),
    "delivery_failed": (_("Could not be sent by %(channel)s"), "red"),
    "reminder_failed": (_("No channel could carry it"), "red"),
    "reminder_retried": (_("Tried again"), "blue"),
    "reminder_escalated": (_("No answer, so it was escalated (step %(step)s)"), "amber"),
    "reminder_unanswered": (_("No answer, so Amaya stopped asking"), "grey"),
    "reminder_acknowledged": (_("Acknowledged"), "green"),
    "reminder_snoozed": (_("Snoozed until %(until)s"), "blue"),
    "reminder_skipped": (_("Skipped"), "grey"),
    "reminder_corrected": (_("The outcome has been corrected."), "blue"),
    "reminder_cancelled": (_("Cancelled"), "grey"),
    "reminder_reopened": (_("Reopened; due %(due)s"), "blue"),
}
_REASONS: dict[str, Words] = {
    **dict.fromkeys(["task changed", "replanned"], _("Its task or plan was changed.")),
    **dict.fromkeys(["task done", "occurrence done"], _("Its task was done.")),
    **dict.fromkeys(
        ["task cancelled", "task deleted", "occurrence cancelled"], _("Its task was cancelled or deleted.")
    ),
    **dict.fromkeys(
        ["a later repeat stands for it", "a later ring stands for it", "the next one stands for it"],
        _("A later reminder stands for it."),
    ),
    "occurrence skipped": _("Skipped"),
    "occurrence missed": _("Missed"),
    "occurrence paused": Outcome.PAUSED.label,
    "undone": _("Undone"),
}


@dataclass(frozen=True)
class Step:
    at: datetime
    text: Words
    tone: Tone
    detail: Words = ""
    actor: str = ""
    is_ahead: bool = False


def timeline(item: ScheduleItem, *, now: datetime) -> list[Step]:
    return [*map(_happened, Event.objects.filter(subject_id=item.pk)), *_ahead(item, now)]


def reason_in_words(reason: str) -> Words:
    return _REASONS.get(reason, reason)


def _happened(event: Event) -> Step:
    wording, tone = _EVENTS.get(event.event_type, (type_in_words(event.event_type), "grey"))
    facts = event.payload
    values = {
        **{
            name: when_text(datetime.fromisoformat(facts[name])) if facts.get(name) else "?"
            for name in ("due", "until")
        },
        "channel": dict(channel_choices()).get(facts.get("channel"), facts.get("channel")),
        "step": facts.get("step"),
    }
    text = str(wording) % defaultdict(str, values)
    detail = cause_in_words(facts.get("error", "")) or reason_in_words(facts.get("reason", ""))
    return Step(event.at_utc, text, tone, detail, actor_in_words(event.node))


def _ahead(item: ScheduleItem, now: datetime) -> Iterator[Step]:
    for delivery in item.deliveries.filter(state=Delivery.State.PENDING):
        at = delivery.next_attempt_at_utc
        values = {"channel": delivery.get_channel_display(), "number": delivery.attempts + 1}
        waits_for_terminal = delivery.channel == Channel.TERMINAL
        why = _("It shows when the terminal chat is next opened.") if waits_for_terminal else _hold_up(at, now)
        text = _("Attempt %(number)d by %(channel)s") % values
        yield Step(at, text, "amber", why or cause_in_words(delivery.last_error), is_ahead=True)
    if due := item.next_action_at_utc:
        yield Step(due, _next_action(item, due), "blue", _hold_up(due, now), is_ahead=True)


def _next_action(item: ScheduleItem, at: datetime) -> Words:
    if item.acknowledgment_status not in AWAITING_ANSWER:
        return _("It will be sent")
    if next_step(item) and not is_paused(item, at):
        return _("With no answer, it will be escalated")
    return _("With no answer, Amaya will stop asking")


def _hold_up(at: datetime, now: datetime) -> Words:
    if current_user().is_suspended:
        return _("Nothing is sent while this user is suspended.")
    return _("This is overdue. Check that runbot is running.") if now - at > MISSED_AFTER else ""
