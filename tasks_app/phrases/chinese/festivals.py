"""Lunar dates, festivals and solar terms: 农历五月初五, 腊月廿三, 中秋节, 冬至."""

from tasks_app.lunar import SOLAR_TERMS
from tasks_app.phrases import feasts
from tasks_app.phrases.chinese.numbers import NUMBER, NUMERAL, number
from tasks_app.phrases.feasts import lunar, solar
from tasks_app.phrases.parts import Parts
from tasks_app.phrases.rules import Rules, Weight, any_of

rules = Rules()

_FESTIVALS = {
    "元旦": solar(1, 1),
    "情人节": solar(2, 14),
    "女生节": solar(3, 7),
    "(?:三八)?妇女节|三八节|女神节": solar(3, 8),
    "植树节": solar(3, 12),
    "白色情人节": solar(3, 14),
    "消费者权益日": solar(3, 15),
    "愚人节": solar(4, 1),
    "(?:世界)?地球日": solar(4, 22),
    "(?:五一)?(?:国际)?劳动节|五一": solar(5, 1),
    "(?:五四)?青年节": solar(5, 4),
    "护士节": solar(5, 12),
    "(?:六一)?(?:国际)?儿童节|六一": solar(6, 1),
    "建党节": solar(7, 1),
    "(?:八一)?建军节": solar(8, 1),
    "教师节": solar(9, 10),
    "(?:十一)?国庆": solar(10, 1),
    "万圣[节夜]": solar(10, 31),
    "双十一|双11|光棍节": solar(11, 11),
    "双十二|双12": solar(12, 12),
    "平安夜": solar(12, 24),
    "圣诞|耶诞": solar(12, 25),
    "跨年夜": solar(12, 31),
    "复活节": feasts.EASTER,
    "母亲节": feasts.MOTHERS_DAY,
    "父亲节": feasts.FATHERS_DAY,
    "感恩节": feasts.THANKSGIVING,
    "黑色星期五": feasts.BLACK_FRIDAY,
    "春节|农历新年|过年": lunar(1, 1),
    "元宵节|元宵(?=$|那天|提醒)|上元节": lunar(1, 15),
    "龙抬头": lunar(2, 2),
    "端午": lunar(5, 5),
    "七夕(?:情人节)?": lunar(7, 7),
    "中元节": lunar(7, 15),
    "中秋": lunar(8, 15),
    "重阳": lunar(9, 9),
    "腊八": lunar(12, 8),
    "除夕夜?|大?年三十|大年夜": feasts.LUNAR_NEW_YEARS_EVE,
}
_NOT_A_THING = "(?!节?(?:礼|快乐|树|老人|装饰|贺卡|祝福|粥|蒜|晚会|上河图))"
_ALSO_WORDS = ("小雪", "大雪", "雨水", "小满", "白露", "小寒")  # Weather, or someone's name.
_NAMED_MONTHS = {"正": 1, "冬": 11, "腊": 12}
_LUNAR = "(?:农历|阴历|旧历)的?"
_LUNAR_ONLY_DAY = f"(?:初(?:[一二三四五六七八九十]|10|[1-9])|廿{NUMERAL}?)"

for _names, _parts in _FESTIVALS.items():
    rules.means(f"(?:{_names}){_NOT_A_THING}节?", _parts, Weight.NAME)


@rules.reads(rf"({any_of(set(SOLAR_TERMS) - set(_ALSO_WORDS))}){_NOT_A_THING}(?:节气?)?", Weight.NAME)
@rules.reads(rf"(?:^|(?<=年))({any_of(_ALSO_WORDS)})(?:节气|(?=$|那天|当天))", Weight.NAME)
def solar_term(name: str) -> Parts:
    return feasts.term(name)


@rules.reads(rf"{_LUNAR}(闰)?({NUMBER}|[正冬腊])月({_LUNAR_ONLY_DAY}|{NUMBER})[日号]?")
@rules.reads(rf"(闰)?({NUMBER})月({_LUNAR_ONLY_DAY})日?")
@rules.reads(rf"(闰)?([正冬腊]|(?<=闰){NUMBER})月({_LUNAR_ONLY_DAY}|{NUMBER})[日号]?")
def lunar_date(leap: str | None, month: str, day: str) -> Parts:
    return Parts(
        lunar=True,
        leap_month=bool(leap) or None,
        month=_NAMED_MONTHS.get(month) or number(month),
        days=(number(day.removeprefix("初")),),
    )


@rules.reads(rf"大?年初({NUMERAL})")
def day_of_new_year(day: str) -> Parts:
    return lunar(1, number(day))


@rules.reads(rf"初({NUMERAL})(?:[、和,]?(十五))?", Weight.BESIDE)  # Alone, 初二 is a year at school.
@rules.reads(rf"{_LUNAR}初?({NUMBER})(?:[、和,]?(十五))?(?![月年\d]|{NUMERAL})[日号]?")
def lunar_days(first: str, second: str | None) -> Parts:
    return Parts(lunar=True, days=tuple(number(day) for day in (first, second) if day))


rules.means(_LUNAR, Parts(lunar=True))
rules.means("公历|阳历", Parts(), Weight.BESIDE)
rules.doubts("小年夜?(?!轻)|[正冬腊]月")  # The north and the south keep 小年 on different days.
rules.doubts("假期|期间|长假|放假前", weight=Weight.AFTER)
