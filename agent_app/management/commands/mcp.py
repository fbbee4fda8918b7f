from typing import Any

from django.core.management.base import CommandParser

from amaya_site import logs
from amaya_site.accounts.commands import UserCommand
from amaya_site.accounts.scope import current_user


class Command(UserCommand):
    help = "Serves the tools to an MCP client on stdin and stdout."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--read-only", action="store_true", help="offer only the tools that change nothing")

    def handle_user(self, **options: Any) -> None:
        from agent_app.api.mcp_server import serve  # Not even --help should load the SDK.

        logs.quiet_console()
        serve(current_user().pk, read_only=options["read_only"])
