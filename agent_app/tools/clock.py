"""A tool that lets the model hand date arithmetic to code."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import doc
from agent_app.toolkit.registry import Group, tool
from amaya_site.errors import InvalidInput
from tasks_app.lunar import LUNAR_YEARS
from tasks_app.phrases import read_time

DATES = Group("dates", "holidays; work out a date")


@dataclass(frozen=True)
class ResolvedTime:
    at: date | datetime | None
    recurrence_rule: str | None
    rest: str
    end_at: datetime | None
    alternative: datetime | None
    passed: date | datetime | None
    declined: str


@tool(group=DATES)
def resolve_time(
    action: Action, text: str, now: Annotated[datetime | None, doc("Omit for the present")] = None
) -> ResolvedTime:
    """Turn a Chinese or English phrase, even a lunar date, into a time and repeat rule. `at` is null if unsure."""
    reading = read_time(text, now=_local(now or action.now))
    return ResolvedTime(
        at=reading.at,
        recurrence_rule=reading.recurrence_rule,
        rest=reading.rest,
        end_at=reading.end_at,
        alternative=reading.alternative,
        passed=reading.passed,
        declined=reading.declined or ("" if reading.at else _("I found no time in that.")),
    )


def _local(now: datetime) -> datetime:
    """Nothing is stored, so `now` may be in any year that the calendars cover."""
    if now.year not in LUNAR_YEARS:
        raise InvalidInput(f"`now` must be in the years {LUNAR_YEARS[0]} to {LUNAR_YEARS[-1]}.")
    return timezone.localtime(now) if timezone.is_aware(now) else timezone.make_aware(now)
