from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from amaya_site.accounts.storage import ensure_ready


class Command(createsuperuser.Command):
    """Django's own, made to work on an empty data folder as Amaya's commands do."""

    def execute(self, *args: Any, **options: Any) -> Any:
        ensure_ready()
        return super().execute(*args, **options)
