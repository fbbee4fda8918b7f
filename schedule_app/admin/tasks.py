"""Adds to a task's page what only the schedule knows: when it will ring, and what became of it."""

from datetime import datetime
from itertools import islice
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone

from amaya_site.console.site import site
from schedule_app.admin.display import state_badge
from schedule_app.admin.history import SpanForm, history_context
from schedule_app.history import history_of_days
from schedule_app.rings.derive import Ring
from schedule_app.rings.selectors import faulty_tasks, ring_records, rings_to_come
from tasks_app.admin.tasks import OCCURRENCES_SHOWN, TaskAdmin
from tasks_app.models import Task
from tasks_app.occurrences import can_expand, isolated

site.unregister(Task)


@admin.register(Task, site=site)
class ScheduledTaskAdmin(TaskAdmin):
    summary_template = "admin/schedule_app/task_summary.html"

    def summary(self, request: HttpRequest, row: Task) -> dict[str, Any]:
        now = timezone.now()
        found = history_of_days(first=None, last=None, now=now, task=row)
        items = row.schedule_items.order_by("-reminder_time_utc")[:OCCURRENCES_SHOWN]
        return super().summary(request, row) | {
            **history_context(found, found.entries[::-1][:OCCURRENCES_SHOWN], now=now),
            "span": SpanForm(initial={"task": row.pk}, auto_id="span_%s"),
            "rings": _next_rings(row, now),
            "items": [(item, state_badge(item)) for item in items],
            "is_faulty": not can_expand(row) or faulty_tasks().filter(pk=row.pk).exists(),
        }


def _next_rings(task: Task, now: datetime) -> list[Ring]:
    with isolated(task):
        return list(islice(rings_to_come(task, ring_records([task], since=now)[task.pk], now=now), OCCURRENCES_SHOWN))
    return []
