"""The buttons under what Amaya says unasked."""

from django.utils.translation import gettext as _

from agent_app.actions.outcomes import correct_occurrence, correct_reminder
from agent_app.actions.settings import settings_apply
from agent_app.actions.tasks import finish_if_open
from agent_app.bot.registry import Request, button
from agent_app.proactive.kinds import Kind
from agent_app.proactive.misses import BUTTON, Misses
from agent_app.proactive.redrawing import redraw_message
from amaya_site.errors import NotFound
from schedule_app.reminders.selectors import reminder_get
from tasks_app.models import Outcome
from tasks_app.selectors import task_get


@button("finished")
def finished(request: Request, task_id: str, occurrence: str) -> str | None:
    return finish_if_open(request, task_id, occurrence)


@button(BUTTON)
def answer_miss(request: Request, outcome: str, subject_id: str, occurrence: str) -> str | None:
    """The button names its occurrence, so that a second tap cannot answer another."""
    if outcome not in (Outcome.DONE, Outcome.SKIPPED):
        raise NotFound(_("That button no longer works."))
    key = occurrence.replace(".", ":")
    entry, is_missed = Misses(subject_id, key, key).latest(request.now)
    if entry and is_missed and entry.task_id:
        correct_occurrence(request, task_get(subject_id), key, Outcome(outcome))
    elif is_missed:
        correct_reminder(request, reminder_get(subject_id), Outcome(outcome))
    if request.incoming.message_id:
        redraw_message(request.incoming.message_id, request.now)
    return None if is_missed else _("That task has already been dealt with.")


@button("mute")
def mute(request: Request, kind: str) -> None:
    if kind not in list(Kind):
        raise NotFound(_("That button no longer works."))
    settings_apply(request, {Kind(kind).setting_name: "off"})
