"""Turns a plan into schedule items, takes that back, and keeps the items in step with their tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict
from amaya_site.events.services import event_record
from amaya_site.prepared import prepared
from amaya_site.text import clock_text
from schedule_app.models import Origin, Proposal, ScheduleItem
from schedule_app.planning.busy import whole_day
from schedule_app.planning.outlook import minutes_by_key
from schedule_app.planning.proposals import Plan, proposal_store
from schedule_app.planning.selectors import (
    Block,
    Booked,
    booked_blocks,
    plan_items,
    plan_items_on,
    replaceable_items,
)
from schedule_app.planning.spans import Span
from schedule_app.reminders.services import reminder_cancel, reminder_create, reminder_reopen, reminder_update
from schedule_app.states import OPEN, Status
from tasks_app.models import Priority, Task, TaskStatus
from tasks_app.occurrences import occurrence_get


@dataclass(frozen=True)
class Acceptance:
    """The ids of the schedule items concerned."""

    created: list[str]
    kept: list[str]
    dropped: list[str]
    cut_short: dict[str, str]  # With the end that each had, in ISO 8601.
    proposal_id: str = ""

    @property
    def changed_anything(self) -> bool:
        return bool(self.created or self.dropped or self.cut_short)


@user_transaction
def plan_accept(*, plan: Plan, now: datetime) -> Acceptance:
    """Makes `plan` the plan of its days in place of any other. Blocks that are there already stay as they are."""
    booked = booked_blocks(since=plan.start, now=now, is_afresh=plan.is_afresh)
    wanted = plan.to_book
    if wanted is None:
        wanted = [*plan.blocks, *(one for one in booked.movable if not one.span.overlaps(whole_day(plan.day)))]
    acceptance = blocks_book(wanted, booked, now=now)
    if plan.is_afresh:
        acceptance = replace(acceptance, cut_short=_cut_unanswered_short(plan.day, now))
    if not acceptance.changed_anything:
        return acceptance
    proposal = proposal_store(plan, now=now)
    proposal.store(accepted_at_utc=now, unbooked=minutes_by_key(one for one in plan.elsewhere if one not in wanted))
    event_record("plan_accepted", at=now, day=plan.day, blocks=len(plan.blocks))
    return replace(acceptance, proposal_id=proposal.pk)


def blocks_book(blocks: Sequence[Block], booked: Booked, *, now: datetime) -> Acceptance:
    """Puts `blocks` in the place of those that can move."""
    # They were fitted outside this transaction, so a task may have been closed or deleted since.
    still_open = Task.objects.filter(status=TaskStatus.TODO).in_bulk({block.task.pk for block in blocks})
    wanted = [_from_now_on(one, now) for one in blocks if one.span.end > now and one.task.pk in still_open]
    wanted = [one for one in wanted if one not in [_from_now_on(fixed, now) for fixed in booked.fixed]]
    kept, dropped = [], []
    for item, block in zip(booked.replaceable, booked.movable, strict=True):
        if (block := _from_now_on(block, now)) in wanted:
            wanted.remove(block)
            kept.append(item.pk)
        else:
            item.store(is_pinned=False)
            reminder_cancel(item=item, now=now, reason="replanned")
            dropped.append(item.pk)
    return Acceptance([_block_create(block, now).pk for block in wanted], kept, dropped, {})


@user_transaction
def plan_take_back(*, acceptance: Acceptance, day: date, now: datetime) -> None:
    """Brings back the blocks that it replaced, unless their time has passed or their task is closed."""
    own = acceptance.created + acceptance.kept
    if any(item.pk not in own and not item.is_pinned and item.due_at > now for item in replaceable_items(day)):
        raise Conflict(_("That day has been planned again since, so I left it as it is."))
    blocks_put_back(acceptance, now=now)
    Proposal.objects.filter(pk=acceptance.proposal_id).delete()


@user_transaction
def blocks_put_back(acceptance: Acceptance, *, now: datetime, pin: bool = False) -> None:
    items = ScheduleItem.objects.filter(pk__in=acceptance.created)
    if items.filter(
        acknowledgment_status=Status.CANCELLED, task__status=TaskStatus.TODO, is_pinned=False, source_key=""
    ):
        raise Conflict(_("That day has been planned again since, so I left it as it is."))
    created = items.filter(acknowledgment_status__in=OPEN)
    dropped = ScheduleItem.objects.filter(pk__in=acceptance.dropped, acknowledgment_status=Status.CANCELLED)
    revived = [item for item in dropped.filter(end_at_utc__gt=now) if _wanted_title(item)]
    if not (created or revived or acceptance.cut_short):
        raise Conflict(_("Nothing is left of that plan to take back."))
    for item in created:
        item.store(is_pinned=False)
        reminder_cancel(item=item, now=now, reason="undone")
    for item in revived:
        reminder_reopen(item=item, now=now)
        item.store(is_pinned=pin)
    for item_id, end in acceptance.cut_short.items():
        ScheduleItem.objects.filter(pk=item_id).update(end_at_utc=datetime.fromisoformat(end))


def blocks_follow(task_ids: Sequence[str], *, now: datetime) -> None:
    """Renames the blocks of tasks that have changed, and drops those that no longer stand for work."""
    for item in _open_blocks_of(list(task_ids)):
        if title := _wanted_title(item):
            reminder_update(item=item, now=now, title=title)
        else:
            reminder_cancel(item=item, now=now, reason="task changed")


@prepared
def _open_blocks_of(task_ids: list[str]) -> QuerySet[ScheduleItem]:
    return plan_items().filter(task__in=task_ids, acknowledgment_status__in=OPEN)


def _cut_unanswered_short(day: date, now: datetime) -> dict[str, str]:
    """A running block that nobody answered can no longer be cancelled, but must not overlap the new plan."""
    running = plan_items_on(day).filter(acknowledgment_status=Status.IGNORED, answer="", end_at_utc__gt=now)
    ends = {item.pk: item.end_at_utc.isoformat() for item in running if item.end_at_utc}
    ScheduleItem.objects.filter(pk__in=ends).update(end_at_utc=now)
    return ends


def _wanted_title(item: ScheduleItem) -> str:
    """Empty when the block's task or occurrence is closed, or has been given a fixed time."""
    task = item.task
    if not task or not task.is_open or task.is_fixed_time_event:
        return ""
    if not item.source_key:
        return task.title
    occurrence = occurrence_get(task, item.source_key)
    return occurrence.title if occurrence and occurrence.is_open else ""


def _from_now_on(block: Block, now: datetime) -> Block:
    """A block that began while the plan was being read starts now, and so is not announced as late."""
    return replace(block, span=Span(max(block.span.start, now), block.span.end))


def _block_create(block: Block, now: datetime) -> ScheduleItem:
    detail = _("Planned until %(time)s; the rest comes later") if block.is_part else _("Planned until %(time)s")
    return reminder_create(
        title=block.title,
        at=block.span.start,
        now=now,
        priority=Priority.LOW,  # A plan is advice: it is announced once, and never escalates.
        origin=Origin.PLAN,
        end_at_utc=block.span.end,
        task=block.task,
        source_key=block.occurrence_key,
        detail=detail % {"time": clock_text(block.span.end)},
        worded_at_utc=now,  # Nor is it worth a model call.
    )
