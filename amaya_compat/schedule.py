"""What the schedule had before hours by weekday and each user's own ladder."""

from datetime import date, datetime

from amaya_site.accounts.scope import current_user
from amaya_site.times import instant
from schedule_app.planning.spans import Span
from schedule_app.states import LADDER, Medium
from tasks_app.models import Priority

EMAIL_JOB = "email"


def planning_hours(day: date) -> Span:
    user = current_user()
    return Span(instant(datetime.combine(day, user.day_start)), instant(datetime.combine(day, user.day_end)))


def escalation_after(priority: str, step: int) -> set[Medium]:
    """What to send when `step` (0 is the first send) has gone unanswered. Empty means give up."""
    ladder = LADDER[Priority(priority)]
    return ladder[step] if step < len(ladder) else set()
