"""/plan, and the buttons that accept a plan or move it. Fitting takes a while, so none holds a transaction for it."""

from datetime import UTC, date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions.plan import accept_with_receipt, accepted_card, proposal_card
from agent_app.bot.handlers.general import close
from agent_app.bot.registry import Request, button, closable, command
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.times import local_day
from schedule_app import outbox
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import escape
from schedule_app.planning.proposals import Plan, day_to_plan, plan_propose
from schedule_app.planning.selectors import accepted_blocks
from tasks_app.phrases import read_time

# A plan whose first block began longer ago than this is offered afresh.
READING_TIME = timedelta(minutes=10)
LATE_CHOICES = ("15", "30", "60", "120")


@command("plan", gettext_lazy("Fit your tasks into the day: /plan, /plan tomorrow"), order=11, atomic=False)
def plan_command(request: Request, text: str) -> Outgoing:
    today = timezone.localdate(request.now)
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
    request.redraw(closable(proposal_card(plan_propose(day=_still_ahead(day, request.now), now=request.now))))


@button("accept_card", atomic=False)
def accept_card(request: Request, day: str, start: str, fingerprint: str) -> str | None:
    """The receipt, or a fresh proposal, takes the card's place."""
    flash = accept(request, day, start, fingerprint)
    close(request)
    return flash


@button("accept_plan", atomic=False)
def accept(request: Request, day: str, start: str, fingerprint: str) -> str | None:
    """Accepts exactly what was shown, or else nothing."""
    now = request.now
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


def _card(day: date, now: datetime) -> Outgoing:
    plan, blocks = plan_propose(day=day, now=now), accepted_blocks(day, now=now)
    return accepted_card(plan, blocks, now=now) if blocks else proposal_card(plan)


def _still_ahead(day: str, now: datetime) -> date:
    """A button can be pressed days later."""
    named = date.fromisoformat(day)
    return named if named >= timezone.localdate(now) else day_to_plan(now)


def _has_slipped(plan: Plan, now: datetime) -> bool:
    return any(block.span.start + READING_TIME < now for block in plan.blocks)
