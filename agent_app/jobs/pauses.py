"""Says when a pause has ended and, once a week, that one with no end still goes on."""

from datetime import datetime

from django.db.models import Min, QuerySet
from django.utils.translation import gettext as _

from agent_app.actions.pauses import NOTICE_JOB, task_lines
from agent_app.actions.receipts import RECEIPT_SHOWN
from amaya_site.accounts.scope import user_transaction
from amaya_site.jobs.registry import Job, Queue, register
from amaya_site.text import with_near_days
from schedule_app import outbox
from schedule_app.channels.base import Outgoing
from schedule_app.channels.markup import escape
from tasks_app.models import Task, TaskStatus
from tasks_app.pauses import pause_at
from tasks_app.services.pausing import next_notice


def _waiting() -> QuerySet[Task]:
    return Task.objects.filter(pause_notice_at_utc__isnull=False, status=TaskStatus.TODO)


def _next_due(now: datetime) -> datetime | None:
    return _waiting().aggregate(first=Min("pause_notice_at_utc"))["first"]


@user_transaction
def _tell(now: datetime) -> None:
    ended, endless = [], []
    for task in _waiting().filter(pause_notice_at_utc__lte=now):
        if not (pause := pause_at(task, now)):
            ended.append(task)
        elif not pause.until:
            endless.append(task)
        Task.objects.filter(pk=task.pk).update(pause_notice_at_utc=next_notice(task, now))
    still = _("⏸ These are still paused. Say “resume everything”, or name one, when you want them back:")
    for heading, tasks in ((_("▶️ The pause is over:"), ended), (still, endless)):
        if tasks:
            outbox.post(Outgoing(with_near_days("\n".join([escape(heading), *task_lines(tasks, now)]))))


register(Job(NOTICE_JOB, Queue.REMINDERS, _next_due, _tell, woken_by=(RECEIPT_SHOWN,)))
