"""A plan as a message with buttons, and the receipt of accepting one."""

from dataclasses import asdict, replace
from datetime import date, datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions.receipts import receipt_issue, undo_step
from agent_app.toolkit.action import Action
from amaya_site.accounts.scope import user_transaction
from amaya_site.jobs.wakeups import wake
from amaya_site.text import when_text
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.planning.blocks import Acceptance, plan_accept, plan_take_back
from schedule_app.planning.messages import days_text, proposal_lines, risk_section, timeline_lines
from schedule_app.planning.picture_files import picture_file
from schedule_app.planning.proposals import Plan, proposal_store
from schedule_app.planning.repair import JOB as REPAIR
from schedule_app.planning.selectors import Block, replaceable_items
from schedule_app.planning.week import week_proposed


def proposal_card(plan: Plan) -> Outgoing:
    lines = [bold(_("🗓 A plan for %(day)s") % {"day": days_text(plan)}), *proposal_lines(plan)]
    if plan.blocks and plan.is_afresh and replaceable_items(plan.day):
        lines += ["", escape(_("It would replace the plan that you accepted."))]
    card = Outgoing("\n".join(lines), [[accept_button(plan)]] if plan.blocks else [])
    if plan.days > 1 and plan.blocks and (picture := picture_file(week_proposed(plan), timezone.now())):
        return replace(card, file=picture, file_name="plan.png", as_photo=True)
    return card


def accepted_card(plan: Plan, blocks: list[Block], *, now: datetime) -> Outgoing:
    """Shows the accepted `blocks`, beside the events and risks that a fresh `plan` has found."""
    heading = bold(_("🗓 Your plan for %(day)s") % {"day": when_text(plan.day)})
    buttons = [*_late_buttons(plan.day, now), Button(_("🔄 Plan again"), f"replan:{plan.day}")]
    return Outgoing("\n".join([heading, *timeline_lines(blocks, plan.events), *risk_section(plan.risks)]), [buttons])


def accept_button(plan: Plan, *, handler: str = "accept_card") -> Button:
    """Stores the plan, which the button names by its day and fingerprint."""
    proposal_store(plan, now=timezone.now())
    return Button(_("✅ Accept the plan"), f"{handler}:{plan.day}:{plan.start.timestamp():.0f}:{plan.fingerprint}")


def late_button() -> Button:
    return Button(_("🏃 I'm running late"), "late")


@user_transaction
def accept_with_receipt(action: Action, plan: Plan) -> bool:
    """Returns False, with no receipt, if that already was the plan."""
    acceptance = plan_accept(plan=plan, now=action.now)
    if not acceptance.changed_anything:
        return False
    wake(REPAIR)
    heading = _("🗓 Replanned: %(day)s") if acceptance.dropped or acceptance.cut_short else _("🗓 Planned: %(day)s")
    receipt_issue(
        action,
        "\n".join([bold(heading % {"day": days_text(plan)}), *proposal_lines(plan)]),
        undo=take_back_plan,
        undo_data={"day": plan.day.isoformat(), "items": asdict(acceptance)},
        buttons=_late_buttons(plan.day, action.now) if plan.blocks else [],
    )
    return True


@undo_step
def take_back_plan(data: dict[str, Any], now: datetime) -> None:
    plan_take_back(acceptance=Acceptance(**data["items"]), day=date.fromisoformat(data["day"]), now=now)


def _late_buttons(day: date, now: datetime) -> list[Button]:
    return [late_button()] if day == timezone.localdate(now) else []
