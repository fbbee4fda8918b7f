"""What lies on given days, in order of time: events, deadlines and reminders, with repeats written out."""

import heapq
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from amaya_site.accounts.scope import current_user
from amaya_site.prepared import prepared
from amaya_site.thread_switching import LongLoop
from amaya_site.times import When, instant
from schedule_app.history import entry_of_reminder
from schedule_app.models import Answer, Origin, ScheduleItem
from schedule_app.reminders.selectors import reminders_between
from schedule_app.rings.derive import Ring
from schedule_app.rings.selectors import ring_records, task_rings
from schedule_app.states import OPEN, Status
from tasks_app.models import DETAIL_COLUMNS, Outcome, Task, TaskKind, TaskStatus
from tasks_app.occurrence_queries import Exceptions, near
from tasks_app.occurrences import Occurrence, length_of, occurrence_build, occurrences_touching
from tasks_app.series import isolated

# Of all series together. They take turns, so a dense one cannot crowd out a daily one, and one-offs are never cut.
MOST_REPEATS = 6000
PAST = "past"  # The status of a reminder that had passed before its task was made.
SEEN = "seen"
STATUS_LABELS = (
    dict(Status.choices) | dict(TaskStatus.choices) | dict(Outcome.choices) | {SEEN: _("Seen"), PAST: _("Past")}
)
_IS_RING = Q(task__isnull=False, source_key__contains="|") | Q(origin__in=(Origin.TASK, Origin.RECURRING))
_ITEM_COLUMNS = ("task", "source_key", "acknowledgment_status", "answer")


@dataclass(frozen=True, slots=True)
class AgendaEntry:
    title: str
    at: When
    kind: str  # A TaskKind.
    priority: str
    # A TaskStatus for an event or a deadline. For a reminder, its outcome if it has one, else a Status, SEEN or PAST.
    status: str
    end_at: When | None = None
    schedule_item_id: str | None = None
    task_id: str | None = None
    origin: str = Origin.TASK.value


@dataclass(frozen=True)
class Days:
    entries: list[AgendaEntry]
    is_truncated: bool  # Some series has more in these days than is listed.


def agenda(*, start: date, days: int) -> list[AgendaEntry]:
    return agenda_of_days(start=start, days=days).entries


def agenda_of_days(*, start: date, days: int, answered_too: bool = False, most_repeats: int = MOST_REPEATS) -> Days:
    """A default ring is not listed beside its event or deadline, unless the user has given it another time.

    A reminder that was finished or skipped before it rang is left out, unless `answered_too`.
    """
    zone, now = current_user().zone, timezone.now()
    since, until = instant(start), instant(start + timedelta(days=days))
    tasks = _tasks_shown(since, until)
    records = _records(tasks, since, until)
    entries = [_of_item(item, now) for item in _own_items(since, until)]
    rings: list[Ring] = []
    streams = [(task, _contents(task, records[task.pk], since, until)) for task in tasks]
    found, is_truncated = _take_turns(streams, most=most_repeats)
    for one in found:
        if isinstance(one, AgendaEntry):
            entries.append(one)
        elif one.occurrence.is_open or one.has_rung or _is_history(one, now) or (answered_too and _is_dose(one)):
            rings.append(one)
    entries += _of_rings(rings, since)
    entries.sort(key=lambda entry: (instant(entry.at, zone), isinstance(entry.at, datetime)))
    return Days(entries, is_truncated)


@prepared
def _tasks_shown(since: datetime, until: datetime) -> QuerySet[Task]:
    return Task.objects.filter(near(since, until)).exclude(status=TaskStatus.CANCELLED).defer(*DETAIL_COLUMNS)


@prepared
def _own_items(since: datetime, until: datetime) -> QuerySet[ScheduleItem]:
    return reminders_between(since, until).exclude(_IS_RING)


@prepared
def _ring_items(since: datetime, until: datetime) -> QuerySet[ScheduleItem]:
    return reminders_between(since, until).filter(_IS_RING).only(*_ITEM_COLUMNS)


def _records(tasks: list[Task], since: datetime, until: datetime) -> dict[str, Exceptions]:
    longest = max((length_of(task) for task in tasks if task.is_series), default=timedelta(0))
    return ring_records(tasks, since=since - longest, until=until)


def _contents(task: Task, records: Exceptions, since: datetime, until: datetime) -> Iterator[AgendaEntry | Ring]:
    """A series that has been ended has no future, so only what was done or missed is shown of it."""
    streams: list[Iterator[AgendaEntry | Ring]] = []
    if task.is_fixed_time_event and not task.is_series and task.due_at_utc and since <= task.due_at_utc < until:
        yield _of_deadline(task)
    if (task.start or task.due) and (task.is_open or not task.is_series):
        found = occurrences_touching(task, records, since=since, until=until)
        streams.append(_of_occurrence(one) for one in found if one.outcome not in (Outcome.SKIPPED, Outcome.PAUSED))
    elif task.start or task.due:
        done = (occurrence_build(task, key, row) for key, row in records.items() if row.status == TaskStatus.DONE)
        streams.append(_of_occurrence(one) for one in done if since <= one.at_utc < until)
    if task.reminder_time_utc or records:
        rings = task_rings(task, records, since=since, until=until, closed_too=True, defaults_too=False)
        streams.append(ring for ring in rings if not ring.is_merged and (ring.is_moved or not ring.is_default))
    if len(streams) == 1:
        yield from streams[0]
    else:
        yield from heapq.merge(*streams, key=lambda one: instant(one.at, task.zone))


def _take_turns(
    streams: list[tuple[Task, Iterator[AgendaEntry | Ring]]], *, most: int
) -> tuple[list[AgendaEntry | Ring], bool]:
    """Everything of the one-offs, and up to `most` of the series. Also says whether any was left."""
    found: list[AgendaEntry | Ring] = []
    for task, stream in streams:
        if not task.is_series:
            with isolated(task):
                found += stream
    waiting = deque(pair for pair in streams if pair[0].is_series)
    room, loop = max(most, len(waiting)), LongLoop()
    while waiting:
        loop.give_way()
        task, stream = waiting.popleft()
        with isolated(task):
            if one := next(stream, None):
                if not room:
                    return found, True
                found.append(one)
                waiting.append((task, stream))
                room -= 1
    return found, False


def _is_dose(ring: Ring) -> bool:
    return ring.occurrence.task.is_reminder_only and ring.occurrence.is_answered and not ring.is_notice


def _is_history(ring: Ring, now: datetime) -> bool:
    return ring.occurrence.has_come_due and ring.at <= now and ring.occurrence.outcome != Outcome.PAUSED


def _of_occurrence(occurrence: Occurrence) -> AgendaEntry:
    task = occurrence.task
    return AgendaEntry(
        title=occurrence.title,
        at=occurrence.at,
        kind=occurrence.kind.value,
        priority=task.priority,
        status=occurrence.status,
        end_at=occurrence.end if occurrence.kind == TaskKind.EVENT else None,
        task_id=task.pk,
        origin=_origin(task),
    )


def _of_deadline(task: Task) -> AgendaEntry:
    assert task.due
    return AgendaEntry(task.title, task.due, TaskKind.DUE.value, task.priority, task.status, task_id=task.pk)


def _of_item(item: ScheduleItem, now: datetime) -> AgendaEntry:
    outcome = entry_of_reminder(item, now).outcome if not item.task_id else Outcome.OPEN
    return AgendaEntry(
        title=item.title,
        at=item.due_at,
        kind=TaskKind.REMINDER.value,
        priority=item.priority,
        status=_state_of(item) if outcome == Outcome.OPEN else outcome.value,
        end_at=item.end_at_utc,
        schedule_item_id=item.pk,
        task_id=item.task_id,
        origin=item.origin,
    )


def _of_rings(rings: list[Ring], since: datetime) -> Iterator[AgendaEntry]:
    """With its item's id and state, for a ring that is near enough to have one."""
    if not rings:
        return
    stored = _ring_items(since, max(ring.at for ring in rings) + timedelta(seconds=1))
    items = {(item.task_id, item.source_key): item for item in stored}
    for ring in rings:
        occurrence, task = ring.occurrence, ring.occurrence.task
        item = items.get((task.pk, ring.key))
        if not occurrence.is_open:
            status = occurrence.outcome.value
        else:
            status = _state_of(item) if item else Status.PENDING.value if ring.is_armed and not ring.has_rung else PAST
        yield AgendaEntry(
            title=ring.title,
            at=ring.at,
            kind=TaskKind.REMINDER.value,
            priority=ring.priority,
            status=status,
            schedule_item_id=item.pk if item else None,
            task_id=task.pk,
            origin=_origin(task),
        )


def _state_of(item: ScheduleItem) -> str:
    """Of a reminder that has no outcome of its own, such as a notice."""
    if item.acknowledgment_status in OPEN:
        return item.acknowledgment_status
    states: dict[str, str] = {"": Status.SENT, Answer.SKIP: Outcome.SKIPPED, Answer.DONE: Outcome.DONE}
    return str(states.get(item.answer, SEEN))


def _origin(task: Task) -> str:
    return (Origin.RECURRING if task.is_series else Origin.TASK).value
