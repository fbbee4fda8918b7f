"""Numbers and lengths of time, in figures or words."""

import re

from tasks_app.phrases.parts import Length, Unit
from tasks_app.phrases.rules import any_of

WHOLE_WORDS = r"\b(?<![$£€#/])(?<!\d[.:])(?:{})(?![0-9a-z_])"

_ONES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = ["ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"]
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_FIRSTS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_TENTHS = ["tenth", "eleventh", "twelfth", *(f"{teen}th" for teen in _TEENS[3:]), "twentieth"]
_VALUES = {
    **{word: value for value, word in enumerate(_ONES + _TEENS, 1)},
    **{word: value for value, word in enumerate(_FIRSTS + _TENTHS, 1)},
    **{word: value * 10 for value, word in enumerate(_TENS, 2)},
    **{"thirtieth": 30, "oh": 0, "o": 0},
}
_UNITS: dict[str, tuple[int, Unit]] = {
    **dict.fromkeys(("second", "sec", "s"), (1, "second")),
    **dict.fromkeys(("minute", "min", "m"), (1, "minute")),
    **dict.fromkeys(("hour", "hr", "h"), (1, "hour")),
    **dict.fromkeys(("day", "d"), (1, "day")),
    **dict.fromkeys(("week", "wk", "w"), (1, "week")),
    "fortnight": (2, "week"),
    **dict.fromkeys(("month", "mo"), (1, "month")),
    "quarter": (3, "month"),
    **dict.fromkeys(("year", "yr", "y"), (1, "year")),
}
_AMOUNTS = {
    **dict.fromkeys(("a", "an", "another"), 1),
    **dict.fromkeys(("a couple", "a couple of", "couple of"), 2),
    **dict.fromkeys(("half", "half a", "half an", "a half", "1/2", "1/2 an"), 0.5),
    **dict.fromkeys(("quarter of an", "a quarter of an", "a quarter", "1/4", "1/4 of an"), 0.25),
    **dict.fromkeys(("three quarters of an", "three-quarters of an", "3/4", "3/4 of an"), 0.75),
    **dict.fromkeys(("a hundred", "one hundred"), 100),
}

ONES = any_of(_ONES)
TEN_UP = rf"(?:{any_of(_TENS)}(?:[ -]{ONES})?|{any_of(_TEENS)})"
NUMBER = rf"(?:\d\d?|{TEN_UP}|{ONES})"
HOUR = rf"(?:\d\d?|{any_of(_ONES + _TEENS[:3])})"
ORDINAL = rf"(?:\d\d? ?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[ -]?)?{any_of(_FIRSTS)}|{any_of(_TENTHS)}|thirtieth)"
UNIT = rf"{any_of(name for name in _UNITS if len(name) > 1)}s?"
_FIGURES = r"\d{1,5}(?:\.\d\d?)?"
_AMOUNT = rf"(?:{_FIGURES}|{TEN_UP}|{any_of(_AMOUNTS)}|{ONES})"
_HALF = " and a (?:half|quarter)"
_FRACTIONS = {" and a half": 0.5, " and a quarter": 0.25, "": 0}
_TERM = (
    rf"(?!a quarter(?![ -](?:of|hour)))(?:{_AMOUNT}(?:{_HALF}| more)?[ -]?{UNIT}(?:{_HALF}(?! {UNIT}))?"
    rf"|{_FIGURES} ?[smhdwy]|(?:1/2|[13]/4) ?h)(?![a-z])"
)
LENGTH = rf"(?![ ,])(?:(?:,? and |,? )?{_TERM}){{1,4}}"
_TERM_GROUPS = rf"(?!and)({_AMOUNT})({_HALF})?(?: more)?[ -]?({any_of(_UNITS)})s?(?![a-z])({_HALF}(?! {UNIT}))?"


def number(text: str) -> int:
    """Reads 21, 21st, twenty-one and twenty first."""
    if figures := re.match(r"\d+", text):
        return int(figures[0])
    return sum(_VALUES[word] for word in re.findall(any_of(_VALUES), text))


def unit(text: str) -> tuple[int, Unit]:
    return _UNITS.get(text) or _UNITS[text.removesuffix("s")]


def length(text: str) -> Length:
    total = Length()
    for amount, half, name, half_after in re.findall(_TERM_GROUPS, text):
        count = _AMOUNTS.get(amount) or (float(amount) if amount[0].isdigit() else number(amount))
        size, base = _UNITS[name]
        total += Length.of((count + _FRACTIONS[half or half_after]) * size, base)
    return total
