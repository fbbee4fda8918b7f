from datetime import date, datetime, timedelta

from django.utils import timezone

from amaya_site.times import from_key
from schedule_app.rings.selectors import rings_between
from tasks_app.occurrences import occurrences_between
from tasks_app.services import task_create, task_update


def local(text):
    """An instant from wall-clock text in the zone of the user in scope."""
    return timezone.make_aware(datetime.fromisoformat(text))


def text(when):
    return f"{timezone.localtime(when):%m-%d %H:%M}" if isinstance(when, datetime) else f"{when:%m-%d}"


def _parsed(fields):
    for name in fields.keys() & {"start", "end", "due", "recurrence_end"}:
        fields[name] = fields[name] and from_key(fields[name])
    for name in fields.keys() & {"reminders", "extra_dates"}:
        fields[name] = [from_key(one) if isinstance(one, str) else one for one in fields[name]]
    return fields


def make(title="Task", **fields):
    return task_create(title=title, now=timezone.now(), **_parsed(fields))


def edit(task, **fields):
    return task_update(task=task, now=timezone.now(), **_parsed(fields))


def _window(first_day, days):
    return local(first_day), local(str(date.fromisoformat(first_day) + timedelta(days=days)))


def calendar(first_day="2031-03-03", days=7):
    return [text(occurrence.at) for occurrence in occurrences_between(*_window(first_day, days))]


def reminders(first_day="2031-03-03", days=7):
    return [text(reminder.at) for reminder in rings_between(*_window(first_day, days)) if reminder.is_armed]
