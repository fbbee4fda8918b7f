import pytest

from agent_app.actions.receipts import receipt_undo, receipts_undoable
from agent_app.transfer.exporting import export
from tests.schedule_app.living import until
from tests.tasks_app.helpers import local


@pytest.fixture
def warfarin(phone, tool):
    return tool("create_task", title="Warfarin", remind_at=["2031-03-03T20:00"], recurrence_rule="FREQ=DAILY")[
        "task_id"
    ]


def left(tool, task_id):
    stock = tool("get_task_detail", task_id=task_id)["stock"]
    return stock and (stock["count"], stock["lasts_until"])


def test_it_follows_doses_corrections_and_undo(phone, tool, warfarin):
    [counted] = phone.say("warfarin: 10 left, 1.5 each time")
    assert "10 left, enough until Saturday\n" in counted.text
    until(phone, "2031-03-03 20:01")
    taken = phone.say("done")[-1]
    assert "8.5 left" in taken.text
    phone.press(taken, "Undo")
    assert left(tool, warfarin) == (10, "2031-03-08")
    tool("set_outcome", task_id=warfarin, occurrence="2031-03-03", outcome="done")
    [bought] = phone.say("Bought 30 more")
    assert left(tool, warfarin)[0] == 38.5
    tool("set_outcome", task_id=warfarin, occurrence="2031-03-03", outcome="skipped")
    assert left(tool, warfarin)[0] == 40
    phone.press(bought, "Undo")
    assert left(tool, warfarin) == (10, "2031-03-09")
    phone.press(counted, "Undo")
    assert left(tool, warfarin) is None


def test_a_new_amount_or_a_mended_record_does_not_rewrite_the_past(clock, tool, warfarin):
    clock.move_to(local("2031-03-05 21:00"))
    tool("set_stock", task_id=warfarin, count=10)
    tool("mark_task_done", task_id=warfarin, occurrence="2031-03-03")
    tool("mark_task_done", task_id=warfarin, occurrence="2031-03-05")
    clock.shift(60)
    assert tool("set_stock", task_id=warfarin, per_occurrence=3)["stock"]["count"] == 9


def test_the_refill_reminder_moves_with_a_miss_and_comes_once(phone, tool, warfarin):
    stock = tool("set_stock", task_id=warfarin, count=5, refill_days=2)["stock"]
    assert stock["refill_at"] == "2031-03-05T09:00:00+08:00"
    until(phone, "2031-03-04 20:01")
    phone.say("done")
    until(phone, "2031-03-05 20:01")
    phone.say("done")
    until(phone, "2031-03-06 08:59")
    assert not phone.reminders("Refill")
    until(phone, "2031-03-06 09:00:30")
    [refill] = phone.reminders("Refill")
    assert ": 3 left\nToday 09:00\nEnough until Saturday" in refill.text
    phone.say("done")
    until(phone, "2031-03-08 10:00")
    assert len(phone.reminders("Refill")) == 1


@pytest.mark.parametrize(
    "bad", [{"count": -1}, {"count": 1e30}, {"count": 1, "per_occurrence": 0}, {"bought": -3}, {"refill_days": -1}]
)
def test_bad_amounts_change_nothing(tool, warfarin, bad):
    tool("set_stock", task_id=warfarin, count=4)
    assert "from 0" in tool.error("set_stock", task_id=warfarin, **bad)
    assert left(tool, warfarin) == (4, "2031-03-06")


def test_the_words(phone, tool, warfarin):
    chinese = tool("create_task", title="吃华法林", remind_at=["2031-03-03T20:00"], recurrence_rule="FREQ=DAILY")[
        "task_id"
    ]
    for words, task_id, count in [
        ("I have 12 warfarin tablets left", warfarin, 12),
        ("only seven tablets of Warfarin left.", warfarin, 7),
        ("bought 1,000 more warfarin", warfarin, 1007),
        ("warfarin: -3 left", warfarin, 1007),
        ("20 minutes left", warfarin, 1007),
        ("bought 2 apples", warfarin, 1007),
        ("华法林还剩7片", chinese, 7),
        ("又买了三十片华法林", chinese, 37),
        ("华法林只剩5片了，每次半片", chinese, 5),
        ("还剩9片华法林", chinese, 9),
        ("买了30片", chinese, 9),
        ("华法林吃完前3天提醒我", chinese, 9),
    ]:
        phone.say(words)
        assert left(tool, task_id)[0] == count, words
    assert tool("get_task_detail", task_id=chinese)["stock"]["refill_at"].startswith("2031-03-17")
    assert "还剩 9，够用到 2031-03-20" in phone.say("华法林还剩几片？")[0].text


def test_it_comes_back_with_its_task_and_is_exported(phone, tool, warfarin):
    tool("set_stock", task_id=warfarin, count=4)
    tool("delete_task", task_id=warfarin)
    receipt_undo(receipt=receipts_undoable().order_by("pk").last(), now=local("2031-03-03 10:01"))
    assert left(tool, warfarin) == (4, "2031-03-06")
    assert b'"per_occurrence"' in export("json", now=local("2031-03-03 11:00")).content
