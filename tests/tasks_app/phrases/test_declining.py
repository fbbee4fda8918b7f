"""Unless a test says otherwise, it is 10:00 on Wednesday 4 March 2026."""

from django.utils import translation

from tests.tasks_app.phrases.helpers import read, shown, table


@table(
    "text, reason",
    """
    2月30日                                    | no such date
    2027-02-29                                 | no such date
    25点                                       | no such date
    at 10:75                                   | no such date
    上午14点                                   | no such date
    every Feb 30                               | no such date
    in 99999 years                             | no such date
    Friday March 7                             | day of the week
    next week                                  | Which day
    every Friday until April                   | Which day
    05.03.2027                                 | 05.03.2027
    tomorrow 14h                               | 14h
    下个月                                     | Which day
    明天下班后                                 | What time of day
    later today                                | What time of day
    两三天后                                   | 两三天后
    过一会儿                                   | 过一会儿
    国庆节后                                   | 后
    in a few minutes                           | a few minutes
    remind me in 10 to check                   | in 10
    tomorrow at 5 or 6                         | or 6
    Friday 5                                   | friday 5
    the Friday before Christmas                | friday before
    5 business days from now                   | business days
    three sleeps from now                      | sleeps from now
    twice a day                                | twice a day
    remind me daily at 9 to run, except Sunday | except
    明天或者后天                               | more than one
    明天九点，不对，十点提醒我                 | more than one
    九点提醒我吃药，十点提醒我开会             | more than one
    明天要出差，晚上8点提醒我收拾行李          | more than one
    remind me at 9 and at 5                    | more than one
    9am CST                                    | time zone
    at 9 Narnia time                           | time zone
    巴西时间明天9点                            | time zone
    every day at 9 EST                         | time zone
    every 10 seconds                           | repeat
    every weekday at 8am and 8:30pm            | repeat
    """,
)
def test_it_declines_and_says_why(text, reason):
    reading = read(text)

    assert reading.at is None
    assert reason in reading.declined


@table(
    "text, passed",
    """
    今天上午9点    | 03-04 09:00
    这周一         | 03-02
    yesterday      | 03-03
    10 minutes ago | 03-04 09:50
    2020-01-01     | 2020-01-01
    """,
)
def test_a_past_time_is_declined_but_kept_for_callers_that_accept_one(text, passed):
    reading = read(text)

    assert (reading.at, shown(reading.passed)) == (None, passed)
    assert "past" in reading.declined


@table(
    "text",
    """
    buy 2 apples
    good morning
    十分感谢
    第3节课
    version 1.2.3
    """,
)
def test_a_sentence_with_no_time_is_all_title(text):
    reading = read(text)

    assert (reading.at, reading.declined, reading.rest) == (None, "", text)


def test_this_evening_needs_an_hour_once_its_usual_one_has_gone():
    assert "What time of day" in read("tonight", now="2026-03-04 21:00").declined


def test_the_reason_is_in_the_active_language():
    with translation.override("zh-hans"):
        assert read("2月30日").declined == "没有这个日期或时间。"
