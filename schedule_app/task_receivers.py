"""Keeps schedule items in step when a task, or a setting that its times depend on, changes."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.dispatch import receiver

from amaya_site.accounts.scope import current_user
from amaya_site.accounts.signals import settings_changed
from schedule_app.task_reminders import items, scan
from tasks_app.models import Task
from tasks_app.signals import task_changed


@receiver(task_changed)
def follow_tasks(
    *, task_ids: list[str], now: datetime, deleting: bool, created: Task | None = None, **kwargs: Any
) -> None:
    if created:
        scan.scan_tasks([created], now=now)
    elif deleting:
        items.items_close(items.open_items(task_ids), now=now)
    else:
        items.items_follow(items.open_items(task_ids), now=now)
        scan.scan_tasks(list(Task.objects.filter(pk__in=task_ids)), now=now)


@receiver(settings_changed)
def follow_settings(*, previous: dict[str, Any], now: datetime, **kwargs: Any) -> None:
    """It runs after tasks_app's own receiver, which has by then placed the tasks in a new zone."""
    if previous.keys() & {"timezone", "default_hour", "day_end", "language"}:
        items.items_follow(items.open_items(), now=now, retime=previous.keys() != {"language"})
        scan.rescan(old_zone=ZoneInfo(previous.get("timezone", current_user().timezone)), now=now)
