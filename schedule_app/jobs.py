from datetime import datetime, timedelta
from functools import partial

from django.db.models import QuerySet

from amaya_site import health
from amaya_site.accounts.scope import user_database, without_waiting_for_disk
from amaya_site.jobs.registry import Job, Limit, Queue, register
from amaya_site.prepared import first, prepared
from schedule_app import outbox
from schedule_app.channels.sender import Sender, all_senders
from schedule_app.contacts import alerts
from schedule_app.contacts import sending as contact_sending
from schedule_app.contacts.services import JOB as CONTACTS
from schedule_app.models import Channel, Delivery, ScheduleItem
from schedule_app.reminders import channel_checks, ladder, push_follow_up, sending, transitions
from schedule_app.rings import cursors
from tasks_app.models import PRIORITY_RANK

_MESSAGES_PER_RUN = 3  # Then the worker turns to other users.
_CATCH_UP_SECONDS = 1


def _next_reminder(now: datetime) -> datetime | None:
    return min(filter(None, [_next_action(), _next_attempt(Channel.TELEGRAM)]), default=None)


def _next_action() -> datetime | None:
    # django-q2 queues in order of time, so when a crowd is due together these microseconds put High first.
    times = (at + timedelta(microseconds=PRIORITY_RANK[priority]) for at, priority in _soonest_items() if at)
    return min(times, default=None)


@prepared
def _soonest_items() -> QuerySet[ScheduleItem, tuple[datetime | None, str]]:
    items = ScheduleItem.objects.filter(next_action_at_utc__isnull=False).order_by("next_action_at_utc")
    return items.values_list("next_action_at_utc", "priority")[:10]


def _next_attempt(channel: str) -> datetime | None:
    return first(_soonest_attempt(channel))


@prepared
def _soonest_attempt(channel: str) -> QuerySet[Delivery, datetime | None]:
    deliveries = sending.waiting_deliveries(channel).order_by("next_attempt_at_utc")
    return deliveries.values_list("next_attempt_at_utc", flat=True)[:1]


def _awake_since() -> datetime | None:
    started = health.latest("started")
    return started.at if started else None


def _send(channel: str, send: sending.Send, awake_since: datetime | None) -> None:
    for _ in range(_MESSAGES_PER_RUN):
        if not (sending.send_next(channel, send, awake_since=awake_since) and _next_attempt(channel)):
            return


def _run_reminders(now: datetime) -> None:
    # First, so that nothing stale goes out, and after downtime a series' missed repeats collapse into one.
    if (behind := cursors.next_due(now)) and behind <= now:
        cursors.reconcile_due(now, task_ids=ScheduleItem.objects.filter(next_action_at_utc__lte=now).values("task"))
        cursors.reconcile_due(now, seconds=_CATCH_UP_SECONDS)
    awake_since = _awake_since()
    with without_waiting_for_disk(user_database()):  # If it is lost, the items are still due. A claim waits for it.
        ladder.reminders_advance(now=now, awake_since=awake_since)
    _send(Channel.TELEGRAM, sending.by_telegram, awake_since)


def _next_contact_message(now: datetime) -> datetime | None:
    times = [alerts.next_change_at(now), contact_sending.next_attempt_at(by_email=False)]
    return min(filter(None, times), default=None)


def _sender_job(sender: Sender) -> Job:
    """Each has a job and a limit of its own, so that a hung service holds up no other channel."""

    def next_due(now: datetime) -> datetime | None:
        times = [_next_attempt(sender.name), channel_checks.trial_due(sender), push_follow_up.next_due(sender)]
        return min(filter(None, times), default=None)

    def run(now: datetime) -> None:
        _send(sender.name, partial(sending.by_sender, sender), _awake_since())
        channel_checks.trial_send(sender)
        push_follow_up.follow_next(sender, now=now)

    limit = Limit(sender.name, sender.workers, adds_workers=sender.is_push and sender.is_installed())
    return Job(sender.name, Queue.REMINDERS, next_due, run, limit=limit)


register(
    Job(
        cursors.JOB,
        Queue.REMINDERS,
        cursors.next_due,
        run=lambda now: cursors.reconcile_due(now, seconds=_CATCH_UP_SECONDS),
    )
)
register(Job(transitions.JOB, Queue.REMINDERS, _next_reminder, _run_reminders))
for _sender in all_senders().values():
    register(_sender_job(_sender))
register(
    Job(outbox.JOB, Queue.REMINDERS, outbox.next_due, lambda now: outbox.flush(), limit=Limit("outbox", workers=2))
)
# Two, each with its own limit, so that a hung mail server delays neither Telegram nor anyone's reminders.
register(
    Job(
        CONTACTS,
        Queue.REMINDERS,
        _next_contact_message,
        run=lambda now: contact_sending.send_next(by_email=False),
        limit=Limit("contacts", workers=2),
        woken_by=(transitions.JOB, outbox.JOB),  # A reminder has gone out, or an answer has redrawn one.
    )
)
register(
    Job(
        "contact_email",
        Queue.REMINDERS,
        next_due=lambda now: contact_sending.next_attempt_at(by_email=True),
        run=lambda now: contact_sending.send_next(by_email=True),
        limit=Limit("contact_email", workers=1),
        woken_by=(CONTACTS,),
    )
)
