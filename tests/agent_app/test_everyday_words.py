"""With no model. The clock starts on Monday 2031-03-03 at 10:00."""

from datetime import date

import pytest
from django.utils import translation

from amaya_site.text import when_text, with_near_days
from tasks_app.models import Task, TaskKind


@pytest.mark.parametrize(
    ("language", "sentence", "day", "shown"),
    [
        ("en", "the one at {} 20:00", 4, "the one tomorrow 20:00"),
        ("en", "the one at {} 20:00", 6, "the one on Thursday 20:00"),
        ("en", "missed on {}", 2, "missed yesterday"),
        ("en", "Feed the cat {}", 3, "Feed the cat today"),
        ("en", "{} 15:00", 4, "Tomorrow 15:00"),
        ("en", "Pills\n2. <i>🔔 {}</i>", 3, "Pills\n2. <i>🔔 Today</i>"),
        ("en", "<b>{}</b>", 4, "<b>Tomorrow, Tue 2031-03-04</b>"),
        ("en", "<b>A plan for {}</b>", 6, "<b>A plan for Thursday 2031-03-06</b>"),
        ("en", "<b>Today, {}</b>", 3, "<b>Today, Mon 2031-03-03</b>"),
        ("zh-hans", "<b>明天 {}</b>", 4, "<b>明天 2031-03-04（周二）</b>"),
        ("zh-hans", "够用到 {} 为止", 6, "够用到周四为止"),
        ("zh-hans", "{} 交报告", 4, "明天 交报告"),
    ],
)
def test_a_near_day_fits_its_sentence(phone, language, sentence, day, shown):
    with translation.override(language):
        assert with_near_days(sentence.format(when_text(date(2031, 3, day)))) == shown
        assert with_near_days(shown) == shown


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("/plan", "🗓 A plan for today, Mon 2031-03-03"),
        ("/plan week", "Tomorrow, Tue 2031-03-04"),
        ("/routines", "Routines, today, Mon 2031-03-03"),
        ("/week", "Today, Mon 2031-03-03 – Sunday 2031-03-09"),
        ("/today Thursday", "Thursday 2031-03-06"),
        ("remind me every day at 9pm until March 5 to lock up", "🔁 every day, until Wednesday"),
        ("每天晚上九点提醒我锁门，到3月5日为止", "🔁 每天，到周三为止"),
        ("the report is due tomorrow", "You already have “Report”. Make it due tomorrow?"),
        ("warfarin: 2 left >> how many warfarin left?", "Warfarin · 📦 2 left, enough until tomorrow"),
        ("took warfarin", "I changed nothing: the next dose of “Warfarin” is today 20:00."),
    ],
)
def test_no_near_day_is_a_bare_date(phone, tool, text, line):
    tool("create_task", title="Warfarin", remind_at=["2031-03-03T20:00"], recurrence_rule="FREQ=DAILY", medicine=True)
    tool("create_task", title="Report", estimated_minutes=600)
    for words in text.split(" >> "):
        shown = phone.say(words)[0].text
    assert any(one.startswith(line) for one in shown.splitlines()), shown


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("what did I miss?", "⚠️ Yesterday 11:00 Pills · Missed"),
        ("did I miss anything today?", "Nothing is recorded as missed for today."),
        ("我错过了什么", "⚠️ 昨天11:00 Pills · 已错过"),
    ],
)
def test_asking_what_was_missed(phone, tool, question, line):
    tool("create_task", title="Pills", remind_at=["2031-03-03T11:00"], recurrence_rule="FREQ=DAILY")
    phone.wait(hours=24)
    assert phone.say(question)[-1].text.splitlines()[-1] == line


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("remind me to change the filter every 3 days after I do it", "change the filter"),
        ("提醒我换滤芯，做完后每3天一次", "换滤芯"),
    ],
)
def test_a_repeat_after_doing_it(phone, text, title):
    phone.say(text)
    task = Task.objects.get()
    assert (task.title, task.repeats_after_completion) == (title, True)
    assert "INTERVAL=3" in task.recurrence_rule


def test_a_length_beside_a_deadline_makes_no_event(phone):
    (receipt,) = phone.say("report due tomorrow 5pm 2h")
    assert Task.objects.get().kind == TaskKind.DUE
    assert "Due tomorrow 17:00" in receipt.text
    assert "120 min" in receipt.text


def test_a_medicine_taken_as_needed_is_not_listed_as_due(phone):
    phone.say("ibuprofen as needed, at most every 6 hours")
    assert phone.say("/tasks")[-1].text.splitlines()[-1].strip() == "as needed"


def test_a_day_s_heading_says_that_it_is_tomorrow(phone):
    assert phone.say("/today tomorrow")[-1].text.startswith("Tomorrow, Tue 2031-03-04")


@pytest.mark.parametrize(
    ("texts", "title", "is_medicine"),
    [
        ("warfarin every day at 8pm, it's a medicine", "warfarin", True),
        ("remind me every day at 8 to take warfarin, it's a medicine", "take warfarin", True),
        ("remind me at 5pm to take Zyrtec. It is a medicine.", "take Zyrtec", True),
        ("Zyrtec twice a day for 2 days, it's a medicine", "Zyrtec", True),
        ("take warfarin, it's a medicine >> every day at 8pm", "take warfarin", True),
        ("add warfarin, it's a medicine", "warfarin", True),
        ("每天晚上8点华法林，这是药", "华法林", True),
        ("remind me every day at 8 to take warfarin >> it's a medicine", "take warfarin", True),
        ("remind me every day at 8 to take warfarin >> warfarin is a medicine", "take warfarin", True),
        ("remind me at 5pm to take Zyrtec >> It's a medicine", "take Zyrtec", True),
        ("下午五点提醒我开瑞坦 >> 这是药", "开瑞坦", True),
        ("每天8点提醒我华法林 >> 这是药", "华法林", True),
        ("每天8点提醒我吃药膳 >> 这不是药", "吃药膳", False),
        ("remind me every day at 8 to take my tablet, it's not a medicine", "take my tablet", False),
        ("remind me every day at 8 to ask if it's a medicine", "ask if it's a medicine", False),
        ("Amoxicillin twice a day for 2 days", "Amoxicillin", True),
        ("Amoxicillin twice a day", "Amoxicillin", True),
        ("remind me every day at 9pm to take my medication", "take my medication", True),
        ("阿莫西林每天两次，连续2天", "阿莫西林", True),
        ("remind me every day at 9pm to take atorvastatin", "take atorvastatin", True),
        ("remind me every Monday at 9 to buy amoxicillin", "buy amoxicillin", False),
        ("每天晚上9点提醒我阿托伐他汀", "阿托伐他汀", True),
        ("每周一9点提醒我去买阿莫西林", "去买阿莫西林", False),
        ("Stretch twice a day for 2 days", "Stretch", False),
    ],
)
def test_what_is_marked_as_a_medicine(phone, texts, title, is_medicine):
    for text in texts.split(" >> "):
        shown = phone.say(text)[-1].text
    assert list(Task.objects.values_list("title", "is_medicine")) == [(title, is_medicine)], shown


@pytest.mark.parametrize("is_undone", [False, True])
def test_a_single_reminder_marked_as_a_medicine_rings_once(phone, is_undone):
    phone.say("remind me in 20 minutes to take Zyrtec")
    phone.say("it's a medicine")
    if is_undone:
        phone.say("undo")
    phone.wait(minutes=20)
    [ring] = phone.reminders("Zyrtec")
    assert any("Taken" in label for label in ring.buttons) != is_undone


def test_a_reminder_that_has_rung_says_how_to_get_the_mark(phone):
    phone.say("remind me in 20 minutes to take Zyrtec")
    phone.wait(minutes=20)
    assert "to take Zyrtec, it's a medicine”" in phone.say("it's a medicine")[-1].text
