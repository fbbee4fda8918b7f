from typing import Any

from django.core.management.base import CommandError
from django.core.management.commands import migrate

from amaya_site.accounts.databases import is_user_alias
from amaya_site.accounts.models import User
from amaya_site.accounts.router import user_app_labels
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.storage import forget_stamp, migrate_everything

_INSPECTING = ("plan", "check_unapplied")
_NARROWING = ("app_label", "fake", "fake_initial", "prune", "run_syncdb", *_INSPECTING)


class Command(migrate.Command):
    help = "Migrates the control database and every user's."

    def handle(self, *args: Any, **options: Any) -> None:
        if any(options[name] for name in _NARROWING):
            self._migrate_as_django_does(options)
        elif problems := migrate_everything(
            self.stdout.write if options["verbosity"] else lambda line: None, verify=True
        ):
            raise CommandError("\n".join([*problems, "Every other database is up to date."]))

    def _migrate_as_django_does(self, options: dict[str, Any]) -> None:
        if options["app_label"] not in user_app_labels() or is_user_alias(options["database"]):
            self._migrate_one(options["database"], options)
            return
        for user in User.objects.all():
            with user_scope(user):
                self._migrate_one(user.database_alias, options)

    def _migrate_one(self, alias: str, options: dict[str, Any]) -> None:
        super().handle(**options | {"database": alias})
        if not any(options[name] for name in _INSPECTING):
            forget_stamp(alias)
