"""Everything that will ring: plain reminders, and each task's next ring, whether or not it has its item yet."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import NotFound
from schedule_app.models import ScheduleItem
from schedule_app.reminders.selectors import reminders_open
from schedule_app.rings import sync
from schedule_app.rings.derive import Ring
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
    found, has_next = [], set()
    for item in reminders_open().select_related("task")[: most and most * 4]:
        is_repeat = item.is_ring and item.occurrence_key and item.acknowledgment_status == Status.PENDING
        if not (is_repeat and item.task_id in has_next):
            found.append(Pending(item.title, item.due_at, item.priority, item.acknowledgment_status, item.task, item))
        if item.is_ring and item.acknowledgment_status in (Status.PENDING, Status.SNOOZED):
            has_next.add(item.task_id)
    ahead = Task.objects.filter(status=TaskStatus.TODO, cursor__next_at_utc__isnull=False).order_by(
        "cursor__next_at_utc"
    )
    tasks = [task for task in ahead[: most or MOST_TASKS] if task.pk not in has_next]
    for ring in next_rings(tasks, now=now).values():
        found.append(Pending(ring.title, ring.at, ring.priority, Status.PENDING, ring.occurrence.task, ring=ring))
    return sorted(found, key=lambda one: one.at)[:most]


@user_transaction
def ring_item(task: Task, at: datetime, *, now: datetime) -> ScheduleItem:
    """The item of the task's ring in that second, made now if need be, so that the user can change or cancel it."""
    rings = rings_among([task], at, at + timedelta(seconds=1))
    if (ring := next((ring for ring in rings if ring.is_armed and not ring.has_rung), None)) is None:
        raise NotFound(_("This reminder has already been dealt with."))
    return sync.item_ensure(ring, sync.ring_items(task, occurrence_keys=[ring.occurrence.key]), now=now)
