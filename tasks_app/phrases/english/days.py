"""Days: tomorrow, next Friday, the 3rd of May, the last Monday of the month."""

import re
from dataclasses import replace

from tasks_app.phrases.english.clocks import PERIOD
from tasks_app.phrases.english.numbers import NUMBER, ONES, ORDINAL, UNIT, WHOLE_WORDS, number
from tasks_app.phrases.figures import full_year
from tasks_app.phrases.parts import (
    END_OF_DAY,
    FRIDAY,
    LAST,
    MONDAY,
    SATURDAY,
    WORKING_WEEK,
    Clock,
    Length,
    Parts,
    Period,
)
from tasks_app.phrases.rules import Rules, Weight

rules = Rules(WHOLE_WORDS)

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_STEPS = {"last": -1, "this": 0, "the": 0, "next": 1, "the next": 1, "the following": 1}

MONTH = (
    r"(?:jan(?:uary)?|feb(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_PLAIN_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds|thu(?:rs?)?|fri)"
WEEKDAY = rf"(?:{_PLAIN_WEEKDAY}|wed|sat|sun)"
WORKDAY = "(?:week ?day|work(?:ing)? ?day|business day)"
NTHS = rf"(?:{ORDINAL}|last)(?:(?:,? and |, ?| ?& ?)(?:the )?(?:{ORDINAL}|last)){{0,3}}"
_WHICH = "(last|this|next|the next|the following)"
_TOMORROW = r"(?:(?:to|2)mm?orr?ow?|tomm?(?:rr?ow|orr?w|arr?ow)|tmrw?|tmw|tomoz)"
_NOT_A_TIME = rf"(?![:.]\d| ?[ap]\.?m\b| o'?clock| {UNIT}\b)"
_DAY = rf"(?:{ORDINAL}|{NUMBER}{_NOT_A_TIME})"
_NTH_DAY = rf"(?:{ORDINAL}|\d\d?)"
_THROUGH = " ?(?:-|to|through|thru|until|till) ?(?:the )?"
_FIELD = rf"(?:\d{{4}}|\d\d?|{MONTH})"
_BEFORE_MONTH = "(?:(?:in|of|during|next|this) |(?<=until )|(?<=starting ))"  # Alone, May and June are names.
_YEAR = rf"(?:(?:,? (?:in |of )?|[-/.,]|(?<=[a-z]))((?:19|20)\d\d|(?<=[-/])\d\d){_NOT_A_TIME}|,? '(\d\d))?"
_ENDS_CLAUSE = (
    r"(?=$|[,.;!?)]| (?:at|to|of|for|in|and|around|by|i|we|about|that|every|each|from|until|next|this|remind"
    r"|please|if|or|with|is|so|but|then|because|when|works|would|will|instead|ok|okay)\b| \d)"
)


def weekday_number(name: str) -> int:
    return _WEEKDAYS.index(name[:3])


def _month(name: str) -> int:
    return _MONTHS.index(name[:3]) + 1


@rules.reads(rf"(this coming|the coming|coming|upcoming|the following|following|this|next) ({WEEKDAY})")
@rules.reads(rf"(last) ({WEEKDAY})(?! (?:of|in) (?!the {PERIOD}))")
@rules.reads(rf"()({_PLAIN_WEEKDAY})\.?")
@rules.reads(r"(on|by) (wed|sat|sun)")
@rules.reads(r"^()(wed|sat|sun)\.?$")
@rules.reads(r"()(wed|sat|sun)\.?", Weight.BESIDE)
def weekday(which: str, name: str) -> Parts:
    """Weeks start on Monday, and "next Friday" is the Friday of next week."""
    weeks_ahead = {"next": 1, "following": 1, "the following": 1, "last": -1}.get(which)
    return Parts(weekdays=(weekday_number(name),), weeks_ahead=weeks_ahead, today_counts=which == "this" or None)


@rules.reads(rf"(?:the )?(?:(night|evening) before|(eve) of)(?= (?:{WEEKDAY}|{MONTH}|the \d|\d))")
def eve(name: str | None, _eve: str | None) -> Parts:
    return Parts(shift=Length(days=-1), period=Period.EVENING if name else None)


@rules.reads(rf"(?:the )?({WEEKDAY}) after next")
def weekday_after_next(name: str) -> Parts:
    return Parts(weekdays=(weekday_number(name),), weeks_ahead=2)


@rules.reads(rf"({WEEKDAY}) week(?=$|[,.!?]| at )")
def weekday_a_week_on(name: str) -> Parts:
    return Parts(weekdays=(weekday_number(name),), shift=Length(days=7))


@rules.reads(r"(?:over |at |on )?(this|next|the) weekend")
def weekend(which: str) -> Parts:
    return Parts(weekdays=(SATURDAY,), weeks_ahead=_STEPS[which], today_counts=True)


@rules.reads(rf"{_WHICH} (week|wk|month|year)")
def relative_stretch(which: str, name: str) -> Parts:
    return _ahead(name, _STEPS[which])


@rules.reads(r"the (week|month|year) after next")
def stretch_after_next(name: str) -> Parts:
    return _ahead(name, 2)


def _ahead(name: str, steps: int) -> Parts:
    if name in ("week", "wk"):
        return Parts(weeks_ahead=steps)
    return Parts(months_ahead=steps) if name == "month" else Parts(years_ahead=steps)


@rules.reads(rf"({MONTH})(?:\.? ?|, ?|[-/]| the )({_DAY}){_YEAR}")
def month_then_day(month: str, day: str, year: str | None = None, short_year: str | None = None) -> Parts:
    year = year or short_year
    return Parts(year=full_year(year) if year else None, month=_month(month), days=(number(day),))


@rules.reads(
    rf"(?:the )?({ORDINAL}|{NUMBER})(?: day)?(?: of |(?<=st|nd|rd|th) in |[-/.]? ?|, (?={MONTH}[.!?]?$))"
    rf"({MONTH})(?! \d\d?(?:st|nd|rd|th)?\b{_NOT_A_TIME}){_YEAR}"
)
@rules.reads(rf"(?:the )?({ORDINAL}) (?:of )?({MONTH}),? ()(\d\d){_NOT_A_TIME}{_ENDS_CLAUSE}")
def day_then_month(day: str, month: str, year: str | None, short_year: str | None) -> Parts:
    return month_then_day(month, day, year, short_year)


@rules.reads(rf"(\d{{4}})[-/ ,]{{0,2}}({MONTH})[-/ ]?({_DAY})")
def year_then_month(year: str, month: str, day: str) -> Parts:
    return month_then_day(month, day, year)


@rules.reads(rf"((?=[\w/.-]{{0,13}}\d{{4}})(?=[\d/.-]{{0,8}}[a-z]){_FIELD}[-/.]{_FIELD}[-/.]{_FIELD})")
def fields_in_any_order(text: str) -> Parts:
    """A month's name and a four-digit year leave no doubt about which field is which."""
    month, day, year = sorted(re.split("[-/.]", text), key=lambda field: (field.isdigit(), len(field)))
    return month_then_day(month, day, year) if day.isdigit() else Parts(unclear=text)


@rules.reads(rf"(\d\d?)/({MONTH})/(\d{{4}}):(\d\d):(\d\d)(?::(\d\d))?")
def log_stamp(day: str, month: str, year: str, hour: str, minute: str, second: str | None) -> Parts:
    return replace(month_then_day(month, day, year), clock=Clock(int(hour), int(minute), int(second or 0), exact=True))


@rules.reads(rf"({WEEKDAY}),? (?:the )?(\d\d?)(?=[.!?]?$|,? at (?!night))")
def weekday_and_number(name: str, figures: str) -> Parts:
    """Up to 12, the number may be the hour as well as the day."""
    if int(figures) <= 12:
        return Parts(unclear=f"{name} {figures}")
    return Parts(weekdays=(weekday_number(name),), days=(int(figures),))


@rules.reads(rf"(?:in )?({NUMBER}) ({WEEKDAY})s from (?:now|today)")
def weekdays_from_now(count: str, name: str) -> Parts:
    return Parts(weekdays=(weekday_number(name),), shift=Length.of(number(count) - 1, "week"))


@rules.reads(rf"({MONTH}) (\d\d?) ?(?:-|to|through) ?(\d\d?){_NOT_A_TIME}")
@rules.reads(rf"({MONTH}) ({ORDINAL}){_THROUGH}({ORDINAL})(?! (?:of )?{MONTH}\b){_ENDS_CLAUSE}")
def day_range(month: str, first: str, last: str) -> Parts:
    return Parts(month=_month(month), days=(number(first),), until=Parts(days=(number(last),)))


@rules.reads(rf"(?:from )?(?:the )?({_NTH_DAY}){_THROUGH}({_NTH_DAY}) (?:of )?({MONTH})(?! \d\d?\b)")
@rules.reads(rf"between (?:the )?({_NTH_DAY}) and (?:the )?({_NTH_DAY}) (?:of )?({MONTH})(?! \d\d?\b)")
def day_range_then_month(first: str, last: str, month: str) -> Parts:
    return day_range(month, first, last)


@rules.reads(rf"{_BEFORE_MONTH}({MONTH})(?![-/., ]{{0,2}}(?:the )?{_DAY}\b)(?: (20\d\d))?")
def month(name: str, year: str | None) -> Parts:
    return Parts(month=_month(name), year=int(year) if year else None)


@rules.reads(
    rf"(?:(?:on|by|before|for) |(?<=until ))the ({ORDINAL}(?:(?:,| and|, and) (?:the )?{ORDINAL}){{0,5}})"
    rf"(?! (?:of|in) {MONTH}\b){_ENDS_CLAUSE}"
)
@rules.reads(rf"the (\d\d?(?:st|nd|rd|th)){_ENDS_CLAUSE}")
@rules.reads(rf"(?:the )?({ORDINAL})(?: day)?(?= (?:of the|(?:of )?(?:this|next|every|each)) month)")
@rules.reads(rf"(?:the )?({ORDINAL})(?! (?:floor|time|grade|place|round|half|draft|dose|thing|aid))", Weight.AFTER)
@rules.reads(rf"the ({ORDINAL})(?= at )", Weight.BESIDE)
@rules.reads(r"(?:the )?(\d\d?)(?= of (?:the|this|next) month)")
@rules.reads(r"(?:on day |(?<=t month ))(\d\d?)(?=[.!?]?$|,? at )")
@rules.reads(rf"the (?!first|second|third)({ORDINAL})(?=[.!?]?$)", Weight.NAME)
@rules.reads(r"(\d\d?(?:st|nd|rd|th))(?=[.!?]?$| at \d)", Weight.NAME)
@rules.reads(r"on (?:the )?(\d\d?)(?! \d\d? \d{4})(?=[.!?]?$|,? (?:at )?\d)")
@rules.reads(r"for the (\d\d?)(?=[.!?]?$)")
def days_of_month(text: str) -> Parts:
    return Parts(days=tuple(number(day) for day in re.findall(rf"{ORDINAL}|\d+", text)))


@rules.reads(
    r"(?:the )?(end|last day|start|beginning|first day) (?:of|(?<=day )in) "
    rf"(?:(?:(the|this|next) )?(week|month|year)|({MONTH})(?!\.? \d\d?(?!\d)))"
)
def edge(side: str, which: str | None, name: str | None, month: str | None) -> Parts:
    """The week ends on Friday, as it does at work."""
    is_start = side in ("start", "beginning", "first day")
    steps = _STEPS[which] if which in ("this", "next") else None
    if name == "week":
        return Parts(weeks_ahead=steps, weekdays=(MONDAY if is_start else FRIDAY,), today_counts=True)
    day = (1 if is_start else LAST,)
    if name == "year":
        return Parts(years_ahead=steps, month=1 if is_start else 12, days=day)
    return Parts(months_ahead=steps, month=_month(month) if month else None, days=day)


@rules.reads(rf"(?:the )?({NTHS}) ({WEEKDAY}|{WORKDAY})s?(?= (?:of|in|next|every|each) | this (?:month|{MONTH})\b)")
@rules.reads(rf"(?:(?<=month )|(?<=months )|(?<=monthly ))(?:on )?(?:the )?({NTHS}) ({WEEKDAY}|{WORKDAY})s?")
def nth_weekday(nth: str, name: str) -> Parts:
    weekdays = WORKING_WEEK if re.fullmatch(WORKDAY, name) else (weekday_number(name),)
    first, *others = (LAST if word == "last" else number(word) for word in re.findall(f"{ORDINAL}|last", nth))
    return Parts(nth=first, other_nths=tuple(others) or None, weekdays=weekdays)


@rules.reads(r"(?:in |of )?(20\d\d)", Weight.AFTER)
@rules.reads(rf"(?:in )?(20[2-4]\d)(?=,? (?:on )?(?:\d\d? )?{MONTH}\b)", Weight.BESIDE)
def year(digits: str) -> Parts:
    return Parts(year=int(digits))


@rules.reads(rf"(?:in |of )?two thousand(?: and)? ({NUMBER})", Weight.AFTER)
@rules.reads(rf"(?:in |of )?twenty ((?:twenty|thirty)(?:[ -]{ONES})?)", Weight.BESIDE)
def year_in_words(rest: str) -> Parts:
    return Parts(year=2000 + number(rest))


rules.means("today", Parts(days_ahead=0))
rules.means(f"{_TOMORROW}|the (?:next|following) day", Parts(days_ahead=1))
rules.means(f"(?:the )?day after {_TOMORROW}", Parts(days_ahead=2))
rules.means(f"next day{_ENDS_CLAUSE}", Parts(days_ahead=1), Weight.NAME)
rules.means("(?:the )?next week ?day", Parts(days_ahead=1, skips_weekend=True))
rules.means("yesterday", Parts(days_ahead=-1))
rules.means(
    rf"(?:the )?end of(?= (?:the |this |next )?(?:tomorrow|[a-z]+day|\d\d?(?:st|nd|rd|th)|{MONTH}\.? \d\d?(?!\d)))",
    Parts(clock=END_OF_DAY),
    Weight.BESIDE,
)
rules.means("of (?:the|a) month", Parts(today_counts=True), Weight.AFTER)
rules.means("eom|month[- ]end|(?:the )?(?:last day|end)(?= of (?:every|each) month)", Parts(days=(LAST,)))
rules.means("eow", Parts(weekdays=(FRIDAY,), today_counts=True))
