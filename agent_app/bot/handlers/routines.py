"""/routines, with a button to tick each of today's, and /record, for a doctor."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agent_app.actions import habits
from agent_app.actions.stock import stock_line
from agent_app.actions.tasks import finish
from agent_app.bot.handlers.history import ICONS
from agent_app.bot.registry import Request, button, command
from agent_app.conversation.listings.paging import paginate
from agent_app.conversation.offline.showing import days_named
from agent_app.conversation.offline.tracking import record_asked_for
from agent_app.transfer.send_doctor_record import record_message
from agent_app.transfer.writers.dose_record import dose_record
from amaya_site.errors import Conflict, NotFound
from amaya_site.text import clock_text, shorten, when_text
from amaya_site.times import DAY, instant
from schedule_app.channels.base import Button, Outgoing
from schedule_app.channels.markup import bold, escape
from schedule_app.planning.messages import short
from schedule_app.routines.grid import routines
from tasks_app.habits import habit_of
from tasks_app.models import Habit, Outcome, Task, TaskStatus
from tasks_app.occurrences import Occurrence, occurrence_get, occurrences_between
from tasks_app.outcomes import overdue_occurrences
from tasks_app.selectors import task_get
from tasks_app.signals import task_catch_up

_MOST_A_SERIES = 48
_MOST_LINES = 40


@dataclass(frozen=True)
class _Line:
    text: str
    label: str = ""
    data: str = ""  # Of its button, if it has one, without the page.


@command("routines", gettext_lazy("Today's medicines, habits and chores, to tick off"), order=32)
def routines_command(request: Request, text: str) -> Outgoing:
    if not text:
        return _todays("1", request.now)
    today = timezone.localdate(request.now)
    if days := days_named(text, request.now):
        return _todays("1", request.now) if days == (today, 1) else _on_days(*days)
    if not (lines := [line for line in _lines(request.now) if text.casefold() in line.text.casefold()]):
        raise NotFound(_("None of today's routines has “%(words)s” in it.") % {"words": shorten(text, 40)})
    return _listing(lines[:_MOST_LINES], today, page=1)


@command("record", gettext_lazy("A record of your doses for a doctor: /record last month"), order=36, atomic=False)
def record_command(request: Request, text: str) -> Outgoing:
    return record_asked_for(text, request.now)


@button("record", atomic=False)
def other_form(request: Request, form: str, first: str, last: str, task_id: str) -> None:
    tasks = [task_get(task_id)] if task_id else None
    record = dose_record(first=date.fromisoformat(first), last=date.fromisoformat(last), now=request.now, tasks=tasks)
    format, language = ("csv", "") if form == "csv" else ("html", form)
    request.show(record_message(record, format=format, language=language, task_id=task_id))


@button("routines")
def turn_page(request: Request, page: str) -> None:
    request.turn_to(_todays(page, request.now))


@button("routine_tick")
def tick_occurrence(request: Request, task_id: str, occurrence: str, page: str) -> str | None:
    task, key = task_get(task_id), occurrence.replace(".", ":")
    is_owed = (found := occurrence_get(task, key)) and not found.is_answered
    if is_owed:
        finish(request, task, key)
    turn_page(request, page)
    return None if is_owed else _("That task has already been dealt with.")


@button("habit_tick")
def tick_habit(request: Request, task_id: str, count: str, page: str) -> str | None:
    """The button holds the count that it was drawn with, so that a double tap logs once."""
    habit = _habit(task_id)
    is_current = count == str(habit.task.exceptions.count())
    if is_current:
        habits.log(request, habit)
    turn_page(request, page)
    return None if is_current else _("The count had changed, so I logged nothing. Tap again for one more.")


@button("habit_did")
def answer_nudge(request: Request, task_id: str, timestamp: str) -> None:
    habit = _habit(task_id)
    if habit.task.exceptions.filter(completed_at_utc__gte=datetime.fromtimestamp(int(timestamp) - 1, UTC)).exists():
        raise Conflict(_("That is already logged. /routines can add one more."))
    habits.log(request, habit)


def _habit(task_id: str) -> Habit:
    if habit := habit_of(task_get(task_id)):
        return habit
    raise NotFound(_("That button no longer works."))


def _todays(page_number: str, now: datetime) -> Outgoing:
    page, arrows = paginate(_lines(now), page_number, button="routines")
    if not page:
        return Outgoing.plain(
            _("No routines today. Try “run 3 times a week”, or “remind me every day at 8 to stretch”.")
        )
    listing = _listing(list(page), timezone.localdate(now), page=page.number)
    return replace(listing, buttons=[*listing.buttons, arrows])


def _on_days(first: date, count: int) -> Outgoing:
    """With no buttons, so that another day's dose is not ticked for today's."""
    since, until = instant(first), instant(first + DAY * count)
    tasks = routines().filter(status=TaskStatus.TODO)
    found = list(occurrences_between(since, until, tasks=tasks, closed_too=True, most_per_series=_MOST_A_SERIES))
    lines = [_Line(f"{ICONS[one.outcome]} {when_text(one.at)} {short(one.title)}") for one in found[:_MOST_LINES]]
    if len(found) > _MOST_LINES:
        lines.append(_Line(_("…and %(count)s more") % {"count": len(found) - _MOST_LINES}))
    return _listing(lines or [_Line(_("Nothing is scheduled."))], first, page=1)


def _listing(lines: list[_Line], day: date, *, page: int) -> Outgoing:
    heading = bold(_("Routines, %(day)s") % {"day": when_text(day)})
    rows = [[Button(line.label, f"{line.data}:{page}")] for line in lines if line.data]
    return Outgoing("\n".join([heading, *(escape(line.text) for line in lines)]), rows)


def _lines(now: datetime) -> list[_Line]:
    today, tasks = timezone.localdate(now), routines()
    task_catch_up.send(sender=Task, task_ids=list(tasks.values_list("pk", flat=True)), now=now)
    since, open_ones = instant(today), tasks.filter(status=TaskStatus.TODO)
    found = occurrences_between(
        since, instant(today + DAY), tasks=open_ones, closed_too=True, most_per_series=_MOST_A_SERIES
    )
    overdue = [owed[0] for owed in overdue_occurrences(open_ones, now=now).values() if owed[0].at_utc < since]
    # Not those that had passed when their task was made.
    due = [one for one in found if one.record or one.over_at_utc > one.task.created_at_utc]
    stocks = {task: stock_line(task, now) for task in {one.task for one in (*overdue, *due)}}
    lines = [_occurrence_line(one, since, stocks.pop(one.task, "")) for one in (*overdue, *due)]
    for habit in Habit.objects.filter(task__status=TaskStatus.TODO).select_related("task").order_by("pk"):
        text = f"🌱 {short(habit.title)} · {habits.progress_text(habit, now)}"
        data = f"habit_tick:{habit.task_id}:{habit.task.exceptions.count()}"
        lines.append(_Line(text, f"☑️ +1 {shorten(habit.title, 24)}", data))
    return lines


def _occurrence_line(one: Occurrence, midnight: datetime, stock: str) -> _Line:
    clock = clock_text(one.at) if isinstance(one.at, datetime) else ""
    when = when_text(one.at) if one.at_utc < midnight else clock
    state = "" if one.is_open else f"· {one.outcome.label}"
    text = " ".join(filter(None, [ICONS[one.outcome], when, short(one.title), state])) + (stock and f"\n    {stock}")
    if one.outcome not in (Outcome.OPEN, Outcome.MISSED):
        return _Line(text)
    label = " ".join(filter(None, ["☑️", clock, shorten(one.title, 24)]))
    return _Line(text, label, f"routine_tick:{one.task.pk}:{one.key.replace(':', '.')}")
