"""Faults that the state machine found."""


def test_a_deadline_moved_to_an_hour_before_its_series_was_made_is_overdue(clock, tool):
    task_id = tool("create_task", title="Log", due_at="2031-03-03T23:00", recurrence_rule="FREQ=DAILY")["task_id"]
    clock.shift(60)
    assert tool("update_task", task_id=task_id, due_at="2031-03-03T08:00")["is_overdue"]
    found = tool("get_history", task_id=task_id)["occurrences"]
    assert [(one["at"], one["outcome"]) for one in found] == [("2031-03-03T08:00:00+08:00", "open")]
