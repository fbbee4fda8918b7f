from datetime import datetime
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver
from django.utils import timezone

from agent_app.transfer.snapshots import snapshot_before_migration
from agent_app.transfer.sync.calendars import SOURCE, sync_after_change
from amaya_site.accounts.signals import about_to_migrate
from schedule_app.models import Origin, ScheduleItem
from tasks_app.models import Task
from tasks_app.signals import task_changed

about_to_migrate.connect(snapshot_before_migration)


@receiver(task_changed)
def send_changes_soon(now: datetime, created: Task | None = None, **kwargs: Any) -> None:
    if not (created and created.external_source == SOURCE):
        sync_after_change(now=now)


@receiver(post_save, sender=ScheduleItem)
def send_the_plan_soon(instance: ScheduleItem, **kwargs: Any) -> None:
    if "origin" not in instance.get_deferred_fields() and instance.origin == Origin.PLAN:
        sync_after_change(now=timezone.now())
