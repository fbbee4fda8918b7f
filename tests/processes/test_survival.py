import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.survival.audit import Audit
from benchmarks.survival.record import Record, kind_of
from tests.support.runbot import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it fills the disk with prlimit")


def found(record):
    return {name for name, cases in Audit(record).problems().items() if cases}


def test_nothing_is_lost_repeated_or_crossed_when_everything_fails_in_turn(tmp_path):
    short = "--users 2 --each 4 --rounds 1 --fault-seconds 0.5 --no-kill-each-process --seed 2"
    command = [sys.executable, "-m", "benchmarks.survival", *short.split(), "--keep", tmp_path]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr

    record = Record.load(tmp_path)
    rings = Counter(kind_of(ring.title) for ring in record.rings)
    assert len(set(record.faults)) == 17
    assert (rings["dose"], rings["nag"], rings["watched"], rings["phone"], rings["api"]) == (4, 4, 4, 2, 5)
    assert rings["snooze"] > 2
    assert {one.channel for one in record.arrivals} == {"telegram", "email", "ntfy", "contact"}
    assert {"done", "missed", "ignored"} <= {ring.outcome for ring in record.rings}
    assert {(True,), (False,)} == {tuple(one.there) for one in record.synced}

    # Mistakes planted in the evidence of a real run, on a send that went through at its first try.
    ring, send = next(
        (ring, send)
        for ring in record.rings
        for send in ring.sends
        if send.channel == "email" and [attempt.ending for attempt in send.attempts] == ["sent"]
    )
    [mail] = [one for one in record.arrivals if one.key == send.attempts[0].key]
    assert found(replace(record, arrivals=[one for one in record.arrivals if one is not mail])) == {"lost"}
    assert found(replace(record, arrivals=[*record.arrivals, mail])) == {"sent twice or without cause"}
    misjudged = [replace(one, outcome="paused") if one is ring else one for one in record.rings]
    assert found(replace(record, rings=misjudged)) == {"wrong outcome"}
