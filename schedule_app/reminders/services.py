"""What people do to reminders: set, change, answer and cancel them.

Each function reloads its item inside the transaction, since a worker may have moved it on. What is said about a
task's ring is kept on its occurrence as an override, or the reconciler would put the item back.
"""

from datetime import datetime, timedelta
from typing import Any

from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_actor, user_transaction
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.text import one_line, storable, when_text
from schedule_app.models import Answer, Origin, ScheduleItem
from schedule_app.reminders.items import item_answer, item_cancel, item_change, item_create, item_reopen, messages_close
from schedule_app.reminders.signals import block_moved
from schedule_app.reminders.transitions import new_round, record
from schedule_app.states import OPEN, Status
from tasks_app.models import MAX_TITLE_CHARS, Outcome, Priority, Task
from tasks_app.occurrences import occurrence_get
from tasks_app.services import occurrence_seen, occurrence_skip, ring_override, task_update
from tasks_app.signals import task_catch_up

MAX_OPEN_REMINDERS = 20_000
MAX_PROMPT_CHARS = 2000
URGENT_WITHIN = timedelta(hours=1)
FURTHEST_AHEAD = timedelta(days=365 * 200)
EDITABLE = ("title", "priority", "reminder_prompt", "channel")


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
    return item_create(
        title=_clean_title(title),
        priority=priority or (Priority.HIGH if at - now <= URGENT_WITHIN else Priority.MEDIUM),
        reminder_prompt=_clean_prompt(reminder_prompt),
        at=at,
        now=now,
        **fields,
    )


@user_transaction
def reminder_copy(*, item: ScheduleItem, at: datetime, now: datetime, **changes: Any) -> ScheduleItem:
    """Has a reminder that is over ring again. One that had no real answer counts as put off, not as missed."""
    _reload(item, now)
    if item.wants_answer and item.acknowledgment_status not in OPEN:
        item_answer(item, Answer.SNOOZE, now=now)
        item.store(snoozed_until_utc=at)
        messages_close(item)
    fields = {name: getattr(item, name) for name in (*EDITABLE, "detail")} | changes
    if not (item.is_ring and _can_ring(item)):
        of_plan: dict[str, Any] = {} if item.is_ring else {"task_id": item.task_id, "source_key": item.source_key}
        if item.is_block and item.end_at_utc:
            end = at + (item.end_at_utc - item.reminder_time_utc)
            of_plan |= {"origin": Origin.PLAN, "end_at_utc": end, "is_pinned": True}
            fields["detail"] = ""
            block_moved.send(sender=ScheduleItem, now=now)
        return reminder_create(at=at, now=now, **fields, **of_plan)
    of_ring = {name: getattr(item, name) for name in ("task_id", "source_key", "occurrence_key", "origin", "is_notice")}
    again = reminder_create(at=at, now=now, snoozed_until_utc=at, **fields, **of_ring)
    _override(again, now, at=at, snoozed_at=now, is_cancelled=False, **changes)
    if again.ending:  # It will not come after all, so the message must not promise that.
        item.store(ending=again.ending)
        messages_close(item)
    return again


@user_transaction
def reminder_update(*, item: ScheduleItem, now: datetime, at: datetime | None = None, **changes: Any) -> None:
    """A new time restarts the ladder. `changes` are other fields, such as title, priority or channel."""
    _reload(item, now)
    if item.acknowledgment_status not in OPEN:
        raise Conflict(_("“%(title)s” is over. Set a new reminder instead.") % {"title": item.title})
    cleaners = {"title": _clean_title, "reminder_prompt": _clean_prompt}
    changes = {name: cleaners[name](value) if name in cleaners else value for name, value in changes.items()}
    said = {name: changes[name] for name in EDITABLE if name in changes and changes[name] != getattr(item, name)}
    if at is not None and at != item.due_at:
        _check_future(at, now)
        said |= {"at": at, "snoozed_at": now if item.is_sent else None}  # Moving one that has rung is putting it off.
        if item.is_block:
            changes |= {"is_pinned": True, "detail": ""}  # The detail names its old end.
            block_moved.send(sender=ScheduleItem, now=now)
    item_change(item, now=now, at=at, **changes)
    if said:
        _override(item, now, **said)


@user_transaction
def reminder_cancel(*, item: ScheduleItem, now: datetime, reason: str = "") -> None:
    _reload(item, now)
    item_cancel(item, now=now, reason=reason)
    if item.is_block and not reason:  # The user has cleared that time.
        item.store(is_pinned=True)
    _override(item, now, is_cancelled=True)


@user_transaction
def reminder_reopen(*, item: ScheduleItem, now: datetime) -> None:
    """Takes back a cancellation or an answer. If its time has passed, the reminder goes out again at once.

    A task's ring stays silent for as long as its occurrence is closed.
    """
    _reload(item, now)
    if item.acknowledgment_status in OPEN:
        raise Conflict(_("“%(title)s” is already open.") % {"title": item.title})
    if item.is_ring:
        has_passed = item.due_at <= now
        item_reopen(item, now=now, **({"reminder_time_utc": now, "snoozed_until_utc": None} if has_passed else {}))
        _override(item, now, is_cancelled=False, **({"at": now, "snoozed_at": None} if has_passed else {}))
    elif item.origin in (Origin.TASK, Origin.RECURRING) or (item.task and not item.task.is_open):
        raise Conflict(_("That task has already been dealt with."))
    else:
        item_reopen(item, now=now, raised_at_utc=None)


@user_transaction
def reminder_acknowledge(*, item: ScheduleItem, now: datetime, only_seen: bool = False) -> None:
    """Got it. For a plain reminder it means done, unless `only_seen`. For a task's ring it always means seen."""
    _reload(item, now)
    leaves_it_open = not item.is_notice if item.is_ring else only_seen and not item.task_id
    item_answer(item, Answer.SEEN if leaves_it_open else Answer.ACKNOWLEDGE, now=now)
    messages_close(item)
    record("reminder_acknowledged", item, now=now)
    _note_seen(item, now)


@user_transaction
def reminder_skip(*, item: ScheduleItem, now: datetime) -> None:
    """Skips that occurrence of a series. On a notice, or a one-off task's ring, it may dismiss only the ring."""
    _reload(item, now)
    item_answer(item, Answer.SKIP, now=now)
    messages_close(item)
    record("reminder_skipped", item, now=now)
    is_whole = _skips_whole_occurrence(item)
    if item.is_ring and item.task and not is_whole and item.task.nag_every_minutes:
        task_update(task=item.task, nag_every_minutes=None, now=now)  # A deadline stays, but the asking ends.
    if item.is_ring and item.task and is_whole and not item.is_notice and _can_ring(item):
        occurrence_skip(task=item.task, key=item.occurrence_key, now=now)
    _note_seen(item, now)


@user_transaction
def reminder_snooze(*, item: ScheduleItem, until: datetime, now: datetime) -> ScheduleItem:
    """Returns the item that will fire: this one, or a new one if Amaya had already stopped asking."""
    _check_future(until, now)
    _reload(item, now)
    if item.wants_answer and item.acknowledgment_status not in OPEN:
        successor = reminder_copy(item=item, at=until, now=now)
    else:
        item_answer(item, Answer.SNOOZE, now=now)
        item.store(snoozed_until_utc=until, wording="", **new_round(item, at=until))
        messages_close(item, round=item.round - 1)
        _override(item, now, at=until, snoozed_at=now)
        successor = item
    record("reminder_snoozed", item, now=now, until=until)
    _note_seen(item, now)
    return successor


@user_transaction
def reminder_set_outcome(*, item: ScheduleItem, outcome: str, now: datetime) -> None:
    """Records or corrects what became of a plain reminder. A task's outcomes are those of its occurrences."""
    item.refresh_from_db()
    if outcome == Outcome.OPEN:
        reminder_reopen(item=item, now=now)
        return
    answers: dict[str, str] = {Outcome.DONE: Answer.ACKNOWLEDGE, Outcome.SKIPPED: Answer.SKIP, Outcome.MISSED: ""}
    if outcome not in answers:
        raise InvalidInput(_("A reminder can be open, done, skipped or missed."))
    if outcome == Outcome.MISSED and item.due_at > now:
        raise InvalidInput(_("That has not come due yet, so it cannot have been missed."))
    item.store(
        acknowledgment_status=Status.ACKED if outcome == Outcome.DONE else Status.IGNORED,
        next_action_at_utc=None,
        answer=answers[outcome],
        answered_at_utc=now,
        answered_by=current_actor(),
        raised_at_utc=now,
    )
    messages_close(item)
    if item.snoozed_until_utc and item.round:  # Its last message still promises that it will return.
        messages_close(item, round=item.round - 1)
    record("reminder_corrected", item, now=now, outcome=outcome)


def _reload(item: ScheduleItem, now: datetime) -> None:
    if item.task_id:
        task_catch_up.send(sender=Task, task_ids=[item.task_id], now=now)
    item.refresh_from_db()


def _skips_whole_occurrence(item: ScheduleItem) -> bool:
    if item.occurrence_key:
        return True
    if not (item.task and item.task.is_reminder_only):
        return False
    # Once it is missed there is no ring left to dismiss, and the miss would stand and alarm contacts.
    occurrence = occurrence_get(item.task, item.occurrence_key)
    return bool(item.task.nag_every_minutes or (occurrence and occurrence.outcome == Outcome.MISSED))


def _can_ring(item: ScheduleItem) -> bool:
    """Whether a ring's occurrence is still there, and has not been answered."""
    occurrence = occurrence_get(item.task, item.occurrence_key) if item.task and item.task.is_open else None
    return bool(occurrence and not occurrence.is_answered)


def _override(item: ScheduleItem, now: datetime, **said: Any) -> None:
    if item.is_ring and item.task:
        ring_override(task=item.task, key=item.occurrence_key, ring_key=item.source_key, now=now, **said)
        item.refresh_from_db()


def _note_seen(item: ScheduleItem, now: datetime) -> None:
    if item.is_ring and item.task:
        occurrence_seen(task=item.task, key=item.occurrence_key, now=now)


def _check_future(at: datetime, now: datetime) -> None:
    if at < now:
        times = {"at": when_text(at), "now": when_text(now)}
        raise InvalidInput(_("%(at)s has already passed; it is now %(now)s. Choose a time in the future.") % times)
    if at - now > FURTHEST_AHEAD:
        raise InvalidInput(_("That is more than 200 years away. Check the year."))


def _check_room() -> None:
    """Only plain reminders count, so that no series can use up the room."""
    plain = ScheduleItem.objects.filter(acknowledgment_status__in=OPEN, origin=Origin.QUICK_COMMAND)
    if plain.count() >= MAX_OPEN_REMINDERS:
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
