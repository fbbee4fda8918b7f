"""The buttons under what Amaya says unasked."""

from django.utils.translation import gettext as _

from agent_app.bot.registry import Request, button
from agent_app.proactive.kinds import Kind
from agent_app.tools.settings import settings_apply
from agent_app.tools.tasks import finish
from amaya_site.errors import NotFound
from tasks_app.models import Task
from tasks_app.occurrences import occurrence_get


@button("finished")
def finished(request: Request, task_id: str, occurrence: str) -> str | None:
    task, key = Task.objects.filter(pk=task_id).first(), occurrence.replace(".", ":")
    if not task or not task.is_open or (key and not ((one := occurrence_get(task, key)) and one.is_open)):
        return _("That task has already been dealt with.")
    finish(request, task, key)
    return None


@button("mute")
def mute(request: Request, kind: str) -> None:
    if kind not in list(Kind):
        raise NotFound(_("That button no longer works."))
    settings_apply(request, {Kind(kind).setting_name: "off"})
