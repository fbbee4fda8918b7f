"""Maps and removes CalDAV calendars, and says when each is due. Only this part of syncing is loaded at start-up."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime, timedelta

from django.db.models import F, Min, QuerySet
from django.utils.translation import gettext as _

from agent_app.transfer.models import SyncedCalendar, SyncedItem
from amaya_site.accounts.scope import current_user, user_atomic
from amaya_site.errors import Conflict, InvalidInput, NotFound
from amaya_site.events.services import event_record
from amaya_site.files import file_lock, lease_path
from amaya_site.jobs.wakeups import wake
from amaya_site.prepared import prepared
from amaya_site.rewording import reworded
from amaya_site.text import when_text
from tasks_app.models import TaskList
from tasks_app.services import list_ensure

JOB = "caldav"
SOURCE = "caldav"  # The `external_source` of the tasks that came from a server.
AFTER_A_CHANGE = timedelta(seconds=5)  # A burst of edits goes as one.
_PATIENCE_SECONDS = 10

Mode = SyncedCalendar.Mode


def calendar_map(*, calendar: SyncedCalendar, mode: str, list_name: str = "", now: datetime) -> None:
    """With no mode it is not synced. With no list name it keeps its list, or gets one named after itself."""
    if mode == Mode.PLAN and "VEVENT" not in calendar.kinds:
        raise InvalidInput(_("That calendar does not take events."))
    with _between_syncs(), user_atomic():
        calendar.refresh_from_db()
        list_id = "" if mode == Mode.PLAN else calendar.task_list_id
        if mode in (Mode.TWO_WAY, Mode.READ_ONLY) and (list_name or not list_of(calendar)):
            list_id = list_ensure(name=list_name or calendar.name, now=now).pk
        if list_id != calendar.task_list_id:  # Or its tasks would seem to have left the list, and be deleted there.
            calendar.items.all().delete()
        calendar.store(mode=mode, task_list_id=list_id, version="", last_error="", next_sync_at_utc=None)
        sync_soon(calendar=calendar, now=now)


def calendar_remove(*, calendar: SyncedCalendar, now: datetime) -> None:
    """Forgets the password. Both sides keep their entries."""
    with _between_syncs(), user_atomic():
        event_record("sync_calendar_removed", at=now, subject_id=calendar.pk, host=calendar.host)
        calendar.delete()


def calendar_get(calendar_id: str) -> SyncedCalendar:
    if calendar := SyncedCalendar.objects.filter(pk=calendar_id.upper()).first():
        return calendar
    raise NotFound(_("That calendar is no longer synced."))


def list_of(calendar: SyncedCalendar) -> TaskList | None:
    return TaskList.objects.filter(pk=calendar.task_list_id).first()


def calendar_status(calendar: SyncedCalendar) -> str:
    if not calendar.mode:
        state = _("not synced")
    elif calendar.last_error:
        state = f"⚠️ {reworded(calendar.last_error)}"
    elif calendar.synced_at_utc:
        counts = {"count": calendar.items.count(), "when": when_text(calendar.synced_at_utc)}
        state = _("entries: %(count)d, refreshed %(when)s") % counts
        if failed := calendar.items.exclude(last_error="").count():
            state += " · ⚠️ " + _("could not be synced: %(count)d") % {"count": failed}
    else:
        state = _("not fetched yet")
    return f"{calendar.name} · {calendar.host} · {state}"


def deletions_answer(*, calendar: SyncedCalendar, side: str, delete: bool, now: datetime) -> None:
    """`side` is where they would be deleted: "here" or "there". Those that are kept go back to the other side."""
    with user_atomic():
        asked = calendar.items.filter(deletion=SyncedItem.Deletion.ASKED, is_gone=side == "here")
        if not asked.exists():
            raise Conflict(_("That has been settled already."))
        if delete:
            asked.update(deletion=SyncedItem.Deletion.AGREED)
        elif side == "here" and calendar.mode == Mode.TWO_WAY:
            asked.update(deletion="", is_gone=False, is_unread=False, etag="")
        else:
            asked.delete()
            calendar.store(version="")
        sync_soon(calendar=calendar, now=now)


def sync_soon(*, calendar: SyncedCalendar, now: datetime) -> None:
    if calendar.mode:
        calendar.store(next_sync_at_utc=now, unsent_changes=F("unsent_changes") + 1)
        wake(JOB)


def sync_after_change(*, now: datetime) -> None:
    soon = now + AFTER_A_CHANGE
    if not (calendar_ids := _sending_calendar_ids()):
        return
    sending = SyncedCalendar.objects.filter(pk__in=calendar_ids)
    sending.update(unsent_changes=F("unsent_changes") + 1)
    if sending.filter(last_error="", next_sync_at_utc__gt=soon).update(next_sync_at_utc=soon):
        wake(JOB)


@prepared
def _sending_calendar_ids() -> QuerySet[SyncedCalendar, str]:
    return SyncedCalendar.objects.filter(mode__in=(Mode.TWO_WAY, Mode.PLAN)).values_list("pk", flat=True)


def next_due(now: datetime) -> datetime | None:
    return SyncedCalendar.objects.aggregate(due=Min("next_sync_at_utc"))["due"]


def sync_lock(*, wait_seconds: float | None = None) -> AbstractContextManager[bool]:
    """Held for a whole sync. It is not the lock on the user's data."""
    return file_lock(lease_path("caldav-sync", current_user().pk), wait_seconds=wait_seconds)


@contextmanager
def _between_syncs() -> Iterator[None]:
    with sync_lock(wait_seconds=_PATIENCE_SECONDS) as is_won:
        if not is_won:
            raise Conflict(_("A sync is running. Try again in a minute."))
        yield
