import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from agent_app.transfer.importing import MAX_BYTES, MAX_MEGABYTES, import_file, refuse_oversize
from agent_app.transfer.readers.dates import AmbiguousDate, DateOrder
from agent_app.transfer.report import Report
from amaya_site.accounts.commands import UserCommand
from amaya_site.errors import AmayaError, InvalidInput

_PROGRESS_FROM = 100
_PROGRESS_STEPS = 20


@contextmanager
def _quietly() -> Iterator[None]:
    """A log line for each task would bury the report, and in a dry run would be untrue."""
    logging.disable(logging.INFO)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


class Command(UserCommand):
    help = "Imports iCalendar, Todoist's CSV or zip, TickTick's CSV or JSON, Amaya's exports, or a JSON-lines chat log."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--dry-run", action="store_true", help="report what would happen, and save nothing")
        parser.add_argument("--date-order", choices=DateOrder.values, default="", help="how to read 03/04/2031")
        parser.add_argument("--encoding", default="", help="such as shift_jis; needed only if the guess is wrong")
        parser.add_argument("--any-size", action="store_true", help=f"lift the limit of {MAX_MEGABYTES} MB")

    def handle_user(self, **options: Any) -> None:
        """A file that cannot be read does not stop the others."""
        failures = []
        for path in options["files"]:
            try:
                report = self._import(path, options)
            except AmbiguousDate as error:
                failures.append(f"{path}: {error} (--date-order {' | '.join(DateOrder.values)})")
            except AmayaError as error:
                failures.append(f"{path}: {error}")
            else:
                self.stdout.write(f"{path.name}: " + "\n  ".join(report.lines()))
                if report.refused_everything:
                    failures.append(f"{path}: Every entry was refused.")
        if failures:
            raise CommandError("\n".join(failures))

    @_quietly()
    def _import(self, path: Path, options: dict[str, Any]) -> Report:
        self._steps_shown = 0
        return import_file(
            content=_read(path, any_size=options["any_size"]),
            name=path.name,
            now=timezone.now(),
            progress=self._show_progress if options["verbosity"] else None,
            **{name: options[name] for name in ("dry_run", "date_order", "encoding", "any_size")},
        )

    def _show_progress(self, done: int, total: int) -> None:
        if total > _PROGRESS_FROM and (step := done * _PROGRESS_STEPS // total) > self._steps_shown:
            self._steps_shown = step
            self.stderr.write(f"{done}/{total}", style_func=str)


def _read(path: Path, *, any_size: bool) -> bytes:
    try:
        if any_size:
            return path.read_bytes()
        refuse_oversize(path.stat().st_size)
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)  # A pipe has no size until it is read.
    except OSError as error:
        raise InvalidInput(f"It cannot be read: {error.strerror}.") from None
