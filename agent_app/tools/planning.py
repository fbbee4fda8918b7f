"""The tools that plan a day. Code does the fitting, and the model explains the result."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated

from django.utils import timezone
from pydantic import Field

from agent_app.actions.plan import accept_with_receipt, proposal_card
from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day
from agent_app.toolkit.registry import tool
from amaya_site.times import When
from schedule_app import outbox
from schedule_app.planning.busy import event_span
from schedule_app.planning.messages import MOST_LINES
from schedule_app.planning.proposals import Plan, day_to_plan, plan_propose
from schedule_app.planning.selectors import accepted_blocks

_MOST_NAMED = 10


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


@dataclass(frozen=True)
class DayPlan:
    date: date
    accepted: bool
    blocks: list[Slot]
    events: list[Slot]
    later: list[Later]
    will_miss_deadline: list[AtRisk]


@tool()
def plan_day(action: Action, date: Day | None = None) -> DayPlan:
    """Fit open tasks around events, and find deadlines at risk. The user sees the plan with an Accept button, so
    explain it without listing it."""
    return _offer(action, plan_propose(day=date or day_to_plan(action.now), now=action.now))


@tool(writes=True)
def accept_plan(
    action: Action, date: Day | None = None, late_minutes: Annotated[int, Field(ge=0, le=24 * 60)] = 0
) -> DayPlan:
    """Schedule the plan once the user agrees. If they are running late, late_minutes replans the rest of today."""
    now = action.now
    day = timezone.localdate(now) if late_minutes else date or day_to_plan(now)
    plan = plan_propose(day=day, now=now, start=now + timedelta(minutes=late_minutes))
    if late_minutes and not accepted_blocks(day, now=now):  # Being late is no consent to a first plan.
        return _offer(action, plan)
    accept_with_receipt(action, plan)
    return _described(plan, accepted=bool(plan.blocks))


def _offer(action: Action, plan: Plan) -> DayPlan:
    if action.sheet and plan.blocks:
        outbox.post(proposal_card(plan), key=f"plan:{action.sheet}:{plan.day}")
    return _described(plan, accepted=False)


def _described(plan: Plan, *, accepted: bool) -> DayPlan:
    events = [(event, event_span(event)) for event in plan.events[:MOST_LINES]]
    risks = sorted(plan.risks, key=lambda risk: risk.is_overdue)[:_MOST_NAMED]
    return DayPlan(
        date=plan.day,
        accepted=accepted,
        blocks=[Slot(block.task.pk, block.title, block.span.start, block.span.end) for block in plan.blocks],
        events=[Slot(event.task.pk, event.title, span.start, span.end) for event, span in events],
        later=[Later(one.title, one.starts) for one in plan.postponed[:_MOST_NAMED]],
        will_miss_deadline=[AtRisk(risk.task.pk, risk.title, risk.due, risk.finish) for risk in risks],
    )
