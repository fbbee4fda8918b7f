"""Whatever is asked, in whatever order, is refused with a reason or leaves the schedule true to the task."""

import random

import pytest
from django.utils import timezone

from agent_app.toolkit.action import Action
from agent_app.toolkit.runner import run_tool
from schedule_app.models import ScheduleItem
from tests.tasks_app.helpers import reminders, text

TIMES = ["2031-03-03T15:00", "2031-03-03T21:30", "2031-03-04T08:00", "2031-03-03", "2031-03-05", "2029-01-31T09:00"]
RULES = ["FREQ=DAILY", "FREQ=DAILY;COUNT=2", "FREQ=HOURLY;INTERVAL=5", "FREQ=WEEKLY;BYHOUR=9,18", "FREQ=MONTHLY", None]
CHOICES = {
    "start_at": [*TIMES, None],
    "end_at": [*TIMES, None],
    "due_at": [*TIMES, None],
    "remind_at": [[], TIMES[:1], TIMES[1:3], TIMES[4:5]],
    "remind_minutes_before": [[0], [30, 1440]],
    "recurrence_rule": RULES,
    "recurrence_end_at": [*TIMES, None],
}


def random_call(chance, task_id):
    times = {name: chance.choice(CHOICES[name]) for name in chance.sample(sorted(CHOICES), chance.randint(1, 3))}
    if not task_id:
        return "create_task", {"title": "Task", **times}
    name, arguments = chance.choice(
        [
            *[("update_task", times)] * 5,
            ("update_task", {"status": "todo"}),
            ("mark_task_done", {}),
            ("skip_occurrence", {"occurrence": chance.choice(TIMES)}),
            ("move_occurrence", {"occurrence": chance.choice(TIMES), "to": chance.choice(TIMES)}),
        ]
    )
    return ("undo", {}) if chance.random() < 0.2 else (name, {"task_id": task_id, **arguments})


@pytest.mark.parametrize("seed", range(3))
def test_todays_items_always_match_the_task(clock, user, seed):
    chance, task_id = random.Random(seed), None
    for _ in range(25):
        name, arguments = random_call(chance, task_id)
        outcome = run_tool(name, arguments, Action(timezone.now()))
        assert "inside Amaya" not in outcome.error, (name, arguments)
        if name == "create_task" and outcome.ok:
            task_id = outcome.result["task_id"]
        elif "no task" in outcome.error:
            task_id = None
        pending = ScheduleItem.objects.filter(acknowledgment_status="pending").order_by("reminder_time_utc")
        today = [text(item.due_at) for item in pending if text(item.due_at) < "03-04"]
        assert today == reminders(days=1), (name, arguments)
