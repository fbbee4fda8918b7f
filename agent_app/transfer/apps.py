from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TransferConfig(AppConfig):
    name = "agent_app.transfer"
    verbose_name = _("Import and export")

    def ready(self) -> None:
        from agent_app.transfer import undo  # noqa: F401  (Any process may be asked to undo an import.)
        from agent_app.transfer.snapshots import snapshot_before_migration
        from amaya_site.accounts.signals import about_to_migrate

        about_to_migrate.connect(snapshot_before_migration)
