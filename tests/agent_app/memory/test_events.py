from tests.support.http import Reply
from tests.support.model import call, completion


def test_yesterdays_reminder_is_answered_from_the_record(phone, tool):
    tool("add_schedule_item", title="吃药 Take the pill", in_minutes=5, priority="low")
    tool("add_schedule_item", title="Water the fern", in_minutes=5, priority="low")
    phone.wait(days=1)
    for about in ("pills", "吃药"):
        [sent] = tool("query_recent_events", about=about, day="2031-03-03", action_filter="reminder_sent")["events"]
        assert (sent["at"][:16], sent["node"]) == ("2031-03-03T10:05", "scheduler")
    assert tool("query_recent_events", about="pills", day="2031-03-04")["events"] == []


def test_events_are_found_by_action_and_by_actor_in_the_users_zone(phone, model, tool):
    model.queue(call("add_schedule_item", title="Tea", at="2031-03-03T15:00"), "Set.")
    phone.say("tea at three")
    [created] = tool("query_events_by_action", action="reminder", node_filter="bot")["events"]
    assert created["details"]["due"] == "2031-03-03T15:00:00+08:00"
    assert tool("query_events_by_node", node_id="bot", action_filter="reminder")["events"] == [created]
    assert created in tool("query_events_by_node", node="bot")["events"]
    assert "reminder_created" in tool("query_events_by_action", action="alarm")["known_actions"]


def test_the_reasoning_behind_a_task_can_be_looked_up(phone, model, tool):
    made = {"id": "c1", "type": "function", "function": {"name": "create_task", "arguments": '{"title": "Visa"}'}}
    thought = {"role": "assistant", "content": None, "reasoning_content": "It expires soon.", "tool_calls": [made]}
    model.queue(Reply(200, completion(thought)), "Added.", call("list_tasks"), "Here.")
    phone.say("my visa is running out")
    phone.say("show my tasks")
    [found] = tool("query_thinking_process", task_id=tool("list_tasks")["tasks"][0]["task_id"])["thoughts"]
    assert (found["reasoning"], found["steps"]) == ("It expires soon.", ['create_task({"title": "Visa"})'])
