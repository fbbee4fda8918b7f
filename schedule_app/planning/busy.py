"""When the user is taken up by fixed events, and when they are free."""

from datetime import date, datetime, timedelta
from itertools import islice, takewhile

from django.db.models import QuerySet

from amaya_site.accounts.scope import current_user
from amaya_site.prepared import prepared
from amaya_site.times import DAY, instant, local_day
from schedule_app.planning.hours import working_spans_between
from schedule_app.planning.spans import Span, on_grid, without
from tasks_app.models import Task, TaskKind, TaskList, TaskStatus
from tasks_app.occurrence_queries import near
from tasks_app.occurrences import Occurrence, occurrences_among, upcoming_occurrences

ASSUMED_EVENT_MINUTES = 60
CLASH_LOOK_AHEAD = timedelta(days=60)  # From a series' next occurrence.
_MOST_PER_SERIES = 500


def whole_day(day: date) -> Span:
    return Span(instant(day), instant(day + DAY))


def event_span(event: Occurrence) -> Span:
    """An event with no end lasts for its estimate, or else an hour."""
    if isinstance(event.end, datetime) and event.end > event.at_utc:
        return Span(event.at_utc, event.end)
    return Span(event.at_utc, event.at_utc + _assumed_length(event.task))


def _assumed_length(task: Task) -> timedelta:
    return timedelta(minutes=task.estimated_duration_minutes or ASSUMED_EVENT_MINUTES)


def timed_events(span: Span, *, among: QuerySet[Task] | None = None) -> list[Occurrence]:
    """Those that overlap `span`, in order. An all-day event, such as a birthday, takes up no time."""
    since, until = span.start - DAY, span.end  # From a day earlier, since one with no end may still be going on.
    tasks = _all_events_near(since, until) if among is None else list(_events_near(among, since, until))
    since = max(since, span.start - max(map(_assumed_length, tasks), default=DAY))
    found = occurrences_among(tasks, since, until, most_per_series=_MOST_PER_SERIES)
    return [event for event in found if event.is_open and not event.is_all_day and event_span(event).overlaps(span)]


def _events_near(tasks: QuerySet[Task], since: datetime, until: datetime) -> QuerySet[Task]:
    return tasks.filter(near(since, until), status=TaskStatus.TODO, is_fixed_time_event=True)


@prepared
def _all_events_near(since: datetime, until: datetime) -> QuerySet[Task]:
    return _events_near(Task.objects.all(), since, until)


def free_time(since: datetime, until: datetime, task_list: TaskList | None = None) -> list[Span]:
    """The user's working hours in that stretch, or those of one list, less their events and the buffer around them."""
    user, whole = current_user(), Span(on_grid(since), until)
    first, buffer = local_day(since, user.zone), timedelta(minutes=user.event_buffer_minutes or 0)
    hours = (span.within(whole) for span in working_spans_between(first, local_day(until, user.zone), task_list))
    events = map(event_span, timed_events(Span(whole.start - buffer, whole.end + buffer)))
    return without(hours, (Span(span.start - buffer, span.end + buffer) for span in events))


def spans_ahead(task: Task, *, now: datetime) -> list[Span]:
    """The time that an open, timed event has still to take up. Empty for any other task."""
    if task.kind != TaskKind.EVENT:
        return []
    upcoming = islice(upcoming_occurrences(task, since=now - _assumed_length(task)), _MOST_PER_SERIES)
    spans = (span for one in upcoming if not one.is_all_day and (span := event_span(one)).end > now)
    if not (first := next(spans, None)):
        return []
    return [
        Span(max(first.start, now), first.end),
        *takewhile(lambda span: span.start < first.start + CLASH_LOOK_AHEAD, spans),
    ]


def clashes(task: Task, own: list[Span]) -> list[Occurrence]:
    """The other events that overlap `own`, the task's spans in order: the first clash with each, in order of time."""
    if not own:
        return []
    first_with: dict[str, Occurrence] = {}
    reach = Span(own[0].start, max(span.end for span in own))
    for event in timed_events(reach, among=Task.objects.exclude(pk=task.pk)):
        if event.task.pk not in first_with and any(map(event_span(event).overlaps, own)):
            first_with[event.task.pk] = event
    return list(first_with.values())
