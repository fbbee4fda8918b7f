from pathlib import Path

from django.utils import timezone

from agent_app.conversation.guards.claim_check import makes_false_claim

LINES = Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" | ") for line in LINES if not line.startswith("#")]


def test_every_labelled_reply_gets_its_verdict(clock, tool):
    for title in ("吃药", "take the pills"):
        tool("add_schedule_item", title=title, at="2031-03-03T20:00")
    tool("create_task", title="Dentist", start_at="2031-03-04T15:00")
    tool("create_task", title="浇花", remind_at=["2031-03-04T07:30"], recurrence_rule="FREQ=DAILY")
    misjudged = [
        f"{verdict} | {said} | {reply}"
        for verdict, said, reply in CASES
        if makes_false_claim(reply, said=said, was_asked=False, now=timezone.now()) != (verdict != "true")
    ]
    assert not misjudged, "\n".join(misjudged)


def test_done_in_answer_to_a_yes_is_a_claim(clock, user):
    assert makes_false_claim("Done!", said="Yes", was_asked=True, now=timezone.now())


def test_doubted_true_answer_is_still_shown(phone, model):
    model.default = "Added together, they make 42."
    assert phone.say("add up 12 and 30")[-1].text.endswith("they make 42.")
