"""Everything that will ring: plain reminders, and each task's next ring, whether or not it has its item yet."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.errors import NotFound
from amaya_site.prepared import prepared
from amaya_site.times import DAY, instant, local_day
from schedule_app.models import ScheduleItem
from schedule_app.reminders.selectors import reminders_open
from schedule_app.rings import sync
from schedule_app.rings.derive import Ring
from schedule_app.rings.nagging import asks_again
from schedule_app.rings.selectors import next_rings, rings_among
from schedule_app.states import Status
from tasks_app.models import Task, TaskStatus

MOST_TASKS = 200


@dataclass(frozen=True)
class Pending:
    """It has an item, a ring, or both."""

    title: str
    at: datetime
    priority: str
    status: str
    task: Task | None
    item: ScheduleItem | None = None
    ring: Ring | None = None


def pending_reminders(now: datetime, *, most: int | None = None) -> list[Pending]:
    """Soonest first. Of a series, only the next ring and any that is snoozed or waiting for an answer."""
    found, listed, rings_today = [], set(), set()
    tomorrow = instant(local_day(now, current_user().zone) + DAY)
    for item in _open_items(most and most * 4):
        is_repeat = item.is_ring and item.occurrence_key and item.acknowledgment_status == Status.PENDING
        if not (is_repeat and item.task_id in rings_today):
            found.append(Pending(item.title, item.due_at, item.priority, item.acknowledgment_status, item.task, item))
            listed.add((item.task_id, item.source_key))
        # All of today's rings have items. A later item may have an earlier ring, with none, before it.
        if item.is_ring and item.acknowledgment_status == Status.PENDING and now < item.due_at < tomorrow:
            rings_today.add(item.task_id)
    soonest = _first_to_ring(most or MOST_TASKS)  # A nag gets its item only when it is due.
    others = _next_of([task for task in soonest if task.pk not in rings_today or asks_again(task)], now)
    found += (one for one in others if one.task and one.ring and (one.task.pk, one.ring.key) not in listed)
    return sorted(found, key=lambda one: one.at)[:most]


def rings_without_items(now: datetime, *, most: int) -> list[Pending]:
    """Soonest first, the next ring of tasks that have no item waiting to go out."""
    waiting = reminders_open().filter(task__isnull=False, acknowledgment_status__in=(Status.PENDING, Status.SNOOZED))
    tasks = _soonest_tasks().exclude(pk__in=waiting.values("task"))[: most * 10]
    return sorted(_next_of(list(tasks), now), key=lambda one: one.at)[:most]


@prepared
def _open_items(most: int | None) -> QuerySet[ScheduleItem]:
    return reminders_open().select_related("task")[:most]


@prepared
def _first_to_ring(most: int) -> QuerySet[Task]:
    return _soonest_tasks()[:most]


def _soonest_tasks() -> QuerySet[Task]:
    ahead = Task.objects.filter(status=TaskStatus.TODO, cursor__next_at_utc__isnull=False)
    return ahead.order_by("cursor__next_at_utc")


def _next_of(tasks: list[Task], now: datetime) -> list[Pending]:
    return [
        Pending(ring.title, ring.at, ring.priority, Status.PENDING, ring.occurrence.task, ring=ring)
        for ring in next_rings(tasks, now=now).values()
    ]


@user_transaction
def ring_item(task: Task, at: datetime, *, now: datetime) -> ScheduleItem:
    """The item of the task's ring in that second, made now if need be, so that the user can change or cancel it."""
    rings = rings_among([task], at, at + timedelta(seconds=1))
    if (ring := next((ring for ring in rings if ring.is_armed and not ring.has_rung), None)) is None:
        raise NotFound(_("This reminder has already been dealt with."))
    return sync.item_ensure(ring, sync.ring_items(task, occurrence_keys=[ring.occurrence.key]), now=now)
