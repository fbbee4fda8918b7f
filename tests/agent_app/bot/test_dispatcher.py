"""Lanes on threads, at the start of `runbot`, when the conversation is still being imported."""

import sys
import threading

import pytest

from agent_app.bot import dispatcher, lanes
from agent_app.bot.inbox import Lane
from amaya_site.runtime.threads import loading


@pytest.fixture
def drained(monkeypatch):
    event = threading.Event()
    monkeypatch.setattr(lanes, "drain", lambda *arguments, **options: event.set())
    return event


def test_a_lane_waits_while_another_thread_loads(user, drained):
    with loading:
        dispatcher.Dispatcher().kick(user, Lane.QUICK)
        assert not drained.wait(0.2)
    assert drained.wait(10)


def test_a_lane_whose_import_failed_is_tried_again(user, drained, monkeypatch):
    monkeypatch.setattr(dispatcher, "RETRY_SECONDS", 0)
    monkeypatch.setitem(sys.modules, lanes.__name__, None)
    # The import works again from the moment that its failure is logged.
    monkeypatch.setattr(dispatcher.logger, "error", lambda *_, **__: sys.modules.update({lanes.__name__: lanes}))
    dispatcher.Dispatcher().kick(user, Lane.QUICK)
    assert drained.wait(10)
