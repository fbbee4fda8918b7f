"""Carries out a wish on the one task or reminder that it is about."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import islice

from django.utils import timezone
from django.utils.translation import gettext as _

from agent_app.actions import occurrences, reminders, tasks
from agent_app.actions.outcomes import correct_reminder
from agent_app.conversation.offline.adding import PRIORITIES, list_named
from agent_app.conversation.offline.change_phrases import Verb, Wish
from agent_app.conversation.offline.creating import require_time
from agent_app.conversation.offline.new_times import is_clock_only, span_of, time_instead
from agent_app.conversation.offline.subjects import Subject, occurrence_on, time_of
from agent_app.toolkit.action import Action
from amaya_site.errors import Conflict, InvalidInput
from amaya_site.times import When, as_instant, instant, wall_clock
from schedule_app.models import ScheduleItem
from tasks_app.models import Outcome, Task, TaskKind
from tasks_app.occurrences import Occurrence, occurrence_get, upcoming_occurrences
from tasks_app.outcomes import current_occurrence
from tasks_app.series import dose_leads
from tasks_app.services import TaskFields, recording

_REMINDER = re.compile(r"\b(?:reminder|alarm)|提醒|闹钟", re.IGNORECASE)
_THIS_WEEK = re.compile(r"\bthis week\b|[这本]周(?![一二三四五六日天])", re.IGNORECASE)
_UNTIL = re.compile(
    r"\b(?:until|till|through|before|after|from)\b|为止|直到|[之以][前后]|开始|起(?![床来])", re.IGNORECASE
)


@dataclass(frozen=True)
class Target:
    subject: Subject
    asked_at: datetime
    day: date | None = None
    is_once: bool = False  # Only one occurrence of a series is meant.
    key: str = ""  # That occurrence, if its reminder was replied to.

    @property
    def series(self) -> Task | None:
        return self.subject if isinstance(self.subject, Task) and self.subject.is_series else None

    def occurrence(self, task: Task, now: datetime) -> Occurrence:
        named = occurrence_on(task, self.day) if self.day else occurrence_get(task, self.key) if self.key else None
        return named or current_occurrence(task, now=now)


def carry_out(action: Action, wish: Wish, target: Target) -> None:
    if wish.verb in (Verb.SKIP, Verb.SILENCE, Verb.DELETE, Verb.MOVE) and _is_a_stretch(wish, target, action.now):
        several = _("I changed nothing, as that is more than one time. You can say “pause %(title)s until Monday”.")
        raise InvalidInput(several % {"title": target.subject.title})
    if wish.verb in (Verb.MOVE, Verb.LATER, Verb.EARLIER) and _means_its_reminder(wish, target.subject):
        _move_reminder(action, wish, target)
    else:
        _STEPS[wish.verb](action, wish, target)


def _is_a_stretch(wish: Wish, target: Target, now: datetime) -> bool:
    """The words "until Friday" name no one time of a series, and nor does "this week" for a daily one."""
    if not (target.series and target.is_once):
        return False
    if not _THIS_WEEK.search(wish.name):
        return bool(_UNTIL.search(wish.name)) and not _UNTIL.search(target.series.title)
    today = timezone.localdate(now)
    next_monday = instant(today + timedelta(days=7 - today.weekday()))
    next_two = islice(upcoming_occurrences(target.series, since=now), 2)
    return sum(one.at_utc < next_monday for one in next_two) != 1


def _means_its_reminder(wish: Wish, subject: Subject) -> bool:
    """To move "the dentist reminder" is not to move the appointment."""
    if not (isinstance(subject, Task) and subject.anchor) or subject.is_reminder_only:
        return False
    return bool(_REMINDER.search(wish.name)) and not _REMINDER.search(subject.title)


def _move_reminder(action: Action, wish: Wish, target: Target) -> None:
    subject = target.subject
    reading = time_instead(wish.value, _time(target, action.now), target.asked_at) if wish.verb == Verb.MOVE else None
    if target.series or not reading or reading.recurrence_rule:
        example = _("I changed nothing. Say how long before, such as “remind me 30 minutes before %(title)s”.")
        raise InvalidInput(example % {"title": subject.title})
    _update(action, subject, {"reminders": [as_instant(require_time(reading))]})


def _finish(action: Action, wish: Wish, target: Target) -> None:
    if isinstance(target.subject, ScheduleItem):
        correct_reminder(action, target.subject, Outcome.DONE)
    elif target.series and (target.key or (target.day and target.day != timezone.localdate(action.now))):
        tasks.finish(action, target.series, target.occurrence(target.series, action.now).key)
    else:
        tasks.finish_current(action, target.subject)


def _skip(action: Action, wish: Wish, target: Target) -> None:
    if isinstance(target.subject, ScheduleItem) and target.subject.is_sent:
        correct_reminder(action, target.subject, Outcome.SKIPPED)
    elif isinstance(target.subject, ScheduleItem):
        reminders.cancel(action, target.subject)
    elif target.series:
        occurrences.skip(action, target.series, target.occurrence(target.series, action.now).key)
    else:
        tasks.cancel(action, target.subject)


def _delete(action: Action, wish: Wish, target: Target) -> None:
    """A series is cancelled rather than deleted, which keeps its history."""
    if isinstance(target.subject, ScheduleItem):
        reminders.cancel(action, target.subject)
    elif target.series and target.is_once:
        _skip(action, wish, target)
    elif target.series:
        tasks.cancel(action, target.series)
    else:
        tasks.delete(action, target.subject)


def _delete_as_named(action: Action, wish: Wish, target: Target) -> None:
    """To cancel "the dentist reminder" is not to cancel the appointment."""
    is_dated = isinstance(target.subject, Task) and target.subject.anchor
    step = _silence if is_dated and _REMINDER.search(wish.name) else _delete
    step(action, wish, target)


def _silence(action: Action, wish: Wish, target: Target) -> None:
    """An event or a deadline stays in the calendar, and only stops ringing."""
    subject = target.subject
    if isinstance(subject, Task) and not subject.is_reminder_only and not (target.series and target.is_once):
        tasks.update(action, subject, {"reminders": [], "has_default_reminder": False})
    else:
        _delete(action, wish, target)


def _rename(action: Action, wish: Wish, target: Target) -> None:
    _update(action, target.subject, {"title": wish.value.strip('"“”「」')})


def _prioritise(action: Action, wish: Wish, target: Target) -> None:
    _update(action, target.subject, {"priority": PRIORITIES[wish.value.lower()]})


def _update(action: Action, subject: Subject, fields: TaskFields) -> None:
    if isinstance(subject, Task):
        tasks.update(action, subject, fields)
    else:
        reminders.change(action, subject, **fields)


def _file(action: Action, wish: Wish, target: Target) -> None:
    if not isinstance(target.subject, Task):
        raise InvalidInput(_("I changed nothing: only a task can go on a list, and that is a reminder."))
    with recording() as made:
        task_list = list_named(wish.value, action.now)
    tasks.update(action, target.subject, {"task_list": task_list, "task_group": None}, earlier=made)


def _shift(action: Action, wish: Wish, target: Target) -> None:
    old, span = _time_needed(target, action.now), _span(wish, action.now)
    start = timezone.localtime(as_instant(old)) if span.seconds or isinstance(old, datetime) else old
    _put_at(action, replace(target, is_once=True), start + span if wish.verb == Verb.LATER else start - span)


def _move(action: Action, wish: Wish, target: Target) -> None:
    subject, series = target.subject, target.series
    if not (reading := time_instead(wish.value, _time_to_move(wish, target, action.now), target.asked_at)):
        raise InvalidInput(_("When should “%(title)s” be instead?") % {"title": subject.title})
    at = require_time(reading)
    if reading.recurrence_rule and isinstance(subject, Task):
        tasks.update(action, subject, _timed(subject, at) | {"recurrence_rule": reading.recurrence_rule})
    elif reading.recurrence_rule and isinstance(subject, ScheduleItem):
        reminders.cancel(action, subject)
        fields = TaskFields(title=subject.title, priority=subject.priority, reminders=[at])
        tasks.create(action, fields | {"recurrence_rule": reading.recurrence_rule})
    elif series and series.anchor and isinstance(at, datetime) and is_clock_only(wish.value) and not target.is_once:
        if len(dose_leads(series)) > 1 or "BYHOUR" in series.recurrence_rule:
            several = _("I changed nothing: “%(title)s” has several times a day. Give all of them, with “every day”.")
            raise InvalidInput(several % {"title": series.title})
        first_day = wall_clock(series.anchor, series.zone).date()  # So that a course keeps its length.
        tasks.update(action, series, _timed(series, datetime.combine(first_day, at.timetz())))
    else:
        _put_at(action, target, at, end_at=reading.end_at)


def _put_at(action: Action, target: Target, at: When, *, end_at: datetime | None = None) -> None:
    if isinstance(target.subject, ScheduleItem):
        reminders.update(action, target.subject, at=as_instant(at))
    elif target.series:
        occurrences.move(action, target.occurrence(target.series, action.now), to=at, end_at=end_at)
    else:
        end = TaskFields(end=end_at) if end_at and target.subject.kind == TaskKind.EVENT else TaskFields()
        tasks.update(action, target.subject, _timed(target.subject, at) | end)


def _lead(action: Action, wish: Wish, target: Target) -> None:
    subject, at, span = target.subject, _time_needed(target, action.now), _span(wish, action.now)
    if isinstance(subject, Task) and not subject.is_reminder_only and not wish.extra:
        kept = [reminder.lead for reminder in subject.asked_reminders]
        tasks.update(action, subject, {"reminders": kept, "notice": [span]})
    else:
        reminders.create(action, title=wish.extra or subject.title, at=timezone.localtime(as_instant(at)) - span)


def _lag(action: Action, wish: Wish, target: Target) -> None:
    """Counts from the end of an event that has one."""
    subject, at = target.subject, _time_needed(target, action.now)
    if not isinstance(at, datetime):
        raise InvalidInput(_("I changed nothing, because “%(title)s” has no time.") % {"title": subject.title})
    if isinstance(subject, Task) and subject.start_at_utc and subject.end_at_utc:
        at += subject.end_at_utc - subject.start_at_utc
    reminders.create(action, title=wish.extra, at=timezone.localtime(at) + _span(wish, action.now))


def _timed(task: Task, at: When) -> TaskFields:
    if task.is_reminder_only:
        return {"reminders": [at]}
    return {"start": at} if task.kind == TaskKind.EVENT else {"due": at}


def _time(target: Target, now: datetime) -> When | None:
    return target.occurrence(target.series, now).at if target.series else time_of(target.subject, now)


def _time_to_move(wish: Wish, target: Target, now: datetime) -> When | None:
    """A series can be given a new hour although today's turn is done."""
    try:
        return _time(target, now)
    except Conflict:
        series = target.series
        if not series or target.is_once or not is_clock_only(wish.value) or "HOURLY" in series.recurrence_rule:
            raise
        if upcoming := next(upcoming_occurrences(series, since=now), None):
            return upcoming.at
        raise


def _time_needed(target: Target, now: datetime) -> When:
    if (at := _time(target, now)) is None:
        raise InvalidInput(_("I changed nothing, because “%(title)s” has no time.") % {"title": target.subject.title})
    return at


def _span(wish: Wish, now: datetime) -> timedelta:
    if not (span := span_of(wish.value, now)):
        raise InvalidInput(_("I changed nothing, because I cannot read “%(words)s” as a time.") % {"words": wish.value})
    return span


_STEPS: dict[Verb, Callable[[Action, Wish, Target], None]] = {
    Verb.FINISH: _finish,
    Verb.REPORT: _finish,
    Verb.SKIP: _skip,
    Verb.SILENCE: _silence,
    Verb.DELETE: _delete_as_named,
    Verb.RENAME: _rename,
    Verb.PRIORITY: _prioritise,
    Verb.FILE: _file,
    Verb.LATER: _shift,
    Verb.EARLIER: _shift,
    Verb.MOVE: _move,
    Verb.LEAD: _lead,
    Verb.LAG: _lag,
}
