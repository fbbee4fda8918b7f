"""/plan, and the buttons that accept a plan or move it. Fitting takes a while, so none holds a transaction for it."""

from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.blocks import block_later, block_more_time
from agent_app.actions.plan import accept_with_receipt, proposal_card
from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.plans import day_card, plan_card
from amaya_site.errors import NotFound
from amaya_site.times import DAY, from_timestamp
from schedule_app.channels.base import Button, Outgoing
from schedule_app.models import Proposal
from schedule_app.planning.outlook import READING_TIME
from schedule_app.planning.proposals import Plan, day_to_plan, plan_as_shown, plan_propose
from schedule_app.planning.selectors import accepted_blocks
from schedule_app.reminders.selectors import reminder_get

LATE_CHOICES = ("15", "30", "60", "120")


@command("plan", gettext_lazy("Plan your tasks: /plan, /plan tomorrow, /plan week"), order=11, atomic=False)
def plan_command(request: Request, text: str) -> Outgoing:
    return plan_card(text, request.now)


@button("plan", atomic=False)
def show_plan(request: Request, day: str) -> None:
    request.show(day_card(_still_ahead(day, request.now), request.now))


@button("replan", atomic=False)
def plan_again(request: Request, day: str) -> None:
    plan = plan_propose(day=_still_ahead(day, request.now), now=request.now, start=request.now)
    request.turn_to(proposal_card(plan))


@button("accept_card", atomic=False)
def accept_card(request: Request, day: str, start: str, fingerprint: str) -> str | None:
    """The receipt, or a fresh proposal, takes the card's place."""
    flash = accept(request, day, start, fingerprint)
    request.remove_message()
    return flash


@button("accept_plan", atomic=False)
def accept(request: Request, day: str, start: str, fingerprint: str) -> str | None:
    """Accepts what was shown, mended if things have changed. The receipt says what differs."""
    now = request.now
    proposal = Proposal.objects.filter(day=day, fingerprint=fingerprint).order_by("-pk").first()
    if proposal and proposal.day + DAY * proposal.days > timezone.localdate(now):
        plan = plan_as_shown(proposal, now=now)
    else:  # Its days are over, or it is from before proposals were stored.
        plan = plan_propose(day=_still_ahead(day, now), now=now, start=from_timestamp(start))
        if plan.fingerprint != fingerprint or _has_slipped(plan, now):
            request.show(day_card(plan.day, now))
            return _("That plan is out of date. Here is how things stand now.")
    return None if accept_with_receipt(request, plan) else _("That is already your plan.")


@button("late")
def ask_how_late(request: Request, receipt_id: str = "") -> None:
    choices = [Button(_("%(minutes)s min") % {"minutes": minutes}, f"late_by:{minutes}") for minutes in LATE_CHOICES]
    request.show(Outgoing.plain(_("How long until you can get back to the plan?"), [choices]))


@button("late_by", atomic=False)
def replan_the_rest(request: Request, minutes: str) -> str | None:
    if minutes not in LATE_CHOICES:
        raise NotFound(_("That button no longer works."))
    now, today = request.now, timezone.localdate(request.now)
    plan = plan_propose(day=today, now=now, start=now + timedelta(minutes=int(minutes)))
    if not accepted_blocks(today, now=now):
        request.turn_to(proposal_card(plan))
        return None
    request.remove_message()
    return None if accept_with_receipt(request, plan) else _("The plan still works as it is.")


@button("block_more")
def more_time(request: Request, schedule_item_id: str) -> None:
    block_more_time(request, reminder_get(schedule_item_id))


@button("block_later")
def later(request: Request, schedule_item_id: str) -> None:
    block_later(request, reminder_get(schedule_item_id))


def _still_ahead(day: str, now: datetime) -> date:
    """A button can be pressed days later."""
    named = date.fromisoformat(day)
    return named if named >= timezone.localdate(now) else day_to_plan(now)


def _has_slipped(plan: Plan, now: datetime) -> bool:
    return any(block.span.start + READING_TIME < now for block in plan.blocks)
