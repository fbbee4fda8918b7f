"""What this app does when a lower one has news: of tasks, of settings, or that a reminder has been shown."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from agent_app.bot import spool
from agent_app.memory.notices import note_reminder
from agent_app.models import InboxEntry
from agent_app.proactive import JOB as PROACTIVE
from amaya_site.accounts.scope import current_user
from amaya_site.accounts.signals import settings_changed
from amaya_site.jobs.wakeups import wake
from schedule_app.contacts.signals import unread_input_check
from schedule_app.planning.blocks import blocks_follow
from schedule_app.planning.repair import plan_disturbed
from schedule_app.reminders.signals import block_moved, reminder_shown
from tasks_app.models import Task, TaskList
from tasks_app.signals import task_changed


@receiver(task_changed)
def follow_tasks(*, task_ids: list[str], now: datetime, created: Task | None = None, **kwargs: Any) -> None:
    if not created:
        blocks_follow(task_ids, now=now)
    if not created or created.is_fixed_time_event or created.parent_task_id:
        plan_disturbed(now)


@receiver([settings_changed, block_moved])
@receiver(post_save, sender=TaskList)
def follow_with_plan(**kwargs: Any) -> None:
    plan_disturbed(timezone.now())


@receiver(settings_changed)
def follow_settings(**kwargs: Any) -> None:
    wake(PROACTIVE)


@receiver(unread_input_check)
def has_unread_input(*, now: datetime, **kwargs: Any) -> bool:
    """Only recent input counts, so that one stuck message cannot silence every later alert."""
    unread = InboxEntry.objects.filter(handled_at_utc=None, received_at_utc__gt=now - timedelta(minutes=10))
    return unread.exists() or any(spool.waiting(current_user()))


reminder_shown.connect(note_reminder)
