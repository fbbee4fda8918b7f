"""The tool that looks up public holidays."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from django.utils import timezone
from pydantic import Field

from agent_app.toolkit.action import Action
from agent_app.toolkit.arguments import Day, doc
from agent_app.toolkit.registry import tool
from agent_app.tools.clock import DATES
from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from tasks_app import workdays


@dataclass(frozen=True)
class Holiday:
    date: date
    name: str


@dataclass(frozen=True)
class Holidays:
    country: str
    first_day: date
    last_day: date
    holidays: list[Holiday]
    make_up_workdays: list[date]
    note: str  # Set when a year in the range has no official table yet.


@tool(group=DATES)
def get_holidays(
    action: Action,
    start: Day | None = None,
    days: Annotated[int, Field(ge=1, le=1100)] = 180,
    year: Annotated[int | None, Field(ge=1900, le=2999)] = None,
    country: Annotated[str, doc("CN, GB-SCT")] = "",
) -> Holidays:
    """Public holidays and make-up working days, from `start` (default today) or in a whole `year`."""
    user = current_user()
    if not (country := country.strip().upper() or user.country or workdays.country_of_zone(user.timezone)):
        raise InvalidInput("The user's country is not known. Ask, and give `country`.")
    first = date(year, 1, 1) if year else start or timezone.localdate(action.now)
    last = date(year, 12, 31) if year else first + timedelta(days=days - 1)
    years = range(first.year, last.year + 1)
    named = [pair for year in years for pair in workdays.holidays_in(country, year, language=user.language).items()]
    worked = [day for year in years for day in workdays.make_up_days(country, year)]
    return Holidays(
        country=country,
        first_day=first,
        last_day=last,
        holidays=[Holiday(day, name) for day, name in named if first <= day <= last],
        make_up_workdays=[day for day in worked if first <= day <= last],
        note=workdays.missing_table_note(country, years),
    )
