import pytest


@pytest.mark.parametrize("words", ["Plan my week", "plan tomorrow", "帮我规划一下这周", "安排一下今天的工作"])
def test_a_plan_is_proposed_with_no_model(phone, tool, words):
    tool("create_task", title="Essay", estimated_minutes=60)
    card = phone.say(words)[-1]
    assert "Essay" in card.text
    assert any(data.startswith("accept") for data in card.buttons.values())


def test_planning_something_else_is_a_task(phone, tool):
    phone.say("add plan the party tomorrow")
    assert not any(data.startswith("accept") for data in phone.say("plan the trip")[-1].buttons.values())


def test_a_course_shows_each_of_its_hours(phone):
    assert "every day · 08:00 / 20:00 · until" in phone.say("Take amoxicillin twice a day for 10 days")[0].text
