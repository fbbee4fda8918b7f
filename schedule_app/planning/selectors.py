"""Reads accepted plans. A block of one is a schedule item with the origin `plan` and an end."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property

from django.db.models import Q, QuerySet
from django.utils import timezone

from amaya_site.times import DAY
from schedule_app.models import Answer, Origin, ScheduleItem
from schedule_app.planning.busy import whole_day
from schedule_app.planning.changes import Row
from schedule_app.planning.spans import Span
from schedule_app.states import OPEN, Status
from tasks_app.models import Task, TaskStatus


@dataclass(frozen=True)
class Block:
    """A sitting at one task."""

    task: Task
    occurrence_key: str
    span: Span
    title: str = field(compare=False)
    is_part: bool = field(default=False, compare=False)  # More of the task is left after it.
    is_pinned: bool = field(default=False, compare=False)

    @property
    def key(self) -> str:
        return chore_key(self.task.pk, self.occurrence_key)

    @property
    def row(self) -> Row:
        return self.key, self.span, self.title


@dataclass(frozen=True)
class Booked:
    """The accepted plan, sorted by what a new plan or a repair may do with it."""

    replaceable: list[ScheduleItem]
    standing: list[ScheduleItem]  # Done, begun or pinned: they keep their time, and count towards their task.
    is_afresh: bool

    @cached_property
    def movable(self) -> list[Block]:
        return blocks_of(self.replaceable)

    @cached_property
    def fixed(self) -> list[Block]:
        return blocks_of(self.standing)


def chore_key(task_id: str | None, occurrence_key: str = "") -> str:
    return f"{task_id}{occurrence_key}"


def booked_blocks(*, since: datetime, now: datetime, is_afresh: bool = False) -> Booked:
    """Blocks on the days before `since` stand. Planning afresh also frees a running block that has no answer."""
    first_midnight, booked = whole_day(timezone.localdate(since)).start, Booked([], [], is_afresh)
    for item in plan_items().exclude(end_at_utc=None):
        span, is_open = blocks_of([item])[0].span, item.acknowledgment_status in OPEN
        has_begun = span.start <= now and not is_afresh
        is_chosen = (item.is_pinned or item.snoozed_until_utc) and (span.start > now or not is_afresh)
        if item.answer or (span.end > now and (has_begun or is_chosen or span.start < first_midnight)):
            booked.standing.append(item)
        elif is_open and span.end > now:
            booked.replaceable.append(item)
    return booked


def plan_items() -> QuerySet[ScheduleItem]:
    """The blocks that still stand for work to do or work done, in order."""
    items = ScheduleItem.objects.filter(origin=Origin.PLAN, task__status=TaskStatus.TODO)
    items = items.exclude(acknowledgment_status=Status.CANCELLED).exclude(answer__in=(Answer.SKIP, Answer.SNOOZE))
    return items.select_related("task").order_by("reminder_time_utc", "pk")


def plan_items_on(day: date) -> QuerySet[ScheduleItem]:
    span = whole_day(day)
    return plan_items().filter(reminder_time_utc__gte=span.start, reminder_time_utc__lt=span.end)


def replaceable_items(day: date) -> list[ScheduleItem]:
    """That day's blocks that the user has not taken up yet."""
    return list(plan_items_on(day).filter(acknowledgment_status__in=OPEN))


def accepted_blocks(day: date, *, now: datetime) -> list[Block]:
    """What is left of that day's plan."""
    return blocks_of(plan_items_on(day).filter(Q(end_at_utc__gt=now) | Q(acknowledgment_status=Status.SNOOZED)))


def blocks_overlapping(spans: list[Span]) -> list[Block]:
    """The blocks not yet taken up that lie in any of `spans`, which are in order."""
    if not spans:
        return []
    waiting = blocks_of(plan_items().filter(acknowledgment_status__in=OPEN, end_at_utc__gt=spans[0].start - DAY))
    return [block for block in waiting if any(map(block.span.overlaps, spans))]


def blocks_of(items: Iterable[ScheduleItem]) -> list[Block]:
    """A snoozed block keeps its length."""
    return [
        Block(
            item.task,
            item.source_key,
            Span(item.due_at, item.end_at_utc + (item.due_at - item.reminder_time_utc)),
            item.title,
            is_pinned=item.is_pinned,
        )
        for item in items
        if item.task and item.end_at_utc
    ]
