from datetime import datetime

from amaya_site.jobs.registry import Job, Limit, Queue, register
from schedule_app import outbox
from schedule_app.contacts import alerts, sending
from schedule_app.contacts.services import JOB
from schedule_app.reminders import transitions


def _next_due(now: datetime) -> datetime | None:
    return min(filter(None, [alerts.next_change_at(now), sending.next_attempt_at(by_email=False)]), default=None)


def register_jobs() -> None:
    """Two, each with its own limit, so that a hung mail server delays neither Telegram nor anyone's reminders."""
    register(
        Job(
            JOB,
            Queue.REMINDERS,
            _next_due,
            run=lambda now: sending.send_next(by_email=False),
            limit=Limit("contacts", workers=2),
            woken_by=(transitions.JOB, outbox.JOB),  # A reminder has gone out, or an answer has redrawn one.
        )
    )
    register(
        Job(
            "contact_email",
            Queue.REMINDERS,
            next_due=lambda now: sending.next_attempt_at(by_email=True),
            run=lambda now: sending.send_next(by_email=True),
            limit=Limit("contact_email", workers=1),
            woken_by=(JOB,),
        )
    )
