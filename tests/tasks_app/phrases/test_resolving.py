"""Unless a test says otherwise, it is 10:00 on Wednesday 4 March 2026."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from tests.tasks_app.phrases.helpers import read, shown, table

NEW_YORK = ZoneInfo("America/New_York")


@table(
    "text, now, at, other",
    """
    at 4        | 10:00 | 03-04 16:00 | 03-05 04:00
    at 4        | 17:00 | 03-05 16:00 | 03-05 04:00
    at 9        | 10:00 | 03-04 21:00 | 03-05 09:00
    at 9        | 22:00 | 03-05 09:00 | 03-05 21:00
    三点        | 01:00 | 03-04 15:00 | 03-04 03:00
    11点        | 20:00 | 03-04 23:00 | 03-05 11:00
    12点        | 22:00 | 03-05 00:00 | 03-05 12:00
    6点叫我起床 | 10:00 | 03-05 06:00 | 03-04 18:00
    """,
)
def test_a_bare_hour_takes_its_next_waking_reading_and_offers_the_other(text, now, at, other):
    reading = read(text, now=f"2026-03-04 {now}")

    assert (shown(reading.at), shown(reading.alternative)) == (at, other)


@table(
    "text, clock",
    """
    Friday at 7                    | 07:00
    周五11点                       | 11:00
    周五12点                       | 12:00
    Friday at 1                    | 13:00
    每天六点                       | 18:00
    every day at 8                 | 08:00
    dinner with Ann on Friday at 7 | 19:00
    buy dinner on Friday at 7      | 07:00
    """,
)
def test_a_bare_hour_on_a_named_day_does_not_depend_on_when_it_is_typed(text, clock):
    assert {f"{read(text, now=f'2026-03-04 {hour:02}:30').at:%H:%M}" for hour in range(24)} == {clock}


@table(
    "text, now, at",
    """
    on Wednesday   | 10:00 | 03-11
    on Wednesday   | 00:30 | 03-04
    this Wednesday | 10:00 | 03-04
    周三前         | 10:00 | 03-04
    Wednesday at 3 | 10:00 | 03-04 15:00
    Wednesday at 9 | 10:00 | 03-11 09:00
    今天8点        | 10:00 | 03-04 20:00
    今晚两点       | 00:30 | 03-04 02:00
    明天           | 00:05 | 03-05
    """,
)
def test_words_that_could_mean_today(text, now, at):
    assert shown(read(text, now=f"2026-03-04 {now}").at) == at


@table(
    "text, at, end",
    """
    明天下午三点到五点           | 03-05 15:00 | 03-05 17:00
    晚上10点到1点                | 03-04 22:00 | 03-05 01:00
    明天两点开会，持续两小时     | 03-05 14:00 | 03-05 16:00
    下周一到周三                 | 03-09       | 03-12 00:00
    tomorrow 11-1pm              | 03-05 11:00 | 03-05 13:00
    tomorrow at 3 for 90 minutes | 03-05 15:00 | 03-05 16:30
    Dec 24 - Jan 2               | 12-24       | 2027-01-03 00:00
    """,
)
def test_a_range_or_a_length_gives_the_end(text, at, end):
    assert (shown(read(text).at), shown(read(text).end_at)) == (at, end)


@table(
    "text, at",
    """
    纽约时间明天上午9点      | 03-05 22:00
    北京时间每天9点          | 03-05 09:00
    3pm EST tomorrow         | 03-06 04:00
    July 1 at 3pm EST        | 07-02 03:00
    9am Lisbon time tomorrow | 03-05 17:00
    tomorrow 9am Asia/Tokyo  | 03-05 08:00
    3pm UTC+2                | 03-04 21:00
    2026-03-12T14:30:00Z     | 03-12 22:30
    2026-03-12T14:30+09:00   | 03-12 13:30
    """,
)
def test_a_named_zone_is_honoured(text, at):
    assert shown(read(text).at) == at


@table(
    "text, at, title",
    """
    明天提醒我三点开会                          | 03-05 15:00 | 开会
    明天提醒我订周五的票                        | 03-05       | 订周五的票
    四点提醒我准备明天的会                      | 03-04 16:00 | 准备明天的会
    明天的会议下午三点开始                      | 03-05 15:00 | 会议
    明天三点开会，提前十分钟提醒我              | 03-05 14:50 | 开会
    remind me at 3pm that the bus is at 4pm     | 03-04 15:00 | the bus is at 4pm
    remind me Friday to book tickets for Sunday | 03-06       | book tickets for Sunday
    remind me in an hour to call her later      | 03-04 11:00 | call her later
    call Bob at 3 about the Friday launch       | 03-04 15:00 | call Bob about the Friday launch
    """,
)
def test_of_several_times_the_one_beside_the_request_leads(text, at, title):
    assert (shown(read(text).at), read(text).rest) == (at, title)


def test_hours_are_elapsed_time_and_days_are_wall_clock_across_a_clock_change():
    evening = "2026-03-07 22:00"

    assert shown(read("in 6 hours", evening, NEW_YORK).at) == "03-08 05:00"
    assert shown(read("in 1 day at 10pm", evening, NEW_YORK).at) == "03-08 22:00"


def test_a_time_that_a_clock_change_skips_lands_just_after_it():
    at = read("tomorrow at 2:30am", "2026-03-07 22:00", NEW_YORK).at

    assert (shown(at), at.utcoffset()) == ("03-08 03:30", timedelta(hours=-4))


def test_a_month_from_the_31st_is_the_last_day_of_a_shorter_month():
    assert shown(read("in a month", now="2026-01-31 10:00").at) == "02-28"
