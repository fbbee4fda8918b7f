"""Which tasks a plan is made of, and what each asks of the solver."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from amaya_site.times import DAY, When, instant, last_instant, start_of_day
from schedule_app.planning.busy import event_span
from schedule_app.planning.hours import is_planned
from schedule_app.planning.selectors import Block, chore_key
from schedule_app.planning.spans import Span
from schedule_app.planning.work import Work
from tasks_app.models import PRIORITY_RANK, BuiltInList, Task, TaskKind, TaskList, TaskStatus
from tasks_app.occurrences import Occurrence, occurrences_between, upcoming_occurrences
from tasks_app.selectors import by_urgency

ASSUMED_MINUTES = 30
# Nobody gets through more than this before they plan again.
MOST_WITH_DEADLINES, MOST_OVERDUE, MOST_OTHERS, MOST_SERIES = 300, 100, 200, 20
SERIES_LOOK_AHEAD = timedelta(days=7)
_MOST_PER_SERIES = 8

_ESTIMATED = Q(estimated_duration_minutes__gt=0)
_ONLY_A_REMINDER = Q(reminder_time_utc__isnull=False, start_at_utc=None, due_at_utc=None)
_ON_A_CHECKLIST = Q(task_list__name=BuiltInList.CHECKLIST, due_at_utc=None)


@dataclass(frozen=True)
class Chore:
    """A task, or one occurrence of a repeating one, that takes time."""

    task: Task
    occurrence_key: str
    title: str
    due: When | None
    work: Work

    def block(self, span: Span, *, is_part: bool) -> Block:
        return Block(self.task, self.occurrence_key, span, self.title, is_part)


def backlog(*, now: datetime, until: datetime) -> dict[str, Chore]:
    """By their work's key, the most urgent first."""
    family = _Family(_most_pressing(now, until))
    chores = [*(family.chore(task, now=now) for task in family.tasks.values()), *_repeating_chores(now)]
    return {chore.work.key: chore for chore in chores}


def _unplanned_list_ids() -> set[str]:
    return {one.pk for one in TaskList.objects.all() if not is_planned(one)}


def _flexible() -> QuerySet[Task]:
    tasks = Task.objects.filter(status=TaskStatus.TODO, is_fixed_time_event=False)
    return tasks.exclude(task_list__in=_unplanned_list_ids())


def _most_pressing(now: datetime, until: datetime) -> list[Task]:
    """A checklist item or a bare reminder takes no time worth planning, unless it is given an estimate."""
    tasks = _flexible().filter(_ESTIMATED | ~(_ONLY_A_REMINDER | _ON_A_CHECKLIST), series_start="")
    tasks = tasks.exclude(start_at_utc__gte=until)
    return [
        *by_urgency(tasks.filter(due_at_utc__lt=now))[:MOST_OVERDUE],
        *tasks.filter(due_at_utc__range=(now, until)).order_by("due_at_utc", "pk")[:MOST_WITH_DEADLINES],
        *by_urgency(tasks.filter(Q(due_at_utc=None) | Q(due_at_utc__gt=until)))[:MOST_OTHERS],
    ]


class _Family:
    """Some tasks with their open parents, subtasks and blockers, without which they cannot be put in order."""

    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = {task.pk: task for task in tasks}
        while tasks:
            linked = {pk for task in tasks for pk in (task.parent_task_id, task.blocked_by_task_id) if pk}
            relatives = Task.objects.filter(Q(pk__in=linked) | Q(parent_task__in=tasks), status=TaskStatus.TODO)
            tasks = [task for task in relatives.order_by("pk") if task.pk not in self.tasks]
            self.tasks |= {task.pk: task for task in tasks}
        self._never_planned = _unplanned_list_ids()
        self._subtasks: dict[str | None, list[Task]] = defaultdict(list)
        for subtask in Task.objects.filter(parent_task__in=self.tasks).exclude(status=TaskStatus.CANCELLED):
            self._subtasks[subtask.parent_task_id].append(subtask)
        self._waits_for = {pk: list(filter(None, [task.blocked_by_task_id])) for pk, task in self.tasks.items()}
        for task in self.tasks.values():  # A parent ends after its subtasks.
            self._imply(task, (one.pk for one in self._subtasks[task.pk] if not one.is_series))
        for task in self.tasks.values():  # What holds up a parent holds up its subtasks.
            self._imply(task, filter(None, (parent.blocked_by_task_id for parent in self._parents(task))))

    def chore(self, task: Task, *, now: datetime) -> Chore:
        if task.is_fixed_time_event or task.is_series:
            return Chore(task, "", task.title, None, Work(task.pk, 0, not_before=_next_over_at(task, now)))
        starts = [one.start_at_utc for one in (task, *self._parents(task)) if one.start_at_utc]
        work = Work(
            key=task.pk,
            minutes=0 if task.task_list_id in self._never_planned else self._own_minutes(task),
            deadline=task.due_at_utc,
            rank=PRIORITY_RANK[task.priority],
            after=tuple(self._waits_for[task.pk]),
            not_before=max(starts, default=None),
        )
        return Chore(task, "", task.title, task.due, work)

    def _imply(self, task: Task, blockers: Iterable[str]) -> None:
        """An order that is only implied gives way where it would close a cycle, which could never be planned."""
        for blocker in blockers:
            seen, reached = set[str](), {blocker}
            while reached and task.pk not in reached:
                seen |= reached
                reached = {pk for one in reached for pk in self._waits_for.get(one, ())} - seen
            if not reached:
                self._waits_for[task.pk].append(blocker)

    def _parents(self, task: Task) -> Iterator[Task]:
        while (parent := self.tasks.get(task.parent_task_id or "")) and parent.kind != TaskKind.EVENT:
            yield (task := parent)

    def _own_minutes(self, task: Task) -> int:
        """A parent's estimate covers its subtasks."""
        if not (subtasks := self._subtasks[task.pk]):
            return task.estimated_duration_minutes or ASSUMED_MINUTES
        covered = sum(one.estimated_duration_minutes or ASSUMED_MINUTES for one in subtasks)
        return max((task.estimated_duration_minutes or 0) - covered, 0)


def _next_over_at(task: Task, now: datetime) -> datetime | None:
    """Something that waits for an event, or for a repeating task, can start once the next one is over."""
    since = now if task.is_series else now - DAY  # An event with no end may still be going on.
    if not (upcoming := next(upcoming_occurrences(task, since=since), None)):
        return None
    is_timed_event = upcoming.kind == TaskKind.EVENT and not upcoming.is_all_day
    return event_span(upcoming).end if is_timed_event else upcoming.over_at_utc


def _repeating_chores(now: datetime) -> Iterator[Chore]:
    """Only a series with an estimate is work. One that repeats at a set time with no deadline has its place already."""
    series = _flexible().filter(_ESTIMATED, series_start__gt="").exclude(blocked_by_task__status=TaskStatus.TODO)
    series = series.filter(Q(due_at_utc__isnull=False) | Q(start_date__isnull=False))
    tasks = Task.objects.filter(pk__in=list(by_urgency(series).values_list("pk", flat=True)[:MOST_SERIES]))
    previous: dict[str, Occurrence] = {}
    since, until = start_of_day(now), now + SERIES_LOOK_AHEAD
    for one in occurrences_between(since, until, tasks=tasks, closed_too=True, most_per_series=_MOST_PER_SERIES):
        if one.is_open:
            yield _occurrence_chore(one, previous.get(one.task.pk))
        previous[one.task.pk] = one


def _occurrence_chore(occurrence: Occurrence, previous: Occurrence | None) -> Chore:
    """It can be started on the day after the one before it, so tomorrow's practice is not planned for today."""
    task, due = occurrence.task, occurrence.due or occurrence.at
    opens = min(start_of_day(previous.at + DAY), start_of_day(occurrence.at)) if previous else None
    work = Work(
        key=chore_key(task.pk, occurrence.key),
        minutes=task.estimated_duration_minutes or ASSUMED_MINUTES,
        deadline=last_instant(due, task.zone),
        rank=PRIORITY_RANK[task.priority],
        not_before=instant(occurrence.start, task.zone) if occurrence.start else opens,
    )
    return Chore(task, occurrence.key, occurrence.title, due, work)
