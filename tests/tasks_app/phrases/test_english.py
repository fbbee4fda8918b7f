"""Unless a test says otherwise, it is 10:00 on Wednesday 4 March 2026."""

from tests.tasks_app.phrases.helpers import read, shown, table


@table(
    "text, at",
    """
    in 30 secs                 | 03-04 10:00:30
    in forty-five minutes      | 03-04 10:45
    in a quarter of an hour    | 03-04 10:15
    in an hour and a quarter   | 03-04 11:15
    in two and a half hours    | 03-04 12:30
    in 2 hours and 15 minutes  | 03-04 12:15
    in 1h30m                   | 03-04 11:30
    a couple of hours from now | 03-04 12:00
    10 minutes                 | 03-04 10:10
    10m tea                    | 03-04 10:10
    in a fortnight             | 03-18
    a week from Friday         | 03-13
    2 Fridays from now         | 03-13
    in 3 weeks on Tuesday at 4 | 03-24 16:00
    """,
)
def test_offsets(text, at):
    assert shown(read(text).at) == at


@table(
    "text, at",
    """
    tmrw                     | 03-05
    on Sat                   | 03-07
    this Friday              | 03-06
    next Tue                 | 03-10
    Tuesday next week        | 03-10
    the Monday after next    | 03-16
    this weekend             | 03-07
    on the 15th              | 03-15
    Monday 16                | 03-16
    the 3rd of next month    | 04-03
    end of next month        | 04-30
    last Friday of the month | 03-27
    Sept. 5th                | 09-05
    twenty second of June    | 06-22
    March 3                  | 2027-03-03
    Feb 29                   | 2028-02-29
    4/12                     | 04-12
    15/3/2026                | 03-15
    23-Sep-27                | 2027-09-23
    2031-03-12               | 2031-03-12
    """,
)
def test_days(text, at):
    assert shown(read(text).at) == at


@table(
    "text, at",
    """
    4.30 P.M.            | 03-04 16:30
    at 1530              | 03-04 15:30
    at 06:00             | 03-05 06:00
    at seven oh five     | 03-04 19:05
    quarter to 8         | 03-04 19:45
    ten past nine pm     | 03-04 21:10
    Friday at midnight   | 03-07 00:00
    12am tomorrow        | 03-05 00:00
    12:30 in the morning | 03-05 00:30
    at 8 on Friday night | 03-06 20:00
    tonight at 1         | 03-05 01:00
    tomorrow 9           | 03-05 09:00
    tomorrow afternoon   | 03-05 15:00
    this time tomorrow   | 03-05 10:00
    by end of day Friday | 03-06 23:59:59
    snooze until 3       | 03-04 15:00
    """,
)
def test_times_of_day(text, at):
    assert shown(read(text).at) == at


@table(
    "text, at",
    """
    Mother's Day                | 05-10
    Good Friday                 | 04-03
    the day before Thanksgiving | 11-25
    New Year's Eve at 11pm      | 12-31 23:00
    Chinese New Year            | 2027-02-06
    Easter 2028                 | 2028-04-16
    """,
)
def test_festivals(text, at):
    assert shown(read(text).at) == at


@table(
    "text, at, title",
    """
    meet in room 12 tomorrow                 | 03-05       | meet in room 12
    book a table for 4 tomorrow              | 03-05       | book a table for 4
    add 1/2 cup sugar at 6                   | 03-04 18:00 | add 1/2 cup sugar
    pay $5.30 tomorrow                       | 03-05       | pay $5.30
    meet at 5 Main Street tomorrow           | 03-05       | meet at 5 Main Street
    go to the 3rd floor at 2                 | 03-04 14:00 | go to the 3rd floor
    I may sit in the sun at 5                | 03-04 17:00 | I may sit in the sun
    send the weekly report tomorrow          | 03-05       | send the weekly report
    buy Christmas presents tomorrow          | 03-05       | buy Christmas presents
    turn the oven on at 5                    | 03-04 17:00 | turn the oven on
    read https://example.com/2027/03/01 at 5 | 03-04 17:00 | read https://example.com/2027/03/01
    """,
)
def test_words_that_only_look_like_times_stay_in_the_title(text, at, title):
    assert (shown(read(text).at), read(text).rest) == (at, title)


@table(
    "text, at",
    """
    4 / 18 / 2026                           | 04-18
    on 18 04 2026                           | 04-18
    09APR2026                               | 04-09
    20260409T143000                         | 04-09 14:30
    on the 9th of July, twenty twenty-eight | 2028-07-09
    on the 14th of August in 2028           | 2028-08-14
    in 2027 on April 28                     | 2027-04-28
    Saturday-March-28                       | 03-28
    4/9 - 2:30pm                            | 04-09 14:30
    3pm-tomorrow                            | 03-05 15:00
    on the 20th 7pm                         | 03-20 19:00
    the twentieth at seven pm               | 03-20 19:00
    a week on Friday                        | 03-13
    end of March 20                         | 03-20 23:59:59
    tomorrow 0745hrs                        | 03-05 07:45
    at 3 30 pm                              | 03-04 15:30
    at nineteen thirty                      | 03-04 19:30
    at 20 to 8 in the evening               | 03-04 19:40
    twenty before nine tonight              | 03-04 20:40
    11 Friday night                         | 03-06 23:00
    the following evening at 8              | 03-05 20:00
    in 1/2 hour                             | 03-04 10:30
    from 20 to 22 March                     | 03-20
    2027 Christmas                          | 2027-12-25
    by the 9th of July, 2 copies            | 07-09
    the taxes for 2025 tomorrow             | 03-05
    every day at 9 until the 20th           | 03-05 09:00
    move it to 3                            | 03-04 15:00
    Tomorrow is fine. How about 3pm?        | 03-05 15:00
    7 tomorrow                              | 03-05 07:00
    November third, twenty thirty           | 2030-11-03
    Wednesday the 25                        | 03-25
    Maundy Thursday                         | 04-02
    grab 15 minutes on the 12th             | 03-12
    missed you last week, call tomorrow     | 03-05
    """,
)
def test_no_piece_of_an_unusual_form_is_lost(text, at):
    assert shown(read(text).at) == at
