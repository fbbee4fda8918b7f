from datetime import date

from django.utils import timezone

from amaya_site.times import instant, last_instant
from tasks_app.services import editing, task_create


def test_dense_series_are_capped_and_never_stop_other_reminders(tool, clock, monkeypatch):
    monkeypatch.setattr(editing, "MAX_DENSE_SERIES", 2)
    dense = [tool("create_task", title=title, recurrence_rule="freq=minutely") for title in "AB"]
    assert "At most 2 tasks" in tool.error("create_task", title="C", recurrence_rule="FREQ=MINUTELY")
    hourly = tool("create_task", title="D", recurrence_rule="FREQ=HOURLY")
    assert "At most 2 tasks" in tool.error("update_task", task_id=hourly["task_id"], recurrence_rule="FREQ=MINUTELY")
    tool("add_schedule_item", title="Tea", in_minutes=5)
    tool("update_task", task_id=dense[0]["task_id"], recurrence_rule="FREQ=MINUTELY;INTERVAL=5")
    tool("update_task", task_id=dense[0]["task_id"], status="cancelled")
    tool("create_task", title="C", recurrence_rule="FREQ=MINUTELY")


def test_tasks_with_only_dates_keep_their_days_in_a_new_zone(tool, clock):
    first, last = date(2031, 3, 8), date(2031, 3, 10)
    task = task_create(title="Trip", start=first, end=last, due=last, now=timezone.now())
    tool("update_settings", timezone="America/New_York")
    task.refresh_from_db()
    assert (task.timezone, task.start_at_utc) == ("America/New_York", instant(first, task.zone))
    assert task.end_at_utc == task.due_at_utc == last_instant(last, task.zone)
