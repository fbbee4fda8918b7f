"""Days: 后天, 下下周三, 月底, 六月第三个星期日."""

import re

from tasks_app.phrases.chinese.clocks import SHORT_PERIODS
from tasks_app.phrases.chinese.numbers import NUMBER, NUMERAL, number, unit
from tasks_app.phrases.figures import full_year
from tasks_app.phrases.parts import LAST, SATURDAY, WORKING_WEEK, Length, Parts, Period, weekday_range
from tasks_app.phrases.rules import Rules, Weight, any_of

rules = Rules()

_DAYS = {
    **dict.fromkeys(("今天", "今日", "今儿", "今儿个", "本日"), 0),
    **dict.fromkeys(("明天", "明日", "明儿", "明儿个", "明个儿", "听日"), 1),
    **dict.fromkeys(("后天", "后日", "后儿个"), 2),
    **{"大后天": 3, "大后日": 3, "大大后天": 4, "大大后日": 4, "昨天": -1, "昨日": -1, "前天": -2, "大前天": -3},
}
_YEARS = {"前": -2, "去": -1, "今": 0, "本": 0, "明": 1, "来": 1, "后": 2, "大后": 3}
_WEEKDAYS = {
    name: day for day, names in enumerate(("一1", "二2", "三3", "四4", "五5", "六6", "日天七7")) for name in names
}

WEEK = "(?:周|星期|礼拜)"
_WEEKDAY = "[一二三四五六日天七1-7]"
# In "周一三点" and "周五一起" the second numeral is no weekday.
_ANOTHER = rf"(?:[、,和及与跟/]?每?{WEEK}{_WEEKDAY}|[、,和及与/]?[二三四五六日2-7](?![\d点时:十个份件本位人次]))"
WEEKDAYS = rf"{_WEEKDAY}(?:[到至~-]{WEEK}?{_WEEKDAY}(?![\d点:])|{_ANOTHER}{{0,6}})"
_WHICH = "(下{1,3}|上{1,2}|这|本)一?个?"
_DAY_MARK = "(?:日|号(?![线楼门馆厅院房床车位柜桌口窗店]|会议室|电池|教室))"


def weekdays(text: str) -> tuple[int, ...]:
    """Reads 一三五, 一和周四 and 一到周五."""
    days = [_WEEKDAYS[name] for name in text if name in _WEEKDAYS]
    return weekday_range(*days) if re.search("[到至~-]", text) else tuple(sorted(set(days)))


def _steps(which: str) -> int:
    return which.count("下") - which.count("上")


@rules.reads(f"({any_of(_DAYS)})")
def relative_day(name: str) -> Parts:
    return Parts(days_ahead=_DAYS[name])


@rules.reads("([今明昨]|当(?=晚))儿?(早|晨|晚|夜)[上晨间里]?")
def day_and_period(day: str, period: str) -> Parts:
    return Parts(days_ahead=_DAYS.get(f"{day}天", 0), period=SHORT_PERIODS[period])


@rules.reads(rf"(?:{_WHICH})?{WEEK}的?(?:{WEEK})?({_WEEKDAY})")
def weekday(which: str | None, name: str) -> Parts:
    return Parts(weeks_ahead=_steps(which) if which else None, weekdays=weekdays(name))


@rules.reads(rf"{WEEK}({_WEEKDAY}{_ANOTHER}{{1,6}})")
def several_weekdays(names: str) -> Parts:
    return Parts(weekdays=weekdays(names))


@rules.reads(rf"(?:{_WHICH})?周末")
def weekend(which: str | None) -> Parts:
    return Parts(weeks_ahead=_steps(which) if which else None, weekdays=(SATURDAY,), today_counts=True)


@rules.reads(rf"{_WHICH}{WEEK}(?![报刊边])")
def week(which: str) -> Parts:
    return Parts(weeks_ahead=_steps(which))


@rules.reads(rf"{_WHICH}月(?![饼亮])")
def relative_month(which: str) -> Parts:
    return Parts(months_ahead=_steps(which))


@rules.reads(f"({any_of(_YEARS)})年")
def relative_year(which: str) -> Parts:
    return Parts(years_ahead=_YEARS[which])


@rules.reads(rf"两千零?({NUMBER})年")
def year_in_words(rest: str) -> Parts:
    return Parts(year=2000 + number(rest))


@rules.reads(rf"(?<!\d)(\d{{4}}|{NUMERAL}{{4}}|(?:\d\d|[二三][零一二三四五六七八九])(?=年{NUMBER}月))年")
def year(digits: str) -> Parts:
    return Parts(year=full_year("".join(str(number(digit)) for digit in digits)))


@rules.reads(rf"({NUMBER}|元)月份?(?:的?(?!廿(?!.?号))({NUMBER})(?:[日号]|(?![点时:个]|{NUMERAL})))?")
def month_and_day(month: str, day: str | None) -> Parts:
    return Parts(month=1 if month == "元" else number(month), days=(number(day),) if day else None)


@rules.reads(rf"({NUMBER}(?:[日号]?[、,和及与]{NUMBER}){{0,5}}){_DAY_MARK}")
def days_of_month(text: str) -> Parts:
    return Parts(days=tuple(number(day) for day in re.findall(NUMBER, text)))


@rules.reads(rf"({NUMBER})[到至~-]({NUMBER}){_DAY_MARK}")
def day_range(first: str, last: str) -> Parts:
    return Parts(days=(number(first),), until=days_of_month(last))


@rules.reads(rf"(?:{_WHICH}|({NUMBER}))?月份?月?的?(底|末|最后一天|初(?!{NUMERAL})|第一天)")
def month_edge(which: str | None, month: str | None, edge: str) -> Parts:
    return Parts(
        months_ahead=_steps(which) if which else None,
        month=number(month) if month else None,
        days=(1 if edge in ("初", "第一天") else LAST,),
    )


@rules.reads(rf"(?:({any_of(_YEARS)})|(\d{{4}}))?年年?的?(底|末|最后一天|初(?!{NUMERAL})|第一天)")
def year_edge(which: str | None, digits: str | None, edge: str) -> Parts:
    month, day = (1, 1) if edge in ("初", "第一天") else (12, LAST)
    return Parts(years_ahead=_YEARS.get(which or ""), year=int(digits) if digits else None, month=month, days=(day,))


@rules.reads(
    rf"(第[一二三四五1-5](?:个?[、和及与]第?[一二三四五1-5]){{0,3}}|最后一|倒数第[一1])个(?:{WEEK}({_WEEKDAY})|工作日)"
)
def nth_weekday(nth: str | None, name: str | None) -> Parts:
    first, *others = (
        [LAST]
        if nth in (None, "最后一", "倒数第一", "倒数第1")
        else map(number, re.findall("[一二三四五1-5]", nth or ""))
    )
    return Parts(nth=first, other_nths=tuple(others) or None, weekdays=weekdays(name) if name else WORKING_WEEK)


@rules.reads(rf"(下{{1,2}}|明|后)个?({WEEK}|月|年)的?今天")
def this_day_later(which: str, name: str) -> Parts:
    return Parts(offset=Length.of(_YEARS.get(which) or _steps(which), unit(name)[1]))


@rules.reads(rf"(?<=年)的?第(\d{{1,3}}|{NUMBER})天")
def day_of_year(count: str) -> Parts:
    return Parts(month=1, days=(1,), shift=Length(days=number(count) - 1))


rules.means("(?:^|(?<=我))后晚(?![上间饭餐])", Parts(days_ahead=2, period=Period.EVENING))
# Cantonese. In Mandarin the same characters may be "listen to" and the start of another word.
rules.means("今朝早?(?!有酒)", Parts(days_ahead=0, period=Period.MORNING), Weight.NAME)
rules.means(f"听朝早?(?![鲜闻阳])|明朝(?:早|(?={NUMBER}点))", Parts(days_ahead=1, period=Period.MORNING), Weight.NAME)
rules.means("听晚(?![上间安会风课报自点])", Parts(days_ahead=1, period=Period.EVENING), Weight.NAME)
rules.doubts(rf"(?<![农阴旧]历\d{{4}}年)(?<![农阴旧]历.年){NUMBER}月廿{NUMERAL}?日")  # Lunar, but solar in Hong Kong.
rules.means("最后一天", Parts(days=(LAST,)), Weight.BESIDE)
