"""When the user works, and which lists are planned at all."""

import re
from contextlib import suppress
from datetime import date, datetime

from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput
from amaya_site.hours import hours_on
from amaya_site.times import DAY, instant, local_day
from schedule_app.planning.spans import Span
from tasks_app.models import Task, TaskList, TaskStatus
from tasks_app.occurrences import occurrences_among
from tasks_app.workdays import country_of_zone, holidays_in, make_up_days

_SHOPPING = re.compile(
    r"\b(shopping|grocer(y|ies)|supermarket|to[ -]buy|wish ?list)\b"
    r"|购物|購物|买菜|買菜|采买|待买|要买|超市|^采购(清单)?$",
    re.IGNORECASE,
)


def is_planned(task_list: TaskList) -> bool:
    """A shopping list is not, until the user says so or gives it hours."""
    if task_list.planned is not None:
        return task_list.planned
    return bool(task_list.hours) or not _SHOPPING.search(task_list.name)


def working_spans(day: date, task_list: TaskList | None = None) -> list[Span]:
    """In order, with timed events still in them. A list's own hours replace the user's, on official days off too."""
    return working_spans_between(day, day, task_list)


def working_spans_between(first: date, last: date, task_list: TaskList | None = None) -> list[Span]:
    if task_list and not is_planned(task_list):
        return []
    away, own = days_away(first, last), task_list.hours if task_list else None
    days = (day for number in range((last - first).days + 1) if (day := first + DAY * number) not in away)
    hours = (one for day in days for one in (hours_on(own, day) if own else _own_hours(day)))
    spans = (Span(instant(start), instant(end)) for start, end in hours)
    return [span for span in spans if span.start < span.end]  # A clock change can swallow one.


def days_away(first: date, last: date) -> dict[date, str]:
    """The days from `first` to `last` that a busy all-day event takes, each with that event's title."""
    events = Task.objects.filter(status=TaskStatus.TODO, is_fixed_time_event=True, busy=True, start_date__isnull=False)
    events = events.exclude(series_start="", start_date__gt=last).exclude(series_start="", end_date__lt=first)
    away: dict[date, str] = {}
    for event in occurrences_among(list(events), instant(first - DAY), instant(last + 2 * DAY)):
        if not event.is_open:
            continue
        since, until = (local_day(when, event.task.zone) for when in (event.at, event.end or event.at))
        since, until = max(since, first), min(until, last)
        away |= {since + DAY * number: event.title for number in range((until - since).days + 1)}
    return away


def official_day_off(day: date) -> str:
    """The holiday's name, or nothing."""
    with suppress(InvalidInput):  # No table is known for the country.
        return holidays_in(_country(), day.year, language=current_user().language).get(day, "")
    return ""


def _own_hours(day: date) -> list[tuple[datetime, datetime]]:
    user = current_user()
    if official_day_off(day):
        return []
    if not user.work_hours:
        return [(datetime.combine(day, user.day_start), datetime.combine(day, user.day_end))]
    hours = user.work_hours
    if not hours_on(hours, day) and hours.keys() >= {"mon", "tue", "wed", "thu", "fri"} and _is_make_up_day(day):
        hours = dict.fromkeys(("sat", "sun"), hours["mon"])
    return hours_on(hours, day)


def _is_make_up_day(day: date) -> bool:
    """A weekend day that those who work the official week work too."""
    with suppress(InvalidInput):
        return day in make_up_days(_country(), day.year)
    return False


def _country() -> str:
    return current_user().country or country_of_zone(current_user().timezone)
