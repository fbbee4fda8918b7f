from typing import Any

from django.core.management.base import CommandParser
from django.utils import timezone

from agent_app.transfer.exporting import ExportFormat, export
from amaya_site.accounts.commands import UserCommand


class Command(UserCommand):
    help = "Writes a user's data to stdout: everything as JSON, or tasks and reminders as iCalendar or CSV."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", type=str.lower, choices=ExportFormat.values, default=ExportFormat.JSON.value)

    def handle_user(self, **options: Any) -> None:
        self.stdout.write(export(options["format"], now=timezone.now()).content.decode(), ending="")
