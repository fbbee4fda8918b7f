"""The line of a receipt that says when a task will next ring."""

from datetime import datetime

from django.utils.translation import gettext as _

from amaya_site.text import when_text
from schedule_app.rings.selectors import next_ring_times
from schedule_app.states import OPEN, Status
from tasks_app.models import Task


def ring_line(task: Task, now: datetime) -> str:
    """When the task will next ring, or that it will not. It reads what the sender reads."""
    fresh = Task.objects.filter(pk=task.pk).first()
    times = next_ring_times(fresh, now=now) if fresh else []
    parts = [when_text(at) for at in times]
    if fresh:
        unanswered = fresh.schedule_items.filter(acknowledgment_status__in=OPEN, reminder_time_utc__lte=now)
        due = [item.acknowledgment_status for item in unanswered if item.is_ring and item.due_at <= now]
        if Status.PENDING in due:
            parts.insert(0, _("now"))
        elif due and not parts:
            return _("🔔 Its last reminder is still waiting for your answer.")
    return f"🔔 {' · '.join(parts)}" if parts else _("No reminder will be sent.")
