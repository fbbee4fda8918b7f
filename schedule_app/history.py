"""What was due and what became of it, for tasks and plain reminders alike."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.accounts.validators import find_zone
from amaya_site.errors import InvalidInput
from amaya_site.prepared import prepared
from amaya_site.times import DAY, LONG_AGO, When, from_key, instant, last_instant, placed, start_of_day
from schedule_app.models import Answer, Origin, ScheduleItem
from schedule_app.states import Status
from tasks_app.models import STATUS_OF, Outcome, Task, TaskKind, TaskOccurrence, TaskStatus
from tasks_app.occurrence_queries import IS_SERIES, near
from tasks_app.occurrences import Occurrence, occurrences_among
from tasks_app.series import isolated

NEW_MISS = "new_miss"  # A job that raises misses lists this in its `woken_by`.
MOST_ENTRIES = 5000
# A miss stays in the briefings for a day. One that has never been put to the user stays far longer.
MISS_IS_NEWS_FOR = DAY
MISS_IS_RAISED_WITHIN = timedelta(days=30)
_MISSED = STATUS_OF[Outcome.MISSED]


@dataclass(frozen=True, slots=True)
class Entry:
    """One occurrence of a task, or one plain reminder, which has a `schedule_item_id` instead of a `task_id`."""

    task_id: str | None
    title: str
    at: When
    outcome: Outcome
    seen: bool = False
    done_at: datetime | None = None
    decided_at: datetime | None = None
    decided_by: str = ""
    key: str = ""
    schedule_item_id: str | None = None
    was_raised: bool = False
    is_deadline: bool = False

    def is_overdue(self, now: datetime) -> bool:
        """A deadline is never missed: it stays open until it is answered."""
        return self.is_deadline and self.outcome == Outcome.OPEN and last_instant(self.at, current_user().zone) < now

    def label(self, now: datetime) -> str:
        return _("Overdue") if self.is_overdue(now) else str(self.outcome.label)


@dataclass(frozen=True)
class History:
    entries: list[Entry]  # Oldest first. Past the limit, only the latest.
    totals: dict[str, int]  # By outcome, of the whole span.
    is_truncated: bool
    overdue: int = 0  # How many of the open ones.

    def shown_total(self, outcome: Outcome) -> int:
        """People read the overdue apart from the open."""
        return self.totals[outcome] - (self.overdue if outcome == Outcome.OPEN else 0)


def history(
    *, since: datetime | None, until: datetime, now: datetime, task: Task | None = None, most: int | None = MOST_ENTRIES
) -> History:
    """What fell due in [since, until). With no task, also what was finished then, whenever it was due."""
    since, zone = since or LONG_AGO, current_user().zone
    task_id = task.pk if task else None
    totals = Counter(dict.fromkeys(Outcome.values, 0))
    entries = [
        *_of_rows(since, until, task),
        *_unrecorded(task_id, max(since, start_of_day(now)), until),
        *_of_one_offs(task_id, since, until),
        *(() if task else _of_plain(since, until, now)),
    ]
    entries.sort(key=lambda entry: instant(entry.at, zone))
    totals.update(entry.outcome.value for entry in entries)
    listed = entries[-most:] if most else entries
    return History(listed, dict(totals), len(listed) < len(entries), sum(one.is_overdue(now) for one in entries))


def history_of_days(*, first: date | None, last: date | None, now: datetime, task: Task | None = None) -> History:
    """With no last day, it runs through today, or through the task's own day if it is a one-off."""
    if first and last and last < first:
        raise InvalidInput(_("The end comes before the start."))
    own_day = (
        timezone.localdate(task.due_at_utc or task.start_at_utc or task.reminder_time_utc or now) if task else None
    )
    last = last or max(filter(None, [timezone.localdate(now), first, None if task and task.is_series else own_day]))
    return history(since=instant(first) if first else None, until=instant(last + DAY), now=now, task=task)


def streak(task: Task) -> int:
    """How many in a row have been done, up to the latest. A skip or a pause neither counts nor breaks it."""
    rows = task.exceptions.filter(key__gt="")
    last_missed = rows.filter(status=_MISSED).order_by("key").values_list("key", flat=True).last()
    done = rows.filter(status=TaskStatus.DONE)
    last_done = done.order_by("key").values_list("key", flat=True).last() or ""
    left_open = rows.filter(status=TaskStatus.TODO, due_at_utc__isnull=False, key__lt=last_done)
    last_left_open = left_open.order_by("key").values_list("key", flat=True).last()
    return done.filter(key__gt=max(last_missed or "", last_left_open or "")).count()


def recent_misses(now: datetime, *, most: int = 200, new_only: bool = False) -> list[Entry]:
    """Those that are news, or that have not yet been put to the user, the latest first."""
    found = [entry_of_record(row, row.task) for row in _missed_rows(now, most, new_only)]
    plain = (entry_of_reminder(item, now) for item in _unanswered_reminders(now, most, new_only))
    found += (entry for entry in plain if entry.outcome == Outcome.MISSED)
    zone = current_user().zone
    return sorted(found, key=lambda entry: instant(entry.at, zone), reverse=True)


@prepared
def _missed_rows(now: datetime, most: int, new_only: bool) -> QuerySet[TaskOccurrence]:
    rows = TaskOccurrence.objects.filter(_to_raise("decided_at_utc", now, new_only), status=_MISSED)
    # The last dose of a course finishes its task, but does not make up for one before it.
    still_counts = Q(task__status=TaskStatus.TODO) | Q(task__status=TaskStatus.DONE, key__gt="")
    return rows.filter(still_counts).select_related("task").order_by("-decided_at_utc")[:most]


@prepared
def _unanswered_reminders(now: datetime, most: int, new_only: bool) -> QuerySet[ScheduleItem]:
    unanswered = Q(acknowledgment_status=Status.IGNORED, answer="") | Q(answer=Answer.SEEN)
    items = _plain_reminders().filter(unanswered, _to_raise("last_reminded_at_utc", now, new_only))
    return items.order_by("-last_reminded_at_utc")[:most]


def _to_raise(missed_at: str, now: datetime, new_only: bool) -> Q:
    """`missed_at` names a column."""
    is_new, is_news = Q(raised_at_utc=None), Q((f"{missed_at}__gte", now - MISS_IS_NEWS_FOR))
    return Q((f"{missed_at}__gte", now - MISS_IS_RAISED_WITHIN)) & (is_new if new_only else is_new | is_news)


@user_transaction
def misses_mark_raised(misses: Iterable[Entry], *, now: datetime) -> None:
    """Marks each with the earlier misses of its task, which a message counts rather than lists."""
    new = [entry for entry in misses if not entry.was_raised]
    rows = TaskOccurrence.objects.filter(task__in={entry.task_id for entry in new}, status=_MISSED)
    rows.filter(raised_at_utc=None, decided_at_utc__lte=now).update(raised_at_utc=now)
    ScheduleItem.objects.filter(pk__in={entry.schedule_item_id for entry in new}).update(raised_at_utc=now)


def entry_of(occurrence: Occurrence) -> Entry:
    task, row = occurrence.task, occurrence.record
    if row and row.status != TaskStatus.TODO and (occurrence.key or task.is_open):
        done_at, decided_at, decided_by = row.completed_at_utc, row.decided_at_utc, row.decided_by
    elif task.is_open:
        done_at, decided_at, decided_by = None, None, ""
    else:
        done_at, decided_at, decided_by = task.completed_at_utc, task.updated_at_utc, task.closed_by
    return Entry(
        task_id=task.pk,
        title=occurrence.title,
        at=occurrence.at,
        outcome=occurrence.outcome,
        seen=bool(row and row.seen_at_utc) or occurrence.outcome == Outcome.DONE,
        done_at=done_at,
        decided_at=decided_at or done_at,
        decided_by=decided_by,
        key=occurrence.key,
        was_raised=bool(row and row.raised_at_utc),
        is_deadline=task.kind == TaskKind.DUE,
    )


def entry_of_reminder(item: ScheduleItem, now: datetime) -> Entry:
    """A plain reminder is its own occurrence, so its answer is its outcome."""
    outcome, decided_at = Outcome.OPEN, item.answered_at_utc
    if item.answer in (Answer.ACKNOWLEDGE, Answer.DONE):
        outcome = Outcome.DONE
    elif item.answer == Answer.SKIP:
        outcome = Outcome.SKIPPED
    elif item.answer == Answer.SEEN and item.answered_at_utc:
        day_ends = start_of_day(item.answered_at_utc + DAY)
        outcome, decided_at = (Outcome.MISSED, day_ends) if now >= day_ends else (Outcome.OPEN, None)
    elif item.acknowledgment_status == Status.IGNORED:
        outcome, decided_at = Outcome.MISSED, decided_at or item.last_reminded_at_utc
    return Entry(
        task_id=None,
        title=item.title,
        at=item.due_at,
        outcome=outcome,
        seen=bool(item.answer or item.snoozed_until_utc),
        done_at=item.answered_at_utc if outcome == Outcome.DONE else None,
        decided_at=decided_at,
        decided_by=item.answered_by,
        schedule_item_id=item.pk,
        was_raised=bool(item.raised_at_utc),
    )


def _of_rows(since: datetime, until: datetime, task: Task | None) -> Iterator[Entry]:
    """A series' past is read from its rows alone, so no later edit rewrites it."""
    zone = current_user().zone
    days = str((since - 2 * DAY).date()), str((until + 2 * DAY).date())
    wanted = Q(key__range=days) | Q(moved_to__range=days)
    if not task:
        wanted |= Q(completed_at_utc__gte=since, completed_at_utc__lt=until)
    rows = (task.exceptions if task else TaskOccurrence.objects).filter(wanted, _is_on_record(), key__gt="")
    owners = {task.pk: task} if task else Task.objects.filter(pk__in=rows.values("task")).in_bulk()
    for row in rows.order_by().defer("rung", "ring_overrides").iterator():
        if row.task_id in owners:
            entry = entry_of_record(row, owners[row.task_id])
            was_finished_then = not task and entry.done_at and since <= entry.done_at < until
            if was_finished_then or since <= instant(entry.at, zone) < until:
                yield entry


def _is_on_record() -> Q:
    was_seen = Q(seen_at_utc__isnull=False, task__start_at_utc=None, task__due_at_utc=None)
    return Q(due_at_utc__isnull=False) | ~Q(status=TaskStatus.TODO) | was_seen


def entry_of_record(row: TaskOccurrence, task: Task) -> Entry:
    """It needs nothing of the task's times, which may have changed or gone since."""
    at: When = task.anchor or task.created_at_utc
    if row.key:
        at = from_key(row.moved_to or row.key)
        if isinstance(at, datetime):
            has_own_zone = task.is_zone_pinned and find_zone(task.timezone)
            at = row.due_at_utc or placed(at, task.zone if has_own_zone else current_user().zone)
    status = task.status if row.status == TaskStatus.TODO or not (row.key or task.is_open) else row.status
    return entry_of(Occurrence(task, row.key, row.title or task.title, status, at, None, None, None, row))


def _tasks(only_id: str | None) -> QuerySet[Task]:
    return Task.objects.all() if only_id is None else Task.objects.filter(pk=only_id)


@prepared
def _series_near(task_id: str | None, since: datetime, until: datetime) -> QuerySet[Task]:
    series = _tasks(task_id).filter(IS_SERIES, status=TaskStatus.TODO, is_fixed_time_event=False)
    return series.filter(near(since, until))


def _unrecorded(task_id: str | None, since: datetime, until: datetime) -> Iterator[Entry]:
    """The occurrences of series that have yet to come due."""
    if since >= until:
        return
    wanting = [task for task in _series_near(task_id, since, until) if task.needs_outcome]
    most = MOST_ENTRIES // max(len(wanting), 1) + 1
    for one in occurrences_among(wanting, since, until, most_per_series=most):
        is_listed = one.has_come_due or (one.record and one.record.seen_at_utc and one.task.is_reminder_only)
        if one.is_open and not is_listed and since <= one.at_utc and one.over_at_utc > one.task.armed_at:
            yield entry_of(one)


def _one_offs(task_id: str | None, since: datetime, until: datetime) -> QuerySet[Task]:
    is_done = Q(status=TaskStatus.DONE)
    finished_then = Q(completed_at_utc__gte=since, completed_at_utc__lt=until)
    dated_then = Q(at__gte=since, at__lt=until) & (is_done | Q(start_at_utc=None) | Q(due_at_utc__isnull=False))
    wanted = dated_then | (finished_then if task_id is None else finished_then & Q(at=None))
    dated = _tasks(task_id).annotate(at=Coalesce("due_at_utc", "start_at_utc", "reminder_time_utc"))
    return dated.filter(wanted, series_start="")


@prepared
def _rows_of_one_offs(task_id: str | None, since: datetime, until: datetime) -> QuerySet[TaskOccurrence]:
    return TaskOccurrence.objects.filter(key="", task__in=_one_offs(task_id, since, until).values("pk"))


def _of_one_offs(task_id: str | None, since: datetime, until: datetime) -> Iterator[Entry]:
    rows = {row.task_id: row for row in _rows_of_one_offs(task_id, since, until)}
    for task in _one_offs(task_id, since, until).defer("content", "reminder_prompt").iterator():
        row = rows.get(task.pk)
        dated_at = task.due_at_utc or task.start_at_utc or task.reminder_time_utc
        at: When = dated_at or task.completed_at_utc or task.updated_at_utc
        with isolated(task):
            at = task.due or task.anchor or at
        status = row.status if row and task.is_open else task.status
        yield entry_of(Occurrence(task, "", task.title, status, at, None, None, None, row))


def _of_plain(since: datetime, until: datetime, now: datetime) -> Iterator[Entry]:
    due_then = Q(at__gte=since, at__lt=until)
    finished_then = Q(answer=Answer.ACKNOWLEDGE, answered_at_utc__gte=since, answered_at_utc__lt=until)
    items = _plain_reminders().annotate(at=Coalesce("snoozed_until_utc", "reminder_time_utc"))
    return (entry_of_reminder(item, now) for item in items.filter(due_then | finished_then).iterator())


def _plain_reminders() -> QuerySet[ScheduleItem]:
    """Not those that were cancelled, nor those that were put off and have a successor."""
    items = ScheduleItem.objects.filter(task=None, origin=Origin.QUICK_COMMAND, source_key="")
    return items.exclude(acknowledgment_status=Status.CANCELLED).exclude(answer=Answer.SNOOZE)
