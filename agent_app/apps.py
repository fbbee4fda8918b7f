from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from amaya_site.discovery import discover


class AgentConfig(AppConfig):
    name = "agent_app"
    verbose_name = _("Conversation")

    def ready(self) -> None:
        discover("receivers")  # In the order of the apps, so each finds the ones below it already up to date.
