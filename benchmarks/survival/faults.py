"""The things that go wrong. Each fault lasts `seconds`, and is mended before it returns."""

import os
import random
import resource
import signal
import sqlite3
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import Any

from benchmarks.survival.attempts import Attempts
from benchmarks.survival.push import PushServices
from benchmarks.survival.record import key_in
from tests.support.http import HANG, Reply
from tests.support.runbot import Installation, descendants
from tests.support.telegram import DISCONNECT, error


class Faults:
    def __init__(
        self, amaya: Installation, push: PushServices, users: list[Any], dice: random.Random, *, seconds: float
    ) -> None:
        self.amaya, self.users, self.dice, self.seconds = amaya, users, dice, seconds
        self.push = push
        self.attempts = Attempts(amaya)
        self.killed: set[int] = set()
        self.cut_off: list[dict[str, Any]] = []  # The messages that Telegram took without saying so.
        self.clock_ahead: list[tuple[float, float]] = []
        self.clock_behind: list[tuple[float, float]] = []
        self._leapt, true_time = 0.0, time.time
        time.time = lambda: true_time() + self._leapt  # Telegram and the people leap with Amaya.
        self._offset_file = amaya.data_dir.parent / "clock-offset"
        self._offset_file.write_bytes(struct.pack("d", 0))
        amaya.env["CLOCK_OFFSET_FILE"] = str(self._offset_file)
        amaya.program = [sys.executable, "-m", "benchmarks.survival.launcher"]

    def all(self) -> list[Callable[[], None]]:
        return [getattr(self, name) for name in vars(Faults) if name.startswith("fault_")]

    def leap_to(self, timestamp: float) -> None:
        """No fault: time passes at once for everyone."""
        self._leapt += max(0, timestamp - time.time())
        self._set_clock(0)

    def fault_kill_everything(self) -> None:
        self._note_death_of(self.amaya.process.pid)
        self.amaya.kill()
        self._restart()

    def fault_kill_one_process(self) -> None:
        self.kill_process(self.dice.randrange(len(self.amaya.pids())))

    def kill_process(self, position: int) -> None:
        pids = self.amaya.pids()
        victim = pids[position % len(pids)]
        self._kill(victim)
        time.sleep(self.seconds)
        if victim == self.amaya.process.pid:  # The supervisor itself, which is systemd's to start again.
            self.amaya.process.wait()
            self._restart()

    def fault_kill_in_mid_send(self) -> None:
        """Kills a worker whose reminder Telegram is taking, and one whose push is, as a random kill seldom does."""

        def kill_sender(once: threading.Lock, key: str) -> None:
            attempt = self.attempts.latest.get(key)
            if attempt and once.acquire(blocking=False) and attempt.process in self.amaya.pids():
                self._kill(attempt.process)

        once = threading.Lock()
        with _set([self.push], "before_answering", partial(kill_sender, threading.Lock())):
            self._telegram("sendMessage", lambda params: kill_sender(once, key_in(params)))

    def fault_429(self) -> None:
        self._telegram("sendMessage", lambda params: error(429, "Too Many Requests", retry_after=2))

    def fault_502(self) -> None:
        self._telegram("", lambda params: error(502, "Bad Gateway"))

    def fault_409(self) -> None:
        self._telegram("getUpdates", lambda params: error(409, "Conflict: terminated by other getUpdates request"))

    def fault_accept_then_disconnect(self) -> None:
        with _set([self.push], "cuts_off", True):
            self._telegram("sendMessage", lambda params: self.cut_off.append(params) or DISCONNECT)

    def fault_hung_model(self) -> None:
        self._while_set([self.amaya.model], "delay", 60)

    def fault_hung_mail_server(self) -> None:
        self._while_set([self.amaya.mail], "hang", True)

    def fault_hung_push_service(self) -> None:
        self._while_set(self.push.servers, "fault", HANG)

    def fault_push_service_503(self) -> None:
        self._while_set(self.push.servers, "fault", Reply(503, {}))

    def fault_full_disk(self) -> None:
        """A file size limit of nothing makes every write fail, and needs no privileges."""
        for limit, pause in ((0, self.seconds), (resource.RLIM_INFINITY, 0.2), (resource.RLIM_INFINITY, 0)):
            for pid in self.amaya.pids():
                with suppress(ProcessLookupError):
                    resource.prlimit(pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
            time.sleep(pause)

    def fault_locked_user_file(self) -> None:
        with closing(sqlite3.connect(self.dice.choice(self.users).database_file, timeout=30)) as database:
            database.execute("BEGIN EXCLUSIVE")
            time.sleep(self.seconds * 4)

    def fault_damaged_user_file(self) -> None:
        with self.dice.choice(self.users).database_file.open("r+b", buffering=0) as file:
            signature = file.read(16)
            os.pwrite(file.fileno(), b"?" * 16, 0)
            time.sleep(self.seconds)
            os.pwrite(file.fileno(), signature, 0)

    def fault_deleted_wake_ups(self) -> None:
        with closing(sqlite3.connect(self.amaya.data_dir / "control.sqlite3", timeout=30)) as database, database:
            database.execute("DELETE FROM django_q_schedule")
        time.sleep(self.seconds)

    def fault_clock_jumps_forward(self) -> None:
        started = time.time()
        self._shift_clock(self.seconds * 4)
        self.clock_ahead.append((started, time.time() + self.seconds * 4))

    def fault_clock_jumps_back(self) -> None:
        started = time.time()
        self._shift_clock(-3600)
        self.clock_behind.append((started, time.time()))

    def _kill(self, pid: int) -> None:
        with suppress(ProcessLookupError):
            self._note_death_of(pid)
            os.kill(pid, signal.SIGKILL)

    def _note_death_of(self, pid: int) -> None:
        os.kill(pid, signal.SIGSTOP)  # So that it has no children but those that are listed.
        self.killed.update([pid, *descendants(pid)])

    def _restart(self) -> None:
        self.amaya.telegram.calls.clear()  # Waiting for the first poll reads all of them, over and over.
        self.amaya.start()

    def _shift_clock(self, offset: float) -> None:
        self._set_clock(offset)
        time.sleep(self.seconds)
        self._set_clock(0)

    def _set_clock(self, offset: float) -> None:
        with self._offset_file.open("r+b", buffering=0) as file:
            os.pwrite(file.fileno(), struct.pack("d", self._leapt + offset), 0)

    def _telegram(self, method: str, answer: Callable[[dict[str, Any]], Any]) -> None:
        def fault(called: str, params: dict[str, Any]) -> Any:
            return answer(params) if called.startswith(method) else None

        self._while_set([self.amaya.telegram], "fault", fault)

    def _while_set(self, servers: Sequence[object], name: str, value: object) -> None:
        with _set(servers, name, value):
            time.sleep(self.seconds)


@contextmanager
def _set(servers: Sequence[object], name: str, value: object) -> Iterator[None]:
    before = [getattr(server, name) for server in servers]
    for server in servers:
        setattr(server, name, value)
    yield
    for server, old in zip(servers, before, strict=True):
        setattr(server, name, old)
