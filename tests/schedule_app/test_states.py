import pytest

from amaya_compat.schedule import escalation_after
from schedule_app.states import Medium, Status, Trigger, next_status

# Written out apart from the code's table, so that a change to either one is noticed.
EXPECTED = """
            DELIVER FAIL   ACKNOWLEDGE SNOOZE  SKIP    WAKE    ESCALATE  GIVE_UP MOVE    CANCEL
pending     sent    failed -           -       -       -       -         -       pending cancelled
sent        -       -      acked       snoozed ignored -       escalated ignored pending cancelled
escalated   -       -      acked       snoozed ignored -       escalated ignored pending cancelled
snoozed     -       -      -           -       -       pending -         -       pending cancelled
failed      sent    -      -           -       -       pending -         -       pending cancelled
acked       -       -      -           -       -       -       -         -       -       -
ignored     -       -      -           -       -       -       -         -       -       -
cancelled   -       -      -           -       -       -       -         -       -       -
"""
TRIGGERS, *ROWS = (line.split() for line in EXPECTED.strip().splitlines())


@pytest.mark.parametrize("status", Status)
def test_every_transition(status):
    [expected] = [dict(zip(TRIGGERS, targets, strict=True)) for name, *targets in ROWS if name == status]
    assert {trigger.name: next_status(status, trigger) or "-" for trigger in Trigger} == expected


@pytest.mark.parametrize(
    ("priority", "steps"),
    [("high", [{Medium.CHAT, Medium.EMAIL}] * 4), ("medium", [{Medium.EMAIL}]), ("low", []), ("none", [])],
)
def test_the_ladder(priority, steps):
    assert [escalation_after(priority, step) for step in range(len(steps) + 1)] == [*steps, set()]
