"""Mirrors other calendars as tasks. Only the owner adds one, and no tool can: it makes the server fetch an address."""

import re
from contextlib import AbstractContextManager, suppress
from datetime import datetime, timedelta

from django.db.models import Min, QuerySet
from django.utils.translation import gettext as _

from agent_app.transfer.addresses import web_host
from agent_app.transfer.models import ImportMark, Subscription
from agent_app.transfer.report import Report
from amaya_site.accounts.batches import in_batches
from amaya_site.accounts.scope import current_user, user_atomic, user_transaction
from amaya_site.errors import AmayaError, Conflict, InvalidInput, NotFound
from amaya_site.events.services import event_record
from amaya_site.files import file_lock, lease_path
from amaya_site.jobs.wakeups import wake
from amaya_site.rewording import reworded
from amaya_site.text import one_line, shorten, when_text
from tasks_app.models import MAX_NAME_CHARS, Task

JOB = "calendars"
REFRESH_EVERY = timedelta(hours=1)


@user_transaction
def subscription_add(*, url: str, now: datetime, name: str = "", has_reminders: bool = False) -> Subscription:
    """A worker fetches it straight away. With no name, it takes the calendar's own."""
    url = _checked_url(url)
    if Subscription.objects.filter(url=url).exists():
        raise Conflict(_("That calendar is subscribed to already."))
    subscription = Subscription.objects.create(
        url=url, name=shorten(one_line(name), MAX_NAME_CHARS), has_reminders=has_reminders, next_refresh_at_utc=now
    )
    event_record("calendar_subscribed", at=now, subject_id=subscription.pk, host=subscription.host)
    wake(JOB)
    return subscription


@user_transaction
def subscription_refresh_soon(*, subscription: Subscription, now: datetime) -> None:
    subscription.store(next_refresh_at_utc=now)
    wake(JOB)


def subscription_refresh(*, subscription: Subscription, now: datetime) -> Report:
    """Call it outside any transaction. A failure is recorded and raised, and leaves the tasks as they were."""
    from agent_app.transfer.fetching import fetch
    from agent_app.transfer.mirroring import mirror

    stored = Subscription.objects.filter(pk=subscription.pk)
    stored.update(next_refresh_at_utc=now + REFRESH_EVERY)  # First, so that not even a crash makes it spin.
    wake(JOB)
    try:
        content = fetch(_checked_url(subscription.url))
        with _mirror_lock():
            if not stored.exists():
                raise NotFound(_("That subscription has been removed."))
            return mirror(subscription, content, now)
    except AmayaError as error:
        if stored.exclude(last_error=(cause := shorten(str(error), 400))).update(last_error=cause):
            event_record("calendar_refresh_failed", at=now, subject_id=subscription.pk, error=cause)
        raise


def subscription_remove(*, subscription: Subscription, now: datetime) -> int:
    """Returns how many tasks went with it."""
    from agent_app.transfer.mirroring import withdraw
    from agent_app.transfer.storing import CALENDAR_FILE

    with _mirror_lock():
        tasks = list(tasks_brought(subscription))
        in_batches(tasks, lambda task: withdraw(task, now))
        with user_atomic():
            Task.objects.filter(external_source=subscription.source, pk__lt=subscription.pk).update(
                external_source=CALENDAR_FILE
            )
            ImportMark.objects.filter(source=subscription.source).delete()
            event_record("calendar_unsubscribed", at=now, subject_id=subscription.pk, host=subscription.host)
            Subscription.objects.filter(pk=subscription.pk).delete()
    return len(tasks)


def tasks_brought(subscription: Subscription) -> QuerySet[Task]:
    """Ids sort by time, and a task that is older than its subscription had been uploaded before it."""
    return Task.objects.filter(external_source=subscription.source, pk__gt=subscription.pk)


def subscription_get(subscription_id: str) -> Subscription:
    if subscription := Subscription.objects.filter(pk=subscription_id.upper()).first():
        return subscription
    raise NotFound(_("There is no such subscription."))


def subscription_status(subscription: Subscription) -> str:
    """One line on how it is doing."""
    if subscription.next_refresh_at_utc is None:
        state = _("paused until the owner refreshes it")
    elif subscription.last_error:
        state = f"⚠️ {reworded(subscription.last_error)}"
    elif subscription.refreshed_at_utc:
        counts = {"count": subscription.entry_count, "when": when_text(subscription.refreshed_at_utc)}
        state = _("entries: %(count)d, refreshed %(when)s") % counts
    else:
        state = _("not fetched yet")
    return f"{subscription.name or subscription.host} · {state}"


def next_due(now: datetime) -> datetime | None:
    return Subscription.objects.aggregate(due=Min("next_refresh_at_utc"))["due"]


def refresh_next(now: datetime) -> None:
    due = Subscription.objects.filter(next_refresh_at_utc__lte=now).order_by("next_refresh_at_utc")
    if subscription := due.first():
        with suppress(AmayaError):  # It is on record, and the next refresh tries again.
            subscription_refresh(subscription=subscription, now=now)


def _mirror_lock() -> AbstractContextManager[bool]:
    return file_lock(lease_path("mirror", current_user().pk))


def _checked_url(url: str) -> str:
    url = re.sub(r"^webcals?://", "https://", url.strip(), flags=re.IGNORECASE)
    if web_host(url):
        return url
    raise InvalidInput(_("A calendar's address starts with https://, http:// or webcal://."))
