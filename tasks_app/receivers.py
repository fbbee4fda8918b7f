"""What tasks does when accounts has news, or a task with a stock or a habit changes."""

from datetime import datetime
from typing import Any

from django.dispatch import receiver

from amaya_site.accounts.signals import settings_changed, user_created
from amaya_site.events.services import event_record
from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import among
from tasks_app.models import Habit, Stock, Task
from tasks_app.services import lists_create_built_in, tasks_follow_zone
from tasks_app.signals import ZONE_LEFT, task_changed

ROUTINES_JOB = "routines"


@receiver(user_created)
def give_built_in_lists(**kwargs: Any) -> None:
    lists_create_built_in()


@receiver(settings_changed)
def follow_new_zone(*, previous: dict[str, Any], now: datetime, **kwargs: Any) -> None:
    if "timezone" in previous:
        event_record(ZONE_LEFT, at=now, zone=previous["timezone"])
        tasks_follow_zone(now=now)
    if previous.keys() & {"timezone", "default_hour", "dnd_start", "dnd_end"}:
        _check_again(now)


@receiver(task_changed)
def follow_routines(*, task_ids: list[str], now: datetime, created: Task | None = None, **kwargs: Any) -> None:
    if not created:
        _check_again(now, task__in=among(task_ids))


def _check_again(now: datetime, **which: Any) -> None:
    """A refill reminder or a nudge may now be due at another time."""
    if sum(model.objects.filter(**which).update(check_at_utc=now) for model in (Stock, Habit)):
        wake(ROUTINES_JOB)
