from collections import Counter

import pytest

from agent_app.jobs import routines
from tests.commitments.routines_machine import Routines
from tests.commitments.running import run


@pytest.fixture
def machine(data_dir):
    machine = Routines(Counter())
    machine.begin(now="2031-03-03T10:00Z", zone="Europe/London")
    yield machine
    machine.teardown()


def test_amaya_keeps_what_it_promised_of_routines(data_dir):
    operations = Counter()
    run(operations, seeded_with=1, lives=2, steps=20, kind=Routines)
    assert operations.total() > 30


def test_the_oracle_notices_a_lost_refill(machine, monkeypatch):
    machine.create_medicine(plan="daily", priority="low", first="11:00", second=None, pin=None, nags=False)
    machine.stock_up(pick=0, count=1, each_time=1, days=3)
    monkeypatch.setattr(routines, "reminder_create", lambda **arguments: None)
    with pytest.raises(AssertionError, match=r"sent: has \[\], and lacks \['2031-03-04 09:00:00\+00:00 Refill Task 0"):
        machine.wait_for_a_refill_or_nudge(minutes=0)


def test_the_oracle_notices_a_lost_nudge(machine, monkeypatch):
    monkeypatch.setattr(routines, "nudge_at", lambda habit, now: None)
    machine.create_habit(aim=(3, "week"))
    with pytest.raises(AssertionError, match=r"sent: has \[\], and lacks \['2031-03-07 18:00:00\+00:00 Nudge Task 0"):
        machine.wait_for_a_refill_or_nudge(minutes=0)
