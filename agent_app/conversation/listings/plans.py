"""The plan of a day or a week that the user names."""

import re
from datetime import date, datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions.plan import accepted_card, proposal_card
from amaya_site.errors import InvalidInput
from amaya_site.times import DAY, local_day
from schedule_app.channels.base import Outgoing
from schedule_app.planning.proposals import MOST_DAYS, day_to_plan, plan_propose
from schedule_app.planning.selectors import accepted_blocks
from schedule_app.planning.week import DAYS
from tasks_app.phrases import read_time

_SEVERAL_DAYS = re.compile(
    r"(?P<next>next week|下个?(?:周|星期|礼拜))|(?P<two>(?:2|two) weeks|fortnight|[两2二]个?(?:周|星期))|"
    r"(?P<count>\d{1,3}) ?(?:days?|天)|(?:(?:this|my|the) )?week|[本这一]?个?(?:周|星期|礼拜)",
    re.IGNORECASE,
)


def plan_card(text: str, now: datetime) -> Outgoing:
    """`text` is a day, a span such as "next week", or nothing."""
    today = timezone.localdate(now)
    if several := _SEVERAL_DAYS.fullmatch(text.strip()):
        first = today + DAY * (DAYS - today.weekday()) if several["next"] else day_to_plan(now)
        days = int(several["count"] or (MOST_DAYS if several["two"] else DAYS))
        return proposal_card(plan_propose(day=first, days=days, now=now))
    usual = today if accepted_blocks(today, now=now) else day_to_plan(now)
    return day_card(day_named(text, now) if text else usual, now)


def names_days(text: str, now: datetime) -> bool:
    """Whether it is a day or a span of days, and nothing else."""
    reading = read_time(text, now=timezone.localtime(now))
    is_a_day = bool(reading.at or reading.passed) and not (reading.rest or reading.recurrence_rule)
    return is_a_day or bool(_SEVERAL_DAYS.fullmatch(text))


def day_named(text: str, now: datetime) -> date:
    local = timezone.localtime(now)
    reading = read_time(text, now=local)
    if not (when := reading.at or reading.passed):
        raise InvalidInput(reading.declined or _("Name a day after the command, such as “tomorrow” or “Friday”."))
    return local_day(when, timezone.get_current_timezone())


def day_card(day: date, now: datetime) -> Outgoing:
    plan, blocks = plan_propose(day=day, now=now), accepted_blocks(day, now=now)
    return accepted_card(plan, blocks, now=now) if blocks else proposal_card(plan)
