from datetime import datetime

import pytest
from django.utils import timezone

from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.sync.running import calendar_sync
from amaya_site.events.models import Event
from tasks_app import services
from tasks_app.models import Task

on_both_servers = pytest.mark.parametrize("server", ["radicale", "xandikos"], indirect=True)


def at(day, hour, minute=0):
    return datetime(2031, 3, day, hour, minute, tzinfo=timezone.get_current_timezone())


def sync():
    """Returns how many changes were sent."""
    mapped = SyncedCalendar.objects.exclude(mode="")
    return sum(calendar_sync(calendar=one, now=timezone.now()).sent for one in mapped)


def settle():
    """Syncs, and checks that the echo of that changes nothing on either side."""
    sync()
    before = list(Task.objects.order_by("pk").values())
    assert sync() == 0
    assert list(Task.objects.order_by("pk").values()) == before


def add(title, list_name="Life", **fields):
    task_list = services.list_ensure(name=list_name, now=timezone.now())
    return services.task_create(title=title, task_list=task_list, now=timezone.now(), **fields)


def change(name, /, **fields):
    return services.task_update(task=task(name), now=timezone.now(), **fields)


def task(title):
    return Task.objects.get(title=title)


def titles():
    return sorted(Task.objects.values_list("title", flat=True))


def told():
    notices = Event.objects.filter(event_type="sync_notice")
    return ["\n".join(one.payload["lines"]) for one in notices]


def alarm(trigger, *lines):
    return ["BEGIN:VALARM", "ACTION:DISPLAY", "DESCRIPTION:Alarm", f"TRIGGER{trigger}", *lines, "END:VALARM"]
