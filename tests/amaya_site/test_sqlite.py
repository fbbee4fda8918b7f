"""The short cuts past Django's query compiler store what the compiler would."""

from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import DatabaseError, IntegrityError
from django.db.models import F
from django.utils import timezone

from amaya_site.accounts.scope import user_database, without_waiting_for_disk
from schedule_app.models import OutboxMessage
from tasks_app.models import Task
from tasks_app.services import task_create

ODD = "100% '茶' %s ?"


def queued(**fields):
    return OutboxMessage.objects.create(channel="telegram", created_at_utc=timezone.now(), **fields)


def test_a_saved_row_reads_back_whole_under_its_new_id(user, clock):
    first, second = queued(content={"html": ODD}), queued(key=ODD)
    assert second.pk == first.pk + 1
    later = timezone.localtime() + timedelta(microseconds=1)
    first.store(next_attempt_at_utc=later, content={"html": None})
    stored = OutboxMessage.objects.order_by("pk").values_list("key", "content", "next_attempt_at_utc")
    assert list(stored) == [("", {"html": None}, later), (ODD, {}, None)]


def test_a_given_id_is_kept_and_cannot_be_given_twice(user):
    assert queued(pk=7).pk == 7
    with pytest.raises(IntegrityError):
        queued(pk=7)


def test_an_expression_is_still_worked_out_by_the_database(user):
    message = queued(attempts=2)
    message.store(attempts=F("attempts") + 1)
    assert OutboxMessage.objects.get().attempts == 3


def test_storing_into_a_deleted_row_is_refused(user):
    task = task_create(title="Tea", now=timezone.now())
    Task.objects.all().delete()
    with pytest.raises(DatabaseError):
        task.store(title="Coffee")


def test_a_doubled_percent_sign_in_sql_is_one(user):
    with user_database().cursor() as cursor:
        assert cursor.execute("SELECT '%%s', %s", [ODD]).fetchone() == ("%s", ODD)


def test_commits_wait_for_the_disk_again_after_a_failure(user):
    def level():
        with user_database().cursor() as cursor:
            return cursor.execute("PRAGMA synchronous").fetchone()[0]

    user_database().cursor().execute("PRAGMA synchronous=FULL")
    with suppress(IntegrityError), without_waiting_for_disk(user_database()):
        relaxed = level()
        queued(pk=queued().pk)
    assert (relaxed, level()) == (1, 2)
