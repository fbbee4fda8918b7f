"""Checks and sets what makes a task a routine: its medicine mark, its nagging, its taper and its pauses."""

from datetime import datetime

from django.utils.translation import gettext as _

from amaya_site.errors import InvalidInput
from tasks_app.models import Priority, Task, TaskKind
from tasks_app.pauses import next_notice
from tasks_app.services.fields import TaskFields

MIN_NAG_MINUTES = 5
MAX_NAG_MINUTES = 24 * 60


def routine_apply(task: Task, fields: TaskFields, *, now: datetime) -> None:
    task.taper = fields.get("taper_steps", task.taper)
    if fields.get("pauses", task.pauses) != task.pauses:
        task.pauses = fields["pauses"]
        task.pause_notice_at_utc = next_notice(task, now)
    if fields.get("is_medicine") and not task.is_medicine and "priority" not in fields:
        task.priority = Priority.HIGH
    task.is_medicine = fields.get("is_medicine", task.is_medicine)
    if (minutes := fields.get("nag_every_minutes")) and not MIN_NAG_MINUTES <= minutes <= MAX_NAG_MINUTES:
        problem = _("I can nag every %(least)d minutes at the most, and once a day at the least.")
        raise InvalidInput(problem % {"least": MIN_NAG_MINUTES})
    task.nag_every_minutes = fields.get("nag_every_minutes", task.nag_every_minutes) or None


def nag_check(task: Task, fields: TaskFields) -> None:
    if fields.get("nag_every_minutes") and (task.kind == TaskKind.EVENT or task.is_as_needed):
        raise InvalidInput(_("Only a reminder or a deadline can nag, since nothing else waits to be done."))
