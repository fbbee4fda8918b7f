import pytest

from schedule_app.channels import pacing


@pytest.fixture
def sleeps(data_dir, clock, monkeypatch):
    """Sleeping moves the clock."""
    slept = []
    monkeypatch.setattr(pacing.time, "sleep", lambda seconds: (slept.append(seconds), clock.shift(seconds)))
    return slept


def test_all_chats_together_stay_under_thirty_a_second(sleeps):
    for _ in range(31):
        pacing.wait_for_global_turn()
    assert sum(sleeps) == pytest.approx(30 / 28, abs=0.01)


def test_replies_slow_to_one_a_second_after_a_burst_and_delay_no_reminder(sleeps):
    for _ in range(pacing.REPLY_BURST + 3):
        pacing.wait_for_reply_turn(1)
    assert sum(sleeps) == pytest.approx(3)
    assert pacing.take_chat_turn(1) == 0
