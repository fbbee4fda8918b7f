"""Brings the tasks of a subscription into line with the calendar that was fetched."""

from datetime import datetime

from django.utils.translation import gettext as _

from agent_app.transfer.entries import Entry
from agent_app.transfer.importing import Format
from agent_app.transfer.models import ImportMark, Subscription
from agent_app.transfer.readers.decoding import decode
from agent_app.transfer.readers.ical import read_calendar
from agent_app.transfer.report import Report
from agent_app.transfer.storing import CALENDAR_FILE, Store, task_withdraw
from amaya_site.accounts.batches import in_batches
from amaya_site.errors import InvalidInput
from amaya_site.events.services import event_record
from amaya_site.text import shorten
from tasks_app.models import MAX_NAME_CHARS, Task
from tasks_app.occurrences import upcoming_occurrences


def mirror(subscription: Subscription, content: bytes, now: datetime) -> Report:
    report = Report(str(Format.CALENDAR.label))
    calendar = read_calendar(decode(content)[0], now=now, report=report)
    if not calendar.is_whole:  # Such as a login page. Taking it at its word would delete every event.
        raise InvalidInput(_("The address did not give a complete iCalendar file."))
    name = subscription.name or shorten(calendar.name or subscription.host, MAX_NAME_CHARS)
    uploaded = _uploaded_keys(subscription)
    for entry in calendar.entries:
        _adapt(entry, list_name=name, has_reminders=subscription.has_reminders or entry.key in uploaded)
    Store(subscription.source, report, now, is_mirror=True).save(calendar.entries)
    present = {entry.key for entry in calendar.entries} | calendar.unreadable_keys
    tasks = Task.objects.filter(external_source=subscription.source)
    gone = [task for task in tasks if task.external_key not in present and _lies_ahead(task, now)]
    in_batches(gone, lambda task: withdraw(task, now))
    report.removed = len(gone)
    subscription.store(name=name, refreshed_at_utc=now, last_error="", entry_count=len(calendar.entries))
    if report.added or report.updated or report.removed:
        event_record("calendar_refreshed", at=now, subject_id=subscription.pk, report=report.lines()[:50])
    return report


def _uploaded_keys(subscription: Subscription) -> set[str]:
    """Events that came from a file before the subscription did. Following them must not silence them."""
    earlier = Task.objects.filter(external_source__in=(CALENDAR_FILE, subscription.source), pk__lt=subscription.pk)
    return set(earlier.values_list("external_key", flat=True))


def _adapt(entry: Entry, *, list_name: str, has_reminders: bool) -> None:
    entry.list_name, entry.group_name = list_name, ""
    if not has_reminders:  # The calendar's own app already rings.
        entry.fields["reminders"], entry.fields["has_default_reminder"] = [], False


def _lies_ahead(task: Task, now: datetime) -> bool:
    """Many calendars publish only recent months, so a past event that drops out has not been called off."""
    return task.is_open and (not task.anchor or any(upcoming_occurrences(task, since=now)))


def withdraw(task: Task, now: datetime) -> None:
    ImportMark.objects.filter(source=task.external_source, key=task.external_key).delete()
    task_withdraw(task=task, now=now)
