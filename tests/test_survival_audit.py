"""The fault run is worth only what its audit notices."""

from dataclasses import replace

import pytest

from benchmarks.survival.audit import Audit
from benchmarks.survival.record import (
    DONE,
    EMAIL_CONTACT,
    GOT_IT,
    Arrival,
    Attempt,
    Call,
    Emergency,
    Press,
    Record,
    Ring,
    Send,
    Synced,
)

DOSE, WATCHED, CALLED, TO_DO = "dose_1_0", "watched_1_0", "api_1_0", "shared_1_0"
ALERT = f"Ann has not confirmed {WATCHED}"
ALARM = "alarm_2_0"
TWICE = "sent twice or without cause"


def found(record):
    return {name: cases for name, cases in Audit(record).problems().items() if cases}


def sent(step, channel, key):
    return Send(step, channel, "sent", [Attempt(key)])


@pytest.fixture
def record():
    """A dose that was done, one that climbed its whole ladder, a watched task, an API call and a synced to-do."""
    climb = [sent(0, "telegram", "b"), sent(1, "email", "c"), sent(1, "ntfy", "d")]
    rings = [
        Ring(DOSE, "medium", [sent(0, "telegram", "a")], "done", "first"),
        Ring(DOSE, "medium", climb, "missed", "second"),
        Ring(WATCHED, "low", [sent(0, "telegram", "e")], "done"),
        Ring(CALLED, "low", [sent(0, "telegram", "f")], "acked"),
    ]
    arrivals = [
        Arrival(send.channel, 1, ring.title, at + send.step, send.attempts[0].key)
        for ring, at in zip(rings, (100, 700, 100, 100), strict=True)
        for send in ring.sends
    ]
    return Record(
        {DOSE: [100, 700], WATCHED: [100], CALLED: [0]},
        arrivals,
        rings,
        presses=[Press(DOSE, "a", DONE, 101), Press(CALLED, "f", GOT_IT, 101), Press(WATCHED, "e", DONE, 101)],
        calls=[Call(CALLED, ["one", "one"])],
        synced=[Synced(TO_DO, [False], [False])],
        killed={7},
    )


def test_a_sound_run_passes_and_reads_back_from_disk(record, tmp_path):
    assert not found(record)
    record.save(tmp_path)
    assert Record.load(tmp_path) == record


def test_a_send_that_never_arrived_is_lost(record):
    del record.arrivals[3]
    assert found(record) == {"lost": [f"{DOSE} step 1 by ntfy"]}


def test_a_send_that_its_digest_left_out_is_lost(record):
    record.arrivals[3] = replace(record.arrivals[3], text="6 reminders are late")
    assert found(record) == {"lost": [f"{DOSE} step 1 by ntfy"]}


@pytest.mark.parametrize("state", [None, "dropped", "failed", "pending"])
def test_a_step_that_was_left_out_is_lost(record, state):
    del record.arrivals[3]
    send = record.rings[1].sends.pop()
    if state:
        record.rings[1].sends.append(replace(send, state=state, attempts=[]))
    assert found(record) == {"lost": [f"{DOSE} step 1 by ntfy"]}


def test_a_later_dose_does_not_excuse_a_ladder_that_stopped(record):
    del record.presses[0]
    record.rings[0] = replace(record.rings[0], outcome="missed")
    assert found(record) == {"lost": [f"{DOSE} step 1 by email", f"{DOSE} step 1 by ntfy"]}


def test_a_dose_that_never_rang_is_lost(record):
    record.due[DOSE].append(1300)
    assert found(record) == {"lost": [DOSE]}


def test_a_double_send_does_not_make_up_for_a_lost_one(record):
    record.arrivals[3] = record.arrivals[2]
    assert found(record) == {"lost": [f"{DOSE} step 1 by ntfy"], TWICE: [f"{DOSE} step 1 by email"]}


@pytest.mark.parametrize(
    ("ending", "process", "is_allowed"),
    [("", 7, True), ("timed out", 8, True), ("", 8, False), ("sent", 7, False), ("failed", 7, False)],
)
def test_a_send_may_be_repeated_only_if_its_own_try_was_interrupted(record, ending, process, is_allowed):
    record.rings[0].sends[0].attempts.append(Attempt("a", ending, process))
    record.arrivals.append(record.arrivals[0])
    assert found(record) == ({} if is_allowed else {TWICE: [f"{DOSE} step 0 by telegram"]})
    record.arrivals.append(record.arrivals[0])
    assert found(record) == {TWICE: [f"{DOSE} step 0 by telegram"]}


def test_a_kill_before_the_message_left_does_not_excuse_two_finished_sends(record):
    record.rings[0].sends[0].attempts.extend([Attempt("a", "", 7), Attempt("a")])
    record.arrivals.append(record.arrivals[0])
    assert list(found(record)) == [TWICE]


def test_a_send_that_the_server_cut_off_may_be_repeated(record):
    record.arrivals.append(replace(record.arrivals[0], was_cut_off=True))
    assert not found(record)


def test_a_title_that_was_cut_short_is_not_taken_for_another(record):
    record.arrivals[0] = replace(record.arrivals[0], text=f"Reminder: item_1_23…\n{DOSE}")
    assert not found(record)


def test_a_second_copy_in_another_digest_is_caught(record):
    record.arrivals[0] = replace(record.arrivals[0], text=f"{DOSE} {CALLED}")
    assert found(record) == {TWICE: [f"{CALLED} by telegram, with no send on record"]}


@pytest.mark.parametrize(("ring", "outcome"), [(0, "missed"), (1, "done"), (1, "open"), (3, "ignored")])
def test_a_wrong_outcome_is_caught(record, ring, outcome):
    record.rings[ring] = replace(record.rings[ring], outcome=outcome)
    assert list(found(record)) == ["wrong outcome"]


def test_an_early_or_misdirected_send_is_caught(record):
    record.arrivals[1] = replace(record.arrivals[1], at=699, owner=2)
    assert found(record) == {"early": [DOSE], "crossed between users": [DOSE]}


def test_a_retry_that_made_a_second_reminder_is_caught(record):
    record.rings.append(Ring(CALLED, "low", [sent(0, "telegram", "g")], "acked"))
    record.arrivals.append(Arrival("telegram", 1, CALLED, 102, "g"))
    record.calls[0].answers.append("another")
    assert found(record) == {TWICE: [f"{CALLED} rang 2 times"], "API call not answered alike": [CALLED]}


@pytest.mark.parametrize(
    "change",
    [{"here": [False, False]}, {"there": [False, False]}, {"there": []}, {"here": [True]}, {"was_ticked": True}],
)
def test_a_to_do_that_sync_doubled_lost_or_got_wrong_is_caught(record, change):
    record.synced[0] = replace(record.synced[0], **change)
    assert list(found(record)) == ["out of sync"]


def test_an_alarm_after_done_is_false(record):
    record.arrivals.append(Arrival("contact", 1, ALERT, 500))
    assert "false alarm" in found(record)


def test_a_contact_is_owed_one_alert_and_then_an_all_clear(record):
    record.presses.pop()
    record.rings[2] = replace(record.rings[2], outcome="missed")
    assert found(record) == {"lost": [f"{WATCHED} alert to a contact"]}
    record.arrivals.append(Arrival("contact", 1, ALERT, 500))
    assert not found(record)
    record.presses.append(Press(WATCHED, "e", DONE, 501, fetched=30))
    assert found(record)["lost"] == [f"{WATCHED} all-clear to a contact"]
    record.arrivals.append(Arrival("contact", 1, ALERT, 502))
    record.contact_attempts += [Attempt(ALERT, began=20), Attempt(ALERT, began=31)]
    assert {TWICE, "false alarm"} < found(record).keys()


def test_each_contact_is_owed_their_own_alert(record):
    record.extras[1] = {EMAIL_CONTACT}
    record.presses.pop()
    record.rings[2] = replace(record.rings[2], outcome="missed")
    record.arrivals.append(Arrival("contact", 1, ALERT, 500))
    assert found(record) == {"lost": [f"{WATCHED} alert to a contact by email"]}
    record.arrivals.append(Arrival(EMAIL_CONTACT, 1, ALERT, 500))
    assert not found(record)
    record.arrivals[-1] = replace(record.arrivals[-1], at=399)
    assert list(found(record)) == ["false alarm"]


def test_an_answer_does_not_excuse_an_alert_that_was_sent_and_never_came(record):
    record.contact_attempts.append(Attempt(ALERT))
    assert found(record) == {"lost": [f"{WATCHED} alert to a contact"]}


@pytest.fixture
def pushed():
    """A High reminder that climbed its whole ladder, for someone with every push service. The last step rings on."""
    channels = ("telegram", "email", "ntfy", "apprise", "pushover")
    sends = [sent(0, "telegram", "first"), *(sent(n, name, f"{name}{n}") for n in range(1, 5) for name in channels)]
    return Record(
        {ALARM: [100]},
        [Arrival(send.channel, 2, ALARM, 100 + send.step, send.attempts[0].key) for send in sends],
        [Ring(ALARM, "high", sends, "ignored")],
        extras={2: {"pushover", "apprise"}},
        emergencies=[Emergency(f"pushover{n}", was_cancelled=n < 4) for n in range(1, 5)],
    )


@pytest.mark.parametrize("channel", ["pushover", "apprise"])
def test_a_push_service_is_owed_each_step_of_those_who_have_it(pushed, channel):
    assert not found(pushed)
    pushed.arrivals = [one for one in pushed.arrivals if one.key != f"{channel}2"]
    assert found(pushed) == {"lost": [f"{ALARM} step 2 by {channel}"]}


def test_an_emergency_must_ring_until_it_is_repeated_or_answered_and_no_longer(pushed):
    repeated = replace(pushed, emergencies=[*pushed.emergencies, Emergency("pushover1")])
    assert found(repeated) == {"left ringing": [f"{ALARM} step 1"]}
    silenced = replace(pushed, emergencies=[replace(one, was_cancelled=True) for one in pushed.emergencies])
    assert found(silenced) == {"lost": [f"{ALARM} step 4 does not ring in Pushover"]}
    pushed.presses.append(Press(ALARM, "first", GOT_IT, 105))
    pushed.rings[0] = replace(pushed.rings[0], outcome="acked")
    assert found(pushed) == {"left ringing": [f"{ALARM} step 4"]}


def test_an_acknowledgment_in_pushover_must_be_heard_and_stop_the_ladder(pushed):
    pushed.emergencies[-1] = Emergency("pushover4", was_acknowledged=True)
    assert list(found(pushed)) == ["left ringing"]
    pushed.emergencies[-1] = replace(pushed.emergencies[-1], was_reported=True, stored_at=50)
    assert list(found(pushed)) == ["wrong outcome"]
    pushed.rings[0] = replace(pushed.rings[0], outcome="seen")
    assert not found(pushed)
    pushed.rings[0].sends[-2].attempts[0] = Attempt("apprise4", began=51)
    assert found(pushed) == {"sent after an acknowledgment": [f"{ALARM} step 4 by apprise"]}
