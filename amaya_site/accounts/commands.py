"""Base classes for Amaya's management commands."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_for_operator
from amaya_site.accounts.storage import ensure_ready


def add_user_argument(parser: CommandParser) -> None:
    parser.add_argument("--user", help="a user id or Telegram id; needed only when there are several users")


class UserCommand(BaseCommand):
    """Runs `handle_user` in one user's scope, migrating first so that it works on an empty data folder."""

    requires_system_checks = ()  # They import the whole admin, which would double the start-up time.
    actor = "operator"

    def add_arguments(self, parser: CommandParser) -> None:
        add_user_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        ensure_ready()
        user = user_for_operator(options["user"])
        try:
            with user_scope(user, actor=self.actor):
                self.handle_user(**options)
        except DatabaseError as error:
            raise CommandError(f"{user.database_file} cannot be used: {error}.") from error

    def handle_user(self, **options: Any) -> None:
        raise NotImplementedError
