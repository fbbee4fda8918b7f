"""Shorthand, slips and regional words, and ranges whose ends share a day or a year."""

import pytest

from tests.tasks_app.phrases.helpers import read, shown, table


@table(
    "text, at, rest",
    """
    yoga 4/20 @ 6                       | 04-20 18:00       | yoga
    4/20 @ 6                            | 04-20 18:00       |
    tea @4                              | 03-04 16:00       | tea
    file the form tomorrow by 1700      | 03-05 17:00       | file the form
    be there by 0830 on Friday          | 03-06 08:30       | be there
    tomorrow at 1600 Elm Street         | 03-05             | at 1600 Elm Street
    tennis Friday at 18h                | 03-06 18:00       | tennis
    tea tomorrow half four              | 03-05 16:30       | tea
    taxi at 4 in the am                 | 03-05 04:00       | taxi
    ferry Saturday 10 at night          | 03-07 22:00       | ferry
    gym tomorrow ~6                     | 03-05 18:00       | gym
    run tomorrow morn                   | 03-05 09:00       | run
    gym 2moro at 6                      | 03-05 18:00       | gym
    febuary 9 at 6pm                    | 2027-02-09 18:00  |
    sun                                 | 03-08             |
    in roughly 40 min stir              | 03-04 10:40       | stir
    in ~2 hours stir                    | 03-04 12:00       | stir
    give me 20 minutes                  | 03-04 10:20       |
    reply within the hour               | 03-04 11:00       | reply
    in 2d 1h 5m 30s                     | 03-06 11:05:30    |
    remind me 3 weeks on Friday to pay  | 03-27             | pay
    the 2nd Monday this June            | 06-08             |
    rent on the last day in April       | 04-30             | rent
    明天6点45am出发                     | 03-05 06:45       | 出发
    明天下午9点关窗                     | 03-05 21:00       | 关窗
    周六晚和小林吃饭                    | 03-07 20:00       | 和小林吃饭
    明天早去早回                        | 03-05             | 早去早回
    明天9点40秒开抢                     | 03-05 09:00:40    | 开抢
    农历2026年六月廿三日                | 08-05             |
    后晚七点聚餐                        | 03-06 19:00       | 聚餐
    聽朝八點飲茶                        | 03-05 08:00       | 飲茶
    聽晚九點睇戲                        | 03-05 21:00       | 睇戲
    聽日上晝六點出門                    | 03-05 06:00       | 出門
    七点提醒我听晚间新闻                | 03-04 19:00       | 听晚间新闻
    下个月倒数第一个周五                | 04-24             |
    """,
)
def test_loose_forms_are_read_whole(text, at, rest):
    reading = read(text)
    assert (shown(reading.at), reading.rest) == (at, rest)


@table(
    "text, start, end",
    """
    1pm until 3pm tomorrow              | 03-05 13:00 | 03-05 15:00
    from noon until 2 on Friday         | 03-06 12:00 | 03-06 14:00
    11pm until 5am tomorrow             | 03-04 23:00 | 03-05 05:00
    4pm until Friday 6pm                | 03-04 16:00 | 03-06 18:00
    Friday 9-10:30                      | 03-06 09:00 | 03-06 10:30
    tomorrow 8:30-10                    | 03-05 08:30 | 03-05 10:00
    明天下午2-3:30                      | 03-05 14:00 | 03-05 15:30
    tomorrow 2-4                        | 03-05 14:00 | 03-05 16:00
    at 1pm and runs until 3pm           | 03-04 13:00 | 03-04 15:00
    May 4 - May 9, 2027                 | 2027-05-04  | 2027-05-10 00:00
    Dec 30 - Jan 2, 2028                | 2027-12-30  | 2028-01-03 00:00
    May 4 to June 9 next year           | 2027-05-04  | 2027-06-10 00:00
    5月4日到2027年6月9日                | 05-04       | 2027-06-10 00:00
    from April 1 to November 30         | 04-01       | 12-01 00:00
    """,
)
def test_both_ends_of_a_range(text, start, end):
    reading = read(text)
    assert (shown(reading.at), shown(reading.end_at), reading.rest) == (start, end, "")


@table(
    "text",
    """
    shift 11pm to 7am tomorrow
    11pm until noon on Friday
    May 9 to May 4
    tomorrow at 1730 call Ann
    send it by 1700 on Friday
    tomorrow 6 45
    tomorrow 16:20.15
    tomorrow at 10-15
    tomorrow at 7-11
    thrusday at 6pm
    Friday eve
    weekend at 4pm
    明天四点五
    下两个星期二早上八点
    下两个月10号
    六月廿三日下午两点
    后两天的上午十点
    one weekend from now
    下个月倒数第二个周五
    """,
)
def test_what_is_open_to_two_readings_is_declined(text):
    reading = read(text)
    assert reading.at is None
    assert reading.declined


@pytest.mark.parametrize("space", ["\u00a0", "\u2003", "\u2028", "\x0b"])
def test_an_unusual_space_after_the_time_is_no_part_of_the_title(space):
    reading = read(f"call Ann tomorrow{space}")
    assert (shown(reading.at), reading.rest) == ("03-05", "call Ann")


def test_a_verse_is_no_range_of_hours():
    reading = read("remind me tomorrow to read John 3:16-18")
    assert "John 3:16-18" in reading.rest
    assert reading.end_at is None
