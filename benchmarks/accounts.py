"""Fills the account in scope as years of use would. Import it after Django is set up."""

from datetime import datetime, timedelta
from random import Random

from agent_app.models import ConversationMessage, InboxEntry, ModelCall, Receipt, Turn
from amaya_site.accounts.base import new_id
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.events.models import Event
from amaya_site.times import DAY, to_key
from benchmarks.tasks import SERIES, sample_task
from schedule_app.models import Answer, Channel, Delivery, Origin, RingCursor, ScheduleItem
from schedule_app.states import Status
from tasks_app.models import Outcome, Task, TaskOccurrence
from tasks_app.services import task_create
from tasks_app.services.records import outcome_columns

MEDICINES = 3
MISSES_ONE_IN = 10
_RECORD_TIMES = ("due_at_utc", "rang_at_utc", "raised_at_utc", "updated_at_utc")
_ITEM_TIMES = ("created_at_utc", "reminder_time_utc", "last_reminded_at_utc", "answered_at_utc")
_SEND_TIMES = ("created_at_utc", "next_attempt_at_utc", "sent_at_utc")


@user_transaction
def add_tasks(count: int, now: datetime) -> None:
    """Half have a deadline within a year, and the rest no date."""
    originals = min(count, 1000)
    for n in range(originals):
        due = now + timedelta(days=1 + n % 365) if n % 2 else None
        task_create(title=f"Task {n}", priority=("high", "medium", "low")[n % 3], due=due, now=now)
    copies = list(Task.objects.values()) * (count // originals - 1) if count else []
    Task.objects.bulk_create(Task(**fields | {"task_id": new_id()}) for fields in copies)


@user_transaction
def add_varied_tasks(count: int, now: datetime) -> None:
    """Events, deadlines and tasks with no date. One in ten is a series begun years ago."""
    chance = Random(1)
    for n in range(count):
        task_create(now=now, **sample_task(SERIES + n if n % 10 else n // 10 % SERIES, now, chance))


@user_transaction
def add_messages(count: int, now: datetime) -> None:
    """A turn every ten minutes, each with its inbox entry and model call."""
    times = [now - timedelta(minutes=10 * n) for n in range(count // 2, 0, -1)]
    turns = Turn.objects.bulk_create(Turn(started_at_utc=at, finished_at_utc=at, in_prompt=False) for at in times)
    ConversationMessage.objects.bulk_create(
        ConversationMessage(turn=turn, role=role, content=f"Remark {n} about the day", at_utc=turn.started_at_utc)
        for n, turn in enumerate(turns)
        for role in ("user", "assistant")
    )
    entry = {"channel": Channel.TELEGRAM, "lane": InboxEntry.Lane.TURN, "content": {}}
    InboxEntry.objects.bulk_create(
        InboxEntry(external_id=f"old:{n}", sent_at_utc=at, received_at_utc=at, handled_at_utc=at, **entry)
        for n, at in enumerate(times)
    )
    usage = {"purpose": "chat", "input_tokens": 100, "output_tokens": 10, "duration_ms": 1}
    ModelCall.objects.bulk_create(ModelCall(at_utc=at, day=at.date(), **usage) for at in times)


@user_transaction
def add_history(years: float, now: datetime) -> None:
    """Three daily medicines. Each dose has its record, item, delivery, event and receipt, and some were missed."""
    days = round(365 * years)
    for number in range(MEDICINES if years else 0):
        start = (now - days * DAY + timedelta(hours=3 + number)).replace(second=0, microsecond=0)
        rule = {"reminders": [start], "recurrence_rule": "FREQ=DAILY"}
        task = task_create(title=f"Medicine {number}", is_medicine=True, now=start - timedelta(hours=1), **rule)
        task.schedule_items.all().delete()
        _add_doses(task, [start + n * DAY for n in range(days)])
        RingCursor.objects.filter(task=task).update(reconciled_at_utc=now, next_at_utc=now)


def _add_doses(task: Task, times: list[datetime]) -> None:
    keys = [to_key(at, current_user().zone) for at in times]
    outcomes = [Outcome.DONE if n % MISSES_ONE_IN else Outcome.MISSED for n in range(len(times))]
    TaskOccurrence.objects.bulk_create(
        TaskOccurrence(task=task, key=key, **outcome_columns(outcome, now=at), **_at(_RECORD_TIMES, at))
        for key, at, outcome in zip(keys, times, outcomes, strict=True)
    )
    closed = {"origin": Origin.RECURRING, "acknowledgment_status": Status.ACKED, "answer": Answer.DONE, "is_sent": True}
    items = ScheduleItem.objects.bulk_create(
        ScheduleItem(task=task, occurrence_key=key, source_key=f"{key}|{key}||0", **closed, **_at(_ITEM_TIMES, at))
        for key, at in zip(keys, times, strict=True)
    )
    sent = {"round": 0, "step": 0, "channel": Channel.TELEGRAM, "state": Delivery.State.SENT}
    Delivery.objects.bulk_create(Delivery(item=one, **sent, **_at(_SEND_TIMES, one.due_at)) for one in items)
    Event.objects.bulk_create(Event(event_type="reminder_sent", subject_id=one.pk, at_utc=one.due_at) for one in items)
    Receipt.objects.bulk_create(Receipt(subject_id=task.pk, html="Done", created_at_utc=at) for at in times)


def _at(columns: tuple[str, ...], at: datetime) -> dict[str, datetime]:
    return dict.fromkeys(columns, at)
