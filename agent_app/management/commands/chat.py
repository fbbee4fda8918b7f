from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from agent_app.bot import terminal
from amaya_site import logs
from amaya_site.accounts.commands import add_user_argument
from amaya_site.accounts.services import user_for_operator
from amaya_site.accounts.storage import ensure_ready


class Command(BaseCommand):
    help = "Chats with Amaya in the terminal, where reminders are shown too. Type a button's /number to press it."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        add_user_argument(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        logs.quiet_console()
        ensure_ready()
        terminal.chat(find_user=lambda: user_for_operator(options["user"]))
