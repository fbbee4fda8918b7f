"""Times of day and offsets: 7:15pm, a quarter to eight, in half an hour."""

from dataclasses import replace

from tasks_app.phrases.english.numbers import HOUR, LENGTH, NUMBER, ONES, TEN_UP, UNIT, WHOLE_WORDS, length, number
from tasks_app.phrases.parts import END_OF_DAY, Clock, Length, Parts, Period
from tasks_app.phrases.rules import Rules, Weight, any_of, either

rules = Rules(WHOLE_WORDS)

PERIODS = {"morning": Period.MORNING, "afternoon": Period.AFTERNOON, "evening": Period.EVENING, "night": Period.NIGHT}
PERIOD = any_of(PERIODS)

_MINUTES = rf"(?:[:.]\d\d(?::\d\d)?| [0-5]\d(?= ?[ap]\.?m\b)|[ -](?:{TEN_UP}|oh?[ -]{ONES}))"
_HALF_OF_DAY = r"(?:(?: in the)? ?[ap] ?\.? ?m\b(?: ?\.)?|(?<=\d)[ap]\b)"
_OCLOCK = r"(?: ?o'? ?clock)"
_ROUGHLY = r"(?:about|around|roughly|approx(?:imately|\.)?)"
_HOUR_OF_24 = r"(?:[01]\d|2[0-3])"
_AT = rf"(?:(?:at|@) ?(?:{_ROUGHLY} |exactly |~)?|around |by |before |(?<=til )|(?<=till )|(?<=it to ))"
# After a number, these show that it counts something: "at 5 dollars", "around 3 people".
_COUNTED = (
    rf"[.:/,]?\d| ?%|[ -](?:{UNIT}|percent|dollars?|bucks|euros?|degrees|people|of|points?|times|miles|km|kg|pages?"
    r"|things?|items?|places?|more|another|each|hundred|thousand|million|point|\w+ (?:st|street|road|rd|ave|avenue))\b"
)
_ASKS_TO_WAIT = either(
    *(f"(?<={verb} )" for verb in ("timer", "remind me", "snooze", "snooze it", "postpone", "postpone it"))
)
_ENDS_CLAUSE = r"(?=$|[,.!?]| (?:to|for|with|in|on|at|this|tonight|tomorrow|today|please|remind)\b)"


def _clock(hour: str, minutes: str | None = None, half: str | None = None) -> Clock:
    minute, _, second = (minutes or "0").lstrip(":. -").partition(":")
    clock = Clock(number(hour), number(minute), int(second or 0), padded=hour.startswith("0"))
    if not half:
        return clock
    is_pm = "p" in half
    if (clock.hour > 12 and not is_pm) or (clock.hour == 0 and is_pm) or clock.hour > 23:
        raise ValueError(hour)
    return replace(clock, hour=clock.hour % 12 + 12 * is_pm, exact=True)


@rules.reads(rf"({HOUR})({_MINUTES}|(?<=[a-z]) {ONES})?{_OCLOCK}?({_HALF_OF_DAY})")
@rules.reads(rf"(\d\d?)(\d\d)({_HALF_OF_DAY})")
@rules.reads(rf"({HOUR})({_MINUTES})?(?:{_OCLOCK}|[ -]?ish| sharp)")
@rules.reads(rf"({HOUR})({_MINUTES})?(?= (?:in the|at) {PERIOD})")
@rules.reads(
    rf"{_AT}({HOUR})({_MINUTES}|h\d\d)?(?:{_OCLOCK}?({_HALF_OF_DAY})|{_OCLOCK}|[ -]?ish| sharp|(?!{_COUNTED}))"
)
@rules.reads(rf"(?:at|@) ?([01]\d|2[0-3]|\d)([0-5]\d)(?:({_HALF_OF_DAY})| ?h(?:ou)?rs|{_ENDS_CLAUSE})")
@rules.reads(rf"(?:by|before|around) ({_HOUR_OF_24})([0-5]\d){_ENDS_CLAUSE}", Weight.AFTER)
@rules.reads(rf"{_AT}(0\d)([0-5]\d)(?!{_COUNTED}|[ -]?\d| ?[ap]\.?m\b)")
@rules.reads(rf"at ({_HOUR_OF_24}|\d)()h")
@rules.reads(rf"(?:at )?({TEN_UP})()(?:{_OCLOCK}| hundred hours)")
@rules.reads(rf"at ((?:thir|four|fif|six|seven|eigh|nine)teen)( {TEN_UP}){_ENDS_CLAUSE}")
@rules.reads(r"(0\d)([0-5]\d) ?h(?:(?:ou)?rs)?")
@rules.reads(r"([01]\d|2[0-3])([0-5]\d) ?h(?:(?:ou)?rs)?", Weight.AFTER)
@rules.reads(r"([01]\d|2[0-3])h([0-5]\d)", Weight.BESIDE)
@rules.reads(rf"(?<=alarm for )({HOUR})({_MINUTES})?{_ENDS_CLAUSE}")
@rules.reads(rf"({HOUR})({_MINUTES})?(?=,? (?:tonight|(?:this|tomorrow|(?:on )?[a-z]+day) {PERIOD}))")
@rules.reads(rf"(\d\d?)(:\d\d)?(?= {PERIOD}{_ENDS_CLAUSE})")
@rules.reads(rf"({HOUR})({_MINUTES})?(?!{_COUNTED}){_ENDS_CLAUSE}", Weight.AFTER)
@rules.reads(rf"(?!\d)({HOUR})({_MINUTES})?(?= on (?:the )?\d)", Weight.BESIDE)
@rules.reads(rf"^({HOUR})({_MINUTES})?(?=$| (?:today|tomorrow|on [a-z]+day)\b)")
@rules.reads(rf"(?!\d)({HOUR})( {TEN_UP}| oh {ONES}){_ENDS_CLAUSE}", Weight.NAME)
@rules.reads(rf"at (\d\d?)( [0-5]\d){_ENDS_CLAUSE}")
def clock(hour: str, minutes: str | None, half: str | None = None) -> Parts:
    return Parts(clock=_clock(hour, minutes and minutes.removeprefix("h"), half))


@rules.reads(r"(?:at )?12([:.]\d\d) (noon|midnight)")
def just_after_twelve(minutes: str, name: str) -> Parts:
    return Parts(clock=Clock(12 if name == "noon" else 24, int(minutes[1:]), exact=True))


@rules.reads(rf"(?:at )?(?:12|twelve)({_MINUTES})?{_OCLOCK}? in the morning")
def just_after_midnight(minutes: str | None) -> Parts:
    return clock("12", minutes, "am")


@rules.reads(
    rf"{_AT}?(?:a )?(half|quarter|three quarters|{NUMBER}(?: min(?:ute)?s?)?)[ -](past|after) ({HOUR}|noon|midnight)"
    rf"{_OCLOCK}?({_HALF_OF_DAY})?"
)
@rules.reads(
    rf"{_AT}?(?:a )?(quarter|(?:5|10)(?= to [a-z])|15(?= to (?:noon|midnight))|2[05](?= [a-z]+ (?!1[3-9]|[2-9]\d))"
    rf"|five|ten|twenty(?:[ -]five)?|{NUMBER} min(?:ute)?s?)"
    rf" (to|till?|before) ({HOUR}|noon|midnight)"
    rf"{_OCLOCK}?({_HALF_OF_DAY})?"
)
@rules.reads(rf"{_AT}?(?:a )?(quarter) (of) ({HOUR})(?:({_HALF_OF_DAY})|{_ENDS_CLAUSE})")
@rules.reads(rf"at (half)( )({HOUR})({_HALF_OF_DAY})?")
@rules.reads(rf"(half)( )({HOUR})(){_ENDS_CLAUSE}", Weight.AFTER)
@rules.reads(rf"^(half)( )({HOUR})(){_ENDS_CLAUSE}")
def minutes_from_hour(amount: str, direction: str, hour: str, half: str | None) -> Parts:
    minutes = {"half": 30, "quarter": 15, "three quarters": 45}.get(amount) or number(amount.partition(" min")[0])
    named = {"noon": 12, "midnight": 24}.get(hour)
    base = Clock(named, exact=True) if named else _clock(hour, half=half)
    return Parts(
        clock=replace(base, minute=-minutes if direction in ("to", "til", "till", "before", "of") else minutes)
    )


@rules.reads(
    rf"(?:from|between) ({HOUR})({_MINUTES})?({_HALF_OF_DAY})? ?(?:-|to|and|until|till?) ?"
    rf"({HOUR})({_MINUTES})?(?:({_HALF_OF_DAY})|(?!{_COUNTED}))"
)
@rules.reads(rf"(?:at )?(\d\d?)(:\d\d)?({_HALF_OF_DAY})? ?(?:-|to) ?(\d\d?)(:\d\d)?({_HALF_OF_DAY})")
@rules.reads(
    rf"(?:at )?(?!(?:5|10|20|25) to)(\d\d?)(:\d\d)?() ?(?:-|to) ?(\d\d?)(:\d\d)?()"
    rf"(?:{_OCLOCK}|(?= (?:(?:in the|at|this|tomorrow) {PERIOD}|tonight)))"
)
@rules.reads(
    r"(?:at (?!7-11)|(?<=today )|(?<=tonight )|(?<=tomorrow ))"
    rf"(1[0-2]|[1-9])()()-(1[0-2]|[1-9])()(){_ENDS_CLAUSE}(?![.,]\d)"
)
def clock_range(hour: str, minutes: str, half: str | None, end_hour: str, end_minutes: str, end_half: str) -> Parts:
    start, end = _clock(hour, minutes, half), _clock(end_hour, end_minutes, end_half)
    if end.exact and not start.exact and start.hour <= 12:  # "3-5pm" starts at 3pm, but "11-1pm" at 11am.
        start = replace(start, hour=(end.hour - (end.hour - start.hour) % 12) % 24, exact=True)
    return Parts(clock=start, until=Parts(clock=end))


@rules.reads(rf"(?:(?:early|late) )?(?:in the|at|during the) (?:early |late )?({PERIOD})s?")
@rules.reads(rf"(?:early |late )?({PERIOD})s?", Weight.BESIDE)
@rules.reads(rf"({PERIOD})(?=,? (?:at )?\d\d?(?::\d\d)?{_ENDS_CLAUSE})")
def period(name: str) -> Parts:
    return Parts(period=PERIODS[name])


@rules.reads(rf"(?:the )?(?:next|following) ({PERIOD})")
def period_tomorrow(name: str) -> Parts:
    return Parts(days_ahead=1, period=PERIODS[name])


@rules.reads(rf"(?:(?:later|early|late) )?this ({PERIOD})")
def period_today(name: str) -> Parts:
    return Parts(days_ahead=0, period=PERIODS[name])


@rules.reads(
    rf"(?:in|after|within) (?:(?:{_ROUGHLY}|like|another|exactly|just|only|less than|under|the next) )?~?({LENGTH})"
    r"(?:'? time| from now| or so)?"
)
@rules.reads(rf"({LENGTH}) (?:from now|later|hence|in the future)")
@rules.reads(rf"{_ASKS_TO_WAIT}(?:for |by )?({LENGTH})(?! (?:before|after|early|in adv))")
@rules.reads(rf"^(?:(?:for|wait(?: for)?|give (?:me|it)) )?(?:{_ROUGHLY} )?({LENGTH})$")
@rules.reads(r"^(\d{1,3}[smhd](?:\d\d?[ms])?)(?= )", Weight.NAME)
@rules.reads(rf"({LENGTH})(?= timer)")
def offset(text: str) -> Parts:
    return Parts(offset=length(text))


@rules.reads(rf"in (\d\d?) ?h(?:ours?|rs?)? ?(\d\d){_ENDS_CLAUSE}")
def hours_and_minutes(hours: str, minutes: str) -> Parts:
    return Parts(offset=Length.of(int(hours), "hour") + Length.of(int(minutes), "minute"))


@rules.reads(rf"({LENGTH}) ago")
def ago(text: str) -> Parts:
    return Parts(offset=-length(text))


@rules.reads(rf"(?:in )?({LENGTH}) (before|prior to|ahead of|earlier|early|in advance|beforehand|after|from)")
@rules.reads(r"the (day|week) (before|after)")
def shift(text: str, direction: str) -> Parts:
    distance = length(text) if text not in ("day", "week") else length(f"a {text}")
    return Parts(shift=distance if direction in ("after", "from") else -distance)


@rules.reads(r"(?<!for )(?<!in )(?<!ce )(?<!times )(a week|a fortnight)(?= on [a-z]+day\b| today| tomorrow)")
@rules.reads(rf"(?:^|(?<=remind me )|(?<=is ))({NUMBER} weeks?|a week)(?= (?:on|this) [a-z]+day\b| today| tomorrow)")
def weeks_on(text: str) -> Parts:
    """British: "a week on Friday" is the Friday after this one."""
    return shift(text, "from")


@rules.reads(rf"(?:for|lasting) (?:the next )?({LENGTH})", Weight.AFTER)
@rules.reads(r"(?:(?<=:\d\d )|(?<=\d[ap]m ))(\d{1,3}(?:m|mins?)|\d(?:h|hrs?))$", Weight.AFTER)
def lasting(text: str) -> Parts:
    return Parts(length=length(text))


# A sign begins no word, so these need a frame of their own.
_signed = Rules(r"(?:{})(?![0-9a-z_])")
_signed.reads(rf"(?:^|(?<=remind me )|(?<=snooze ))\+ ?({LENGTH})")(offset)
_signed.reads(rf"(?:\+ ?|\bplus )({LENGTH})", Weight.AFTER)(lambda text: shift(text, "after"))
_signed.doubts(rf"(?:(?<= )-|\bminus ){LENGTH}", weight=Weight.AFTER)
_signed.reads(rf"(?<![\w.])@ ?({HOUR})({_MINUTES})?(?:({_HALF_OF_DAY})|{_OCLOCK}|(?!{_COUNTED}))")(clock)
_signed.reads(rf"(?<![ap]m )(?<=[a-z] )~({HOUR})({_MINUTES})?(?!{_COUNTED}){_ENDS_CLAUSE}", Weight.AFTER)(clock)
rules.extend(_signed)

# Figures beside a day that may be its hour, or a house number or an amount.
rules.doubts(
    rf"(?:at|by|before|around) {_HOUR_OF_24}[0-5][05](?!{_COUNTED}|{_ENDS_CLAUSE})",
    rf"(?:\d\d? [0-5]\d|{TEN_UP} hundred){_ENDS_CLAUSE}",
    weight=Weight.AFTER,
)
rules.doubts(
    rf"(?:by|before|around) (?!0){_HOUR_OF_24}[0-5][05](?: on)?(?= (?:tomorrow|tonight|[a-z]+day)\b)",
    weight=Weight.BESIDE,
)
rules.doubts(rf"at (?:7-11|\d\d?-(?:1[3-9]|[02-5]\d)){_ENDS_CLAUSE}")  # A shop; a range, or an hour and its minutes.
# "10pm to 6am tomorrow" may start tonight or tomorrow night.
rules.doubts(
    rf"(?:(?:from|between) {HOUR}{_MINUTES}? ?pm ?(?:-|to|and|until|till?)|(?:at )?{HOUR}{_MINUTES}? ?pm ?(?:-|to))"
    rf" ?{HOUR}{_MINUTES}? ?am,? tomorrow"
)

rules.means(
    f"(?:at )?(?:(?:12|twelve)(?::00)?{_OCLOCK}? ?)?(?:noon(?:ish)?|mid[- ]?day)", Parts(clock=Clock(12, exact=True))
)
rules.means("mid-? ?morning", Parts(clock=Clock(10, exact=True)))
rules.means("mid-? ?afternoon", Parts(period=Period.AFTERNOON))
rules.means(r"a\.?m(?! i\b)", Parts(period=Period.MORNING), Weight.AFTER)
rules.means(r"p\.?m", Parts(period=Period.AFTERNOON), Weight.AFTER)
rules.means("(?:at )?(?:the )?same time|(?:at )?this time(?= [a-z])", Parts(clock_as_now=True), Weight.BESIDE)
rules.means("(?:with)?in the next hour|within the hour", Parts(offset=Length.of(1, "hour")))
rules.means("morn", Parts(period=Period.MORNING), Weight.AFTER)
rules.means("later today", Parts(days_ahead=0, needs_hour=True))
rules.means("(?:at )?(?:12 ?)?mid-? ?night", Parts(clock=Clock(24, exact=True)))
rules.means("(?:at )?lunch ?time", Parts(period=Period.NOON))
rules.means("(?:later )?toni(?:ght|te)", Parts(days_ahead=0, period=Period.EVENING))
rules.means("last night", Parts(days_ahead=-1, period=Period.NIGHT))
rules.means("(?:the )?end[ -]of[ -](?:the |this )?day|eod", Parts(clock=END_OF_DAY))
rules.means(
    "(?:right )?now|asap|as soon as possible|right away|immediately"
    "|at (?:the (?:moment|minute)|this (?:time(?! [a-z])|(?:very )?moment)|present(?: time)?|the present time)",
    Parts(offset=Length()),
    Weight.NAME,
)
rules.means("wake|get up|(?<=an )alarm|breakfast(?= with| at)", Parts(likely_period=Period.MORNING), Weight.HINT)
rules.means(
    "(?:^|have |cook |make )(?:dinner|supper)|(?:dinner|drinks)(?= with| at)",
    Parts(likely_period=Period.DUSK),
    Weight.HINT,
)
rules.means(
    "(?:after|before|at) (?:breakfast|lunch|dinner|work|school|class|bed(?:time)?|sunset|sunrise|dawn|dusk)(?<!at work)"
    "(?<!at school)|first thing|when i",
    Parts(needs_hour=True),
    Weight.HINT,
)
