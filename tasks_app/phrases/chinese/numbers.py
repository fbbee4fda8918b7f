"""Numbers and lengths of time, in figures or Chinese numerals."""

import re

from tasks_app.phrases.parts import Length, Unit
from tasks_app.phrases.rules import any_of

_DIGITS = {**{digit: value for value, digit in enumerate("零一二三四五六七八九")}, "两": 2, "俩": 2, "仨": 3}
_PLACES = {"十": 10, "百": 100, "千": 1000}
_UNITS: dict[str, tuple[int, Unit]] = {
    **dict.fromkeys(("秒", "秒钟", "s"), (1, "second")),
    **dict.fromkeys(("分", "分钟", "min", "mins"), (1, "minute")),
    **dict.fromkeys(("刻", "刻钟"), (15, "minute")),
    **dict.fromkeys(("小时", "钟头", "钟", "h"), (1, "hour")),
    **dict.fromkeys(("天", "日"), (1, "day")),
    **dict.fromkeys(("周", "星期", "礼拜"), (1, "week")),
    "月": (1, "month"),
    "季度": (3, "month"),
    "年": (1, "year"),
}

NUMERAL = "[零一二两三四五六七八九十廿卅]"
NUMBER = rf"(?:(?<![\d.])\d\d?(?!\d)|{NUMERAL}{{1,3}})"  # Up to 99.
_AMOUNT = r"(?:(?<![\d.])\d{1,5}(?:\.\d\d?)?|[零一二两俩仨三四五六七八九十百千]{1,7}|半)"
UNIT = any_of(_UNITS)
# "三月" is March and "2027年" a year, so neither is a length.
_TERM = rf"(?!\d{{4}}年){_AMOUNT}(?:个半?|(?!月)|(?<=[半俩仨])){UNIT}半?"
LENGTH = rf"(?![零又])(?:[零又]?{_TERM}){{1,3}}"
_TERM_GROUPS = re.compile(rf"({_AMOUNT})个?(半)?({UNIT})(半(?!个?{UNIT}))?")


def number(text: str) -> int:
    """Reads 25, 二十五, 廿五 and 二零二五. Raises ValueError for a rough number such as 两三."""
    if text.isascii():
        return int(text)
    text = text.replace("廿", "二十").replace("卅", "三十")
    if _PLACES.keys().isdisjoint(text) and (len(text) == 4 or text[0] == "零"):
        return int("".join(str(_DIGITS[digit]) for digit in text))
    if re.search("[^十百千零]{2}|十.?十", text):
        raise ValueError(text)
    total, digit = 0, 0
    for character in text:
        if character in _PLACES:
            total, digit = total + (digit or 1) * _PLACES[character], 0
        else:
            digit = _DIGITS[character]
    return total + digit * (10 if text[-2:-1] == "百" else 1)  # 一百二 is 120.


def unit(text: str) -> tuple[int, Unit]:
    return _UNITS[text]


def length(text: str) -> Length:
    total, text = Length(), text.replace("分半钟", "分半")  # Elsewhere 半钟 is half an hour.
    for amount, half, name, half_after in _TERM_GROUPS.findall(text):
        count = 0.5 if amount == "半" else float(amount) if amount.isascii() else number(amount)
        size, base = _UNITS[name]
        total += Length.of((count + (0.5 if half or half_after else 0)) * size, base)
    return total
