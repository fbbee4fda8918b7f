import io
import os
import pty
import threading

import pytest
from django.db import connections
from django.utils import timezone

from agent_app.bot import terminal
from agent_app.toolkit.action import Action
from agent_app.toolkit.runner import run_tool
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_for_operator
from amaya_site.jobs.registry import Queue
from amaya_site.jobs.worker import run_due_jobs
from tests.support.http import wait_for
from tests.support.model import HANG


@pytest.fixture
def live_chat(data_dir):
    """A chat on a real terminal device. Returns a function that types a line, and the screen."""
    ours, theirs = pty.openpty()
    screen = io.StringIO()

    def run():
        with os.fdopen(theirs) as keyboard:
            terminal.chat(find_user=lambda: user_for_operator(None), keyboard=keyboard, screen=screen)
        connections.close_all()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    yield lambda line: os.write(ours, f"{line}\n".encode()), screen
    os.write(ours, b"\x04")
    thread.join(30)
    os.close(ours)


def test_a_reminder_set_from_elsewhere_shows_before_anything_is_typed(live_chat):
    _, screen = live_chat
    with user_scope(user_for_operator(None)):
        run_tool("add_schedule_item", {"title": "stretch", "in_minutes": 0.001}, Action(timezone.now()))
    assert wait_for(lambda: "⏰ stretch" in screen.getvalue())


def test_commands_do_not_wait_behind_a_hung_model(model, live_chat):
    type_line, screen = live_chat
    model.queue(HANG)
    type_line("hello there")
    wait_for(lambda: model.requests, 30)
    type_line("/today")
    assert wait_for(lambda: "Nothing is scheduled" in screen.getvalue())
    type_line("/stop")


def test_what_went_by_email_is_shown_late_at_the_next_chat(user, mail, tool, clock):
    tool("add_schedule_item", title="pills", in_minutes=1)
    for _ in range(25):
        clock.shift(61)
        run_due_jobs(Queue.REMINDERS)
    screen = io.StringIO()
    terminal.chat(find_user=lambda: user, keyboard=io.StringIO(), screen=screen)
    assert len(mail.inbox) == 5
    assert screen.getvalue().count("⏰ pills") == 1
    assert "Late: this was due" in screen.getvalue()
