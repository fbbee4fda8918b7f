"""What the user and the model are warned of when a task or a reminder is made or changed."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.text import shorten, when_text
from amaya_site.times import DAY, When, local_day
from schedule_app.contacts.selectors import active_contacts
from schedule_app.models import ScheduleItem
from schedule_app.planning.busy import clashes, event_span, spans_ahead, timed_events
from schedule_app.planning.messages import block_warnings
from schedule_app.planning.selectors import blocks_overlapping
from schedule_app.planning.spans import Span
from schedule_app.reminders.selectors import reminders_open
from schedule_app.rings.selectors import next_ring_times
from schedule_app.states import Status
from tasks_app.models import Task, TaskKind, TaskStatus
from tasks_app.occurrences import Occurrence, shown_occurrence, upcoming_occurrences
from tasks_app.recurrence import parse_rule
from tasks_app.workdays import missing_table_note

_MOST_NAMED = 3


def warnings_about(task: Task, now: datetime) -> list[str]:
    if not task.is_open:
        return []
    found = [_already_past(task, now), _no_official_workdays(task, now), _nobody_would_be_told(task, now)]
    found.append(_second_schedule(task, now))
    if task.kind != TaskKind.EVENT and (upcoming := next(upcoming_occurrences(task, since=now), None)):
        found += _during_events(upcoming.at, task.pk, now)
    return [*filter(None, found), *_clashes(task, spans_ahead(task, now=now))]


def warnings_about_occurrence(occurrence: Occurrence, now: datetime) -> list[str]:
    if occurrence.over_at_utc < now:
        return [_("That time has already passed.")]
    if occurrence.kind != TaskKind.EVENT:
        return _during_events(occurrence.at, occurrence.task.pk, now)
    return _clashes(occurrence.task, [] if occurrence.is_all_day else [event_span(occurrence)])


def warnings_about_reminder(item: ScheduleItem) -> list[str]:
    if item.is_block:
        return block_warnings(item)
    is_to_come = item.acknowledgment_status in (Status.PENDING, Status.SNOOZED)
    return [*_set_twice(item), *_during_events(item.due_at, item.task_id, timezone.now())] if is_to_come else []


def _set_twice(item: ScheduleItem) -> list[str]:
    same = reminders_open().filter(title__iexact=item.title, reminder_time_utc=item.due_at).exclude(pk=item.pk)
    is_repeat = not item.task_id and same.exists()
    return [_("You already had this reminder, so it will ring twice.")] if is_repeat else []


def _during_events(at: When, task_id: str | None, now: datetime) -> list[str]:
    """Someone who snoozes in the middle of a meeting need not be told of that meeting."""
    if not isinstance(at, datetime):
        return []
    found = timed_events(Span(at, at + timedelta(seconds=1)))
    events = [(one.title, one.at) for one in found if one.task.pk != task_id and one.at_utc > now]
    return [_("It falls during %(others)s.") % {"others": _named(events)}] if events else []


def _already_past(task: Task, now: datetime) -> str:
    if task.is_series:
        is_past = task.series_over_at_utc is not None and not any(upcoming_occurrences(task, since=now))
    else:
        only = shown_occurrence(task, now=now)
        is_past = only is not None and task.kind != TaskKind.REMINDER and only.over_at_utc < now
    return _("That time has already passed.") if is_past else ""


def _no_official_workdays(task: Task, now: datetime) -> str:
    country = task.recurrence_rule and parse_rule(task.recurrence_rule).workdays
    if not (country and task.anchor):
        return ""
    first_day = max(local_day(task.anchor, task.zone), timezone.localdate(now))
    return missing_table_note(country, range(first_day.year, (first_day + 60 * DAY).year + 1))


def _nobody_would_be_told(task: Task, now: datetime) -> str:
    if not task.tell_contacts_after_minutes:
        return ""
    if not active_contacts().exists():
        return _("No contact has agreed yet, so nobody would be told. /contacts invites one.")
    if not (next_ring_times(task, now=now) or task.schedule_items.exclude(last_reminded_at_utc=None).exists()):
        return _("It has no reminder, and contacts are told only after one has reached you.")
    return ""


def _second_schedule(task: Task, now: datetime) -> str:
    """Someone who restates a medicine may mean to change it, and would be asked for both sets of doses."""
    if not (task.is_medicine and task.keeps_to_calendar):
        return ""
    namesakes = Task.objects.filter(status=TaskStatus.TODO, is_medicine=True, title__iexact=task.title)
    if not any(any(upcoming_occurrences(one, since=now)) for one in namesakes.exclude(pk=task.pk)):
        return ""
    return _("You have another medicine called “%(title)s”, and both will ring.") % {"title": shorten(task.title, 60)}


def _clashes(task: Task, spans: list[Span]) -> list[str]:
    lines = []
    if events := [(one.title, one.at) for one in clashes(task, spans)]:
        lines.append(_("It clashes with %(others)s.") % {"others": _named(events)})
    if blocks := [(one.title, one.span.start) for one in blocks_overlapping(spans) if one.task != task]:
        text = _("It overlaps %(others)s in your plan. I will move what is not pinned or begun.")
        lines.append(text % {"others": _named(blocks)})
    return lines


def _named(others: Sequence[tuple[str, When]]) -> str:
    named = [f"“{shorten(title, 60)}” ({when_text(at)})" for title, at in others[:_MOST_NAMED]]
    return ", ".join(named) + (f" +{len(others) - _MOST_NAMED}" if len(others) > _MOST_NAMED else "")
