"""Carries messages to contacts: check again and claim, send outside any transaction, then record it."""

import logging
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import user_transaction
from amaya_site.events.services import event_record
from amaya_site.prepared import first, prepared
from schedule_app.channels.base import Button, ChannelError, Outgoing
from schedule_app.channels.email import send_email_to
from schedule_app.channels.mark_sent import record_persistently
from schedule_app.contacts import alerts, links
from schedule_app.contacts.messages import failure_text, sent_text, text_for_contact
from schedule_app.contacts.services import contact_leave, tell_user
from schedule_app.models import ContactMessage, ScheduleItem

logger = logging.getLogger(__name__)

Kind, State = ContactMessage.Kind, ContactMessage.State

_GIVE_UP_AFTER = timedelta(days=1)
_WARN_AT_ATTEMPT = 10  # After about two minutes.


def next_attempt_at(*, by_email: bool) -> datetime | None:
    return first(_soonest_attempt(by_email))


@prepared
def _soonest_attempt(by_email: bool) -> QuerySet[ContactMessage, datetime | None]:
    waiting = _waiting(by_email).filter(next_attempt_at_utc__isnull=False).order_by("next_attempt_at_utc")
    return waiting.values_list("next_attempt_at_utc", flat=True)[:1]


def send_next(*, by_email: bool) -> None:
    if (message := _claim(by_email, timezone.now())) is None:
        return
    try:
        with translation.override(message.contact.language):
            (_by_email if by_email else _by_telegram)(message)
    except ChannelError as error:
        _mark_failed(message, error, timezone.now())
    else:
        record_persistently(lambda: _mark_sent(message, timezone.now()))


def _waiting(by_email: bool) -> QuerySet[ContactMessage]:
    waiting = ContactMessage.objects.filter(state=State.PENDING)
    return waiting.exclude(contact__email="") if by_email else waiting.filter(contact__email="")


@user_transaction
def _claim(by_email: bool, now: datetime) -> ContactMessage | None:
    alerts.alerts_reconcile(now=now)
    due = _waiting(by_email).filter(next_attempt_at_utc__lte=now)
    alarms = due.filter(kind__in=alerts.ALARMS)
    if alarms.exists() and alerts.may_have_unheard_answer(now):
        alarms.update(next_attempt_at_utc=now + alerts.TIME_TO_READ_ANSWERS)
    if message := due.select_related("contact").order_by("next_attempt_at_utc", "pk").first():
        # Put off now, so that after a crash it is tried again but holds up no other.
        message.store(attempts=message.attempts + 1, next_attempt_at_utc=now + alerts.TIME_TO_READ_ANSWERS)
    return message


def _by_telegram(message: ContactMessage) -> None:
    from schedule_app.channels.telegram import TelegramChat  # Commands that send nothing skip loading the SDK.

    stop = Button(_("Stop being their contact"), f"{links.LEAVE}:{links.telegram_code(message.contact)}")
    buttons = [] if message.kind == Kind.GOODBYE else [[stop]]
    TelegramChat(message.contact.telegram_user_id or 0).send(Outgoing.plain(text_for_contact(message), buttons))


def _by_email(message: ContactMessage) -> None:
    text, link = text_for_contact(message), {"link": links.page_url(message.contact)}
    subject, footer = text, _("To stop these messages: %(link)s") % link
    if message.kind == Kind.INVITATION:
        subject, footer = _("Will you be a trusted contact?"), _("Agree or decline here: %(link)s") % link
    body = text if message.kind == Kind.GOODBYE else f"{text}\n\n{footer}"
    send_email_to(message.contact.email, subject=subject, body=body, message_key=message.pk, thread_key=message.pk)


@user_transaction
def _mark_sent(message: ContactMessage, now: datetime) -> None:
    ContactMessage.objects.filter(pk=message.pk).update(state=State.SENT, sent_at_utc=now)
    event_record("contact_told", at=now, subject_id=message.task_key or message.contact_id, kind=message.kind)
    if text := sent_text(message):
        tell_user(text, _done_button(message))


def _done_button(message: ContactMessage) -> Button | None:
    """So that the all-clear is one tap away, however far up the chat the reminder is."""
    if message.kind not in alerts.ALARMS:
        return None
    items = ScheduleItem.objects.filter(task=message.task_key, occurrence_key=message.occurrence_key)
    ring = next((item for item in items.order_by("-reminder_time_utc") if item.is_ring), None)
    return Button(_("☑️ Done"), f"done:{ring.pk}") if ring and ring.task and ring.task.needs_outcome else None


@user_transaction
def _mark_failed(message: ContactMessage, error: ChannelError, now: datetime) -> None:
    logger.warning("Message %s to a contact failed: %s", message.pk, error)
    is_worn_out = message.attempts > _WARN_AT_ATTEMPT and now - message.created_at_utc > _GIVE_UP_AFTER
    is_final = error.permanent or is_worn_out
    was_waiting = ContactMessage.objects.filter(pk=message.pk, state=State.PENDING).update(
        state=State.FAILED if is_final else State.PENDING, next_attempt_at_utc=now + error.back_off(message.attempts)
    )
    if was_waiting and message.kind != Kind.GOODBYE and (is_final or message.attempts == _WARN_AT_ATTEMPT):
        tell_user(failure_text(message, is_final=is_final))
    if error.permanent and not message.contact.email:
        contact_leave(contact=message.contact, now=now, is_unreachable=True)
