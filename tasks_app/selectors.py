"""Finding tasks, lists and groups. Where tasks fall in the calendar is in tasks_app.occurrences."""

import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from amaya_site.accounts.scope import current_user
from amaya_site.errors import InvalidInput, NotFound
from amaya_site.prepared import first, prepared
from amaya_site.text import one_line, shorten
from amaya_site.times import instant, last_instant
from tasks_app.models import DETAIL_COLUMNS, URGENCY, BuiltInList, Task, TaskGroup, TaskList, TaskOccurrence, TaskStatus
from tasks_app.occurrence_queries import ran_out_before
from tasks_app.occurrences import recurring_between
from tasks_app.outcomes import overdue_records

MAX_SEARCH_TERMS = 12


@prepared
def _task_with_id(task_id: str) -> QuerySet[Task]:
    return Task.objects.filter(pk=task_id)


def task_or_none(task_id: str) -> Task | None:
    return first(_task_with_id(task_id))


def task_get(task_id: str) -> Task:
    if task := task_or_none(one_line(task_id).upper()):
        return task
    raise NotFound(_("There is no task with the id “%(id)s”.") % {"id": shorten(one_line(task_id), 40)})


def task_by_external_key(*, source: str, key: str) -> Task | None:
    return Task.objects.filter(external_source=source, external_key=key).first()


def by_urgency(tasks: QuerySet[Task]) -> QuerySet[Task]:
    return tasks.order_by(*URGENCY)


def behind_us(now: datetime) -> Q:
    """Matches what is closed, and what needs no ticking off: an event that is over, a series that has run out."""
    has_ended = Q(end_at_utc__lt=now) | Q(end_at_utc=None, start_at_utc__lt=now)
    is_past_event = Q(is_fixed_time_event=True, series_start="") & has_ended
    return ~Q(status=TaskStatus.TODO) | (Q(due_at_utc=None) & (is_past_event | ran_out_before(now)))


def open_tasks(*, now: datetime) -> QuerySet[Task]:
    """What is still to be done, most urgent first."""
    return by_urgency(Task.objects.exclude(behind_us(now)))


def page_of(tasks: QuerySet[Task], *, offset: int, limit: int, now: datetime) -> list[Task]:
    """What is still to be done by urgency, then the rest, newest first."""
    ahead = tasks.exclude(behind_us(now))
    start = max(offset - ahead.count(), 0) if offset else 0  # How far into the rest the page begins.
    page = [] if start else list(by_urgency(ahead)[offset : offset + limit])
    if len(page) < limit:
        page += tasks.filter(behind_us(now)).order_by("-pk")[start : start + limit - len(page)]
    return page


def overdue_tasks(*, now: datetime) -> QuerySet[Task]:
    """One-offs past their deadline, and series with an overdue occurrence."""
    is_overdue = Q(series_start="", due_at_utc__lt=now) | Q(pk__in=overdue_records().values("task"))
    return Task.objects.filter(is_overdue, status=TaskStatus.TODO).order_by("due_at_utc")


def finished_between(tasks: QuerySet[Task], *, first: date | None, last: date | None) -> QuerySet[Task]:
    """Those that were finished from `first` through `last`, and the series of which an occurrence was."""
    since, until = _bounds(first, last)
    bounds = {"completed_at_utc__gte": since, "completed_at_utc__lt": until}
    done = Q(status=TaskStatus.DONE, **{lookup: bound for lookup, bound in bounds.items() if bound})
    return tasks.filter(done | Q(pk__in=TaskOccurrence.objects.filter(done).values("task")))


def _bounds(first: date | None, last: date | None) -> tuple[datetime | None, datetime | None]:
    zone = current_user().zone
    since = instant(first, zone) if first else None
    until = last_instant(last, zone) + timedelta(seconds=1) if last else None
    if since and until and until <= since:
        raise InvalidInput(_("The end comes before the start."))
    return since, until


def falling_between(tasks: QuerySet[Task], *, first: date | None, last: date | None) -> QuerySet[Task]:
    """Those that go on, are due or recur from `first` through `last`: days or instants, and either may be open."""
    since, until = _bounds(first, last)
    in_range = Q()
    only_reminds = Q(start_at_utc=None, due_at_utc=None)
    for field, applies in (("start_at_utc", Q()), ("due_at_utc", Q()), ("reminder_time_utc", only_reminds)):
        bounds = {f"{field}__gte": since, f"{field}__lt": until}
        in_range |= applies & Q(**{lookup: bound for lookup, bound in bounds.items() if bound})
    if since:  # An event that is still going on.
        in_range |= Q(start_at_utc__lt=since, end_at_utc__gt=since)
    series = tasks.filter(series_start__gt="").exclude(ran_out_before(since) if since else Q())
    recurring = recurring_between(list(series.defer(*DETAIL_COLUMNS)), since=since, until=until)
    return tasks.filter((in_range & Q(series_start="")) | Q(pk__in=recurring))


def matching(tasks: QuerySet[Task], query: str) -> QuerySet[Task]:
    """Every term must be in the title or the notes. Substrings are matched, because Chinese has no spaces."""
    if not (terms := one_line(query).split()):
        raise InvalidInput(_("Give a word to search for."))
    for term in terms[:MAX_SEARCH_TERMS]:
        # SQLite's LIKE ignores the case of ASCII letters only.
        spellings = {term} if term.isascii() else {term, term.lower(), term.capitalize(), term.upper()}
        spellings.add(unicodedata.normalize("NFKC", term))  # A Chinese keyboard may type full-width letters.
        lookups = [(f"{field}__icontains", word[:200]) for field in ("title", "content") for word in spellings]
        tasks = tasks.filter(Q(*lookups, _connector=Q.OR))
    return tasks


def with_subtasks(tasks: Iterable[Task]) -> list[Task]:
    """The tasks and everything under them, each parent before its children."""
    found = {task.pk: task for task in tasks}
    level = list(found)
    while level:
        children = {task.pk: task for task in Task.objects.filter(parent_task__in=level) if task.pk not in found}
        found |= children
        level = list(children)
    return list(found.values())


def leads_to(task: Task | None, target: Task, *, link: str) -> bool:
    """Whether following `link` (parent_task or blocked_by_task) from `task` ever reaches `target`."""
    seen, current = set(), task.pk if task else None
    while current and current != target.pk and current not in seen:
        seen.add(current)
        current = Task.objects.filter(pk=current).values_list(link, flat=True).first()
    return current == target.pk


def levels_above(task: Task) -> int:
    levels, parent_id = 0, task.parent_task_id
    while parent_id:
        levels, parent_id = levels + 1, Task.objects.filter(pk=parent_id).values_list("parent_task", flat=True).first()
    return levels


def levels_below(task: Task) -> int:
    levels, level = 0, [task.pk]
    while level := list(Task.objects.filter(parent_task__in=level).values_list("pk", flat=True)):
        levels += 1
    return levels


def completions(task: Task | str) -> QuerySet[TaskOccurrence]:
    """A series' history, latest first. `task` may be its id."""
    return TaskOccurrence.objects.filter(task=task, status=TaskStatus.DONE).order_by("-key")


def list_find(name: str) -> TaskList | None:
    """By id, or by name in any letter case. A built-in list also answers to its name in each language."""
    wanted = one_line(name).casefold()
    for task_list in TaskList.objects.all():
        if wanted in (spelling.casefold() for spelling in (task_list.pk, *_names_of(task_list))):
            return task_list
    return None


def list_get(name: str) -> TaskList:
    if task_list := list_find(name):
        return task_list
    names = ", ".join(task_list.label for task_list in TaskList.objects.all()[:30])
    raise NotFound(_("There is no list called “%(name)s”. The lists are: %(names)s.") % {"name": name, "names": names})


def group_find(name: str, *, task_list: TaskList | None = None) -> TaskGroup | None:
    """With no list given, the name must be one group's alone."""
    wanted = one_line(name).casefold()
    groups = task_list.groups.all() if task_list else TaskGroup.objects.all()
    found = [group for group in groups if wanted in (group.pk.casefold(), group.name.casefold())]
    if len(found) > 1:
        raise InvalidInput(_("Several lists have a group called “%(name)s”. Say which list.") % {"name": name})
    return found[0] if found else None


def group_get(name: str, *, task_list: TaskList | None = None) -> TaskGroup:
    if group := group_find(name, task_list=task_list):
        return group
    raise NotFound(_("There is no group called “%(name)s”.") % {"name": name})


def _names_of(task_list: TaskList) -> list[str]:
    names = [task_list.name]
    if task_list.is_built_in:
        for code, _name in settings.LANGUAGES:
            with translation.override(code):
                names.append(str(BuiltInList(task_list.name).label))
    if task_list.name == BuiltInList.CHECKLIST:
        names.append("清单")  # Its short name, which scripts and exported files use.
    return names
