"""The real `runbot`, with its django-q2 workers, against loopback Telegram, model and mail servers."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest
import redis

from tests.support.http import HANG
from tests.support.model import call
from tests.support.runbot import Installation, alive, free_port, until


def reminders(amaya, title):
    return [message for message in amaya.telegram.messages if message.text.startswith("⏰") and title in message.text]


def test_from_a_message_to_an_escalated_and_answered_reminder(amaya):
    amaya.start(ESCALATE_AFTER_SECONDS=1, TELEGRAM_ALLOWED_USER_IDS="")
    code = until(lambda: re.search(r"\?start=(\S+)", amaya.output.read_text()))[1]
    for text in (f"/start {code}", "/settings email ann@example.com"):
        amaya.telegram.say(1001, text, language="zh-hans")
    amaya.model.queue(call("add_schedule_item", title="关掉燃气灶", in_minutes=0.02), "好的")
    amaya.telegram.say(1001, "一会儿提醒我关掉燃气灶")

    assert "关掉燃气灶" in until(lambda: amaya.mail.inbox)[0]["Subject"]
    until(lambda: len(reminders(amaya, "关掉燃气灶")) == 2)
    amaya.telegram.press(reminders(amaya, "关掉燃气灶")[1], "收到")
    until(lambda: all(one.deleted or "已确认" in one.text for one in reminders(amaya, "关掉燃气灶")))
    assert not reminders(amaya, "关掉燃气灶")[1].deleted

    assert "already running" in amaya.manage("runbot", check=False).stderr
    family = amaya.pids()
    amaya.process.terminate()
    assert amaya.process.wait(30) == 0
    assert not alive(family)
    logs = amaya.output.read_text() + (amaya.data_dir / "logs" / "amaya.log").read_text()
    assert not [secret for secret in (amaya.telegram.token, amaya.model.key, "Traceback") if secret in logs]
    assert "Warning:" not in amaya.output.read_text()  # Such as leaked semaphores.
    assert not any("燃气灶".encode() in file.read_bytes() for file in amaya.data_dir.glob("control.sqlite3*"))


def test_a_reminder_survives_the_supervisor_being_killed(amaya):
    amaya.start()
    amaya.telegram.say(1001, "/remind in 3 seconds close the window")
    until(lambda: amaya.telegram.messages)
    family = amaya.pids()
    amaya.process.send_signal(signal.SIGKILL)
    amaya.process.wait()
    until(lambda: not alive(family))
    time.sleep(3)
    amaya.start()
    assert "Late" in until(lambda: reminders(amaya, "window"))[0].text


def test_the_first_run_needs_no_keys(tmp_path):
    fresh = Installation(tmp_path / "data")
    idle = fresh.manage("runbot")
    assert "TELEGRAM_BOT_TOKEN" in idle.stdout
    assert "input has ended" in idle.stderr
    assert not list(fresh.data_dir.glob("*/amaya.sqlite3"))

    assert "Reminder set: stretch" in fresh.manage("runbot", stdin="remind me in 2 seconds to stretch\n").stdout
    time.sleep(2)
    later = fresh.manage("chat", stdin="/1\n").stdout
    assert re.search(r"⏰ stretch.*Late.*\[/1\] ✅ Got it.*Acknowledged", later, re.DOTALL)


def test_what_stops_runbot_from_starting_gets_one_line(amaya):
    def refusal(**settings):
        before, amaya.env = amaya.env, amaya.env | settings
        done = amaya.manage("runbot", check=False)
        amaya.env = before
        assert done.returncode
        [line] = done.stderr.splitlines()
        return line

    assert "ESCALATE_AFTER_SECONDS" in refusal(ESCALATE_AFTER_SECONDS="soon")
    assert "TELEGRAM_BOT_TOKEN" in refusal(TELEGRAM_BOT_TOKEN="1:wrong")
    assert "ALL_PROXY" in refusal(ALL_PROXY="socks://127.0.0.1:9")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal(ADMIN_BIND=f"127.0.0.1:{taken.getsockname()[1]}")


@pytest.fixture
def redis_url(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    port, log = free_port(), tmp_path / "redis.log"
    options = ["--port", str(port), "--bind", "127.0.0.1", "--save", "", "--logfile", log]
    with subprocess.Popen(["redis-server", *options], cwd=tmp_path) as server:
        until(lambda: log.exists() and "Ready to accept" in log.read_text())
        yield f"redis://127.0.0.1:{port}/0"
        server.terminate()


def test_the_reminder_flow_runs_on_redis(amaya, redis_url):
    amaya.start(REDIS_URL=redis_url, ESCALATE_AFTER_SECONDS=1)
    for text in ("/settings email ann@example.com", "/remind in 1 second take the pills"):
        amaya.telegram.say(1001, text)
    until(lambda: amaya.mail.inbox and reminders(amaya, "pills"))
    assert redis.from_url(redis_url).info("commandstats")["cmdstat_rpush"]["calls"] >= 3


def test_a_killed_worker_is_replaced_and_its_reminder_is_sent(amaya):
    amaya.start()
    amaya.telegram.say(1001, "/remind in 2 seconds close the window")
    until(lambda: amaya.telegram.messages)
    attempts = []
    amaya.telegram.fault = lambda method, params: (attempts.append(params) or HANG) if method == "sendMessage" else None
    until(lambda: attempts)
    amaya.telegram.fault = lambda method, params: None
    for pid in set(amaya.pids()) - {amaya.process.pid}:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    until(lambda: reminders(amaya, "window"))
