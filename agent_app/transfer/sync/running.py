"""The order of one sync, and what follows a failure. Importing this module loads `icalendar`."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.utils.translation import gettext as _

from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.report import Report
from agent_app.transfer.sync import deletions
from agent_app.transfer.sync.calendars import JOB, calendar_get, list_of, sync_lock
from agent_app.transfer.sync.dav import WrongPassword
from agent_app.transfer.sync.plan import write_plan
from agent_app.transfer.sync.pulling import pull
from agent_app.transfer.sync.pushing import push
from agent_app.transfer.sync.session import Round
from amaya_site.accounts.scope import user_atomic
from amaya_site.errors import AmayaError, Conflict, NotFound
from amaya_site.jobs.wakeups import wake
from amaya_site.text import shorten, when_text

SYNC_EVERY = timedelta(minutes=5)
AFTER_A_WRONG_PASSWORD = timedelta(hours=6)  # Servers lock an account that keeps trying.
TELL_OF_FAILURE_AFTER = timedelta(hours=1)
_MOST_PASSES = 3


def sync_next(now: datetime) -> None:
    if calendar := SyncedCalendar.objects.filter(next_sync_at_utc__lte=now).order_by("next_sync_at_utc").first():
        with suppress(AmayaError):  # It is on record.
            calendar_sync(calendar=calendar, now=now)


def calendar_sync(*, calendar: SyncedCalendar, now: datetime) -> Round:
    """Call it outside any transaction. A failure is recorded and raised, and the next sync goes on from there."""
    with sync_lock():
        calendar = calendar_get(calendar.pk)
        sync = Round(calendar, now, Report(calendar.name))
        if not calendar.mode:
            return sync
        calendar.store(next_sync_at_utc=now + SYNC_EVERY)  # First, so that not even a crash makes it spin.
        wake(JOB)
        try:
            _run(sync)
        except AmayaError as error:
            _record_failure(sync, error)
            raise
        except Exception as fault:  # The user must hear of this too, if it goes on.
            _record_failure(sync, AmayaError(_("Amaya ran into a fault: %(name)s") % {"name": type(fault).__name__}))
            raise
        finally:
            _tell_remarks(sync)
        calendar.store(synced_at_utc=now, last_error="", told_error="", failing_since_utc=None)
    return sync


def _run(sync: Round) -> None:
    """A write that someone else got in before is merged, and tried again."""
    for _attempt in range(_MOST_PASSES):
        if _one_pass(sync):
            return
        sync.calendar.store(version="")
    raise Conflict(_("The server keeps saying that an entry has changed. I will try again later."))


def _one_pass(sync: Round) -> bool:
    """Returns False if the calendar must be read again."""
    if sync.calendar.mode == SyncedCalendar.Mode.PLAN:
        version, etags = _listing(sync)
        is_written = write_plan(sync, etags)
        sync.calendar.store(version=version)
        return is_written
    _read(sync)
    if sync.calendar.items.filter(is_gone=True, deletion="").exists():
        _look_in_other_calendars(sync)
    deletions.delete_here(sync)
    return not sync.is_two_way or all([deletions.delete_there(sync), push(sync)])


def _listing(sync: Round) -> tuple[str, dict[str, str] | None]:
    """The calendar's version, and its ETags unless that is unchanged."""
    version = sync.server.version()
    if version:  # With the day in it, whatever a partial listing left out is found by tomorrow.
        version = f"{sync.now:%F} {version}"
    return version, None if version and version == sync.calendar.version else sync.server.etags()


def _read(sync: Round) -> None:
    if not (task_list := list_of(sync.calendar)):
        raise NotFound(_("Its list has been deleted. Choose another on the admin's CalDAV page."))
    version, etags = _listing(sync)
    if etags is not None:
        is_whole = [pull(sync, etags, task_list), deletions.mark_missing(sync, etags)]
        sync.calendar.store(version=version if all(is_whole) else "")


def _look_in_other_calendars(sync: Round) -> None:
    """What seems deleted may have been moved, and its task then keeps its history."""
    others = SyncedCalendar.objects.filter(last_error="").exclude(pk=sync.calendar.pk)
    for calendar in others.filter(mode__in=(SyncedCalendar.Mode.TWO_WAY, SyncedCalendar.Mode.READ_ONLY)):
        other = Round(calendar, sync.now, Report(calendar.name))
        with suppress(AmayaError):  # Its own sync reports that.
            _read(other)
        _tell_remarks(other)


def _tell_remarks(sync: Round) -> None:
    if sync.report.skipped:
        sync.tell(_("These could not be synced:"), *map(str, sync.report.skipped))
    if sync.report.notes:
        sync.tell(_("These differ a little from the server's:"), *map(str, sync.report.notes))


def _record_failure(sync: Round, error: AmayaError) -> None:
    calendar, cause = sync.calendar, shorten(str(error), 400)
    since = calendar.failing_since_utc or sync.now
    account = SyncedCalendar.objects.filter(username=calendar.username, password=calendar.password)
    with user_atomic():
        if isinstance(error, WrongPassword):
            calendar.store(next_sync_at_utc=sync.now + AFTER_A_WRONG_PASSWORD)
            if not account.filter(told_error=cause).exists():
                fix = _(
                    "Add the account again with the right password, on the admin's CalDAV page or with "
                    "“amaya sync --add”. Do not send the password in this chat."
                )
                sync.tell(cause, fix)
            calendar.store(told_error=cause)
        elif not calendar.told_error and sync.now - since >= TELL_OF_FAILURE_AFTER:
            sync.tell(_("It has not synced since %(when)s. I keep trying.") % {"when": when_text(since)}, cause)
            calendar.store(told_error=cause)
        calendar.store(last_error=cause, failing_since_utc=since)
