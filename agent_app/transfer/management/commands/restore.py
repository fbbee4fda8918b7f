from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser
from django.utils import timezone

from agent_app.transfer.restoring import backup_restore, backup_verify


class Command(BaseCommand):
    help = "Verifies a backup and puts it in the data folder. Stop runbot first."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--replace", action="store_true", help="move the present data aside if there are users")
        parser.add_argument("--check", action="store_true", help="only verify the backup")

    def handle(self, *args: Any, file: Path, replace: bool, check: bool, **options: Any) -> None:
        if check:
            manifest = backup_verify(file)
            self.stdout.write(f"{file} is whole: {len(manifest.checksums)} files from {manifest.created_at}.")
        else:
            restored = backup_restore(source=file, replace=replace, now=timezone.now())
            manifest = restored.manifest
            self.stdout.write(f"Restored the backup from {manifest.created_at} to {settings.DATA_DIR}.")
            if restored.replaced_in:
                self.stdout.write(f"What was there before is in {restored.replaced_in}.")
        for name in manifest.damaged:
            self.stderr.write(f"{name} was already damaged when the backup was taken.")
