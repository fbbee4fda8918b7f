"""Reads outcomes and overrides out of the first stored format, which recorded only sends.

It runs when the reconciler first meets such a task, so a migrated file, a restored backup and an imported archive
all take the same path. Where the old rows cannot tell a miss from something else, they stay without an outcome.
"""

from datetime import datetime, timedelta
from typing import Any

from amaya_site.times import DAY, from_key, placed, to_key, wall_clock
from schedule_app.models import Answer, Origin, ScheduleItem
from schedule_app.rings.derive import ring_name, rings_of
from schedule_app.states import OPEN, Status
from tasks_app.models import STATUS_OF, Outcome, Task, TaskKind, TaskOccurrence, TaskStatus
from tasks_app.occurrence_queries import Exceptions
from tasks_app.occurrences import is_occurrence, occurrence_build, series_occurrences
from tasks_app.overrides import Override
from tasks_app.series import dose_leads

_SAME_TAP = timedelta(seconds=2)
_LOOK_BACK = (2 * DAY, 32 * DAY, 400 * DAY)


def task_upgrade(task: Task, *, since: datetime, now: datetime) -> None:
    """`since` is how far the old scan had got."""
    rows = {row.key: row for row in task.exceptions.all()}
    items = [item for item in task.schedule_items.order_by("pk") if item.is_ring and item.origin != Origin.PLAN]
    if len(dose_leads(task)) > 1:
        _split_into_doses(task, rows, items, now)
    for item in items:
        item.occurrence_key = item.source_key.partition("|")[0]
        item.origin = Origin.RECURRING if item.occurrence_key else Origin.TASK
        item.is_notice = task.kind == TaskKind.EVENT
        if bool(item.occurrence_key) == task.is_series and task.anchor:
            _read_item(item, _row(task, rows, item.occurrence_key), task, now)
    if task.is_series and task.is_open and task.kind == TaskKind.DUE:
        _keep_overdue(task, rows, since)
    ScheduleItem.objects.bulk_update(items, ["source_key", "occurrence_key", "origin", "is_notice"], batch_size=200)
    columns = [field.name for field in TaskOccurrence._meta.concrete_fields if not field.primary_key]
    TaskOccurrence.objects.bulk_create(
        rows.values(), update_conflicts=True, unique_fields=["pk"], update_fields=columns
    )
    task.recorded_since_utc = since
    Task.objects.filter(pk=task.pk).update(recorded_since_utc=since)


def _row(task: Task, rows: Exceptions, key: str) -> TaskOccurrence:
    return rows.setdefault(key, TaskOccurrence(task=task, key=key, updated_at_utc=task.created_at_utc))


def _split_into_doses(task: Task, rows: Exceptions, items: list[ScheduleItem], now: datetime) -> None:
    """One row stood for a day's doses. A skip or a move meant them all, and Done the one that it was tapped on."""
    zone, leads = task.zone, dose_leads(task)

    def dose(key: str, lead: timedelta) -> str:
        return to_key(wall_clock(from_key(key), zone) - lead, zone)

    tapped = {}
    for item in items:
        key, placement, _due, name = item.source_key.split("|")
        if key and name.lstrip("-").isdigit() and (lead := timedelta(seconds=int(name))) in leads:
            moved = to_key(placed(from_key(dose(placement, lead)), zone), zone)
            item.source_key = f"{dose(key, lead)}|{moved}||0"
            done_at = rows[key].completed_at_utc if key in rows else None
            if done_at and item.is_sent and item.reminder_time_utc <= done_at + _SAME_TAP:
                tapped[key] = dose(key, lead)
    old = [rows.pop(key) for key in list(rows) if key]
    for row in (row for row in old if row.status == TaskStatus.DONE):
        key = tapped.get(row.key, row.key)
        row.key = row.key if key in rows or row.moved_to else key
        rows[row.key] = row
    for row in (row for row in old if row.status != TaskStatus.DONE):
        rows.setdefault(row.key, row)
        for lead in filter(None, leads):
            other = _row(task, rows, dose(row.key, lead))
            if other.status == TaskStatus.TODO:
                other.status, other.title = row.status, row.title
                other.moved_to = row.moved_to and dose(row.moved_to, lead)


def _read_item(item: ScheduleItem, row: TaskOccurrence, task: Task, now: datetime) -> None:
    """Items come oldest first, so a snoozed copy has the last word."""
    is_open = item.acknowledgment_status in OPEN
    if item.is_sent:
        rang_at = item.reminder_time_utc
        row.rung = row.rung | {item.source_key: rang_at.isoformat()}
        row.rang_at_utc = max(rang_at, row.rang_at_utc or rang_at)
    if item.answer:
        row.seen_at_utc = item.answered_at_utc
    if row.status in (TaskStatus.DONE, TaskStatus.CANCELLED) or (
        row.key and not (item.is_sent or is_occurrence(task, row))
    ):
        return
    occurrence = occurrence_build(task, row.key, row)
    if said := _override(item, row, task, now).to_json():
        row.ring_overrides = row.ring_overrides | {item.source_key: said}
        row.rings_until_utc = max(item.due_at, row.rings_until_utc or item.due_at)
    if not task.is_reminder_only or occurrence.at_utc > now:
        return
    was_ignored = item.acknowledgment_status == Status.IGNORED and not item.answer
    outcome = Outcome.MISSED if was_ignored else Outcome.SKIPPED if item.answer == Answer.SKIP else Outcome.OPEN
    if outcome != Outcome.OPEN and not task.is_series and any(one.at_utc > item.due_at for one in task.asked_reminders):
        return  # A later ring of the same one-off decides.
    row.status = STATUS_OF[outcome]
    # With no due time on record, it is never judged: Got it was how people said "done", and how they said "seen".
    row.due_at_utc = occurrence.at_utc if is_open or outcome != Outcome.OPEN else None
    row.decided_at_utc = None if outcome == Outcome.OPEN else item.answered_at_utc or item.last_reminded_at_utc


def _override(item: ScheduleItem, row: TaskOccurrence, task: Task, now: datetime) -> Override:
    if item.acknowledgment_status == Status.CANCELLED:
        return Override(is_cancelled=item.due_at > now)  # What Amaya itself cancelled has lost its key.
    if item.acknowledgment_status not in OPEN:
        return Override()
    blank = TaskOccurrence(task=task, key=row.key, moved_to=row.moved_to, moved_end=row.moved_end, title=row.title)
    occurrence = occurrence_build(task, row.key, blank)
    planned = {ring.at for ring in rings_of(occurrence) if ring.name == ring_name(item.source_key)}
    said: dict[str, Any] = {
        "priority": item.priority if item.priority != task.priority else "",
        "title": item.title if item.title != occurrence.title else "",
        "channel": item.channel if item.channel != "telegram" else "",
    }
    if item.acknowledgment_status in (Status.PENDING, Status.SNOOZED, Status.FAILED) and item.due_at not in planned:
        was_put_off = item.is_sent or item.source_key in row.rung
        said |= {
            "at": item.due_at,
            "snoozed_at": (item.last_reminded_at_utc or item.created_at_utc) if was_put_off else None,
        }
    return Override(**said)


def _keep_overdue(task: Task, rows: Exceptions, since: datetime) -> None:
    """The last deadline that passed unanswered was shown as overdue, and stays so. Of earlier ones nothing is known."""
    for reach in _LOOK_BACK:
        found = series_occurrences(task, rows, since=since - reach, until=since)
        if passed := [one for one in found if task.created_at_utc <= one.over_at_utc < since]:
            if passed[-1].is_open:
                _row(task, rows, passed[-1].key).due_at_utc = passed[-1].over_at_utc
            return
