"""Both sides edit at random, and syncs are cut at random. They end up agreeing, and no edit vanishes untold."""

import random
from contextlib import suppress
from datetime import date, timedelta

import pytest
from django.utils import timezone

from agent_app.transfer.models import SyncedCalendar
from agent_app.transfer.sync.calendars import deletions_answer
from amaya_site.accounts.scope import user_database
from amaya_site.errors import Conflict
from amaya_site.public_http import FetchError
from tasks_app import services
from tasks_app.models import Task
from tests.agent_app.transfer.sync.helpers import add, settle, sync, told
from tests.support.caldav import value_of
from tests.support.http import DISCONNECT

ROUNDS = 8


class Crash(BaseException):
    """Like a kill, it gets past every handler."""


class Run:
    """Each title begins with a tag that never changes, and each value is written only once."""

    def __init__(self, seed, remote, network):
        self.chance, self.remote, self.network = random.Random(seed), remote, network
        self.count, self.tags, self.deleted, self.finished = 0, set(), set(), set()
        self.written = {}  # By tag and field: the values that nobody has overwritten or deleted while seeing them.

    def here(self):
        return [
            (one, {"title": one.title, "notes": one.content, "due": f"{one.due:%Y%m%d}", "done": not one.is_open})
            for one in Task.objects.order_by("title")
        ]

    def there(self):
        names = {"title": "SUMMARY", "notes": "DESCRIPTION", "due": "DUE"}
        found = []
        for name, lines in self.remote.entries().items():
            values = {field: value_of(lines, key) for field, key in names.items()}
            found.append((name, values | {"done": value_of(lines, "STATUS") == "COMPLETED"}))
            assert values["title"].startswith("here") or "X-KEPT:yes" in lines
        return sorted(found, key=lambda one: one[1]["title"])

    def edit(self, side):
        self.count += 1
        rows, now = getattr(self, side)(), timezone.now()
        kind = self.chance.choice(["add", "title", "notes", "notes", "due", "done", "delete"]) if rows else "add"
        if kind == "add":
            return self._add(side)
        subject, seen = self.chance.choice(rows[:3])
        tag, day = seen["title"].split()[0], date(2031, 4, 1) + timedelta(days=self.count)
        for field in ("title", "notes", "due") if kind == "delete" else [kind]:
            self.written.get((tag, field), set()).discard(seen[field])
        if kind == "delete":
            self.deleted.add(tag)
            return services.task_delete(task=subject, now=now) if side == "here" else self.remote.delete(subject)
        if kind == "done":
            self.finished.add(tag)
            if side == "there":
                return self.remote.edit(subject, STATUS="COMPLETED")
            return subject.is_open and services.task_complete(task=subject, now=now)
        value = {"title": f"{tag} v{self.count}.", "notes": f"note {self.count}.", "due": f"{day:%Y%m%d}"}[kind]
        self.written.setdefault((tag, kind), set()).add(value)
        if side == "here":
            fields = {"title": {"title": value}, "notes": {"content": value}, "due": {"due": day}}[kind]
            return services.task_update(task=subject, now=now, **fields)
        lines = {"title": {"SUMMARY": value}, "notes": {"DESCRIPTION": value}, "due": {"DUE": f";VALUE=DATE:{value}"}}
        return self.remote.edit(subject, **lines[kind])

    def _add(self, side):
        self.tags.add(tag := f"{side}{self.count}")
        if side == "here":
            add(tag, due=date(2031, 4, 1))
        else:
            self.remote.put(tag, f"SUMMARY:{tag}", "DUE;VALUE=DATE:20310401", "X-KEPT:yes")

    def cut_sync(self):
        """At a request, at its answer, or at a write to the user's file."""
        where, left = self.chance.choice(["request", "answer", "write", "write"]), self.chance.randrange(1, 9)

        def is_cut(place):
            nonlocal left
            left -= place == where
            return left <= 0

        def meddle(request, pass_on):
            answer = DISCONNECT if is_cut("request") else pass_on()
            return DISCONNECT if is_cut("answer") else answer

        def crash(execute, sql, *arguments):
            is_write = sql.startswith(("INSERT", "UPDATE", "DELETE")) and "transfer_synced" in sql
            if where == "write" and is_write and is_cut("write"):
                raise Crash
            return execute(sql, *arguments)

        self.network.meddle = meddle
        with suppress(Crash, FetchError), user_database().execute_wrapper(crash):
            sync()
        self.network.meddle = None


def _was_told(field, value):
    shown = str(date.fromisoformat(value)) if field == "due" else value
    return any(shown in notice for notice in told())


@pytest.mark.parametrize(("server", "seed"), [("radicale", 18), ("radicale", 1), ("xandikos", 1)], indirect=["server"])
def test_both_sides_end_up_agreeing_and_nothing_is_lost(clock, remote, network, seed):
    run = Run(seed, remote, network)
    for _round in range(ROUNDS):
        for _edit in range(4):
            run.edit(run.chance.choice(["here", "there"]))
        clock.shift(60)
        run.cut_sync()
    sync()
    for calendar in SyncedCalendar.objects.all():
        for side in ("here", "there"):
            with suppress(Conflict):  # Nothing was asked.
                deletions_answer(calendar=calendar, side=side, delete=True, now=timezone.now())
    settle()

    here, there = ([values for _subject, values in side] for side in (run.here(), run.there()))
    # A task that was finished before it was ever sent stays here.
    assert [one for one in here if not one["done"] or one in there] == there
    final = {one["title"].split()[0]: one for one in here}
    assert len(final) == len(here)
    assert run.tags - run.deleted <= final.keys()
    assert all(final[tag]["done"] for tag in run.finished - run.deleted)
    for (tag, field), values in run.written.items():
        lost = [one for one in values if one != final.get(tag, {}).get(field) and not _was_told(field, one)]
        assert not lost, (tag, field, told())
