import pytest

from schedule_app.channels import pacing


@pytest.fixture
def sleeps(data_dir, clock, monkeypatch):
    """Sleeping moves the clock."""
    slept = []
    monkeypatch.setattr(pacing.time, "sleep", lambda seconds: (slept.append(seconds), clock.shift(seconds)))
    return slept


def test_thirty_messages_go_at_once_and_the_next_waits_out_the_second(sleeps):
    for _ in range(61):
        pacing.wait_for_global_turn()
    assert [(position, round(seconds, 2)) for position, seconds in enumerate(sleeps) if seconds > 0.001] == [
        (30, 1.07),
        (60, 1.07),
    ]


def test_replies_slow_to_one_a_second_after_a_burst_and_delay_no_reminder(sleeps):
    for _ in range(pacing.REPLY_BURST + 3):
        pacing.wait_for_reply_turn(1)
    assert sum(sleeps) == pytest.approx(3)
    assert pacing.take_chat_turn(1) == 0
