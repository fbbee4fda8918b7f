"""The badges for the state of a reminder."""

from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.console.display import Tone, badge
from schedule_app.history import entry_of_reminder
from schedule_app.models import Answer, Ending, ScheduleItem
from schedule_app.states import Status
from tasks_app.models import Outcome

STATE_TONES: dict[str, Tone] = {
    Status.PENDING: "blue",
    Status.SENT: "violet",
    Status.ACKED: "green",
    Status.SNOOZED: "blue",
    Status.ESCALATED: "amber",
    Status.IGNORED: "grey",
    Status.CANCELLED: "grey",
    Status.FAILED: "red",
}


def state_badge(item: ScheduleItem) -> str:
    """The stored state "ignored" covers a skip, a miss and more, so the badge says which it was."""
    state = Status(item.acknowledgment_status)
    if item.ending == Ending.DONE:
        return badge(Outcome.DONE.label, "green")
    if item.ending == Ending.SKIPPED or item.answer == Answer.SKIP:
        return badge(Outcome.SKIPPED.label, "grey")
    if not item.task_id and entry_of_reminder(item, timezone.now()).outcome == Outcome.MISSED:
        return badge(Outcome.MISSED.label, "red")
    if item.answer == Answer.SEEN:
        return badge(_("Seen"), "grey")
    if state == Status.IGNORED:
        return badge(Answer(item.answer).label, "grey") if item.answer else badge(_("Unanswered"), "amber")
    return badge(state.label, STATE_TONES[state])
