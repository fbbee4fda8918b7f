from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AgentConfig(AppConfig):
    name = "agent_app"
    verbose_name = _("Conversation")

    def ready(self) -> None:
        from agent_app.conversation.notices import note_reminder
        from schedule_app.reminders.signals import reminder_shown

        reminder_shown.connect(note_reminder)
