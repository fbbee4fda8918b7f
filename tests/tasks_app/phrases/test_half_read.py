"""Phrases of which one part alone would give a wrong time. They are read whole, or declined."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tasks_app.phrases import read_time

NOW = datetime(2031, 3, 5, 10, tzinfo=ZoneInfo("Asia/Shanghai"))  # A Wednesday.


def brief(when):
    return when and when.isoformat()[5:16]


@pytest.mark.parametrize(
    ("text", "first", "rule"),
    [
        ("every month on the 2nd Monday at 5pm", "03-10T17:00", "FREQ=MONTHLY;BYDAY=2MO"),
        ("every first and third Tuesday", "03-18", "FREQ=MONTHLY;BYDAY=1TU,3TU"),
        ("monthly on the last Friday", "03-28", "FREQ=MONTHLY;BYDAY=-1FR"),
        ("每月第二个和第四个周五", "03-14", "FREQ=MONTHLY;BYDAY=2FR,4FR"),
        ("remind me monday to friday to stretch", "03-05", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
        ("gym mon-fri at 7am", "03-06T07:00", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
    ],
)
def test_repeats(text, first, rule):
    reading = read_time(text, now=NOW)
    assert (brief(reading.at), reading.recurrence_rule) == (first, rule)


@pytest.mark.parametrize(
    ("text", "start", "end", "rest"),
    [
        ("class tomorrow 9-11 in the morning", "03-06T09:00", "03-06T11:00", "class"),
        ("party 8-10 tonight", "03-05T20:00", "03-05T22:00", "party"),
        ("fair second to fifth May", "05-02", "05-06T00:00", "fair"),
        ("fair between 2 and 5 May", "05-02", "05-06T00:00", "fair"),
        ("away monday - friday", "03-10", "03-15T00:00", "away"),
        ("周一到周五出差", "03-10", "03-15T00:00", "出差"),
        ("晚上11点 ~ 凌晨2点加班", "03-05T23:00", "03-06T02:00", "加班"),
        ("review 25/4 14:00 30m", "04-25T14:00", "04-25T14:30", "review"),
        ("remind me 19.9. to pay", "09-19", None, "pay"),
        ("remind me thursday +2 days to pay", "03-08", None, "pay"),
        ("remind me +5min to stir", "03-05T10:05", None, "stir"),
        ("pack the night before Friday", "03-06T20:00", None, "pack"),
        ("restart 02/Apr/2031:06:30:00", "04-02T06:30", None, "restart"),
        ("差十分下午四点走", "03-05T15:50", None, "走"),
        ("大后日交表", "03-08", None, "交表"),
        ("5月廿一号交表", "05-21", None, "交表"),
        ("明天讨论下半年计划", "03-06", None, "讨论下半年计划"),
    ],
)
def test_read_whole(text, start, end, rest):
    reading = read_time(text, now=NOW)
    assert (brief(reading.at), brief(reading.end_at), reading.rest, reading.recurrence_rule) == (start, end, rest, None)


@pytest.mark.parametrize(
    "text",
    [
        "add 3/4 teaspoon salt",
        "read 1/3 book",
        "in 3 mon renew",
        "on the 2nd Monday call Bob",
        "the 1st and 3rd Monday of May",
        "friday -1 day",
        "March 20th or 21st",
        "second half of tomorrow",
        "明年下半年体检",
    ],
)
def test_not_guessed(text):
    reading = read_time(text, now=NOW)
    assert (reading.at, reading.rest) == (None, text)


@pytest.mark.parametrize(("today", "expected"), [(6, 7), (7, 10), (8, 10), (9, 10)])
def test_the_next_weekday_skips_the_weekend(today, expected):
    assert read_time("next weekday", now=NOW.replace(day=today)).at.day == expected


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("in 1/2 h", "2031-03-05T10:30"),
        ("in 1/2h call Bob", "2031-03-05T10:30"),
        ("remind me in 3/4 hour to stir", "2031-03-05T10:45"),
        ("walk for about 1/4 h", None),
        ("15 to noon", "2031-03-05T11:45"),
        ("14th April 33", "2033-04-14"),
        ("中午差一刻吃药", "2031-03-05T11:45"),
        ("明天中午差十五分钟", "2031-03-06T11:45"),
        ("中午差十分一点", "2031-03-05T12:50"),
    ],
)
def test_a_number_beside_a_time_is_not_passed_over(text, at):
    found = read_time(text, now=NOW).at
    assert (found and found.isoformat()[:16]) == at


def test_two_daily_times_with_different_minutes_ring_at_just_those(phone):
    [receipt] = phone.say("remind me every day at 8:30am and 8pm to stretch")
    assert "🔁 every day, at 08:30, 20:00\n" in receipt.text
    rang = []
    for _ in range(72):
        for message in phone.wait(minutes=30):
            if message.text.startswith("⏰"):
                rang.append(message.text.splitlines()[1][-5:])
                phone.press(message, "Done")
    assert rang == ["20:00", "08:30", "20:00"]
