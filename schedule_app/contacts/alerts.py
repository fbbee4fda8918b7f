"""Compares what each contact was last told about an occurrence with how it stands now, and queues the difference."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings

from amaya_site import health
from amaya_site.accounts.scope import current_user, user_transaction
from amaya_site.prepared import prepared
from schedule_app.contacts.deadlines import Confirmation, confirmation_of, watched_occurrences
from schedule_app.contacts.selectors import active_contacts
from schedule_app.contacts.services import message_queue
from schedule_app.contacts.signals import unread_input_check
from schedule_app.models import Contact, ContactMessage
from schedule_app.rings.cursors import tasks_catch_up
from tasks_app.models import TaskOccurrence

Kind, State = ContactMessage.Kind, ContactMessage.State

ALARMS = (Kind.ALERT, Kind.CORRECTION)
TIME_TO_READ_ANSWERS = timedelta(seconds=5)  # An alarm waits this long, for a tap that is already on its way.
_TIME_TO_ANSWER = timedelta(minutes=2)  # After a restart, or an Undo.
_TOO_OLD_TO_TELL = timedelta(days=2)
_ALL_CLEAR_OWED_FOR = timedelta(days=14)


@dataclass(frozen=True)
class _Change:
    at: datetime
    contact: Contact
    occurrence: tuple[str, str]
    kind: str
    confirmation: Confirmation
    last: ContactMessage | None


def next_change_at(now: datetime) -> datetime | None:
    return min((change.at for change in _changes(now)), default=None)


@user_transaction
def alerts_reconcile(*, now: datetime) -> None:
    """Safe to repeat."""
    if task_ids := {change.occurrence[0] for change in _changes(now) if change.at <= now}:
        tasks_catch_up(list(task_ids), now=now)  # After downtime, a ring may be owed that has no item yet.
        for change in [change for change in _changes(now) if change.at <= now]:
            _apply(change, now)


def may_have_unheard_answer(now: datetime) -> bool:
    """Whether the user may have confirmed, or tried to, without Amaya knowing yet."""
    started, polling = health.latest("started"), health.latest("polling")
    if started and started.at <= now < started.at + _time_to_answer():
        return True
    if polling and not polling.ok and settings.TELEGRAM_BOT_TOKEN and current_user().telegram_user_id:
        return True
    return any(is_unread for _, is_unread in unread_input_check.send(sender=Contact, now=now))


_active_contacts = prepared(active_contacts)


def _changes(now: datetime) -> Iterator[_Change]:
    if not (contacts := _active_contacts()):
        return
    recent = ContactMessage.objects.filter(
        contact__in=contacts, task_key__gt="", created_at_utc__gt=now - _ALL_CLEAR_OWED_FOR
    )
    latest = {(one.contact_id, (one.task_key, one.occurrence_key)): one for one in recent.order_by("position")}
    for occurrence in sorted(watched_occurrences(now) | {occurrence for _, occurrence in latest}):
        confirmation = confirmation_of(*occurrence, now=now)
        for contact in contacts:
            last = latest.get((contact.pk, occurrence))
            if last and last.kind in ALARMS:
                if kind := _all_clear(confirmation, last):
                    yield _Change(now, contact, occurrence, kind, confirmation, last)
            elif (deadline := confirmation.deadline) and _is_news(deadline, contact, now):
                is_correction = last is not None and last.due_at_utc == confirmation.due_at
                kind = Kind.CORRECTION if is_correction else Kind.ALERT
                yield _Change(deadline, contact, occurrence, kind, confirmation, last)


def _is_news(deadline: datetime, contact: Contact, now: datetime) -> bool:
    return deadline >= max(now - _TOO_OLD_TO_TELL, contact.agreed_at_utc or now)


def _all_clear(confirmation: Confirmation, alarm: ContactMessage) -> str:
    """Empty while the alarm still stands."""
    if confirmation.is_done:
        return Kind.DONE
    is_put_later = bool(confirmation.due_at and confirmation.due_at > alarm.created_at_utc)
    is_no_longer_wanted = _is_untried(alarm) and not confirmation.deadline
    return Kind.CALLED_OFF if is_put_later or is_no_longer_wanted or not confirmation.is_owed else ""


def _apply(change: _Change, now: datetime) -> None:
    last = change.last
    if last and _is_untried(last):
        last.delete()  # The two cancel out, so the contact hears neither.
        return
    if last and last.state == State.PENDING:
        last.store(state=State.DROPPED)  # It may have arrived unconfirmed, so it is still followed up.
    is_all_clear = change.kind not in ALARMS
    message_queue(
        change.contact,
        change.kind,
        now=now,
        task_key=change.occurrence[0],
        occurrence_key=change.occurrence[1],
        title=last.title if last and is_all_clear else change.confirmation.title,
        due_at_utc=last.due_at_utc if last and is_all_clear else change.confirmation.due_at,
        position=last.position + 1 if last else 0,
        next_attempt_at_utc=now + _hold(change, now),
    )


def _hold(change: _Change, now: datetime) -> timedelta:
    if change.kind not in ALARMS:
        return timedelta(0)
    # An occurrence that changed after its deadline was reopened by an Undo, and the right answer usually follows.
    task_id, key = change.occurrence
    reopened = TaskOccurrence.objects.filter(task=task_id, key=key, updated_at_utc__gt=change.at)
    is_taken_back = change.kind == Kind.CORRECTION or reopened.exists()
    return _time_to_answer() if is_taken_back else TIME_TO_READ_ANSWERS


def _is_untried(message: ContactMessage) -> bool:
    return message.state == State.PENDING and not message.attempts


def _time_to_answer() -> timedelta:
    return min(_TIME_TO_ANSWER, timedelta(seconds=settings.ESCALATE_AFTER_SECONDS))
