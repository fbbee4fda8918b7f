from datetime import timedelta

import pytest
from django.utils import timezone

from amaya_site.accounts.scope import ScopeError, current_user, user_scope
from amaya_site.accounts.services import user_create
from amaya_site.jobs.registry import all_jobs
from amaya_site.prepared import prepare_all, prepared
from tasks_app.models import Task
from tasks_app.services import task_create

HOUR = timedelta(hours=1)


@prepared
def titles(wanted, *, due_by=None, most=10):
    tasks = Task.objects.filter(title__in=wanted).order_by("title")
    return (tasks.filter(due_at_utc__lt=due_by + HOUR) if due_by else tasks).values_list("title", flat=True)[:most]


@prepared
def titled(title):
    return Task.objects.filter(title=title)


def test_each_call_is_answered_for_its_own_arguments(user, clock):
    now, odd = timezone.now(), "100% '茶' %s"
    for hours, title in enumerate([odd, "b", "c"], start=1):
        task_create(title=title, due=now + hours * HOUR, now=now)
    assert titles([odd, "c"]) == [odd, "c"]
    assert titles([]) == []
    assert titles(["b", "c"], most=1) == ["b"]
    assert titles(["b", "c"], due_by=now + 1.5 * HOUR) == ["b"]
    assert titles(["b", "c"], due_by=timezone.localtime(now + 2.5 * HOUR)) == ["b", "c"]
    assert titled(odd)[0].due_at_utc == now + HOUR


def test_each_user_gets_their_own_rows(user):
    task_create(title="Tea", now=timezone.now())
    [mine] = titled("Tea")
    with user_scope(user_create(telegram_user_id=2002)):
        assert titled("Tea") == []
        with pytest.raises(ScopeError):
            mine.save()


def test_every_query_can_be_built_ahead(user):
    all_jobs()
    prepare_all()
    assert titled("Tea") == []


def test_a_query_cannot_depend_on_who_first_ran_it(user):
    with pytest.raises(ScopeError):
        prepared(lambda most: Task.objects.filter(title=current_user().name)[:most])(1)
