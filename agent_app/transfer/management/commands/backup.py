from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from agent_app.transfer.backups import CONTROL_FILE, backup_create
from amaya_site.accounts.storage import ensure_ready


class Command(BaseCommand):
    help = "Writes the whole data folder to one zip archive. It is safe while runbot runs."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if not (settings.DATA_DIR / CONTROL_FILE).exists():
            ensure_ready()  # Otherwise nothing is migrated: the backup may be the one before an upgrade.
        manifest = backup_create(target=file, now=timezone.now())
        self.stdout.write(f"Wrote {len(manifest.checksums)} files to {file}.")
        if manifest.damaged:
            raise CommandError(
                f"These databases are damaged, and were copied as they are: {', '.join(manifest.damaged)}"
            )
