from datetime import date

import pytest
from django.utils import timezone

from agent_app.llm.base import TokenLimitError
from agent_app.llm.gateway import transcribe
from agent_app.llm.usage import Usage, tokens_today, usage_by_day, usage_by_purpose
from amaya_site.accounts.scope import user_database, user_scope
from amaya_site.accounts.services import user_create
from tests.agent_app.llm.talk import VOICE, answer_to, said

UNTIL_MIDNIGHT = 14 * 3600


def test_tokens_are_booked_by_the_users_own_day_and_by_purpose(chat, clock):
    answer_to()
    clock.shift(UNTIL_MIDNIGHT)
    for purpose in ("chat", "memory", "memory"):
        answer_to(purpose=purpose)

    assert usage_by_day(now=timezone.now(), days=3) == {
        date(2031, 3, 4): Usage(3, 300, 30),
        date(2031, 3, 3): Usage(1, 100, 10),
        date(2031, 3, 2): Usage(0, 0, 0),
    }
    by_purpose = usage_by_purpose(now=timezone.now())
    assert [(purpose, usage.tokens) for purpose, usage in by_purpose.items()] == [("memory", 220), ("chat", 110)]


def test_the_daily_limit_stops_one_user_until_their_midnight(chat, settings, clock):
    settings.DAILY_TOKEN_LIMIT = 110
    answer_to()

    for attempt in (answer_to, lambda: transcribe(VOICE)):
        with pytest.raises(TokenLimitError):
            attempt()
    with user_scope(user_create()):
        answer_to()
    clock.shift(UNTIL_MIDNIGHT)
    answer_to()

    assert len(chat.requests) == 3


def test_a_limit_of_zero_is_none(chat, settings):
    settings.DAILY_TOKEN_LIMIT = 0
    assert answer_to().content == "OK."


@pytest.mark.parametrize("reported", [0, -5, 10**30])
def test_tokens_are_estimated_when_the_service_gives_no_sensible_count(chat, clock, reported):
    chat.usage = (reported, reported)
    answer_to(said("茶" * 1000))
    assert 1000 < tokens_today(now=timezone.now()) < 1200


def test_an_answer_survives_a_file_that_cannot_be_written(chat, caplog):
    user_database().cursor().execute("PRAGMA query_only = ON")
    assert answer_to().content == "OK."
    assert "could not be booked" in caplog.text
