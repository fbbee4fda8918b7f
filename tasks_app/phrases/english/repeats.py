"""Repeats: every day, every other Friday, on weekdays, monthly, ten times."""

import re
from dataclasses import replace

from tasks_app.phrases.english.clocks import PERIOD, PERIODS
from tasks_app.phrases.english.days import NTHS, WEEKDAY, WORKDAY, days_of_month, nth_weekday, weekday_number
from tasks_app.phrases.english.numbers import LENGTH, NUMBER, ORDINAL, UNIT, WHOLE_WORDS, length, number, unit
from tasks_app.phrases.parts import LAST, WEEKEND, WORKING_WEEK, Parts, repeat, weekday_range
from tasks_app.phrases.rules import Rules, Weight, any_of

rules = Rules(WHOLE_WORDS)

_ADVERBS = {
    "hourly": repeat(1, "hour"),
    **dict.fromkeys(("daily", "everyday"), repeat(1, "day")),
    "weekly": repeat(1, "week"),
    **dict.fromkeys(("fortnightly", "biweekly", "bi-weekly"), repeat(2, "week")),
    "monthly": repeat(1, "month"),
    "quarterly": repeat(3, "month"),
    **dict.fromkeys(("yearly", "annually"), repeat(1, "year")),
}
_EVERY = "(?:every!?|each)"
_THROUGH = "(?: ?- ?| to | through | thru )"
_MONDAY_TO_FRIDAY = f"(?:from )?mon(?:day)?{_THROUGH}fri(?:day)?"
_AND = "(?:,? and |, ?| ?[/&] ?| )"
_WEEKDAYS = rf"{WEEKDAY}s?(?:{_THROUGH}{WEEKDAY}s?|(?:{_AND}{WEEKDAY}s?){{0,6}})"
# Before any other word, "weekly" describes a thing: "the weekly report".
_ENDS_CLAUSE = r"(?= ?(?:$|[^a-z ])| (?:at|on|in|to|for|from|until|till|starting|by|that|about|remind)\b)"


def _weekdays(text: str) -> tuple[int, ...]:
    days = [weekday_number(name) for name in re.findall(rf"\b{WEEKDAY}", text)]
    return weekday_range(*days) if re.search(_THROUGH, text) else tuple(sorted(set(days)))


def _interval(text: str | None) -> int:
    return 2 if text == "other" else number(text or "1")


@rules.reads(rf"(?:once )?{_EVERY} (?:single |(other|\d{{1,4}}|{ORDINAL}|{NUMBER}) ?)?({UNIT}|(?<=\d)[mhdw])")
@rules.reads(r"once() (?:an?|per) (hour|day|week|month|year)")
def every(count: str | None, name: str) -> Parts:
    size, base = unit(name)
    return repeat(_interval(count) * size, base)


@rules.reads(rf"{_EVERY} (?=half|\S+ and a half|\S+ hours? and)({LENGTH})")
def every_length(text: str) -> Parts:
    span = length(text)
    return Parts(step=span) if span.seconds else Parts(unclear=text)


@rules.reads(f"({any_of(_ADVERBS)}){_ENDS_CLAUSE}")
@rules.reads(f"^({any_of(_ADVERBS)})")
def adverb(word: str) -> Parts:
    return _ADVERBS[word]


@rules.reads(rf"{_EVERY} (?:(other) )?({_WEEKDAYS})")
@rules.reads(rf"()(?=[a-z]+days\b)({_WEEKDAYS})")
def every_weekday(other: str | None, names: str) -> Parts:
    return replace(repeat(_interval(other), "week"), weekdays=_weekdays(names))


@rules.reads(rf"({WEEKDAY}(?:{_AND}{WEEKDAY}){{1,6}})")
def several_weekdays(names: str) -> Parts:
    return Parts(weekdays=_weekdays(names))


@rules.reads(rf"{_EVERY} (?!second {WEEKDAY}(?! of))({NTHS}) ({WEEKDAY}|{WORKDAY})s?")
def every_nth_weekday(nth: str, name: str) -> Parts:
    return replace(nth_weekday(nth, name), every="month")


@rules.reads(rf"{_EVERY} ((?!second){ORDINAL}(?:{_AND}{ORDINAL}){{0,5}})(?! of (?!the|each|every))")
def every_day_of_month(days: str) -> Parts:
    return replace(days_of_month(days), every="month")


@rules.reads(rf"{_EVERY} (?:(other) )?({PERIOD})")
def every_period(other: str | None, name: str) -> Parts:
    return replace(repeat(_interval(other), "day"), period=PERIODS[name])


@rules.reads(rf"(?:for )?({NUMBER}) (?:times|occurrences)(?! (?:an?|per|daily|every)\b)", Weight.AFTER)
def count(times: str) -> Parts:
    return Parts(count=number(times))


rules.means(
    rf"{_EVERY} {WORKDAY}|{WORKDAY}s|weekday(?= {PERIOD}s)|(?:{_EVERY} week|weekly),? {_MONDAY_TO_FRIDAY}",
    Parts(every="week", weekdays=WORKING_WEEK),
)
rules.means(f"{_MONDAY_TO_FRIDAY},? (?:{_EVERY} week|weekly)", Parts(every="week", weekdays=WORKING_WEEK))
rules.means(_MONDAY_TO_FRIDAY, Parts(every="week", weekdays=WORKING_WEEK, may_be_range=True))
rules.means(rf"(?:{_EVERY} )?official work(?:ing)? ?days?", Parts(every="day", official_workdays=True))
rules.means(f"{_EVERY} weekend|weekends", Parts(every="week", weekdays=WEEKEND))
rules.means(f"{_EVERY} last day", Parts(every="month", days=(LAST,)))
rules.means(
    f"{_EVERY}(?= (?:{NUMBER} |{ORDINAL} (?:of )?)?(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*\\b)",
    Parts(every="year"),
    Weight.BESIDE,
)
rules.doubts(
    rf"(?:twice|thrice|{NUMBER} times) (?:(?:an?|per|every) {UNIT}|daily|weekly|monthly)|bi-?monthly|alternate \w+",
    rf"every (?:few|couple|so often|now and|second {WEEKDAY})",
)
