"""Amaya's real processes, in a data folder of their own, against loopback servers."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.support.http import wait_for
from tests.support.isolation import ISOLATED_ENVIRONMENT

ROOT = Path(__file__).resolve().parents[2]
MANAGE = [sys.executable, str(ROOT / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def until(condition):
    return wait_for(condition, timeout=60)


def _parents():
    """The parent of each living process."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True).stdout
    return {int(pid): int(parent) for pid, parent, state in map(str.split, listing.splitlines()) if state[0] != "Z"}


def alive(pids):
    return _parents().keys() & pids


def descendants(pid):
    family, parents = [pid], _parents()
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return family[1:]


class Installation:
    """Change `env` before `start()` or `manage()`. Pass the loopback servers that it should know about."""

    def __init__(self, data_dir, *, telegram=None, model=None, mail=None):
        self.data_dir, self.process = Path(data_dir), None
        self.telegram, self.model, self.mail = telegram, model, mail
        self.program, self.folder = MANAGE, ROOT
        self.output = self.data_dir.parent / "runbot.out"
        self.env = ISOLATED_ENVIRONMENT | {
            "AMAYA_DATA_DIR": str(data_dir),
            "DJANGO_SETTINGS_MODULE": "amaya_site.settings",
            "ADMIN_BIND": f"127.0.0.1:{free_port()}",
            "TELEGRAM_ALLOWED_USER_IDS": "1001,1002",
        }
        if telegram:
            self.env |= {"TELEGRAM_BOT_TOKEN": telegram.token, "TELEGRAM_API_URL": telegram.url}
        if model:
            self.env |= {"OPENAI_API_KEY": model.key, "OPENAI_BASE_URL": f"{model.url}/v1"}
        if mail:
            self.env |= {"EMAIL_URL": mail.url, "EMAIL_FROM": "amaya@example.com"}

    def manage(self, *words, stdin="", check=True):
        done = subprocess.run(
            [*MANAGE, *map(str, words)],
            env=os.environ | self.env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert not (check and done.returncode), done.stderr
        return done

    def tool(self, name, user=None, **arguments):
        done = self.manage("tool", name, json.dumps(arguments), *(["--user", user] if user else []), check=False)
        assert not done.returncode, done.stdout + done.stderr
        return json.loads(done.stdout)["result"]

    def start(self, *, wait=True, **settings):
        """Starts `runbot`, and waits for its first poll."""
        self.env |= {name: str(value) for name, value in settings.items()}
        polls = len(self.telegram.calls_to("getUpdates"))
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(
                [*self.program, "runbot"],
                env=os.environ | self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        if wait:
            until(lambda: len(self.telegram.calls_to("getUpdates")) > polls or self.process.poll() is not None)
            assert self.process.poll() is None, self.output.read_text()

    def pids(self):
        return (
            [self.process.pid, *descendants(self.process.pid)] if self.process and self.process.poll() is None else []
        )

    def kill(self):
        """A power cut."""
        for pid in self.pids():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if self.process:
            self.process.wait()
