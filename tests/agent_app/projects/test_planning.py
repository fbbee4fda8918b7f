from collections import Counter
from datetime import date

import pytest
from pydantic import ValidationError

from agent_app.projects.schemas import Subtasks
from tasks_app.models import Task
from tests.support.model import call


def subtask(title, minutes=60, **more):
    return {"title": title, "minutes": minutes, **more}


@pytest.fixture
def move(desk, author):
    """The plan on offer. Today is Monday 3 March."""
    top = [
        subtask("Find a flat", split=True),
        subtask("Book the movers", 30),
        subtask("Move", 480, after=[1, 2], not_before="2031-03-28", due="2031-03-28"),
    ]
    flat = [subtask("View flats", 240, notes="Near line 2"), subtask("Sign the lease", after=[1])]
    author.answers["break_down"] = lambda asked: {"tasks": flat if asked.title else top}
    return desk.start("I'm moving to Chengdu in March", kind="plan", deadline="2031-03-31")


def test_a_goal_becomes_a_tree_with_durations_and_dependencies(move):
    assert "Settled in Chengdu.\n13.5 h of work · by Mon 2031-03-31" in move.text
    assert "\n    1.2 Sign the lease · 1 h of work · by Thu 2031-03-06 · after 1.1\n" in move.text
    assert "3 Move · 8 h of work · Fri 2031-03-28 · after 1, 2" in move.text
    assert not Task.objects.exists()


def test_accepting_makes_real_tasks_before_the_deadline_and_only_once(desk, phone, move):
    button = move.buttons["✅ Add these tasks"]
    [receipt] = phone.press(move, data=button)
    phone.press(move, data=button)

    assert Task.objects.count() == 6
    tasks = {task.title: task for task in Task.objects.all()}
    lease, day = tasks["Sign the lease"], tasks["Move"]
    assert (lease.parent_task.parent_task.title, lease.blocked_by_task.title) == ("Move to Chengdu", "View flats")
    assert (lease.estimated_duration_minutes, lease.due) == (60, date(2031, 3, 6))
    assert (day.start, day.due, day.is_fixed_time_event) == (date(2031, 3, 28), date(2031, 3, 28), False)
    assert {*day.content.removeprefix("After: ").split(" · ")} == {"Find a flat", "Book the movers"}
    assert max(task.due for task in tasks.values()) == date(2031, 3, 31)
    assert ("Subtasks: 5" in receipt.text, desk.status) == (True, "done")


def test_one_undo_takes_every_task_back_and_offers_the_plan_again(desk, phone, move):
    [receipt] = phone.press(move, "✅ Add these tasks")

    [offer] = phone.press(receipt, "↩️ Undo")

    assert (Task.objects.count(), desk.status) == (0, "waiting")
    phone.press(offer, "✅ Add these tasks")
    assert Task.objects.count() == 6


def test_the_plan_is_accepted_in_words(desk, phone, model, move):
    model.queue(call("approve_project", project_id=desk.id), "It is in your tasks.")

    news = phone.say("looks good")

    assert f"project_id={desk.id}" in str(model.requests[-2]["messages"])
    assert any("Plan added to your tasks" in message.text for message in news)
    assert Task.objects.count() == 6


def test_no_deadline_falls_in_a_holiday(desk, author, tool):
    tool("create_task", title="Holiday", start_at="2031-03-05", end_at="2031-03-18", busy=True)
    author.answers["break_down"] = {"tasks": [subtask(f"Box {n}", 90) for n in range(7)]}
    desk.start(kind="plan", deadline="2031-03-31")

    desk.do("approve_project")

    days = [task.due for task in Task.objects.filter(title__startswith="Box")]
    assert len(set(days)) == 7
    assert not [day for day in days if date(2031, 3, 5) <= day <= date(2031, 3, 18)]


def test_a_change_can_move_the_deadline(desk, author):
    desk.begin(kind="plan", deadline="2031-03-31")
    author.answers["plan_brief"] |= {"deadline": "2031-04-15"}

    desk.do("revise_project", change="I have until 15 April")

    assert "by Tue 2031-04-15" in desk.work().text


@pytest.mark.parametrize(("deadline", "most_a_day"), [("2031-05-01", 1), ("2031-03-05", 4)])
def test_the_pace_is_as_gentle_as_the_deadline_allows(desk, author, deadline, most_a_day):
    author.answers["break_down"] = {"tasks": [subtask(f"Box {n}", 90) for n in range(8)]}
    desk.start(kind="plan", deadline=deadline)

    desk.do("approve_project")

    days = Counter(task.due for task in Task.objects.exclude(parent_task=None))
    assert max(days) <= date.fromisoformat(deadline)
    assert most_a_day - 1 <= max(days.values()) <= most_a_day


def test_events_and_other_work_keep_their_time(desk, tool):
    tool("create_task", title="Conference", start_at="2031-03-03T10:00", end_at="2031-03-04T18:00")
    tool("create_task", title="Tax return", due_at="2031-03-06", estimated_minutes=8 * 60)

    assert "1 Pack · 1 h of work · by Thu 2031-03-06" in desk.start(kind="plan").text


def test_a_plan_that_cannot_fit_says_so_before_and_after_it_is_accepted(desk, author, phone):
    author.answers["break_down"] = {"tasks": [subtask("Pack", 40 * 60)]}

    offer = desk.start(kind="plan", deadline="2031-03-04")
    [receipt] = phone.press(offer, "✅ Add these tasks")

    warning = "“Move to Chengdu” does not fit into your free time by Tue 2031-03-04."
    assert warning in offer.text
    assert warning.replace("Tue 2031-03-04", "tomorrow") in receipt.text


def test_a_plan_accepted_after_its_dates_is_fitted_from_today(desk, clock, move):
    clock.shift(40 * 24 * 3600)

    desk.do("approve_project")

    assert min(task.due for task in Task.objects.all()) >= date(2031, 4, 12)


def test_a_breakdown_with_a_cycle_is_sent_back_with_the_reason(desk, author):
    author.once("break_down", {"tasks": [subtask("A", after=[2]), subtask("B", after=[1])]})

    assert "1 Pack" in desk.start(kind="plan").text
    assert "task 1 can only come after tasks listed before it" in author.at("break_down")[1].last


@pytest.mark.parametrize(
    ("tasks", "complaint"),
    [
        ([subtask("A", due="2030-01-01")], "must be null, or from today"),
        ([subtask("A", -5)], "greater than or equal to 1"),
        ([subtask(" ")], "must not be empty"),
        ([subtask("A")] * 13, "at most 12 items"),
    ],
)
def test_an_unsound_breakdown_is_refused(clock, tasks, complaint):
    with pytest.raises(ValidationError, match=complaint):
        Subtasks(tasks=tasks)


@pytest.mark.parametrize(("breadth", "tasks"), [(1, 3), (12, 72)])
def test_a_model_that_always_splits_is_stopped_by_depth_and_size(desk, author, breadth, tasks):
    author.answers["break_down"] = {"tasks": [subtask("More", split=True)] * breadth}

    desk.start(kind="plan")

    assert (desk.project.hold, desk.project.nodes.count()) == ("approval", tasks + 1)
