"""The buttons under what Amaya says unasked."""

from django.utils.translation import gettext as _

from agent_app.bot.registry import Request, button
from agent_app.proactive.kinds import Kind
from agent_app.tools.settings import settings_apply
from agent_app.tools.tasks import finish_if_open
from amaya_site.errors import NotFound


@button("finished")
def finished(request: Request, task_id: str, occurrence: str) -> str | None:
    return finish_if_open(request, task_id, occurrence)


@button("mute")
def mute(request: Request, kind: str) -> None:
    if kind not in list(Kind):
        raise NotFound(_("That button no longer works."))
    settings_apply(request, {Kind(kind).setting_name: "off"})
