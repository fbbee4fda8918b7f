"""Unless a test says otherwise, it is 10:00 on Wednesday 4 March 2026."""

from zoneinfo import ZoneInfo

from tests.tasks_app.phrases.helpers import read, shown, table


@table(
    "text, first, rule",
    """
    每天7:30                      | 03-05 07:30 | FREQ=DAILY
    every day at 3                | 03-04 15:00 | FREQ=DAILY
    每隔一天                      | 03-04       | FREQ=DAILY;INTERVAL=2
    工作日9点                     | 03-05 09:00 | FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR
    mon-fri 9am                   | 03-05 09:00 | FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR
    每周一三五晚上七点            | 03-04 19:00 | FREQ=WEEKLY;BYDAY=MO,WE,FR
    每周一三点                    | 03-09 15:00 | FREQ=WEEKLY;BYDAY=MO
    on Mondays and Thursdays at 6 | 03-05 18:00 | FREQ=WEEKLY;BYDAY=MO,TH
    隔周周五下午三点              | 03-06 15:00 | FREQ=WEEKLY;INTERVAL=2;BYDAY=FR
    every other Tuesday           | 03-10       | FREQ=WEEKLY;INTERVAL=2;BYDAY=TU
    每周五晚上12点                | 03-07 00:00 | FREQ=WEEKLY;BYDAY=SA
    每月1号和15号                 | 03-15       | FREQ=MONTHLY;BYMONTHDAY=1,15
    last day of every month       | 03-31       | FREQ=MONTHLY;BYMONTHDAY=-1
    first Monday of each month    | 04-06       | FREQ=MONTHLY;BYDAY=1MO
    每月最后一个工作日            | 03-31       | FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1
    every March 8                 | 03-08       | FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=8
    每年中秋节                    | 09-25       | RSCALE=CHINESE;FREQ=YEARLY;BYMONTH=8;BYMONTHDAY=15
    农历每月初一十五              | 03-19       | RSCALE=CHINESE;FREQ=MONTHLY;BYMONTHDAY=1,15
    每半小时                      | 03-04 10:30 | FREQ=MINUTELY;INTERVAL=30
    每天早上8点和晚上8点          | 03-04 20:00 | FREQ=DAILY;BYHOUR=8,20;BYMINUTE=0
    every 4 hours from 9 to 5     | 03-04 13:00 | FREQ=DAILY;BYHOUR=9,13,17;BYMINUTE=0
    """,
)
def test_a_repeat_gives_its_rule_and_first_occurrence(text, first, rule):
    assert (shown(read(text).at), read(text).recurrence_rule) == (first, rule)


@table(
    "text, first, rule",
    """
    从下周一开始每天早上6点              | 03-09 06:00 | FREQ=DAILY
    3月10号起每天7点                     | 03-10 07:00 | FREQ=DAILY
    every 6 months starting April 1      | 04-01       | FREQ=MONTHLY;INTERVAL=6
    每天晚上10点睡觉，直到月底           | 03-04 22:00 | FREQ=DAILY;UNTIL=20260331T155959Z
    下周每天8点                          | 03-09 08:00 | FREQ=DAILY;UNTIL=20260315T155959Z
    每天9点吃药，连续7天                 | 03-05 09:00 | FREQ=DAILY;UNTIL=20260311T155959Z
    每天9点吃药，共10次                  | 03-05 09:00 | FREQ=DAILY;COUNT=10
    every day until March 20             | 03-04       | FREQ=DAILY;UNTIL=20260320
    daily from March 10 to March 20 at 9 | 03-10 09:00 | FREQ=DAILY;UNTIL=20260320T155959Z
    every 8 hours for 5 days             | 03-04 18:00 | FREQ=HOURLY;INTERVAL=8;UNTIL=20260309T020000Z
    """,
)
def test_a_repeat_may_have_a_start_and_an_end(text, first, rule):
    assert (shown(read(text).at), read(text).recurrence_rule) == (first, rule)


def test_official_workdays_skip_a_public_holiday():
    reading = read("法定工作日早上7点叫我", now="2025-09-30 12:00")

    assert (shown(reading.at), reading.recurrence_rule) == ("2025-10-09 07:00", "FREQ=DAILY;X-WORKDAYS=CN")


def test_a_range_within_the_day_ends_each_occurrence_and_not_the_series():
    reading = read("every Monday from 3 to 5pm")

    assert (shown(reading.end_at), reading.recurrence_rule) == ("03-09 17:00", "FREQ=WEEKLY;BYDAY=MO")


def test_a_series_that_starts_in_a_skipped_hour_keeps_its_wall_clock():
    reading = read("every day at 2:30am", now="2026-03-07 12:00", zone=ZoneInfo("America/New_York"))

    assert shown(reading.at) == "03-08 02:30"
