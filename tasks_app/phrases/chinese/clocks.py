"""Times of day and offsets: 下午三点半, 差一刻八点, 二十分钟后."""

from tasks_app.phrases.chinese.numbers import LENGTH, NUMBER, NUMERAL, length, number
from tasks_app.phrases.parts import Clock, Length, Parts, Period
from tasks_app.phrases.rules import Rules, Weight, any_of

rules = Rules()

PERIODS = {
    "凌晨": Period.SMALL_HOURS,
    **dict.fromkeys(("早上", "早晨", "清晨", "清早", "一早", "一大早", "上午", "早间", "上昼", "朝早"), Period.MORNING),
    **dict.fromkeys(("中午", "正午", "晌午", "午间"), Period.NOON),
    **dict.fromkeys(("下午", "午后", "下昼", "晏昼"), Period.AFTERNOON),
    **dict.fromkeys(("傍晚", "黄昏"), Period.DUSK),
    **dict.fromkeys(("晚上", "晚间"), Period.EVENING),
    **dict.fromkeys(("夜里", "夜间", "夜晚"), Period.NIGHT),
    **dict.fromkeys(("半夜", "深夜", "午夜"), Period.LATE_NIGHT),
}
SHORT_PERIODS = {"早": Period.MORNING, "晨": Period.MORNING, "晚": Period.EVENING, "夜": Period.NIGHT}
_FRACTIONS = {"半": 30, "一刻": 15, "1刻": 15, "两刻": 30, "三刻": 45, "3刻": 45}
_FRACTION = any_of(_FRACTIONS)
# After these, a number counts things: "三点20个人".
_COUNTER = "[个份件本张位人名次遍条只台部杯瓶片粒颗块元斤楼层号路岁天周月年起]|小时|分钟|公里"
_MINUTES = (
    rf"{_FRACTION}钟?|{NUMBER}分(?!钟)|(?:\d\d|[零十]{NUMERAL}?|[二三四五]十{NUMERAL}?)(?!\d|{NUMERAL}|{_COUNTER})"
)
_AFTER = "(?:之后|以后|过后|后(?![天年]))"


@rules.reads(f"(?!午夜(?!{NUMBER}))({any_of(PERIODS)})")
def period(name: str) -> Parts:
    return Parts(period=PERIODS[name])


@rules.reads(rf"([早晚])(?!一点(?![半钟]))(?={NUMBER}[点时:])")
@rules.reads("([早晚])(?=$|[ ,。和跟]|提醒|叫我)", Weight.AFTER)
def short_period(name: str) -> Parts:
    return Parts(period=SHORT_PERIODS[name])


@rules.reads(rf"(?!一点)({NUMBER})(?:点|时(?![间候代]))(?:钟|整|多钟?|过?({_MINUTES})(?:({NUMBER})秒)?)?")
@rules.reads(rf"(一)点(?:钟|整|多钟?|过?({_MINUTES})(?:({NUMBER})秒)?|(?=提醒|叫我|喊我|[到至]{NUMBER}点))")
@rules.reads(rf"({NUMBER})[点时]()({NUMBER})秒")
@rules.reads("^(一)点()()$")
@rules.reads("(一)点()()", Weight.BESIDE)  # Alone, it is "a little".
def clock(hour: str, minutes: str | None, seconds: str | None) -> Parts:
    return Parts(clock=Clock(number(hour), _minutes(minutes), number(seconds or "0"), padded=hour.startswith("0")))


@rules.reads(r"(?<=[午上晨晚早])(\d\d?)\.([0-5]\d)(?![\d元块折])", Weight.AFTER)
def dotted_clock(hour: str, minutes: str) -> Parts:
    return clock(hour, minutes, None)


@rules.reads(rf"({NUMBER})点差({_FRACTION}|{NUMBER})分?钟?")
def hour_less_minutes(hour: str, minutes: str) -> Parts:
    return Parts(clock=Clock(number(hour), -_minutes(minutes)))


@rules.reads(rf"(?:中午|正午)差({_FRACTION}|{NUMBER}分)钟?(?!钟|到?{NUMBER}点)")
def minutes_to_noon(minutes: str) -> Parts:
    return Parts(clock=Clock(12, -_minutes(minutes), exact=True))


@rules.reads(rf"差({_FRACTION}|{NUMBER}分)钟?({NUMBER})点")
def minutes_to_hour(minutes: str, hour: str) -> Parts:
    return hour_less_minutes(hour, minutes)


@rules.reads(rf"差({_FRACTION}|{NUMBER}分)钟?到?({any_of(PERIODS)})({NUMBER})点")
def minutes_to_hour_of_period(minutes: str, name: str, hour: str) -> Parts:
    return Parts(clock=hour_less_minutes(hour, minutes).clock, period=PERIODS[name])


@rules.reads(rf"({NUMBER})[到至~-]({NUMBER})点({_MINUTES})?")
def hour_range(first: str, last: str, minutes: str | None) -> Parts:
    return Parts(clock=Clock(number(first)), until=clock(last, minutes, None))


@rules.reads(rf"(?:再?[过等]|再)?({LENGTH})(?:左右)?{_AFTER}(?:的今天)?")
@rules.reads(rf"(?:再?过|再等|再有|等|再|推迟|延后|延迟|倒计时|计时)个?({LENGTH})")
@rules.reads(rf"({LENGTH})(?:之内|以内|内(?![容部存]))")
@rules.reads(rf"(?!{NUMBER}日)({LENGTH})(?=再?(?:提醒|叫|喊)我|的(?:闹钟|倒计时|提醒))")
@rules.reads(rf"^(?!{NUMBER}[日年]$)({LENGTH})$")
def offset(text: str) -> Parts:
    return Parts(offset=length(text))


@rules.reads(rf"(?!{NUMBER}日前)({LENGTH})(?:之前|以前|前)")
def ago(text: str) -> Parts:
    return Parts(offset=-length(text))


@rules.reads(rf"提前({LENGTH})(?=.{{0,8}}(?:提醒|叫|喊|通知|告诉))")
@rules.reads(rf"之?前的?({LENGTH})", Weight.AFTER)
def earlier(text: str) -> Parts:
    return Parts(shift=-length(text))


@rules.reads(rf"[之过]?后的?(?:第(?={NUMBER}天))?({LENGTH})", Weight.AFTER)
def afterwards(text: str) -> Parts:
    return Parts(shift=length(text))


@rules.reads(rf"(?:持续|为期|时长)({LENGTH})")
@rules.reads(rf"(?:连续|一共|共|坚持)(?={NUMBER}个?[天周月星])({LENGTH})", Weight.AFTER)
def lasting(text: str) -> Parts:
    return Parts(length=length(text))


def _minutes(text: str | None) -> int:
    text = (text or "0").rstrip("分钟")
    return _FRACTIONS.get(text) or number(text)


rules.means(f"午夜(?!{NUMBER})", Parts(clock=Clock(24, exact=True)))
rules.means(r"(?<![a-z])am(?=\d)|(?<=\d)am(?![a-z])", Parts(period=Period.MORNING), Weight.BESIDE)
rules.means(r"(?<![a-z])pm(?=\d)|(?<=\d)pm(?![a-z])", Parts(period=Period.AFTERNOON), Weight.BESIDE)
rules.means("这个?时[候间]|这会儿|同一?时间", Parts(clock_as_now=True), Weight.AFTER)
rules.means("现在|此刻|立刻|立即|^马上", Parts(offset=Length()), Weight.NAME)
rules.means("起床|叫醒|吃早[饭餐]|晨跑", Parts(likely_period=Period.MORNING), Weight.HINT)
rules.means("[吃做]晚[饭餐]", Parts(likely_period=Period.DUSK), Weight.HINT)
rules.means(
    "(?!下班[之以]?前)(?:[饭餐课会]|[上下]班|放学|下课|睡觉?|起床|出门|到家|回家)[之以]?[前后时]",
    Parts(needs_hour=True),
    Weight.HINT,
)
