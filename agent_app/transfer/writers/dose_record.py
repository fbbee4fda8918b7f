"""The record for a doctor, as a page to print or as CSV. It says what happened, and gives no advice."""

import csv
import io
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime

from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.times import DAY, When, instant
from schedule_app.routines.doses import Dose, doses_between
from tasks_app.models import Outcome, Task
from tasks_app.signals import task_catch_up

DEFAULT_DAYS = 30
MEDIA_TYPES = {"html": "text/html; charset=utf-8", "csv": "text/csv; charset=utf-8"}
_OUTCOMES = (Outcome.DONE, Outcome.MISSED, Outcome.SKIPPED, Outcome.PAUSED, Outcome.OPEN)


@dataclass(frozen=True)
class DoseRecord:
    first: date
    last: date
    tasks: list[Task]
    doses: list[Dose]
    made_at: datetime

    def totals(self, task: Task) -> dict[str, int]:
        counts = Counter(dose.outcome for dose in self.doses if dose.task == task)
        return {outcome.value: counts[outcome] for outcome in _OUTCOMES}

    def file_name(self, format: str) -> str:
        return f"record-{self.first}-{self.last}.{format}"

    def file(self, format: str, language: str = "") -> bytes:
        with translation.override(language or translation.get_language()):
            return _csv(self) if format == "csv" else _page(self)


def dose_record(*, first: date | None, last: date | None, now: datetime, tasks: list[Task] | None = None) -> DoseRecord:
    """Of every medicine and the last 30 days, unless it is told otherwise. A dose still to come is left out."""
    last = last or max(timezone.localdate(now), first or date.min)
    first = first or last - DAY * (DEFAULT_DAYS - 1)
    if last < first:
        raise InvalidInput(_("The end comes before the start."))
    chosen = tasks or list(Task.objects.filter(is_medicine=True).order_by("pk"))
    if not chosen:
        raise NotFound(_("No task is marked as a medicine. Name the one you mean, as in “/record vitamin D”."))
    task_catch_up.send(sender=Task, task_ids=[task.pk for task in chosen], now=now)
    found = doses_between(chosen, first=first, last=last, now=now)
    doses = [dose for dose in found if dose.outcome == Outcome.DONE or instant(dose.planned) <= now]
    taken_then = {dose.task for dose in doses}
    return DoseRecord(first, last, [task for task in chosen if tasks or task.is_open or task in taken_then], doses, now)


def outcome_word(outcome: str) -> str:
    words = {Outcome.DONE: pgettext("in a record", "Taken"), Outcome.OPEN: _("Not answered")}
    return words.get(Outcome(outcome)) or str(Outcome(outcome).label)


def _page(record: DoseRecord) -> bytes:
    zone = current_user().zone

    def time_text(when: When | None) -> str:
        if not isinstance(when, datetime):
            return str(when or "")
        return f"{when:%Y-%m-%d %H:%M}" + ("" if when.tzinfo == zone else f" ({when.tzinfo})")

    context = {
        "language": translation.get_language(),
        "name": current_user().name,
        "span": f"{record.first} – {record.last}",
        "zone": zone.key,
        "made_at": time_text(record.made_at.astimezone(zone)),
        "outcomes": list(map(outcome_word, _OUTCOMES)),
        "totals": [(task.title, (counts := record.totals(task).values()), sum(counts)) for task in record.tasks],
        "has_amounts": any(dose.amount for dose in record.doses),
        "rows": [
            (dose, time_text(dose.planned), outcome_word(dose.outcome), time_text(dose.done_at))
            for dose in record.doses
        ],
    }
    return render_to_string("routines/record.html", context).encode()


def _csv(record: DoseRecord) -> bytes:
    from agent_app.transfer.writers.spreadsheet import guarded

    def time_text(when: When | None) -> str:
        return when.isoformat(timespec="seconds") if isinstance(when, datetime) else str(when or "")

    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow(["medicine", "planned_at", "outcome", "taken_at", "dose"])
    for dose in record.doses:
        planned, taken = time_text(dose.planned), time_text(dose.done_at)
        writer.writerow([guarded(dose.title), planned, dose.outcome.value, taken, guarded(dose.amount)])
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles Chinese.
