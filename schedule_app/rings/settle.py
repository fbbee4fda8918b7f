"""What the passing of time does to a task's occurrences: they come due, ring, and may be missed.

These writes go past the ORM's signals, since they are Amaya's own and no Undo should take them back.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from amaya_site.accounts.scope import acting_as, current_user
from amaya_site.events.services import event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.times import DAY, instant, local_day
from schedule_app.history import NEW_MISS
from schedule_app.models import Answer, ScheduleItem
from schedule_app.rings.derive import Ring, placement_key, ring_name
from schedule_app.rings.nagging import AGAIN
from schedule_app.rings.selectors import occurrence_rings
from schedule_app.states import OPEN
from tasks_app.models import Outcome, TaskOccurrence, TaskStatus
from tasks_app.occurrence_queries import Exceptions
from tasks_app.occurrences import Occurrence
from tasks_app.outcomes import next_due_after
from tasks_app.pauses import pause_at
from tasks_app.services.records import AMAYA, outcome_columns


def note_rung(ring: Ring, records: Exceptions, *, now: datetime | None = None) -> None:
    """`now` is for a ring that may go out late, and must then not be overtaken by what fell due before it did."""
    occurrence = ring.occurrence
    row = records.get(occurrence.key)
    # Only the latest nag is kept, or the row would grow for as long as it went unanswered.
    kept = {
        key: at
        for key, at in (row.rung if row else {}).items()
        if not ring.name == ring_name(key) == AGAIN or key in occurrence.overrides
    }
    rung = kept | {ring.key: ring.at.isoformat()}
    rang_at = max(filter(None, [ring.at, now, row.rang_at_utc if row else None]))
    if row:
        _update(row, rung=rung, rang_at_utc=rang_at)
    else:
        _insert([_new_row(occurrence, rung=rung, rang_at_utc=rang_at)], records)


def note_expected(ring: Ring) -> None:
    """So that a ring is found, however long ago its occurrence was due."""
    if (row := ring.occurrence.record) and (not row.rings_until_utc or row.rings_until_utc < ring.at):
        _update(row, rings_until_utc=ring.at)


def note_due(occurrences: list[Occurrence], records: Exceptions) -> None:
    """Puts them on record. Of a run of doses that nobody was asked about, all but the last are missed."""
    new = []
    for position, occurrence in enumerate(occurrences, start=1):
        following = next((one for one in occurrences[position:] if one.is_open), None)
        paused = _decided(Outcome.PAUSED, occurrence.at_utc) if occurrence.outcome == Outcome.PAUSED else {}
        if row := records.get(occurrence.key):
            _update(row, due_at_utc=occurrence.over_at_utc, **(paused if row.status == TaskStatus.TODO else {}))
        elif paused:
            new.append(_new_row(occurrence, due_at_utc=occurrence.over_at_utc, **paused))
        elif following and occurrence.task.is_reminder_only:
            new.append(_new_row(occurrence, due_at_utc=occurrence.at_utc, **_decided(Outcome.MISSED, following.at_utc)))
            wake(NEW_MISS)
        else:
            new.append(_new_row(occurrence, due_at_utc=occurrence.over_at_utc))
    _insert(new, records)


def settle(occurrence: Occurrence, items: list[ScheduleItem], *, now: datetime) -> datetime | None:
    """Closes a reminder-only occurrence that has come due, once Amaya has stopped asking.

    Returns when to look again, if nothing but time will then have changed.
    """
    assert occurrence.record
    if not occurrence.key and (pause := pause_at(occurrence.task, now)):
        return pause.until
    if occurrence.outcome == Outcome.PAUSED:  # It was reopened inside a pause.
        _close(occurrence, Outcome.PAUSED, now)
        return None
    rings = occurrence_rings(occurrence)
    if any(ring.is_armed and not ring.has_rung and ring.at > now for ring in rings):
        return None
    asked_at = _last_asked_at(occurrence, rings)
    snoozes = (
        said.snoozed_at for said in occurrence.overrides.values() if said.snoozed_at and said.at and said.at > now
    )
    following = next_due_after(occurrence, max([asked_at, *snoozes]))
    latest = max(items, key=lambda item: (item.due_at, item.pk), default=None)
    was_cancelled = not rings and bool(occurrence.overrides)
    is_still_asking = any(ring.is_merged for ring in rings) or any(item.acknowledgment_status in OPEN for item in items)
    if was_cancelled or (latest and latest.answer == Answer.SKIP):
        _close(occurrence, Outcome.SKIPPED, now, actor=latest.answered_by if latest else "")
    elif following and following <= now:
        _close(occurrence, Outcome.MISSED, following)
    elif _has_later_one_rung(occurrence):
        _close(occurrence, Outcome.MISSED, now)
    elif is_still_asking:
        return following
    elif seen_at := _seen_since_it_rang(occurrence.record, items):
        day_ends = instant(local_day(seen_at, current_user().zone) + DAY)
        if now < day_ends:
            return day_ends
        _close(occurrence, Outcome.MISSED, day_ends)
    else:
        _close(occurrence, Outcome.MISSED, now)
    return None


def _seen_since_it_rang(record: TaskOccurrence, items: list[ScheduleItem]) -> datetime | None:
    seen = (item.answered_at_utc for item in items if item.answer in (Answer.SEEN, Answer.ACKNOWLEDGE))
    return max((at for at in seen if at and at >= (record.rang_at_utc or at)), default=None)


def _last_asked_at(occurrence: Occurrence, rings: list[Ring]) -> datetime:
    """When it last rang, unless it has been moved or reopened since, which leaves only its present rings."""
    record = occurrence.record
    if record and record.rang_at_utc and record.rang_at_utc >= (record.armed_at_utc or record.rang_at_utc):
        return max(occurrence.at_utc, record.rang_at_utc)
    here = f"{placement_key(occurrence)}|"
    return max([occurrence.at_utc, *(ring.at for ring in rings if ring.has_rung and ring.key.startswith(here))])


def _has_later_one_rung(occurrence: Occurrence) -> bool:
    """An edit can have a later occurrence ring at once, at a time before this one went out."""
    if not (occurrence.key and occurrence.record and (rang_at := occurrence.record.rang_at_utc)):
        return False
    since = max([rang_at, *(said.at for said in occurrence.overrides.values() if said.at)])
    later = occurrence.task.exceptions.filter(rang_at_utc__gt=since, due_at_utc__gt=occurrence.at_utc)
    return later.exists()


def _close(occurrence: Occurrence, outcome: Outcome, at: datetime, *, actor: str = "") -> None:
    assert occurrence.record
    _update(occurrence.record, **_decided(outcome, at, actor))
    if outcome == Outcome.MISSED:
        wake(NEW_MISS)
    with acting_as(actor or AMAYA):
        event_record(
            f"occurrence_{outcome}",
            at=at,
            subject_id=occurrence.task.pk,
            title=occurrence.title,
            occurrence=occurrence.key,
        )


def _decided(outcome: Outcome, at: datetime, actor: str = "") -> dict[str, Any]:
    return outcome_columns(outcome, now=at) | {"decided_by": actor or AMAYA}


def _new_row(occurrence: Occurrence, **columns: Any) -> TaskOccurrence:
    task = occurrence.task
    # Dated from before, since the reconciler takes a recent update for something that the user has said.
    return TaskOccurrence(task=task, key=occurrence.key, updated_at_utc=task.created_at_utc, **columns)


def _insert(rows: Iterable[TaskOccurrence], records: Exceptions) -> None:
    records.update({row.key: row for row in TaskOccurrence.objects.bulk_create(rows)})


def _update(row: TaskOccurrence, **columns: Any) -> None:
    TaskOccurrence.objects.filter(pk=row.pk).update(**columns)
    for name, value in columns.items():
        setattr(row, name, value)
