import subprocess
import sys

import pytest

from tests.support.runbot import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="it fills the disk with prlimit")
def test_nothing_is_lost_repeated_or_crossed_when_everything_fails_in_turn():
    short = ["--users", "6", "--each", "10", "--rounds", "1", "--fault-seconds", "1", "--no-kill-each-process"]
    run = subprocess.run(
        [sys.executable, "-m", "benchmarks.survival", *short], cwd=ROOT, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert "60 stored reminders" in run.stdout
