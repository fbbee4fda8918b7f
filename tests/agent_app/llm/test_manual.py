"""The console runs as its own process, as it does in a second terminal."""

import io
import os
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from agent_app.llm.base import LLMUnavailableError
from agent_app.llm.manual import console_lock, next_question
from tests.agent_app.llm.talk import PHOTO, REMIND, answer_to, said, with_results


@pytest.fixture(autouse=True)
def _manual(settings, user):
    settings.LLM_PROVIDER = "manual"


def test_piped_lines_answer_a_whole_turn(settings):
    environment = os.environ | {
        "AMAYA_DATA_DIR": str(settings.DATA_DIR),
        "DJANGO_SETTINGS_MODULE": "amaya_site.settings",
    }
    command = [sys.executable, settings.BASE_DIR / "manage.py", "manual"]
    with subprocess.Popen(command, env=environment, stdin=-1, stdout=-1, encoding="utf-8") as console:
        console.stdin.write(f'/call {REMIND.name} {{"title": "茶"}} \\\n/call list_tasks\n好的。\\\nDone.\n/fail\n')
        console.stdin.close()

        first = answer_to(said("提醒我喝茶", PHOTO))
        second = answer_to(said("提醒我喝茶"), *with_results(first))
        with pytest.raises(LLMUnavailableError, match="failed by hand"):
            answer_to()
        screen = console.stdout.read()

    assert [(c.name, c.arguments) for c in first.calls] == [(REMIND.name, '{"title": "茶"}'), ("list_tasks", "{}")]
    assert (second.content, console.returncode) == ("好的。\nDone.", 0)
    assert [words for words in ("提醒我喝茶", "[image/jpeg", '{"done": 1}', "in_minutes") if words not in screen] == []
    assert screen.count("Be kind.") == screen.count("Sets a reminder.") == 1


def test_with_no_console_a_request_times_out_and_says_how_to_open_one(settings, caplog):
    settings.LLM_TIMEOUT_SECONDS = 0.05

    with pytest.raises(LLMUnavailableError, match="no answer in time"):
        answer_to()

    assert "python manage.py manual" in caplog.text
    assert next_question() is None


def test_a_request_whose_asker_died_is_cleared_away(settings):
    orphan = settings.DATA_DIR / "run" / "manual" / "01.request"
    orphan.parent.mkdir()
    orphan.write_text("{}")

    assert next_question() is None
    assert not orphan.exists()


def test_a_second_console_is_refused():
    with console_lock(), pytest.raises(CommandError, match="Another terminal"):
        call_command("manual", stdout=io.StringIO())
