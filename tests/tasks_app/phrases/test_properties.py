"""What holds for any sentence, at any moment, in any zone."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from tasks_app.phrases import read_time
from tasks_app.recurrence import first_occurrence, parse_rule

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

ZONES = ("Asia/Shanghai", "America/New_York", "Australia/Lord_Howe", "Pacific/Kiritimati")
nows = st.builds(
    lambda seconds, zone: (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)).astimezone(ZoneInfo(zone)),
    st.integers(0, 3 * 365 * 86400),
    st.sampled_from(ZONES),
)

FIGURES = "0 1 2 12 13 30 31 60 2027 9999 1.5 : / - . am pm utc+"
CHINESE = (
    "一 两 十 廿 半 零 百 个 点 分 秒 小时 天 周 月 年 号 后 前 下 上 每 隔 到 从 和 的 第 "
    "明天 今晚 凌晨 下午 周五 月底 农历 闰 初一 除夕 清明 工作日 连续 次 提前 提醒我 纽约时间"
)
ENGLISH = (
    "at in on of to and for from until every other next last the half a one twenty hour days week month year "
    "friday feb 29th tomorrow tonight noon midnight past before ago easter est times"
)
FRAGMENTS = [*FIGURES.split(), *CHINESE.split(), *(f" {word} " for word in ENGLISH.split())]
jumbles = st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join)

DAYS = ("", "明天", "周一", "下周日", "15号", "月底", "端午节", "每天", "每周三", "tomorrow", "on Friday", "on Feb 29")
HOURS = ("三点", "八点半", "12点", "凌晨2点半", "晚上12点", "at 7", "at 1:30am", "at noon", "at 23:59")


def is_past(at, now):
    return at.timestamp() < now.timestamp() if isinstance(at, datetime) else at < now.date()


@seeded
@given(st.text(st.characters(max_codepoint=0xFFFF)), nows)
def test_any_text_is_read_and_its_title_adds_nothing_but_spaces(text, now):
    assert set(read_time(text, now=now).rest) <= {*text, " "}


@settings(seeded, max_examples=600)
@given(jumbles, nows)
def test_a_jumble_of_time_words_never_gives_a_past_time(text, now):
    reading = read_time(text, now=now)

    assert not any(is_past(at, now) for at in (reading.at, reading.alternative, reading.end_at) if at)
    assert not (reading.at and reading.declined)


@seeded
@given(st.sampled_from(DAYS), st.sampled_from(HOURS), nows)
def test_a_future_phrase_is_read_as_a_future_time(day, hour, now):
    reading = read_time(f"{day} {hour}", now=now)

    assert reading.at.timestamp() > now.timestamp()
    if reading.recurrence_rule:
        start = reading.at.replace(tzinfo=None)
        assert first_occurrence(parse_rule(reading.recurrence_rule), start) == start


@seeded
@given(st.integers(1, 9999), st.sampled_from(("{}分钟后", "in {} minutes", "{} min from now")), nows)
def test_an_offset_is_exact(minutes, form, now):
    assert read_time(form.format(minutes), now=now).at.timestamp() - now.timestamp() == minutes * 60


@seeded
@given(
    st.dates(date(2030, 1, 1), date(2099, 12, 31)),
    st.sampled_from(
        ("{0:%Y-%m-%d}", "{0.year}年{0.month}月{0.day}日", "{0:%A, %B %d, %Y}", "{0:%d %b %Y}", "{0:%m/%d/%Y}")
    ),
    nows,
)
def test_a_written_date_reads_back(day, form, now):
    assert read_time(form.format(day), now=now).at == day
