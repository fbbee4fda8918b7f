import subprocess
import sys

import pytest

from amaya_site import thread_switching
from amaya_site.thread_switching import LongLoop


class Clocks:
    """Stands in for the `time` module, with a thread that works and others that may."""

    def __init__(self):
        self.now = self.own = self.others = self.rested = 0

    def work(self, seconds, *, others_too):
        self.now += seconds
        self.own += seconds
        self.others += seconds * others_too

    def sleep(self, seconds):
        self.now += seconds
        self.rested += seconds

    def monotonic(self):
        return self.now

    def thread_time(self):
        return self.own

    def process_time(self):
        return self.own + self.others


@pytest.mark.parametrize(("steps", "others_too", "rests"), [(200, True, True), (200, False, False), (20, True, False)])
def test_only_a_long_loop_beside_busy_threads_rests(monkeypatch, steps, others_too, rests):
    clocks = Clocks()
    monkeypatch.setattr(thread_switching, "time", clocks)
    loop = LongLoop()
    for _ in range(steps):
        clocks.work(0.001, others_too=others_too)
        loop.give_way()
    assert bool(clocks.rested) is rests
    assert clocks.rested < 10 * clocks.own


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lets a process choose its core.")
def test_threads_that_exist_and_later_ones_keep_to_one_core():
    program = """
import os, threading
from amaya_site.thread_switching import stay_on_this_core

def start():
    thread = threading.Thread(target=threading.Event().wait, daemon=True)
    thread.start()
    return thread.native_id

earlier = start()
stay_on_this_core()
print(len(os.sched_getaffinity(0) | os.sched_getaffinity(earlier) | os.sched_getaffinity(start())))
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "1\n"
