from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class TasksConfig(AppConfig):
    name = "tasks_app"
    verbose_name = _("Tasks")

    def ready(self) -> None:
        from tasks_app import receivers  # noqa: F401

        # After this app's own, so that the apps above find the tasks already brought up to date.
        autodiscover_modules("task_receivers")
