"""/week: seven days as a picture, or as text where a picture cannot be drawn or shown."""

from datetime import date, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.plans import day_named
from amaya_site.text import when_text
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.planning.messages import entry_line, risk_section, section
from schedule_app.planning.picture_files import picture_file
from schedule_app.planning.proposals import deadlines_at_risk
from schedule_app.planning.week import DAYS, week_from

_MOST_A_DAY = 15


@command("week", gettext_lazy("The next seven days as a picture"), order=12, atomic=False)
def week_command(request: Request, text: str) -> Outgoing:
    return _week(day_named(text, request.now) if text else timezone.localdate(request.now), request.now)


@button("week", atomic=False)
def other_week(request: Request, start: str) -> None:
    request.show(_week(date.fromisoformat(start), request.now))


def _week(start: date, now: datetime) -> Outgoing:
    columns, risks = week_from(start), risk_section(deadlines_at_risk(now))
    heading = bold(f"{when_text(start)} – {when_text(columns[-1].day)}")
    buttons = [[Button(_("The week after ▶"), f"week:{start + timedelta(days=DAYS)}")]]
    if not any(column.entries for column in columns):
        return Outgoing("\n".join([heading, escape(_("Nothing is scheduled.")), *risks]), buttons)
    if picture := picture_file(columns, now):
        return Outgoing("\n".join([heading, *risks]), buttons, file=picture, file_name="week.png", as_photo=True)
    days = (section(when_text(one.day), list(map(entry_line, one.entries)), most=_MOST_A_DAY) for one in columns)
    return Outgoing("\n".join([heading, *(line for day in days for line in day), *risks]), buttons)
