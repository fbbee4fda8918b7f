"""Repeats: 每天, 每周一三五, 每隔两周, 法定工作日, 共十次."""

from dataclasses import replace

from tasks_app.phrases.chinese.clocks import SHORT_PERIODS
from tasks_app.phrases.chinese.days import WEEK, WEEKDAYS, weekdays
from tasks_app.phrases.chinese.numbers import LENGTH, NUMBER, NUMERAL, UNIT, length, number, unit
from tasks_app.phrases.parts import LAST, WEEKEND, WORKING_WEEK, Clock, Parts, Period, repeat
from tasks_app.phrases.rules import Rules, Weight

rules = Rules()


@rules.reads(rf"每(?!隔一个?[天日周星礼月年])隔?({NUMBER})?个?({UNIT})(?!{NUMERAL}?[报刊]|一(?=[三五]))")
def every(count: str | None, name: str) -> Parts:
    size, base = unit(name)
    return repeat(number(count or "1") * size, base)


@rules.reads(rf"每隔?(?=半|{NUMBER}个?半|\d{{3}}|\d\.|{NUMBER}个?小时{NUMBER})({LENGTH})")
def every_length(text: str) -> Parts:
    span = length(text)
    if span.seconds:
        return Parts(step=span)
    return repeat(span.months, "month") if not span.days else repeat(span.days + span.months * 30, "day")


@rules.reads(rf"(每?隔一?个?|每{NUMBER}个?|每个?|每逢|逢){WEEK}的?(?:{WEEK}|(?!一次))({WEEKDAYS})")
def every_weekday(which: str, names: str) -> Parts:
    count = 2 if "隔" in which else number(which.strip("每个逢") or "1")
    return replace(repeat(count, "week"), weekdays=weekdays(names))


@rules.reads(rf"每隔一?个?(天|日|{WEEK}|月|年)|隔(天|日|周)(?=一次|的?{WEEK})")
def every_other(name: str | None, short_name: str | None) -> Parts:
    """每隔一天 skips a day, whereas 每隔三天 is commonly every third day."""
    return repeat(2, unit(name or short_name or "")[1])


@rules.reads("每日?(早|晚)[上晨]?")
def every_period(name: str) -> Parts:
    return Parts(every="day", period=SHORT_PERIODS[name])


@rules.reads(f"早晚({NUMBER})点")
def morning_and_evening(hour: str) -> Parts:
    clock = Clock(number(hour))
    return Parts(clock=clock, period=Period.MORNING, also=(Parts(clock=clock, period=Period.EVENING),))


@rules.reads(f"(?:一共|总共|共|重复|连续)(?:提醒)?({NUMBER})次")
def count(times: str) -> Parts:
    return Parts(count=number(times))


@rules.reads(rf"(?:接下来|未来|今后)的?({LENGTH})")
@rules.reads(rf"(?:连续|持续)({LENGTH})(?=每)")
def for_the_next(text: str) -> Parts:
    return Parts(length=length(text))


@rules.reads(rf"(?<=月)({NUMBER})(?![\d点时:个次天年月]|{NUMERAL})", Weight.AFTER)
def day_of_every_month(day: str) -> Parts:
    return Parts(days=(number(day),))


rules.means("天天", Parts(every="day"), Weight.BESIDE)
rules.means("每?个?工作日", Parts(every="week", weekdays=WORKING_WEEK))
rules.means(f"{WEEK}[一1][到至~-]{WEEK}?[五5]", Parts(every="week", weekdays=WORKING_WEEK, may_be_range=True))
rules.means(f"(?:每?个?工作日|{WEEK}[一1][到至~-]{WEEK}?[五5])的?每天", Parts(every="week", weekdays=WORKING_WEEK))
rules.means(r"每?个?(?:法定工作日|上班日|工作日\(?(?:含|包括)调休\)?)", Parts(every="day", official_workdays=True))
rules.means("每个?周末|每逢周末", Parts(every="week", weekdays=WEEKEND))
rules.means("每个?月的?月?[底末]", Parts(every="month", days=(LAST,)))
rules.means(f"每个?月的?月?初(?!{NUMERAL})", Parts(every="month", days=(1,)))
rules.means("每年年?[底末]", Parts(every="year", month=12, days=(LAST,)))
rules.means("一次", Parts(), Weight.AFTER)
rules.doubts(
    f"(?:每|一)(?:天|日|周|月)[^,。]{{0,6}}(?:[两二三四五六2-6]|几)[次遍]|[单双]周|早晚|早中晚|{NUMBER}个工作日|下一?个工作日",
    "每逢|每隔|隔周",
)
