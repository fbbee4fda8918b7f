"""What people do to reminders: set, change, answer and cancel them.

Each function reloads its item inside the transaction, since a worker may have moved it on.
"""

from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.jobs.wakeups import wake
from amaya_site.text import one_line, storable, when_text
from schedule_app import outbox
from schedule_app.models import Channel, Delivery, Origin, ScheduleItem
from schedule_app.reminders.messages import bundle_message
from schedule_app.reminders.selectors import bundle_deliveries
from schedule_app.reminders.transitions import JOB, new_round, record, start_waiting_for_answer, transition
from schedule_app.states import OPEN, Status, Trigger
from tasks_app.models import MAX_TITLE_CHARS, Priority

MAX_OPEN_REMINDERS = 20_000
MAX_PROMPT_CHARS = 2000
URGENT_WITHIN = timedelta(hours=1)
FURTHEST_AHEAD = timedelta(days=365 * 200)


@user_transaction
def reminder_create(
    *,
    title: str,
    at: datetime,
    now: datetime,
    priority: str | None = None,
    reminder_prompt: str = "",
    catch_up: bool = False,
    **fields: Any,
) -> ScheduleItem:
    """Refuses a time before `now`, unless `catch_up` says that it was missed and should go out late."""
    if not catch_up:
        _check_future(at, now)
    if fields.get("origin", Origin.QUICK_COMMAND) == Origin.QUICK_COMMAND:
        _check_room()
    item = ScheduleItem.objects.create(
        title=_clean_title(title),
        priority=priority or (Priority.HIGH if at - now <= URGENT_WITHIN else Priority.MEDIUM),
        reminder_prompt=_clean_prompt(reminder_prompt),
        reminder_time_utc=at,
        next_action_at_utc=at,
        created_at_utc=now,
        **fields,
    )
    record("reminder_created", item, now=now, due=at, priority=item.priority)
    wake(JOB)
    return item


def reminder_copy(*, item: ScheduleItem, at: datetime, now: datetime, **changes: Any) -> ScheduleItem:
    kept = ("title", "priority", "reminder_prompt", "task_id", "source_key", "channel", "detail")
    return reminder_create(at=at, now=now, **{name: getattr(item, name) for name in kept} | changes)


@user_transaction
def reminder_update(*, item: ScheduleItem, now: datetime, at: datetime | None = None, **changes: Any) -> None:
    """A new time restarts the ladder. `changes` are other fields, such as title, priority or channel."""
    item.refresh_from_db()
    if item.acknowledgment_status not in OPEN:
        raise Conflict(_("“%(title)s” is over. Set a new reminder instead.") % {"title": item.title})
    cleaners = {"title": _clean_title, "reminder_prompt": _clean_prompt}
    changes = {name: cleaners[name](value) if name in cleaners else value for name, value in changes.items()}
    changes = {name: value for name, value in changes.items() if getattr(item, name) != value}
    moved = at is not None and at != item.due_at
    if not changes and not moved:
        return
    if moved or changes.keys() & cleaners.keys():  # The model's line may speak of the old time or title.
        item.store(wording="", worded_at_utc=None)
    if at is not None and moved:
        _check_future(at, now)
        if item.end_at_utc:
            changes = {"end_at_utc": at + (item.end_at_utc - item.reminder_time_utc)} | changes
        transition(item, Trigger.MOVE, reminder_time_utc=at, snoozed_until_utc=None, **new_round(item, at=at))
    item.store(**changes)
    if moved:
        _close_messages(item, round=item.round - 1)
    record("reminder_changed", item, now=now, due=item.due_at, priority=item.priority)
    wake(JOB)


@user_transaction
def reminder_cancel(*, item: ScheduleItem, now: datetime, reason: str = "") -> None:
    item.refresh_from_db()
    transition(item, Trigger.CANCEL)
    _close_messages(item, round=item.round)
    record("reminder_cancelled", item, now=now, reason=reason)


@user_transaction
def reminder_reopen(*, item: ScheduleItem, now: datetime) -> None:
    """Takes back a cancellation or an answer. If its time has passed, the reminder goes out again at once."""
    item.refresh_from_db()
    if item.acknowledgment_status in OPEN:
        raise Conflict(_("“%(title)s” is already open.") % {"title": item.title})
    item.store(acknowledgment_status=Status.PENDING, **new_round(item, at=item.due_at))
    record("reminder_reopened", item, now=now, due=item.due_at)
    wake(JOB)


@user_transaction
def reminder_acknowledge(*, item: ScheduleItem, now: datetime) -> None:
    _answer(item, Trigger.ACKNOWLEDGE, now=now)
    _close_messages(item, round=item.round)
    record("reminder_acknowledged", item, now=now)


@user_transaction
def reminder_skip(*, item: ScheduleItem, now: datetime) -> None:
    _answer(item, Trigger.SKIP, now=now)
    _close_messages(item, round=item.round)
    record("reminder_skipped", item, now=now)


@user_transaction
def reminder_snooze(*, item: ScheduleItem, until: datetime, now: datetime) -> ScheduleItem:
    """Returns the item that will fire: this one, or a new one if Amaya had already given up on it."""
    _check_future(until, now)
    _answer(item, Trigger.SNOOZE, now=now)
    answered_round, successor = item.round, item
    item.store(snoozed_until_utc=until)
    if item.acknowledgment_status == Status.SNOOZED:
        item.store(wording="", **new_round(item, at=until))
    else:
        successor = reminder_copy(item=item, at=until, now=now)
    _close_messages(item, round=answered_round)
    record("reminder_snoozed", item, now=now, until=until)
    return successor


def _answer(item: ScheduleItem, trigger: Trigger, *, now: datetime) -> None:
    item.refresh_from_db()
    unconfirmed = item.acknowledgment_status in (Status.PENDING, Status.FAILED)
    if unconfirmed and item.deliveries.filter(round=item.round, attempts__gt=0).exists():
        start_waiting_for_answer(item, now=now)  # The answer proves that a send of unknown outcome did arrive.
    if item.acknowledgment_status == Status.IGNORED and item.answered_at_utc is None:
        item.store(answered_at_utc=now)  # Amaya had given up, but a late answer still counts.
    else:
        transition(item, trigger, answered_at_utc=now)
    item.store(answer=trigger.name.lower())


def _close_messages(item: ScheduleItem, *, round: int) -> None:
    """Drops the sends still to come, and redraws those already in the chat."""
    deliveries = item.deliveries.filter(round=round)
    deliveries.filter(state=Delivery.State.PENDING).update(state=Delivery.State.DROPPED)
    for delivery in deliveries.filter(channel=Channel.TELEGRAM).order_by("-step"):
        if delivery.message_id:
            outbox.edit(delivery.message_id, bundle_message(bundle_deliveries(delivery.bundle_id)))


def _check_future(at: datetime, now: datetime) -> None:
    if at < now:
        times = {"at": when_text(at), "now": when_text(now)}
        raise InvalidInput(_("%(at)s has already passed; it is now %(now)s. Choose a time in the future.") % times)
    if at - now > FURTHEST_AHEAD:
        raise InvalidInput(_("That is more than 200 years away. Check the year."))


def _check_room() -> None:
    if ScheduleItem.objects.filter(acknowledgment_status__in=OPEN).count() >= MAX_OPEN_REMINDERS:
        raise InvalidInput(
            _("You already have %(count)s open reminders. Cancel some first.") % {"count": MAX_OPEN_REMINDERS}
        )


def _clean_title(title: str) -> str:
    title = one_line(title)
    if not 0 < len(title) <= MAX_TITLE_CHARS:
        raise InvalidInput(_("A reminder needs a title of 1 to %(limit)s characters.") % {"limit": MAX_TITLE_CHARS})
    return title


def _clean_prompt(prompt: str) -> str:
    if len(prompt) > MAX_PROMPT_CHARS:
        raise InvalidInput(
            _("The context for a reminder can have at most %(limit)s characters.") % {"limit": MAX_PROMPT_CHARS}
        )
    return storable(prompt)
