"""An ordinary week: meetings, routines, deadlines, and a few things left undone."""

from datetime import date, datetime, time, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from amaya_site.times import instant
from tasks_app import services
from tasks_app.models import Task
from tasks_app.occurrences import occurrences_between

_HOUR = timedelta(hours=1)


def day(offset: int, now: datetime) -> date:
    return timezone.localdate(now) + timedelta(days=offset)


def at(offset: int, clock: str, now: datetime) -> datetime:
    return instant(datetime.combine(day(offset, now), time.fromisoformat(clock)))


def tasks_create(now: datetime) -> None:
    _work(now)
    _home(now)
    _routines(now)


def _work(now: datetime) -> None:
    work = services.list_ensure(name=_("Work"), now=now)
    launch = services.group_ensure(task_list=work, name=_("Spring launch"), now=now)
    for title, start in [
        (_("Design review"), at(0, "14:00", now)),
        (_("Lunch with the new designer"), at(-2, "12:30", now)),
        (_("Call the printer"), at(3, "11:00", now)),
    ]:
        services.task_create(title=title, start=start, end=start + _HOUR, task_list=work, now=now)
    report = services.task_create(
        title=_("Quarterly report"), due=at(2, "17:00", now), priority="high", task_group=launch, now=now
    )
    figures = services.task_create(title=_("Collect the sales figures"), parent_task=report, now=now)
    services.task_complete(task=figures, now=now)
    services.task_create(title=_("Write the summary"), parent_task=report, due=day(1, now), now=now)
    services.task_create(title=_("Send in the travel expenses"), due=day(-3, now), task_list=work, now=now)


def _home(now: datetime) -> None:
    services.task_create(title=_("Return the library books"), due=day(-1, now), priority="low", now=now)
    services.task_create(title=_("Renew the passport"), due=day(-6, now), priority="high", now=now)
    services.task_create(title=_("Pay the electricity bill"), due=day(0, now), now=now)
    services.task_create(title=_("Dentist"), start=at(1, "10:30", now), reminders=[2 * _HOUR], priority="high", now=now)
    services.task_create(title=_("Find a piano teacher"), priority="none", now=now)


def _routines(now: datetime) -> None:
    for title, clock, rule in [
        (_("Team stand-up"), "09:30", "FREQ=WEEKLY;BYDAY=MO,WE,FR"),
        (_("Swimming"), "19:00", "FREQ=WEEKLY;BYDAY=TU,TH"),
        (_("Call Mum"), "20:00", "FREQ=WEEKLY;BYDAY=SU"),
    ]:
        services.task_create(title=title, start=at(-14, clock, now), recurrence_rule=rule, now=now)
    for past in occurrences_between(at(-7, "00:00", now), now, tasks=Task.objects.exclude(series_start="")):
        services.occurrence_complete(task=past.task, key=past.key, now=now)
