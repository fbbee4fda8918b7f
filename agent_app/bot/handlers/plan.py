"""/plan, and the buttons that accept a plan or move it. Fitting takes a while, so none holds a transaction for it."""

import re
from datetime import UTC, date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.blocks import block_later, block_more_time
from agent_app.actions.plan import accept_with_receipt, accepted_card, proposal_card
from agent_app.bot.handlers.general import close
from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.paging import closable
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.times import DAY, local_day
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import escape
from schedule_app.models import Proposal
from schedule_app.planning.outlook import READING_TIME
from schedule_app.planning.proposals import MOST_DAYS, Plan, day_to_plan, plan_as_shown, plan_propose
from schedule_app.planning.selectors import accepted_blocks
from schedule_app.planning.week import DAYS
from schedule_app.reminders.selectors import reminder_get
from tasks_app.phrases import read_time

LATE_CHOICES = ("15", "30", "60", "120")
_SEVERAL_DAYS = re.compile(
    r"(?P<next>next week|下个?(?:周|星期|礼拜))|(?P<two>(?:2|two) weeks|fortnight|[两2二]个?(?:周|星期))|"
    r"(?P<count>\d{1,3}) ?(?:days?|天)|(?:(?:this|my|the) )?week|[本这一]?个?(?:周|星期|礼拜)",
    re.IGNORECASE,
)


@command("plan", gettext_lazy("Plan your tasks: /plan, /plan tomorrow, /plan week"), order=11, atomic=False)
def plan_command(request: Request, text: str) -> Outgoing:
    today = timezone.localdate(request.now)
    if several := _SEVERAL_DAYS.fullmatch(text.strip()):
        first = today + DAY * (DAYS - today.weekday()) if several["next"] else day_to_plan(request.now)
        days = int(several["count"] or (MOST_DAYS if several["two"] else DAYS))
        return proposal_card(plan_propose(day=first, days=days, now=request.now))
    usual = today if accepted_blocks(today, now=request.now) else day_to_plan(request.now)
    return _card(day_named(text, request.now) if text else usual, request.now)


def day_named(text: str, now: datetime) -> date:
    local = timezone.localtime(now)
    reading = read_time(text, now=local)
    if not (when := reading.at or reading.passed):
        raise InvalidInput(reading.declined or _("Name a day after the command, such as “tomorrow” or “Friday”."))
    return local_day(when, timezone.get_current_timezone())


@button("plan", atomic=False)
def show_plan(request: Request, day: str) -> None:
    outbox.post(closable(_card(_still_ahead(day, request.now), request.now)))


@button("replan", atomic=False)
def plan_again(request: Request, day: str) -> None:
    plan = plan_propose(day=_still_ahead(day, request.now), now=request.now, start=request.now)
    request.redraw(closable(proposal_card(plan)))


@button("accept_card", atomic=False)
def accept_card(request: Request, day: str, start: str, fingerprint: str) -> str | None:
    """The receipt, or a fresh proposal, takes the card's place."""
    flash = accept(request, day, start, fingerprint)
    close(request)
    return flash


@button("accept_plan", atomic=False)
def accept(request: Request, day: str, start: str, fingerprint: str) -> str | None:
    """Accepts what was shown, mended if things have changed. The receipt says what differs."""
    now = request.now
    proposal = Proposal.objects.filter(day=day, fingerprint=fingerprint).order_by("-pk").first()
    if proposal and proposal.day + DAY * proposal.days > timezone.localdate(now):
        plan = plan_as_shown(proposal, now=now)
    else:  # Its days are over, or it is from before proposals were stored.
        plan = plan_propose(day=_still_ahead(day, now), now=now, start=datetime.fromtimestamp(int(start), UTC))
        if plan.fingerprint != fingerprint or _has_slipped(plan, now):
            outbox.post(closable(_card(plan.day, now)))
            return _("That plan is out of date. Here is how things stand now.")
    return None if accept_with_receipt(request, plan) else _("That is already your plan.")


@button("late")
def ask_how_late(request: Request, receipt_id: str = "") -> None:
    choices = [Button(_("%(minutes)s min") % {"minutes": minutes}, f"late_by:{minutes}") for minutes in LATE_CHOICES]
    outbox.post(closable(Outgoing(escape(_("How long until you can get back to the plan?")), [choices])))


@button("late_by", atomic=False)
def replan_the_rest(request: Request, minutes: str) -> str | None:
    if minutes not in LATE_CHOICES:
        raise NotFound(_("That button no longer works."))
    now, today = request.now, timezone.localdate(request.now)
    plan = plan_propose(day=today, now=now, start=now + timedelta(minutes=int(minutes)))
    if not accepted_blocks(today, now=now):
        request.redraw(closable(proposal_card(plan)))
        return None
    close(request)
    return None if accept_with_receipt(request, plan) else _("The plan still works as it is.")


@button("block_more")
def more_time(request: Request, schedule_item_id: str) -> None:
    block_more_time(request, reminder_get(schedule_item_id))


@button("block_later")
def later(request: Request, schedule_item_id: str) -> None:
    block_later(request, reminder_get(schedule_item_id))


def _card(day: date, now: datetime) -> Outgoing:
    plan, blocks = plan_propose(day=day, now=now), accepted_blocks(day, now=now)
    return accepted_card(plan, blocks, now=now) if blocks else proposal_card(plan)


def _still_ahead(day: str, now: datetime) -> date:
    """A button can be pressed days later."""
    named = date.fromisoformat(day)
    return named if named >= timezone.localdate(now) else day_to_plan(now)


def _has_slipped(plan: Plan, now: datetime) -> bool:
    return any(block.span.start + READING_TIME < now for block in plan.blocks)
