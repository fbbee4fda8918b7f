"""What this app does when a lower one has news: of tasks, of settings, or that a reminder has been shown."""

from datetime import datetime
from typing import Any

from django.dispatch import receiver

from agent_app.memory.notices import note_reminder
from agent_app.proactive import JOB as PROACTIVE
from amaya_site.accounts.signals import settings_changed
from amaya_site.jobs.wakeups import wake
from schedule_app.planning.blocks import blocks_follow
from schedule_app.reminders.signals import reminder_shown
from tasks_app.models import Task
from tasks_app.signals import task_changed


@receiver(task_changed)
def follow_tasks(*, task_ids: list[str], now: datetime, created: Task | None = None, **kwargs: Any) -> None:
    if not created:
        blocks_follow(task_ids, now=now)


@receiver(settings_changed)
def follow_settings(**kwargs: Any) -> None:
    wake(PROACTIVE)


reminder_shown.connect(note_reminder)
