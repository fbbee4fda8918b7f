"""The fault run is worth only what its audit notices."""

from dataclasses import replace

import pytest

from benchmarks.survival.audit import DONE, Arrival, Audit, Press, Record, Ring, Send

DOSE, WATCHED = "dose_1_0", "watched_1_0"


def found(record):
    return {name: cases for name, cases in Audit(record).problems().items() if cases}


@pytest.fixture
def record():
    """A dose that was done, one that climbed its whole ladder, and a watched task that was done at once."""
    climb = [Send(0, "telegram", "sent", "b"), Send(1, "email", "sent", "c"), Send(1, "ntfy", "sent", "d")]
    rings = [
        Ring(DOSE, "medium", [Send(0, "telegram", "sent", "a")], "first", "done"),
        Ring(DOSE, "medium", climb, "second", "missed"),
        Ring(WATCHED, "low", [Send(0, "telegram", "sent", "e")], outcome="done"),
    ]
    arrivals = [
        Arrival(send.channel, 1, ring.title, at + send.step, send.key)
        for ring, at in zip(rings, (100, 700, 100), strict=True)
        for send in ring.sends
    ]
    presses = [Press(DOSE, "a", DONE, 101), Press(WATCHED, "e", DONE, 101)]
    return Record({DOSE: [100, 700], WATCHED: [100]}, arrivals, rings, presses)


def test_a_sound_run_passes(record):
    assert not found(record)


def test_a_send_that_never_arrived_is_lost(record):
    del record.arrivals[3]
    assert found(record) == {"lost": [f"{DOSE} step 1 by ntfy"]}


@pytest.mark.parametrize("state", [None, "dropped", "failed", "pending"])
def test_a_step_that_was_left_out_is_lost(record, state):
    del record.arrivals[3]
    send = record.rings[1].sends.pop()
    if state:
        record.rings[1].sends.append(replace(send, state=state))
    assert found(record) == {"lost": [f"{DOSE} step 1 by ntfy"]}


def test_a_dose_that_never_rang_is_lost(record):
    record.due[DOSE].append(1300)
    assert found(record) == {"lost": [DOSE]}


def test_a_double_send_does_not_make_up_for_a_lost_one(record):
    record.arrivals[3] = record.arrivals[2]
    assert found(record) == {"lost": [f"{DOSE} step 1 by ntfy"], "sent twice or without cause": [f"{DOSE} by email"]}


def test_only_an_unconfirmed_send_may_be_repeated(record):
    record.arrivals.append(replace(record.arrivals[0], is_unconfirmed=True))
    assert not found(record)
    record.arrivals.append(record.arrivals[0])
    assert found(record) == {"sent twice or without cause": [f"{DOSE} by telegram"]}


@pytest.mark.parametrize(("ring", "outcome"), [(0, "missed"), (1, "done"), (1, "open")])
def test_a_wrong_outcome_is_caught(record, ring, outcome):
    record.rings[ring] = replace(record.rings[ring], outcome=outcome)
    assert list(found(record)) == ["wrong outcome"]


def test_an_early_or_misdirected_send_is_caught(record):
    record.arrivals[1] = replace(record.arrivals[1], at=699, owner=2)
    assert found(record) == {"early": [DOSE], "crossed between users": [DOSE]}


def test_an_alarm_after_done_is_false(record):
    record.arrivals.append(Arrival("contact", 1, f"Ann has not confirmed {WATCHED}", 500))
    assert "false alarm" in found(record)


def test_a_contact_is_owed_an_alert_and_then_an_all_clear(record):
    record.presses.pop()
    record.rings[2] = replace(record.rings[2], outcome="missed")
    assert found(record) == {"lost": [f"{WATCHED} alert"]}
    record.arrivals.append(Arrival("contact", 1, f"Ann has not confirmed {WATCHED}", 500))
    assert not found(record)
    record.presses.append(Press(WATCHED, "e", DONE, 501))
    assert found(record)["lost"] == [f"{WATCHED} all-clear"]
