"""Medicines, repeats after completion, nagging, pauses and courses, lived through from Monday 3 March 2031."""

import csv
import re

import pytest

from agent_app.transfer.writers.spreadsheet import write_csv
from amaya_site.accounts.scope import user_scope
from amaya_site.accounts.services import user_create
from tasks_app.models import Task
from tests.agent_app.transfer.helpers import take, todoist
from tests.agent_app.transfer.test_csv_import import ticktick
from tests.schedule_app.living import heard, outcomes, until
from tests.tasks_app.helpers import local

AFTER_3_DAYS = "FREQ=DAILY;INTERVAL=3;X-FROM=COMPLETION"


@pytest.fixture(autouse=True)
def monday_morning(phone, clock):
    clock.move_to(local("2031-03-03 07:00"))


def make(tool, title, at, rule=None, **more):
    return tool("create_task", title=title, remind_at=at, recurrence_rule=rule, **more)["task_id"]


def ahead(tool, days=40):
    items = tool("get_upcoming_schedule", days=days)["items"]
    return [item["at"][5:16] for item in items if item["kind"] == "reminder"]


def test_a_medicine_is_high_and_its_button_reads_taken(phone, tool):
    task = make(tool, "Warfarin", "2031-03-03T08:00", "FREQ=DAILY", medicine=True)
    assert Task.objects.get(pk=task).priority == "high"
    until(phone, "2031-03-03 08:01")
    phone.press(phone.reminders()[-1], "Taken")
    assert outcomes(tool) == ["03-03 08:00 Warfarin done"]


def test_left_undone_it_rings_daily_and_counts_from_when_it_is_done(phone, tool):
    task = make(tool, "Fern", "2031-03-03T18:00", AFTER_3_DAYS)
    assert len(heard(phone, "2031-03-06 12:00")) == 3
    assert outcomes(tool, since="2031-03-01") == ["03-03 18:00 Fern open"]
    assert tool("get_task_detail", task_id=task)["is_overdue"]
    assert tool("mark_task_done", task_id=task, done_at="2031-03-05T09:00")["next_at"].startswith("2031-03-08T18:00")
    tool("undo")
    assert len(heard(phone, "2031-03-06 19:00")) == 1
    phone.press(phone.reminders()[-1], "Skip")
    assert heard(phone, "2031-03-09 17:00") == []
    assert len(heard(phone, "2031-03-09 19:00")) == 1


def test_hours_count_from_the_last_dose(phone, tool):
    task = make(tool, "Drops", "2031-03-03T08:00", "FREQ=HOURLY;INTERVAL=8;X-FROM=COMPLETION")
    until(phone, "2031-03-03 09:30")
    assert tool("mark_task_done", task_id=task)["next_at"].startswith("2031-03-03T17:30")
    assert len(heard(phone, "2031-03-04 02:00")) == 2


def test_a_nag_sleeps_at_night_keeps_one_message_and_stops_honestly(phone, tool):
    make(tool, "Form", "2031-03-03T20:30", priority="low", nag_every_minutes=30)
    assert [one[-10:-5] for one in heard(phone, "2031-03-04 08:10")] == ["20:30", "21:00", "21:30", "08:00"]
    assert len([one for one in phone.reminders() if not one.deleted]) == 1
    phone.press(phone.reminders()[-1], "Snooze 1 h")
    assert [one[-10:-5] for one in heard(phone, "2031-03-04 09:50")] == ["09:10", "09:40"]
    phone.say("stop asking")
    assert heard(phone, "2031-03-04 12:00") == []
    assert outcomes(tool, since="2031-03-01") == ["03-03 20:30 Form missed"]


def test_skip_ends_a_nag(phone, tool):
    make(tool, "Form", "2031-03-03T10:00", nag_every_minutes=15)
    until(phone, "2031-03-03 10:20")
    phone.press(phone.reminders()[-1], "Skip")
    assert heard(phone, "2031-03-03 12:00") == []
    assert outcomes(tool) == ["03-03 10:00 Form skipped"]


def test_pausing_everything_asks_first_and_is_mentioned_weekly(phone, tool):
    make(tool, "Warfarin", "2031-03-03T08:00", "FREQ=DAILY", medicine=True)
    make(tool, "Fern", "2031-03-03T18:00", AFTER_3_DAYS)
    question = phone.say("pause everything")[-1]
    assert "Warfarin" in question.text
    assert Task.objects.exclude(pauses=[]).count() == 0
    phone.press(question, "Confirm")
    assert heard(phone, "2031-03-10 12:00") == []
    assert "still paused" in phone.messages[-1].text
    assert {one.split()[-1] for one in outcomes(tool, since="2031-03-01") if "Warfarin" in one} == {"paused"}
    phone.say("resume everything")
    assert [one.split()[-1] for one in heard(phone, "2031-03-11 08:01")] == ["Fern", "Warfarin"]


@pytest.mark.parametrize("words", ["pause the pills until Friday", "暂停吃药到周五"])
def test_a_pause_says_when_it_is_over(phone, tool, words):
    make(tool, "Warfarin", "2031-03-03T20:00", "FREQ=DAILY", medicine=True)
    phone.say(words)
    assert heard(phone, "2031-03-08 12:00") == []
    assert "▶️" in phone.messages[-1].text
    assert len(heard(phone, "2031-03-08 20:01")) == 1


@pytest.mark.parametrize("words", ["take amoxicillin twice a day for 10 days", "吃阿莫西林，每天两次，连吃10天"])
def test_a_course_begun_in_the_evening_has_all_its_doses(phone, tool, words):
    until(phone, "2031-03-03 19:00")
    phone.say(words)
    doses = ahead(tool)
    assert (len(doses), doses[0], doses[-1]) == (20, "03-03T20:00", "03-13T08:00")


@pytest.mark.parametrize(
    ("words", "title", "count", "first", "last"),
    [
        ("take amoxicillin at 9am and 9pm for 10 days", "take amoxicillin", 20, "03-03T21:00", "03-13T09:00"),
        ("take Zyrtec twice a day at 9am and 5pm for 2 days", "take Zyrtec", 4, "03-03T17:00", "03-05T09:00"),
        ("take amoxicillin at 9am for 3 days", "take amoxicillin", 3, "03-04T09:00", "03-06T09:00"),
        ("早上9点和晚上9点吃阿莫西林，连吃10天", "吃阿莫西林", 20, "03-03T21:00", "03-13T09:00"),
    ],
)
def test_a_course_keeps_to_the_hours_that_are_named(phone, tool, words, title, count, first, last):
    until(phone, "2031-03-03 12:00")
    phone.say(words)
    assert list(Task.objects.values_list("title", "is_medicine")) == [(title, True)]
    doses = ahead(tool)
    assert (len(doses), doses[0], doses[-1]) == (count, first, last)


@pytest.mark.parametrize(
    ("words", "title", "rings"),
    [
        ("remind me twice a day at 9am and 5pm to stretch", "stretch", ["03T09:00", "03T17:00", "04T09:00"]),
        ("remind me to stretch at 9 and 5:30pm twice daily", "stretch", ["03T09:00", "03T17:30", "04T09:00"]),
        ("每天两次，早上9点和下午5点提醒我拉伸", "拉伸", ["03T09:00", "03T17:00", "04T09:00"]),
        ("/add stretch every day at 9am", "stretch", ["03T09:00", "04T09:00", "05T09:00"]),
        ("/add 每天早上9点拉伸", "拉伸", ["03T09:00", "04T09:00", "05T09:00"]),
        ("/add report every day by 9am", "report", ["03T08:00", "04T08:00", "05T08:00"]),
    ],
)
def test_a_routine_rings_at_its_hours_unless_it_is_a_deadline(phone, words, title, rings):
    phone.say(words)
    assert list(Task.objects.values_list("title", "is_medicine")) == [(title, False)]
    assert ["T".join(one.split()[:2])[3:] for one in heard(phone, "2031-03-05 10:00")[:3]] == rings


def test_a_chore_done_early_shows_the_day_it_was_done_and_the_next(phone, tool):
    make(tool, "Water the plants", "2031-03-04T09:00", AFTER_3_DAYS)
    receipt = phone.say("watered the plants yesterday")[-1].text
    assert receipt.splitlines()[1:] == ["Yesterday", "Next: Wednesday 09:00 🔔"]


def medicines(tool, titles, **more):
    for title in titles.split(", "):
        make(tool, title, "2031-03-03T20:00", "FREQ=DAILY", medicine=True, **more)


def paused():
    return ", ".join(Task.objects.exclude(pauses=[]).order_by("pk").values_list("title", flat=True))


@pytest.mark.parametrize(
    ("titles", "words", "left_paused"),
    [
        ("warfarin, take the pill", "pause the pill until Friday", "take the pill"),
        ("warfarin, take my pills", "pause my pills", "take my pills"),
        ("warfarin, take my pills", "pause all my pills", "warfarin, take my pills"),
        ("warfarin, take the pill", "pause the pills", "warfarin, take the pill"),
        ("warfarin", "pause my medicine", "warfarin"),
        ("华法林, 饭后吃药", "暂停吃药到周五", "饭后吃药"),
        ("华法林, 吃药", "暂停所有的药", "华法林, 吃药"),
        ("华法林, 吃药", "把药都暂停", "华法林, 吃药"),
        ("华法林, 吃药", "暂停所有的药 >> 恢复吃药", "华法林"),
        ("华法林, 吃药", "暂停所有的药 >> 把药都恢复", ""),
        ("warfarin, take the pill", "pause all my medicines >> resume the pill", "warfarin"),
        ("warfarin, take the pill", "pause warfarin >> resume the pill", "warfarin"),
        ("iron, iron syrup", "pause iron syrup >> resume iron", "iron syrup"),
    ],
)
def test_a_title_wins_over_the_word_for_any_medicine(phone, tool, titles, words, left_paused):
    medicines(tool, titles)
    for text in words.split(" >> "):
        phone.say(text)
    assert paused() == left_paused


@pytest.mark.parametrize(
    ("titles", "words"),
    [
        ("warfarin, statin", "pause the pill until Friday >> pause my medication >> stop asking about the pill"),
        ("morning pill, evening pill", "pause the pill >> skip the pill >> stop the pill"),
        ("华法林, 头孢", "暂停吃药到周五 >> 把药暂停"),
        ("早上吃药, 晚上吃药", "暂停吃药 >> 跳过吃药 >> 别再提醒我吃药了"),
    ],
)
def test_a_singular_that_fits_several_medicines_changes_nothing(phone, tool, titles, words):
    medicines(tool, titles, nag_every_minutes=30)
    before, (first, *others) = write_csv(), words.split(" >> ")
    assert titles.replace(", ", " · ") in phone.say(first)[-1].text
    for text in others:
        phone.say(text)
    assert (write_csv(), paused()) == (before, "")


@pytest.mark.parametrize("words", ["skip the pill", "stop the pill", "stop asking about the pill"])
def test_other_orders_about_the_pill_go_to_its_title(phone, tool, words):
    medicines(tool, "warfarin, take the pill", nag_every_minutes=30)
    reply = phone.say(words)[-1].text
    assert "take the pill" in reply
    assert "warfarin" not in reply


def test_a_taper_names_each_dose_and_the_last(phone, tool):
    make(
        tool,
        "Prednisone",
        "2031-03-03T08:00",
        "FREQ=DAILY",
        medicine=True,
        priority="low",
        taper="40 mg x 2; 20 mg x 1",
    )
    until(phone, "2031-03-07 12:00")
    told = [("40 mg" in one.text, "last dose" in one.text) for one in phone.reminders()]
    assert told == [(True, False), (True, False), (False, True)]


def test_the_record_of_a_taper_names_each_dose(phone, tool):
    make(tool, "Prednisone", "2031-03-03T08:00", "FREQ=DAILY", medicine=True, taper="40 mg x 1; 20 mg x 1")
    make(tool, "Warfarin", "2031-03-04T20:00", "FREQ=DAILY", medicine=True)
    until(phone, "2031-03-04 21:00")
    page = next(message for message in phone.say("/record") if message.file)
    cells = re.findall(r"<td>2031-03-0(\d) [\d:]+</td><td>(\w+)</td><td>(.*?)</td>", page.file.data.decode())
    assert cells == [("3", "Prednisone", "40 mg"), ("4", "Prednisone", "20 mg"), ("4", "Warfarin", "")]
    [sheet] = phone.press(page, "CSV")
    header, *rows = csv.reader(sheet.file.data.decode("utf-8-sig").splitlines())
    assert header == ["medicine", "planned_at", "outcome", "taken_at", "dose"]
    assert [row[-1] for row in rows] == ["40 mg", "20 mg", ""]


@pytest.mark.parametrize(
    ("messages", "title", "is_medicine"),
    [
        (["take cefalexin every 8 hours"], "take cefalexin", True),
        (["每8小时吃一次头孢"], "吃头孢", True),
        (["每隔八个小时吃头孢"], "吃头孢", True),
        (["头孢每8小时吃一次"], "头孢吃", True),
        (["take a break every 8 hours", "yes"], "take a break", False),
        (["take warfarin 5 mg every day at 3pm", "yes"], "take warfarin 5 mg", True),
    ],
)
def test_a_dose_with_no_end_rings_at_its_time_and_not_ahead_like_a_deadline(phone, tool, messages, title, is_medicine):
    for words in messages:
        assert not Task.objects.exists()
        phone.say(words)
    assert list(Task.objects.values_list("title", "is_medicine")) == [(title, is_medicine)]
    assert ahead(tool, 1)[0] == "03-03T15:00"


def test_a_cycle_keeps_its_days_when_its_hour_changes(phone, tool):
    task = make(tool, "Pill", "2031-03-03T08:00", "FREQ=DAILY;X-CYCLE=2/3")
    until(phone, "2031-03-04 07:00")
    tool("update_task", task_id=task, remind_at="2031-03-04T09:00")
    assert ahead(tool, 7) == ["03-04T09:00", "03-08T09:00", "03-09T09:00"]


def test_a_dose_as_needed_warns_when_it_is_too_soon(phone, tool):
    phone.say("ibuprofen as needed, at most every 6 hours")
    assert "Too soon" not in phone.say("took ibuprofen")[-1].text
    assert heard(phone, "2031-03-03 10:00") == []
    assert "Too soon" in phone.say("took ibuprofen")[-1].text
    assert [one.split()[-1] for one in outcomes(tool)] == ["done", "done"]


@pytest.mark.parametrize(
    ("words", "title", "rule", "nag"),
    [
        ("Water the plants three days after I last did", "Water the plants", AFTER_3_DAYS, None),
        ("上次浇完后3天提醒我浇花", "浇花", AFTER_3_DAYS, None),
        ("上次浇花3天后提醒我浇花", "浇花", AFTER_3_DAYS, None),
        ("每次浇完花3天后提醒我浇花", "浇花", AFTER_3_DAYS, None),
        ("距上次3天后提醒我换水", "换水", AFTER_3_DAYS, None),
        ("距离上次换水满三天就提醒我换水", "换水", AFTER_3_DAYS, None),
        ("距上次浇完后3天后提醒我浇花", "浇花", AFTER_3_DAYS, None),
        ("nag me every 15 minutes to send the form", "send the form", "", 15),
        ("每15分钟催我交表", "交表", "", 15),
        (
            "take the pill at 9pm, 21 days on, 7 off",
            "take the pill",
            "FREQ=DAILY;X-CYCLE=21/7;X-CYCLE-START=20310303",
            None,
        ),
        ("晚上9点吃优思明，吃21天停7天", "吃优思明", "FREQ=DAILY;X-CYCLE=21/7;X-CYCLE-START=20310303", None),
        ("布洛芬按需服用，至少间隔6小时", "布洛芬", "FREQ=HOURLY;INTERVAL=6;X-AS-NEEDED=TRUE", None),
        ("take cefalexin every 8 hours for 5 days", "take cefalexin", "FREQ=HOURLY;INTERVAL=8", None),
        ("take prednisone at 8am, 40 mg for 3 days, then 20 mg for 3 days", "take prednisone", "FREQ=DAILY", None),
    ],
)
def test_phrases_need_no_model(phone, words, title, rule, nag):
    phone.say(words)
    assert list(Task.objects.values_list("title", "recurrence_rule", "nag_every_minutes")) == [(title, rule, nag)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("nag me every second", "every 5 minutes"),
        ("pause run from 20 March until 10 March", "before it starts"),
        ("上次体检3个月后提醒我复查", "还没有设置"),
        ("上次体检后3个月提醒我复查", "还没有设置"),
        ("上次浇花半个月后提醒我浇花", "还没有设置"),
        ("remind me 3 times a day at 9am and 5pm to stretch", "more than one time"),
    ],
)
def test_bad_input_changes_nothing(phone, tool, words, cause):
    make(tool, "Run", "2031-03-03T20:00", "FREQ=DAILY")
    before = write_csv()
    assert cause in phone.say(words)[-1].text
    assert write_csv() == before


def test_an_export_keeps_the_record_of_a_dose_that_was_nagged_about(phone, tool):
    task = make(tool, "Warfarin", "2031-03-03T08:00", "FREQ=DAILY", priority="low", nag_every_minutes=30)
    until(phone, "2031-03-03 08:40")
    tool("mark_task_done", task_id=task)
    exported = write_csv()
    with user_scope(user_create(name="Bo")):
        assert take(exported).notes == []
        assert outcomes(tool) == ["03-03 08:00 Warfarin done"]


@pytest.mark.parametrize(
    ("title", "words"),
    [("Water the plants", "water the plants 3 days after I last did"), ("浇花", "上次完成后3天浇花")],
)
def test_a_ticktick_repeat_counts_from_completion_once_told_as_the_report_advises(phone, tool, title, words):
    report = take(ticktick({"Title": title, "DueDate": "2031-03-04T01:00:00+0000", "Repeat": "FREQ=DAILY;INTERVAL=3"}))
    assert "does not say which tasks repeat from completion" in str(*report.notes)
    phone.say(words)
    assert Task.objects.get().recurrence_rule == AFTER_3_DAYS
    until(phone, "2031-03-05 12:00")
    tool("mark_task_done", task_id=Task.objects.get().pk)
    assert [at for at in ahead(tool) if at > "03-05T12:00"] == ["03-08T09:00"]


@pytest.mark.parametrize("words", ["every! 3 days", "every!3 days", "after 3 days"])
def test_todoist_repeats_after_completion(words):
    take(todoist(f"task,Fern,,1,1,{words},en,,,,"))
    assert Task.objects.get().recurrence_rule == AFTER_3_DAYS


@pytest.mark.parametrize(("title", "words"), [("Warfarin", "took my warfarin"), ("饭后吃华法林", "吃了华法林")])
def test_a_dose_is_ticked_off_by_name_and_only_once(phone, tool, title, words):
    make(tool, title, ["2031-03-03T08:00", "2031-03-03T20:00"], "FREQ=DAILY", medicine=True, nag_every_minutes=30)
    until(phone, "2031-03-03 08:01")
    phone.say("stop asking")
    phone.say("吃了饭")
    assert outcomes(tool)[0].endswith("missed")
    phone.say(words)
    assert "/history" in phone.say(words)[-1].text
    assert outcomes(tool)[0] == f"03-03 08:00 {title} done"
    assert heard(phone, "2031-03-03 20:01")[0].endswith(f"20:00 {title}")


@pytest.mark.parametrize(
    ("title", "words"), [("Water the plants", "watered the plants yesterday"), ("浇花", "昨天浇花了")]
)
def test_a_chore_counts_from_the_day_that_is_named(phone, tool, title, words):
    make(tool, title, "2031-03-03T18:00", AFTER_3_DAYS, priority="low")
    until(phone, "2031-03-05 12:00")
    phone.say(words)
    assert ahead(tool)[0] == "03-07T18:00"


def test_a_chore_set_up_in_the_evening_is_not_born_overdue(phone, tool):
    until(phone, "2031-03-03 20:00")
    phone.say("water the plants 3 days after I last did")
    assert Task.objects.get().series_start == "2031-03-04T09:00:00"


@pytest.mark.parametrize("words", ["take the dog for a walk every day for 10 days", "每天吃早饭，连续10天"])
def test_walks_and_meals_are_no_medicine(phone, words):
    phone.say(words)
    assert not Task.objects.filter(is_medicine=True).exists()


def test_a_habit_is_resumed_with_no_word_of_rings(phone):
    phone.say("run 3 times a week")
    phone.say("pause run")
    assert phone.say("全部恢复")[-1].text.endswith("• run")


def test_the_stock_receipt_of_a_taper_names_no_fixed_amount(phone, tool):
    make(tool, "Prednisone", "2031-03-03T08:00", "FREQ=DAILY", medicine=True, taper="3 tablets x 2; 1 tablet x 2")
    assert "what the taper says" in phone.say("prednisone: 7 left")[-1].text


def test_a_medicine_accepted_from_an_offer_goes_to_routine(phone):
    phone.press(phone.say("take warfarin 5 mg every day at 6pm")[-1], "Add")
    assert Task.objects.get().task_list.name == "Routine"


def taken_to_the_end(phone, days=5):
    rings = []
    for _hour in range(days * 24):
        for ring in (one for one in phone.wait(hours=1) if one.text.startswith("⏰") and not one.deleted):
            rings.append(ring.text)
            phone.press(ring, "Taken")
    return rings


@pytest.mark.parametrize("length", [{"course_days": 2}, {"taper": "40 mg x 1; 20 mg x 1"}])
@pytest.mark.parametrize(
    ("hours", "change"),
    [
        (["06"], ["2031-03-03T20:00"]),
        (["20"], ["2031-03-03T06:00"]),
        (["06", "20"], ["2031-03-03T09:00", "2031-03-03T21:00"]),
        (["06"], "Europe/London"),
        (["06", "20"], "Europe/London"),
    ],
)
def test_a_course_keeps_its_doses_when_a_time_that_had_gone_comes_back(phone, tool, hours, change, length):
    task = make(tool, "Pills", [f"2031-03-03T{hour}:00" for hour in hours], "FREQ=DAILY", medicine=True, **length)
    if isinstance(change, str):
        tool("update_settings", timezone=change)
    else:
        tool("update_task", task_id=task, remind_at=change)
    rings = taken_to_the_end(phone)
    assert len(rings) == 2 * len(hours)
    assert sum("40 mg" in ring for ring in rings) == len(hours) * ("taper" in length)


def test_a_last_day_that_was_named_stays_when_the_hour_changes(phone, tool):
    task = make(tool, "Pills", "2031-03-03T06:00", "FREQ=DAILY", medicine=True, recurrence_end_at="2031-03-05")
    tool("update_task", task_id=task, remind_at="2031-03-03T20:00")
    assert len(taken_to_the_end(phone)) == 3


@pytest.mark.parametrize(
    "said",
    [
        (
            "take ibuprofen as needed, at most every 6 hours",
            "ibuprofen: 9 left",
            "took ibuprofen at 5am",
            "took 1 ibuprofen",
        ),
        ("布洛芬需要时吃，最多每6小时一次", "布洛芬还剩9片", "早上5点吃了布洛芬", "又吃了一片布洛芬"),
        ("布洛芬需要时吃，最多每6小时一次", "布洛芬还剩9片", "早上5点吃了布洛芬", "布洛芬吃了"),
    ],
)
def test_a_dose_as_needed_is_logged_with_its_time_and_shows_the_stock(phone, said):
    receipt = [phone.say(words)[-1].text for words in said][-1]
    assert re.search("⚠️.*05:00", receipt)
    assert re.search("8 left|还剩 8", receipt)  # The first was taken before the count.


def test_a_time_that_is_named_is_recorded_but_ticks_off_no_later_dose(phone, tool):
    make(tool, "Warfarin", ["2031-03-03T08:00", "2031-03-03T20:00"], "FREQ=DAILY", medicine=True)
    until(phone, "2031-03-03 20:30")
    assert "/history" in phone.say("took warfarin at 8am")[-1].text
    phone.say("took warfarin at 8:10")
    assert Task.objects.get().exceptions.get(status="done").completed_at_utc == local("2031-03-03 20:10")


def test_doses_a_day_can_follow_the_verb_in_chinese(phone, tool):
    phone.say("每天吃两次水果")
    phone.say("阿莫西林每天吃两次，连吃3天")
    assert Task.objects.get(is_medicine=True).title == "阿莫西林"
    assert len(ahead(tool)) == 6


def test_a_medicine_gets_a_new_hour_after_todays_dose(phone, tool):
    make(tool, "Warfarin", "2031-03-03T08:00", "FREQ=DAILY", medicine=True, course_days=3)
    until(phone, "2031-03-03 08:01")
    phone.say("took warfarin")
    phone.say("move warfarin to 10am")
    assert heard(phone, "2031-03-07 12:00") == ["03-04 10:00 Warfarin", "03-05 10:00 Warfarin"]


def test_a_second_schedule_for_a_medicine_is_pointed_out(phone):
    assert "both will ring" not in phone.say("take cefalexin every 8 hours")[-1].text
    assert "both will ring" in phone.say("take cefalexin every 6 hours")[-1].text


def test_a_medicine_that_was_undone_is_not_exported_as_skipped(phone):
    phone.press(phone.say("take cefalexin every 8 hours")[-1], "Undo")
    assert "cefalexin" not in str(write_csv())


@pytest.mark.parametrize(("taken", "hours"), [(0, "7:30am and 9pm"), (0, "11am and 9pm"), (1, "3pm and 11pm")])
def test_a_course_keeps_its_doses_when_its_hours_are_changed_in_words(phone, taken, hours):
    until(phone, "2031-03-03 10:00")
    phone.say("take amoxicillin twice a day for 2 days")
    if taken:
        until(phone, "2031-03-03 20:01")
        phone.say("took amoxicillin")
        until(phone, "2031-03-03 23:30")
    phone.say(f"move amoxicillin to {hours} every day")
    assert taken + len(taken_to_the_end(phone)) == 4


@pytest.mark.parametrize("clock_said", ["25:00", "0:00", "12am"])
def test_an_odd_time_for_a_dose_is_recorded_at_midnight_or_refused(phone, clock_said):
    phone.say("take ibuprofen as needed, at most every 6 hours")
    reply = phone.say(f"took ibuprofen at {clock_said}")[-1].text
    assert ("Today 00:00" in reply) == (clock_said in ("0:00", "12am"))


@pytest.mark.parametrize(
    ("rule", "days", "doses"),
    [
        ("FREQ=DAILY", 2, ["03-03T20", "03-04T06", "03-04T20", "03-05T06"]),
        ("FREQ=DAILY;X-CYCLE=2/1", 3, ["03-03T20", "03-04T06", "03-04T20", "03-06T06"]),
        ("FREQ=DAILY;X-CYCLE=1/1", 3, ["03-03T20", "03-05T06", "03-05T20"]),
        ("FREQ=WEEKLY;BYDAY=MO,WE", 7, ["03-03T20", "03-05T06", "03-05T20", "03-10T06"]),
    ],
)
@pytest.mark.parametrize("is_counted_later", [False, True])
def test_a_flight_west_adds_no_dose_to_a_course(phone, tool, rule, days, doses, is_counted_later):
    length = {} if is_counted_later else {"course_days": days}
    task = make(tool, "Pills", ["2031-03-03T06:00", "2031-03-03T20:00"], rule, medicine=True, **length)
    if is_counted_later:
        tool("update_task", task_id=task, course_days=days)
    tool("update_settings", timezone="Europe/London")
    assert [one[:8] for one in ahead(tool)] == doses
    assert len(taken_to_the_end(phone, days=10)) == len(doses)


def test_a_flight_west_adds_no_dose_to_a_course_that_was_stored_with_only_its_end(phone, tool):
    times = ["2031-03-03T06:00", "2031-03-03T20:00"]
    make(tool, "Pills", times, "FREQ=DAILY", medicine=True, recurrence_end_at="2031-03-05T13:00")
    tool("update_settings", timezone="Europe/London")
    assert len(taken_to_the_end(phone)) == 4


def test_a_flight_west_adds_no_dose_to_a_course_of_deadlines(phone, tool):
    tool("create_task", title="Pills", due_at="2031-03-03T06:00", recurrence_rule="FREQ=DAILY", course_days=2)
    tool("update_settings", timezone="Europe/London")
    items = tool("get_upcoming_schedule", days=9)["items"]
    assert [item["at"][5:16] for item in items] == ["03-04T06:00", "03-05T06:00"]


def test_a_flight_west_adds_no_dose_to_a_routine_that_became_a_course(phone, tool):
    task = make(tool, "Pills", "2031-03-03T20:00", "FREQ=DAILY", medicine=True)
    until(phone, "2031-03-03 20:01")
    phone.press(phone.reminders()[-1], "Taken")
    until(phone, "2031-03-04 07:00")
    tool("update_task", task_id=task, remind_at=["2031-03-04T06:00", "2031-03-04T20:00"], course_days=2)
    tool("update_settings", timezone="Europe/London")
    assert ahead(tool)[1:] == ["03-04T20:00", "03-05T06:00", "03-05T20:00", "03-06T06:00"]
    assert [one.split()[-1] for one in outcomes(tool, since="2031-03-01")].count("done") == 1


@pytest.mark.parametrize("answer", [None, "Taken"])
def test_a_pause_silences_the_dose_that_is_ringing(phone, tool, answer):
    make(tool, "Warfarin", "2031-03-03T08:00", "FREQ=DAILY", medicine=True)
    until(phone, "2031-03-03 08:01")
    receipt = phone.say("pause the pills until Friday")[-1]
    assert "counts as missed unless you answer it" in receipt.text
    until(phone, "2031-03-03 12:00")
    [ring] = phone.reminders()
    assert phone.messages[-1].text == receipt.text
    if answer:
        phone.press(ring, answer)
    assert outcomes(tool) == [f"03-03 08:00 Warfarin {'done' if answer else 'missed'}"]


def test_undoing_a_pause_lets_the_ladder_go_on(phone, tool):
    task = make(tool, "Warfarin", "2031-03-03T08:00", "FREQ=DAILY", medicine=True)
    until(phone, "2031-03-03 08:01")
    tool("pause_tasks", task_ids=[task])
    tool("undo")
    until(phone, "2031-03-03 09:00")
    assert len(phone.reminders()) > 1


def test_a_pause_silences_a_chore_and_leaves_it_open(phone, tool):
    task = make(tool, "Fern", "2031-03-03T08:00", AFTER_3_DAYS, priority="high")
    until(phone, "2031-03-03 08:01")
    tool("pause_tasks", task_ids=[task])
    until(phone, "2031-03-03 12:00")
    assert len(phone.reminders()) == 1
    assert "missed" not in phone.messages[-1].text
    assert outcomes(tool) == ["03-03 08:00 Fern open"]
