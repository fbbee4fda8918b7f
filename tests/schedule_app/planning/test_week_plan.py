"""The clock starts on Monday 2031-03-03 at 10:00."""

import random
from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from agent_app.context.schedule import today
from agent_app.proactive.briefings import brief_for
from agent_app.proactive.kinds import Kind
from agent_app.toolkit.action import Action
from agent_app.toolkit.runner import run_tool
from agent_app.transfer.subscriptions import subscription_add
from schedule_app.models import Origin, ScheduleItem
from schedule_app.planning import free_time
from schedule_app.planning.selectors import blocks_of, plan_items
from schedule_app.planning.spans import without
from schedule_app.states import OPEN
from tasks_app.models import Task, TaskList
from tests.agent_app.transfer.helpers import CalendarHost, event
from tests.schedule_app.living import until
from tests.schedule_app.planning.test_day_plan import holding
from tests.tasks_app.helpers import text

pytestmark = pytest.mark.usefixtures("clock")

HOURS = {day: ["09:00-12:00", "13:00-17:00"] for day in ("mon", "tue", "wed", "thu", "fri")}


@pytest.fixture
def add(tool, user):
    user.work_hours = HOURS
    user.save()

    def add(title, minutes=None, **fields):
        return tool("create_task", title=title, estimated_minutes=minutes, default_reminder=False, **fields)["task_id"]

    return add


@pytest.fixture
def book(tool):
    return lambda start="2031-03-04", **how: tool(
        "accept_plan", plan_id=tool("plan_week", start=start, **how)["plan_id"]
    )


def items():
    return ScheduleItem.objects.filter(origin=Origin.PLAN, acknowledgment_status__in=OPEN).order_by("reminder_time_utc")


def booked():
    return [f"{text(item.due_at)}-{text(item.end_at_utc)[6:]} {item.title}" for item in items()]


def minutes_given(blocks):
    given = Counter()
    for block in blocks:
        start, end = (datetime.fromisoformat(block[name]) for name in ("start_at", "end_at"))
        given[block["title"]] += (end - start) // timedelta(minutes=1)
    return given


def test_five_day_plans_add_up_to_one_week_and_every_accept_holds(phone, tool, add):
    sizes = {f"Job {n}": 150 if n % 4 == 0 else 30 for n in range(28)}
    for title, size in sizes.items():
        add(title, size)
    add("Tax", 120, priority="high", due_at="2031-03-06")
    days = [f"2031-03-0{n}" for n in range(3, 8)]
    cards = [phone.say(f"/plan {day}")[0] for day in days]
    shown = [block for day in days for block in tool("plan_day", date=day)["blocks"]]
    assert minutes_given(shown) == sizes | {"Tax": 120}
    for card in cards:
        assert "What differs" not in holding(phone.press(card, "Accept"), "lanned: ").text
    assert [item[:11] for item in booked()] == [block["start_at"][5:16].replace("T", " ") for block in shown]


def test_plan_week_has_a_picture_and_one_accept(phone, add):
    add("Report", 400, due_at="2031-03-05")
    card = holding(phone.say("/plan week"), "A plan for")
    assert card.file
    receipt = holding(phone.press(card, "Accept"), "Planned: ")
    assert sum(block.span.minutes for block in blocks_of(items())) == 400
    phone.press(receipt, "Undo")
    assert (booked(), phone.wait(hours=3)) == ([], [])


def test_days_away_and_groceries_get_no_work_and_an_overdue_bill_does(tool, add):
    add("Out of office", start_at="2031-03-04", end_at="2031-03-05", busy=True)
    add("Report", 600)
    add("Bill", due_at="2031-03-01")
    for n in range(12):
        add(f"Grocery {n}", list="Shopping")
    blocks = tool("plan_week")["blocks"]
    assert (blocks[0]["title"], minutes_given(blocks)) == ("Bill", {"Bill": 30, "Report": 600})
    assert not {block["start_at"][:10] for block in blocks} & {"2031-03-04", "2031-03-05"}
    greeting = "\n".join(brief_for(Kind.MORNING, None, now=timezone.now()).lines)
    assert ("10:00–10:30 Bill" in greeting, "Grocery" in greeting) == (True, False)


def test_what_cannot_fit_says_by_how_much_and_what_would_help(tool, add):
    add("Thesis", 14 * 60, due_at="2031-03-04")
    [risk] = tool("plan_week")["will_miss_deadline"]
    assert risk["earliest_finish"] == tool("plan_week")["blocks"][-1]["end_at"]
    assert risk["short_minutes"] == 60
    assert "1 h short: move the deadline to Wed 2031-03-05" in risk["what_would_help"]


def test_a_later_day_is_never_given_a_task_in_time_that_is_also_called_late(tool, add):
    for n in range(30):
        add(f"Job {n}", 150, due_at=f"2031-03-0{4 + n % 4}")
    plan = tool("plan_week", start="2031-03-04", days=14)
    ends = {block["task_id"]: block["end_at"] for block in plan["blocks"]}
    assert plan["will_miss_deadline"]
    assert all(ends[one["task_id"]][:10] > one["due_at"] for one in plan["will_miss_deadline"])


def test_a_stale_proposal_is_mended_and_says_what_differs(tool, add):
    add("Report", 60)
    add("Slides", 60)
    plan = tool("plan_week", start="2031-03-04")
    add("Dentist", start_at="2031-03-04T09:00")
    [difference] = tool("accept_plan", plan_id=plan["plan_id"])["differences"]
    assert ("Report" in difference, booked()) == (True, ["03-04 10:00-11:00 Slides", "03-04 11:00-12:00 Report"])
    assert "no plan with that id" in tool.error("accept_plan", plan_id="nonsense")


def test_many_changes_make_one_quiet_message_and_undo_holds(phone, add, book):
    for title in "ABC":
        add(title, 60)
    book()
    before = booked()
    add("Dentist", start_at="2031-03-04T09:00")
    add("Bank", start_at="2031-03-04T11:00")
    [message] = phone.wait(seconds=10)
    assert booked() == ["03-04 10:00-11:00 B", "03-04 13:00-14:00 A", "03-04 14:00-15:00 C"]
    assert (message.text.count("→"), bool(message.params["disable_notification"])) == (2, True)
    phone.press(message, "Undo")
    add("Lunch", start_at="2031-03-07T12:00")
    assert (phone.wait(minutes=5), booked()) == ([], before)


def test_a_changed_estimate_is_followed(phone, tool, add, book):
    report = add("Report", 60)
    book()
    for minutes, end in [(100, "10:40"), (45, "09:45")]:
        tool("update_task", task_id=report, estimated_minutes=minutes)
        phone.wait(seconds=10)
        assert booked() == [f"03-04 09:00-{end} Report"]


def test_a_repair_books_nothing_that_was_left_for_a_later_plan(phone, add, book):
    add("Thesis", 2000)
    book(days=1)
    before = booked()
    add("Dentist", start_at="2031-03-12T09:00")
    assert (phone.wait(seconds=10), booked()) == ([], before)


def test_a_block_moved_onto_an_event_says_so_and_stays(phone, tool, add, book):
    add("Report", 60)
    add("Workshop", start_at="2031-03-05T09:00", end_at="2031-03-05T12:00")
    book()
    [warning] = tool("update_schedule_item", schedule_item_id=items().get().pk, at="2031-03-05T10:00")["warnings"]
    phone.wait(seconds=10)
    assert ("Workshop" in warning, booked()) == (True, ["03-05 10:00-11:00 Report"])


def test_a_block_reaches_the_model_as_a_block(tool, add, book):
    add("Report", 60)
    book("2031-03-03")
    assert [item["kind"] for item in tool("get_upcoming_schedule")["items"]] == ["block"]
    assert "10:00–11:00 Report (block" in today(timezone.now())[0]


def test_a_block_that_passes_undone_gets_new_time(phone, add, book):
    add("Report", 60)
    book()
    until(phone, "2031-03-04T10:04")
    assert "09:00–10:00 → " in holding(phone.wait(minutes=1), "found new time").text
    assert booked() == ["03-05 09:00-10:00 Report"]


@pytest.mark.parametrize("typed", [False, True])
def test_done_on_a_part_leaves_the_task_open_and_on_the_last_finishes_it(phone, add, book, typed):
    add("Report", 240)
    book()
    for when, is_open in [("2031-03-04T10:55", True), ("2031-03-04T14:55", False)]:
        until(phone, when)
        phone.say("done") if typed else phone.press(phone.reminders("Report")[-1], "Done")
        assert Task.objects.get().is_open == is_open


def test_more_time_pushes_the_next_block_and_undo_restores_both(phone, add, book):
    report = add("Report", 60)
    add("Slides", 60)
    book()
    until(phone, "2031-03-04T09:50")
    receipt = holding(phone.press(phone.reminders("Report")[0], "More time"), "Half an hour")
    assert (booked(), "until 10:30" in receipt.text) == (["03-04 10:30-11:30 Slides"], True)
    phone.press(receipt, "Undo")
    assert (phone.wait(seconds=10), booked()) == ([], ["03-04 10:00-11:00 Slides"])
    assert Task.objects.get(pk=report).estimated_duration_minutes == 60


def test_later_finds_the_next_free_time_in_chinese_too(phone, tool, add, book):
    tool("update_settings", language="zh-hans")
    add("写报告", 60)
    add("做幻灯片", 60)
    book()
    until(phone, "2031-03-04T09:01")
    receipt = holding(phone.press(phone.reminders("写报告")[0], "稍后"), "改到稍后")
    assert booked() == ["03-04 10:00-11:00 做幻灯片", "03-04 11:00-12:00 写报告"]
    phone.press(receipt, "撤销")
    assert booked() == ["03-04 09:00-10:00 写报告", "03-04 10:00-11:00 做幻灯片"]


def test_the_plan_stays_sensible_through_two_weeks_of_disruptions(phone, tool, add, book):
    dice = random.Random(1)
    for n in range(20):
        add(f"Job {n}", dice.choice([45, 90, 150, 240]), due_at=f"2031-03-{dice.randint(10, 14)}")
    book("2031-03-03", days=14)
    while block := items().filter(reminder_time_utc__gte=timezone.now()).first():
        phone.wait(seconds=(block.due_at - timezone.now()).total_seconds() + 60)
        answer = dice.choice(["done"] * 8 + ["more_time", "later", None])
        if answer:
            tool("answer_block", schedule_item_id=block.pk, answer=answer)
        if answer == "more_time":
            tool("answer_block", schedule_item_id=block.pk, answer="done")
        if ahead := list(items().filter(reminder_time_utc__gt=timezone.now() + timedelta(minutes=5))):
            hit = dice.choice(ahead)
            match dice.randrange(10):
                case 0 | 1 | 2:
                    add("Meeting", start_at=hit.due_at.isoformat())
                case 3:
                    tool("update_task", task_id=hit.task_id, estimated_minutes=hit.task.estimated_duration_minutes + 30)
                case 4:
                    tool("mark_task_done", task_id=hit.task_id)
        assert len([one for one in phone.wait(seconds=10) if "adjusted" in one.text]) <= 1
        assert_sensible(timezone.now())
        if answer is None and not items().filter(reminder_time_utc__gte=timezone.now()):
            phone.wait(hours=3)
    assert not Task.objects.filter(title__startswith="Job", status="todo")
    assert "03-10" < text(timezone.now()) < "03-15"


def assert_sensible(now):
    counted = blocks_of(one for one in plan_items() if one.answer or one.end_at_utc > now - timedelta(minutes=5))
    ahead = sorted(block.span for block in counted if block.span.end > now)
    assert all(one.end <= following.start for one, following in pairwise(ahead))
    assert not without(
        [span for span in ahead if span.start > now + timedelta(minutes=5)], free_time(now, now + timedelta(days=30))
    )
    for task in Task.objects.filter(title__startswith="Job", status="todo"):
        given = sum(block.span.minutes for block in counted if block.task == task)
        assert 0 <= given - task.estimated_duration_minutes <= 10, task.title


def test_the_cap_counts_pinned_blocks_and_the_buffer_is_kept(phone, tool, add, book):
    tool("update_settings", max_planned_minutes=120, event_buffer_minutes=15)
    for title in "ABCD":
        add(title, 60)
    add("Standup", start_at="2031-03-04T09:00", end_at="2031-03-04T09:30")
    book()
    assert booked()[:3] == ["03-04 09:45-10:45 A", "03-04 10:45-11:45 B", "03-05 09:00-10:00 C"]
    tool("update_schedule_item", schedule_item_id=items().last().pk, at="2031-03-04T15:00")
    phone.wait(seconds=10)
    assert Counter(one[:5] for one in booked()) == {"03-04": 2, "03-05": 2}


def test_a_list_with_its_own_hours_is_planned_in_them(phone, add, book):
    add("Report", 60)
    add("Post office", 60, list="Errands")
    book()
    errands = TaskList.objects.get(name="Errands")
    errands.hours = {"sat": ["10:00-12:00"]}
    errands.save()
    phone.wait(seconds=10)
    assert booked() == ["03-04 09:00-10:00 Report", "03-08 10:00-11:00 Post office"]


def test_a_zone_change_brings_blocks_back_into_the_hours(phone, tool, add, book):
    add("Report", 60)
    book()
    tool("update_settings", timezone="Europe/London")
    phone.wait(seconds=10)
    [block] = items()
    assert timezone.localtime(block.due_at, ZoneInfo("Europe/London")).isoformat() == "2031-03-04T09:00:00+00:00"


def test_a_snoozed_block_is_not_booked_twice(phone, tool, add, book):
    add("Report", 60)
    book()
    until(phone, "2031-03-04T09:20")
    tool("snooze_reminder", schedule_item_id=plan_items().get().pk, at="2031-03-04T14:00")
    phone.wait(hours=2)
    assert booked() == ["03-04 14:00-15:00 Report"]


def test_a_cancelled_block_is_not_put_back_in_its_place(phone, tool, add, book):
    add("Report", 240)
    book()
    tool("cancel_schedule_item", schedule_item_id=items().first().pk)
    add("Dentist", start_at="2031-03-07T09:00")
    phone.wait(seconds=10)
    assert booked()
    assert min(booked()) >= "03-04 11:00"


def test_a_task_finished_early_lets_no_other_block_move(phone, tool, add, book):
    report = add("Report", 60)
    add("Slides", 60, blocked_by_task_id=report)
    book()
    tool("mark_task_done", task_id=report)
    assert (phone.wait(seconds=10), booked()) == ([], ["03-04 10:00-11:00 Slides"])


def test_a_calendar_refresh_moves_only_the_block_that_it_hits(phone, add, book):
    add("Report", 60)
    add("Slides", 60)
    with CalendarHost() as host:
        host.publish(event("Review", "DTSTART:20310305T010000Z"))
        subscription_add(url=host.address, now=timezone.now())
        phone.wait()
        book()
        phone.wait(minutes=1)
        host.publish(event("Review", "DTSTART:20310304T010000Z"))
        [message] = phone.wait(hours=1)
    assert booked() == ["03-04 10:00-11:00 Slides", "03-04 11:00-12:00 Report"]
    assert ("Report" in message.text, "Slides" in message.text) == (True, False)


@pytest.mark.parametrize(
    ("name", "how"), [("update_schedule_item", {"at": "2031-03-05T10:00"}), ("cancel_schedule_item", {})]
)
def test_undoing_a_change_to_a_block_lets_repairs_move_it_again(phone, tool, add, book, name, how):
    add("Report", 60)
    book()
    action = Action(timezone.now(), sheet="chat")
    assert run_tool(name, {"schedule_item_id": items().get().pk, **how}, action).ok
    [receipt] = phone.wait(seconds=10)
    phone.press(receipt, "Undo")
    assert [(item.is_pinned, item.detail) for item in items()] == [(False, "Planned until 10:00")]
    add("Dentist", start_at="2031-03-04T09:00")
    phone.wait(seconds=10)
    assert booked() == ["03-04 10:00-11:00 Report"]


def test_a_reminder_or_a_task_moved_onto_an_event_says_so(tool, add):
    add("Workshop", start_at="2031-03-05T09:00", end_at="2031-03-05T12:00")
    call = tool("add_schedule_item", title="Call", at="2031-03-04T10:00")["schedule_item_id"]
    invoice = add("Invoice", due_at="2031-03-04T10:00")
    for clock, expected in [("10:00", ["It falls during “Workshop” (Wed 2031-03-05 09:00)."]), ("12:00", [])]:
        at = f"2031-03-05T{clock}"
        assert tool("update_schedule_item", schedule_item_id=call, at=at).get("warnings", []) == expected
        assert tool("update_task", task_id=invoice, due_at=at).get("warnings", []) == expected
