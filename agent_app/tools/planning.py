"""The tools that plan a day or a week. Code does the fitting, and the model explains the result."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Annotated, Literal

from django.utils import timezone
from pydantic import Field

from agent_app.actions.blocks import block_done, block_later, block_more_time, block_pin
from agent_app.actions.plan import accept_with_receipt, proposal_card
from agent_app.actions.receipts import signed
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day
from agent_app.toolkit.registry import Group, tool
from amaya_site.text import with_near_days
from amaya_site.times import When
from schedule_app import outbox
from schedule_app.planning.busy import event_span
from schedule_app.planning.messages import MOST_LINES, move_text, remedy_text
from schedule_app.planning.proposals import (
    MOST_DAYS,
    Plan,
    day_to_plan,
    plan_as_shown,
    plan_propose,
    proposal_get,
    proposal_store,
    proposal_under_discussion,
)
from schedule_app.planning.selectors import Block, accepted_blocks, blocks_of, plan_items
from schedule_app.reminders.selectors import reminder_get
from tasks_app.models import Task, TaskStatus

_MOST_NAMED = 10
_MOST_FOR_MODEL = 60

WEEK = Group("week", "plan a day or week; accept it; running late; finish, move or pin a block")


@dataclass(frozen=True)
class Slot:
    task_id: str
    title: str
    start_at: datetime
    end_at: datetime


@dataclass(frozen=True)
class Later:
    title: str
    starts: date


@dataclass(frozen=True)
class AtRisk:
    task_id: str
    title: str
    due_at: When
    earliest_finish: datetime | None
    short_minutes: int = 0
    what_would_help: str = ""


@dataclass(frozen=True)
class DayPlan:
    date: date
    accepted: bool
    blocks: list[Slot]
    events: list[Slot]
    later: list[Later]
    will_miss_deadline: list[AtRisk]
    plan_id: str | None = None
    days: int = 1
    differences: list[str] = field(default_factory=list)  # From what the user was shown, or had booked.


@tool(group=WEEK)
def plan_day(action: Action, date: Day | None = None) -> DayPlan:
    """Fit open tasks around events, and find deadlines at risk. The user sees the plan with an Accept button, so
    explain it without listing it."""
    return _offer(action, plan_propose(day=date or day_to_plan(action.now), now=action.now))


@tool(group=WEEK)
def plan_week(action: Action, start: Day | None = None, days: Annotated[int, Field(ge=1, le=MOST_DAYS)] = 7) -> DayPlan:
    """One plan for several days; never call plan_day for each. The user sees it with an Accept button, so explain it
    without listing it. Once accepted, it repairs itself."""
    return _offer(action, plan_propose(day=start or day_to_plan(action.now), days=days, now=action.now))


@tool(writes=True, group=WEEK)
def accept_plan(
    action: Action,
    date: Day | None = None,
    late_minutes: Annotated[int, Field(ge=0, le=24 * 60)] = 0,
    plan_id: str | None = None,
) -> DayPlan:
    """Schedule the plan once the user agrees. If they are running late, late_minutes replans the rest of today."""
    now = action.now
    if late_minutes:
        plan = plan_propose(day=timezone.localdate(now), now=now, start=now + timedelta(minutes=late_minutes))
        if not accepted_blocks(plan.day, now=now):  # Being late is no consent to a first plan.
            return _offer(action, plan)
    elif proposal := proposal_get(plan_id) if plan_id else proposal_under_discussion(now, day=date):
        plan, plan_id = plan_as_shown(proposal, now=now), proposal.pk
    else:
        plan = plan_propose(day=date or day_to_plan(now), now=now)
    accept_with_receipt(action, plan)
    return _described(action, plan, plan_id, accepted=bool(plan.blocks))


@dataclass(frozen=True)
class BlockAnswered:
    title: str
    task_is_open: bool
    blocks_ahead: list[Slot]


@tool(writes=True, group=WEEK)
def answer_block(
    action: Action, schedule_item_id: str, answer: Literal["done", "more_time", "later", "pin", "unpin"]
) -> BlockAnswered:
    """done finishes that sitting, and the task only if no work is left. A pinned block is never moved by a repair."""
    item = reminder_get(schedule_item_id)
    if answer in ("pin", "unpin"):
        block_pin(action, item, pinned=answer == "pin")
    else:
        {"done": block_done, "more_time": block_more_time, "later": block_later}[answer](action, item)
    own = plan_items().filter(task=item.task_id)
    return BlockAnswered(
        item.title,
        Task.objects.filter(pk=item.task_id, status=TaskStatus.TODO).exists(),
        _slots(blocks_of(own.filter(end_at_utc__gt=action.now))),
    )


def _offer(action: Action, plan: Plan) -> DayPlan:
    if action.sheet and plan.blocks:
        # A picture cannot be edited, so a changed week is a new message.
        version = plan.fingerprint if plan.days > 1 else ""
        card = signed(action, proposal_card(plan))
        outbox.post(replace(card, html=with_near_days(card.html)), key=f"plan:{action.sheet}:{plan.day}{version}")
    return _described(action, plan, proposal_store(plan, now=action.now).pk, accepted=False)


def _slots(blocks: list[Block]) -> list[Slot]:
    return [Slot(block.task.pk, block.title, block.span.start, block.span.end) for block in blocks]


def _described(action: Action, plan: Plan, plan_id: str | None, *, accepted: bool) -> DayPlan:
    events = [(event, event_span(event)) for event in plan.events[:MOST_LINES]]
    most = _MOST_FOR_MODEL if action.by_model else None
    risks = sorted(plan.risks, key=lambda risk: risk.is_overdue)[:most]
    return DayPlan(
        date=plan.day,
        accepted=accepted,
        blocks=_slots(plan.blocks),
        events=[Slot(event.task.pk, event.title, span.start, span.end) for event, span in events],
        later=[Later(one.title, one.starts) for one in plan.postponed[:_MOST_NAMED]],
        will_miss_deadline=[
            AtRisk(one.task.pk, one.title, one.due, one.finish, one.short_minutes, remedy_text(one)) for one in risks
        ],
        plan_id=plan_id,
        days=plan.days,
        differences=[move_text(move) for move in plan.differences[:most]],
    )
