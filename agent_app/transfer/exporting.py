"""The one way out, for the command line, the admin and the chat."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.transfer.archive.dumping import write_json
from agent_app.transfer.writers.spreadsheet import write_csv
from amaya_site.accounts.scope import user_database
from amaya_site.errors import InvalidInput
from schedule_app.rings.cursors import reconcile_due


class ExportFormat(models.TextChoices):
    JSON = "json", "JSON"
    ICS = "ics", "iCalendar"
    CSV = "csv", "CSV"


@dataclass(frozen=True)
class Export:
    content: bytes
    file_name: str
    media_type: str


def export(format: str, *, now: datetime) -> Export:
    """JSON holds everything. The other two hold the tasks and the reminders."""
    reconcile_due(now)  # Beforehand, since it writes.
    with _one_moment():
        match format:
            case ExportFormat.JSON:
                content, media_type = write_json(now), "application/json"
            case ExportFormat.ICS:
                from agent_app.transfer.writers.ical import write_calendar

                content, media_type = write_calendar(now), "text/calendar; charset=utf-8"
            case ExportFormat.CSV:
                content, media_type = write_csv(), "text/csv; charset=utf-8"
            case _:
                raise InvalidInput(_("The format must be json, ics or csv."))
    return Export(content, f"amaya-{timezone.localdate(now)}.{format}", media_type)


@contextmanager
def _one_moment() -> Iterator[None]:
    """Every query sees the same state of the file. Unlike `user_atomic`, this keeps no writer waiting."""
    with user_database().cursor() as cursor:
        cursor.execute("SAVEPOINT export")
        try:
            yield
        finally:
            cursor.execute("RELEASE export")
