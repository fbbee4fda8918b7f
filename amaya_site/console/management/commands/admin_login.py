from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from amaya_site.accounts.selectors import user_find
from amaya_site.accounts.storage import ensure_ready
from amaya_site.console.logins import login_link, owner_login, owner_login_create, user_login_ensure


class Command(BaseCommand):
    help = "Prints a one-time link that opens the admin and sets a new password."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user", help="a user id or Telegram id, for a login that sees only that user's data")

    def handle(self, *args: Any, **options: Any) -> None:
        ensure_ready()
        if options["user"]:
            login = user_login_ensure(user=user_find(options["user"]))
        else:
            login = owner_login() or owner_login_create()
        self.stdout.write(login_link(login))
