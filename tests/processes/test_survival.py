import re
import subprocess
import sys

import pytest

from tests.support.runbot import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="it fills the disk with prlimit")
def test_nothing_is_lost_repeated_or_crossed_when_everything_fails_in_turn():
    short = "--users 2 --each 4 --rounds 1 --fault-seconds 0.5 --no-kill-each-process --seed 2"
    run = subprocess.run(
        [sys.executable, "-m", "benchmarks.survival", *short.split()], cwd=ROOT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    rings = ("4 dose", "4 nag", "[34] snooze")
    for covered in ("16 faults", *rings, r"\d done", r"\d missed", r"\d contact", r"\d email", r"\d ntfy"):
        assert re.search(covered, run.stdout), run.stdout
