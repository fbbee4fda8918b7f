"""The one path from tasks to schedule items, whatever the cause: an edit, Undo, an import, a setting or the time."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice

from django.db.models import Q, QuerySet

from amaya_site.prepared import prepared
from amaya_site.times import start_of_day
from schedule_app.models import Ending, ScheduleItem
from schedule_app.reminders.items import item_cancel
from schedule_app.rings import settle, sync
from schedule_app.rings.derive import Ring
from schedule_app.rings.nagging import AGAIN, asks_again, time_again
from schedule_app.rings.selectors import occurrence_rings, ring_records, task_rings
from schedule_app.states import Status
from tasks_app.models import Outcome, Task, TaskOccurrence, TaskStatus
from tasks_app.occurrence_queries import Exceptions
from tasks_app.occurrences import Occurrence, is_occurrence, occurrence_build, occurrences_touching
from tasks_app.outcomes import next_due_after
from tasks_app.series import is_planned

# Items are made up to a little past midnight, so that a ring at midnight is ready before it is due.
OVERLAP = timedelta(minutes=15)
# These bound the work of one pass, and so how long it holds the user's write lock.
MOST_ITEMS_AHEAD = 12
MOST_CAUGHT_UP = 60
MOST_ITEMS_AHEAD_IF_DENSE = 2
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Progress:
    reconciled_at: datetime  # Short of the present, while a long backlog is worked through.
    next_at: datetime | None


def reconcile(task: Task, *, since: datetime, now: datetime, is_new: bool = False) -> Progress:
    """Records what has fallen due from `since` on, and leaves the task with the items that it should have.

    It is safe to repeat. Call it inside a user transaction.
    """
    return _Pass(task, since, now).run(is_new=is_new)


def _is_next_nag(ring: Ring) -> bool:
    """Such a ring follows from the one before, so it is dealt with last, and gets its item only when it is due."""
    return ring.name == AGAIN and not (ring.has_rung or ring.is_moved)


@prepared
def _changed_rows(task_id: str, since: datetime, *, owed_too: bool) -> QuerySet[TaskOccurrence]:
    wanted = Q(task=task_id, updated_at_utc__gte=since)
    if owed_too:
        wanted |= Q(task=task_id, status=TaskStatus.TODO, due_at_utc__isnull=False)
    return TaskOccurrence.objects.filter(wanted).order_by()


@dataclass
class _Pass:
    task: Task
    since: datetime
    now: datetime
    records: Exceptions = field(default_factory=dict)
    items: list[ScheduleItem] = field(default_factory=list)
    touched: set[str] = field(default_factory=set)  # The keys of the occurrences whose items may be out of line.

    def run(self, *, is_new: bool) -> Progress:
        if not is_new:
            self._load_records()
        due, upto = self._rings_due()
        ahead, following = self._rings_ahead() if upto == self.now else ([], None)
        if not is_new:
            self._load_items([*due[-1:], *(ring for ring in due if ring.occurrence.record), *ahead])
        for ring in ahead:
            sync.item_ensure(ring, self.items, now=self.now)
        self._items_follow()
        self._ring(due, upto)
        wake_ups = [self._ready_by(following) if following else None, *(ring.at for ring in ahead[:1])]
        if self.task.is_open and self.task.needs_outcome:
            wake_ups += [self._note_due(upto), *self._ask_again(upto), *self._settle(upto)]
        return Progress(upto, upto if upto < self.now else min(filter(None, wake_ups), default=None))

    def _load_records(self) -> None:
        task = self.task
        self.records = ring_records([task], since=self.since)[task.pk]
        if not task.is_series:
            self.touched = {""}
            return
        owed_too = task.is_reminder_only or asks_again(task) or not task.is_open
        for row in _changed_rows(task.pk, self.since, owed_too=owed_too):
            self.records.setdefault(row.key, row)
            self.touched.add(row.key)

    def _load_items(self, rings: list[Ring]) -> None:
        keys = self.touched | {ring.occurrence.key for ring in rings}
        rung = [ring_key for key in self.touched & self.records.keys() for ring_key in self.records[key].rung]
        self.items = sync.ring_items(self.task, occurrence_keys=keys, ring_keys=rung)
        unknown = {item.occurrence_key for item in self.items} - self.records.keys()
        self.records |= {row.key: row for row in self.task.exceptions.filter(key__in=unknown)} if unknown else {}
        # A ring that was overridden or has rung goes with its row, which an edit may have given another key.
        owners = {ring_key: key for key, row in self.records.items() for ring_key in (*row.rung, *row.ring_overrides)}
        for item in self.items:
            if owners.get(item.source_key, item.occurrence_key) != item.occurrence_key:
                item.store(occurrence_key=owners[item.source_key])

    def _occurrence(self, key: str) -> Occurrence | None:
        task, row = self.task, self.records.get(key)
        if bool(key) != task.is_series:
            return None
        if key:
            exists = is_occurrence(task, row) if row else is_planned(task, key)
        else:
            exists = bool(task.anchor or (row and row.rings_until_utc))
        return occurrence_build(task, key, row) if exists else None

    def _rings_due(self) -> tuple[list[Ring], datetime]:
        """Those that have fallen due and not yet rung, and how far this pass gets."""
        found = task_rings(self.task, self.records, since=self.since, until=self.now + _TICK)
        unsent = (ring for ring in found if ring.is_armed and not ring.has_rung and not _is_next_nag(ring))
        due = list(islice(unsent, MOST_CAUGHT_UP))
        due.sort(key=lambda ring: ring.at)
        is_cut = len(due) == MOST_CAUGHT_UP and due[-1].at > self.since
        return due, due[-1].at if is_cut else self.now

    def _rings_ahead(self) -> tuple[list[Ring], Ring | None]:
        """Those that should have their items by now, and the first that need not."""
        found = task_rings(self.task, self.records, since=self.now + _TICK)
        ahead: list[Ring] = []
        most = MOST_ITEMS_AHEAD_IF_DENSE if self.task.is_dense else MOST_ITEMS_AHEAD
        for ring in (ring for ring in found if ring.is_armed and not _is_next_nag(ring)):
            if len(ahead) == most or self._ready_by(ring) > self.now:
                return ahead, None if len(ahead) == most else ring
            ahead.append(ring)
        return ahead, None

    def _ready_by(self, ring: Ring) -> datetime:
        return start_of_day(ring.at) - OVERLAP

    def _items_follow(self, keys: set[str] | None = None) -> None:
        for key, items in sync.by_occurrence(self.items).items():
            if keys is None or key in keys:
                sync.items_follow(self._occurrence(key), items, now=self.now)

    def _ring(self, due: list[Ring], upto: datetime) -> None:
        """A series' rings that never got out collapse into the last of them, which counts the others."""
        repeats = [ring for ring in due if self.task.is_series and not ring.is_moved]
        earlier = [ring for ring in repeats if ring.at < repeats[-1].at]
        for ring in [*(ring for ring in due if ring.is_moved or not repeats), *repeats[len(earlier) :]]:
            item = sync.item_ensure(ring, self.items, now=self.now)
            following = next_due_after(ring.occurrence, ring.at) if ring.is_moved and ring.at < upto else None
            settle.note_rung(ring, self.records, now=None if following and following <= upto else upto)
            if repeats and ring is repeats[-1]:
                self._absorb(item, ring, earlier=earlier)

    def _absorb(self, item: ScheduleItem, ring: Ring, *, earlier: list[Ring]) -> None:
        unsent = [
            other
            for other in self.items
            if other.acknowledgment_status in (Status.PENDING, Status.FAILED)
            and other.due_at < ring.at
            and not other.snoozed_until_utc
        ]
        for other in unsent:
            item_cancel(other, now=self.now, reason="a later repeat stands for it", ending=Ending.MERGED)
        passed = {one.occurrence.key for one in earlier} | {other.occurrence_key for other in unsent}
        if count := len(passed - {ring.occurrence.key}) + sum(other.missed_repeats for other in unsent):
            item.store(missed_repeats=item.missed_repeats + count)

    def _note_due(self, upto: datetime) -> datetime | None:
        """Records the occurrences that have come due, and returns when the next one does."""
        task, upcoming = self.task, None
        come_due: dict[str, Occurrence] = {}
        for occurrence in occurrences_touching(task, self.records, since=max(self.since, task.armed_at) - _TICK):
            if occurrence.over_at_utc > upto or len(come_due) > MOST_CAUGHT_UP:
                upcoming = occurrence.over_at_utc
                break
            if occurrence.over_at_utc > task.armed_at:
                come_due[occurrence.key] = occurrence
        only = self._occurrence(task.series_start) if task.repeats_after_completion else None
        if only and only.over_at_utc <= upto:  # It is owed even if it was past from the start.
            come_due[only.key] = only
        # An edit may have left one in the past.
        for key, row in self.records.items():
            is_candidate = not row.due_at_utc and (key in self.touched or row.rung)
            if is_candidate and (edited := self._occurrence(key)) and self._was_owed(edited, upto):
                come_due[key] = edited
        if not task.is_series and not task.is_reminder_only:
            return None  # The task's own deadline says all there is to record.
        waiting = [one for one in come_due.values() if not one.has_come_due]
        settle.note_due(sorted(waiting, key=lambda one: one.at_utc), self.records)
        return upcoming

    def _was_owed(self, occurrence: Occurrence, upto: datetime) -> bool:
        row, recorded_since = occurrence.record, self.task.recorded_since_utc or self.task.created_at_utc
        has_rung = bool(row and row.rang_at_utc and row.rang_at_utc >= min(recorded_since, self.since))
        # A new hour, or restoring one that was moved, can take an occurrence back to before the series was made.
        was_carried = bool(row and row.armed_at_utc)
        was_owed = has_rung or was_carried or occurrence.is_answered or occurrence.over_at_utc > recorded_since
        return was_owed and occurrence.over_at_utc <= upto

    def _ask_again(self, upto: datetime) -> list[datetime | None]:
        """Rings once for however many turns have passed, and returns when the next ones are."""
        if not asks_again(self.task) or upto < self.now:
            return []
        wake_ups: list[datetime | None] = []
        for key in [key for key, row in self.records.items() if row.status == TaskStatus.TODO]:
            ring = self._next_nag(key)
            if ring and ring.at <= self.now:
                following = next_due_after(ring.occurrence, ring.at)
                if following and following <= self.now:
                    continue
                self._nag(ring)
                ring = self._next_nag(key)
            if ring:
                settle.note_expected(ring)
                wake_ups.append(ring.at)
        return wake_ups

    def _next_nag(self, key: str) -> Ring | None:
        occurrence = self._occurrence(key)
        return next(
            filter(_is_next_nag, occurrence_rings(occurrence) if occurrence and occurrence.is_open else ()), None
        )

    def _nag(self, ring: Ring) -> None:
        while (later := time_again(ring.occurrence, last=ring.at, after=ring.at)) and later <= self.now:
            ring = replace(ring, at=later)
        earlier = sync.ring_items(self.task, occurrence_keys=[ring.occurrence.key])
        item = sync.item_ensure(ring, self.items, now=self.now)
        settle.note_rung(ring, self.records)
        sync.items_give_way(
            [one for one in earlier if one.occurrence_key == item.occurrence_key], to=item, now=self.now
        )
        self.items = sync.ring_items(self.task, occurrence_keys={one.occurrence_key for one in self.items})

    def _settle(self, upto: datetime) -> list[datetime | None]:
        if self.task.repeats_after_completion or not (self.task.is_reminder_only or self.task.pauses):
            return []
        items, wake_ups, closed = sync.by_occurrence(self.items), [], set()
        for key, row in self.records.items():
            occurrence = self._occurrence(key) if row.due_at_utc and row.is_open else None
            # A deadline is never missed, but it can be reopened inside a pause.
            if occurrence and (self.task.is_reminder_only or occurrence.outcome == Outcome.PAUSED):
                wake_ups.append(settle.settle(occurrence, items[key], now=upto))
                if row.status != TaskStatus.TODO:
                    closed.add(key)
        self._items_follow(closed)
        return wake_ups
