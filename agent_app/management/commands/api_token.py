from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from agent_app.actions.tokens import token_create, token_revoke
from agent_app.models import ApiToken
from amaya_site import logs
from amaya_site.accounts.commands import UserCommand


class Command(UserCommand):
    help = "Makes, lists or revokes tokens for the HTTP API."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        choice = parser.add_mutually_exclusive_group(required=True)
        choice.add_argument("--name", help="make a token, which receipts call by this name, and print it once")
        choice.add_argument("--revoke", metavar="NAME")
        choice.add_argument("--list", action="store_true")
        parser.add_argument("--read-only", action="store_true", help="the new token can change nothing")

    def handle_user(self, **options: Any) -> None:
        logs.quiet_console()
        if options["name"] is not None:
            self.stdout.write(token_create(name=options["name"], is_read_only=options["read_only"], now=timezone.now()))
        elif options["read_only"]:
            raise CommandError("--read-only goes with --name.")
        elif options["list"]:
            for token in ApiToken.objects.all():
                self.stdout.write(_line(token))
        else:
            token_revoke(name=options["revoke"], now=timezone.now())


def _line(token: ApiToken) -> str:
    used = f"last used {timezone.localtime(token.used_at_utc):%Y-%m-%d %H:%M}" if token.used_at_utc else "never used"
    return "\t".join([token.name, "read-only" if token.is_read_only else "read-write", used])
