from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from dateutil.rrule import rrulestr
from django.utils import translation
from hypothesis import given, settings
from hypothesis import strategies as st

from amaya_site.errors import InvalidInput
from amaya_site.times import from_key
from tasks_app.lunar import solar_term, solar_to_lunar
from tasks_app.recurrence import calendar_rule, describe_rule, expand, first_occurrence, parse_rule
from tasks_app.workdays import missing_table_note


def days(rule, start, count=4, **options):
    found = islice(expand(parse_rule(rule), from_key(start), **options), count)
    return " ".join(when.isoformat()[:16] for when in found)


@pytest.mark.parametrize(
    ("rule", "start", "expected"),
    [
        ("FREQ=MONTHLY", "2031-01-31", "2031-01-31 2031-02-28 2031-03-31 2031-04-30"),
        ("FREQ=MONTHLY;BYMONTHDAY=30", "2032-01-05", "2032-01-30 2032-02-29 2032-03-30 2032-04-30"),
        ("FREQ=MONTHLY;SKIP=OMIT", "2031-01-31", "2031-01-31 2031-03-31 2031-05-31 2031-07-31"),
        ("FREQ=MONTHLY;SKIP=FORWARD;INTERVAL=3", "2031-01-31", "2031-01-31 2031-05-01 2031-07-31 2031-10-31"),
        ("FREQ=YEARLY", "2032-02-29", "2032-02-29 2033-02-28 2034-02-28 2035-02-28"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=29", "2031-01-01", "2032-02-29 2036-02-29 2040-02-29 2044-02-29"),
        ("FREQ=MONTHLY;BYDAY=1MO,SU;COUNT=3", "2031-03-01", "2031-03-02 2031-03-03 2031-03-09"),
        ("FREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2;COUNT=2", "2031-03-05", "2031-03-05 2031-03-12"),
        ("FREQ=YEARLY;BYWEEKNO=1;COUNT=3", "2030-12-31", "2030-12-31 2031-12-30 2033-01-04"),
        ("FREQ=DAILY;BYHOUR=8,20;COUNT=2", "2031-03-03", "2031-03-03 2031-03-04"),
    ],
)
def test_gregorian_rule(rule, start, expected):
    assert days(rule, start) == expected


@pytest.mark.parametrize(
    ("rule", "start", "expected"),
    [
        ("FREQ=YEARLY", "2024-09-17", "2024-09-17 2025-10-06 2026-09-25 2027-09-15"),
        # The eve of the New Year, in years whose last month has only 29 days.
        ("FREQ=YEARLY", "2024-02-09", "2024-02-09 2025-01-28 2026-02-16 2027-02-05"),
        ("FREQ=YEARLY;BYMONTH=12;BYMONTHDAY=-1", "2025-01-01", "2025-01-28 2026-02-16 2027-02-05 2028-01-25"),
        # Born on the first day of a leap sixth month.
        ("FREQ=YEARLY;COUNT=2", "2025-07-25", "2025-07-25 2026-07-14"),
        ("FREQ=YEARLY;SKIP=OMIT;COUNT=2", "2025-07-25", "2025-07-25 2036-07-23"),
        ("FREQ=MONTHLY;BYMONTHDAY=1", "2025-06-01", "2025-06-25 2025-07-25 2025-08-23 2025-09-22"),
        ("FREQ=MONTHLY;INTERVAL=2;COUNT=3", "2025-05-27", "2025-05-27 2025-07-25 2025-09-22"),
    ],
)
def test_lunar_rule(rule, start, expected):
    assert days(f"RSCALE=CHINESE;{rule}", start) == expected


def test_leap_months_and_solar_terms_are_known():
    assert solar_to_lunar(date(2033, 12, 22)) == (2033, 11, 1, True)
    assert (solar_term(2026, "清明"), solar_term(2026, "冬至")) == (date(2026, 4, 5), date(2026, 12, 22))


@pytest.mark.parametrize(
    ("rule", "start", "expected"),
    [
        ("FREQ=DAILY;X-WORKDAYS=CN", "2025-09-26", "2025-09-26 2025-09-28 2025-09-29 2025-09-30"),
        ("FREQ=DAILY;X-WORKDAYS=us", "2025-07-03", "2025-07-03 2025-07-07 2025-07-08 2025-07-09"),
        ("FREQ=MONTHLY;X-WORKDAYS=CN;BYSETPOS=-1;COUNT=2", "2025-01-01", "2025-01-27 2025-02-28"),
    ],
)
def test_working_days(rule, start, expected):
    assert days(rule, start) == expected


def test_year_with_no_official_table_is_named():
    assert missing_table_note("CN", range(2025, 2026)) == ""
    assert "2090" in missing_table_note("CN", range(2090, 2092))


@pytest.mark.parametrize(
    "rule",
    [
        "RRULE:FREQ=DAILY;UNTIL=20310304T010000Z",
        " rrule: freq = daily ; until = 20310304T090000 ;\n",
        "UNTIL=20310304;FREQ=DAILY;;X-VENDOR-HINT=1",
        "FREQ=DAILY；UNTIL=2031-03-04T09:00:00+08:00",
    ],
)
def test_rule_is_read_as_calendars_write_it(rule):
    assert days(rule, "2031-03-03T09:00", zone=ZoneInfo("Asia/Shanghai")) == "2031-03-03T09:00 2031-03-04T09:00"


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        ("weekly-ish", "not valid"),
        ("BYDAY=MO", "needs a FREQ"),
        ("FREQ=FORTNIGHTLY", "must be one of"),
        ("FREQ=DAILY;FREQ=WEEKLY", "not valid"),
        ("FREQ=DAILY;INTERVAL=0", "cannot be 0"),
        ("FREQ=DAILY;COUNT=99999999", "runs from 1 to"),
        ("FREQ=MONTHLY;BYMONTHDAY=32", "cannot be 32"),
        ("FREQ=WEEKLY;BYDAY=XX", "not valid"),
        ("FREQ=WEEKLY;BYDAY=2MO", "MONTHLY"),
        ("FREQ=DAILY;UNTIL=soon", "not valid"),
        ("FREQ=SECONDLY", "once a minute"),
        ("FREQ=MINUTELY;BYSECOND=0,30", "once a minute"),
        ("FREQ=YEARLY;BYMONTH=6L", "RSCALE"),
        ("RSCALE=HEBREW;FREQ=YEARLY", "must be one of"),
        ("FREQ=DAILY;X-WORKDAYS=ZZ", "No holidays"),
        ("FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30", "never occurs"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "never occurs"),
        ("FREQ=DAILY;INTERVAL=7;BYDAY=TU", "never occurs"),
        ("FREQ=MONTHLY;BYDAY=6MO", "never occurs"),
        ("FREQ=DAILY;UNTIL=20200101", "never occurs"),
    ],
)
def test_bad_rule_is_refused_with_the_reason(rule, reason):
    with pytest.raises(InvalidInput, match=reason):
        first_occurrence(parse_rule(rule), from_key("2031-03-03T09:00"))


def test_imported_rule_keeps_skipping_short_months():
    assert calendar_rule("FREQ=MONTHLY", start=date(2031, 1, 31)) == "FREQ=MONTHLY;SKIP=OMIT"
    assert calendar_rule("FREQ=MONTHLY", start=date(2031, 1, 15)) == "FREQ=MONTHLY"


def test_series_of_millions_is_entered_in_the_middle():
    since = from_key("2031-03-03T00:00")
    assert days("FREQ=MINUTELY;INTERVAL=7", "1971-03-01T00:00", 1, since=since) == "2031-03-03T00:00"


RULES = st.builds(
    "FREQ={};INTERVAL={}{}{};WKST={}".format,
    st.sampled_from(["MONTHLY", "WEEKLY", "DAILY", "HOURLY"]),
    st.sampled_from([1, 2, 5]),
    st.sampled_from(["", ";BYDAY=MO,TH,SU", ";BYMONTHDAY=1,15,-1", ";BYDAY=SA;BYMONTH=3,4"]),
    st.sampled_from(["", ";BYMINUTE=0,30"]),
    st.sampled_from(["MO", "SU"]),
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(RULES, st.dates(date(2030, 1, 1), date(2030, 1, 28)), st.integers(0, 500))
def test_any_window_agrees_with_replaying_the_series(rule, first_day, days_later):
    start = datetime.fromisoformat(f"{first_day}T08:00")
    since = start + timedelta(days=days_later)
    replayed = list(rrulestr(rule, dtstart=start).xafter(since, count=5, inc=True))
    assert list(islice(expand(parse_rule(rule), start, since=since), 5)) == replayed


@pytest.mark.parametrize(
    ("rule", "english", "chinese"),
    [
        ("FREQ=DAILY", "every day", "每天"),
        ("FREQ=WEEKLY", "every week on Mon", "每周一"),
        ("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR", "every week on Mon to Fri", "每周一至周五"),
        (
            "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,WE;COUNT=6",
            "every 2 weeks on Mon, Wed, 6 times",
            "每2周的周一、周三，共6次",
        ),
        ("FREQ=MONTHLY;BYMONTHDAY=-1", "every month on the last day", "每月最后一天"),
        ("FREQ=MONTHLY;BYDAY=2TU", "every month on the 2nd Tue", "每月第2个周二"),
        (
            "FREQ=YEARLY;UNTIL=20400101",
            "every year on the 3rd of March, until Sun 2040-01-01",
            "每年3月3日，到2040-01-01（周日）为止",
        ),
        ("FREQ=DAILY;BYHOUR=8,20", "every day, at 08:00, 20:00", "每天，08:00、20:00"),
        ("FREQ=DAILY;X-WORKDAYS=CN", "every working day (CN)", "每个法定工作日"),
        (
            "RSCALE=CHINESE;FREQ=YEARLY;BYMONTH=8;BYMONTHDAY=15",
            "every year on the 15th of month 8 (lunar)",
            "每年农历八月十五",
        ),
    ],
)
def test_rule_in_words(rule, english, chinese):
    assert describe_rule(rule, start=from_key("2031-03-03T09:00")) == english
    with translation.override("zh-hans"):
        assert describe_rule(rule, start=from_key("2031-03-03T09:00")) == chinese
