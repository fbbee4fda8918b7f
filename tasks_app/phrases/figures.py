"""Dates and times written in figures, which look the same in both languages."""

from dataclasses import replace
from datetime import UTC

from tasks_app.phrases.parts import Clock, Parts
from tasks_app.phrases.rules import Rules, Weight

rules = Rules(r"(?<![0-9a-z$£€¥#/_])(?<!\d[.:])(?:{})(?![0-9a-z%/_]|[.:]\d)")

# What follows a quantity, as in "1/2 cup" or "3.5元".
_MEASURE = (
    r" ?(?:cups?|tsp|tbsp|inch|miles?|k[gm]|pills?|tablets?|[元块斤个杯片勺页章题米折倍万岁人楼版]"
    r"|(?:h|hr|hour|min|minute|off?|lb|oz|pound|ounce|gallon|pint|quart|lit(?:re|er)|t(?:ea|able)spoon|yard|dose|dozen)s?\b)"
)
# A common fraction between a verb and its noun: "read 1/3 book", unlike "dentist on 1/3" or "party 1/3 at six".
_FRACTION = (
    r"(?:(?<=buy )|(?<=add )|(?<=take )|(?<=use )|(?<=get )|(?<=read )|(?<=eat )|(?<=cut )|(?<=order ))"
    r"(?:1/[2348]|2/3|3/[48]|[57]/8)(?= (?!at\b)[a-z])"
)


def written_clock(hour: str, minute: str | None = None, second: str | None = None) -> Clock:
    """A leading zero marks the 24-hour clock."""
    return Clock(int(hour), int(minute or 0), int(second or 0), padded=hour.startswith("0"))


def full_year(year: str) -> int:
    return int(year) + (2000 if len(year) == 2 else 0)


@rules.reads(r"(\d\d?):(\d\d)(?::(\d\d))?(?:h| ?hrs)?")
def clock(hour: str, minute: str, second: str | None) -> Parts:
    return Parts(clock=written_clock(hour, minute, second))


@rules.reads(r"([01]?\d|2[0-3])()-(\d\d?):(\d[05])(?!-)")
@rules.reads(r"(\d\d?):(\d[05])-([01]?\d|2[0-4])()(?![-点时日号月]| ?(?:o'? ?clock|min))")
def _clock_range(hour: str, minute: str, end_hour: str, end_minute: str) -> Parts:
    """Only one end has its minutes: "10-11:30"."""
    return Parts(clock=written_clock(hour, minute), until=Parts(clock=written_clock(end_hour, end_minute)))


@rules.reads(r"(\d{4})-(\d\d)-(\d\d)[t _](\d\d):(\d\d)(?::(\d\d)(?:\.\d{1,9})?)?(z)?")
@rules.reads(r"(20\d\d)(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)?(z)?")
def iso_8601(year: str, month: str, day: str, hour: str, minute: str, second: str | None, utc: str | None) -> Parts:
    clock = Clock(int(hour), int(minute), int(second or 0), padded=True)
    return replace(year_first(year, month, day), clock=clock, zone=UTC if utc else None)


@rules.reads(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)[日号]?")
@rules.reads(r"(20\d\d) (?:- )?(0?[1-9]|1[0-2]) (?:- )?(\d\d?)", Weight.NAME)
@rules.reads(r"(20\d\d)(0[1-9]|1[0-2])([0-3]\d)", Weight.NAME)
def year_first(year: str, month: str, day: str) -> Parts:
    return Parts(year=int(year), month=int(month), days=(int(day),))


@rules.reads(r"(\d\d?)[-/](\d\d?)[-/](\d{4}|\d\d)")
@rules.reads(r"(\d\d?)/(\d\d?), ?(20\d\d)")
@rules.reads(r"(\d\d?) (?:- )?(\d\d?) (?:- )?(20\d\d)", Weight.NAME)
def year_last(first: str, second: str, year: str) -> Parts:
    return month_and_day(first, second, full_year(year))


@rules.reads(r"(\d\d?)\.(\d\d?)\.(\d{4})")
@rules.reads(r"(\d\d)\.(\d\d)\.([2-4]\d)", Weight.NAME)
def dotted(first: str, second: str, year: str) -> Parts:
    """Most who write dots put the day first, but not all."""
    if int(first) != int(second) and max(int(first), int(second)) <= 12:
        return Parts(unclear=f"{first}.{second}.{year}")
    return year_last(first, second, year)


@rules.reads(rf"(?!24/7|50/50)(\d\d?)/(\d\d?)(?!{_MEASURE})[日号]?", Weight.NAME)
@rules.reads(rf"(0\d|1[0-2])-([0-3]\d)(?!-|{_MEASURE}|[点时分])", Weight.NAME)
@rules.reads(r"(1[0-2]|[1-9])[-.](\d\d?)(?=[上下中早晚]| (?:at )?\d\d?(?:[:点]| ?[ap]m))")
@rules.reads(r"(\d\d?)·(\d\d?)", Weight.NAME)
@rules.reads(r"(\d\d?)[-.](\d\d?)[日号](?![线楼])")
@rules.reads(rf"(?<=\bon )(\d\d?)[-.](\d\d?)(?! ?[ap]\.?m|{_MEASURE})")
@rules.reads(r"(1[3-9]|[23]\d)\.(1[0-2]|0?[1-9])\.(?= )", Weight.NAME)
def month_and_day(first: str, second: str, year: int | None = None) -> Parts:
    """The month comes first, unless it cannot."""
    month, day = (int(second), int(first)) if int(first) > 12 else (int(first), int(second))
    return Parts(year=year, month=month, days=(day,))


rules.doubts(r"\d\d?:\d{3,}|\d\d?:\d\d\.\d+|(?<=at )\d\d?:\d")
rules.doubts(r"\d\d?:\d[1-46-9]-\d\d?(?![-:点时]| ?[ap]\.?m)|\d\d?-\d\d?:\d[1-46-9]")  # A range, or "John 3:16-18".
rules.ignores(_FRACTION)
rules.ignores(r"https?://[!-~]+", r"www\.[!-~]+", r"[\w.+-]{1,64}@[\w-]+\.[\w.]+", r"《[^《》]{1,60}》")
